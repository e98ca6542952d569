//! Explains a step of the local allocator.

mod file;
mod grant;

use super::{Explanation, Table, row};
use crate::Claim::*;
use crate::{State, Text};
use regscope_core::{Held, LocalAction, LocalStep, Point, Pos, Reg, RegSet, Value};

const LOCAL: &[&str] = &[
    "pin hot variables, if asked",
    "for each block, registers empty:",
    "  for each instruction:",
    "    release what is dead",
    "    evict from claimed registers",
    "    for each input, then result:",
    "      take a free register",
    "      or evict a victim",
    "  write back what is dirty",
];

/// A step reports this many of the variables that could be pinned.
const LISTED_FOR_PINNING: usize = 8;

impl State<'_> {
    pub(super) fn explain_local(self, step: &LocalStep) -> Explanation {
        let at = step.at;
        match &step.action {
            LocalAction::Pin { value, reg, candidates } => {
                self.explain_pin(*value, *reg, candidates)
            }
            LocalAction::Grant(grant) => self.explain_grant(step, grant),
            LocalAction::StartInMemory(values) => {
                let start = |&value: &Value| {
                    self.tell(
                        "{value}",
                        [InMemory { value, at: self.replay.span(value).start.max(at) }],
                    )
                };
                let heading = Text::format(
                    "Start with {} in memory",
                    vec![Text::list(values.iter().map(start))],
                );
                let why = "A block begins with its registers empty, but for what is pinned. What a phi or the stack brings is loaded when it is needed.";
                Explanation::new("Block", heading, LOCAL, 1).saying([why.into()])
            }
            LocalAction::Release(held) => {
                let (values, regs) = (values_of(held), held.iter().map(|held| held.reg).collect());
                let why = "After {at}, nothing reads the present {values:value/values} of {values}. A dead value needs no store.";
                Explanation::new(
                    "Release",
                    self.tell("Release {regs}", [Empty { regs, at }]),
                    LOCAL,
                    3,
                )
                .saying([self.tell(why, [Dead { values, at }])])
            }
            LocalAction::Claim(held) => self.explain_claim(at, held),
            LocalAction::WriteBack { held, stored } => self.explain_write_back(at, held, *stored),
        }
    }

    fn explain_claim(self, at: Pos, held: &[Held]) -> Explanation {
        let each = |pattern| {
            Text::list(held.iter().map(|&Held { reg, value, .. }| {
                let gone = self.out_of_register(value, at);
                self.tell(pattern, [Holds { reg, value, at }, gone, self.fixed_use(reg, at)])
            }))
        };
        let heading = Text::format("Evict {} from {}", vec![each("{value}"), each("{reg}")]);
        let why = match at == at.inst().reads() {
            true => "{} needs {}, so what is there must leave.",
            false => "{} overwrites {}, so what is there must leave.",
        };
        let why = Text::format(why, vec![self.program().line(at.inst()).as_code(), each("{reg}")]);
        Explanation {
            notes: held.iter().map(|held| self.leaving(held, at)).collect(),
            ..Explanation::new("Claim", heading, LOCAL, 4).saying([why])
        }
    }

    fn leaving(self, &Held { value, is_dirty, .. }: &Held, at: Pos) -> Text {
        let values = vec![value];
        match self.replay.is_stored_at(value, at.inst()) {
            _ if self.is_constant(value) => self.tell(
                "{value} is a constant, and is made again when it is needed.",
                [Constant { value }],
            ),
            true => {
                self.tell("{values} is dirty, so it is stored first.", [StoredHere { values, at }])
            }
            false if is_dirty => self.tell(
                "{values} is dirty, but its slot is not read, so there is no store.",
                [NotStoredHere { values, at }],
            ),
            false => self.tell(
                "{values} is clean: memory has it already, so there is no store.",
                [NotStoredHere { values, at }],
            ),
        }
    }

    fn explain_write_back(self, at: Pos, held: &[Held], stored: RegSet) -> Explanation {
        let (function, block) = (self.program().function, self.program().function.block_at(at));
        let (dirty, others): (Vec<Held>, Vec<_>) =
            held.iter().partition(|held| stored.contains(held.reg));
        let stores = || StoredHere { values: values_of(&dirty), at };
        let mut edges = function.outgoing(block).map(Point::Edge);
        let heading = match () {
            _ if !dirty.is_empty() => self.tell("Write back {values}", [stores()]),
            _ if edges.any(|edge| !self.replay.edits_at(edge).is_empty()) => {
                self.tell("Leave {block}, storing only for phis", [Ends { block, at }])
            }
            _ => self.tell(
                "Leave {block} with no store",
                [Ends { block, at }, NotStoredHere { values: values_of(held), at }],
            ),
        };
        let ends = match self.pins(at).is_empty() {
            true => "The block ends, and the next one expects everything in memory.",
            false => {
                "The block ends, and the next one expects everything in memory, but for what is pinned."
            }
        };
        let mut sentences = vec![self.tell(ends, [Ends { block, at }])];
        if !dirty.is_empty() {
            sentences.push(
                self.tell("Dirty and still live, so stored on the way out: {values}.", [stores()]),
            );
        }
        if !others.is_empty() {
            let why = "Clean, constant or wanted only by a phi: {values}.";
            sentences.push(self.tell(why, [NotStoredHere { values: values_of(&others), at }]));
        }
        Explanation::new("Write back", heading, LOCAL, 8).saying(sentences)
    }

    fn explain_pin(self, value: Value, reg: Reg, candidates: &[(Value, u64)]) -> Explanation {
        let pinned = |pattern| self.tell(pattern, [Pinned { value, reg }]);
        let why = match self.is_supplied() {
            true => pinned("{value} was chosen.").claiming([Chosen]),
            false => self.tell(
                "Of the variables that cross blocks and can still be pinned, {value} is mentioned most, counting ten times for each loop.",
                [Hottest { value }],
            ),
        };
        let line = |&(other, weight): &(Value, u64)| {
            let claim = [Mentioned { value: other, weight: Some(weight) }];
            row(["{value}", "{weight}"].map(|cell| self.tell(cell, claim.clone())), other == value)
        };
        let (columns, rows) =
            (vec!["Variable", "Weighted mentions"], candidates.iter().map(line).collect());
        let cut = (candidates.len() >= LISTED_FOR_PINNING)
            .then(|| "The table lists only the first eight.".into());
        Explanation {
            candidates: Some(Table { columns, rows }),
            notes: cut.into_iter().collect(),
            ..Explanation::new("Pin", pinned("Pin {value} to {reg}"), LOCAL, 0)
                .saying([why, pinned("It keeps {reg} in every block, and needs no slot.")])
        }
    }
}

fn values_of(held: &[Held]) -> Vec<Value> {
    held.iter().map(|held| held.value).collect()
}
