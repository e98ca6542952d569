//! Holds an answer to what its question asks, beyond being free of conflicts.

use super::{Examiner, Finding, Goal};
use crate::count;
use crate::text::say;
use regscope_core::{Inst, Place, Stay, Value};

impl Examiner<'_> {
    pub(super) fn shortfalls(&self, goal: Goal) -> Vec<Finding> {
        let function = self.replay.program().function;
        match goal {
            Goal::Spill(most) => most.and_then(|most| self.excess(most)).into_iter().collect(),
            Goal::Coalesce => {
                let copies = function.insts().filter_map(|inst| self.remaining_copy(inst));
                self.excess(0).into_iter().chain(copies).collect()
            }
            Goal::Split if !function.values().ids().any(|value| self.is_split(value)) => {
                let how = "as in x: r0 then spill at line 3 then r1 at line 5";
                vec![
                    say!("No variable waits in memory and returns to another register, {}.", how)
                        .into(),
                ]
            }
            // Its moves are marked apart, since any answer may give some.
            Goal::Split | Goal::Cycle => Vec::new(),
        }
    }

    /// The places that the answer gives a value, while it is live.
    fn places(&self, value: Value) -> impl Iterator<Item = Place> {
        Stay::while_live(self.given.stays_of(value), self.replay.ranges(value))
            .map(|(stay, _)| stay.place)
    }

    fn excess(&self, most: u8) -> Option<Finding> {
        let program = self.replay.program();
        let is_spilled = |&value: &Value| self.places(value).any(|place| place == Place::Memory);
        let spilled: Vec<_> = program.function.values().ids().filter(is_spilled).collect();
        let allowed = match most {
            0 => "nothing".into(),
            most => format!("at most {}", count(most.into(), "variable")),
        };
        (spilled.len() > most.into()).then(|| {
            say!("The answer spills {}, but may spill {}.", program.values(spilled), allowed).into()
        })
    }

    fn is_split(&self, value: Value) -> bool {
        let mut places: Vec<_> = self.places(value).collect();
        places.dedup();
        places.windows(3).any(|three| three[1] == Place::Memory && three[0] != three[2])
    }

    fn remaining_copy(&self, inst: Inst) -> Option<Finding> {
        let program = self.replay.program();
        let (function, insts) = (program.function, &program.listing.insts);
        // The two-address pass makes copies too, as the first half of an instruction.
        if !function.is_copy(inst) || insts[inst].span == insts[inst.next()].span {
            return None;
        }
        // To move the input just before the copy is to make the copy.
        let [to, from] = [(0, inst.reads()), (1, inst.before().previous())].map(|(index, pos)| {
            let value = function.operands(inst)[index].value;
            Some((program.value(value), Stay::at(self.given.stays_of(value), pos)?.loc()?))
        });
        let ((result, to), (input, from)) = to.zip(from).filter(|(to, from)| to.1 != from.1)?;
        let (site, from, to) = (self.site(inst, None), program.loc(from), program.loc(to));
        let message = say!(
            "The copy on {} does not vanish: {} is in {}, and {} in {}.",
            site.words(),
            input,
            from,
            result,
            to
        );
        Some(Finding { reader: Some(inst), ..site.finding(message) })
    }
}
