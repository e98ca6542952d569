//! Explains a step of Poletto and Sarkar's scan.

use super::{Explanation, Table, WorkList, row};
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Arrange, PolettoAction, PolettoStep, Reg, RegSet, Value};

pub(super) const POLETTO: &[&str] = &[
    "for i, by increasing start:",
    "  expire intervals that ended",
    "  if a register is free: take it",
    "  elif an active one ends later:",
    "    spill the last; take its place",
    "  else: spill i",
    "if spill code needs registers:",
    "  set them aside; start again",
    "rewrite the spills",
];

impl State<'_> {
    pub(super) fn explain_poletto(self, step: &PolettoStep) -> Explanation {
        let (value, expired, active, usable, action) = match step {
            PolettoStep::Scan { value, expired, active, usable, action } => {
                (*value, expired, active, *usable, *action)
            }
            PolettoStep::SetAside(regs) => return self.explain_set_aside(*regs),
        };
        let (program, span) = (self.program(), self.replay.span(value));
        let mut explanation = self.explain_poletto_action(value, active, action);
        let lives = say!("{} lasts from {} to {}.", program.value(value), span.start, span.end);
        explanation.sentences.insert(0, lives);
        if !expired.is_empty() {
            explanation.notes.push(say!(
                "Expired, and so out of the way: {}.",
                program.values(expired.iter().copied())
            ));
        }
        let mut now_active: Vec<_> = active
            .iter()
            .filter(|&&(reg, _)| action != PolettoAction::Replace(reg))
            .map(|&(_, v)| v)
            .collect();
        now_active.extend((action != PolettoAction::Spill).then_some(value));
        now_active.arrange_by_key(|&value| self.replay.span(value).end);
        Explanation {
            candidates: Some(self.poletto_table(value, active, usable, action)),
            lists: vec![WorkList::new("active", &now_active, |&value| program.value(value))],
            ..explanation
        }
    }

    fn explain_poletto_action(
        self,
        value: Value,
        active: &[(Reg, Value)],
        action: PolettoAction,
    ) -> Explanation {
        let (program, name) = (self.program(), || self.program().value(value));
        let (kind, heading, line, why) = match action {
            PolettoAction::Take(reg) => {
                let reg = || program.reg(reg);
                (
                    "Assign",
                    say!("{} gets {}", name(), reg()),
                    2,
                    say!("{} is free for all of that.", reg()),
                )
            }
            PolettoAction::Replace(reg) => {
                let victim =
                    active.iter().find(|&&(held, _)| held == reg).map_or(value, |&(_, v)| v);
                let (end, victim) = (self.replay.span(victim).end, || program.value(victim));
                let why = say!(
                    "No register is free. {} ends last, at {}, so it goes to memory for its whole life.",
                    victim(),
                    end
                );
                (
                    "Spill",
                    say!("Spill {}, and give {} to {}", victim(), program.reg(reg), name()),
                    4,
                    why,
                )
            }
            PolettoAction::Spill => {
                let why = say!(
                    "No register is free, and no interval that could give it one ends later, so it goes to memory for its whole life."
                );
                ("Spill", say!("Spill {}", name()), 5, why)
            }
        };
        let why = if self.is_supplied() { say!("This was chosen for it.") } else { why };
        Explanation::new(kind, heading, POLETTO, line).saying([why])
    }

    fn poletto_table(
        self,
        value: Value,
        active: &[(Reg, Value)],
        usable: RegSet,
        action: PolettoAction,
    ) -> Table {
        let (program, end) = (self.program(), |value| Text::from(self.replay.span(value).end));
        let line = |reg: Reg| {
            let holder = active.iter().find(|&&(held, _)| held == reg).map(|&(_, value)| value);
            let ends = match holder {
                _ if self.replay.set_aside(self.step).contains(reg) => "set aside".into(),
                _ if !usable.contains(reg) => "an instruction needs it".into(),
                holder => holder.map_or("free".into(), end),
            };
            let chosen = [PolettoAction::Take(reg), PolettoAction::Replace(reg)].contains(&action);
            row(
                [program.reg(reg), holder.map_or("–".into(), |value| program.value(value)), ends],
                chosen,
            )
        };
        let class = program.function.values()[value].class;
        let mut rows: Vec<_> =
            self.replay.trace().machine.allocatable.of_class(class).iter().map(line).collect();
        if !matches!(action, PolettoAction::Take(_)) {
            rows.push(row(
                ["memory".into(), program.value(value), end(value)],
                action == PolettoAction::Spill,
            ));
        }
        Table { columns: vec!["Register", "Holds", "Ends"], rows }
    }

    fn explain_set_aside(self, regs: RegSet) -> Explanation {
        let names = || Text::list(regs.iter().map(|reg| self.program().reg(reg)));
        Explanation::new("Set aside", say!("Set {} aside for spill code", names()), POLETTO, 7).saying([
            say!("Some instructions can work only on registers, and their operands were spilled. The paper assumes spare registers for that."),
            say!("Here there are none beyond the K, so the scan starts again without {}.", names()),
        ])
    }
}
