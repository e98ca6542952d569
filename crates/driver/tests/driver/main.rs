//! Programs as text, taken through allocation, replay and execution.

mod checker;
mod colouring;
mod faults;
mod given;
mod linear_scan;
mod local;
mod named_registers;
mod published;
mod random_programs;
mod replay;
mod support;
