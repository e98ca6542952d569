//! The local allocator's register file, as a table.

use super::super::{Table, row};
use crate::Claim::*;
use crate::{State, Text};
use regscope_core::{Class, Decision, Held, LocalAction, Pos, Reg, RegSet, Value};

const MOST_EMPTY_SHOWN: usize = 8;

impl State<'_> {
    /// The local allocator's registers after this step, if it is one of its steps.
    pub fn register_file(self) -> Option<Table> {
        let Decision::Local(step) = self.decision()? else { return None };
        let (program, at, pins) = (self.program(), step.at, self.pins(step.at));
        let granted = if let LocalAction::Grant(grant) = &step.action { grant.reg } else { None };
        let line = |reg: Reg| {
            let pinned = pins.iter().find(|&&(_, pinned)| pinned == reg);
            let [holds, next_use, references, state] =
                match (step.file.iter().find(|held| held.reg == reg), pinned) {
                    (Some(held), _) => {
                        let [next_use, references] = self.references(held, at);
                        let holds =
                            self.tell("{value}", [InRegister { value: held.value, reg, at }]);
                        [
                            holds,
                            next_use,
                            references,
                            if held.is_dirty { "dirty" } else { "clean" }.into(),
                        ]
                    }
                    (None, Some(&(value, _))) => {
                        let holds = self.tell("{value}", [Pinned { value, reg }]);
                        [holds, "".into(), "".into(), "pinned".into()]
                    }
                    (None, None) => ["–", "", "", "free"].map(Text::from),
                };
            row([program.reg(reg), holds, next_use, references, state], granted == Some(reg))
        };
        let integers = self.replay.trace().machine.allocatable.of_class(Class::Int);
        let used = step.file.iter().map(|held| held.reg).chain(pins.iter().map(|&(_, reg)| reg));
        let shown: RegSet = used.chain(integers.iter().take(MOST_EMPTY_SHOWN)).collect();
        let mut rows: Vec<_> = shown.iter().map(line).collect();
        if let more @ 1.. = (integers - shown).len() {
            rows.push(row([&format!("{more} more"), "–", "", "", "free"].map(Text::from), false));
        }
        Some(Table { columns: vec!["Register", "Holds", "Next use", "References", "State"], rows })
    }

    /// The hot variables that have been pinned so far, and the named registers that are live at `at`.
    pub(super) fn pins(self, at: Pos) -> Vec<(Value, Reg)> {
        let events = self.replay.trace().events[..self.step].iter();
        let actions = events.filter_map(|event| match &event.decision {
            Decision::Local(step) => Some(&step.action),
            _ => None,
        });
        let hot = actions.map_while(|action| match *action {
            LocalAction::Pin { value, reg, .. } => Some((value, reg)),
            _ => None,
        });
        let named = self.program().function.pinned().iter().copied();
        hot.chain(named.filter(|&(value, _)| self.replay.is_live(value, at))).collect()
    }

    /// The cells for a value's next use in the block, and for how many it has there.
    pub(super) fn references(self, held: &Held, at: Pos) -> [Text; 2] {
        let left = [References { value: held.value, at, references: held.references as usize }];
        let next = match held.next_use {
            Some(next) => self.tell("{next}", [NextReference { value: held.value, at, next }]),
            None => self.tell("none", left.clone()),
        };
        [next, self.tell("{references}", left)]
    }
}
