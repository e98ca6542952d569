//! Explains a step of the local allocator.

use super::{Explanation, Table, row};
use crate::text::say;
use crate::{State, Text};
use regscope_core::{
    Class, Decision, Grant, Held, LocalAction, LocalStep, Pos, Reg, RegSet, Value, Victim, range_at,
};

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

impl State<'_> {
    pub(super) fn explain_local(self, step: &LocalStep) -> Explanation {
        let program = self.program();
        let names = |held: &[Held]| program.values(held.iter().map(|held| held.value));
        let regs = |held: &[Held]| Text::list(held.iter().map(|held| program.reg(held.reg)));
        match &step.action {
            LocalAction::Pin { value, reg, candidates } => self.explain_pin(*value, *reg, candidates),
            LocalAction::Grant(grant) => self.explain_grant(step, grant),
            LocalAction::StartInMemory(values) => {
                let heading = say!("Start with {} in memory", program.values(values.iter().copied()));
                let why = say!("A block begins with its registers empty. What a phi or the stack brings is loaded when it is needed.");
                Explanation::new("Block", heading, LOCAL, 1).saying([why])
            }
            LocalAction::Release(held) => Explanation::new("Release", say!("Release {}", regs(held)), LOCAL, 3)
                .saying([say!("No reference to {} is left, here or in a later block. A dead value needs no store.", names(held))]),
            LocalAction::Claim(held) => {
                let (line, at) = (program.line(step.at.inst()).as_code(), step.at);
                let verb = if at == at.inst().reads() { "needs" } else { "overwrites" };
                let claims = say!("{} {} {}, so what is there must wait in memory.", line, verb, regs(held));
                Explanation {
                    notes: held.iter().map(|held| self.leaving(held)).collect(),
                    ..Explanation::new("Claim", say!("Evict {} from {}", names(held), regs(held)), LOCAL, 4).saying([claims])
                }
            }
            LocalAction::WriteBack { held, stored } => self.explain_write_back(step.at, held, *stored),
        }
    }

    /// The local allocator's registers after this step, if it is one of its steps.
    pub fn register_file(self) -> Option<Table> {
        const MOST_EMPTY_SHOWN: usize = 8;
        let Decision::Local(step) = self.decision()? else { return None };
        let (program, trace) = (self.program(), self.replay.trace());
        let pins = trace.events[..self.step].iter().filter_map(|event| match &event.decision {
            Decision::Local(step) => Some(&step.action),
            _ => None,
        });
        let pins = pins.map_while(|action| match *action {
            LocalAction::Pin { value, reg, .. } => Some((value, reg)),
            _ => None,
        });
        let is_live =
            |&(value, _): &(Value, Reg)| range_at(self.replay.ranges(value), step.at).is_some();
        let pins: Vec<_> =
            pins.chain(program.function.pinned().iter().copied().filter(is_live)).collect();
        let granted = if let LocalAction::Grant(grant) = &step.action { grant.reg } else { None };
        let line = |reg: Reg| {
            let pinned = pins.iter().find(|&&(_, pinned)| pinned == reg);
            let [holds, next_use, references, state] =
                match (step.file.iter().find(|held| held.reg == reg), pinned) {
                    (Some(held), _) => [
                        program.value(held.value),
                        held.next_use.map_or("none".into(), Text::from),
                        held.references.to_string().into(),
                        if held.is_dirty { "dirty" } else { "clean" }.into(),
                    ],
                    (None, Some(&(value, _))) => {
                        [program.value(value), "".into(), "".into(), "pinned".into()]
                    }
                    (None, None) => ["–", "", "", "free"].map(Text::from),
                };
            row([program.reg(reg), holds, next_use, references, state], granted == Some(reg))
        };
        let used = step.file.iter().map(|held| held.reg).chain(pins.iter().map(|&(_, reg)| reg));
        let always = trace.machine.allocatable.of_class(Class::Int).iter().take(MOST_EMPTY_SHOWN);
        let rows = used.chain(always).collect::<RegSet>().iter().map(line).collect();
        Some(Table { columns: vec!["Register", "Holds", "Next use", "References", "State"], rows })
    }

    fn leaving(self, held: &Held) -> Text {
        let name = self.program().value(held.value);
        match held.is_dirty {
            _ if self.program().function.values()[held.value].is_constant() => {
                say!("{} is a constant, and is made again when it is needed.", name)
            }
            true => say!("{} is dirty, so it is stored first.", name),
            false => say!("{} is clean: memory has it already, so there is no store.", name),
        }
    }

    fn explain_write_back(self, at: Pos, held: &[Held], stored: RegSet) -> Explanation {
        let program = self.program();
        let (dirty, others): (Vec<&Held>, Vec<_>) =
            held.iter().partition(|held| stored.contains(held.reg));
        let names = |held: &[&Held]| program.values(held.iter().map(|held| held.value));
        let block = program.block(program.function.block_at(at));
        let heading = if dirty.is_empty() {
            say!("Leave {} with no store", block)
        } else {
            say!("Write back {}", names(&dirty))
        };
        let mut sentences =
            vec![say!("The block ends, and the next one expects everything in memory.")];
        sentences.extend(
            (!dirty.is_empty())
                .then(|| say!("Dirty and still live, so stored now: {}.", names(&dirty))),
        );
        sentences.extend(
            (!others.is_empty())
                .then(|| say!("Clean, constant or wanted only by a phi: {}.", names(&others))),
        );
        Explanation::new("Write back", heading, LOCAL, 8).saying(sentences)
    }

    fn explain_pin(self, value: Value, reg: Reg, candidates: &[(Value, u64)]) -> Explanation {
        let (name, reg) = (|| self.program().value(value), || self.program().reg(reg));
        let why = match self.is_supplied() {
            true => say!("{} was chosen.", name()),
            false => say!(
                "Of the variables that cross blocks, {} is mentioned most, counting ten times for each loop.",
                name()
            ),
        };
        let line = |&(other, count): &(Value, u64)| {
            row([self.program().value(other), count.to_string().into()], other == value)
        };
        Explanation {
            candidates: Some(Table {
                columns: vec!["Variable", "Weighted mentions"],
                rows: candidates.iter().map(line).collect(),
            }),
            ..Explanation::new("Pin", say!("Pin {} to {}", name(), reg()), LOCAL, 0).saying([
                why,
                say!("It keeps {} in every block, and is never loaded or stored.", reg()),
            ])
        }
    }

    fn explain_grant(self, step: &LocalStep, grant: &Grant) -> Explanation {
        let (program, name) = (self.program(), || self.program().value(grant.value));
        let line = program.line(step.at.inst()).as_code();
        let need = match grant.moved_from {
            Some(old) => say!(
                "{} reads {}, but needs {} for something else.",
                line,
                name(),
                program.reg(old)
            ),
            None if grant.is_def => say!("{} writes {}.", line, name()),
            None => say!("{} reads {}, which is in no register.", line, name()),
        };
        let Some(reg) = grant.reg else {
            let why = if self.is_supplied() {
                "Memory was chosen for it."
            } else {
                "No register is free, and it can do without one."
            };
            return Explanation::new("Memory", say!("{} goes to memory", name()), LOCAL, 5)
                .saying([need, why.into()]);
        };
        if let Some(victim) = &grant.victim {
            let heading = say!("Evict {} to make room for {}", program.value(victim.value), name());
            return Explanation {
                candidates: Some(self.victim_table(step, grant, victim)),
                notes: vec![self.leaving(victim)],
                ..Explanation::new("Evict", heading, LOCAL, 7)
                    .saying([need, self.why_victim(victim)])
            };
        }
        let (kind, heading) = match grant.moved_from {
            Some(_) => ("Move", "Move {} to {}"),
            None if grant.is_def => ("Assign", "{} gets {}"),
            None => ("Load", "Load {} into {}"),
        };
        let line = |free: &regscope_core::FreeRegister| {
            row(
                [
                    program.reg(free.reg),
                    free.affinity.to_string().into(),
                    free.demand.to_string().into(),
                ],
                free.reg == reg,
            )
        };
        Explanation {
            candidates: Some(Table {
                columns: vec!["Free register", "Affinity", "Demand"],
                rows: grant.free.iter().map(line).collect(),
            }),
            ..Explanation::new(kind, say!(heading, name(), program.reg(reg)), LOCAL, 6)
                .saying([need, self.why_free(grant, reg)])
        }
    }

    fn why_free(self, grant: &Grant, reg: Reg) -> Text {
        let has_affinity = grant.free.iter().any(|free| free.reg == reg && free.affinity > 0);
        let why = match grant.free.len() {
            _ if self.is_supplied() => "{} was chosen for it, and is free.",
            _ if has_affinity => {
                "{} is free, and the value has an affinity for it: there it saves a move."
            }
            1 => "Only {} is free.",
            _ if grant.best.len() == 1 => {
                "Of the free registers, the block's instructions need {} least."
            }
            _ => "Of the free registers in least demand, {} has been free longest.",
        };
        say!(why, self.program().reg(reg))
    }

    fn why_victim(self, victim: &Held) -> Text {
        let name = self.program().value(victim.value);
        match (self.replay.trace().options.settings.victim, victim.next_use) {
            _ if self.is_supplied() => say!("{} was chosen as the victim.", name),
            (_, None) => {
                say!("No register is free, and the rest of the block never uses {}.", name)
            }
            (Victim::FurthestUse, Some(next)) => say!(
                "No register is free. The next use of {}, at {}, is furthest away.",
                name,
                next
            ),
            (Victim::FewestReferences, _) => {
                say!(
                    "No register is free. {} has the fewest references left in the block: {}.",
                    name,
                    victim.references.to_string()
                )
            }
        }
    }

    fn victim_table(self, step: &LocalStep, grant: &Grant, victim: &Held) -> Table {
        let program = self.program();
        let rivals = step.file.iter().filter(|held| held.reg.class() == victim.reg.class());
        let line = |held: &Held| {
            let held = if held.reg == victim.reg { victim } else { held };
            let next_use = match held.next_use {
                _ if !grant.usable.contains(held.reg) => "now".into(),
                next => next.map_or("none".into(), Text::from),
            };
            let cells = [
                program.reg(held.reg),
                program.value(held.value),
                next_use,
                held.references.to_string().into(),
            ];
            row(cells, held.reg == victim.reg)
        };
        Table {
            columns: vec!["Register", "Holds", "Next use", "References"],
            rows: rivals.map(line).collect(),
        }
    }
}
