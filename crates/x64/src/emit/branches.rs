//! Blocks and edges.
//!
//! An edge's moves go at the top of a target that has no other way in, else on the path that falls
//! through, else in a stub after the function. A block that would only jump on is left out.

use super::Emitter;
use crate::asm::{Asm, Cause, Label, Mnemonic, Place};
use crate::op::{Op, Test};
use regscope_core::{Allocation, Block, Edge, Function, Id, IndexVec, Inst, Point};
use regscope_ir::lower::{Kind, Lowered};
use std::ops::Range;

pub struct Layout {
    /// Indices of the allocation's edits.
    before: IndexVec<Inst, Range<u32>>,
    on_edge: IndexVec<Edge, Range<u32>>,
    at_top: IndexVec<Block, Range<u32>>,
    /// Where a jump to each block really goes.
    destination: IndexVec<Block, Block>,
    pub next: IndexVec<Block, Option<Block>>,
}

fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Layout {
    pub fn new(lowered: &Lowered<Op>, allocation: &Allocation) -> Self {
        let function = &lowered.function;
        let mut layout = Self {
            before: IndexVec::filled(function.insts().len(), 0..0),
            on_edge: IndexVec::filled(function.edges().len(), 0..0),
            at_top: IndexVec::filled(function.blocks().len(), 0..0),
            destination: function.blocks().collect(),
            next: IndexVec::filled(function.blocks().len(), None),
        };
        let mut start = 0;
        for edits in allocation.edits.chunk_by(|a, b| a.point == b.point) {
            *match edits[0].point {
                Point::Before(inst) => &mut layout.before[inst],
                Point::Edge(edge) if function.incoming(function.target(edge)).len() == 1 => {
                    &mut layout.at_top[function.target(edge)]
                }
                Point::Edge(edge) => &mut layout.on_edge[edge],
            } = start..start + edits.len() as u32;
            start += edits.len() as u32;
        }
        let mut next = None;
        for block in function.blocks().rev() {
            match layout.only_jumps_to(lowered, block) {
                Some(later) => layout.destination[block] = layout.destination[later],
                None => layout.next[block] = next.replace(block),
            }
        }
        layout
    }

    fn only_jumps_to(&self, lowered: &Lowered<Op>, block: Block) -> Option<Block> {
        let function = &lowered.function;
        let edge = function.outgoing(block).next_back()?;
        let is_silent = |inst| {
            let is_code = matches!(&lowered.insts[inst].0, Kind::Op(op) if *op != Op::Jump);
            !is_code && self.before[inst].is_empty()
        };
        let is_empty = self.at_top[block].is_empty()
            && self.on_edge[edge].is_empty()
            && function.insts_of(block).all(is_silent);
        Some(function.target(edge)).filter(|&to| is_empty && block != Function::ENTRY && to > block)
    }

    pub fn before(&self, inst: Inst) -> Range<usize> {
        indices(&self.before[inst])
    }
}

impl Emitter<'_> {
    pub(super) fn enter(&mut self, block: Block) {
        let function = self.function;
        let ends_loop = |&edge: &Edge| function.source(edge).index() >= block.index();
        if function.incoming(block).iter().any(ends_loop) {
            self.code.lines.push((Asm::Align, Cause::Frame));
        }
        self.cause = Cause::Inst(function.label(block));
        if block != Function::ENTRY {
            self.bind(Label(block.0));
        }
        self.edits(indices(&self.layout.at_top[block]));
    }

    pub(super) fn outgoing(&self) -> impl regscope_core::Ids<Edge> + use<> {
        self.function.outgoing(self.function.block_of(self.inst))
    }

    fn destination(&self, edge: Edge) -> Block {
        self.layout.destination[self.function.target(edge)]
    }

    fn falls_through(&self, edge: Edge) -> bool {
        self.layout.next[self.function.source(edge)] == Some(self.destination(edge))
    }

    /// Makes the edge's moves here, at the end of its block, and goes on to its target.
    fn take(&mut self, edge: Edge) {
        self.edits(indices(&self.layout.on_edge[edge]));
        if !self.falls_through(edge) {
            self.put(Mnemonic::Jmp, [Place::Label(Label(self.destination(edge).0))]);
        }
    }

    /// Where to jump in order to take the edge.
    pub(super) fn entrance(&mut self, edge: Edge) -> Label {
        let (moves, target) =
            (indices(&self.layout.on_edge[edge]), Label(self.destination(edge).0));
        if moves.is_empty() {
            return target;
        }
        self.out_of_line(|this| {
            this.edits(moves);
            this.put(Mnemonic::Jmp, [Place::Label(target)]);
        })
    }

    pub(super) fn jump(&mut self) {
        self.outgoing().next_back().into_iter().for_each(|edge| self.take(edge));
    }

    pub(super) fn branch(&mut self, test: Test) {
        let (Some(yes), Some(no)) = (self.outgoing().next(), self.outgoing().next_back()) else {
            return;
        };
        // A loop's moves stay in line, or each round would jump twice.
        let claim_to_stay = |edge| {
            let has_moves = !self.layout.on_edge[edge].is_empty();
            let goes_back = self.destination(edge) <= self.function.source(edge);
            (has_moves && goes_back, self.falls_through(edge), has_moves, !goes_back)
        };
        let (stays, leaves, condition) = match claim_to_stay(yes) > claim_to_stay(no) {
            true => (yes, no, test.negated()),
            false => (no, yes, test),
        };
        let target = self.entrance(leaves);
        self.set_flags(test);
        self.jump_if(condition, target);
        self.take(stays);
    }
}
