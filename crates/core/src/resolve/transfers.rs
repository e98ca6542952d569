//! Walks the function, gives each operand its place, and gathers the moves at each point.
//!
//! All that must happen at one point (stores, reloads, moves between pieces, fixed and tied
//! operands, phis) forms a single parallel copy.

use super::{Move, Placement};
use crate::analysis::Facts;
use crate::{
    Block, Constraint, Edge, Groups, Id, Inst, Loc, Operand, Piece, Place, Point, RegSet, Value,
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
    scheduled: Vec<(Point, Value, Place)>,
    /// The pieces of split values that are in a register on entry to each block.
    entering: Groups<Block, Piece>,
    found_entering: Vec<(Block, Piece)>,
    /// The results of the last instruction that are still in their fixed places.
    arrivals: Vec<(Value, Loc)>,
    next_inst: usize,
    next_edge: usize,
}

impl Transfers {
    pub fn start(&mut self, facts: Facts, placement: &Placement, stores: &[(Point, Value)]) {
        self.scheduled.clear();
        self.scheduled.extend(stores.iter().map(|&(point, value)| (point, value, Place::Memory)));
        self.found_entering.clear();
        for &value in &placement.split {
            let in_register = |part: &&Piece| part.place != Place::Memory;
            for &part in placement.parts(value).iter().filter(in_register) {
                self.schedule_part(facts, part);
            }
        }
        let function = facts.function;
        self.scheduled.sort_unstable_by_key(|&(point, value, place)| {
            Reverse((point.order(function), value, place.reg()))
        });
        self.entering.fill_reversed(function.blocks().len(), &self.found_entering);
        self.arrivals.clear();
        (self.next_inst, self.next_edge) = (0, 0);
    }

    fn schedule_part(&mut self, facts: Facts, part: Piece) {
        let (function, ranges) = (facts.function, &facts.intervals.ranges[part.value]);
        let start = part.span.start;
        let continues = range_at(ranges, start).is_some_and(|range| range.start < start);
        if continues && start == start.inst().reads() {
            self.scheduled.push((Point::Before(start.inst()), part.value, part.place));
        }
        for range in part.span.clip(ranges) {
            let first = function.block_at(range.start);
            // A range that starts with its block may be a phi's, which is not live on entry.
            let enters_first = range.start == function.extent(first).start
                && facts.liveness.is_live_in(first, part.value);
            let blocks =
                first.0 + u32::from(!enters_first)..=function.block_at(range.end.previous()).0;
            self.found_entering.extend(blocks.map(|block| (Block(block), part)));
        }
    }

    /// Goes on to the next point that needs a move, adding to `operands` on the way.
    #[inline]
    pub fn advance(
        &mut self,
        facts: Facts,
        placement: &Placement,
        operands: &mut Vec<Loc>,
    ) -> Option<Point> {
        let function = facts.function;
        self.moves.clear();
        loop {
            self.settled = RegSet::EMPTY;
            let (edge, inst) = (Edge::new(self.next_edge), Inst::new(self.next_inst));
            let point = if self.next_edge < function.edges().len()
                && function.terminator(function.source(edge)) < inst
            {
                self.next_edge += 1;
                self.gather_edge(facts, placement, edge);
                Point::Edge(edge)
            } else if self.next_inst < function.insts().len() {
                self.next_inst += 1;
                self.gather_inst(facts, placement, inst, operands);
                Point::Before(inst)
            } else {
                return None;
            };
            if !self.moves.is_empty() {
                return Some(point);
            }
        }
    }

    #[inline]
    fn gather_edge(&mut self, facts: Facts, placement: &Placement, edge: Edge) {
        let function = facts.function;
        let leaving = function.extent(function.source(edge)).end.previous();
        let target = function.target(edge);
        while let Some((_, value, _)) = self.scheduled.pop_if(|next| next.0 == Point::Edge(edge)) {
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
    fn gather_inst(
        &mut self,
        facts: Facts,
        placement: &Placement,
        inst: Inst,
        places: &mut Vec<Loc>,
    ) {
        while let Some((_, value, to)) = self.scheduled.pop_if(|next| next.0 == Point::Before(inst))
        {
            self.add_before(facts, placement, inst, value, placement.resolve(value, to));
        }
        let operands = facts.function.operands(inst);
        let first = places.len();
        places.extend(operands.iter().map(|op| placement.loc(op.value, op.position(inst))));
        if !self.arrivals.is_empty() || operands.iter().any(|operand| operand.is_moved()) {
            self.gather_constraints(facts, placement, inst, &mut places[first..]);
        }
    }

    /// Replaces the values' own places by the ones that the instruction demands.
    fn gather_constraints(
        &mut self,
        facts: Facts,
        placement: &Placement,
        inst: Inst,
        places: &mut [Loc],
    ) {
        for index in 0..self.arrivals.len() {
            let (value, arrived) = self.arrivals[index];
            if let Some(own) = destination_of_arrival(facts, placement, value, inst) {
                self.add(facts, value, arrived, own);
            }
        }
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
