//! Text whose parts know what they name, so that a view can colour them and mark them on hover.

use crate::Claim;
use regscope_core::{Loc, Pos, Value};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunKind {
    Plain,
    /// A block's name or a bit of code.
    Code,
    Value(Value),
    Loc(Loc),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub text: String,
    pub kind: RunKind,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub runs: Vec<Run>,
    claims: Vec<Claim>,
}

/// The number shown for a position: instructions are numbered in twos, as in the papers.
pub fn number(pos: Pos) -> u32 {
    pos.inst().0 * 2
}

/// "1 loop", "3 loops".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Text {
    pub fn new(kind: RunKind, text: impl Into<String>) -> Self {
        Self { runs: vec![Run { text: text.into(), kind }], claims: Vec::new() }
    }

    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    pub(crate) fn claiming(mut self, claims: impl IntoIterator<Item = Claim>) -> Self {
        self.claims.extend(claims);
        self
    }

    /// In bytes.
    pub fn len(&self) -> usize {
        self.runs.iter().map(|run| run.text.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn push(&mut self, more: impl Into<Text>) {
        let Self { runs, claims } = more.into();
        self.claims.extend(claims);
        for run in runs.into_iter().filter(|run| !run.text.is_empty()) {
            match self.runs.last_mut() {
                Some(last) if (last.kind, run.kind) == (RunKind::Plain, RunKind::Plain) => {
                    last.text += &run.text;
                }
                _ => self.runs.push(run),
            }
        }
    }

    /// Fills each `{}` of `pattern` with the next of `parts`.
    pub fn format(pattern: &str, parts: Vec<Text>) -> Self {
        let mut text = Self::default();
        let mut parts = parts.into_iter();
        for literal in pattern.split("{}") {
            text.push(literal);
            text.push(parts.next().unwrap_or_default());
        }
        text
    }

    pub fn join(parts: impl IntoIterator<Item = Text>, separator: &str) -> Self {
        let mut text = Self::default();
        for (index, part) in parts.into_iter().enumerate() {
            text.push(if index == 0 { "" } else { separator });
            text.push(part);
        }
        text
    }

    /// "a, b and c", or "a, b, c, … and 12 more" for a list too long to read.
    pub fn list(parts: impl IntoIterator<Item = Text>) -> Self {
        const LONGEST: usize = 8;
        let mut parts = parts.into_iter();
        let mut shown: Vec<_> = parts.by_ref().take(LONGEST).collect();
        // Counting would write each part that is left.
        let left = match parts.size_hint() {
            (least, Some(most)) if least == most => most,
            _ => parts.count(),
        };
        let last = match left {
            0 => shown.pop().unwrap_or_default(),
            more => format!("{more} more").into(),
        };
        if shown.is_empty() { last } else { Self::join([Self::join(shown, ", "), last], " and ") }
    }

    /// The same text, to start a sentence. A name keeps its case.
    pub(crate) fn capitalised(mut self) -> Self {
        let first = self.runs.first_mut().filter(|run| run.kind == RunKind::Plain);
        first.and_then(|run| run.text.get_mut(..1)).into_iter().for_each(str::make_ascii_uppercase);
        self
    }

    /// The same text, with its plain parts marked as code.
    pub fn as_code(mut self) -> Self {
        for run in self.runs.iter_mut().filter(|run| run.kind == RunKind::Plain) {
            run.kind = RunKind::Code;
        }
        self
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(RunKind::Plain, text)
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::new(RunKind::Plain, text)
    }
}

impl From<Pos> for Text {
    fn from(pos: Pos) -> Self {
        number(pos).to_string().into()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.runs.iter().try_for_each(|run| f.write_str(&run.text))
    }
}

/// Like `format!`, with anything that turns into [`Text`].
macro_rules! say {
    ($pattern:expr $(, $part:expr)* $(,)?) => {
        $crate::Text::format($pattern, vec![$($crate::Text::from($part)),*])
    };
}
pub(crate) use say;
