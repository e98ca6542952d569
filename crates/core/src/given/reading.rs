//! Finds who would miss a value that is lost, so that a conflict can say why it is one.

use crate::analysis::Facts;
use crate::{Block, Inst, Pos, Value, range_at};
use std::collections::{HashSet, VecDeque};

/// Where a value is next read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The instruction or, for a phi, its block's label.
    pub inst: Inst,
    /// The phi's index in its block.
    pub phi: Option<usize>,
    /// Whether it is reached only round a loop, and lies within that loop.
    pub is_next_iteration: bool,
}

/// The nearest reading from `pos` on, by a path with as few back edges as can be.
pub(super) fn next_reading(facts: Facts, value: Value, pos: Pos) -> Option<Reading> {
    let function = facts.function;
    // Each position has the header that the path to it last went back to.
    let (mut pending, mut entered) = (VecDeque::from([(pos, None)]), HashSet::new());
    let mut by_next_phi = None;
    while let Some((pos, header)) = pending.pop_front() {
        let reading = |inst, phi, header: Option<Block>| {
            let is_inside = |header| facts.loops.holds(header, function.block_of(inst));
            Reading { inst, phi, is_next_iteration: header.is_some_and(is_inside) }
        };
        let block = function.block_at(pos);
        let end = range_at(facts.intervals.ranges(value), pos)?.end.min(function.extent(block).end);
        let mut mentions =
            facts.mentions.uses_from(value, pos).iter().take_while(|it| it.pos < end);
        let is_operand =
            |inst| function.operands(inst).iter().any(|op| op.value == value && !op.is_def());
        let own = mentions.find(|it| !it.is_def() && is_operand(it.pos.inst()));
        if let Some(mention) = own {
            let found = reading(mention.pos.inst(), None, header);
            return by_next_phi.filter(|_| header.is_some()).or(Some(found));
        }
        for edge in function.outgoing(block).filter(|_| end == function.extent(block).end) {
            let (target, is_back) =
                (function.target(edge), facts.loops.is_back_edge(function, edge));
            let header = if is_back { Some(target) } else { header };
            if let Some(phi) = function.phi_inputs(edge).iter().position(|&input| input == value) {
                let found = reading(function.label(target), Some(phi), header);
                if header.is_none() {
                    return Some(found);
                }
                by_next_phi.get_or_insert(found);
            } else if facts.is_live_in(target, value) && entered.insert(target) {
                let next = (function.extent(target).start, header);
                if is_back { pending.push_back(next) } else { pending.push_front(next) }
            }
        }
    }
    by_next_phi
}
