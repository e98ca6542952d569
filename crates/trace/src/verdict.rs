//! Puts the checker's findings into words, with the program's own names.

use crate::text::say;
use crate::{Program, Text};
use regscope_core::{Allocation, Cause, CheckError, Inst, Loc, Machine, Value, check};

/// Why an allocation is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: Text,
    /// The instruction that would go wrong.
    pub inst: Option<Inst>,
    pub clash: Option<Clash>,
    /// Whether the allocation is too malformed even to be drawn.
    pub is_malformed: bool,
}

/// An instruction destroys a value that is still to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clash {
    pub inst: Inst,
    pub place: Loc,
    pub lost: Value,
    /// What takes its place, unless the place is merely clobbered.
    pub by: Option<Value>,
}

impl Clash {
    fn of(error: CheckError) -> Option<Self> {
        let CheckError::WrongValue { reader, place, cause } = error else { return None };
        let (inst, by) = match cause {
            Cause::Overwritten { inst, by } => (inst, Some(by)),
            Cause::Clobbered(inst) => (inst, None),
            _ => return None,
        };
        Some(Self { inst, place, lost: reader.value, by })
    }
}

impl Program<'_> {
    /// Runs the independent checker.
    pub fn check(self, machine: Machine, allocation: &Allocation) -> Result<(), Fault> {
        check(self.function, machine, allocation).map_err(|error| self.describe(error))
    }

    pub fn describe(self, error: CheckError) -> Fault {
        let quoted = |inst: Inst| say!("{} ({})", inst.before(), self.line(inst).as_code());
        let (inst, message) = match error {
            CheckError::Shape(_) | CheckError::Edit { .. } => {
                return Fault {
                    message: error.to_string().into(),
                    inst: None,
                    clash: None,
                    is_malformed: true,
                };
            }
            CheckError::Operand { inst, value, place, why } => {
                let (value, place) = (self.value(value), self.loc(place));
                (
                    inst,
                    say!(
                        "Instruction {} cannot have {} in {}: {}.",
                        quoted(inst),
                        value,
                        place,
                        why
                    ),
                )
            }
            CheckError::WrongValue { reader, place, cause } => {
                let place = self.loc(place);
                let but = match cause {
                    Cause::Overwritten { inst, by } => {
                        say!("{} overwrites {} with {}", quoted(inst), place, self.value(by))
                    }
                    Cause::Clobbered(inst) => say!("{} clobbers {}", quoted(inst), place),
                    Cause::DefinedElsewhere { inst, at } => {
                        say!(
                            "{} puts it in {}, and it never reaches {}",
                            quoted(inst),
                            self.loc(at),
                            place
                        )
                    }
                    Cause::WrongConstant(point) => {
                        say!("another constant is put in {} {}", place, self.point(point))
                    }
                    Cause::Truncated(point) => {
                        say!("the move to {} {} is too narrow for it", place, self.point(point))
                    }
                    Cause::NeverWritten => say!("on some path nothing puts it in {}", place),
                };
                let (value, from) = (self.value(reader.value), self.loc(reader.place));
                (
                    reader.inst,
                    say!(
                        "Instruction {} reads {} from {}, but {}.",
                        quoted(reader.inst),
                        value,
                        from,
                        but
                    ),
                )
            }
        };
        Fault { message, inst: Some(inst), clash: Clash::of(error), is_malformed: false }
    }
}
