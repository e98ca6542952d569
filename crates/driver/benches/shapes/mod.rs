//! Functions of awkward shapes, at any size, and what it takes to allocate one.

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

/// Gives a program, of which the first function is measured.
type Shape = fn(usize) -> String;

/// Each with a size that gives about 10,000 instructions, but for the loops.
pub const SHAPES: [(&str, Shape, usize); 9] = [
    ("straight line", straight_line, 10_000),
    ("many blocks", many_blocks, 1400),
    ("deep loops", deep_loops, 100),
    ("many live values", many_live, 5000),
    ("huge switch", huge_switch, 2500),
    ("state machine", state_machine, 800),
    ("one long print", long_print, 10_000),
    ("many arguments", many_arguments, 10_000),
    ("many parameters", many_parameters, 10_000),
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn main_of(body: String) -> String {
    format!("fn main(a, b) {{\n{body}\n}}\nfn f(x) {{ }}\n")
}

/// `v0, v1` and so on.
fn variables(count: usize) -> String {
    Vec::from_iter((0..count).map(|i| format!("v{i}"))).join(", ")
}

fn definitions(count: usize) -> String {
    lines(count, |i| format!("v{i} = a + {i}"))
}

fn dispatch(cases: usize) -> String {
    let cases: Vec<_> = (0..cases).map(|i| format!("{i}: C{i}")).collect();
    format!("top: switch b {{{}}} else done\n", cases.join(", "))
}

/// Twenty variables, each assigned again and again.
fn straight_line(n: usize) -> String {
    let body =
        lines(n, |i| format!("v{} = v{} + v{}", i % 20, (i * 7 + 3) % 20, (i * 11 + 5) % 20));
    main_of(definitions(20) + &body + &lines(20, |i| format!("print v{i}")))
}

/// A chain of diamonds, some with a call.
fn many_blocks(n: usize) -> String {
    let diamond = |i| {
        let call = if i % 4 == 0 { format!("call f(t{i})\n") } else { String::new() };
        format!(
            "t{i} = a * {i}\nif t{i} > b goto E{i}\n{call}a = a + t{i}\ngoto J{i}\nE{i}: b = b - t{i}\nJ{i}:"
        )
    };
    main_of(lines(n, diamond) + "print a, b")
}

/// Every loop's counter is live in all the loops inside it.
fn deep_loops(n: usize) -> String {
    let close = |i| format!("i{0} = i{0} - 1\nif i{0} > 0 goto L{0}", n - 1 - i);
    let open = |i| format!("i{i} = b\nL{i}:");
    main_of(lines(n, open) + "a = a + 1\n" + &lines(n, close) + "print a")
}

fn many_live(n: usize) -> String {
    main_of(definitions(n) + &lines(n, |i| format!("b = b + v{}", i * 7919 % n)) + "print b")
}

/// An interpreter's loop: one dispatch, and many cases that all come back to it.
fn huge_switch(n: usize) -> String {
    let case = |i| format!("C{i}: t{i} = a * {i}\na = b + t{i}\nb = b - 1\ngoto top");
    main_of(dispatch(n) + &lines(n, case) + "done: print a")
}

/// A matcher's `switch` and `goto`: the cases share ten variables, and jump into one another.
fn state_machine(n: usize) -> String {
    let case = |i: usize| {
        let [p, q, r] = [i % 10, (i * 7 + 3) % 10, i / 3 % 10];
        let next = (i + 1 + i % 3).min(n - 1);
        format!(
            "C{i}: t = mem[v{p}]\nv{q} = v{r} + t\nu = t * 3\nmem[v{r}] = u\nif t > {i} goto C{next}
             v{p} = v{q} - u\nb = b - t\nif u < b goto top\nw = u + b\nmem[w] = t\nb = b + 1\ngoto top"
        )
    };
    main_of(definitions(10) + &dispatch(n) + &lines(n, case) + "done: print " + &variables(10))
}

fn long_print(n: usize) -> String {
    main_of(definitions(n) + "print " + &variables(n))
}

fn many_arguments(n: usize) -> String {
    main_of(definitions(n) + &format!("call elsewhere({})", variables(n)))
}

/// They are passed on at once, and then each is read again.
fn many_parameters(n: usize) -> String {
    let (all, sum) = (variables(n), lines(n, |i| format!("s = s + v{i}")));
    format!("fn main({all}) {{\ns = call elsewhere({all})\n{sum}print s\n}}")
}

pub struct Usage {
    pub instructions: usize,
    pub time: Duration,
    pub bytes: usize,
}

/// The best time and the peak memory of reading, lowering, allocating and checking `text`.
pub fn measure(text: &str, options: &Options) -> Result<Usage, Box<dyn Error>> {
    let mut usage = Usage { instructions: 0, time: Duration::MAX, bytes: 0 };
    for _ in 0..RUNS {
        HEAP.reset_peak_usage();
        let (before, start) = (HEAP.current_usage(), Instant::now());
        let unit = Unit::read(text, Language::Tac)?;
        unit.allocate(0, options, &mut Allocator::default())?;
        usage.time = usage.time.min(start.elapsed());
        usage.bytes = HEAP.peak_usage() - before;
        usage.instructions = unit.module.functions[0].instruction_count();
    }
    Ok(usage)
}
