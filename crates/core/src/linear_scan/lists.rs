//! Linear scan's work lists.
//!
//! *Unhandled* pieces wait for a decision. *Active* ones hold their register at the current
//! position. *Inactive* ones have a register but are in a hole, and lend it out meanwhile.
//! Pieces that are over are simply dropped.

use crate::analysis::Intervals;
use crate::sort::Arrange;
use crate::{IndexVec, Inst, PerReg, Piece, PieceId, Pieces, Pos, Range, Reg, RegSet, Value};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug, Default)]
struct Active {
    piece: PieceId,
    /// Where its current range ends.
    until: Pos,
    /// How many of its value's ranges are still to come; none if the piece ends with this one.
    ranges_left: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Inactive {
    /// Where its hole ends.
    pub resumes: Pos,
    pub piece: PieceId,
    ranges_left: u32,
}

/// The registers whose active piece may stop at an instruction, or whose inactive one resume.
#[derive(Clone, Copy, Debug, Default)]
struct Due {
    stopping: RegSet,
    resuming: RegSet,
}

#[derive(Clone, Debug, Default)]
pub(super) struct WorkLists {
    /// The unhandled whole intervals, last first.
    pub fresh: Vec<Value>,
    /// The unhandled tails of split intervals.
    tails: BinaryHeap<Reverse<(Pos, PieceId)>>,
    /// The registers with an active piece.
    pub occupied: RegSet,
    active: PerReg<Active>,
    /// The registers with inactive pieces.
    pub lent: RegSet,
    /// Soonest to resume last.
    inactive: PerReg<Vec<Inactive>>,
    /// `advance` has read this up to `today`, and looks at no register that it does not name.
    calendar: IndexVec<Inst, Due>,
    today: Inst,
}

/// The work lists at one moment, each sorted by piece.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScanLists {
    pub active: Vec<PieceId>,
    pub inactive: Vec<PieceId>,
    pub unhandled: Vec<PieceId>,
}

impl WorkLists {
    pub fn clear(&mut self, insts: usize) {
        self.calendar.reset(insts + 1, Due::default());
        self.today = Inst(0);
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
        self.occupied.contains(reg).then(|| self.active[reg].piece)
    }

    /// The register's inactive pieces, soonest to resume first.
    #[inline]
    pub fn inactive(&self, reg: Reg) -> impl Iterator<Item = Inactive> {
        self.inactive[reg].iter().rev().copied()
    }

    #[inline]
    pub fn first_resumption(&self, reg: Reg) -> Pos {
        self.inactive[reg].last().map_or(Pos::NEVER, |first| first.resumes)
    }

    /// Retires what is over at `position`, parks what is in a hole, and wakes what resumes.
    #[inline]
    pub fn advance(&mut self, position: Pos, pieces: &Pieces, intervals: &Intervals) {
        let (mut stopping, mut resuming) = (RegSet::EMPTY, RegSet::EMPTY);
        loop {
            let due = std::mem::take(&mut self.calendar[self.today]);
            (stopping, resuming) = (stopping | due.stopping, resuming | due.resuming);
            if self.today == position.inst() {
                break;
            }
            self.today = self.today.next();
        }
        for reg in (stopping & self.occupied).iter() {
            let active = self.active[reg];
            if active.until > position {
                self.calendar[active.until.inst()].stopping.insert(reg);
                continue;
            }
            self.occupied.remove(reg);
            if active.ranges_left > 0 {
                self.resume(reg, (active.piece, active.ranges_left), position, pieces, intervals);
            }
        }
        for reg in resuming.iter() {
            while let Some(woken) = self.inactive[reg].pop_if(|next| next.resumes <= position) {
                self.resume(reg, (woken.piece, woken.ranges_left), position, pieces, intervals);
            }
            self.refresh(reg);
        }
    }

    /// Puts a piece that holds `reg` on the list where it belongs at `position`, if any.
    fn resume(
        &mut self,
        reg: Reg,
        (piece, ranges_left): (PieceId, u32),
        position: Pos,
        pieces: &Pieces,
        intervals: &Intervals,
    ) {
        let Piece { value, span, .. } = pieces[piece];
        if span.end <= position {
            return;
        }
        let ranges = intervals.ranges(value);
        let mut ranges = &ranges[ranges.len() - ranges_left as usize..];
        while ranges[0].end <= position {
            ranges = &ranges[1..];
        }
        let resumes = ranges[0].start;
        if resumes <= position {
            return self.activate(reg, piece, ranges, span.end);
        }
        let list = &mut self.inactive[reg];
        let index = list.partition_point(|other| other.resumes > resumes);
        list.insert(index, Inactive { resumes, piece, ranges_left: ranges.len() as u32 });
        self.lent.insert(reg);
        self.calendar[resumes.inst()].resuming.insert(reg);
    }

    /// `ranges` are its value's, from the current one on.
    #[inline]
    pub fn activate(&mut self, reg: Reg, piece: PieceId, ranges: &[Range], piece_end: Pos) {
        let until = ranges[0].end.min(piece_end);
        let ranges_left = if until < piece_end { ranges.len() as u32 - 1 } else { 0 };
        self.occupied.insert(reg);
        self.active[reg] = Active { piece, until, ranges_left };
        self.calendar[until.inst()].stopping.insert(reg);
    }

    pub fn remove_active(&mut self, reg: Reg) {
        self.occupied.remove(reg);
    }

    pub fn remove_inactive(&mut self, reg: Reg, piece: PieceId) {
        self.inactive[reg].retain(|inactive| inactive.piece != piece);
        self.refresh(reg);
    }

    #[inline]
    fn refresh(&mut self, reg: Reg) {
        match self.inactive[reg].last() {
            Some(next) => self.calendar[next.resumes.inst()].resuming.insert(reg),
            None => self.lent.remove(reg),
        }
    }

    pub fn snapshot(&self) -> ScanLists {
        fn sorted(pieces: impl Iterator<Item = PieceId>) -> Vec<PieceId> {
            let mut pieces: Vec<_> = pieces.collect();
            pieces.arrange();
            pieces
        }
        let tails = self.tails.iter().map(|&Reverse((_, tail))| tail);
        ScanLists {
            active: sorted(self.occupied.iter().map(|reg| self.active[reg].piece)),
            inactive: sorted(self.lent.iter().flat_map(|reg| self.inactive(reg)).map(|i| i.piece)),
            unhandled: sorted(self.fresh.iter().map(|&value| Pieces::first(value)).chain(tails)),
        }
    }
}
