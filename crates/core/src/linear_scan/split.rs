//! Where to cut a piece: before its register is lost, and before it wants one again.

use super::{Current, Cut, CutCause};
use crate::position::range_at;
use crate::{Observer, PieceId, Place, Pos, Range, Reg, Use};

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
        let start = self.position();
        let starts_range = |pos| range_at(self.ranges, pos).is_some_and(|range| range.start == pos);
        let (at, to_memory) = if limit <= start {
            return None;
        } else if limit >= self.span.end || !limit.is_mid_instruction() || starts_range(limit) {
            (limit.min(self.span.end), false)
        } else if limit.inst().reads() > start {
            (limit.inst().reads(), false)
        } else if needs_register(self.uses(), limit) || starts_range(start) {
            // A result written early has not been stored, so it cannot leave mid-instruction.
            return None;
        } else {
            (limit, true)
        };
        let reaches_a_use =
            self.uses().iter().take_while(|it| it.pos < at).any(Use::wants_register);
        Some(Cutoff { at, reaches_a_use, to_memory })
    }

    /// Gives `reg` to the current piece, and requeues any part from `until` on.
    #[inline(always)]
    pub(super) fn occupy(&mut self, reg: Reg, until: Pos, observer: &mut impl Observer) {
        if until < self.span.end {
            self.cut_off(until, observer);
        }
        self.pieces.assign(self.piece, Place::Reg(reg), observer);
        let wishes = &mut self.scan.hints.of[self.value];
        (wishes.last_reg, wishes.is_spilled) = (Some(reg), false);
        self.scan.lists.activate(reg, self.piece, self.ranges, self.pieces[self.piece].span.end);
    }

    fn cut_off(&mut self, limit: Pos, observer: &mut impl Observer) {
        let Cutoff { at, to_memory, .. } = self.cutoff(limit).expect("the register is usable");
        let uses = self.uses();
        let (before, later) = uses.split_at(uses.partition_point(|it| it.pos < at));
        let after = last_use(before, self.position()).unwrap_or(self.position());
        let hoisted = self.facts.loops.hoist(self.facts.function, after, at);
        let tail = self.split(self.piece, at, hoisted, CutCause::RegisterEnds, observer);
        if to_memory {
            self.spill(tail, later, at, observer);
        } else {
            self.scan.lists.requeue(tail, self.pieces);
        }
    }

    /// Puts `piece` in memory until it next wants a register, which must be later than `after`.
    /// `uses` are its value's from there on.
    pub(super) fn spill(
        &mut self,
        piece: PieceId,
        uses: &[Use],
        after: Pos,
        observer: &mut impl Observer,
    ) {
        self.pieces.assign(piece, Place::Memory, observer);
        self.scan.hints.of[self.pieces[piece].value].is_spilled = true;
        let rest = Range { start: after.next(), end: self.pieces[piece].span.end };
        if let Some((at, hoisted)) = self.second_chance(uses, rest) {
            let tail = self.split(piece, at, hoisted, CutCause::SecondChance, observer);
            self.scan.lists.requeue(tail, self.pieces);
        }
    }

    /// The first of `uses` that is worth a register, and the start of a loop to reload before.
    fn second_chance(&self, uses: &[Use], within: Range) -> Option<(Pos, Option<Pos>)> {
        let after = within.start.previous();
        let ahead = uses.iter().enumerate().skip_while(|(_, mention)| mention.pos <= after);
        ahead.take_while(|(_, mention)| mention.pos < within.end).find_map(|(index, mention)| {
            if mention.is_def() {
                return Some((mention.pos, None));
            }
            // A phi's or a call's input is moved anyway, and may as well come from memory.
            let inst = mention.pos.inst();
            let is_operand = mention.pos == inst.reads() || mention.pos == inst.clobbers();
            if !is_operand || inst.reads() <= after {
                return None;
            }
            let hoisted = self.facts.loops.hoist(self.facts.function, after, mention.pos);
            let read_again =
                uses.get(index + 1).is_some_and(|next| !next.is_def() && next.pos < within.end);
            (mention.needs_register() || read_again || hoisted.is_some())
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
}

/// Whether the instruction at `pos` needs what the value holds there to be in a register.
/// `uses` start at that instruction, or in it.
pub(super) fn needs_register(uses: &[Use], pos: Pos) -> bool {
    let mut here = uses.iter().take_while(|mention| mention.pos.inst() == pos.inst());
    here.any(|it| it.needs_register() && (it.pos == pos || it.pos > pos && !it.is_def()))
}

/// The last of `uses` that wants a register, if that is not before `start`.
pub(super) fn last_use(uses: &[Use], start: Pos) -> Option<Pos> {
    let mut latest_first = uses.iter().rev().take_while(|mention| mention.pos >= start);
    latest_first.find(|mention| mention.wants_register()).map(|mention| mention.pos)
}
