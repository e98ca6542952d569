//! Explains a step of Poletto and Sarkar's scan.

use super::{Explanation, Table, WorkList, row};
use crate::Claim::*;
use crate::{State, Text};
use regscope_core::{Arrange, Pieces, PolettoAction, PolettoStep, Range, Reg, RegSet, Value};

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
        let mut explanation = self.explain_poletto_action(value, active, usable, action);
        explanation.sentences.insert(0, self.lasts("{value} lasts from {start} to {end}.", value));
        let mut now_active: Vec<_> = active
            .iter()
            .filter(|&&(reg, _)| action != PolettoAction::Replace(reg))
            .map(|&(_, v)| v)
            .collect();
        now_active.extend((action != PolettoAction::Spill).then_some(value));
        now_active.arrange_by_key(|&value| self.replay.span(value).end);
        Explanation {
            notes: self.expiry_notes(
                value,
                expired,
                usable - active.iter().map(|it| it.0).collect(),
            ),
            candidates: Some(self.poletto_table(value, active, usable, action)),
            lists: vec![WorkList::new("active", &now_active, |&value| self.program().value(value))],
            ..explanation
        }
    }

    pub(crate) fn lasts(self, pattern: &str, value: Value) -> Text {
        let Range { start, end } = self.replay.span(value);
        self.tell(pattern, [Lasts { value, start, end }])
    }

    fn expiry_notes(self, value: Value, expired: &[Value], free: RegSet) -> Vec<Text> {
        let start = self.replay.span(value).start;
        let is_touching =
            |&other: &Value| self.replay.span(other).end.previous().inst() == start.inst();
        let mut touching: Vec<_> = expired.iter().copied().filter(is_touching).collect();
        // The difference from the paper is worth telling where the paper would have to spill.
        let left =
            touching.iter().filter_map(|&it| self.previous().piece(Pieces::first(it)).place.reg());
        if free.is_empty() || !(free - left.collect()).is_empty() {
            touching.clear();
        }
        let lists = [
            ("Expired, and so out of the way: {values}.", expired.to_vec()),
            (
                "The paper would keep {values} active, for ending at {start} itself. Here an instruction reads its inputs before it writes its result.",
                touching,
            ),
        ];
        let told = lists.into_iter().filter(|(_, values)| !values.is_empty());
        told.map(|(pattern, values)| self.tell(pattern, [Expired { values, start }])).collect()
    }

    fn explain_poletto_action(
        self,
        value: Value,
        active: &[(Reg, Value)],
        usable: RegSet,
        action: PolettoAction,
    ) -> Explanation {
        let (piece, at) = (Pieces::first(value), self.replay.span(value).start);
        let barred = self.registers_for(value) - usable;
        let full = match barred {
            RegSet::EMPTY => "No register is free",
            _ => "No register that it may have is free",
        };
        let spills = |loser: Value, why: &str| {
            let fate = match self.is_constant(loser) {
                true => "has no register for its whole life, and is made again when needed",
                false => "goes to memory for its whole life",
            };
            let Range { start, end } = self.replay.span(loser);
            self.tell(
                &format!("{full}{why}, so it {fate}."),
                [
                    Lasts { value: loser, start, end },
                    EndsLast { value: loser, among: usable },
                    NeverInRegister { value: loser },
                    self.out_of_register(loser, start),
                    Barred { value, regs: barred },
                    Full { regs: usable, at },
                ],
            )
        };
        let (kind, heading, line, why) = match action {
            PolettoAction::Take(reg) => {
                let claims = [Gets { piece, reg }, Empty { regs: RegSet::EMPTY.with(reg), at }];
                let tell = |pattern| self.tell(pattern, claims.clone());
                ("Assign", tell("{piece} gets {reg}"), 2, tell("{reg} is free for all of that."))
            }
            PolettoAction::Replace(reg) => {
                let victim = active.iter().find(|held| held.0 == reg).map_or(value, |held| held.1);
                let claims = [NeverInRegister { value: victim }, Gets { piece, reg }];
                let heading = self.tell("Spill {value}, and give {reg} to {piece}", claims);
                ("Spill", heading, 4, spills(victim, ". {value} ends last, at {end}"))
            }
            PolettoAction::Spill => {
                let why = spills(value, ", and no interval that could give it one ends later");
                ("Spill", self.tell("Spill {value}", [NeverInRegister { value }]), 5, why)
            }
        };
        let why =
            if self.is_supplied() { self.tell("This was chosen for it.", [Chosen]) } else { why };
        Explanation::new(kind, heading, POLETTO, line).saying([why])
    }

    fn poletto_table(
        self,
        value: Value,
        active: &[(Reg, Value)],
        usable: RegSet,
        action: PolettoAction,
    ) -> Table {
        let at = self.replay.span(value).start;
        let line = |reg: Reg| {
            let (regs, holder) =
                (RegSet::EMPTY.with(reg), active.iter().find(|held| held.0 == reg));
            let holds = match holder {
                Some(&(_, value)) => self.tell("{value}", [Holds { reg, value, at }]),
                None => "–".into(),
            };
            let ends = match holder {
                _ if self.replay.set_aside(self.step).contains(reg) => {
                    self.tell("set aside", [SetAside { regs }])
                }
                _ if !usable.contains(reg) => {
                    self.tell("an instruction needs it", [Barred { value, regs }])
                }
                Some(&(_, holder)) => self.lasts("{end}", holder),
                None => self.tell("free", [Empty { regs, at }]),
            };
            let chosen = [PolettoAction::Take(reg), PolettoAction::Replace(reg)].contains(&action);
            row([self.program().reg(reg), holds, ends], chosen)
        };
        let mut rows: Vec<_> = self.registers_for(value).iter().map(line).collect();
        if !matches!(action, PolettoAction::Take(_)) {
            let cells = ["memory".into(), self.program().value(value), self.lasts("{end}", value)];
            rows.push(row(cells, action == PolettoAction::Spill));
        }
        Table { columns: vec!["Register", "Holds", "Ends"], rows }
    }

    fn explain_set_aside(self, regs: RegSet) -> Explanation {
        let tell = |pattern| self.tell(pattern, [SetAside { regs }]);
        Explanation::new("Set aside", tell("Set {regs} aside for spill code"), POLETTO, 7).saying([
            "Some instructions can work only on registers, and their operands were spilled. The paper assumes spare registers for that.".into(),
            tell("Here there are none beyond the K, so the scan starts again without {regs}."),
        ])
    }
}
