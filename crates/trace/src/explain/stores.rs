//! Explains where a spilled value is stored.

use super::{Explanation, Table, row};
use crate::Claim::*;
use crate::State;
use crate::text::say;
use regscope_core::{StorePlan, StorePolicy};

const SPILL_CODE: &[&str] = &[
    "for each spilled value:",
    "  follow it from each definition",
    "  store where it leaves a register,",
    "  or at definitions if that is less",
    "for each, by start of lifetime:",
    "  reuse a released slot of its size",
    "  or else grow the frame",
];

const AT_DEFINITIONS: &[&str] =
    &[SPILL_CODE[0], "  store after each definition", SPILL_CODE[4], SPILL_CODE[5], SPILL_CODE[6]];

const AT_DEPARTURES: &[&str] = &[
    SPILL_CODE[0],
    "  store where it leaves, if dirty",
    SPILL_CODE[4],
    SPILL_CODE[5],
    SPILL_CODE[6],
];

impl State<'_> {
    /// Its last three lines are about slots.
    pub(super) fn spill_code(self) -> &'static [&'static str] {
        match self.replay.algorithm().store_policy() {
            StorePolicy::Cheaper => SPILL_CODE,
            StorePolicy::AtDefinitions => AT_DEFINITIONS,
            StorePolicy::AtDepartures => AT_DEPARTURES,
        }
    }

    pub(super) fn explain_stores(self, plan: &StorePlan) -> Explanation {
        let (value, points) = (plan.value, || plan.points.clone());
        let direct = self.replay.direct_stores(value);
        let tell = |pattern| {
            self.tell(pattern, [Stored { value, points: points(), direct: direct.clone() }])
        };
        let straight = (!direct.is_empty()).then(|| {
            tell("At {direct}, {value} starts out in memory, so {direct:that definition takes/each of those definitions takes} a store of its own.")
        });
        if plan.points.is_empty() {
            let heading = match straight {
                Some(_) => "{value} needs no further store",
                None => "{value} needs no store",
            };
            let why = "Whenever it leaves a register, its slot already holds its latest value.";
            let explanation = Explanation::new("Stores", tell(heading), self.spill_code(), 1);
            return explanation.saying(straight).saying([tell(why)]);
        }
        let (heading, kind) = match plan.at_definitions {
            true => (
                "Store {value} as soon as it is defined",
                AfterDefinitions { value, points: points() },
            ),
            false => (
                "Store {value} where it leaves its register",
                AtDepartures { value, points: points() },
            ),
        };
        let other = OtherWeighs { points: points(), other: Some(plan.other_cost) };
        let policy = self.replay.algorithm().store_policy();
        let (why, line) = match policy {
            StorePolicy::AtDefinitions => ("A spilled value lives in its slot, so each definition in a register is followed by a store, unless nothing reads it.".into(), 1),
            StorePolicy::AtDepartures => ("There it is evicted or written back while dirty. A clean value leaves with no store.".into(), 1),
            StorePolicy::Cheaper if plan.at_definitions => (
                self.tell("That runs less often than a store at each place where it leaves a register.", [other.clone()]),
                3,
            ),
            StorePolicy::Cheaper => ("Once its slot is up to date, it can leave a register again with no store.".into(), 2),
        };
        let chosen = self.tell("{weight}", [Weighs { points: points(), weight: Some(plan.cost) }]);
        let other = self.tell("{other}", [other]);
        let [departures, definitions] =
            if plan.at_definitions { [say!("{} or more", other), chosen] } else { [chosen, other] };
        let rows = vec![
            row(["on leaving a register".into(), departures], !plan.at_definitions),
            row(["after each definition".into(), definitions], plan.at_definitions),
        ];
        let table = Table { columns: vec!["Store", "Weighted cost"], rows };
        Explanation {
            candidates: (policy == StorePolicy::Cheaper).then_some(table),
            ..Explanation::new("Stores", self.tell(heading, [kind]), self.spill_code(), line)
                .saying([tell("{value} is stored {points}."), why])
                .saying(straight)
        }
    }
}
