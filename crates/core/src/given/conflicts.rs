//! Judges a claim: does it give one place to two values that must differ, or leave a value in a
//! register that an instruction takes for itself?
//!
//! One sweep down the function meets each value where it arrives in a place. Whatever is live
//! there must be [equal](super::equality) to it. A result arrives even if nobody reads it.

use super::equality::{Equality, Exhausted};
use super::reading::next_reading;
use super::{Reading, Stay};
use crate::analysis::Facts;
use crate::sort::Arrange;
use crate::{
    Block, Constraint, Edge, Function, Groups, Inst, Loc, PerReg, Place, Pos, Range, Value,
    reservations,
};
use std::collections::{HashMap, HashSet};

/// How a place is taken. At one position, they happen in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arrival {
    /// By a value that is live into the block, and is elsewhere at the end of a predecessor.
    Entry,
    /// By a value that moves just before the instruction.
    Move,
    /// By the block's phi of this index.
    Phi(u32),
    /// By an input of the function.
    Input,
    Result,
    /// By the instruction itself, which wants an input in this register,
    FixedInput,
    /// or which overwrites it.
    Clobber,
}

/// A value loses its place while it is still needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub inst: Inst,
    pub place: Loc,
    pub lost: Value,
    /// What takes its place, unless that is merely clobbered.
    pub by: Option<Value>,
    pub arrival: Arrival,
    /// Whether it happens only on coming round a loop again.
    pub is_on_back_edge: bool,
    /// Who would miss the lost value.
    pub reading: Option<Reading>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    /// In the order of the code. Two values conflict once in each place, where they first meet.
    pub conflicts: Vec<Conflict>,
    /// Whether the search stopped early. With no conflict found, nothing is then proved.
    pub is_cut_short: bool,
    /// Whether two equal values share a place.
    pub has_sharing: bool,
}

impl Judgement {
    pub const MOST_CONFLICTS: usize = 1000;
}

/// A stretch of a value's life in one place, with no definition after its start.
#[derive(Clone, Copy)]
struct Tenancy {
    value: Value,
    place: Loc,
    range: Range,
    arrival: Arrival,
}

struct Judge<'a> {
    facts: Facts<'a>,
    stays: &'a Groups<Value, Stay>,
    copies_interfere: bool,
    equality: Equality<'a>,
    /// Where instructions take each register for themselves.
    reserved: PerReg<Vec<Pos>>,
    reported: HashSet<(Loc, [Option<Value>; 2])>,
    judgement: Judgement,
}

pub(crate) fn judge(
    facts: Facts,
    stays: &Groups<Value, Stay>,
    copies_interfere: bool,
) -> Judgement {
    let mut reserved = PerReg::<Vec<Pos>>::default();
    for fixed in facts.function.insts().flat_map(|inst| reservations(facts.function, inst)) {
        fixed.regs.iter().for_each(|reg| reserved[reg].push(fixed.pos));
    }
    let equality = Equality::new(facts.function);
    let (reported, judgement) = Default::default();
    let mut judge =
        Judge { facts, stays, copies_interfere, equality, reserved, reported, judgement };
    let tenancies = judge.tenancies();
    // While all in a place are equal, one can stand for the rest. Only a wrong claim needs each pair.
    let outcome = judge.sweep(&tenancies, false);
    let first_found = std::mem::take(&mut judge.judgement.conflicts);
    judge.reported.clear();
    let outcome = if first_found.is_empty() { outcome } else { judge.sweep(&tenancies, true) };
    let mut judgement = Judgement { is_cut_short: outcome.is_err(), ..judge.judgement };
    if judgement.conflicts.is_empty() {
        judgement.conflicts = first_found;
    }
    judgement.conflicts.arrange_by_key(|conflict| (conflict.inst, conflict.arrival));
    for conflict in &mut judgement.conflicts {
        let Conflict { inst, lost, arrival, .. } = *conflict;
        let pos = match arrival {
            Arrival::Entry | Arrival::Phi(_) | Arrival::Move => inst.before(),
            Arrival::FixedInput => inst.reads(),
            Arrival::Clobber => inst.clobbers(),
            Arrival::Input => inst.writes(),
            Arrival::Result => facts.function.operands(inst)[0].position(inst),
        };
        conflict.reading = next_reading(facts, lost, pos);
    }
    judgement
}

impl Judge<'_> {
    /// In order of their start. Of those that start together, the unread come last.
    fn tenancies(&self) -> Vec<Tenancy> {
        let Facts { function, intervals, .. } = self.facts;
        let parameters = function.operands(function.label(Function::ENTRY)).iter();
        let passed: HashSet<_> = parameters.filter(|op| op.is_moved()).map(|op| op.value).collect();
        let mut all = Vec::new();
        for (value, info) in function.values().entries() {
            let pinned = info.pinned().map(Place::Reg);
            let pinned = pinned.map(|place| [Stay { value, from: Pos(0), place, slot: None }]);
            let stays = pinned.as_ref().map_or(&self.stays[value], |stay| stay);
            for (stay, Range { mut start, end }) in Stay::while_live(stays, intervals.ranges(value))
            {
                let Some(place) = stay.loc() else { continue };
                while start < end {
                    // One that moves may arrive anew at any block, by a jump from another line.
                    let block_end = function.extent(function.block_at(start)).end;
                    let end = if stays.len() > 1 { end.min(block_end) } else { end };
                    let (range, arrival) = (Range { start, end }, self.arrival(value, start));
                    let tenancy = Tenancy { value, place, range, arrival };
                    // A parameter that nobody reads is left where the caller put it.
                    if !(tenancy.is_unread()
                        && arrival == Arrival::Input
                        && passed.contains(&value))
                    {
                        all.push(tenancy);
                    }
                    start = end;
                }
            }
        }
        all.arrange_by_key(|tenancy| (tenancy.range.start, tenancy.is_unread(), tenancy.arrival));
        all
    }

    fn arrival(&self, value: Value, pos: Pos) -> Arrival {
        let function = self.facts.function;
        match self.equality.definition(value, pos).filter(|&(at, _)| at == pos) {
            Some((_, Some(index))) => Arrival::Phi(index),
            Some(_) if pos.inst() == function.label(Function::ENTRY) => Arrival::Input,
            Some(_) => Arrival::Result,
            None if pos == function.extent(function.block_at(pos)).start => Arrival::Entry,
            None => Arrival::Move,
        }
    }

    fn sweep(&mut self, tenancies: &[Tenancy], meets_all: bool) -> Result<(), Exhausted> {
        let mut tenants: HashMap<Loc, Vec<Tenancy>> = HashMap::new();
        for &new in tenancies {
            let here = tenants.entry(new.place).or_default();
            let is_over = |old: &Tenancy| old.range.end <= new.range.start;
            while here.pop_if(|old| is_over(old)).is_some() {}
            if meets_all {
                here.retain(|old| !is_over(old));
            }
            for &old in &here[if meets_all { 0 } else { here.len().saturating_sub(1) }..] {
                self.meet(old, new)?;
            }
            // What nobody reads can be overwritten freely.
            here.extend((!new.is_unread()).then_some(new));
            self.keep_clear(new)?;
        }
        Ok(())
    }

    fn meet(&mut self, old: Tenancy, new: Tenancy) -> Result<(), Exhausted> {
        self.equality.spend_step()?;
        let (values, pos) = ([old.value, new.value], new.range.start);
        let is_on_back_edge = match new.arrival {
            Arrival::Entry | Arrival::Phi(_) => {
                let block = self.facts.function.block_at(pos);
                let Some(edge) = self.parting_edge(values, new.place, block)? else {
                    return Ok(());
                };
                self.facts.loops.is_back_edge(self.facts.function, edge)
            }
            _ if self.may_share(values, pos)? => return Ok(()),
            _ => false,
        };
        self.report(Conflict { is_on_back_edge, ..old.conflict(pos, Some(new.value), new.arrival) })
    }

    /// An edge that brings two values together in `place`, though they differ on it.
    fn parting_edge(
        &mut self,
        values: [Value; 2],
        place: Loc,
        block: Block,
    ) -> Result<Option<Edge>, Exhausted> {
        let (facts, function) = (self.facts, self.facts.function);
        let mut edges = function.incoming(block).to_vec();
        edges.arrange_by_key(|&edge| facts.loops.is_back_edge(function, edge));
        for edge in edges {
            self.equality.spend_step()?;
            let leaving = function.terminator(function.source(edge)).writes();
            let was_there = |&value: &Value| {
                let stay = Stay::at(&self.stays[value], leaving);
                !facts.is_phi_of(block, value) && stay.is_none_or(|stay| stay.loc() == Some(place))
            };
            let inputs = values.map(|value| self.equality.before(edge, value));
            if !values.iter().all(was_there) && !self.may_share(inputs, leaving)? {
                return Ok(Some(edge));
            }
        }
        Ok(None)
    }

    fn may_share(&mut self, values: [Value; 2], pos: Pos) -> Result<bool, Exhausted> {
        let may_share = !self.copies_interfere && self.equality.holds(values, pos)?;
        self.judgement.has_sharing |= may_share;
        Ok(may_share)
    }

    /// Reports the first instruction that takes the tenant's register for itself.
    fn keep_clear(&mut self, tenancy: Tenancy) -> Result<(), Exhausted> {
        let (function, Tenancy { value, range, .. }) = (self.facts.function, tenancy);
        let Some(reg) = tenancy.place.reg() else { return Ok(()) };
        let mut index = self.reserved[reg].partition_point(|&pos| pos < range.start);
        while let Some(&pos) = self.reserved[reg].get(index).filter(|&&pos| pos < range.end) {
            let inst = pos.inst();
            let mut inputs = function.operands(inst).iter().filter(|op| !op.is_def());
            let input = inputs.find(|op| op.constraint == Constraint::Fixed(reg));
            let Some(input) = input.filter(|_| pos == inst.reads()).map(|op| op.value) else {
                return self.report(tenancy.conflict(pos, None, Arrival::Clobber));
            };
            let is_result = tenancy.arrival == Arrival::Result && range.start == pos;
            if is_result || input != value && !self.may_share([input, value], inst.before())? {
                return self.report(tenancy.conflict(pos, Some(input), Arrival::FixedInput));
            }
            index += 1;
        }
        Ok(())
    }

    fn report(&mut self, conflict: Conflict) -> Result<(), Exhausted> {
        let lost = Some(conflict.lost);
        let by = conflict.by.filter(|_| conflict.arrival != Arrival::FixedInput);
        if self.reported.insert((conflict.place, [lost.min(by), lost.max(by)])) {
            if self.judgement.conflicts.len() == Judgement::MOST_CONFLICTS {
                return Err(Exhausted);
            }
            self.judgement.conflicts.push(conflict);
        }
        Ok(())
    }
}

impl Tenancy {
    /// Whether it is a phi or an input that dies where it is born.
    fn is_unread(self) -> bool {
        matches!(self.arrival, Arrival::Phi(_) | Arrival::Input)
            && self.range.end == self.range.start.inst().next().before()
    }

    /// Its loss at `pos`.
    fn conflict(self, pos: Pos, by: Option<Value>, arrival: Arrival) -> Conflict {
        let Self { value: lost, place, .. } = self;
        Conflict {
            inst: pos.inst(),
            place,
            lost,
            by,
            arrival,
            is_on_back_edge: false,
            reading: None,
        }
    }
}
