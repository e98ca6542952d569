//! Places that someone else chose: a student, or another allocator.
//!
//! Their claim is a list of [`Stay`]s. [`conflicts`] judges the claim itself. [`plan`] then fills
//! in what it leaves unsaid, so that it can be drawn and run; no verdict depends on that.

mod conflicts;
mod equality;
mod homes;
mod plan;
mod reading;

pub use conflicts::{Arrival, Conflict, Judgement};
pub use reading::Reading;

pub(crate) use conflicts::judge;
pub(crate) use homes::{departures, named_homes};
pub(crate) use plan::{Lending, Plan, plan};

use crate::{Groups, Loc, Place, Pos, Range, Slot, Value};
use serde::{Deserialize, Serialize};

/// A value is in `place` from a position on, until its next stay. Its first stay reaches back to
/// its start. One that starts at an instruction's `before` is reached by a move there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stay {
    pub value: Value,
    pub from: Pos,
    pub place: Place,
    /// In memory, the slot that was named. Without one, any slot will do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot: Option<Slot>,
}

impl Stay {
    /// Each value's stays, in the order that they have in `all`.
    pub fn by_value(values: usize, all: &[Self]) -> Groups<Value, Self> {
        Groups::collect(values, all.iter().map(|&stay| (stay.value, stay)))
    }

    /// The register or the named slot.
    pub fn loc(self) -> Option<Loc> {
        self.place.reg().map(Loc::Reg).or(self.slot.map(Loc::Slot))
    }

    /// The one of a value's stays that holds at `pos`.
    pub fn at(stays: &[Self], pos: Pos) -> Option<Self> {
        stays.get(stays.partition_point(|stay| stay.from <= pos).saturating_sub(1)).copied()
    }

    /// A value's live `ranges`, cut where it moves, each part with its stay.
    pub fn while_live(stays: &[Self], ranges: &[Range]) -> impl Iterator<Item = (Self, Range)> {
        stays.iter().enumerate().flat_map(move |(index, &stay)| {
            let start = if index == 0 { Pos(0) } else { stay.from };
            let end = stays.get(index + 1).map_or(Pos::NEVER, |next| next.from);
            Range { start, end }.clip(ranges).map(move |range| (stay, range))
        })
    }
}
