//! Makes machine code fail where the interpreter does, instead of going on with garbage.
//!
//! The checks are ordinary IR, added before a function is compiled. C gets none, and neither does
//! a function that cannot fail in these ways.

mod memory;
mod values;
mod writer;

pub use memory::{check_memory, owns_its_memory, tracked_data};
pub use values::check_values;

/// The runtime's functions and data, by name.
pub type Routines<'a> = std::collections::HashMap<&'a str, regscope_ir::SymbolId>;
