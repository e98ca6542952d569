//! Values, and what an instruction asks of each value that it touches.

use crate::{Class, Inst, Pos, Reg, Value, stored};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ValueInfo {
    #[serde(skip_serializing_if = "stored::is_default")]
    pub class: Class,
    /// In bytes: 1, 2, 4 or 8.
    #[serde(skip_serializing_if = "stored::is_word")]
    pub size: u8,
    #[serde(skip_serializing_if = "stored::is_default")]
    pub kind: ValueKind,
}

impl Default for ValueInfo {
    fn default() -> Self {
        Self::variable(Class::Int, stored::word())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    /// Defined once or many times. Out of a register, it waits in a slot.
    #[default]
    Variable,
    /// Defined once, and can be made again from nothing, so it never needs a slot.
    /// A `storable` one can be written to memory without passing through a register.
    Constant { storable: bool },
    /// A constant that no instruction defines, such as a phi's input or a call's argument.
    /// It has no lifetime, and cannot be an operand that needs just any register.
    Literal { storable: bool },
    /// A physical register that the program names. The value never lives anywhere else.
    Pinned(Reg),
}

impl ValueInfo {
    pub const fn variable(class: Class, size: u8) -> Self {
        Self { class, size, kind: ValueKind::Variable }
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self.kind, ValueKind::Constant { .. } | ValueKind::Literal { .. })
    }

    #[inline]
    pub fn is_literal(self) -> bool {
        matches!(self.kind, ValueKind::Literal { .. })
    }

    #[inline]
    pub fn pinned(self) -> Option<Reg> {
        if let ValueKind::Pinned(reg) = self.kind { Some(reg) } else { None }
    }

    pub fn is_storable(self) -> bool {
        matches!(
            self.kind,
            ValueKind::Constant { storable: true } | ValueKind::Literal { storable: true }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Read first, so a result may take its register.
    Use,
    /// Read late, so it must stay clear of clobbers and fixed results.
    LateUse,
    /// Written last.
    Def,
    /// Written before the inputs are all read, so it shares with none but a tied one.
    EarlyDef,
}

impl Access {
    #[inline]
    pub fn is_def(self) -> bool {
        matches!(self, Self::Def | Self::EarlyDef)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Constraint {
    /// A register, a slot or, for a constant, no place at all.
    Any,
    Reg,
    Fixed(Reg),
    /// The next stack argument: outgoing for a use, incoming for a parameter.
    Stack,
    /// An input in the same place as the instruction's first operand, which is an early result.
    Tied,
}

impl Constraint {
    #[inline]
    pub fn fixed(self) -> Option<Reg> {
        if let Self::Fixed(reg) = self { Some(reg) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "stored::StoredOperand", into = "stored::StoredOperand")]
pub struct Operand {
    pub value: Value,
    pub access: Access,
    pub constraint: Constraint,
}

impl Operand {
    pub const fn read(value: Value, constraint: Constraint) -> Self {
        Self { value, access: Access::Use, constraint }
    }

    pub const fn write(value: Value, constraint: Constraint) -> Self {
        Self { value, access: Access::Def, constraint }
    }

    /// The result and the input of a two-address instruction, which share a register.
    pub const fn tied(result: Value, input: Value) -> [Self; 2] {
        let result = Self { value: result, access: Access::EarlyDef, constraint: Constraint::Reg };
        [result, Self::read(input, Constraint::Tied)]
    }

    #[inline]
    pub fn is_def(self) -> bool {
        self.access.is_def()
    }

    /// Whether an inserted move carries the value between its own place and the operand's.
    #[inline]
    pub fn is_moved(self) -> bool {
        !matches!(self.constraint, Constraint::Any | Constraint::Reg)
    }

    /// Where the value's own place is read or written.
    #[inline]
    pub fn position(self, inst: Inst) -> Pos {
        let offset = match self.access {
            Access::Use | Access::EarlyDef => 1,
            Access::LateUse => 2,
            Access::Def => 3,
        };
        // A moved input is read one position earlier, by the move.
        Pos(inst.before().0 + offset - u32::from((self.access == Access::Use) & self.is_moved()))
    }
}
