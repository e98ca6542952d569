//! Programs as text, taken through allocation, replay and execution.

mod checker;
mod choices;
mod colouring;
mod execution;
mod faults;
mod figures;
mod fragments;
mod given;
mod linear_scan;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod linking;
mod local;
mod marking;
mod named_registers;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod native;
mod playground;
mod published;
mod random_programs;
mod replay;
mod sentences;
mod support;
mod two_address;
