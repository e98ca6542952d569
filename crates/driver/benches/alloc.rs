//! Time per instruction of linear scan, from the machine function to the final moves.
//!
//! Untraced and traced runs alternate in one process, and each function's best time counts.

use regscope_core::{Algorithm, Allocator, Recorder};
use regscope_driver::Unit;
use regscope_formats::Language;
use regscope_ir::random::{self, Shape};
use regscope_trace::Options;
use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

const RUNS: usize = 15;

fn timed<T>(best: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    *best = start.elapsed().min(*best);
    result
}

fn measure(name: &str, unit: &Unit, regs: u8) -> Result<(), Box<dyn Error>> {
    let mut allocator = Allocator::default();
    let (mut instructions, mut untraced, mut traced) = (0, Duration::ZERO, Duration::ZERO);
    for index in 0..unit.module.functions.len() {
        let code = unit.lower(index, &Options { regs, ssa: true, ..Options::default() })?;
        let (function, machine) = (&code.lowered.function, code.machine);
        let (mut best_untraced, mut best_traced) = (Duration::MAX, Duration::MAX);
        for _ in 0..RUNS {
            timed(&mut best_untraced, || {
                allocator.allocate(function, machine, Algorithm::LinearScan).map(drop)
            })?;
            let mut recorder = Recorder::default();
            timed(&mut best_traced, || {
                allocator.start(machine, Algorithm::LinearScan);
                while allocator.step(function, None, &mut recorder)? {}
                Ok::<_, regscope_core::Error>(())
            })?;
        }
        instructions += code.source.instruction_count();
        (untraced, traced) = (untraced + best_untraced, traced + best_traced);
    }
    let per_instruction = |time: Duration| time.as_nanos() as f64 / instructions as f64;
    println!(
        "{name:<24}{regs:>10}{instructions:>14}{:>13.0}{:>11.0}{:>8.1}×",
        per_instruction(untraced),
        per_instruction(traced),
        traced.div_duration_f64(untraced),
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        "{:<24}{:>10}{:>14}{:>13}{:>11}{:>9}",
        "workload", "registers", "instructions", "untraced ns", "traced ns", "ratio"
    );
    for (name, functions, blocks) in
        [("random, small functions", 200, 8), ("random, large functions", 2, 1000)]
    {
        let module =
            random::program(1, &Shape { functions, blocks, max_params: 6, ..Shape::default() });
        let unit = Unit { text: String::new(), language: Language::Tac, module };
        [4, 14].into_iter().try_for_each(|regs| measure(name, &unit, regs))?;
    }
    // Cargo passes `--bench`; anything else is a program to measure.
    for path in std::env::args().skip(1).filter(|arg| !arg.starts_with("--")) {
        let text = std::fs::read_to_string(&path)?;
        let name = path.rsplit('/').next().unwrap_or(&path);
        measure(name, &Unit::read(&text, Language::recognise(&text))?, 14)?;
    }
    Ok(())
}
