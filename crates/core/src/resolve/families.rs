//! Groups the spilled values that phis join, so that they can share a slot.
//!
//! If a phi and its input wait in different slots, the edge needs a load and a store. In the
//! same slot it needs nothing. Members of a family may still overlap, and then cannot share.

use crate::analysis::Facts;
use crate::position::first_overlap;
use crate::{IndexVec, Pos, Slot, Value};

const NOT_SPILLED: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Family {
    /// Leads towards the member that stands for the whole family.
    parent: u32,
    /// Where its last member ends.
    pub end: Pos,
    pub slot: Option<Slot>,
    /// The members in that slot that may not be over yet.
    tenants: Vec<Value>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Families {
    index_of: IndexVec<Value, u32>,
    members: Vec<Family>,
}

impl Families {
    pub fn find(&mut self, Facts { function, intervals, machine, .. }: Facts, spilled: &[Value]) {
        self.members.clear();
        if spilled.is_empty() {
            return;
        }
        self.index_of.reset(function.values().len(), NOT_SPILLED);
        for (index, &value) in (0..).zip(spilled) {
            self.index_of[value] = index;
            self.members.push(Family {
                parent: index,
                end: intervals.span(value).end,
                ..Family::default()
            });
        }
        for block in function.blocks().filter(|_| !machine.separate_slots) {
            for (index, &phi) in function.phis(block).iter().enumerate() {
                if self.index_of[phi] != NOT_SPILLED {
                    let inputs = function
                        .incoming(block)
                        .iter()
                        .map(|&edge| function.phi_inputs(edge)[index]);
                    inputs.for_each(|input| self.join(phi, input));
                }
            }
        }
    }

    fn join(&mut self, phi: Value, input: Value) {
        if self.index_of[input] != NOT_SPILLED {
            let (one, other) = (self.root(phi), self.root(input));
            self.members[other].parent = one as u32;
            self.members[one].end = self.members[one].end.max(self.members[other].end);
        }
    }

    fn root(&mut self, value: Value) -> usize {
        let mut index = self.index_of[value] as usize;
        while self.members[index].parent as usize != index {
            self.members[index].parent = self.members[self.members[index].parent as usize].parent;
            index = self.members[index].parent as usize;
        }
        index
    }

    pub fn of(&mut self, value: Value) -> &mut Family {
        let root = self.root(value);
        &mut self.members[root]
    }
}

impl Family {
    /// Moves `value` into the family's slot unless it overlaps a tenant, and gives the member who
    /// came last. Values must come in order of their start.
    pub fn admit(&mut self, facts: Facts, value: Value) -> Option<Value> {
        let (intervals, latest) = (facts.intervals, self.tenants.last().copied());
        let span = intervals.span(value);
        let overlaps = |&tenant: &Value| {
            first_overlap(intervals.ranges(value), intervals.ranges(tenant), span).is_some()
        };
        if self.tenants.iter().any(overlaps) {
            return None;
        }
        self.tenants.retain(|&tenant| intervals.span(tenant).end > span.start);
        self.tenants.push(value);
        latest
    }
}
