//! Register allocators that make one decision at a step, and can say why.
//!
//! Describe a function by its operands, allocate it, and have the result proved:
//!
//! ```
//! use regscope_core::{Constraint::Reg, *};
//!
//! // c = a + b; return c + a
//! let mut builder = FunctionBuilder::default();
//! let [a, b, c, d] = [(); 4].map(|()| builder.value(ValueInfo::variable(Class::Int, 8)));
//! builder.parameters(&[Operand::write(a, Reg), Operand::write(b, Reg)]);
//! for (sum, left, right) in [(c, a, b), (d, c, a)] {
//!     let operands = [Operand::write(sum, Reg), Operand::read(left, Reg), Operand::read(right, Reg)];
//!     builder.inst(&operands, RegSet::EMPTY);
//! }
//! builder.inst(&[Operand::read(d, Reg)], RegSet::EMPTY);
//! let function = builder.finish()?;
//!
//! let machine = Machine { allocatable: RegSet::first_n(Class::Int, 2), ..Machine::default() };
//! let mut allocator = Allocator::default();
//! let allocation = allocator.allocate(&function, machine, Algorithm::LinearScan)?;
//! check(&function, machine, allocation)?;
//! assert!(allocation.edits.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Emit each instruction with the places from [`Allocation::places`], after the moves from
//! [`Allocation::edits_at`]. To watch the allocator, call [`Allocator::step`] in a loop with an
//! [`Observer`] such as [`Recorder`]. To overrule it, pass a step a [`Choice`].

mod algorithm;
mod allocation;
mod allocator;
mod analysis;
mod checker;
mod colouring;
mod error;
mod event;
mod function;
mod given;
mod index;
mod linear_scan;
mod local;
mod machine;
mod pieces;
mod poletto;
mod position;
mod resolve;
mod spilling;
mod stored;
mod two_address;

pub use algorithm::{Algorithm, Settings, Victim};
pub use allocation::{Allocation, Edit, EditKind, Figures, Point, SlotInfo};
pub use allocator::Allocator;
use analysis::Use;
pub use analysis::{Loop, Loops, Reservation, reservations};
pub use checker::{Cause, CheckError, Checker, Reader, check};
pub use colouring::{ColouringStep, GraphMove, GraphNode, Interference, Score, Selection, Verdict};
pub use error::{Choice, Error, Refusal};
pub use event::{Decision, Event, Observer, Recorder, Unobserved};
pub use function::{
    Access, Constraint, Function, FunctionBuilder, FunctionError, Ids, Operand, ValueInfo,
    ValueKind,
};
pub use given::Stay;
pub use index::{
    Block, Edge, Groups, Id, IndexVec, Inst, LoopId, MoveId, Node, PieceId, Slot, Value,
};
pub use linear_scan::{
    Action, Candidate, Cut, CutCause, EvictRule, HintOutcome, HintSource, HintVerdict, Link,
    LinkCause, LinkOutcome, Obstacle, ScanDecision, ScanLists, SpillRule, TakeRule,
};
pub use local::{FreeRegister, Grant, Held, LocalAction, LocalStep};
pub use machine::{Class, Loc, Machine, PerReg, Reg, RegSet};
pub use pieces::{Piece, Pieces, Place};
pub use poletto::{PolettoAction, PolettoStep};
pub use position::{Pos, Range, range_at};
pub use resolve::{CopyRule, Move, ParallelCopy, StorePlan, StorePolicy};
pub use two_address::{
    Attempt, Draft, Ending, Form, Properties, Reason, Rewritten, TieStep, Transformation,
    TwoAddress,
};
