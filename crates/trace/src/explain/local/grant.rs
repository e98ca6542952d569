//! Why an operand gets the register that it does, and who is evicted for it.

use super::super::{Explanation, Table, row};
use super::LOCAL;
use crate::Claim::*;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{FreeRegister, Grant, Held, LocalStep, Pos, Range, Reg, RegSet, Victim};

impl State<'_> {
    pub(super) fn explain_grant(self, step: &LocalStep, grant: &Grant) -> Explanation {
        let (value, at) = (grant.value, step.at);
        let need = match grant.moved_from {
            Some(reg) => self.tell(
                "{at:code} reads {value}, but needs {reg} for something else.",
                [Reads { at, value }, Holds { reg, value, at }],
            ),
            None if at.inst().0 == 0 => self
                .tell("{values} is an input of the program.", [Parameters { values: vec![value] }]),
            None if grant.is_def => self.tell("{at:code} writes {value}.", [Writes { at, value }]),
            None => self.tell(
                "{at:code} reads {value}, which is in no register.",
                [Reads { at, value }, Unloaded { value, at }],
            ),
        };
        let Some(reg) = grant.reg else {
            let why = match self.is_supplied() {
                true => self.tell("Memory was chosen for it.", [Chosen]),
                false => say!("{}, and it can do without one.", self.none_to_grant(step, grant)),
            };
            let heading = match self.is_constant(value) {
                true => "{value} goes without a register",
                false => "{value} goes to memory",
            };
            let heading = self.tell(heading, [self.out_of_register(value, at)]);
            return Explanation::new("Memory", heading, LOCAL, 5).saying([need, why]);
        };
        let gets = |pattern| self.tell(pattern, [InRegister { value, reg, at }]);
        if let Some(victim) = &grant.victim {
            let evicted =
                [Holds { reg, value: victim.value, at }, self.out_of_register(victim.value, at)];
            let heading = say!(
                "{} {}",
                self.tell("Evict {value}", evicted),
                gets("to make room for {value}")
            );
            return Explanation {
                candidates: Some(self.victim_table(step, grant, victim)),
                notes: vec![self.leaving(victim, at)],
                ..Explanation::new("Evict", heading, LOCAL, 7)
                    .saying([need, self.why_victim(step, grant, victim)])
            };
        }
        let (kind, heading) = match grant.moved_from {
            Some(_) => ("Move", "Move {value} to {reg}"),
            None if grant.is_def => ("Assign", "{value} gets {reg}"),
            None if self.is_constant(value) => ("Load", "Make {value} again in {reg}"),
            None => ("Load", "Load {value} into {reg}"),
        };
        let line = |&FreeRegister { reg: free, affinity, demand }: &FreeRegister| {
            let claims = [
                Affinity { value, reg: free, affinity: affinity as usize },
                Demand { reg: free, demand: demand as usize },
                Empty { regs: RegSet::EMPTY.with(free), at },
            ];
            row(
                ["{reg}", "{affinity}", "{demand}"].map(|cell| self.tell(cell, claims.clone())),
                free == reg,
            )
        };
        let columns = vec!["Free register", "Affinity", "Demand"];
        Explanation {
            candidates: Some(Table { columns, rows: grant.free.iter().map(line).collect() }),
            ..Explanation::new(kind, gets(heading), LOCAL, 6)
                .saying([need, self.why_free(step, grant, reg)])
        }
    }

    /// The registers of the value's class that held nothing before the step.
    fn empty_registers(self, step: &LocalStep, grant: &Grant) -> RegSet {
        let held = step.file.iter().map(|held| held.reg).chain(grant.moved_from);
        let held = held.filter(|&reg| Some(reg) != grant.reg || grant.victim.is_some());
        self.registers_for(grant.value)
            - held.chain(self.pins(step.at).into_iter().map(|pin| pin.1)).collect()
    }

    fn none_to_grant(self, step: &LocalStep, grant: &Grant) -> Text {
        match self.empty_registers(step, grant).is_empty() && self.pins(step.at).is_empty() {
            true => self.tell(
                "No register is free",
                [Full { regs: self.registers_for(grant.value), at: step.at }],
            ),
            false => self.tell(
                "No register that it may have is free",
                [Full { regs: grant.usable, at: step.at }],
            ),
        }
    }

    fn why_free(self, step: &LocalStep, grant: &Grant, reg: Reg) -> Text {
        let (value, at) = (grant.value, step.at);
        let among: RegSet = grant.free.iter().map(|free| free.reg).collect();
        let affinity =
            grant.free.iter().find(|free| free.reg == reg).map_or(0, |it| it.affinity as usize);
        let mut claims = vec![InRegister { value, reg, at }, Empty { regs: among, at }];
        let mut pieces = self.pieces_of(value).map(|(_, piece)| piece.span);
        let span @ Range { start, end } = pieces.find(|span| span.contains(at)).unwrap_or_default();
        let (why, claim) = match () {
            _ if self.is_supplied() => ("{reg} was chosen for it, and is free.", Chosen),
            _ if affinity > 0 && self.replay.saves_move(value, span, reg) => (
                "{reg} is free, and the value has an affinity for it: there it saves a move.",
                SavesMove { value, start, end, reg },
            ),
            _ if affinity > 0 => (
                "{reg} is free, and the value has an affinity for it, though in the end that saves no move.",
                SavesNoMove { value, start, end, reg },
            ),
            _ if among.len() == 1
                && self.empty_registers(step, grant) == among
                && self.pins(at).is_empty() =>
            {
                ("Only {reg} is free.", Full { regs: self.registers_for(value) - among, at })
            }
            _ if among.len() == 1 => (
                "Of the registers that it may have, only {reg} is free.",
                Full { regs: grant.usable - among, at },
            ),
            _ if grant.best.len() == 1 => (
                "Of the free registers, the block's instructions need {reg} least.",
                LeastDemand { reg, among },
            ),
            _ => {
                claims.push(LeastDemand { reg, among });
                (
                    "Of the free registers in least demand, {reg} has been free longest.",
                    FreeLongest { reg, among: grant.best, at },
                )
            }
        };
        claims.push(claim);
        self.tell(why, claims)
    }

    fn why_victim(self, step: &LocalStep, grant: &Grant, victim: &Held) -> Text {
        let (&Held { value, reg, .. }, at) = (victim, step.at);
        let left = References { value, at, references: victim.references as usize };
        let best = BestVictim { value, among: grant.usable, at };
        let why = match (self.replay.trace().options.settings.victim, victim.next_use) {
            _ if self.is_supplied() => {
                return self.tell("{value} was chosen as the victim.", [Chosen, Holds { reg, value, at }]);
            }
            (_, None) => self.tell(", and the rest of the block never uses {value}.", [left]),
            (Victim::FurthestUse, Some(next)) => self.tell(
                ". Of those that can go, the next use of {value}, at {next}, is furthest away.",
                [NextReference { value, at, next }, best],
            ),
            (Victim::FewestReferences, _) => self.tell(
                ". Of those that can go, {value} has the fewest references left in the block: {references}.",
                [left, best],
            ),
        };
        say!("{}{}", self.none_to_grant(step, grant), why)
    }

    fn victim_table(self, step: &LocalStep, grant: &Grant, victim: &Held) -> Table {
        let at = step.at;
        let rivals = step.file.iter().filter(|held| held.reg.class() == victim.reg.class());
        let line = |held: &Held| {
            let held @ &Held { reg, value, .. } =
                if held.reg == victim.reg { victim } else { held };
            let [next_use, references] = self.references(held, at);
            let next_use = match grant.usable.contains(reg) {
                true => next_use,
                false => self.why_it_stays(held, at).unwrap_or(say!("{}, cannot be had", next_use)),
            };
            let holds = self.tell("{value}", [Holds { reg, value, at }]);
            row([self.program().reg(reg), holds, next_use, references], reg == victim.reg)
        };
        let columns = vec!["Register", "Holds", "Next use", "References"];
        Table { columns, rows: rivals.map(line).collect() }
    }

    fn why_it_stays(self, &Held { value, .. }: &Held, at: Pos) -> Option<Text> {
        let own =
            self.program().function.operands(at.inst()).iter().find(|it| it.value == value)?;
        Some(
            self.tell(
                "now",
                [if own.is_def() { Writes { at, value } } else { Reads { at, value } }],
            ),
        )
    }
}
