//! What one step of linear scan reports.

use crate::stored::is_default;
use crate::{PieceId, Pos, Reg, RegSet, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ScanDecision {
    pub piece: PieceId,
    pub action: Action,
    /// The registers that were free for the whole piece.
    pub free: RegSet,
    /// Those of them that were reserved for another interval.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reserved: RegSet,
    /// For [`Action::Take`], how long each other unoccupied register stays free.
    /// Otherwise, when each register is next needed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    /// The piece's own first need of a register, where that was weighed against theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_use: Option<Pos>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<HintVerdict>,
    /// The interval for which the register is now reserved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claimant: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<Cut>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Take a register that is free now, for as long as it stays free.
    Take(Reg, TakeRule),
    /// Take a register away from the pieces that hold it.
    Evict(Reg, EvictRule),
    /// Wait in memory.
    Spill(SpillRule),
}

impl Action {
    pub fn reg(self) -> Option<Reg> {
        match self {
            Self::Take(reg, _) | Self::Evict(reg, _) => Some(reg),
            Self::Spill(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TakeRule {
    Hinted,
    /// The first register that is free throughout and not reserved, caller-saved ones first.
    FirstFree,
    /// As `FirstFree`, but passing over registers that its claimant could not keep.
    SuitsClaimant,
    /// Every register that is free throughout is reserved.
    OnlyReserved,
    /// None is free throughout, and this one lasts longest.
    LongestFree,
    Supplied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum EvictRule {
    FurthestUse,
    Supplied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SpillRule {
    /// Nothing in the piece would gain from a register.
    Unused,
    /// Every register is needed again before this piece needs one.
    UsedLast,
    /// A phi that is not read soon, and whose inputs are mostly in memory.
    InputsInMemory,
    Supplied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "(Reg, Pos, Obstacle, bool)")]
#[serde(into = "(Reg, Pos, Obstacle, bool)")]
pub struct Candidate {
    pub reg: Reg,
    /// Free until, or next needed at. [`Pos::NEVER`] if never.
    pub score: Pos,
    pub obstacle: Obstacle,
    /// Whether the piece could have this register and gain from it.
    pub usable: bool,
}

/// What gives a [`Candidate`] its score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    None,
    Active(PieceId),
    /// An active piece that the loop uses again in its next iteration.
    NextIteration(PieceId),
    Inactive(PieceId),
    /// An instruction keeps the register for itself.
    Fixed,
}

impl Obstacle {
    pub fn piece(self) -> Option<PieceId> {
        match self {
            Self::Active(piece) | Self::NextIteration(piece) | Self::Inactive(piece) => Some(piece),
            Self::None | Self::Fixed => None,
        }
    }
}

/// A reason to prefer one register. They are tried in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum HintSource {
    /// The value is a parameter or a call's result, and arrives there.
    Arrives,
    /// An earlier piece of the same value had it.
    Earlier,
    /// The target of the value's hint had it.
    Value(Value),
    /// A call or return will want the value there, or it is copied to or from that named register.
    Destination,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "(HintSource, Option<Reg>, HintOutcome)")]
#[serde(into = "(HintSource, Option<Reg>, HintOutcome)")]
pub struct HintVerdict {
    pub source: HintSource,
    pub reg: Option<Reg>,
    pub outcome: HintOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum HintOutcome {
    Honoured,
    /// The target never had a register.
    NoRegister,
    /// The register is not among those handed out.
    Unavailable,
    /// The register was free, but an earlier hint or a supplied choice came first.
    Outranked,
    /// The register is free only up to this position, because of the obstacle.
    Blocked(Pos, Obstacle),
}

/// One split: `head` was shortened, and `tail` is the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cut {
    pub head: PieceId,
    pub tail: PieceId,
    pub cause: CutCause,
    /// Whether the cut was moved up to the start of a loop, to keep its move out of the loop.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hoisted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CutCause {
    /// The current piece's register stops being free.
    RegisterEnds,
    /// An active piece gives up its register.
    Evicted,
    /// An inactive piece gives up its register from the end of a hole.
    Displaced,
    /// A piece in memory gets a second chance at a register.
    SecondChance,
    /// The piece has too many ranges to decide on at once.
    LookAhead,
}
