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
//! # In your own compiler
//!
//! `examples/own_compiler.rs` does all of the following for a loop with a call.
//!
//! **Describe the machine.** A [`Machine`] is three sets of [`Reg`]s, with up to 32 in each
//! [`Class`]. Leave the stack pointer out of `allocatable`. No scratch register is needed.
//!
//! **Describe the function** to a [`FunctionBuilder`], block by block in the order of the code.
//! Reverse postorder gives the best results. A block is a label, its instructions, one that ends
//! it, and then its edges. A value may be defined once, with phis, or many times. Critical edges
//! need no splitting. Keep your opcodes in a list of your own, by [`Inst`].
//!
//! | To say | Use |
//! |---|---|
//! | A register, or a slot as well | [`Constraint::Reg`], [`Constraint::Any`] |
//! | An argument or a result of a call | [`Constraint::Fixed`] or [`Constraint::Stack`], and the call's clobbers |
//! | The result overwrites an input | [`Operand::tied`] |
//! | The result is written before the inputs are read | [`Access::EarlyDef`] |
//! | An input outlasts the clobbers, as a divisor must | [`Access::LateUse`] |
//! | A move that may vanish | [`FunctionBuilder::copy`] |
//! | A value that can be made again, and so needs no slot | [`ValueKind::Constant`], [`ValueKind::Literal`] |
//!
//! **Allocate** with one [`Allocator`] for each thread, since it keeps its buffers. [`check`]
//! proves the result, and is worth running in your tests.
//!
//! **Emit** each instruction with its [`Allocation::places`], after the [`Allocation::edits_at`]
//! the point before it. Emit nothing for a copy: its edits do its work. An edge's edits run only
//! when it is taken. Reserve [`Allocation::frame_size`] bytes for the slots, and save the
//! callee-saved registers that appear among the places and edits.
//!
//! # Watching and steering
//!
//! Call [`Allocator::start`], then [`Allocator::step`] in a loop with an [`Observer`] such as
//! [`Recorder`]. To overrule a step, pass it a [`Choice`].

mod algorithm;
mod allocation;
mod allocator;
mod analysis;
mod checker;
mod colouring;
mod error;
mod event;
mod figures;
mod function;
mod given;
mod index;
mod linear_scan;
mod loc;
mod local;
mod machine;
mod pieces;
mod poletto;
mod position;
mod resolve;
mod sort;
mod spilling;
mod stored;
mod two_address;

pub use algorithm::{Algorithm, Settings, Victim};
pub use allocation::{Allocation, Edit, EditKind, Point, SlotInfo};
pub use allocator::Allocator;
use analysis::Use;
pub use analysis::{Loop, Loops, Reservation, reservations};
pub use checker::{Cause, CheckError, Checker, Reader, check};
pub use colouring::{ColouringStep, GraphMove, GraphNode, Interference, Score, Selection, Verdict};
pub use error::{Choice, Error, Refusal};
pub use event::{Decision, Event, Observer, Recorder, Unobserved};
pub use figures::{Counts, Figure, Figures};
pub use function::{
    Access, Constraint, Function, FunctionBuilder, FunctionError, Ids, Operand, ValueInfo,
    ValueKind,
};
pub use given::{Arrival, Conflict, Judgement, Reading, Stay};
pub use index::{
    Block, Edge, Groups, Id, IndexVec, Inst, LoopId, MoveId, Node, PieceId, Slot, Value,
};
pub use linear_scan::{
    Action, Candidate, Cut, CutCause, EvictRule, HintOutcome, HintSource, HintVerdict, Link,
    LinkCause, LinkOutcome, Obstacle, ScanDecision, ScanLists, SpillRule, TakeRule,
};
pub use loc::Loc;
pub use local::{FreeRegister, Grant, Held, LocalAction, LocalStep};
pub use machine::{Class, Machine, PerReg, Reg, RegSet};
pub use pieces::{Piece, Pieces, Place};
pub use poletto::{PolettoAction, PolettoStep};
pub use position::{Pos, Range, range_at};
pub use resolve::{CopyRule, Move, ParallelCopy, StorePlan, StorePolicy};
#[doc(hidden)]
pub use sort::Arrange;
pub use two_address::{
    Attempt, Draft, Ending, Form, Properties, Reason, Rewritten, TieStep, Transformation,
    TwoAddress,
};
