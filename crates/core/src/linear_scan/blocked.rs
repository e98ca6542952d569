//! When no register is free: spill whoever is needed last, the current piece or another.

use super::lists::Inactive;
use super::split::Cutoff;
use super::{Action, Candidate, Current, CutCause, EvictRule, Obstacle, SpillRule};
use crate::position::range_at;
use crate::{Error, Observer, PieceId, Pos, Range, Refusal, Reg, RegSet};
use std::cmp::Reverse;

impl Current<'_> {
    pub(super) fn allocate_blocked(&self) -> Result<Action, Error> {
        let Some(first_use) = self.first_use() else { return Ok(Action::Spill(SpillRule::Unused)) };
        let hinted: RegSet = self.hinted_registers().collect();
        let furthest = (self.regs.iter().map(|reg| self.next_use(reg)))
            .filter(|candidate| candidate.usable)
            .max_by_key(|&Candidate { reg, score, .. }| {
                (score, self.holds_constant(reg), hinted.contains(reg), Reverse(reg))
            });
        let needed_now = self.needs_register(self.value, self.position());
        match furthest {
            Some(Candidate { reg, score, .. }) if needed_now || score > first_use => {
                Ok(Action::Evict(reg, EvictRule::FurthestUse))
            }
            None if needed_now => Err(Error::TooFewRegisters {
                inst: self.position().inst(),
                class: self.facts.function.values()[self.value].class,
            }),
            _ => Ok(Action::Spill(SpillRule::UsedLast)),
        }
    }

    /// Where the current piece first gains from a register. An instruction that can read the
    /// slot right here gains nothing from a reload.
    pub(super) fn first_use(&self) -> Option<Pos> {
        let uses = self.facts.intervals.uses_within(self.value, self.span).iter();
        let mut wanting = uses.filter(|mention| mention.wants_register());
        wanting
            .find(|mention| mention.needs_register || mention.pos > self.position())
            .map(|u| u.pos)
    }

    /// When `reg` is next needed by a piece that would have to give it up, or by an instruction.
    pub(super) fn next_use(&self, reg: Reg) -> Candidate {
        let usable = self.can_evict(reg).is_ok_and(|cutoff| cutoff.reaches_a_use);
        let fixed = self.fixed_conflict(reg);
        let (mut score, mut obstacle) = match self.scan.lists.active(reg) {
            Some(active) => self.next_use_of_active(active),
            None => (Pos::NEVER, Obstacle::None),
        };
        if fixed < score {
            (score, obstacle) = (fixed, Obstacle::Fixed);
        }
        for inactive in self.scan.lists.inactive(reg) {
            let limit = score.min(self.span.end);
            if inactive.resumes >= limit {
                break;
            }
            let needed = self.meets(inactive, limit).map(|pos| self.wanted_at(inactive.piece, pos));
            if let Some(needed) = needed
                && (needed < score || obstacle == Obstacle::None)
            {
                (score, obstacle) = (needed, Obstacle::Inactive(inactive.piece));
            }
        }
        Candidate { reg, score, obstacle, usable }
    }

    /// A use earlier in a loop comes round again, so it counts as one at the loop's end.
    fn next_use_of_active(&self, active: PieceId) -> (Pos, Obstacle) {
        let (piece, position) = (self.pieces[active], self.position());
        let next = self.wanted_at(active, position);
        let mut loops = self.facts.loops.around(self.facts.function.block_at(position));
        if let Some(Range { start, end }) = loops.next().map(|innermost| innermost.extent)
            && next >= end
            && piece.span.end >= end
            && self.last_use(piece.value, Range { start, end: position }).is_some()
        {
            return (end.previous(), Obstacle::NextIteration(active));
        }
        (next, Obstacle::Active(active))
    }

    /// The piece's first use from `pos` on that wants a register.
    fn wanted_at(&self, piece: PieceId, pos: Pos) -> Pos {
        let piece = self.pieces[piece];
        let uses = self.facts.intervals.uses_from(piece.value, pos).iter();
        let mut within = uses.take_while(|mention| mention.pos < piece.span.end);
        within.find(|mention| mention.wants_register()).map_or(Pos::NEVER, |mention| mention.pos)
    }

    /// A constant is the cheaper victim, because it needs no store.
    fn holds_constant(&self, reg: Reg) -> bool {
        let values = self.facts.function.values();
        self.scan.lists.active(reg).is_some_and(|id| values[self.pieces[id].value].is_constant())
    }

    /// How long the current piece could keep `reg` if all other pieces left it.
    pub(super) fn can_evict(&self, reg: Reg) -> Result<Cutoff, Refusal> {
        let at = self.position();
        if let Some(value) = self.scan.lists.active(reg).map(|active| self.pieces[active].value)
            && self.needs_register(value, at)
        {
            return Err(Refusal::Needed { value, at });
        }
        let at = self.fixed_conflict(reg);
        self.cutoff(at).ok_or(Refusal::Reserved { reg, at })
    }

    pub(super) fn evict(&mut self, reg: Reg, observer: &mut impl Observer) {
        if let Some(active) = self.scan.lists.active(reg) {
            self.scan.lists.remove_active(reg);
            self.spill_active(active, observer);
        }
        self.occupy(reg, self.fixed_conflict(reg), observer);
        let end = self.pieces[self.piece].span.end;
        let mut kept = 0;
        while let Some(inactive) = self.nth_inactive(reg, kept).filter(|next| next.resumes < end) {
            if let Some(conflict) = self.meets(inactive, end) {
                self.displace(reg, inactive, conflict, observer);
            } else {
                kept += 1;
            }
        }
    }

    fn nth_inactive(&self, reg: Reg, n: usize) -> Option<Inactive> {
        self.scan.lists.inactive(reg).nth(n)
    }

    /// Sends an active piece to memory, as long after its last use as stays outside loops.
    fn spill_active(&mut self, active: PieceId, observer: &mut impl Observer) {
        let (piece, position) = (self.pieces[active], self.position());
        let held = Range { start: piece.span.start, end: position };
        let in_memory = match self.last_use(piece.value, held) {
            // It has had no good of its register, so it need never have had it.
            None => active,
            Some(last_use) => {
                let gap = position.inst().reads();
                let latest = if last_use < gap { position.min(gap) } else { position };
                let hoisted = self.facts.loops.hoist(self.facts.function, last_use, latest);
                self.split(active, latest, hoisted, CutCause::Evicted, observer)
            }
        };
        self.spill(in_memory, position, observer);
    }

    /// Requeues an inactive piece from the start of the range where it meets the current piece.
    fn displace(
        &mut self,
        reg: Reg,
        inactive: Inactive,
        conflict: Pos,
        observer: &mut impl Observer,
    ) {
        let ranges = &self.facts.intervals.ranges[self.pieces[inactive.piece].value];
        let at = range_at(ranges, conflict).expect("the piece is live where it conflicts").start;
        let tail = self.split(inactive.piece, at, None, CutCause::Displaced, observer);
        self.scan.lists.requeue(tail, self.pieces);
        if at == inactive.resumes {
            self.scan.lists.remove_inactive(reg, inactive.piece);
        }
    }
}
