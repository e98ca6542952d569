//! Rewrites `a = b op c`, where `a` must take `b`'s register, as `a = b; a = a op c`.
//!
//! That copy is free only if `b` dies there. So, after LLVM's two-address pass, each step first
//! tries to bring that about, or to do without the tie. The pass walks each block forwards, knows
//! nothing of an instruction but its [`Properties`], and ends SSA form.
//!
//! Allocators do not need it: left alone, they make the copy for any tie themselves.

mod commute;
mod deaths;
mod decision;
mod forms;
mod motion;
mod output;

pub use decision::{Attempt, Draft, Ending, Form, Properties, Reason, TieStep, Transformation};
pub use output::Rewritten;

use crate::index::Span;
use crate::{Block, Constraint, Decision, Function, FunctionError, Inst, Observer, Value};
use deaths::{Deaths, Mention};
use output::Output;

/// An instruction that is not yet written out.
#[derive(Clone, Copy, Debug)]
struct Node {
    inst: Inst,
    form: Form,
    mentions: Span,
    has_moved: bool,
}

/// Either way, the reason.
type Verdict<T = ()> = Result<(T, Reason), Reason>;

pub struct TwoAddress<'a> {
    function: &'a Function,
    properties: &'a dyn Fn(Inst) -> Properties,
    switched_off: &'a [Transformation],
    deaths: Deaths,
    output: Output,
    /// The rest of the current block, last first.
    pending: Vec<Node>,
    blocks_begun: u32,
    attempts: Vec<Attempt>,
}

impl<'a> TwoAddress<'a> {
    pub fn new(
        function: &'a Function,
        properties: &'a dyn Fn(Inst) -> Properties,
        switched_off: &'a [Transformation],
    ) -> Self {
        Self {
            function,
            properties,
            switched_off,
            deaths: Deaths::find(function),
            output: Output::new(function),
            pending: Vec::new(),
            blocks_begun: 0,
            attempts: Vec::new(),
        }
    }

    /// Decides about the next two-address instruction. Gives `false` when there is none left.
    pub fn step<O: Observer>(&mut self, observer: &mut O) -> bool {
        if !self.advance() {
            return false;
        }
        self.attempts.clear();
        let written = self.output.len();
        let reach = if O::LISTENS { self.pending.len().min(motion::WIDEST_WINDOW) } else { 0 };
        let window = self.pending[self.pending.len() - reach..].to_vec();
        let first = O::LISTENS.then(|| self.draft(self.current()));
        let (ending, reordered) = self.decide();
        observer.decided(|| {
            let others = window.iter().rev().take(reordered).skip(1).map(|&node| self.draft(node));
            let before = first.into_iter().chain(others).collect();
            let moved = (0..reordered).map(|depth| self.draft(self.ahead(depth)));
            let after = self.output.drafts(written).chain(moved).collect();
            let attempts = self.attempts.clone();
            Decision::Tie(Box::new(TieStep { before, after, attempts, ending }))
        });
        true
    }

    /// Makes any decisions that are left, unobserved.
    pub fn finish(mut self) -> Result<Rewritten, FunctionError> {
        while self.step(&mut crate::Unobserved) {}
        self.output.finish()
    }

    /// Also gives how many of the pending instructions are now in another order.
    fn decide(&mut self) -> (Ending, usize) {
        use Transformation::*;
        if self.value(0) == self.value(1) {
            self.retire();
            return (Ending::NoCopy, 0);
        }
        let commuted = self.attempt(Commute, Self::commute).is_some();
        let survives = !self.mention(1).dies && !commuted;
        if survives && let Some(reordered) = self.attempt(MoveDown, Self::move_down) {
            return (Ending::Revisit, reordered);
        }
        if self.attempt(Convert, Self::convert).is_some() {
            let sunk = survives.then(|| self.attempt(Sink, Self::sink)).flatten();
            if sunk.is_none() {
                self.retire();
            }
            return (Ending::NoCopy, sunk.unwrap_or(0));
        }
        if survives && let Some(reordered) = self.attempt(Hoist, Self::hoist) {
            return (Ending::Revisit, reordered);
        }
        if survives {
            self.attempt(Unfold, Self::unfold);
        }
        (self.copy_input(), 0)
    }

    fn attempt<T>(
        &mut self,
        transformation: Transformation,
        make: fn(&mut Self) -> Verdict<T>,
    ) -> Option<T> {
        let is_off = self.switched_off.contains(&transformation);
        let (made, reason) = match if is_off { Err(Reason::SwitchedOff) } else { make(self) } {
            Ok((made, reason)) => (Some(made), reason),
            Err(reason) => (None, reason),
        };
        self.attempts.push(Attempt { transformation, made: made.is_some(), reason });
        made
    }

    /// Writes out everything up to the next two-address instruction, if there is one.
    fn advance(&mut self) -> bool {
        loop {
            match self.pending.last() {
                Some(&node) if self.is_two_address(node) => return true,
                Some(_) => self.retire(),
                None if self.blocks_begun as usize == self.function.blocks().len() => return false,
                None => self.begin_block(),
            }
        }
    }

    fn begin_block(&mut self) {
        let node = |inst| {
            let range = self.function.operand_range(inst);
            let mentions = Span::new(range.start, range.end);
            Node { inst, form: Form::Given, mentions, has_moved: false }
        };
        self.pending.extend(self.function.insts_of(Block(self.blocks_begun)).rev().map(node));
        self.blocks_begun += 1;
    }

    fn retire(&mut self) {
        if let Some(node) = self.pending.pop() {
            self.write(node);
        }
    }

    fn write(&mut self, node: Node) {
        let latency =
            if node.form == Form::ThreeAddress { 1 } else { self.properties(node).latency };
        self.output.write(
            self.function,
            node,
            &self.deaths.mentions[node.mentions.range()],
            latency,
        );
    }

    fn is_two_address(&self, node: Node) -> bool {
        let is_tied = |second: &Mention| second.operand.constraint == Constraint::Tied;
        self.mentions(node).get(1).is_some_and(is_tied) && !self.function.is_copy(node.inst)
    }

    fn properties(&self, node: Node) -> Properties {
        (self.properties)(node.inst)
    }

    fn current(&self) -> Node {
        self.ahead(0)
    }

    fn ahead(&self, depth: usize) -> Node {
        self.pending[self.pending.len() - 1 - depth]
    }

    fn mentions(&self, node: Node) -> &[Mention] {
        &self.deaths.mentions[node.mentions.range()]
    }

    /// Of the current instruction.
    fn mention(&self, index: usize) -> Mention {
        self.mentions(self.current())[index]
    }

    fn value(&self, index: usize) -> Value {
        self.mention(index).operand.value
    }

    fn draft(&self, node: Node) -> Draft {
        let values = self.mentions(node).iter().map(|mention| mention.operand.value).collect();
        Draft { inst: node.inst, form: node.form, values }
    }
}
