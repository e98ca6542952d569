//! Explains which slot a spilled value gets.

use super::Explanation;
use crate::Claim::*;
use crate::State;
use regscope_core::{Loc, Range, Value};
use std::collections::{HashMap, HashSet};

impl State<'_> {
    pub(super) fn explain_home(self, value: Value, slot: Loc, after: Option<Value>) -> Explanation {
        let Range { start, end } = self.replay.span(value);
        let home =
            || Home { value, slot, size: self.program().function.values()[value].size.into() };
        let needs = "{value} needs a slot of {size:byte}, kept from {start} to {end}.";
        let needs = self.tell(needs, [home(), Lasts { value, start, end }]);
        let (heading, sentences, lines_from_end) = match (slot, after) {
            (Loc::Incoming(_), _) => {
                let why = "The caller passed {value} on the stack, so it needs no slot of its own.";
                let why = self.tell(why, [home(), Parameters { values: vec![value] }]);
                ("{value} stays in {slot}", vec![why], 3)
            }
            (_, Some(relative)) if self.phis_join(value, relative) => {
                let why = "Phis join it to {relative}, and the two are never live at once. In one slot they need no copy.";
                (
                    "{value} shares {slot}",
                    vec![needs, self.tell(why, [Shares { value, relative }])],
                    2,
                )
            }
            (_, Some(first)) => {
                let tenant = self.last_tenant(slot).unwrap_or(first);
                let released = Released { tenant, slot, at: self.replay.span(tenant).end };
                let why = self.tell("{tenant} released {slot} at {at}.", [released]);
                ("{value} reuses {slot}", vec![needs, why], 2)
            }
            (_, None) => {
                let why = match self.replay.trace().machine.separate_slots {
                    true => "After a long jump, code may read a value that seemed dead. So no slot is reused, and the frame grows.".into(),
                    false => self.tell("None of that size is free, so the frame grows.", [NoSlotFree { value }]),
                };
                ("{value} gets the new slot {slot}", vec![needs, why], 1)
            }
        };
        let (heading, lines) = (self.tell(heading, [home()]), self.spill_code());
        Explanation::new("Slot", heading, lines, lines.len() - lines_from_end).saying(sentences)
    }

    /// Of the values that have had the slot so far, the one that ends last.
    fn last_tenant(self, slot: Loc) -> Option<Value> {
        let tenants = self.replay.trace().result.spilled.iter().copied();
        let tenants = tenants.filter(|&value| self.previous().home(value) == Some(slot));
        tenants.max_by_key(|&value| self.replay.span(value).end)
    }

    /// Whether a chain of phis, all of them spilled, leads from the one to the other.
    fn phis_join(self, one: Value, other: Value) -> bool {
        let function = self.program().function;
        let mut relatives = HashMap::<_, Vec<_>>::new();
        for (phi, input) in function.edges().flat_map(|edge| function.phi_pairs(edge)) {
            if self.replay.home(phi).and(self.replay.home(input)).is_some() {
                relatives.entry(phi).or_default().push(input);
                relatives.entry(input).or_default().push(phi);
            }
        }
        let (mut reached, mut pending) = (HashSet::from([one]), vec![one]);
        while let Some(next) = pending.pop() {
            let joined = relatives.remove(&next).unwrap_or_default().into_iter();
            pending.extend(joined.filter(|&value| reached.insert(value)));
        }
        reached.contains(&other)
    }
}
