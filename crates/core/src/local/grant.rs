//! Finds one operand a register: a free one if there is any, or else a victim's.

use super::file::rest_in_memory;
use super::{FreeRegister, Grant, Local, LocalAction};
use crate::analysis::Facts;
use crate::spilling::reserved_within;
use crate::{
    Access, Choice, Constraint, Error, Inst, Observer, Operand, Pieces, Pos, Range, Refusal, Reg,
    RegSet, Victim,
};
use std::cmp::Reverse;

/// Affinity looks at this many of a value's next mentions, so a long block stays linear.
const AFFINITY_HORIZON: usize = 8;

/// The positions where the operand must hold its register.
pub(super) fn held_during(operand: Operand, inst: Inst) -> Range {
    let (start, last) = match operand.access {
        Access::Use => (inst.reads(), inst.reads()),
        Access::LateUse => (inst.reads(), inst.clobbers()),
        Access::EarlyDef => (inst.reads(), inst.writes()),
        Access::Def => (inst.writes(), inst.writes()),
    };
    Range { start, end: last.next() }
}

impl Local {
    /// Gives nothing if the value is in a fitting register already.
    pub(super) fn grant<O: Observer>(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        operand: Operand,
        choice: Option<Choice>,
        observer: &mut O,
    ) -> Result<Option<LocalAction>, Error> {
        let (value, during) = (operand.value, held_during(operand, self.inst));
        let (pos, class) = (during.start, facts.function.values()[value].class);
        let regs = facts.machine.allocatable.of_class(class) - self.pinned;
        let allowed = regs - reserved_within(facts, during);
        let moved_from = self.file.register_of(value);
        if let Some(reg) = moved_from.filter(|&reg| allowed.contains(reg)) {
            self.lock(reg, during);
            return Ok(None);
        }

        let usable = self.usable(facts, allowed, pos);
        let free = usable - self.file.occupied;
        let needs_register = operand.constraint == Constraint::Reg;
        let best = if !free.is_empty() {
            best_by(free, |reg| (self.affinity(facts, operand, reg), Reverse(self.demand[reg])))
        } else if needs_register || facts.function.is_copy(self.inst) {
            self.best_victims(facts, usable, pos)
        } else {
            RegSet::EMPTY
        };
        let reg = match choice {
            None => best.iter().min_by_key(|&reg| self.file.released_at[reg]),
            Some(Choice::Register(reg)) if usable.contains(reg) => Some(reg),
            Some(Choice::Register(reg)) => {
                return Err(self.refusal(reg, regs, allowed, pos).into());
            }
            Some(Choice::Spill) if needs_register => {
                return Err(Refusal::Needed { value, at: pos }.into());
            }
            Some(Choice::Spill) => None,
            Some(_) => return Err(Refusal::NotAnAlternative.into()),
        };
        if reg.is_none() && needs_register {
            return Err(Error::TooFewRegisters { inst: self.inst, class });
        }

        let score = |reg| FreeRegister {
            reg,
            affinity: self.affinity(facts, operand, reg),
            demand: self.demand[reg],
        };
        let free = free.iter().filter(|_| O::LISTENS).map(score).collect();
        let victim = reg.filter(|&reg| self.file.occupied.contains(reg));
        let victim = victim.map(|reg| self.file.held(facts, reg, pos));
        match reg {
            Some(reg) => self.take(facts, pieces, operand, reg, observer),
            None => rest_in_memory(pieces, value, observer),
        }
        let is_def = operand.is_def();
        Ok(Some(LocalAction::Grant(Grant {
            value,
            is_def,
            reg,
            victim,
            moved_from,
            usable,
            best,
            free,
        })))
    }

    fn take(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        operand: Operand,
        reg: Reg,
        observer: &mut impl Observer,
    ) {
        let (value, during) = (operand.value, held_during(operand, self.inst));
        if self.file.occupied.contains(reg) {
            self.file.evict(facts, pieces, reg, during.start, observer);
        }
        let mut is_dirty = operand.is_def() && !facts.function.values()[value].is_constant();
        if let Some(old) = self.file.register_of(value) {
            is_dirty = self.file.tenants[old].is_dirty;
            self.file.release(old, during.start);
        }
        self.file.fill(facts, pieces, (reg, value, is_dirty), during.start, observer);
        self.lock(reg, during);
    }

    fn lock(&mut self, reg: Reg, during: Range) {
        self.locked_until[reg] = self.locked_until[reg].max(during.end);
    }

    /// An input that is still to have its turn keeps its register, unless there is no other.
    fn usable(&self, facts: Facts, allowed: RegSet, pos: Pos) -> RegSet {
        let unlocked = allowed.filter(|reg| self.locked_until[reg] <= pos);
        let others = unlocked - self.inputs(facts, pos);
        if others.is_empty() { unlocked } else { others }
    }

    /// The registers of the inputs that the instruction must read from one at `pos`.
    pub(super) fn inputs(&self, facts: Facts, pos: Pos) -> RegSet {
        if pos != self.inst.reads() {
            return RegSet::EMPTY;
        }
        let operands = facts.function.operands(self.inst).iter();
        let inputs = operands.filter(|op| !op.is_def() && op.constraint == Constraint::Reg);
        inputs.filter_map(|input| self.file.register_of(input.value)).collect()
    }

    /// A value with no further use in the block counts as infinitely far away.
    fn best_victims(&self, facts: Facts, usable: RegSet, pos: Pos) -> RegSet {
        let held = |reg| self.file.held(facts, reg, pos);
        match self.settings.victim {
            Victim::FewestReferences => best_by(usable, |reg| Reverse(held(reg).references)),
            Victim::FurthestUse => best_by(usable, |reg| held(reg).next_use.unwrap_or(Pos::NEVER)),
        }
    }

    /// How many moves the operand's value would save in `reg`.
    fn affinity(&self, facts: Facts, operand: Operand, reg: Reg) -> u32 {
        let function = facts.function;
        let ahead = Range {
            start: held_during(operand, self.inst).start,
            end: function.extent(function.block_of(self.inst)).end,
        };
        let mentions =
            facts.mentions.uses_within(operand.value, ahead).iter().take(AFFINITY_HORIZON);
        let mentions =
            mentions.take_while(|mention| !mention.is_def() || mention.pos == ahead.start);
        let wants_it = |mention: &&crate::Use| {
            let inst = mention.pos.inst();
            let copy = function.is_copy(inst).then(|| function.operands(inst)[0].value);
            mention.constraint.fixed().or(copy.and_then(|to| function.values()[to].pinned()))
                == Some(reg)
        };
        // Only an early result has a tie, so a long list of parameters is not searched for one.
        let operands =
            Some(function.operands(self.inst)).filter(|all| all[0].access == Access::EarlyDef);
        let tied = operands.into_iter().flatten().find(|op| op.constraint == Constraint::Tied);
        let just_left = |input: &&Operand| {
            self.file.released_at[reg] == ahead.start || self.is_pinned[input.value]
        };
        let tied = tied.filter(|_| operand.is_def()).filter(just_left);
        let inherits = tied.is_some_and(|input| self.file.last_register[input.value] == Some(reg));
        mentions.filter(wants_it).count() as u32 + u32::from(inherits)
    }

    fn refusal(&self, reg: Reg, regs: RegSet, allowed: RegSet, at: Pos) -> Refusal {
        if !regs.contains(reg) {
            Refusal::Unavailable(reg)
        } else if !allowed.contains(reg) {
            Refusal::Reserved { reg, at }
        } else {
            Refusal::Needed { value: self.file.tenants[reg].value, at }
        }
    }
}

/// The members of `regs` with the highest score.
fn best_by<K: Ord>(regs: RegSet, score: impl Fn(Reg) -> K) -> RegSet {
    let best = regs.iter().map(&score).max();
    regs.filter(|reg| Some(score(reg)) == best)
}
