//! Walks the function, and gathers the moves at each point.
//!
//! All that must happen at one point (stores, reloads, moves between pieces, fixed and tied
//! operands, phis) forms a single parallel copy.

use super::{Move, Placement};
use crate::analysis::Facts;
use crate::{
    Block, Constraint, Edge, Groups, Inst, Loc, Operand, Piece, Place, Point, Reg, RegSet, Value,
    range_at,
};
use std::cmp::Reverse;

#[derive(Clone, Debug, Default)]
pub(super) struct Transfers {
    /// The moves at the point that `advance` last gave. None is from a place to itself.
    pub moves: Vec<Move>,
    /// Registers that need no move there, because they already hold what is wanted.
    pub settled: RegSet,
    /// Values that are stored or enter a register between two instructions, last first.
    scheduled: Vec<(Inst, Value, Option<Reg>)>,
    /// Values that are stored on an edge, last first.
    edge_stores: Vec<(Edge, Value)>,
    /// The pieces of split values that are in a register on entry to each block.
    entering: Groups<Block, Piece>,
    found_entering: Vec<(Block, Piece)>,
    /// The results of the last instruction that are still in their fixed places.
    arrivals: Vec<(Value, Loc)>,
    /// The instruction that they are for.
    arrivals_due: Inst,
    /// How many of the constrained instructions are done.
    constrained_done: usize,
    next_edge: usize,
}

impl Transfers {
    pub fn start(&mut self, facts: Facts, placement: &Placement, stores: &[(Point, Value)]) {
        self.scheduled.clear();
        self.edge_stores.clear();
        for &(point, value) in stores {
            match point {
                Point::Before(inst) => self.scheduled.push((inst, value, None)),
                Point::Edge(edge) => self.edge_stores.push((edge, value)),
            }
        }
        self.found_entering.clear();
        for &value in &placement.split {
            let in_register = |part: &&Piece| part.place != Place::Memory;
            for &part in placement.parts(value).iter().filter(in_register) {
                self.schedule_part(facts, part);
            }
        }
        self.scheduled.sort_unstable_by_key(|&entry| Reverse(entry));
        self.edge_stores.sort_unstable_by_key(|&entry| Reverse(entry));
        self.entering.fill_reversed(facts.function.blocks().len(), &self.found_entering);
        self.arrivals.clear();
        (self.constrained_done, self.next_edge) = (0, 0);
    }

    fn schedule_part(&mut self, facts: Facts, part: Piece) {
        let (function, ranges) = (facts.function, &facts.intervals.ranges[part.value]);
        let start = part.span.start;
        let continues = range_at(ranges, start).is_some_and(|range| range.start < start);
        if continues && start == start.inst().reads() {
            self.scheduled.push((start.inst(), part.value, part.place.reg()));
        }
        for range in part.span.clip(ranges) {
            let first = function.block_at(range.start);
            // A range that starts with its block may be a phi's, which is not live on entry.
            let enters_first =
                range.start == function.extent(first).start && facts.is_live_in(first, part.value);
            let blocks =
                first.0 + u32::from(!enters_first)..=function.block_at(range.end.previous()).0;
            self.found_entering.extend(blocks.map(|block| (Block(block), part)));
        }
    }

    /// Goes on to the next point that needs a move, correcting `operands` on the way.
    #[inline]
    pub fn advance(
        &mut self,
        facts: Facts,
        placement: &Placement,
        operands: &mut [Loc],
    ) -> Option<Point> {
        let function = facts.function;
        self.moves.clear();
        loop {
            let inst = self.next_inst(facts);
            let edges_before = inst.map_or(function.edges().len(), |inst| {
                function.edges_before(function.block_of(inst))
            });
            while self.next_edge < edges_before {
                let edge = Edge(self.next_edge as u32);
                self.next_edge += 1;
                self.gather_edge(facts, placement, edge);
                if !self.moves.is_empty() {
                    return Some(Point::Edge(edge));
                }
            }
            let inst = inst?;
            self.gather_inst(facts, placement, inst, &mut operands[function.operand_range(inst)]);
            if !self.moves.is_empty() {
                return Some(Point::Before(inst));
            }
        }
    }

    /// The next instruction that may need a move before it. Most need none, and are passed over.
    #[inline]
    fn next_inst(&self, facts: Facts) -> Option<Inst> {
        if !self.arrivals.is_empty() {
            return Some(self.arrivals_due);
        }
        let constrained = facts.intervals.constrained.get(self.constrained_done).copied();
        let scheduled = self.scheduled.last().map(|&(inst, ..)| inst);
        constrained.into_iter().chain(scheduled).min()
    }

    #[inline]
    fn gather_edge(&mut self, facts: Facts, placement: &Placement, edge: Edge) {
        let function = facts.function;
        if placement.split.is_empty() && function.phi_inputs(edge).is_empty() {
            return;
        }
        let leaving = function.extent(function.source(edge)).end.previous();
        let target = function.target(edge);
        self.settled = RegSet::EMPTY;
        while let Some((_, value)) = self.edge_stores.pop_if(|next| next.0 == edge) {
            self.add(facts, value, placement.loc(value, leaving), placement.home(value));
        }
        for index in 0..self.entering[target].len() {
            let Piece { value, span, place } = self.entering[target][index];
            if !span.contains(leaving) {
                self.add(
                    facts,
                    value,
                    placement.loc(value, leaving),
                    placement.resolve(value, place),
                );
            }
        }
        let arriving = function.extent(target).start;
        for (phi, input) in function.phi_pairs(edge) {
            self.add(facts, input, placement.loc(input, leaving), placement.loc(phi, arriving));
        }
    }

    #[inline]
    fn gather_inst(&mut self, facts: Facts, placement: &Placement, inst: Inst, places: &mut [Loc]) {
        self.settled = RegSet::EMPTY;
        while let Some((_, value, to)) = self.scheduled.pop_if(|next| next.0 == inst) {
            self.add_before(
                facts,
                placement,
                inst,
                value,
                to.map_or(placement.home(value), Loc::Reg),
            );
        }
        for index in 0..self.arrivals.len() {
            let (value, arrived) = self.arrivals[index];
            if let Some(own) = destination_of_arrival(facts, placement, value, inst) {
                self.add(facts, value, arrived, own);
            }
        }
        if facts.intervals.constrained.get(self.constrained_done) == Some(&inst) {
            self.constrained_done += 1;
            self.gather_constraints(facts, placement, inst, places);
        } else {
            self.arrivals.clear();
        }
    }

    /// Replaces the values' own places by the ones that the instruction demands.
    #[inline]
    fn gather_constraints(
        &mut self,
        facts: Facts,
        placement: &Placement,
        inst: Inst,
        places: &mut [Loc],
    ) {
        let operands = facts.function.operands(inst);
        let (mut incoming, mut outgoing) = (0.., 0..);
        for (index, &operand) in operands.iter().enumerate() {
            let Operand { value, constraint, .. } = operand;
            places[index] = match constraint {
                Constraint::Any | Constraint::Reg => continue,
                Constraint::Fixed(reg) => Loc::Reg(reg),
                Constraint::Stack if operand.is_def() => Loc::Incoming(next(&mut incoming)),
                Constraint::Stack => Loc::Outgoing(next(&mut outgoing)),
                Constraint::Tied => places[0],
            };
            // An input may be tied twice, or be on its way to this very register as its own.
            let is_repeated = constraint != Constraint::Stack
                && self.moves.iter().any(|earlier| earlier.to == places[index]);
            if !operand.is_def() && !is_repeated {
                self.add_before(facts, placement, inst, value, places[index]);
            }
        }
        self.arrivals.clear();
        let results = operands.iter().zip(places).filter(|(op, _)| op.is_def() && op.is_moved());
        self.arrivals_due = inst.next();
        self.arrivals.extend(results.map(|(operand, place)| (operand.value, *place)));
    }

    /// Moves `value` from wherever the previous instruction left it.
    #[inline]
    fn add_before(
        &mut self,
        facts: Facts,
        placement: &Placement,
        inst: Inst,
        value: Value,
        to: Loc,
    ) {
        let arrived = self.arrivals.iter().find(|(arrival, _)| *arrival == value);
        let from = arrived.map_or_else(|| placement.loc(value, inst.before()), |&(_, place)| place);
        self.add(facts, value, from, to);
    }

    #[inline]
    fn add(&mut self, facts: Facts, value: Value, from: Loc, to: Loc) {
        if from == to || to == Loc::Constant {
            self.settled |= to.reg().into_iter().collect::<RegSet>();
        } else {
            let info = facts.function.values()[value];
            self.moves.push(Move { from, to, value, info });
        }
    }
}

/// Where a result that was left in a fixed place must be moved before `next`, if anywhere.
fn destination_of_arrival(
    facts: Facts,
    placement: &Placement,
    value: Value,
    next: Inst,
) -> Option<Loc> {
    range_at(&facts.intervals.ranges[value], next.before())
        .filter(|range| range.end > next.reads())?;
    let own = placement.loc(value, next.before());
    // If its piece ends here, the move to the following piece skips this register.
    let later = placement.parts_after(value, next.before()).first();
    (own.is_memory() || later.is_none_or(|part| part.span.start != next.reads())).then_some(own)
}

fn next(numbers: &mut std::ops::RangeFrom<u32>) -> u32 {
    numbers.start += 1;
    numbers.start - 1
}
