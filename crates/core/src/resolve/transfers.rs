//! Walks the function, and gathers the moves at each point.
//!
//! All that must happen at one point (stores, reloads, moves between pieces, fixed and tied
//! operands, phis) forms a single parallel copy.

use super::demands::{arrived_in, meet_demands};
use super::{Move, Placement};
use crate::analysis::Facts;
use crate::sort::Arrange;
use crate::{Block, Edge, Groups, Inst, Loc, Piece, Place, Point, Reg, Value, range_at};
use std::cmp::Reverse;

#[derive(Clone, Debug, Default)]
pub(super) struct Transfers {
    /// The moves at the point that `advance` last gave. None is from a place to itself.
    pub moves: Vec<Move>,
    /// The moves into and out of the places that instructions demand, in order.
    demanded: Vec<(Inst, Move)>,
    demanded_done: usize,
    /// Values that are stored or enter a register between two instructions, last first.
    scheduled: Vec<(Inst, Value, Option<Reg>)>,
    /// Values that are stored on an edge, last first.
    edge_stores: Vec<(Edge, Value)>,
    /// The pieces of split values that are in a register on entry to each block.
    entering: Groups<Block, Piece>,
    found_entering: Vec<(Block, Piece)>,
    next_edge: u32,
}

impl Transfers {
    /// `places` has each operand's own place, and gets the one that its instruction demands.
    pub fn start(
        &mut self,
        facts: Facts,
        placement: &Placement,
        stores: &[(Point, Value)],
        places: &mut [Loc],
    ) {
        self.demanded.clear();
        meet_demands(facts, placement, places, &mut self.demanded);
        self.scheduled.clear();
        self.edge_stores.clear();
        for &(point, value) in stores {
            match point {
                Point::Before(inst) => self.scheduled.push((inst, value, None)),
                Point::Edge(edge) => self.edge_stores.push((edge, value)),
            }
        }
        self.found_entering.clear();
        for &value in placement.split.iter().rev() {
            let in_register = |part: &&Piece| part.place != Place::Memory;
            for &part in placement.parts(value).iter().filter(in_register) {
                self.schedule_part(facts, part);
            }
        }
        self.scheduled.arrange_by_unique_key(|&(inst, value, to)| {
            Reverse(u64::from(inst.0) << 33 | u64::from(value.0) << 1 | u64::from(to.is_some()))
        });
        self.edge_stores.arrange_by_unique_key(|&entry| Reverse(entry));
        self.entering.fill(facts.function.blocks().len(), &self.found_entering);
        (self.demanded_done, self.next_edge) = (0, 0);
    }

    fn schedule_part(&mut self, facts: Facts, part: Piece) {
        let (function, ranges) = (facts.function, facts.intervals.ranges(part.value));
        let start = part.span.start;
        let continues = range_at(ranges, start).is_some_and(|range| range.start < start);
        if continues && start == start.inst().reads() {
            self.scheduled.push((start.inst(), part.value, part.place.reg()));
        }
        for range in part.span.clip(ranges) {
            let first = function.block_at(range.start);
            // A range that starts with its block may be a phi's, which is not live on entry.
            let enters_first =
                range.start == function.extent(first).start && !facts.is_phi_of(first, part.value);
            let blocks =
                first.0 + u32::from(!enters_first)..=function.block_at(range.end.previous()).0;
            self.found_entering.extend(blocks.map(|block| (Block(block), part)));
        }
    }

    /// Goes on to the next point that needs a move.
    #[inline]
    pub fn advance(&mut self, facts: Facts, placement: &Placement) -> Option<Point> {
        let function = facts.function;
        self.moves.clear();
        loop {
            let demanding = self.demanded.get(self.demanded_done).map(|&(inst, _)| inst);
            let inst = demanding.into_iter().chain(self.scheduled.last().map(|next| next.0)).min();
            let edges_before = inst.map_or(function.edges().len() as u32, |inst| {
                function.edge_span(function.block_of(inst)).start
            });
            while self.next_edge < edges_before {
                let edge = Edge(self.next_edge);
                self.next_edge += 1;
                self.gather_edge(facts, placement, edge);
                if !self.moves.is_empty() {
                    return Some(Point::Edge(edge));
                }
            }
            self.gather_inst(facts, placement, inst?);
            if !self.moves.is_empty() {
                return inst.map(Point::Before);
            }
        }
    }

    #[inline]
    fn gather_edge(&mut self, facts: Facts, placement: &Placement, edge: Edge) {
        let function = facts.function;
        let (target, inputs) = (function.target(edge), function.phi_inputs(edge));
        if placement.split.is_empty() && inputs.is_empty() {
            return;
        }
        let leaving = function.terminator(function.source(edge)).writes();
        let mut add = |value, to| {
            if let Some(needed) = Move::needed(function, value, placement.loc(value, leaving), to) {
                self.moves.push(needed);
            }
        };
        while let Some((_, value)) = self.edge_stores.pop_if(|next| next.0 == edge) {
            add(value, placement.home(value));
        }
        for part in self.entering[target].iter().filter(|part| !part.span.contains(leaving)) {
            add(part.value, placement.resolve(part.value, part.place));
        }
        if !inputs.is_empty() {
            let arriving = function.label(target).before();
            for (&phi, &input) in function.phis(target).iter().zip(inputs) {
                add(input, placement.loc(phi, arriving));
            }
        }
    }

    #[inline]
    fn gather_inst(&mut self, facts: Facts, placement: &Placement, inst: Inst) {
        while let Some((_, value, to)) = self.scheduled.pop_if(|next| next.0 == inst) {
            let from = arrived_in(facts, placement, value, inst)
                .unwrap_or_else(|| placement.loc(value, inst.before()));
            let to = to.map_or(placement.home(value), Loc::Reg);
            self.moves.extend(Move::needed(facts.function, value, from, to));
        }
        while let Some(&(_, wanted)) =
            self.demanded.get(self.demanded_done).filter(|next| next.0 == inst)
        {
            self.demanded_done += 1;
            // An input may be tied twice, or be on its way to this very place as its own.
            let is_on_stack = matches!(wanted.to, Loc::Outgoing(_));
            if is_on_stack || self.moves.iter().all(|earlier| earlier.to != wanted.to) {
                self.moves.push(wanted);
            }
        }
    }
}
