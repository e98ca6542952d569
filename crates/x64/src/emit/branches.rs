//! Jumps and branches. An edge's moves go on the path that falls through, or else in a stub after
//! the function.

use super::Emitter;
use crate::asm::{Asm, Cause, Label, Mnemonic, Place};
use crate::op::Test;
use regscope_core::{Block, Edge, Function, Id};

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
    }

    pub(super) fn outgoing(&self) -> impl regscope_core::Ids<Edge> + use<> {
        self.function.outgoing(self.function.block_of(self.inst))
    }

    fn destination(&self, edge: Edge) -> Block {
        self.layout.destination[self.function.target(edge)]
    }

    fn falls_through(&self, edge: Edge) -> bool {
        self.following == Some(self.destination(edge))
    }

    /// Makes the edge's moves here, at the end of its block, and goes on to its target.
    fn take(&mut self, edge: Edge) {
        self.edits(self.layout.on_edge[edge].clone());
        match self.destination(edge) {
            _ if self.falls_through(edge) => {}
            block if self.layout.is_repeated[block] => self.body(block),
            block => self.put(Mnemonic::Jmp, [Place::Label(Label(block.0))]),
        }
    }

    /// Where to jump in order to take the edge.
    pub(super) fn entrance(&mut self, edge: Edge) -> Label {
        let (moves, target) = (self.layout.on_edge[edge].clone(), Label(self.destination(edge).0));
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
