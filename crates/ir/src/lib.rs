//! The typed scalar IR that every reader produces and every machine lowers.
//!
//! A [`Module`] holds [`Function`]s, a function holds [`Block`]s, and a block holds [`Phi`]s and
//! [`Inst`]s. [`Op`] defines what each instruction means, and [`text`] writes it as `.tac`.

mod function;
mod module;
mod op;
mod span;
pub mod text;
mod types;

pub use function::{Block, BlockId, Function, Inst, Operand, Phi, Var, Variable};
pub use module::{Data, Definition, FlatMemory, Linkage, Module, Relocation, Symbol, SymbolId};
pub use op::{Address, BinaryOp, Cond, Conversion, Op, Signature, UnaryOp};
pub use span::{Diagnostic, Span};
pub use types::Type;
