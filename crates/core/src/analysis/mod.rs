//! What every allocator knows before it starts: loops, liveness and intervals.

mod intervals;
mod liveness;
mod loops;
mod pinned;
mod sparse_set;

pub use intervals::{Reservation, Use, reservations};
pub use loops::{Loop, Loops};

pub(crate) use intervals::Intervals;
pub(crate) use liveness::Liveness;

use crate::{Function, Machine};

/// The function, the machine and the finished analyses, as the later phases see them.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub function: &'a Function,
    pub machine: &'a Machine,
    pub loops: &'a Loops,
    pub liveness: &'a Liveness,
    pub intervals: &'a Intervals,
}
