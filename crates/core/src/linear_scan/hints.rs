//! Hints: which earlier interval each interval would like to share a register with.
//!
//! One step links two values that a phi, a copy or a tied operand joins. An interval has one
//! hint, which points at an interval that starts no later. If the later of the two already has
//! one, its target is linked with the other instead, so all three end up on one chain.

use crate::analysis::{Facts, Intervals};
use crate::position::range_at;
use crate::{Constraint, Decision, Function, IndexVec, Inst, Observer, Pieces, Reg, Value};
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
        for &inst in &intervals.constrained {
            let operands = function.operands(inst);
            for operand in operands.iter().filter(|operand| !operand.is_def()) {
                match operand.constraint {
                    Constraint::Fixed(reg) => self.wish_for(intervals, inst, operand.value, reg),
                    Constraint::Tied if function.is_copy(inst) => {
                        self.pending.push((LinkCause::Copy, operands[0].value, operand.value));
                    }
                    Constraint::Tied => {
                        self.pending.push((LinkCause::Tied, operands[0].value, operand.value))
                    }
                    _ => {}
                }
            }
        }
        self.pending.dedup();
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

    /// A value that ends its life in a fixed register would best be there all along.
    fn wish_for(&mut self, intervals: &Intervals, inst: Inst, value: Value, reg: Reg) {
        if intervals.span(value).end == inst.reads() {
            self.of[value].destination = Some(reg);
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
    pub(super) fn order(&mut self, intervals: &Intervals, pieces: &Pieces, order: &mut Vec<Value>) {
        order.clear();
        let span = |value| pieces[Pieces::first(value)].span;
        let mut together = (Inst(u32::MAX), 0);
        for &(value, range) in &intervals.found_ranges {
            if span(value).start != range.start {
                continue;
            }
            if range.start.inst() != together.0 {
                self.break_ties(&mut order[together.1..], pieces);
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
        self.break_ties(&mut order[together.1..], pieces);
    }

    #[inline]
    fn break_ties(&self, together: &mut [Value], pieces: &Pieces) {
        if together.len() > 1 {
            together.sort_unstable_by_key(|&value| {
                let span = pieces[Pieces::first(value)].span;
                std::cmp::Reverse((span.start, self.of[value].target.is_none(), span.end, value))
            });
        }
    }
}
