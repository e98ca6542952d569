//! Explains where stores go, and which slot each spilled value gets.

use super::{Explanation, Row, Table};
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Loc, StorePlan, Value};

const SPILL_CODE: &[&str] = &[
    "for each spilled value:",
    "  follow it from each definition",
    "  store where it leaves a register,",
    "  or at definitions if that is less",
    "for each, by start of lifetime:",
    "  reuse a released slot of its size",
    "  or else grow the frame",
];

impl State<'_> {
    pub(super) fn explain_stores(self, plan: &StorePlan) -> Explanation {
        let name = || self.program().value(plan.value);
        if plan.points.is_empty() {
            let why =
                say!("Whenever it leaves a register, its slot already holds its latest value.");
            return Explanation::new("Stores", say!("{} needs no store", name()), SPILL_CODE, 1)
                .saying([why]);
        }
        let points = Text::list(plan.points.iter().map(|&point| self.program().point(point)));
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
                .saying([say!("{} is stored {}.", name(), points), why.into()])
        }
    }

    pub(super) fn explain_home(self, value: Value, home: Loc, after: Option<Value>) -> Explanation {
        let program = self.program();
        let (name, slot) = (|| program.value(value), || program.loc(home));
        let span = self.replay.span(value);
        let size = program.function.values()[value].size.to_string();
        let needs = say!(
            "{} needs a {}-byte slot, kept from {} to {}.",
            name(),
            size,
            span.start,
            span.end
        );
        let (heading, sentences, line) = match (home, after) {
            (Loc::Incoming(_), _) => (
                "{} stays in {}",
                vec![say!(
                    "The caller passed {} on the stack, so it needs no slot of its own.",
                    name()
                )],
                4,
            ),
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
        Explanation::new("Slot", say!(heading, name(), slot()), SPILL_CODE, line).saying(sentences)
    }
}
