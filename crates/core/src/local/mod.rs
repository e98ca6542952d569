//! Local allocation: registers on demand within a block, and memory between blocks.
//!
//! Walks each instruction once. It releases what is dead, clears the registers that the
//! instruction claims, loads the inputs, and then does the same for the results. A step is one of
//! these tasks that changes the register file.

mod file;
mod grant;
mod pin;
mod step;

pub use step::*;

use crate::analysis::Facts;
use crate::spilling::reserved_within;
use crate::{
    Access, Choice, Constraint, Decision, Error, Id, IndexVec, Inst, Observer, Operand, PerReg,
    Pieces, Pos, Range, Refusal, RegSet, Settings, Value,
};
use file::{RegisterFile, rest_in_memory};
use pin::Pinning;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug)]
enum Task {
    Pin,
    StartInMemory,
    Release,
    Claim,
    Grant(Operand),
    WriteBack,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Local {
    settings: Settings,
    /// The instruction that `tasks` are for.
    inst: Inst,
    tasks: VecDeque<(Task, Pos)>,
    file: RegisterFile,
    /// An operand's register cannot be taken from it before this position.
    locked_until: PerReg<Pos>,
    demand: PerReg<u32>,
    pinning: Pinning,
    /// The registers of the hot variables, and the values that never change register.
    pinned: RegSet,
    is_pinned: IndexVec<Value, bool>,
}

impl Local {
    pub fn start(&mut self, facts: Facts, settings: Settings) -> Result<(), Error> {
        let is_pinned =
            facts.function.values().iter().map(|info| info.pinned().is_some()).collect();
        *self = Self { settings, file: RegisterFile::new(facts), is_pinned, ..Self::default() };
        if settings.pin_hot {
            self.pinning = Pinning::new(facts)?;
            self.tasks.push_back((Task::Pin, Pos(0)));
        }
        self.plan(facts);
        Ok(())
    }

    pub fn step(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        choice: Option<Choice>,
        observer: &mut impl Observer,
    ) -> Result<bool, Error> {
        while let Some((task, at)) = self.next_task(facts) {
            let action = match task {
                Task::Pin => self.pin(facts, pieces, choice, observer)?,
                Task::StartInMemory => self.start_in_memory(facts, pieces, choice, observer)?,
                Task::Release => self.release(facts, at, choice)?,
                Task::Claim => self.claim(facts, pieces, at, choice, observer)?,
                Task::Grant(operand) if self.is_pinned[operand.value] => None,
                Task::Grant(operand) => self.grant(facts, pieces, operand, choice, observer)?,
                Task::WriteBack => self.write_back(facts, at, choice)?,
            };
            if !matches!(action, Some(LocalAction::Pin { .. })) {
                self.tasks.pop_front();
            }
            if let Some(action) = action {
                observer.decided(|| {
                    let file = self.file.describe(facts, self.file.occupied, at);
                    Decision::Local(Box::new(LocalStep { at, action, file }))
                });
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn next_task(&mut self, facts: Facts) -> Option<(Task, Pos)> {
        if self.tasks.is_empty() && self.inst.index() + 1 < facts.function.insts().len() {
            self.inst = self.inst.next();
            self.plan(facts);
        }
        self.tasks.front().copied()
    }

    /// Lists the current instruction's tasks. An operand that holds its register longer has fewer
    /// to choose from, so it goes first.
    fn plan(&mut self, facts: Facts) {
        let (function, inst) = (facts.function, self.inst);
        let block = function.block_of(inst);
        if inst == function.label(block) {
            self.count_demand(facts, function.extent(block));
            self.tasks.push_back((Task::StartInMemory, inst.before()));
        }
        let grants = |access| {
            let wants_register = move |operand: &&Operand| match operand.constraint {
                _ if operand.access != access => false,
                Constraint::Reg => true,
                Constraint::Stack => false,
                _ => operand.is_def(),
            };
            let operands = function.operands(inst).iter().filter(wants_register);
            operands.map(|&operand| (Task::Grant(operand), grant::held_during(operand, inst).start))
        };
        let make_room = |pos| [(Task::Release, pos), (Task::Claim, pos)];
        self.tasks.extend(make_room(inst.reads()));
        self.tasks
            .extend([Access::EarlyDef, Access::LateUse, Access::Use].into_iter().flat_map(grants));
        self.tasks.extend(make_room(inst.clobbers()).into_iter().chain(make_room(inst.writes())));
        self.tasks.extend(grants(Access::Def));
        if inst == function.terminator(block) {
            self.tasks.push_back((Task::WriteBack, inst.writes()));
        }
    }

    fn count_demand(&mut self, facts: Facts, extent: Range) {
        self.demand = PerReg::default();
        for inst in (extent.start.inst().0..extent.end.inst().0).map(Inst) {
            let whole = Range { start: inst.before(), end: inst.next().before() };
            reserved_within(facts, whole).iter().for_each(|reg| self.demand[reg] += 1);
        }
    }

    fn start_in_memory(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        choice: Option<Choice>,
        observer: &mut impl Observer,
    ) -> Result<Option<LocalAction>, Refusal> {
        let function = facts.function;
        let on_stack =
            function.operands(self.inst).iter().filter(|op| op.constraint == Constraint::Stack);
        let phis = function.phis(function.block_of(self.inst)).iter().copied();
        // Unreachable code may read a value that nothing defines, and so nothing else places.
        let all = (self.inst == Inst(0)).then(|| function.values().ids()).into_iter().flatten();
        let never_defined = all.filter(|&value| {
            let uses = facts.mentions.uses(value);
            let is_only_read = !uses.is_empty() && uses.iter().all(|mention| !mention.is_def());
            is_only_read && !function.values()[value].is_constant()
        });
        let values: Vec<_> = on_stack
            .map(|op| op.value)
            .chain(phis)
            .chain(never_defined)
            .filter(|&value| !self.is_pinned[value])
            .collect();
        if !is_forced_step(!values.is_empty(), choice)? {
            return Ok(None);
        }
        values.iter().for_each(|&value| rest_in_memory(pieces, value, observer));
        Ok(Some(LocalAction::StartInMemory(values)))
    }

    fn release(
        &mut self,
        facts: Facts,
        pos: Pos,
        choice: Option<Choice>,
    ) -> Result<Option<LocalAction>, Refusal> {
        let dead = self.file.occupied.filter(|reg| self.file.tenants[reg].dies <= pos);
        if !is_forced_step(!dead.is_empty(), choice)? {
            return Ok(None);
        }
        let held = self.file.describe(facts, dead, pos);
        dead.iter().for_each(|reg| self.file.release(reg, pos));
        Ok(Some(LocalAction::Release(held)))
    }

    /// A value that is passed in the very register that it has may stay. An input moves by itself.
    fn claim(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        pos: Pos,
        choice: Option<Choice>,
        observer: &mut impl Observer,
    ) -> Result<Option<LocalAction>, Refusal> {
        let claimed = reserved_within(facts, Range { start: pos, end: pos.next() });
        let is_passed = |reg| {
            let passed = Operand::read(self.file.tenants[reg].value, Constraint::Fixed(reg));
            pos == self.inst.reads() && facts.function.operands(self.inst).contains(&passed)
        };
        let victims = ((claimed & self.file.occupied) - self.inputs(facts, pos))
            .filter(|reg| !is_passed(reg));
        if !is_forced_step(!victims.is_empty(), choice)? {
            return Ok(None);
        }
        let held = self.file.describe(facts, victims, pos);
        victims.iter().for_each(|reg| self.file.evict(facts, pieces, reg, pos, observer));
        Ok(Some(LocalAction::Claim(held)))
    }

    fn write_back(
        &mut self,
        facts: Facts,
        pos: Pos,
        choice: Option<Choice>,
    ) -> Result<Option<LocalAction>, Refusal> {
        let (function, occupied) = (facts.function, self.file.occupied);
        if !is_forced_step(!occupied.is_empty(), choice)? {
            return Ok(None);
        }
        let stored = occupied.filter(|reg| {
            let tenant = self.file.tenants[reg];
            let mut edges = function.outgoing(function.block_of(self.inst));
            tenant.is_dirty
                && edges.any(|edge| facts.is_live_in(function.target(edge), tenant.value))
        });
        let held = self.file.describe(facts, occupied, pos);
        occupied.iter().for_each(|reg| self.file.release(reg, pos));
        Ok(Some(LocalAction::WriteBack { held, stored }))
    }
}

/// Whether a task that offers no alternatives makes a step. If it does, a choice is refused.
fn is_forced_step(has_work: bool, choice: Option<Choice>) -> Result<bool, Refusal> {
    if has_work && choice.is_some() { Err(Refusal::NotAnAlternative) } else { Ok(has_work) }
}
