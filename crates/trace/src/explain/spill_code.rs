//! Explains where stores go, and which slot each spilled value gets.

use super::{Explanation, Row, Table};
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Loc, StorePlan, StorePolicy, Value};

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
    fn spill_code(self) -> &'static [&'static str] {
        match self.replay.algorithm().store_policy() {
            StorePolicy::Cheaper => SPILL_CODE,
            StorePolicy::AtDefinitions => AT_DEFINITIONS,
            StorePolicy::AtDepartures => AT_DEPARTURES,
        }
    }

    pub(super) fn explain_stores(self, plan: &StorePlan) -> Explanation {
        let name = || self.program().value(plan.value);
        if plan.points.is_empty() {
            let why =
                say!("Whenever it leaves a register, its slot already holds its latest value.");
            return Explanation::new(
                "Stores",
                say!("{} needs no store", name()),
                self.spill_code(),
                1,
            )
            .saying([why]);
        }
        let points = Text::list(plan.points.iter().map(|&point| self.program().point(point)));
        let stored = say!("{} is stored {}.", name(), points);
        let by_rule = |heading, why: &str| {
            Explanation::new("Stores", say!(heading, name()), self.spill_code(), 1)
                .saying([stored.clone(), why.into()])
        };
        match self.replay.algorithm().store_policy() {
            StorePolicy::AtDefinitions => {
                let why = "A spilled value lives in its slot, so each definition in a register is followed by a store.";
                return by_rule("Store {} as soon as it is defined", why);
            }
            StorePolicy::AtDepartures => {
                let why = "There it is evicted or written back while dirty. A clean value leaves with no store.";
                return by_rule("Store {} where it leaves its register", why);
            }
            StorePolicy::Cheaper => {}
        }
        let (heading, why, line) = if plan.at_definitions {
            (
                "Store {} as soon as it is defined",
                "That runs less often than a store at each place where it leaves a register.",
                3,
            )
        } else {
            (
                "Store {} where it leaves its register",
                "Once its slot is up to date, it can leave a register again with no store.",
                2,
            )
        };
        let (chosen, other) = (plan.cost.to_string(), plan.other_cost.to_string());
        let (departures, definitions) =
            if plan.at_definitions { (other + " or more", chosen) } else { (chosen, other) };
        let row = |what: &str, cost: String, chosen| Row {
            cells: vec![what.into(), cost.into()],
            chosen,
        };
        let rows = vec![
            row("on leaving a register", departures, !plan.at_definitions),
            row("after each definition", definitions, plan.at_definitions),
        ];
        Explanation {
            candidates: Some(Table { columns: vec!["Store", "Weighted cost"], rows }),
            ..Explanation::new("Stores", say!(heading, name()), SPILL_CODE, line)
                .saying([stored, why.into()])
        }
    }

    fn is_joined_by_phi(self, phi: Value, input: Value) -> bool {
        let function = self.program().function;
        let start = self.replay.ranges(phi).first().map(|range| function.block_at(range.start));
        let mut edges = start.into_iter().flat_map(|block| function.incoming(block));
        edges.any(|&edge| function.phi_pairs(edge).any(|pair| pair == (phi, input)))
    }

    pub(super) fn explain_home(self, value: Value, home: Loc, after: Option<Value>) -> Explanation {
        let program = self.program();
        let (name, slot) = (|| program.value(value), || program.loc(home));
        let span = self.replay.span(value);
        let size = crate::count(program.function.values()[value].size.into(), "byte");
        let needs =
            say!("{} needs a slot of {}, kept from {} to {}.", name(), size, span.start, span.end);
        let (heading, sentences, line) = match (home, after) {
            (Loc::Incoming(_), _) => (
                "{} stays in {}",
                vec![say!(
                    "The caller passed {} on the stack, so it needs no slot of its own.",
                    name()
                )],
                4,
            ),
            (_, Some(tenant))
                if self.replay.span(tenant).end > span.start
                    || self.is_joined_by_phi(value, tenant) =>
            {
                let why = say!(
                    "Phis join it to {}, and the two are never live at once. In one slot they need no copy.",
                    program.value(tenant)
                );
                ("{} shares {}", vec![needs, why], 5)
            }
            (_, Some(tenant)) => {
                let end = self.replay.span(tenant).end;
                (
                    "{} reuses {}",
                    vec![needs, say!("{} released {} at {}.", program.value(tenant), slot(), end)],
                    5,
                )
            }
            (_, None) => (
                "{} gets the new slot {}",
                vec![needs, say!("None of that size is free, so the frame grows.")],
                6,
            ),
        };
        let lines = self.spill_code();
        let line = line + lines.len() - SPILL_CODE.len();
        Explanation::new("Slot", say!(heading, name(), slot()), lines, line).saying(sentences)
    }
}
