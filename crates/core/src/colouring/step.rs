//! What one step of a colouring allocator reports.

use crate::{Inst, MoveId, Node, PieceId, Point, Reg, RegSet};
use serde::{Deserialize, Serialize};

impl Node {
    pub fn of_reg(reg: Reg) -> Self {
        Self(reg.index() as u32)
    }

    pub fn of_piece(piece: PieceId) -> Self {
        Self(piece.0.saturating_add(Reg::COUNT as u32))
    }

    /// The register, if the node is precoloured.
    pub fn reg(self) -> Option<Reg> {
        u8::try_from(self.0).ok()?.try_into().ok()
    }

    /// The piece of a node that is not precoloured.
    pub fn piece(self) -> PieceId {
        PieceId(self.0.wrapping_sub(Reg::COUNT as u32))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ColouringStep {
    /// A round begins. Registers are not listed among the nodes, and all interfere with each other.
    Build { round: u32, nodes: Vec<GraphNode>, edges: Vec<Interference>, moves: Vec<GraphMove> },
    /// A node of low degree went on the stack.
    Simplify { node: Node, degree: u32 },
    /// A move was tested. If it passed, `gone` is now part of `kept`.
    Coalesce { tested: MoveId, kept: Node, gone: Node, verdict: Verdict },
    /// A node's moves were given up.
    Freeze { node: Node },
    /// A node of significant degree went on the stack. The candidates come best first.
    PotentialSpill { node: Node, candidates: Vec<Score> },
    /// A greedy colourer put a node next in its order. The candidates come best first.
    Order { node: Node, candidates: Vec<Score> },
    /// The next node looked for a colour, with `taken` by its neighbours.
    Select { node: Node, taken: RegSet, selection: Selection },
}

impl ColouringStep {
    /// The node that the step is about, unless that is a register.
    pub fn node(&self) -> Option<Node> {
        match *self {
            Self::Build { .. } => None,
            Self::Simplify { node, .. }
            | Self::Coalesce { gone: node, .. }
            | Self::Freeze { node }
            | Self::PotentialSpill { node, .. }
            | Self::Order { node, .. }
            | Self::Select { node, .. } => Some(node).filter(|node| node.reg().is_none()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GraphNode {
    pub node: Node,
    /// What spilling it costs. Missing if that would not shorten it.
    pub cost: Option<u64>,
    /// Whether spilling made it. It is then neither coalesced nor spilled again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_temporary: bool,
}

/// The first node is written, or clobbered, by the instruction while the second is live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Interference(pub Node, pub Node, pub Inst);

/// A move that vanishes if both ends get one colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GraphMove {
    pub to: Node,
    pub from: Node,
    pub point: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Score {
    pub node: Node,
    pub degree: u32,
    /// Its spill cost, its saturation, or how many of its neighbours are ordered.
    pub score: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Both ends are one node already.
    Redundant,
    /// The ends interfere, or one is a register that the other cannot have.
    Constrained,
    /// The merged node's neighbours of significant degree, counted up to K. Fewer than K is safe.
    Briggs { significant: Vec<Node>, is_safe: bool },
    /// A significant neighbour that does not interfere with the register. With none it is safe.
    George { obstacle: Option<Node> },
}

impl Verdict {
    pub fn merges(&self) -> bool {
        matches!(self, Self::Briggs { is_safe: true, .. } | Self::George { obstacle: None })
    }

    /// Whether the move may pass later, when degrees have fallen.
    pub fn postpones(&self) -> bool {
        !self.merges() && !matches!(self, Self::Redundant | Self::Constrained)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    Free(Reg),
    /// The free colour that the other end of this move has.
    Biased(Reg, MoveId),
    /// A temporary takes the colour from these neighbours. Each is spilled or, if it is a
    /// temporary too, selected again.
    Seize(Reg, Vec<Node>),
    Spill,
}

impl Selection {
    pub fn reg(&self) -> Option<Reg> {
        match *self {
            Self::Free(reg) | Self::Biased(reg, _) | Self::Seize(reg, _) => Some(reg),
            Self::Spill => None,
        }
    }
}
