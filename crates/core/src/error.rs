//! The choices that a caller can make for the allocator, and why a step can fail.

use crate::{Class, Inst, Loc, MoveId, PieceId, Pos, Reg, Value};
use serde::{Deserialize, Serialize};

/// Replaces the allocator's own decision at one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// Use this register, evicting whatever is in the way.
    Register(Reg),
    /// Use no register.
    Spill,
    /// Deal with this piece next: remove its node from the graph, order it, or pin it.
    Next(PieceId),
    /// Try to coalesce this move next.
    Coalesce(MoveId),
    /// Give up the moves of this piece's node.
    Freeze(PieceId),
    /// In a parallel copy, make the move that ends here.
    Fill(Loc),
    /// Shorten a cycle of moves by exchanging two registers.
    Exchange,
    /// Open a cycle of moves by saving one member elsewhere.
    Save,
}

/// Why a [`Choice`] is illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("this step has no such alternative")]
    NotAnAlternative,
    #[error("the register is not one of those handed out to values of this class")]
    Unavailable(Reg),
    #[error("value {} needs a register at instruction {}", .value.0, .at.inst().0)]
    Needed { value: Value, at: Pos },
    #[error("instruction {} keeps the register for itself", .at.inst().0)]
    Reserved { reg: Reg, at: Pos },
    /// `by` is missing if the node interferes with the register itself.
    #[error("a neighbour in the graph has that colour")]
    Interferes { reg: Reg, by: Option<Value> },
    #[error("value {} is not waiting for such a decision", .0.0)]
    NotWaiting(Value),
    /// `value` is missing for the content of a borrowed register.
    #[error("another move still needs what {place} holds")]
    Overwrites { place: Loc, value: Option<Value> },
    #[error("a cycle is opened only when no safe move is left")]
    NotStuck,
    #[error("no move of the cycle is between two registers that can be exchanged")]
    NoExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("value {} can be read before it is defined", .0.0)]
    Undefined(Value),
    #[error("instruction {} needs more registers than the machine has", .inst.0)]
    TooFewRegisters { inst: Inst, class: Class },
    #[error("instruction {} overwrites value {}, a named register", .inst.0, .value.0)]
    PinnedOverwritten { value: Value, inst: Inst },
    #[error("the interference graph has more than {limit} pairs")]
    GraphTooLarge { limit: usize },
    #[error("the blocks' live-in sets have more than {limit} members")]
    TooMuchLive { limit: usize },
    /// Nothing was decided, and the step can be tried again.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Whether something keeps a rule, or else the rule in words.
pub(crate) type Rule = Result<(), &'static str>;

#[inline]
pub(crate) fn require(holds: bool, otherwise: &'static str) -> Rule {
    if holds { Ok(()) } else { Err(otherwise) }
}
