//! Linear scan's work lists.
//!
//! *Unhandled* pieces wait for a decision. *Active* ones hold their register at the current
//! position. *Inactive* ones have a register but are in a hole, and lend it out meanwhile.
//! Pieces that are over are simply dropped.

use crate::analysis::Intervals;
use crate::position::ending_after;
use crate::{PerReg, PieceId, Pieces, Pos, Reg, RegSet, Value};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug)]
pub(super) struct Inactive {
    /// Where its hole ends.
    pub resumes: Pos,
    pub piece: PieceId,
}

#[derive(Clone, Debug, Default)]
pub(super) struct WorkLists {
    /// The unhandled whole intervals, last first.
    pub fresh: Vec<Value>,
    /// The unhandled tails of split intervals.
    tails: BinaryHeap<Reverse<(Pos, PieceId)>>,
    /// The registers with an active piece.
    pub occupied: RegSet,
    active: PerReg<PieceId>,
    /// Where the active piece's current range ends.
    active_until: PerReg<Pos>,
    /// The registers with inactive pieces.
    pub lent: RegSet,
    /// Soonest to resume last.
    inactive: PerReg<Vec<Inactive>>,
    /// Where the register's lists next change, so that `advance` can pass over most registers.
    due: PerReg<Pos>,
}

/// The work lists at one moment, each sorted by piece.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScanLists {
    pub active: Vec<PieceId>,
    pub inactive: Vec<PieceId>,
    pub unhandled: Vec<PieceId>,
}

impl WorkLists {
    pub fn clear(&mut self) {
        self.tails.clear();
        self.lent.iter().for_each(|reg| self.inactive[reg].clear());
        (self.occupied, self.lent) = (RegSet::EMPTY, RegSet::EMPTY);
    }

    /// The unhandled piece that starts first. On a tie, a whole interval goes before a tail.
    #[inline]
    pub fn peek(&self, pieces: &Pieces) -> Option<PieceId> {
        let fresh = self.fresh.last().map(|&value| Pieces::first(value));
        match self.tails.peek() {
            Some(&Reverse((start, tail)))
                if fresh.is_none_or(|id| start < pieces[id].span.start) =>
            {
                Some(tail)
            }
            _ => fresh,
        }
    }

    /// Removes the piece that `peek` gave.
    #[inline]
    pub fn pop(&mut self, piece: PieceId) {
        if self.fresh.pop_if(|value| Pieces::first(*value) == piece).is_none() {
            self.tails.pop();
        }
    }

    pub fn requeue(&mut self, tail: PieceId, pieces: &Pieces) {
        self.tails.push(Reverse((pieces[tail].span.start, tail)));
    }

    #[inline]
    pub fn active(&self, reg: Reg) -> Option<PieceId> {
        self.occupied.contains(reg).then(|| self.active[reg])
    }

    /// The register's inactive pieces, soonest to resume first.
    #[inline]
    pub fn inactive(&self, reg: Reg) -> impl Iterator<Item = Inactive> {
        self.inactive[reg].iter().rev().copied()
    }

    /// Retires what is over at `position`, parks what is in a hole, and wakes what resumes.
    #[inline]
    pub fn advance(&mut self, position: Pos, pieces: &Pieces, intervals: &Intervals) {
        for reg in (self.occupied | self.lent).filter(|reg| self.due[reg] <= position).iter() {
            if let Some(piece) = self.active(reg)
                && self.active_until[reg] <= position
            {
                self.occupied.remove(reg);
                self.enlist(reg, piece, position, pieces, intervals);
            }
            while let Some(woken) = self.inactive[reg].pop_if(|next| next.resumes <= position) {
                self.enlist(reg, woken.piece, position, pieces, intervals);
            }
            self.refresh(reg);
        }
    }

    /// Puts a piece that holds `reg` on the list where it belongs at `position`.
    #[inline]
    pub fn enlist(
        &mut self,
        reg: Reg,
        piece: PieceId,
        position: Pos,
        pieces: &Pieces,
        intervals: &Intervals,
    ) {
        let end = pieces[piece].span.end;
        if end <= position {
            return;
        }
        let range = ending_after(&intervals.ranges[pieces[piece].value], position)[0];
        if range.start <= position {
            self.occupied.insert(reg);
            (self.active[reg], self.active_until[reg]) = (piece, range.end.min(end));
        } else {
            let list = &mut self.inactive[reg];
            let index = list.partition_point(|other| other.resumes > range.start);
            list.insert(index, Inactive { resumes: range.start, piece });
        }
        self.refresh(reg);
    }

    pub fn remove_active(&mut self, reg: Reg) {
        self.occupied.remove(reg);
        self.refresh(reg);
    }

    pub fn remove_inactive(&mut self, reg: Reg, piece: PieceId) {
        self.inactive[reg].retain(|inactive| inactive.piece != piece);
        self.refresh(reg);
    }

    #[inline]
    fn refresh(&mut self, reg: Reg) {
        let ends = if self.occupied.contains(reg) { self.active_until[reg] } else { Pos::NEVER };
        if let Some(next) = self.inactive[reg].last() {
            self.lent.insert(reg);
            self.due[reg] = ends.min(next.resumes);
        } else {
            self.lent.remove(reg);
            self.due[reg] = ends;
        }
    }

    pub fn snapshot(&self) -> ScanLists {
        fn sorted(pieces: impl Iterator<Item = PieceId>) -> Vec<PieceId> {
            let mut pieces: Vec<_> = pieces.collect();
            pieces.sort_unstable();
            pieces
        }
        let tails = self.tails.iter().map(|&Reverse((_, tail))| tail);
        ScanLists {
            active: sorted(self.occupied.iter().map(|reg| self.active[reg])),
            inactive: sorted(self.lent.iter().flat_map(|reg| self.inactive(reg)).map(|i| i.piece)),
            unhandled: sorted(self.fresh.iter().map(|&value| Pieces::first(value)).chain(tails)),
        }
    }
}
