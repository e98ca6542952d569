//! x86-64 under the System V convention.
//!
//! [`select`] turns an IR function into machine instructions for the allocator, and [`emit`] turns
//! those, with their allocation, into final [`Code`], which a [`Printer`] writes as text. With the
//! `native` feature, the module of that name encodes whole programs, writes them and runs them.

mod asm;
mod emit;
mod meaning;
#[cfg(feature = "native")]
pub mod native;
mod op;
mod registers;
mod select;
mod template;
mod text;
mod two_address;

pub use asm::{Asm, Cause, Code, Label};
pub use emit::{Failures, emit};
pub use op::Op;
pub use registers::{machine, register_name};
pub use select::select;
pub use text::{Printer, plain_name};
