//! The typed scalar IR that every reader produces and every machine lowers.
//!
//! A [`Module`] holds [`Function`]s, a function holds [`Block`]s, and a block holds [`Phi`]s and
//! [`Inst`]s. [`Op`] defines what each instruction means, and [`text`] writes it as `.tac`.
//! [`interp`] runs a module, and [`ssa`] converts a function to SSA form.

mod function;
pub mod interp;
mod limits;
mod listing;
pub mod lower;
mod module;
mod op;
#[cfg(feature = "random")]
pub mod random;
mod span;
pub mod ssa;
pub mod text;
mod types;

pub use function::{Block, BlockId, Function, Inst, Operand, Phi, Var, Variable};
pub use limits::check_instruction_count;
pub use module::{
    Data, Definition, FlatMemory, Hook, Linkage, Module, Relocation, Symbol, SymbolId, Visibility,
};
pub use op::{Address, BinaryOp, Cond, Conversion, Op, Signature, UnaryOp};
pub use span::{Diagnostic, Span};
pub use ssa::live_on_entry;
pub use types::Type;
