//! The time to read each file named on the command line, and to convert it to SSA: the best of
//! several runs. On Linux it also shows the most memory that the process has held so far.

use std::error::Error;
use std::time::{Duration, Instant};

use regscope_formats::{Language, read};
use regscope_ir::{Function, ssa};

const RUNS: usize = 5;

fn peak_memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(format!("{} MB", kilobytes.parse::<u64>().ok()? / 1000))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        "{:<12}{:>8}{:>14}{:>10}{:>10}{:>13}",
        "file", "MB", "instructions", "read", "SSA", "peak memory"
    );
    for path in std::env::args().skip(1).filter(|arg| !arg.starts_with("--")) {
        let text = std::fs::read_to_string(&path)?;
        let (mut reading, mut converting, mut instructions) = (Duration::MAX, Duration::MAX, 0);
        for _ in 0..RUNS {
            let start = Instant::now();
            let mut module = read(&text, Language::recognise(&text))?;
            reading = reading.min(start.elapsed());
            instructions = module.functions.iter().map(Function::instruction_count).sum();
            let start = Instant::now();
            module.functions.iter_mut().try_for_each(ssa::convert)?;
            converting = converting.min(start.elapsed());
        }
        let name = path.rsplit(std::path::is_separator).next().unwrap_or(&path);
        let (megabytes, memory) = (text.len() as f64 / 1e6, peak_memory().unwrap_or_default());
        println!(
            "{name:<12}{megabytes:>8.1}{instructions:>14}{reading:>10.0?}{converting:>10.0?}{memory:>13}"
        );
    }
    Ok(())
}
