//! How time and memory grow when a function of an awkward shape is made ten times as large.
//!
//! The work measured is all of it: reading, SSA if asked, lowering, linear scan and the checker.

mod shapes;

use regscope_trace::Options;
use shapes::{SHAPES, measure};
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let only = std::env::args().skip(1).find(|arg| !arg.starts_with("--")).unwrap_or_default();
    println!(
        "shape              SSA  instructions      time   memory   ten times as large: time  memory"
    );
    for (name, shape, size) in SHAPES.into_iter().filter(|(name, ..)| name.contains(&only)) {
        for ssa in [false, true] {
            let options = &Options { regs: 8, ssa, ..Options::default() };
            let (small, large) =
                (measure(&shape(size), options)?, measure(&shape(10 * size), options)?);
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
