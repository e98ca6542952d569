//! The short forms in which the commonest types are written to a file.
//!
//! A trace holds these by the thousand, so they are numbers, words and tuples, not objects.

use crate::{
    Access, Candidate, Constraint, HintOutcome, HintSource, HintVerdict, Loc, Obstacle, Operand,
    Piece, Place, Pos, Range, Reg, Value,
};
use serde::{Deserialize, Serialize};

pub(crate) fn is_default<T: Default + PartialEq>(item: &T) -> bool {
    *item == T::default()
}

/// The size of a value or a move that states none.
pub(crate) fn word() -> u8 {
    8
}

pub(crate) fn is_word(size: &u8) -> bool {
    *size == word()
}

/// Stores a struct as the tuple of its fields.
macro_rules! as_tuple {
    ($name:ident { $($field:ident: $kind:ty),* }) => {
        impl From<($($kind),*)> for $name {
            fn from(($($field),*): ($($kind),*)) -> Self {
                Self { $($field),* }
            }
        }

        impl From<$name> for ($($kind),*) {
            fn from(item: $name) -> Self {
                ($(item.$field),*)
            }
        }
    };
}

as_tuple!(Piece { value: Value, span: Range, place: Place });
as_tuple!(Candidate { reg: Reg, score: Pos, obstacle: Obstacle, usable: bool });
as_tuple!(HintVerdict { source: HintSource, reg: Option<Reg>, outcome: HintOutcome });

impl From<Option<u32>> for Pos {
    fn from(number: Option<u32>) -> Self {
        number.map_or(Self::NEVER, Self)
    }
}

impl From<Pos> for Option<u32> {
    fn from(pos: Pos) -> Self {
        (pos != Pos::NEVER).then_some(pos.0)
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a register's number, or a place such as \"s0\"")]
pub(crate) enum StoredLoc {
    Reg(Reg),
    Other(
        #[cfg_attr(feature = "schema", schemars(regex(pattern = "^((s|in|out)[0-9]+|constant)$")))]
        String,
    ),
}

impl From<Loc> for StoredLoc {
    fn from(loc: Loc) -> Self {
        loc.reg().map_or_else(|| Self::Other(loc.to_string()), Self::Reg)
    }
}

impl TryFrom<StoredLoc> for Loc {
    type Error = String;

    fn try_from(stored: StoredLoc) -> Result<Self, String> {
        match stored {
            StoredLoc::Reg(reg) => Ok(Self::Reg(reg)),
            StoredLoc::Other(name) => Self::named(&name).ok_or(format!("no place is `{name}`")),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected an operand: a value, or [value, access, constraint]")]
pub(crate) enum StoredOperand {
    /// Read from any register.
    Use(Value),
    InRegister(Value, Access),
    Constrained(Value, Access, Constraint),
}

impl From<Operand> for StoredOperand {
    fn from(Operand { value, access, constraint }: Operand) -> Self {
        match (access, constraint) {
            (Access::Use, Constraint::Reg) => Self::Use(value),
            (_, Constraint::Reg) => Self::InRegister(value, access),
            _ => Self::Constrained(value, access, constraint),
        }
    }
}

impl From<StoredOperand> for Operand {
    fn from(stored: StoredOperand) -> Self {
        let (value, access, constraint) = match stored {
            StoredOperand::Use(value) => (value, Access::Use, Constraint::Reg),
            StoredOperand::InRegister(value, access) => (value, access, Constraint::Reg),
            StoredOperand::Constrained(value, access, constraint) => (value, access, constraint),
        };
        Self { value, access, constraint }
    }
}
