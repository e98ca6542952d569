//! Bril, as text or JSON, with its memory, float, char, bitcast and SSA extensions.
//!
//! Both forms parse to the same [`Procedure`]s, which `lower` checks and turns into the IR.

mod json;
mod lower;
mod operations;
mod shadows;
mod text;

use std::borrow::Cow;
use std::fmt;

use regscope_ir::{Module, Span, Type};

use crate::cursor::Number;
use crate::{Result, fail, suggest};

pub fn read_text(text: &str) -> Result<Module> {
    lower::module(&text::parse(text)?)
}

pub fn read_json(text: &str) -> Result<Module> {
    lower::module(&json::parse(text)?)
}

#[derive(Clone, Default)]
struct Name<'s> {
    text: Cow<'s, str>,
    span: Span,
}

struct Procedure<'s> {
    name: Name<'s>,
    params: Vec<(Name<'s>, BrilType)>,
    result: Option<BrilType>,
    body: Vec<Item<'s>>,
    span: Span,
}

enum Item<'s> {
    Label(Name<'s>),
    Instruction(Box<Instruction<'s>>),
}

#[derive(Default)]
struct Instruction<'s> {
    op: Name<'s>,
    dest: Option<Name<'s>>,
    ty: Option<BrilType>,
    args: Vec<Name<'s>>,
    functions: Vec<Name<'s>>,
    labels: Vec<Name<'s>>,
    value: Option<Literal>,
    span: Span,
}

#[derive(Clone, Copy)]
enum Literal {
    Number(Number),
    Bool(bool),
    Char(char),
}

/// A scalar behind any number of `ptr<...>`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct BrilType {
    scalar: Type,
    pointers: usize,
}

const SCALARS: [(&str, Type); 4] =
    [("int", Type::I64), ("bool", Type::Bool), ("float", Type::F64), ("char", Type::Char)];

pub fn is_type(word: &str) -> bool {
    word == "ptr" || SCALARS.iter().any(|scalar| scalar.0 == word)
}

impl BrilType {
    const fn plain(scalar: Type) -> BrilType {
        BrilType { scalar, pointers: 0 }
    }

    fn named(name: &str, pointers: usize, span: Span) -> Result<BrilType> {
        match SCALARS.iter().find(|scalar| scalar.0 == name) {
            Some(&(_, scalar)) => Ok(BrilType { scalar, pointers }),
            None => fail(
                span,
                format!(
                    "there is no type `{name}`{}",
                    suggest::hint(name, SCALARS.map(|scalar| scalar.0))
                ),
            ),
        }
    }

    fn pointee(self) -> Option<BrilType> {
        Some(BrilType { pointers: self.pointers.checked_sub(1)?, ..self })
    }

    fn ir(self) -> Type {
        if self.pointers > 0 { Type::Ptr } else { self.scalar }
    }
}

impl fmt::Display for BrilType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar =
            SCALARS.iter().find(|scalar| scalar.1 == self.scalar).map_or("", |scalar| scalar.0);
        write!(f, "{}{scalar}{}", "ptr<".repeat(self.pointers), ">".repeat(self.pointers))
    }
}
