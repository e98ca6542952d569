//! The replay that is shown, and whether it is that of the program as it now stands.
//!
//! The last replay stays until a newer one is ready.

use std::sync::Arc;

use leptos::prelude::*;
use regscope_driver::{Slip, Unit};
use regscope_ir::Diagnostic;
use regscope_trace::{Options, Replay};

use super::Program;
use super::pipeline::{self, Stop};
use crate::work::{Job, Progress, Work};

#[derive(Clone, Copy, Default)]
pub struct Session {
    /// The replay, and a number that no other has had.
    shown: RwSignal<(Option<Arc<Replay>>, usize)>,
    /// The text as it was last read, until it changes.
    pub unit: RwSignal<Option<Arc<Unit>>>,
    /// The name of the chosen function. It is empty if the text as it stands offers none.
    pub function: RwSignal<String>,
    pub problem: RwSignal<Option<Diagnostic>>,
    /// In an exercise, why the student's answer cannot be drawn yet.
    pub slip: RwSignal<Option<Slip>>,
    /// Once the answer is right, what the allocator's own costs.
    pub allocator_cost: RwSignal<Option<u64>>,
    pub work: Work,
    /// Set by each change to the program, and cleared only by showing that program's replay.
    is_outdated: RwSignal<bool>,
    is_unit_current: StoredValue<bool>,
}

impl Session {
    pub fn replay(self) -> Option<Arc<Replay>> {
        self.shown.read().0.clone()
    }

    /// Changes whenever the replay does.
    pub fn edition(self) -> usize {
        self.shown.read().1
    }

    /// Whether the replay is that of an earlier text, or of other options.
    pub fn is_outdated(self) -> bool {
        self.is_outdated.get()
    }

    /// Whether the replay is outdated, or may be about to be replaced.
    pub fn is_stale(self) -> bool {
        self.is_outdated() || self.work.progress().is_some()
    }

    /// Whether the replay is the allocator's answer to an exercise, and may be shown only as far
    /// as its intervals.
    pub fn conceals(self) -> bool {
        self.slip.read().is_some()
    }

    /// What the text as it now stands was read into.
    pub fn current_unit(self) -> Option<Arc<Unit>> {
        self.unit.get().filter(|_| self.is_unit_current.get_value())
    }

    pub fn forget_text(self) {
        self.is_unit_current.set_value(false);
    }

    /// Forgets everything, before another program is opened.
    pub fn clear(self) {
        self.work.cancel();
        self.forget_text();
        self.unit.set(None);
        self.function.set(String::new());
        self.slip.set(None);
        self.show(None);
    }

    /// `replay` must be that of the program as it now stands.
    pub fn show(self, replay: Option<Replay>) {
        replay.iter().for_each(|it| self.function.set(it.trace().listing.name.clone()));
        self.shown.update(|shown| *shown = (replay.map(Arc::new), shown.1 + 1));
        self.problem.set(None);
        self.is_outdated.set(false);
    }

    /// The program has changed. Gives the job with which to [`Self::record`] it.
    pub fn outdate(self) -> Job {
        self.is_outdated.set(true);
        self.work.begin(Progress::Doing("Reading"))
    }

    pub fn stop(self) {
        self.work.cancel();
        self.problem.set(None);
    }

    /// Shows the program's replay, or else its problem. Gives nothing if it was cancelled first.
    pub async fn record(self, program: RwSignal<Program>, job: &mut Job) -> Option<()> {
        match self.replay_of(program, job).await {
            // A part of the page may fail to arrive long after the job was replaced.
            _ if !job.is_current() => return None,
            Ok(replay) => self.show(replay),
            Err(Stop::Failed(problem, _)) => self.problem.set(Some(problem)),
            Err(Stop::Cancelled) => return None,
        }
        Some(())
    }

    /// Gives the program's replay under other options, without showing it.
    pub async fn attempt(
        self,
        program: RwSignal<Program>,
        options: &Options,
    ) -> Result<Replay, Stop> {
        // A choice belongs to the run on show, and must not displace the making of a newer one.
        if self.is_outdated.get_untracked() {
            return Err(Stop::Cancelled);
        }
        let job = &mut self.work.begin(Progress::Doing("Allocating"));
        let (unit, function) = self.read(program, job).await?;
        let outcome = pipeline::record(&unit, function, options, job).await;
        if job.is_current() { outcome } else { Err(Stop::Cancelled) }
    }

    async fn replay_of(
        self,
        program: RwSignal<Program>,
        job: &mut Job,
    ) -> Result<Option<Replay>, Stop> {
        let opened = program.with_untracked(|it| it.trace.clone().filter(|_| !it.is_exercise));
        if let Some(json) = opened {
            let replay = pipeline::open_trace(&json, job).await?;
            self.slip.set(None);
            return Ok(Some(replay));
        }
        let (mut options, answer) = match &*program.read_untracked() {
            it if it.text.trim().is_empty() => {
                self.unit.set(None);
                return Ok(None);
            }
            it => (it.options.clone(), it.is_exercise.then(|| it.answer.clone())),
        };
        let (unit, function) = self.read(program, job).await?;
        let task = if answer.is_some() { unit.task()? } else { None };
        if let Some(task) = task.filter(|task| task.regs != options.regs && job.is_current()) {
            options = Options { regs: task.regs, ..options.without_choices() };
            program.write().options = options.clone();
        }
        let marked = match answer {
            Some(answer) => Some(pipeline::mark(&unit, function, &options, &answer, job).await?),
            None => None,
        };
        let mut allocator_cost = None;
        if matches!(&marked, Some(Ok(answer)) if answer.verdict().is_ok()) {
            let own = pipeline::record(&unit, function, &options.without_choices(), job).await;
            if !job.is_current() {
                return Err(Stop::Cancelled);
            }
            allocator_cost = own.ok().map(|own| own.figures().cost);
        }
        let (replay, slip) = match marked {
            Some(Ok(replay)) => (replay, None),
            _ => (
                pipeline::record(&unit, function, &options, job).await?,
                marked.and_then(Result::err),
            ),
        };
        self.slip.set(slip);
        self.allocator_cost.set(allocator_cost);
        Ok(Some(replay))
    }

    /// The program, and the index of its chosen function.
    async fn read(
        self,
        program: RwSignal<Program>,
        job: &mut Job,
    ) -> Result<(Arc<Unit>, usize), Stop> {
        let unit = match untrack(|| self.current_unit()) {
            Some(unit) => unit,
            None => {
                let (text, language) =
                    program.with_untracked(|it| (String::clone(&it.text), it.language()));
                let read = pipeline::read(text, language, job).await;
                if read.is_err() && job.is_current() {
                    self.function.set(String::new());
                }
                let unit = Arc::new(read?);
                self.unit.set(Some(unit.clone()));
                self.is_unit_current.set_value(true);
                unit
            }
        };
        // A function that was renamed or deleted gives way to the usual one.
        let is_defined = |name: &String| {
            unit.module.find_function(name).is_some()
                || unit.module.unsupported().any(|(other, _)| other == name)
        };
        let wanted = program.read_untracked().function.clone().filter(is_defined);
        let function = unit.function(wanted.as_deref());
        let found = function.as_ref().ok().map(|&it| unit.module.functions[it].name.clone());
        self.function.set(found.or(wanted).unwrap_or_default());
        let function = function?;
        Ok((unit, function))
    }
}
