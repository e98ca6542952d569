//! Hints: which earlier interval each interval would like to share a register with.
//!
//! One step links two values that a phi, a copy or a tied operand joins. An interval has one
//! hint, which points at an interval that starts no later. If the later of the two already has
//! one, its target is linked with the other instead, so all three end up on one chain.

use crate::analysis::{Facts, Intervals};
use crate::position::range_at;
use crate::sort::Arrange;
use crate::{Constraint, Decision, Function, IndexVec, Inst, Observer, Operand, Range, Reg, Value};
use serde::{Deserialize, Serialize};

/// Walking a chain is cut short here, or a phi with n inputs could take n² steps.
const LONGEST_WALK: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LinkCause {
    Phi,
    Copy,
    Tied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LinkOutcome {
    /// `from` now has a hint that points at `to`.
    Hinted {
        from: Value,
        to: Value,
    },
    /// The two are on one chain already.
    Chained,
    /// `earlier` is still live where `later` starts, so they cannot share.
    Overlap {
        earlier: Value,
        later: Value,
    },
    TooLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Link {
    pub cause: LinkCause,
    pub result: Value,
    pub input: Value,
    pub outcome: LinkOutcome,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wishes {
    pub target: Option<Value>,
    /// The last interval whose hint points at this one. The register is reserved for it.
    pub claimant: Option<Value>,
    /// The fixed register where this value, or its claimant, ends up.
    pub destination: Option<Reg>,
    /// Whether some definition leaves the value in a fixed register.
    pub arrives: bool,
    /// The register that the value was last given.
    pub last_reg: Option<Reg>,
    /// The register that was reserved for it.
    pub reserved: Option<Reg>,
    /// Whether the value's latest piece is in memory.
    pub is_spilled: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub(super) of: IndexVec<Value, Wishes>,
    /// The links still to make, last first.
    pending: Vec<(LinkCause, Value, Value)>,
}

impl Hints {
    pub fn start(&mut self, Facts { function, mentions, intervals, .. }: Facts) {
        self.of.reset(function.values().len(), Wishes::default());
        self.pending.clear();
        for &inst in mentions.constrained.iter().rev() {
            let operands = function.operands(inst);
            let cause = if function.is_copy(inst) { LinkCause::Copy } else { LinkCause::Tied };
            for &Operand { value, constraint, access } in operands {
                match constraint {
                    Constraint::Fixed(_) if access.is_def() => self.of[value].arrives = true,
                    // A value that ends its life in a fixed register would best be there all along.
                    Constraint::Fixed(reg) if intervals.span(value).end == inst.reads() => {
                        self.of[value].destination = Some(reg);
                    }
                    Constraint::Tied => self.plan(intervals, cause, operands[0].value, value),
                    _ => {}
                }
            }
        }
        for block in function.blocks().rev().filter(|&block| !function.phis(block).is_empty()) {
            for &edge in function.incoming(block).iter().rev() {
                for (&phi, &input) in
                    function.phis(block).iter().zip(function.phi_inputs(edge)).rev()
                {
                    self.plan(intervals, LinkCause::Phi, phi, input);
                }
            }
        }
        if !function.pinned().is_empty() {
            self.wish_for_pinned(function);
        }
    }

    #[inline]
    fn plan(&mut self, intervals: &Intervals, cause: LinkCause, result: Value, input: Value) {
        let is_literal = intervals.span(input) == Range::default();
        if result != input && !is_literal && self.pending.last() != Some(&(cause, result, input)) {
            self.pending.push((cause, result, input));
        }
    }

    /// A named register needs no link: the other value simply wishes for it.
    fn wish_for_pinned(&mut self, function: &Function) {
        self.pending.retain(|&(_, result, input)| {
            let [to, from] = [result, input].map(|value| function.values()[value].pinned());
            self.of[result].destination = self.of[result].destination.or(from);
            self.of[input].destination = self.of[input].destination.or(to);
            to.or(from).is_none()
        });
    }

    /// Makes one link. Gives `false` when all are made.
    #[inline]
    pub fn step<O: Observer>(&mut self, intervals: &Intervals, observer: &mut O) -> bool {
        let Some((cause, result, input)) = self.pending.pop() else { return false };
        let outcome = self.link(intervals, result, input);
        observer.decided(|| Decision::Link(Link { cause, result, input, outcome }));
        true
    }

    pub fn is_done(&self) -> bool {
        self.pending.is_empty()
    }

    #[inline]
    fn link(&mut self, intervals: &Intervals, mut one: Value, mut other: Value) -> LinkOutcome {
        for _ in 0..LONGEST_WALK {
            if one == other {
                return LinkOutcome::Chained;
            }
            let in_order = (intervals.span(one).start, one) < (intervals.span(other).start, other);
            let (earlier, later) = if in_order { (one, other) } else { (other, one) };
            let start = intervals.span(later).start;
            if start < intervals.span(earlier).end
                && range_at(intervals.ranges(earlier), start).is_some()
            {
                return LinkOutcome::Overlap { earlier, later };
            }
            let Some(target) = self.of[later].target else {
                self.of[later].target = Some(earlier);
                return LinkOutcome::Hinted { from: later, to: earlier };
            };
            (one, other) = (target, earlier);
        }
        LinkOutcome::TooLong
    }

    /// Lists the live values in reverse order of allocation, and settles who claims what.
    ///
    /// Among intervals that start together the hinted go first, before another can take their
    /// register, and then the shorter. A hint's target always starts strictly earlier.
    pub(super) fn order(&mut self, intervals: &Intervals, order: &mut Vec<Value>) {
        order.clear();

        let mut together = (Inst(u32::MAX), 0);
        for &(value, range) in &intervals.found {
            if intervals.span(value).start != range.start {
                continue;
            }
            if range.start.inst() != together.0 {
                self.break_ties(intervals, &mut order[together.1..]);
                together = (range.start.inst(), order.len());
            }
            order.push(value);
            let Wishes { target, destination, .. } = self.of[value];
            if let Some(target) = target.map(|target| &mut self.of[target])
                && target.claimant.is_none()
            {
                target.claimant = Some(value);
                target.destination = target.destination.or(destination);
            }
        }
        self.break_ties(intervals, &mut order[together.1..]);
    }

    #[inline]
    fn break_ties(&self, intervals: &Intervals, together: &mut [Value]) {
        if together.len() > 1 {
            together.arrange_by_unique_key(|&value| {
                let span = intervals.span(value);
                std::cmp::Reverse((span.start, self.of[value].target.is_none(), span.end, value))
            });
        }
    }
}
