//! Proves that an allocation is right, without trusting anything that the allocator computed.
//!
//! An allocation is right if each operand is in a place that its constraint permits, and if on
//! every path each input's place holds the input's latest value.
//!
//! The first part is a matter of looking ([`rules`]). For the second, each input gives a *need*:
//! "this place must hold that value". Needs flow backwards through the allocated code, until
//! nothing changes. A move turns a need of its destination into one of its source. A copy or a
//! phi turns a need of its result into one of its input. A definition meets the needs of its own
//! value in its own place. Any other need that it touches is a fault, and so is one that meets a
//! clobber or reaches the function's entry.

mod flow;
mod needs;
mod rules;

pub use flow::Checker;

use crate::{Allocation, Function, Inst, Loc, Machine, Point, Value};

/// An input, and the place that it is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reader {
    pub inst: Inst,
    pub value: Value,
    pub place: Loc,
}

/// Why an input would not get its value from `place`, where it is expected on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The instruction writes another value there.
    Overwritten {
        inst: Inst,
        by: Value,
    },
    Clobbered(Inst),
    /// The instruction defines the value anew, in another place.
    DefinedElsewhere {
        inst: Inst,
        at: Loc,
    },
    /// An inserted instruction puts another constant there.
    WrongConstant(Point),
    /// An inserted instruction moves too few of its bytes.
    Truncated(Point),
    /// On some path from the entry, nothing puts it there.
    NeverWritten,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CheckError {
    #[error("the allocation does not fit the function: {0}")]
    Shape(&'static str),
    #[error("instruction {} cannot have value {} in {place:?}: {why}", .inst.0, .value.0)]
    Operand { inst: Inst, value: Value, place: Loc, why: &'static str },
    #[error("inserted instruction {index} is impossible: {why}")]
    Edit { index: usize, why: &'static str },
    #[error("instruction {} does not get value {}: {cause:?}", .reader.inst.0, .reader.value.0)]
    WrongValue { reader: Reader, place: Loc, cause: Cause },
}

pub fn check(
    function: &Function,
    machine: Machine,
    allocation: &Allocation,
) -> Result<(), CheckError> {
    Checker::new(function, machine, allocation)?.finish()
}
