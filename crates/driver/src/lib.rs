//! From source text and options to an allocation, a trace or a run.
//!
//! ```
//! use regscope_driver::{Engine, Unit};
//! use regscope_formats::Language;
//! use regscope_trace::{Options, Replay};
//!
//! let unit = Unit::read("c = a + b\nprint c, a", Language::Tac)?;
//! let options = Options { regs: 2, ..Options::default() };
//!
//! let mut output = Vec::new();
//! unit.run(0, &options, Engine::Allocated, &["3".into(), "4".into()], &mut output)?;
//! assert_eq!(output, b"7 3\n");
//!
//! let replay = Replay::new(unit.trace(0, &options)?)?;
//! assert_eq!(replay.at(1).explanation().heading.to_string(), "There are no loops");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allocated;
mod answer;
mod any_op;
mod assembly;
mod assignment;
mod code;
mod execution;
mod exercise;
mod iloc;
mod marking;
#[cfg(feature = "native")]
mod native;
mod open;
mod profile;
mod recording;
mod register_names;
mod run;
mod simulate;
mod teaching;
mod two_address;
mod unit;

pub use allocated::{Allocated, Allocating, Report};
pub use assembly::{AssemblyLine, assembly};
pub use code::MachineCode;
pub use execution::{Content, Executable, Execution};
pub use exercise::{Exercise, Feature};
pub use marking::{Mark, Slip};
#[cfg(feature = "native")]
pub use native::Artefact;
pub use open::{full_trace, open_trace};
pub use profile::{Profile, Profiler};
pub use recording::Recording;
pub use regscope_x64::Cause;
pub use run::Engine;
pub use unit::Unit;
