//! Random machine functions that use every kind of operand, and a machine that executes them.

pub mod execute;
pub mod generate;
