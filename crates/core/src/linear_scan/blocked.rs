//! When no register is free: spill whoever is needed last, the current piece or another.

use super::lists::Inactive;
use super::split::{Cutoff, last_use, needs_register};
use super::{Action, Candidate, Current, CutCause, EvictRule, Obstacle, SpillRule};
use crate::position::range_at;
use crate::{Error, Observer, PieceId, Pos, Range, Refusal, Reg, RegSet, Reservation, Use};
use std::cmp::Reverse;

impl<'a> Current<'a> {
    pub(super) fn allocate_blocked(&self) -> Result<Action, Error> {
        let Some(first_use) = self.first_use() else { return Ok(Action::Spill(SpillRule::Unused)) };
        let (hinted, lasting) = (self.hinted_set(), self.lasting_registers());
        let furthest = (lasting.iter().map(|reg| self.next_use(reg, lasting)))
            .filter(|candidate| candidate.usable)
            .max_by_key(|&Candidate { reg, score, .. }| {
                (score, self.holds_constant(reg), hinted.contains(reg), Reverse(reg))
            });
        let needed_now = needs_register(self.uses(), self.position());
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
        let uses = self.uses().iter().take_while(|mention| mention.pos < self.span.end);
        let mut wanting = uses.filter(|mention| mention.wants_register());
        wanting
            .find(|mention| mention.needs_register() || mention.pos > self.position())
            .map(|u| u.pos)
    }

    /// The registers that no instruction takes away before the piece has had some good of them.
    pub(super) fn lasting_registers(&self) -> RegSet {
        let too_soon =
            |fixed: &&Reservation| self.cutoff(fixed.pos).is_none_or(|cut| !cut.reaches_a_use);
        self.scan
            .fixed_conflicts
            .iter()
            .filter(too_soon)
            .fold(self.regs, |regs, fixed| regs - fixed.regs)
    }

    /// When `reg` is next needed by a piece that would have to give it up, or by an instruction.
    #[inline]
    pub(super) fn next_use(&self, reg: Reg, lasting: RegSet) -> Candidate {
        let fixed = self.fixed_conflict(reg);
        let (mut score, mut obstacle, mut usable) =
            (Pos::NEVER, Obstacle::None, lasting.contains(reg));
        if let Some(active) = self.scan.lists.active(reg) {
            let (past, ahead) = self.uses_around(active, self.position());
            usable &= !needs_register(ahead, self.position());
            (score, obstacle) = self.next_use_of_active(active, past, ahead);
        }
        if fixed < score {
            (score, obstacle) = (fixed, Obstacle::Fixed);
        }
        for inactive in self.scan.lists.inactive(reg) {
            let limit = score.min(self.span.end);
            if inactive.resumes >= limit {
                break;
            }
            let needed = self.meets(inactive, limit).map(|pos| {
                self.next_wanted(inactive.piece, self.uses_around(inactive.piece, pos).1)
            });
            if let Some(needed) = needed
                && (needed < score || obstacle == Obstacle::None)
            {
                (score, obstacle) = (needed, Obstacle::Inactive(inactive.piece));
            }
        }
        Candidate { reg, score, obstacle, usable }
    }

    /// A use earlier in a loop comes round again, so it counts as one at the loop's end.
    #[inline]
    fn next_use_of_active(&self, active: PieceId, past: &[Use], ahead: &[Use]) -> (Pos, Obstacle) {
        let (piece, position) = (self.pieces[active], self.position());
        let next = self.next_wanted(active, ahead);
        let mut loops = self.facts.loops.around(self.facts.function.block_at(position));
        if let Some(Range { start, end }) = loops.next().map(|innermost| innermost.extent)
            && next >= end
            && piece.span.end >= end
            && last_use(past, start).is_some()
        {
            return (end.previous(), Obstacle::NextIteration(active));
        }
        (next, Obstacle::Active(active))
    }

    /// The uses of the piece's value before `pos`, and from there on.
    #[inline]
    fn uses_around(&self, piece: PieceId, pos: Pos) -> (&'a [Use], &'a [Use]) {
        let uses = self.facts.mentions.uses(self.pieces[piece].value);
        uses.split_at(uses.partition_point(|mention| mention.pos < pos))
    }

    /// The first of `uses` that is in the piece and wants a register.
    #[inline]
    fn next_wanted(&self, piece: PieceId, uses: &[Use]) -> Pos {
        let mut within =
            uses.iter().take_while(|mention| mention.pos < self.pieces[piece].span.end);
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
        if let Some(active) = self.scan.lists.active(reg)
            && needs_register(self.uses_around(active, at).1, at)
        {
            return Err(Refusal::Needed { value: self.pieces[active].value, at });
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
        let (past, ahead) = self.uses_around(active, position);
        let in_memory = match last_use(past, piece.span.start) {
            // It has had no good of its register, so it need never have had it.
            None => active,
            Some(last_use) => {
                let gap = position.inst().reads();
                let latest = if last_use < gap { position.min(gap) } else { position };
                let hoisted = self.facts.loops.hoist(self.facts.function, last_use, latest);
                self.split(active, latest, hoisted, CutCause::Evicted, observer)
            }
        };
        self.spill(in_memory, ahead, position, observer);
    }

    /// Requeues an inactive piece from the start of the range where it meets the current piece.
    fn displace(
        &mut self,
        reg: Reg,
        inactive: Inactive,
        conflict: Pos,
        observer: &mut impl Observer,
    ) {
        let ranges = self.facts.intervals.ranges(self.pieces[inactive.piece].value);
        let at = range_at(ranges, conflict).expect("the piece is live where it conflicts").start;
        let tail = self.split(inactive.piece, at, None, CutCause::Displaced, observer);
        self.scan.lists.requeue(tail, self.pieces);
        if at == inactive.resumes {
            self.scan.lists.remove_inactive(reg, inactive.piece);
        }
    }
}
