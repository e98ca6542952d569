//! Places in the source text, and messages about them.

use std::ops::Range;

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Why a program cannot be read or run, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub message: String,
    pub span: Span,
}

impl Diagnostic {
    /// A message that quotes an endless name, or lists thousands, loses its middle.
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        const KEPT_AT_EACH_END: usize = 400;
        let mut message = message.into();
        let head = message.floor_char_boundary(KEPT_AT_EACH_END);
        let tail = message.ceil_char_boundary(message.len().saturating_sub(KEPT_AT_EACH_END));
        if head < tail {
            message.replace_range(head..tail, "…");
        }
        Diagnostic { message, span }
    }
}
