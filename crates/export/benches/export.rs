//! The size of a large function's trace, and the time to write it, reopen it and export it.

use regscope_core::Algorithm;
use regscope_driver::{Unit, open_trace};
use regscope_export::{Format, Request, export};
use regscope_formats::Language;
use regscope_ir::random::{self, Shape};
use regscope_trace::{Options, Replay};
use std::error::Error;
use std::time::Instant;

const INSTRUCTIONS: usize = 10_000;
const RUNS: usize = 3;

/// The result, and the best time in milliseconds.
fn timed<T>(work: impl Fn() -> T) -> (T, u128) {
    let run = |_| {
        let start = Instant::now();
        (work(), start.elapsed().as_millis())
    };
    (0..RUNS).map(run).min_by_key(|&(_, time)| time).expect("there is a run")
}

fn main() -> Result<(), Box<dyn Error>> {
    let sized = |blocks| random::program(1, &Shape { functions: 1, blocks, ..Shape::default() });
    let mut modules = (1..).map(|size| sized(20 * size));
    let module =
        modules.find(|it| it.functions[0].instruction_count() >= INSTRUCTIONS).ok_or("")?;
    let unit = Unit::read(&module.to_string(), Language::Tac)?;
    println!("{} instructions, 8 registers; times in ms", module.functions[0].instruction_count());
    let columns = ["steps", "KB", "write", "reopen", "perfetto", "c1", "csv"];
    println!("{:<16}{}", "allocator", columns.map(|title| format!("{title:>10}")).concat());
    for allocator in Algorithm::ALL {
        let options = Options { allocator, regs: 8, ..Options::default() };
        let replay = Replay::new(unit.trace(0, &options)?)?;
        let (json, write) = timed(|| replay.trace().to_json());
        let (reopened, reopen) = timed(|| open_trace(&json));
        assert_eq!(reopened?.trace(), replay.trace());
        let mut row = vec![replay.steps() as u128, json.len() as u128 / 1000, write, reopen];
        for format in [Format::Perfetto, Format::C1, Format::Csv] {
            let (bytes, time) =
                timed(|| export(&replay, &Request { format, ..Request::default() }));
            row.push(bytes.map(|_| time)?);
        }
        let row: String = row.iter().map(|figure| format!("{figure:>10}")).collect();
        println!("{:<16}{row}", allocator.name());
    }
    Ok(())
}
