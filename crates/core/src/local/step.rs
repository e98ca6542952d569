//! What one step of the local allocator reports.

use crate::{Pos, Reg, RegSet, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LocalStep {
    pub at: Pos,
    pub action: LocalAction,
    /// The register file afterwards, without the pinned variables.
    pub file: Vec<Held>,
}

/// A value in a register. Its uses are counted from the next instruction to the block's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Held {
    pub reg: Reg,
    pub value: Value,
    pub next_use: Option<Pos>,
    pub references: u32,
    /// Whether it has changed since memory last had it.
    pub is_dirty: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LocalAction {
    /// A variable keeps `reg` in every block. The candidates have their weighted mentions.
    Pin { value: Value, reg: Reg, candidates: Vec<(Value, u64)> },
    /// An operand asked for a register.
    Grant(Grant),
    /// Phis and stack arguments start out in memory.
    StartInMemory(Vec<Value>),
    /// These have no references left, and are dead.
    Release(Vec<Held>),
    /// The instruction takes these values' registers for itself.
    Claim(Vec<Held>),
    /// The block ends and all registers are emptied. Those in `stored` are written back.
    WriteBack { held: Vec<Held>, stored: RegSet },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Grant {
    pub value: Value,
    pub is_def: bool,
    /// Missing for a result that goes straight to memory.
    pub reg: Option<Reg>,
    pub victim: Option<Held>,
    /// The register that the value had, which this instruction cannot read it from.
    pub moved_from: Option<Reg>,
    /// The registers that it could be given, and those of them that the rule likes equally well.
    pub usable: RegSet,
    pub best: RegSet,
    /// The usable registers that were empty.
    pub free: Vec<FreeRegister>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FreeRegister {
    pub reg: Reg,
    /// How many moves the value would save there.
    pub affinity: u32,
    /// How many of the block's instructions need exactly this register.
    pub demand: u32,
}
