//! x86-64 under the System V convention.
//!
//! [`select`] turns an IR function into machine instructions for the allocator.

mod meaning;
mod op;
mod registers;
mod select;
mod template;

pub use op::Op;
pub use registers::{machine, register_name};
pub use select::select;
