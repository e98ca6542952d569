//! What every allocator decides: how each interval is cut into pieces, and where each lives.
//!
//! The shared later phases add all stores, reloads and moves, working from the pieces alone.
//! A piece may be in a register only from a position where a value can enter one (see
//! [`Pos`]), and must be in one wherever a use needs that.

use crate::analysis::Intervals;
use crate::position::ending_after;
use crate::{Function, IndexVec, Observer, PieceId, Pos, Range, Reg, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Undecided,
    /// In the value's slot or, for a constant, nowhere.
    Memory,
    #[serde(untagged)]
    Reg(Reg),
}

impl Place {
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        match self {
            Self::Reg(reg) => Some(reg),
            _ => None,
        }
    }
}

/// The part of a value's ranges that lies within `span`, whose first and last positions are live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "(Value, Range, Place)")]
#[serde(into = "(Value, Range, Place)")]
pub struct Piece {
    pub value: Value,
    pub span: Range,
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub struct Pieces {
    pieces: IndexVec<PieceId, Piece>,
    /// The next piece of the same value.
    next: IndexVec<PieceId, Option<PieceId>>,
    /// The pieces that were ever put in memory.
    spilled: Vec<PieceId>,
}

impl Pieces {
    /// Gives each value one piece, which is empty if the value is never live. Only the pieces of
    /// pinned values are decided.
    pub(crate) fn start(&mut self, function: &Function, intervals: &Intervals) {
        let whole = |(value, span)| Piece { value, span, place: Place::Undecided };
        self.pieces.clear();
        self.spilled.clear();
        self.pieces.extend(intervals.spans().map(whole));
        self.next.reset(self.pieces.len(), None);
        for &(value, reg) in function.pinned() {
            self.pieces[Self::first(value)].place = Place::Reg(reg);
        }
    }

    pub fn all(&self) -> &IndexVec<PieceId, Piece> {
        &self.pieces
    }

    #[inline]
    pub fn first(value: Value) -> PieceId {
        PieceId(value.0)
    }

    #[inline]
    pub(crate) fn has_tail(&self, id: PieceId) -> bool {
        self.next[id].is_some()
    }

    /// The pieces in memory, some perhaps twice.
    pub(crate) fn in_memory(&self) -> impl Iterator<Item = &Piece> {
        self.spilled.iter().map(|&id| &self[id]).filter(|piece| piece.place == Place::Memory)
    }

    /// This piece and the later ones of its value, in order of position.
    #[inline]
    pub(crate) fn starting_with(&self, first: PieceId) -> impl Iterator<Item = Piece> {
        std::iter::successors(Some(first), |&id| self.next[id]).map(|id| self[id])
    }

    #[inline]
    pub(crate) fn assign(&mut self, id: PieceId, place: Place, observer: &mut impl Observer) {
        self.pieces[id].place = place;
        if place == Place::Memory {
            self.spilled.push(id);
        }
        observer.changed(id, self.pieces[id]);
    }

    /// Cuts a piece at a position strictly inside its span, and gives the undecided tail.
    /// If the cut falls in a hole, the hole belongs to neither part.
    pub(crate) fn split(
        &mut self,
        id: PieceId,
        at: Pos,
        intervals: &Intervals,
        observer: &mut impl Observer,
    ) -> PieceId {
        let Piece { value, span, .. } = self.pieces[id];
        debug_assert!(span.start < at && at < span.end);
        let ranges = intervals.ranges(value);
        let later = ending_after(ranges, at);
        let (head_end, tail_start) = match later[0].start {
            start if start < at => (at, at),
            start => (ranges[ranges.len() - later.len() - 1].end, start),
        };
        self.pieces[id].span.end = head_end;
        let span = Range { start: tail_start, end: span.end };
        let tail = self.pieces.push(Piece { value, span, place: Place::Undecided });
        let after_tail = self.next[id].replace(tail);
        self.next.push(after_tail);
        observer.changed(id, self.pieces[id]);
        observer.changed(tail, self.pieces[tail]);
        tail
    }
    /// Gives `place` to the live `range`, which lies within `from` or a later piece of its value.
    /// What is cut off on either side keeps its place.
    pub(crate) fn carve(
        &mut self,
        from: PieceId,
        range: Range,
        place: Place,
        intervals: &Intervals,
        observer: &mut impl Observer,
    ) -> PieceId {
        let mut id = from;
        while self[id].span.end <= range.start {
            id = self.next[id].expect("the value is live in the range");
        }
        let old = self[id];
        if old.span.start < range.start {
            id = self.split(id, range.start, intervals, observer);
        }
        if range.end < old.span.end {
            let rest = self.split(id, range.end, intervals, observer);
            self.assign(rest, old.place, observer);
        }
        self.assign(id, place, observer);
        id
    }
}

impl std::ops::Index<PieceId> for Pieces {
    type Output = Piece;

    #[inline]
    fn index(&self, id: PieceId) -> &Piece {
        &self.pieces[id]
    }
}
