//! Marks a student's allocation. It is compared with no model answer: it is wrong only if it has a
//! conflict, or is not what its question asks for.

use crate::Unit;
use crate::answer::Answer;
use crate::assignment::{Assignment, slot_number};
use regscope_ir::{Diagnostic, Span};
use regscope_trace::{Goal, Options, Replay, Task, Text, Trace};
use std::collections::BTreeSet;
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
        /// In the answer.
        line: Option<usize>,
    },
}

impl Slip {
    pub(crate) fn on_line(line: impl Into<Option<usize>>, message: String) -> Self {
        Self::Malformed { message, line: line.into() }
    }
}

impl fmt::Display for Slip {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing(names) => {
                let names = Text::list(names.iter().map(|name| name.as_str().into()));
                write!(out, "no location is given for {names}")
            }
            Self::Malformed { message, line: Some(line) } => {
                write!(out, "line {line}: {message}")
            }
            Self::Malformed { message, .. } => out.write_str(message),
        }
    }
}

impl Unit {
    /// What the program's own text asks for, if it is an exercise.
    pub fn task(&self) -> Result<Option<Task>, Diagnostic> {
        let mut tasks = Task::all_in(&self.text);
        let Some((_, task)) = tasks.next() else { return Ok(None) };
        match tasks.find(|&(_, other)| other != task) {
            None => Ok(Some(task)),
            Some((start, _)) => {
                let span = Span { start: start as u32, end: self.text.len() as u32 };
                Err(Diagnostic::new(span, "this is a second question, and an answer is to one"))
            }
        }
    }

    /// An exercise is marked with its own number of registers, whatever `options` say. An error is
    /// the program's fault, and never the answer's.
    pub fn mark(
        &self,
        function: usize,
        options: &Options,
        answer: &str,
    ) -> Result<Mark, Diagnostic> {
        Ok(match self.trace_answer(function, options, answer)?.map(Replay::new) {
            Ok(Ok(replay)) => Mark::Drawn(Box::new(replay)),
            Ok(Err(why)) => return Err(Diagnostic::new(Span::default(), why.to_string())),
            Err(slip) => Mark::Slip(slip),
        })
    }

    /// The first half of [`Self::mark`]: the answer as a trace, whose replay has the verdict.
    pub fn trace_answer(
        &self,
        function: usize,
        options: &Options,
        answer: &str,
    ) -> Result<Result<Trace, Slip>, Diagnostic> {
        let task = self.task()?.unwrap_or(Task { regs: options.regs, goal: None });
        let options = Options { regs: task.regs, ..options.without_choices() };
        let variables = self.module.functions[function].variables.iter();
        let answer = match Answer::read(answer, variables.map(|it| it.name.as_str()).collect()) {
            Ok(answer) => answer,
            Err(slip) => return Ok(Err(slip)),
        };
        let assignment = self.assignment(function, &options, &answer)?;
        let mut assignment = match assignment.and_then(|it| answer.finish(it)) {
            Ok(assignment) => assignment,
            Err(slip) => return Ok(Err(slip)),
        };
        if task.goal == Some(Goal::Cycle) && assignment.trace().program().back_edge().is_none() {
            let why =
                "the question is about the loop's back edge, so the program must have just one";
            return Err(Diagnostic::new(Span::default(), why));
        }
        assignment.given.goal = task.goal;
        assignment.complete().map(Ok)
    }
}

impl Answer {
    fn finish(&self, mut assignment: Assignment) -> Result<Assignment, Slip> {
        // Two values that conflict in s0 do so whether that is a slot or a register.
        let has_register = assignment.given.stays.iter().any(|stay| stay.place.reg().is_some());
        if !has_register && !assignment.has_conflicts() {
            self.refuse_saved_registers()?;
        }
        assignment.add_moves(&self.moves)?;
        Ok(assignment)
    }

    /// RISC-V and MIPS have registers called `s0` and so on, and an answer of those looks right.
    fn refuse_saved_registers(&self) -> Result<(), Slip> {
        let places =
            self.locations.iter().flat_map(|(name, it)| it.places().map(move |it| (name, it.1)));
        let (doubtful, others): (Vec<_>, Vec<_>) = places.partition(|(_, place)| {
            let place = place.trim().to_lowercase();
            slot_number(&place).is_some() && !place.starts_with("slot")
        });
        let different: BTreeSet<_> = doubtful.iter().map(|(_, place)| place).collect();
        match doubtful.iter().min_by_key(|(name, _)| self.lines.get(*name)) {
            Some((name, place)) if different.len() > 1 && doubtful.len() > others.len() => {
                let slot = &place.trim()[1..];
                Err(self.slip(name,
                    format!(
                        "`{place}` is a stack slot here, so this answer uses no register: for a register write its name on this machine, such as `r0`, and for a slot write `slot {slot}`"
                    ),
                ))
            }
            _ => Ok(()),
        }
    }
}
