//! Three-address text: one tolerant grammar for the notations of textbooks and slides.
//!
//! `parse` gives the syntax tree of `ast`, `types` finds which variables are floats and what
//! memory holds, and `lower` makes the IR. Text with one likely meaning is given it, and text with
//! two is refused. Nothing is optimised away, and a nested expression gets visible temporaries.

mod ast;
mod library;
mod lower;
mod parse;
mod registers;
mod types;

use regscope_ir::{Module, Span, Type};

use crate::lexer::Token;
use crate::{Result, fail};
pub use parse::is_opcode;
pub use registers::x86_register;

pub const ASSIGNMENTS: &[&str] = &["=", ":=", "<-"];
/// The words that a label follows.
pub const BEFORE_LABEL: &[&str] = &["goto", "jump", "jmp", "then", "else", "label"];

pub fn read(text: &str) -> Result<Module> {
    lower::module(&parse::program(text)?)
}

fn both_readings<T>(span: Span, first: &str, second: &str, remedy: &str) -> Result<T> {
    fail(span, format!("this could {first}, or {second}; {remedy}"))
}

pub fn type_named(token: &Token) -> Option<Type> {
    match () {
        _ if token.is_any(&["int", "long"]) => Some(Type::I64),
        _ if token.is_any(&["float", "double"]) => Some(Type::F64),
        _ => Type::ALL.into_iter().find(|ty| token.is(ty.name())),
    }
}

pub fn is_phi(token: &Token) -> bool {
    token.is_any(&["phi", "φ", "ϕ", "Φ", "𝜙", "𝜑", "ɸ"])
}
