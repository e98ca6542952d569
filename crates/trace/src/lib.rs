//! The record of one allocation, and everything that can be read from it.
//!
//! A [`Trace`] replays alone, with no allocator run. [`Replay`] indexes it once; after that the
//! [`State`] at any step costs nothing to reach, and every view is a function of that state.
//! All sentences about decisions are written here, in `explain`, each from its [`Claim`]s.

mod allocated;
mod brief;
mod claim;
mod copy_view;
mod cue;
mod explain;
mod format;
mod given;
mod graph_view;
mod hindsight;
mod json;
mod listing;
mod liveness;
mod liveness_table;
mod outline;
mod planned;
mod playground;
mod practice;
mod purpose;
mod question;
mod replay;
mod reworded;
mod rewritten;
mod state;
mod stored;
mod text;
mod uses;
mod validate;
mod verdict;

pub use allocated::{AllocatedLine, Origin, allocated_program, summary};
pub use brief::{BriefTrace, Location, Locations};
pub use claim::Claim;
pub use copy_view::{CopyRow, CopyView};
pub use explain::{Explanation, Pseudocode, Row, Table, WorkList};
pub use format::{Options, Source, Stored, Target, Trace, TraceError, VERSION};
pub use given::{Finding, Findings, Given, Goal, Lines, Task};
pub use graph_view::{GraphBuilder, GraphView, MoveStatus, NodeStatus, NodeView};
pub use json::TraceReader;
pub use listing::{DraftText, Line, Listing, Program, ValueText};
pub use liveness_table::{LivenessRow, LivenessTable};
pub use outline::{Landmark, LandmarkKind, Phase};
pub use planned::PlannedMove;
pub use playground::{Method, Ordering, Playground};
pub use practice::{Practice, Stage};
pub use question::{Answer, Question};
pub use replay::{Hint, Replay};
pub use rewritten::RewrittenLine;
pub use state::{Focus, State};
pub use text::{Run, RunKind, Text, count, number};
pub use verdict::{Clash, Fault};
