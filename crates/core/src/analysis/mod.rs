//! What every allocator knows before it starts: loops, liveness and intervals.

mod fixed;
mod intervals;
mod liveness;
mod loops;
mod mentions;
mod stale_blocks;

pub use fixed::{Reservation, reservations};
pub use loops::{Loop, Loops};

pub(crate) use fixed::FixedIntervals;
pub(crate) use intervals::Intervals;
pub(crate) use liveness::{Liveness, MOST_MEMBERS};
pub(crate) use loops::ScatteredLoop;
pub(crate) use mentions::{Mentions, Use};

use crate::{Block, Function, Machine, Value, range_at};

#[derive(Clone, Debug, Default)]
pub(crate) struct Analyses {
    pub loops: Loops,
    pub mentions: Mentions,
    pub liveness: Liveness,
    pub intervals: Intervals,
}

impl Analyses {
    #[inline]
    pub fn facts<'a>(&'a self, function: &'a Function, machine: &'a Machine) -> Facts<'a> {
        let Self { loops, mentions, intervals, .. } = self;
        Facts { function, machine, loops, mentions, intervals }
    }
}

/// The function, the machine and the finished analyses, as the later phases see them.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub function: &'a Function,
    pub machine: &'a Machine,
    pub loops: &'a Loops,
    pub mentions: &'a Mentions,
    pub intervals: &'a Intervals,
}

impl Facts<'_> {
    /// Whether `value` enters the block from outside, rather than being one of its phis.
    #[inline]
    pub fn is_live_in(self, block: Block, value: Value) -> bool {
        let start = self.function.extent(block).start;
        range_at(self.intervals.ranges(value), start)
            .is_some_and(|range| range.start < start || !self.is_phi_of(block, value))
    }

    #[inline]
    pub fn is_phi_of(self, block: Block, value: Value) -> bool {
        let start = self.function.label(block).before();
        !self.function.phis(block).is_empty()
            && self.mentions.uses_from(value, start).first().is_some_and(|first| first.pos == start)
    }
}
