//! Fills the gaps in locations that someone else chose.
//!
//! Their word stands, right or wrong. What they leave unsaid is decided here so as to cause no
//! conflict: where the unmentioned values go, and which register a value in memory borrows for an
//! instruction that needs it in one.

use crate::analysis::Facts;
use crate::position::ending_after;
use crate::{
    Constraint, Groups, IndexVec, Inst, Operand, PerReg, Place, Pos, Range, Reg, RegSet, Value,
};
use std::collections::BTreeMap;

/// A value is in `place` from a position on, until its next stay. Its first stay reaches back to
/// its start. A register can be entered only where [`Pos`] says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stay {
    pub from: Pos,
    pub place: Place,
}

struct Planner<'a> {
    facts: Facts<'a>,
    stays: IndexVec<Value, BTreeMap<Pos, Place>>,
    /// For each position, the registers that instructions keep for themselves,
    reserved: Vec<RegSet>,
    /// and those together with the ones that hold a value.
    taken: Vec<RegSet>,
    /// What each register has yet to hold, last first, and what it holds at the instruction.
    to_come: PerReg<Vec<(Range, Value)>>,
    held: PerReg<Vec<(Range, Value)>>,
}

/// The live values in order of their start, each with one stay for each of its pieces.
pub(crate) fn plan(facts: Facts, given: &Groups<Value, Stay>) -> Vec<(Value, Vec<Stay>)> {
    let values = facts.function.values();
    let mut reserved = vec![RegSet::EMPTY; 4 * facts.function.insts().len()];
    facts.mentions.fixed.all.iter().for_each(|fixed| reserved[fixed.pos.index()] |= fixed.regs);
    let mut planner = Planner {
        facts,
        stays: IndexVec::filled(values.len(), BTreeMap::new()),
        taken: reserved.clone(),
        reserved,
        to_come: PerReg::default(),
        held: PerReg::default(),
    };
    let is_open =
        |&v: &Value| !facts.intervals.ranges(v).is_empty() && values[v].pinned().is_none();
    let mut live: Vec<_> = values.ids().filter(is_open).collect();
    live.sort_by_key(|&value| facts.intervals.span(value).start);
    let (stated, others): (Vec<_>, Vec<_>) = live.iter().partition(|&&v| !given[v].is_empty());
    stated.into_iter().for_each(|value| planner.settle(value, &given[value]));
    for value in others {
        let free = planner.free(value, facts.intervals.ranges(value)).first();
        planner
            .settle(value, &[Stay { from: Pos(0), place: free.map_or(Place::Memory, Place::Reg) }]);
    }
    planner
        .to_come
        .0
        .iter_mut()
        .for_each(|all| all.sort_by_key(|(r, _)| std::cmp::Reverse(r.start)));
    facts.function.insts().for_each(|inst| planner.lend_registers(inst));
    live.into_iter().map(|value| (value, planner.pieces(value))).collect()
}

impl Pos {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Planner<'_> {
    fn settle(&mut self, value: Value, stays: &[Stay]) {
        self.stays[value].insert(Pos(0), stays[0].place);
        self.stays[value].extend(stays[1..].iter().map(|stay| (stay.from, stay.place)));
        let pieces = self.pieces(value);
        let ends = pieces.iter().skip(1).map(|stay| stay.from).chain([Pos::NEVER]);
        for (stay, end) in pieces.iter().zip(ends) {
            let Some(reg) = stay.place.reg() else { continue };
            for range in (Range { start: stay.from, end }).clip(self.facts.intervals.ranges(value))
            {
                self.take(reg, range);
                self.to_come[reg].push((range, value));
            }
        }
    }

    fn take(&mut self, reg: Reg, range: Range) {
        self.taken[range.start.index()..range.end.index()].iter_mut().for_each(|r| r.insert(reg));
    }

    fn candidates(&self, value: Value) -> RegSet {
        self.facts.machine.allocatable.of_class(self.facts.function.values()[value].class)
    }

    /// The registers for `value` that nothing else wants during `ranges`.
    fn free(&self, value: Value, ranges: &[Range]) -> RegSet {
        let taken = ranges.iter().flat_map(|r| &self.taken[r.start.index()..r.end.index()]);
        taken.fold(self.candidates(value), |free, &regs| free - regs)
    }

    fn place(&self, value: Value, pos: Pos) -> Option<Place> {
        self.stays[value].range(..=pos).next_back().map(|(_, &place)| place)
    }

    /// Moves a value for a short while, during which it has no stay of its own that starts.
    fn divert(&mut self, value: Value, during: Range, place: Place) {
        let afterwards = self.place(value, during.end).expect("it was settled");
        self.stays[value].extend([(during.start, place), (during.end, afterwards)]);
    }

    /// With no register to be had, the operand stays in memory, and the checker will say so.
    fn lend_registers(&mut self, inst: Inst) {
        let operands = self.facts.function.operands(inst);
        let mut needy: Vec<_> =
            operands.iter().filter(|op| op.constraint == Constraint::Reg).collect();
        // Those that hold a register longest go first, and may serve another mention as well.
        needy.sort_by_key(|op| op.position(inst) != inst.clobbers());
        let mut lent = RegSet::EMPTY;
        for &operand in needy {
            if self.place(operand.value, operand.position(inst)) != Some(Place::Memory) {
                continue;
            }
            let during = self.window(inst, operand);
            let free = self.free(operand.value, &[during]).first();
            if let Some(reg) = free.or_else(|| self.vacate(inst, operand.value, during, lent)) {
                lent.insert(reg);
                self.take(reg, during);
                self.divert(operand.value, during, Place::Reg(reg));
            }
        }
    }

    /// When an operand must have its register. A result keeps it until it can be stored.
    fn window(&self, inst: Inst, operand: Operand) -> Range {
        match operand.is_def() {
            true => Range { start: operand.position(inst), end: self.after(inst) },
            false => Range { start: inst.reads(), end: operand.position(inst).next() },
        }
    }

    /// The first position after `inst` where a value can enter a register.
    fn after(&self, inst: Inst) -> Pos {
        let function = self.facts.function;
        let ends_block = inst == function.terminator(function.block_of(inst));
        if ends_block { inst.next().before() } else { inst.next().reads() }
    }

    /// Frees a register during `inst` by sending what it holds to memory.
    fn vacate(&mut self, inst: Inst, value: Value, during: Range, lent: RegSet) -> Option<Reg> {
        let whole = Range { start: inst.reads(), end: self.after(inst) };
        let reserved = self.reserved[during.start.index()..during.end.index()].iter();
        let candidates = reserved.fold(self.candidates(value) - lent, |regs, &fixed| regs - fixed);
        let operands = self.facts.function.operands(inst);
        let reg = candidates.iter().find(|&reg| {
            while let Some(next) = self.to_come[reg].pop_if(|(range, _)| range.start < whole.end) {
                self.held[reg].push(next);
            }
            self.held[reg].retain(|(range, _)| range.end > whole.start);
            let is_needed = |&(range, holder): &(Range, Value)| {
                let needs = |op: &Operand| op.value == holder && op.constraint == Constraint::Reg;
                range.overlaps(during) && operands.iter().any(needs)
            };
            !self.held[reg].iter().any(is_needed)
        })?;
        for (range, holder) in self.held[reg].clone() {
            if range.overlaps(during) {
                self.divert(holder, whole, Place::Memory);
            }
        }
        Some(reg)
    }

    /// The value's stays, cut down to those that are live somewhere and change its place.
    fn pieces(&self, value: Value) -> Vec<Stay> {
        let ranges = self.facts.intervals.ranges(value);
        let mut pieces: Vec<Stay> = Vec::new();
        for (&from, &place) in &self.stays[value] {
            let Some(next) = ending_after(ranges, from).first() else { break };
            let from = from.max(next.start);
            pieces.pop_if(|last| last.from == from);
            if pieces.last().is_none_or(|last| last.place != place) {
                pieces.push(Stay { from, place });
            }
        }
        pieces
    }
}
