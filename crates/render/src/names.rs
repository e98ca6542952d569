//! How the names in a trace's text are drawn.

use regscope_core::Loc;
use regscope_trace::{RunKind, Text};

use crate::{Paint, Span};

/// A register's colour, or the grey of memory.
pub fn paint_of(loc: Loc) -> Paint {
    loc.reg().map_or(Paint::Slot, |reg| Paint::Register(reg.number()))
}

/// Values can be pointed at, and places have their colours.
pub fn spans(text: Text) -> Vec<Span> {
    let span = |run: regscope_trace::Run| match run.kind {
        RunKind::Plain | RunKind::Code => Span::new(run.text),
        RunKind::Value(value) => Span::new(run.text).value(value.0),
        RunKind::Loc(loc) => Span::new(run.text).paint(paint_of(loc)),
    };
    text.runs.into_iter().map(span).collect()
}
