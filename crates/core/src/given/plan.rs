//! Fills the gaps in a claim.
//!
//! Its word stands, right or wrong. What it leaves unsaid is decided here so as to cause no
//! conflict: where the unmentioned values go, and which register a value in memory borrows for an
//! instruction that needs it in one.

use super::Stay;
use crate::analysis::Facts;
use crate::position::ending_after;
use crate::sort::Arrange;
use crate::{
    Access, Constraint, Error, Groups, IndexVec, Inst, Operand, PerReg, Place, Pos, Range, Reg,
    RegSet, Value,
};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Which registers a value in memory may borrow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lending {
    None,
    /// A wrong claim is drawn as it stands, so nothing makes way.
    Free,
    /// If none is free, another value steps aside.
    Any,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// The live values in order of their start, each with where its pieces start and lie.
    pub pieces: Vec<(Value, Vec<(Pos, Place)>)>,
    /// The results that are made in a borrowed register, and must be stored at once.
    pub borrowed_results: Vec<(Inst, Value, Reg)>,
    pub stepped_aside: IndexVec<Value, bool>,
    pub is_right: bool,
}

struct Planner<'a> {
    facts: Facts<'a>,
    places: IndexVec<Value, BTreeMap<Pos, Place>>,
    /// For each position, the registers that instructions keep for themselves,
    reserved: Vec<RegSet>,
    /// and those together with the ones that hold a value.
    taken: Vec<RegSet>,
    /// What each register has yet to hold, last first, and what it holds at the instruction.
    to_come: PerReg<Vec<(Range, Value)>>,
    held: PerReg<Vec<(Range, Value)>>,
    plan: Plan,
}

/// Fails if some instruction needs more registers than there are.
pub(crate) fn plan(
    facts: Facts,
    given: &Groups<Value, Stay>,
    lending: Lending,
) -> Result<Plan, Error> {
    let values = facts.function.values();
    let mut reserved = vec![RegSet::EMPTY; 4 * facts.function.insts().len()];
    facts.mentions.fixed.all.iter().for_each(|fixed| reserved[fixed.pos.index()] |= fixed.regs);
    let stepped_aside = IndexVec::filled(values.len(), false);
    let mut planner = Planner {
        facts,
        places: IndexVec::filled(values.len(), BTreeMap::new()),
        taken: reserved.clone(),
        reserved,
        to_come: PerReg::default(),
        held: PerReg::default(),
        plan: Plan { stepped_aside, is_right: lending == Lending::Any, ..Plan::default() },
    };
    let is_open =
        |&v: &Value| !facts.intervals.ranges(v).is_empty() && values[v].pinned().is_none();
    let mut live: Vec<_> = values.ids().filter(is_open).collect();
    live.arrange_by_key(|&value| facts.intervals.span(value).start);
    let (stated, others): (Vec<_>, Vec<_>) = live.iter().partition(|&&v| !given[v].is_empty());
    stated.into_iter().for_each(|value| planner.settle(&given[value]));
    planner.take_stated();
    others.into_iter().for_each(|value| planner.settle_anywhere(value));
    planner.to_come.0.iter_mut().for_each(|all| all.arrange_by_key(|it| Reverse(it.0.start)));
    for inst in facts.function.insts().filter(|_| lending != Lending::None) {
        planner.lend_registers(inst)?;
    }
    let pieces = live.into_iter().map(|value| (value, planner.pieces(value))).collect();
    Ok(Plan { pieces, ..planner.plan })
}

impl Pos {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Range {
    fn indices(self) -> std::ops::Range<usize> {
        self.start.index()..self.end.index()
    }
}

impl Planner<'_> {
    fn settle(&mut self, stays: &[Stay]) {
        let value = stays[0].value;
        self.places[value].insert(Pos(0), stays[0].place);
        self.places[value].extend(stays[1..].iter().map(|stay| (stay.from, stay.place)));
        for (stay, range) in Stay::while_live(stays, self.facts.intervals.ranges(value)) {
            stay.place.reg().into_iter().for_each(|reg| self.to_come[reg].push((range, value)));
        }
    }

    /// Marks each position once, however many values the claim puts there.
    fn take_stated(&mut self) {
        for reg in self.facts.machine.allocatable.iter() {
            self.to_come[reg].arrange_by_key(|(range, _)| range.start);
            let mut done = Pos(0);
            for index in 0..self.to_come[reg].len() {
                let Range { start, end } = self.to_come[reg][index].0;
                let start = start.max(done);
                done = end.max(start);
                self.take(reg, Range { start, end: done });
            }
        }
    }

    fn settle_anywhere(&mut self, value: Value) {
        let ranges = self.facts.intervals.ranges(value);
        let free = self.free(value, ranges).first();
        let place = free.map_or(Place::Memory, Place::Reg);
        self.settle(&[Stay { value, from: Pos(0), place, slot: None }]);
        free.into_iter().for_each(|reg| ranges.iter().for_each(|&range| self.take(reg, range)));
    }

    fn take(&mut self, reg: Reg, range: Range) {
        self.taken[range.indices()].iter_mut().for_each(|regs| regs.insert(reg));
    }

    fn candidates(&self, value: Value) -> RegSet {
        self.facts.machine.allocatable.of_class(self.facts.function.values()[value].class)
    }

    /// The registers for `value` that nothing else wants during `ranges`.
    fn free(&self, value: Value, ranges: &[Range]) -> RegSet {
        let mut taken = ranges.iter().flat_map(|range| &self.taken[range.indices()]);
        let left = |free: RegSet, &regs| Some(free - regs).filter(|free| !free.is_empty());
        taken.try_fold(self.candidates(value), left).unwrap_or_default()
    }

    fn place(&self, value: Value, pos: Pos) -> Option<Place> {
        self.places[value].range(..=pos).next_back().map(|(_, &place)| place)
    }

    /// Moves a value for a short while, during which it has no stay of its own that starts.
    fn divert(&mut self, value: Value, during: Range, place: Place) {
        let afterwards = self.place(value, during.end).expect("it was settled");
        self.places[value].extend([(during.start, place), (during.end, afterwards)]);
    }

    fn lend_registers(&mut self, inst: Inst) -> Result<(), Error> {
        let operands = self.facts.function.operands(inst);
        let mut needy: Vec<_> =
            operands.iter().filter(|op| op.constraint == Constraint::Reg).collect();
        // Those that hold a register longest go first. A plain result can then reuse an input's.
        needy.arrange_by_key(|op| match op.access {
            Access::LateUse => 0,
            Access::EarlyDef => 1,
            Access::Use => 2,
            Access::Def => 3,
        });
        let mut loans: Vec<(Range, Reg)> = Vec::new();
        for &operand in needy {
            let value = operand.value;
            if self.place(value, operand.position(inst)) != Some(Place::Memory) {
                continue;
            }
            let during = window(inst, operand);
            let lent = loans.iter().filter(|loan| loan.0.overlaps(during)).map(|loan| loan.1);
            let Some(reg) = self.borrow(inst, value, during, lent.collect())? else { continue };
            loans.push((during, reg));
            self.take(reg, during);
            self.divert(value, during, Place::Reg(reg));
            self.plan.borrowed_results.extend(operand.is_def().then_some((inst, value, reg)));
        }
        Ok(())
    }

    /// Gives nothing if the claim is wrong and no register is free.
    fn borrow(
        &mut self,
        inst: Inst,
        value: Value,
        during: Range,
        lent: RegSet,
    ) -> Result<Option<Reg>, Error> {
        let free = self.free(value, &[during]);
        // A value that is just leaving a register can be read from it one last time.
        let own = self.place(value, inst.before()).and_then(Place::reg);
        match own.filter(|&reg| free.contains(reg)).or(free.first()) {
            None if self.plan.is_right => {
                let class = self.facts.function.values()[value].class;
                let reg = self.vacate(inst, self.candidates(value) - lent, during);
                reg.map(Some).ok_or(Error::TooFewRegisters { inst, class })
            }
            reg => Ok(reg),
        }
    }

    /// The first position after `inst` where a value can enter a register.
    fn after(&self, inst: Inst) -> Pos {
        let function = self.facts.function;
        let ends_block = inst == function.terminator(function.block_of(inst));
        if ends_block { inst.next().before() } else { inst.next().reads() }
    }

    /// Frees one of `candidates` for the rest of `inst`, by sending what it holds to memory.
    fn vacate(&mut self, inst: Inst, candidates: RegSet, during: Range) -> Option<Reg> {
        let (operands, after) = (self.facts.function.operands(inst), self.after(inst));
        let reserved = self.reserved[during.indices()].iter();
        let candidates = reserved.fold(candidates, |regs, &fixed| regs - fixed);
        let reg = candidates.iter().find(|&reg| {
            while let Some(next) = self.to_come[reg].pop_if(|(range, _)| range.start < after) {
                self.held[reg].push(next);
            }
            self.held[reg].retain(|(range, _)| range.end > inst.reads());
            let is_needed = |&(range, holder): &(Range, Value)| {
                let needs = |&op: &Operand| {
                    op.value == holder
                        && op.constraint == Constraint::Reg
                        && window(inst, op).overlaps(during)
                };
                range.overlaps(during) && operands.iter().any(needs)
            };
            !self.held[reg].iter().any(is_needed)
        })?;
        for (range, holder) in self.held[reg].clone() {
            if range.overlaps(during) {
                let away =
                    Range { start: during.start.max(range.start), end: after.min(range.end) };
                self.divert(holder, away, Place::Memory);
                self.plan.stepped_aside[holder] = true;
                for pos in away.indices().filter(|&pos| !self.reserved[pos].contains(reg)) {
                    self.taken[pos].remove(reg);
                }
            }
        }
        Some(reg)
    }

    /// The value's places, cut down to those that are live somewhere and are a change.
    fn pieces(&self, value: Value) -> Vec<(Pos, Place)> {
        let ranges = self.facts.intervals.ranges(value);
        let mut pieces: Vec<(Pos, Place)> = Vec::new();
        for (&from, &place) in &self.places[value] {
            let Some(next) = ending_after(ranges, from).first() else { break };
            let from = from.max(next.start);
            pieces.pop_if(|last| last.0 == from);
            if pieces.last().is_none_or(|last| last.1 != place) {
                pieces.push((from, place));
            }
        }
        pieces
    }
}

/// When an operand must have its register.
fn window(inst: Inst, operand: Operand) -> Range {
    match operand.is_def() {
        true => Range { start: operand.position(inst), end: inst.next().before() },
        false => Range { start: inst.reads(), end: operand.position(inst).next() },
    }
}
