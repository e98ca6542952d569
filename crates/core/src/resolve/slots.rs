//! Gives each spilled value a home in the stack frame.
//!
//! This is a second, simpler scan. A value keeps one slot from its first live position to its
//! last, since a reloaded value may rely on its slot later. A released slot is reused only at
//! its own size, so two slots are either the same or disjoint, which parallel copies rely on.
//! Values that phis join keep one slot between them.

use super::Placement;
use super::families::Families;
use crate::analysis::Facts;
use crate::sort::Arrange;
use crate::{Allocation, Constraint, Decision, Function, Loc, Observer, Pos, Slot, Value};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// For each size, the slots in use: when each is released, and who took it.
type InUse = [BinaryHeap<Reverse<(Pos, Slot, Value)>>; 4];

#[derive(Clone, Debug, Default)]
pub(crate) struct Slots {
    /// The values still to do, last to start first.
    pending: Vec<Value>,
    in_use: InUse,
    families: Families,
}

impl Slots {
    pub fn start(&mut self, facts: Facts, placement: &mut Placement, allocation: &mut Allocation) {
        let function = facts.function;
        let parameters = function.operands(function.label(Function::ENTRY)).iter();
        for (n, parameter) in (0..).zip(parameters.filter(|op| op.constraint == Constraint::Stack))
        {
            placement.set_home(parameter.value, Loc::Incoming(n));
        }
        let is_variable = |&&value: &&Value| !function.values()[value].is_constant();
        allocation.spilled.extend(placement.in_memory.iter().filter(is_variable));
        self.pending.clone_from(&allocation.spilled);
        self.families.find(facts, &allocation.spilled);
        self.pending.arrange_by_unique_key(|&v| Reverse((facts.intervals.span(v).start, v)));
        self.in_use.iter_mut().for_each(BinaryHeap::clear);
    }

    /// Houses one value. Gives `false` when all have a home.
    pub fn step(
        &mut self,
        facts: Facts,
        placement: &mut Placement,
        allocation: &mut Allocation,
        observer: &mut impl Observer,
    ) -> bool {
        let Some(value) = self.pending.pop() else { return false };
        let mut after = None;
        if !placement.home(value).is_memory() {
            let family = self.families.of(value);
            let relative = family.admit(facts, value);
            let slot;
            (slot, after) = match (family.slot, relative) {
                (Some(shared), Some(_)) => (shared, relative),
                // It overlaps a relative, so it needs a slot to itself.
                (Some(_), None) => take_slot(
                    &mut self.in_use,
                    facts,
                    value,
                    facts.intervals.span(value).end,
                    allocation,
                ),
                (None, _) => take_slot(&mut self.in_use, facts, value, family.end, allocation),
            };
            family.slot.get_or_insert(slot);
            placement.set_home(value, Loc::Slot(slot));
        }
        observer.decided(|| Decision::Home { value, home: placement.home(value), after });
        true
    }
}

/// Keeps a slot from the value's start up to `until`, and says who released it, if anyone.
fn take_slot(
    in_use: &mut InUse,
    facts: Facts,
    value: Value,
    until: Pos,
    allocation: &mut Allocation,
) -> (Slot, Option<Value>) {
    let size = facts.function.values()[value].size;
    let in_use = &mut in_use[size.ilog2() as usize];
    let (slot, after) = match in_use.peek() {
        Some(&Reverse((released, slot, tenant)))
            if released <= facts.intervals.span(value).start =>
        {
            in_use.pop();
            (slot, Some(tenant))
        }
        _ => (allocation.add_slot(size), None),
    };
    if !facts.machine.separate_slots {
        in_use.push(Reverse((until, slot, value)));
    }
    (slot, after)
}
