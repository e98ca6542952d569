//! Hints: which earlier interval each interval would like to share a register with.
//!
//! One step links two values that a phi, a copy or a tied operand joins. An interval has one
//! hint, which points at an interval that starts no later. If the later of the two already has
//! one, its target is linked with the other instead, so all three end up on one chain.

use crate::analysis::{Facts, Intervals};
use crate::position::range_at;
use crate::{Constraint, Decision, Function, IndexVec, Observer, Reg, Value};
use serde::{Deserialize, Serialize};

/// Walking a chain is cut short here, or a phi with n inputs could take n² steps.
const LONGEST_WALK: usize = 32;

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
    /// The register that the value was last given.
    pub last_reg: Option<Reg>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub(super) of: IndexVec<Value, Wishes>,
    /// The links still to make, last first.
    pending: Vec<(LinkCause, Value, Value)>,
}

impl Hints {
    pub fn start(&mut self, Facts { function, intervals, .. }: Facts) {
        self.of.reset(function.values().len(), Wishes::default());
        self.pending.clear();
        for &inst in &intervals.ties {
            let operands = function.operands(inst);
            let cause = if function.is_copy(inst) { LinkCause::Copy } else { LinkCause::Tied };
            let input = operands.iter().find(|operand| operand.constraint == Constraint::Tied);
            self.pending.extend(input.map(|input| (cause, operands[0].value, input.value)));
        }
        let first_phi = self.pending.len();
        for edge in function.edges() {
            let pairs = function.phi_pairs(edge);
            self.pending.extend(pairs.map(|(phi, input)| (LinkCause::Phi, phi, input)));
        }
        self.pending[first_phi..].reverse();
        let values = function.values();
        self.pending.retain(|&(_, result, input)| result != input && !values[input].is_literal());
        if !function.pinned().is_empty() {
            self.wish_for_pinned(function);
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

    fn link(&mut self, intervals: &Intervals, mut one: Value, mut other: Value) -> LinkOutcome {
        let start = |value| intervals.ranges[value][0].start;
        for _ in 0..LONGEST_WALK {
            if one == other {
                return LinkOutcome::Chained;
            }
            let in_order = (start(one), one) < (start(other), other);
            let (earlier, later) = if in_order { (one, other) } else { (other, one) };
            if range_at(&intervals.ranges[earlier], start(later)).is_some() {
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
        let found = intervals.found_ranges.iter();
        order.extend(found.filter(|&&(v, r)| intervals.ranges[v][0] == r).map(|&(v, _)| v));
        let same_inst = |&a: &Value, &b: &Value| {
            intervals.ranges[a][0].start.inst() == intervals.ranges[b][0].start.inst()
        };
        for together in order.chunk_by_mut(same_inst).filter(|together| together.len() > 1) {
            together.sort_unstable_by_key(|&value| {
                let span = intervals.span(value);
                std::cmp::Reverse((span.start, self.of[value].target.is_none(), span.end, value))
            });
        }
        for &value in order.iter() {
            let last_use = intervals.uses[value].last().filter(|mention| !mention.is_def);
            let wishes = &mut self.of[value];
            wishes.destination = last_use.and_then(|read| read.fixed).or(wishes.destination);
            let Wishes { target, destination, .. } = *wishes;
            if let Some(target) = target
                && self.of[target].claimant.is_none()
            {
                self.of[target].claimant = Some(value);
                self.of[target].destination = destination.or(self.of[target].destination);
            }
        }
    }
}
