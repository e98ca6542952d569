//! The order of the blocks, and which of the allocator's moves go where.
//!
//! Blocks keep their order, except that one that would only jump on is left out, and one that is
//! unlikely to run goes last. An edge's moves go at the top of a target with no other way in.

use super::switch::is_one_table;
use crate::op::Op;
use regscope_core::{Allocation, Block, Edge, Function, IndexVec, Inst, Point};
use regscope_ir::lower::{Kind, Lowered};
use std::ops::Range;

/// A block that is repeated may have this many instructions, and as many moves.
const LONGEST_REPEAT: usize = 8;
/// An interpreter's dispatch has at least this many cases, and as many ways in.
const SMALLEST_DISPATCH: usize = 16;

pub struct Layout {
    /// Indices of the allocation's edits.
    pub before: IndexVec<Inst, Range<usize>>,
    pub on_edge: IndexVec<Edge, Range<usize>>,
    pub at_top: IndexVec<Block, Range<usize>>,
    /// Where a jump to each block really goes.
    pub destination: IndexVec<Block, Block>,
    /// Whether the block is written again in place of each jump to it. Each copy of a dispatch's
    /// indirect jump has a history of its own, so it is predicted better.
    pub is_repeated: IndexVec<Block, bool>,
    pub order: Vec<Block>,
}

fn ops(lowered: &Lowered<Op>, block: Block) -> impl DoubleEndedIterator<Item = &Op> {
    lowered.function.insts_of(block).filter_map(|inst| match &lowered.insts[inst].0 {
        Kind::Op(op) => Some(op),
        _ => None,
    })
}

fn only_edge(function: &Function, block: Block) -> Option<Edge> {
    function.outgoing(block).next().filter(|_| function.outgoing(block).len() == 1)
}

/// It ends the program, or it is a call that a branch can skip.
fn is_unlikely(lowered: &Lowered<Op>, block: Block) -> bool {
    let function = &lowered.function;
    let &[way_in] = function.incoming(block) else { return false };
    let is_skipped = only_edge(function, block).is_some_and(|on| {
        let mut branch = function.outgoing(function.source(way_in));
        branch.len() == 2 && branch.any(|other| function.target(other) == function.target(on))
    });
    ops(lowered, block).any(|op| *op == Op::Unreachable || is_skipped && matches!(op, Op::Call(_)))
}

impl Layout {
    pub fn new(lowered: &Lowered<Op>, allocation: &Allocation) -> Self {
        let function = &lowered.function;
        let mut layout = Self {
            before: IndexVec::filled(function.insts().len(), 0..0),
            on_edge: IndexVec::filled(function.edges().len(), 0..0),
            at_top: IndexVec::filled(function.blocks().len(), 0..0),
            destination: function.blocks().collect(),
            is_repeated: IndexVec::filled(function.blocks().len(), false),
            order: Vec::new(),
        };
        layout.place_edits(function, allocation);
        let mut unlikely = Vec::new();
        for block in function.blocks().rev() {
            match layout.only_jumps_to(lowered, block) {
                Some(later) => layout.destination[block] = layout.destination[later],
                None if is_unlikely(lowered, block) => unlikely.push(block),
                None => layout.order.push(block),
            }
        }
        layout.order.splice(..0, unlikely);
        layout.order.reverse();
        function.blocks().for_each(|block| layout.repeat_if_dispatch(lowered, block));
        layout
    }

    fn place_edits(&mut self, function: &Function, allocation: &Allocation) {
        let mut start = 0;
        for edits in allocation.edits.chunk_by(|a, b| a.point == b.point) {
            *match edits[0].point {
                Point::Before(inst) => &mut self.before[inst],
                Point::Edge(edge) if function.incoming(function.target(edge)).len() == 1 => {
                    &mut self.at_top[function.target(edge)]
                }
                Point::Edge(edge) => &mut self.on_edge[edge],
            } = start..start + edits.len();
            start += edits.len();
        }
    }

    /// How many moves a block has, with those of its edge if it has just one.
    fn moves_in(&self, function: &Function, block: Block) -> usize {
        let within: usize = function.insts_of(block).map(|inst| self.before[inst].len()).sum();
        let leaving = only_edge(function, block).map_or(0, |edge| self.on_edge[edge].len());
        self.at_top[block].len() + within + leaving
    }

    fn only_jumps_to(&self, lowered: &Lowered<Op>, block: Block) -> Option<Block> {
        let target = lowered.function.target(only_edge(&lowered.function, block)?);
        let is_empty = ops(lowered, block).all(|op| *op == Op::Jump)
            && self.moves_in(&lowered.function, block) == 0;
        (is_empty && block != Function::ENTRY && target > block).then_some(target)
    }

    /// Marks a dispatch, and the short blocks that jump straight to it.
    fn repeat_if_dispatch(&mut self, lowered: &Lowered<Op>, block: Block) {
        let function = &lowered.function;
        let Some(Op::Switch(_, cases)) = ops(lowered, block).next_back() else { return };
        let is_short = |layout: &Self, block| {
            function.insts_of(block).len().max(layout.moves_in(function, block)) <= LONGEST_REPEAT
        };
        let ways_in = function.incoming(block);
        if cases.len().min(ways_in.len()) < SMALLEST_DISPATCH || !is_short(self, block) {
            return;
        }
        self.is_repeated[block] = is_one_table(cases.iter().copied());
        for before in ways_in.iter().map(|&edge| function.source(edge)) {
            if ops(lowered, before).next_back() == Some(&Op::Jump)
                && only_edge(function, before).is_some()
            {
                self.is_repeated[before] = self.is_repeated[block] && is_short(self, before);
            }
        }
    }
}
