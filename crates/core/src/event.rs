//! What the allocator tells its observer: one [`Decision`] for each step.
//!
//! A decision is plain data: what was decided, by which rule, and among which candidates.

use crate::sort::Arrange;
use crate::{
    Block, ColouringStep, CopyRule, Edit, Link, Loc, LocalStep, Loop, Move, Piece, PieceId, Point,
    PolettoStep, Range, ScanDecision, StorePlan, TieStep, Value,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// The two-address pass dealt with one instruction.
    Tie(Box<TieStep>),
    /// The loops were found.
    Loops(Vec<Loop>),
    /// Liveness visited `block`, and found that `added` are also live on entry to it.
    LiveIn { block: Block, pass: u32, added: Vec<Value> },
    /// The walk through `block` found the start of these ranges.
    Ranges { block: Block, ranges: Vec<(Value, Range)> },
    /// A value went where someone else `stated`, or else wherever there was room.
    Given { value: Value, stated: bool },
    /// Two values would like the same register.
    Link(Link),
    /// Linear scan dealt with one piece.
    Scan(Box<ScanDecision>),
    /// Linear scan sent a value to memory during a loop that never uses it.
    Idle { value: Value, header: Block },
    /// The local allocator changed its register file.
    Local(Box<LocalStep>),
    /// A step of Poletto and Sarkar's scan.
    Poletto(Box<PolettoStep>),
    /// A step of building or colouring an interference graph.
    Colouring(Box<ColouringStep>),
    /// A value was spilled for its whole life, but for these pieces.
    Rewrite { value: Value, temporaries: Vec<PieceId> },
    /// The stores of a spilled value were placed.
    Stores(StorePlan),
    /// A spilled value got its home in memory, which `after` may have used before it.
    Home { value: Value, home: Loc, after: Option<Value> },
    /// Several moves must happen as if at once.
    ParallelCopy { point: Point, moves: Vec<Move> },
    /// One instruction was inserted: the next of the result's edits, where alone it is stored.
    Edit {
        #[serde(skip, default = "Edit::unread")]
        edit: Edit,
        rule: CopyRule,
    },
}

impl Decision {
    /// Where it inserts code, if it is a step of the last phase.
    pub fn point(&self) -> Option<Point> {
        match *self {
            Self::ParallelCopy { point, .. } | Self::Edit { edit: Edit { point, .. }, .. } => {
                Some(point)
            }
            _ => None,
        }
    }
}

/// Hears what each step does. The step ends with its call of `decided`.
pub trait Observer {
    /// Whether anyone listens. If not, work done only to explain a step compiles away.
    const LISTENS: bool = true;

    /// A piece was made, shortened or placed.
    fn changed(&mut self, id: PieceId, piece: Piece);

    fn decided(&mut self, decision: impl FnOnce() -> Decision);
}

/// The observer of an allocation that nobody watches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unobserved;

impl Observer for Unobserved {
    const LISTENS: bool = false;

    #[inline]
    fn changed(&mut self, _: PieceId, _: Piece) {}

    #[inline]
    fn decided(&mut self, _: impl FnOnce() -> Decision) {}
}

/// One step: its decision, and the new state of each piece that it changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Event {
    #[serde(flatten)]
    pub decision: Decision,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<(PieceId, Piece)>,
}

impl Event {
    /// The instructions that these steps insert.
    pub fn edits(events: &[Self]) -> impl Iterator<Item = Edit> {
        events.iter().filter_map(|event| match event.decision {
            Decision::Edit { edit, .. } => Some(edit),
            _ => None,
        })
    }
}

/// An observer that keeps every step.
#[derive(Clone, Debug, Default)]
pub struct Recorder {
    pub events: Vec<Event>,
    changes: Vec<(PieceId, Piece)>,
}

impl Observer for Recorder {
    fn changed(&mut self, id: PieceId, piece: Piece) {
        self.changes.push((id, piece));
    }

    fn decided(&mut self, decision: impl FnOnce() -> Decision) {
        // Only the last change to each piece matters.
        self.changes.reverse();
        self.changes.arrange_by_key(|&(id, _)| id);
        self.changes.dedup_by_key(|&mut (id, _)| id);
        self.events.push(Event { decision: decision(), changes: self.changes.to_vec() });
        self.changes.clear();
    }
}
