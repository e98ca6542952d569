//! Marks a student's allocation. It is compared with no model answer: the checker judges it, so
//! every valid one passes.

use crate::Unit;
use crate::answer::Answer;
use regscope_core::Checker;
use regscope_ir::{Diagnostic, Span};
use regscope_trace::{Options, Replay, Text, Trace};
use std::fmt;

pub enum Mark {
    /// It is complete. Whether it is right is the replay's verdict.
    Drawn(Box<Replay>),
    Slip(Slip),
}

/// Why an answer cannot be judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slip {
    /// These variables have no place.
    Missing(Vec<String>),
    Malformed {
        message: String,
        /// The line of the answer, and the variable that it is about.
        line: Option<usize>,
        name: Option<String>,
    },
}

impl Slip {
    pub(crate) fn about(name: &str, message: String) -> Self {
        Self::Malformed { message, line: None, name: Some(name.into()) }
    }

    pub(crate) fn on_line(line: usize, message: String) -> Self {
        Self::Malformed { message, line: Some(line), name: None }
    }
}

impl fmt::Display for Slip {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing(names) => {
                let names = Text::list(names.iter().map(|name| name.as_str().into()));
                write!(out, "no location is given for {names}")
            }
            Self::Malformed { message, line: Some(line), .. } => {
                write!(out, "line {line}: {message}")
            }
            Self::Malformed { message, .. } => out.write_str(message),
        }
    }
}

impl Unit {
    /// An error is the program's fault, and never the answer's.
    pub fn mark(
        &self,
        function: usize,
        options: &Options,
        answer: &str,
    ) -> Result<Mark, Diagnostic> {
        let trace = match self.trace_answer(function, options, answer)? {
            Ok(trace) => trace,
            Err(slip) => return Ok(Mark::Slip(slip)),
        };
        let checker = Checker::new(&trace.function, trace.machine, &trace.result);
        let outcome = checker.and_then(|checker| checker.naming_the_first().finish());
        let replay = Replay::checked(trace, outcome)
            .map_err(|why| Diagnostic::new(Span::default(), why.to_string()))?;
        Ok(Mark::Drawn(Box::new(replay)))
    }

    /// The first half of [`Self::mark`]: the answer as a trace that is still to be checked.
    pub fn trace_answer(
        &self,
        function: usize,
        options: &Options,
        answer: &str,
    ) -> Result<Result<Trace, Slip>, Diagnostic> {
        let answer = match Answer::read(answer) {
            Ok(answer) => answer,
            Err(slip) => return Ok(Err(slip)),
        };
        let options = options.without_choices();
        Ok(self.follow(function, &options, &answer.locations)?.map_err(|slip| match slip {
            Slip::Malformed { message, name: Some(name), .. } => {
                let line = answer.lines.get(&name).copied();
                Slip::Malformed { message, line, name: Some(name) }
            }
            slip => slip,
        }))
    }
}
