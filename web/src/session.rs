//! Turns a program into a replay, in slices short enough that the page never stops answering.
//!
//! The last replay stays until a newer one is ready. Starting a job cancels the one before it.

use std::fmt;
use std::sync::Arc;

use leptos::prelude::*;
use regscope_core::{CheckError, Checker, Refusal};
use regscope_driver::{Mark, Slip, Unit};
use regscope_formats::{Language, LlvmReader};
use regscope_ir::{Diagnostic, Span};
use regscope_trace::{Replay, Trace};
use wasm_bindgen::UnwrapThrowExt;
use wasm_bindgen_futures::JsFuture;

use crate::library::Program;

pub const SLICE_MS: f64 = 30.0;
/// Reading the clock costs more than a step does.
const STEPS_BETWEEN_CLOCKS: usize = 64;

#[derive(Clone, Copy)]
pub struct Session {
    /// The replay, and a number that no other has had.
    shown: RwSignal<(Option<Arc<Replay>>, usize)>,
    /// The text as it was last read, until it changes.
    pub unit: RwSignal<Option<Arc<Unit>>>,
    /// The name of the function that was last chosen.
    pub function: RwSignal<String>,
    pub problem: RwSignal<Option<Diagnostic>>,
    pub progress: RwSignal<Option<Progress>>,
    /// In an exercise, why the student's answer cannot be drawn yet.
    pub slip: RwSignal<Option<Slip>>,
    latest_job: StoredValue<usize>,
    is_unit_current: StoredValue<bool>,
}

#[derive(Clone, Copy)]
pub enum Progress {
    Reading { percent: usize },
    Allocating { steps: usize },
    Checking,
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Progress::Reading { percent: 0 } => write!(out, "Reading…"),
            Progress::Reading { percent } => write!(out, "Reading… {percent}%"),
            Progress::Allocating { steps } => write!(out, "Allocating… {steps} steps"),
            Progress::Checking => write!(out, "Checking…"),
        }
    }
}

impl Session {
    pub fn new() -> Session {
        Session {
            shown: RwSignal::default(),
            unit: RwSignal::default(),
            function: RwSignal::default(),
            problem: RwSignal::default(),
            progress: RwSignal::default(),
            slip: RwSignal::default(),
            latest_job: StoredValue::default(),
            is_unit_current: StoredValue::default(),
        }
    }

    pub fn replay(self) -> Option<Arc<Replay>> {
        self.shown.read().0.clone()
    }

    /// Changes whenever the replay does.
    pub fn edition(self) -> usize {
        self.shown.read().1
    }

    /// Whether the replay is not that of the program as it now stands.
    pub fn is_stale(self) -> bool {
        self.problem.read().is_some() || self.progress.read().is_some()
    }

    /// Whether the replay is the allocator's answer to an exercise, and may be shown only as far
    /// as its intervals.
    pub fn conceals(self) -> bool {
        self.slip.read().is_some()
    }

    pub fn forget_text(self) {
        self.is_unit_current.set_value(false);
    }

    /// Forgets everything, before another program is opened.
    pub fn clear(self) {
        self.forget_text();
        self.unit.set(None);
        self.problem.set(None);
        self.slip.set(None);
        self.show(None);
    }

    /// Shows a trace that was recorded elsewhere.
    pub fn show_recorded(self, replay: Replay) {
        self.latest_job.update_value(|job| *job += 1);
        self.progress.set(None);
        self.function.set(replay.trace().listing.name.clone());
        self.show(Some(replay));
    }

    pub fn begin(self) -> Job {
        self.latest_job.update_value(|job| *job += 1);
        self.progress.set(Some(Progress::Reading { percent: 0 }));
        Job { session: self, number: self.latest_job.get_value(), slice_start: js_sys::Date::now() }
    }

    fn show(self, replay: Option<Replay>) {
        self.shown.update(|shown| *shown = (replay.map(Arc::new), shown.1 + 1));
    }
}

pub struct Job {
    session: Session,
    number: usize,
    slice_start: f64,
}

enum Stop {
    Cancelled,
    Failed(Diagnostic),
    Refused(Refusal, Diagnostic),
}

pub enum Failure {
    Refused(Refusal),
    Problem(Diagnostic),
}

impl From<Diagnostic> for Stop {
    fn from(problem: Diagnostic) -> Stop {
        Stop::Failed(problem)
    }
}

impl Job {
    pub fn is_current(&self) -> bool {
        self.session.latest_job.get_value() == self.number
    }

    /// Shows the program's replay, or else its problem. Gives false if it was cancelled first.
    pub async fn record(mut self, program: Program) -> bool {
        let session = self.session;
        match self.replay_of(program).await {
            Ok(replay) => {
                session.problem.set(None);
                session.show(replay);
            }
            Err(Stop::Failed(problem) | Stop::Refused(_, problem)) => {
                session.problem.set(Some(problem))
            }
            Err(Stop::Cancelled) => return false,
        }
        session.progress.set(None);
        true
    }

    /// Gives the program's replay without showing it, or nothing if it was cancelled first.
    pub async fn attempt(mut self, program: Program) -> Option<Result<Replay, Failure>> {
        let outcome = match self.replay_of(program).await {
            Ok(replay) => replay.map(Ok),
            Err(Stop::Refused(refusal, _)) => Some(Err(Failure::Refused(refusal))),
            Err(Stop::Failed(problem)) => Some(Err(Failure::Problem(problem))),
            Err(Stop::Cancelled) => return None,
        };
        self.session.progress.set(None);
        outcome
    }

    async fn replay_of(&mut self, program: Program) -> Result<Option<Replay>, Stop> {
        if program.text.trim().is_empty() {
            self.session.unit.set(None);
            return Ok(None);
        }
        let unit = self.read(&program).await?;
        // A function that was renamed or deleted gives way to the usual one.
        let is_defined = |name: &&str| unit.module.symbols.iter().any(|s| s.name == *name);
        let function = unit.function(program.function.as_deref().filter(is_defined))?;
        self.session.function.set(unit.module.functions[function].name.clone());
        self.breathe(Progress::Allocating { steps: 0 }).await?;

        let mut slip = None;
        if program.is_exercise {
            match unit.mark(function, &program.options, &program.answer)? {
                Mark::Drawn(replay) => {
                    self.session.slip.set(None);
                    return Ok(Some(*replay));
                }
                Mark::Slip(found) => slip = Some(found),
            }
        }
        let mut recording = unit.record(function, &program.options)?;
        while step(&mut recording)? {
            if recording.steps() % STEPS_BETWEEN_CLOCKS == 0 {
                self.breathe(Progress::Allocating { steps: recording.steps() }).await?;
            }
        }
        self.breathe(Progress::Checking).await?;
        let trace = recording.finish()?;
        let outcome = self.check(&trace).await?;
        let replay = Replay::checked(trace, outcome);
        self.session.slip.set(slip);
        Ok(Some(replay.map_err(|error| Diagnostic::new(Span::default(), error.to_string()))?))
    }

    async fn check(&mut self, trace: &Trace) -> Result<Result<(), CheckError>, Stop> {
        let mut checker = match Checker::new(&trace.function, trace.machine, &trace.result) {
            Ok(checker) => checker,
            Err(error) => return Ok(Err(error)),
        };
        loop {
            match checker.step() {
                Ok(true) => self.breathe(Progress::Checking).await?,
                outcome => return Ok(outcome.map(drop)),
            }
        }
    }

    async fn read(&mut self, program: &Program) -> Result<Arc<Unit>, Stop> {
        let session = self.session;
        if let Some(unit) =
            session.unit.get_untracked().filter(|_| session.is_unit_current.get_value())
        {
            return Ok(unit);
        }
        let (text, language) = (&program.text, program.language());
        let unit = Arc::new(if language == Language::Llvm {
            let mut reader = LlvmReader::new(text)?;
            while reader.step()? {
                let percent = reader.position() / text.len().div_ceil(100);
                self.breathe(Progress::Reading { percent }).await?;
            }
            Unit { module: reader.finish()?, text: text.clone(), language }
        } else {
            Unit::read(text, language)?
        });
        session.unit.set(Some(unit.clone()));
        session.is_unit_current.set_value(true);
        Ok(unit)
    }

    /// Lets the browser draw and take input, if this slice has run its time.
    async fn breathe(&mut self, progress: Progress) -> Result<(), Stop> {
        if js_sys::Date::now() - self.slice_start > SLICE_MS {
            self.session.progress.set(Some(progress));
            pause(0).await;
            self.slice_start = js_sys::Date::now();
        }
        if self.is_current() { Ok(()) } else { Err(Stop::Cancelled) }
    }
}

fn step(recording: &mut regscope_driver::Recording) -> Result<bool, Stop> {
    recording.step().map_err(|problem| match recording.refusal() {
        Some(refusal) => Stop::Refused(refusal, problem),
        None => Stop::Failed(problem),
    })
}

pub async fn pause(milliseconds: i32) {
    let timer = js_sys::Promise::new(&mut |resolve, _| {
        let window = window();
        window
            .set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, milliseconds)
            .unwrap_throw();
    });
    JsFuture::from(timer).await.unwrap_throw();
}
