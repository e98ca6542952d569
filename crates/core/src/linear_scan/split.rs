//! Where to cut a piece: before its register is lost, and before it wants one again.

use super::{Current, Cut, CutCause};
use crate::position::range_at;
use crate::{Observer, PieceId, Place, Pos, Range, Reg, Use, Value};

/// How the current piece would leave a register that is free only for a while.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cutoff {
    at: Pos,
    /// Whether the part before the cut has a use, which makes the register worth having.
    pub reaches_a_use: bool,
    /// In the middle of an instruction, a value can only leave for memory.
    to_memory: bool,
}

impl Current<'_> {
    /// The latest cut that gets the piece out of a register that is free until `limit`.
    /// `None` if it could not have that register even for a moment.
    pub(super) fn cutoff(&self, limit: Pos) -> Option<Cutoff> {
        let (start, intervals) = (self.position(), self.facts.intervals);
        let starts_range = |pos| {
            range_at(&intervals.ranges[self.value], pos).is_some_and(|range| range.start == pos)
        };
        let (at, to_memory) = if limit <= start {
            return None;
        } else if limit >= self.span.end || !limit.is_mid_instruction() || starts_range(limit) {
            (limit.min(self.span.end), false)
        } else if limit.inst().reads() > start {
            (limit.inst().reads(), false)
        } else if self.needs_register(self.value, limit) || starts_range(start) {
            // A result written early has not been stored, so it cannot leave mid-instruction.
            return None;
        } else {
            (limit, true)
        };
        let reaches_a_use = self.last_use(self.value, Range { start, end: at }).is_some();
        Some(Cutoff { at, reaches_a_use, to_memory })
    }

    /// Gives `reg` to the current piece, and requeues any part from `until` on.
    #[inline]
    pub(super) fn occupy(&mut self, reg: Reg, until: Pos, observer: &mut impl Observer) {
        if until < self.span.end {
            self.cut_off(until, observer);
        }
        self.pieces.assign(self.piece, Place::Reg(reg), observer);
        self.scan.hints.of[self.value].last_reg = Some(reg);
        self.scan.lists.enlist(reg, self.piece, self.span.start, self.pieces, self.facts.intervals);
    }

    fn cut_off(&mut self, limit: Pos, observer: &mut impl Observer) {
        let Cutoff { at, to_memory, .. } = self.cutoff(limit).expect("the register is usable");
        let last_use = self.last_use(self.value, Range { start: self.position(), end: at });
        let after = last_use.unwrap_or(self.position());
        let hoisted = self.facts.loops.hoist(self.facts.function, after, at);
        let tail = self.split(self.piece, at, hoisted, CutCause::RegisterEnds, observer);
        if to_memory {
            self.spill(tail, at, observer);
        } else {
            self.scan.lists.requeue(tail, self.pieces);
        }
    }

    /// Puts `piece` in memory until it next wants a register, which must be later than `after`.
    pub(super) fn spill(&mut self, piece: PieceId, after: Pos, observer: &mut impl Observer) {
        self.pieces.assign(piece, Place::Memory, observer);
        let rest = Range { start: after.next(), end: self.pieces[piece].span.end };
        let uses = self.facts.intervals.uses_within(self.pieces[piece].value, rest);
        if let Some((at, hoisted)) = self.second_chance(uses, after) {
            let tail = self.split(piece, at, hoisted, CutCause::SecondChance, observer);
            self.scan.lists.requeue(tail, self.pieces);
        }
    }

    /// The first of `uses` that is worth a register, and the start of a loop to reload before.
    fn second_chance(&self, uses: &[Use], after: Pos) -> Option<(Pos, Option<Pos>)> {
        uses.iter().enumerate().find_map(|(index, mention)| {
            if mention.is_def {
                return Some((mention.pos, None));
            }
            // A phi's or a call's input is moved anyway, and may as well come from memory.
            let inst = mention.pos.inst();
            let is_operand = mention.pos == inst.reads() || mention.pos == inst.clobbers();
            if !is_operand || inst.reads() <= after {
                return None;
            }
            let hoisted = self.facts.loops.hoist(self.facts.function, after, mention.pos);
            let read_again = uses.get(index + 1).is_some_and(|next| !next.is_def);
            (mention.needs_register || read_again || hoisted.is_some())
                .then_some((inst.reads(), hoisted))
        })
    }

    pub(super) fn split<O: Observer>(
        &mut self,
        head: PieceId,
        latest: Pos,
        hoisted: Option<Pos>,
        cause: CutCause,
        observer: &mut O,
    ) -> PieceId {
        let at = hoisted.unwrap_or(latest);
        let tail = self.pieces.split(head, at, self.facts.intervals, observer);
        if O::LISTENS {
            self.scan.cuts.push(Cut { head, tail, cause, hoisted: at < latest });
        }
        tail
    }

    /// Whether the instruction at `pos` needs what `value` holds there to be in a register.
    pub(super) fn needs_register(&self, value: Value, pos: Pos) -> bool {
        let uses = self.facts.intervals.uses_from(value, pos).iter();
        uses.take_while(|mention| mention.pos.inst() == pos.inst())
            .any(|mention| mention.needs_register && (!mention.is_def || mention.pos == pos))
    }

    /// The value's last use within `range` that wants a register.
    pub(super) fn last_use(&self, value: Value, range: Range) -> Option<Pos> {
        let uses = self.facts.intervals.uses_within(value, range);
        uses.iter().rfind(|mention| mention.wants_register()).map(|mention| mention.pos)
    }
}
