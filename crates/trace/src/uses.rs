//! Where each value is read and written, and where it is next needed from a given position.

use crate::Replay;
use regscope_core::{Arrange, Constraint, Function, Groups, IndexVec, Pos, Range, Value, range_at};
use std::collections::VecDeque;

/// A phi is written at the start of its block, and reads its inputs at the ends of theirs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mention {
    pub pos: Pos,
    pub writes: bool,
    pub constraint: Constraint,
}

impl Mention {
    /// As the allocators see it: a result that can go anywhere gains nothing from a register.
    pub fn wants_register(&self) -> bool {
        !self.writes || self.constraint == Constraint::Reg
    }
}

fn all_mentions(function: &Function) -> Groups<Value, Mention> {
    let mut all = Vec::new();
    let anywhere = |pos, writes| Mention { pos, writes, constraint: Constraint::Any };
    for block in function.blocks() {
        let extent = function.extent(block);
        all.extend(function.phis(block).iter().map(|&phi| (phi, anywhere(extent.start, true))));
        for inst in function.insts_of(block) {
            all.extend(function.operands(inst).iter().map(|op| {
                let (pos, writes) = (op.position(inst), op.is_def());
                (op.value, Mention { pos, writes, constraint: op.constraint })
            }));
        }
        let inputs = function.phi_inputs_from(block).iter();
        all.extend(inputs.map(|&input| (input, anywhere(extent.end.previous(), false))));
    }
    all.arrange_by_key(|(_, mention)| mention.pos);
    Groups::collect(function.values().len(), all)
}

impl Replay {
    /// In order of position.
    pub(crate) fn mentions(&self, value: Value) -> &[Mention] {
        &self.mentions.get_or_init(|| all_mentions(&self.trace().function))[value]
    }

    pub(crate) fn mentions_within(&self, value: Value, range: Range) -> &[Mention] {
        let all = self.mentions(value);
        let later = &all[all.partition_point(|mention| mention.pos < range.start)..];
        &later[..later.partition_point(|mention| mention.pos < range.end)]
    }

    /// Going down the listing, the first mention from `from` on that wants a register.
    pub(crate) fn next_use(&self, value: Value, from: Pos) -> Option<Mention> {
        let ahead = self.mentions_within(value, Range { start: from, end: Pos::NEVER });
        ahead.iter().copied().find(Mention::wants_register)
    }

    pub(crate) fn is_live(&self, value: Value, pos: Pos) -> bool {
        range_at(self.ranges(value), pos).is_some()
    }

    /// The nearest read, along the control flow, of what the value holds at `from`, among those
    /// that are `within` a range of the listing.
    pub(crate) fn read_reached(&self, value: Value, from: Pos, within: Range) -> Option<Pos> {
        let function = &self.trace().function;
        let mut is_reached = IndexVec::filled(function.blocks().len(), false);
        let mut starts = VecDeque::from([from]);
        while let Some(start) = starts.pop_front() {
            let block = function.block_at(start);
            let rest = self.mentions_within(value, Range { start, ..function.extent(block) });
            let mut reads = rest.iter().take_while(|mention| !mention.writes);
            if let Some(read) = reads.find(|read| within.contains(read.pos)) {
                return Some(read.pos);
            } else if rest.iter().any(|mention| mention.writes) {
                continue;
            }
            for target in function.outgoing(block).map(|edge| function.target(edge)) {
                let start = function.extent(target).start;
                if self.is_live(value, start) && !std::mem::replace(&mut is_reached[target], true) {
                    starts.push_back(start);
                }
            }
        }
        None
    }
}
