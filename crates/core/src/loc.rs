//! The places where a value can be.

use crate::stored::StoredLoc;
use crate::{Reg, Slot};
use serde::{Deserialize, Serialize};

/// Where an operand is read or written, or where a move starts or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "StoredLoc", into = "StoredLoc")]
pub enum Loc {
    Reg(Reg),
    Slot(Slot),
    /// The n-th argument that the caller passed on the stack.
    Incoming(u32),
    /// The n-th stack argument of the next call.
    Outgoing(u32),
    /// Nowhere: the value is a constant, and is made again when it is needed.
    Constant,
}

/// Only a machine knows its registers' real names.
impl std::fmt::Display for Loc {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Reg(reg) => write!(out, "reg{}", reg.index()),
            Self::Slot(slot) => write!(out, "s{}", slot.0),
            Self::Incoming(n) => write!(out, "in{n}"),
            Self::Outgoing(n) => write!(out, "out{n}"),
            Self::Constant => out.write_str("constant"),
        }
    }
}

impl Loc {
    /// The place, other than a register, that is displayed as `name`.
    pub fn named(name: &str) -> Option<Self> {
        let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
        match (kind, name[kind.len()..].parse().ok()) {
            ("s", n) => n.map(Slot).map(Self::Slot),
            ("in", n) => n.map(Self::Incoming),
            ("out", n) => n.map(Self::Outgoing),
            _ => (name == "constant").then_some(Self::Constant),
        }
    }

    #[inline]
    pub fn reg(self) -> Option<Reg> {
        match self {
            Self::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    #[inline]
    pub fn is_memory(self) -> bool {
        !matches!(self, Self::Reg(_) | Self::Constant)
    }

    /// Undoes [`Self::cell`].
    pub(crate) fn of_cell(cell: usize) -> Self {
        let Some(in_memory) = cell.checked_sub(Reg::COUNT) else {
            return Self::Reg(Reg::try_from(cell as u8).expect("it is below the count"));
        };
        [|n| Self::Slot(Slot(n)), Self::Incoming, Self::Outgoing][in_memory % 3](
            in_memory as u32 / 3,
        )
    }

    /// A small number of its own for each place that holds something; registers keep their index.
    #[inline]
    pub fn cell(self) -> Option<usize> {
        match self {
            Self::Reg(reg) => Some(reg.index()),
            Self::Slot(Slot(n)) => Some(Reg::COUNT + 3 * n as usize),
            Self::Incoming(n) => Some(Reg::COUNT + 3 * n as usize + 1),
            Self::Outgoing(n) => Some(Reg::COUNT + 3 * n as usize + 2),
            Self::Constant => None,
        }
    }
}
