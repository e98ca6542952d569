//! How time and memory grow when a function of an awkward shape is made ten times as large.
//!
//! The work measured is all of it: reading, SSA if asked, lowering, linear scan and the checker.

use peak_alloc::PeakAlloc;
use regscope_core::Allocator;
use regscope_driver::Unit;
use regscope_formats::Language;
use regscope_trace::Options;
use std::error::Error;
use std::time::{Duration, Instant};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const RUNS: usize = 5;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// Twenty variables, each assigned again and again.
fn straight_line(n: usize) -> String {
    let body =
        lines(n, |i| format!("v{} = v{} + v{}", i % 20, (i * 7 + 3) % 20, (i * 11 + 5) % 20));
    lines(20, |i| format!("v{i} = a + {i}")) + &body + &lines(20, |i| format!("print v{i}"))
}

/// A chain of diamonds, some with a call.
fn many_blocks(n: usize) -> String {
    let diamond = |i| {
        let call = if i % 4 == 0 { format!("call f(t{i})\n") } else { String::new() };
        format!(
            "t{i} = a * {i}\nif t{i} > b goto E{i}\n{call}a = a + t{i}\ngoto J{i}\nE{i}: b = b - t{i}\nJ{i}:"
        )
    };
    lines(n, diamond) + "print a, b"
}

/// Every loop's counter is live in all the loops inside it.
fn deep_loops(n: usize) -> String {
    let close = |i| format!("i{0} = i{0} - 1\nif i{0} > 0 goto L{0}", n - 1 - i);
    lines(n, |i| format!("i{i} = b\nL{i}:")) + "a = a + 1\n" + &lines(n, close) + "print a"
}

fn many_live(n: usize) -> String {
    lines(n, |i| format!("v{i} = a + {i}"))
        + &lines(n, |i| format!("b = b + v{}", i * 7919 % n))
        + "print b"
}

/// An interpreter's loop: one dispatch, and many cases that all come back to it.
fn huge_switch(n: usize) -> String {
    let cases: Vec<_> = (0..n).map(|i| format!("{i}: C{i}")).collect();
    let case = |i| format!("C{i}: t{i} = a * {i}\na = b + t{i}\nb = b - 1\ngoto top");
    format!("top: switch b {{{}}} else done\n", cases.join(", "))
        + &lines(n, case)
        + "done: print a"
}

struct Usage {
    instructions: usize,
    time: Duration,
    bytes: usize,
}

fn measure(body: &str, ssa: bool) -> Result<Usage, Box<dyn Error>> {
    let text = format!("fn main(a, b) {{\n{body}\n}}\nfn f(x) {{ }}");
    let mut usage = Usage { instructions: 0, time: Duration::MAX, bytes: 0 };
    for _ in 0..RUNS {
        HEAP.reset_peak_usage();
        let (before, start) = (HEAP.current_usage(), Instant::now());
        let unit = Unit::read(&text, Language::Tac)?;
        unit.allocate(
            0,
            &Options { regs: 8, ssa, ..Options::default() },
            &mut Allocator::default(),
        )?;
        usage.time = usage.time.min(start.elapsed());
        usage.bytes = HEAP.peak_usage() - before;
        usage.instructions = unit.module.functions[0].instruction_count();
    }
    Ok(usage)
}

fn main() -> Result<(), Box<dyn Error>> {
    let shapes = [
        ("straight line", straight_line as fn(usize) -> String, 10_000),
        ("many blocks", many_blocks, 1400),
        ("deep loops", deep_loops, 100),
        ("many live values", many_live, 5000),
        ("huge switch", huge_switch, 2500),
    ];
    let only = std::env::args().skip(1).find(|arg| !arg.starts_with("--")).unwrap_or_default();
    println!(
        "shape              SSA  instructions      time   memory   ten times as large: time  memory"
    );
    for (name, shape, size) in shapes.into_iter().filter(|(name, ..)| name.contains(&only)) {
        for ssa in [false, true] {
            let (small, large) = (measure(&shape(size), ssa)?, measure(&shape(10 * size), ssa)?);
            println!(
                "{name:<17}{:>5}{:>14}{:>10.1?}{:>6.1} MB{:>26.1}×{:>7.1}×",
                if ssa { "yes" } else { "no" },
                small.instructions,
                small.time,
                small.bytes as f64 / 1e6,
                large.time.div_duration_f64(small.time),
                large.bytes as f64 / small.bytes as f64,
            );
        }
    }
    Ok(())
}
