//! Positions along a function, and half-open ranges of them.
//!
//! Each instruction has four positions, in this order:
//!
//! | Position  | What happens |
//! |-----------|--------------|
//! | `before`  | Inserted moves read their sources. A block starts at its label's `before`. |
//! | `reads`   | Those moves are done. Inputs are read, and early results are written. |
//! | `clobbers`| Clobbered registers lose their contents. |
//! | `writes`  | Results are written. |
//!
//! So a value can enter a register only at `reads`, at the start of a block, or where it is
//! defined. It can leave one anywhere, if it was stored before the instruction.

use crate::Inst;
use serde::{Deserialize, Serialize};

/// Four times an instruction's index, plus 0 to 3. Stored as `null` for "never".
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "Option<u32>", into = "Option<u32>")]
pub struct Pos(pub u32);

impl Pos {
    /// Later than every real position.
    pub const NEVER: Self = Self(u32::MAX);

    #[inline]
    pub fn inst(self) -> Inst {
        Inst(self.0 / 4)
    }

    #[inline]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    #[inline]
    pub fn previous(self) -> Self {
        Self(self.0 - 1)
    }

    /// Whether this position comes after the moves that precede its instruction.
    #[inline]
    pub fn is_mid_instruction(self) -> bool {
        self > self.inst().reads()
    }
}

impl Inst {
    #[inline]
    pub fn before(self) -> Pos {
        Pos(self.0 * 4)
    }

    #[inline]
    pub fn reads(self) -> Pos {
        Pos(self.0 * 4 + 1)
    }

    #[inline]
    pub fn clobbers(self) -> Pos {
        Pos(self.0 * 4 + 2)
    }

    #[inline]
    pub fn writes(self) -> Pos {
        Pos(self.0 * 4 + 3)
    }

    #[inline]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// The positions from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "[Pos; 2]", into = "[Pos; 2]")]
pub struct Range {
    pub start: Pos,
    pub end: Pos,
}

impl Range {
    #[inline]
    pub fn contains(self, pos: Pos) -> bool {
        self.start <= pos && pos < self.end
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The parts of the sorted `ranges` that lie within this one.
    #[inline]
    pub fn clip(self, ranges: &[Range]) -> impl Iterator<Item = Range> {
        ending_after(ranges, self.start)
            .iter()
            .take_while(move |range| range.start < self.end)
            .map(move |r| Range { start: r.start.max(self.start), end: r.end.min(self.end) })
    }
}

impl From<[Pos; 2]> for Range {
    fn from([start, end]: [Pos; 2]) -> Self {
        Self { start, end }
    }
}

impl From<Range> for [Pos; 2] {
    fn from(range: Range) -> Self {
        [range.start, range.end]
    }
}

/// The sorted `ranges`, without those that are over at `pos`.
#[inline]
pub fn ending_after(ranges: &[Range], pos: Pos) -> &[Range] {
    match ranges.first() {
        Some(first) if first.end <= pos => &ranges[ranges.partition_point(|r| r.end <= pos)..],
        _ => ranges,
    }
}

/// The one of the sorted `ranges` that contains `pos`.
#[inline]
pub fn range_at(ranges: &[Range], pos: Pos) -> Option<Range> {
    ending_after(ranges, pos).first().copied().filter(|range| range.start <= pos)
}

/// The first position within `window` that both sorted lists of ranges contain.
pub fn first_overlap(mut left: &[Range], mut right: &[Range], window: Range) -> Option<Pos> {
    let mut pos = window.start;
    while pos < window.end {
        left = ending_after(left, pos);
        right = ending_after(right, pos);
        let both_started = left.first()?.start.max(right.first()?.start);
        if both_started <= pos {
            return Some(pos);
        }
        pos = both_started;
    }
    None
}
