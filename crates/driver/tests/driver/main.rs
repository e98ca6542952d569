//! Programs as text, taken through allocation, replay and execution.

mod checker;
mod faults;
mod given;
mod linear_scan;
mod random_programs;
mod replay;
mod support;
