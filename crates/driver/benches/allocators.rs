//! Time and memory of every allocator on functions of about 10,000 instructions, at 8 registers.
//!
//! The work measured is all of it: reading, SSA if asked, lowering, allocating and the checker.

mod shapes;

use regscope_core::Algorithm;
use regscope_trace::Options;
use shapes::{SHAPES, measure};

fn main() {
    print!("{:<17}{:>4}{:>13}", "shape", "SSA", "instructions");
    Algorithm::ALL.iter().for_each(|allocator| print!("{:>17}", allocator.name()));
    for (name, shape, size) in SHAPES {
        for ssa in [false, true] {
            let usage = |allocator| {
                measure(&shape(size), &Options { allocator, regs: 8, ssa, ..Options::default() })
            };
            let usages = Algorithm::ALL.map(usage);
            let instructions = usages[0].as_ref().map_or(0, |usage| usage.instructions);
            print!("\n{name:<17}{:>4}{instructions:>13}", if ssa { "yes" } else { "no" });
            for usage in usages {
                match usage {
                    Ok(usage) => {
                        print!("{:>7} ms{:>4} MB", usage.time.as_millis(), usage.bytes / 1_000_000)
                    }
                    Err(_) => print!("{:>17}", "refused"),
                }
            }
        }
    }
    println!();
}
