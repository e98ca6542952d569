//! The core's tests, built as one program.

mod parallel_copies;
mod random_functions;
mod support;
