//! The driver's long tasks, each with a breath between its parts.

use regscope_core::{Allocator, CheckError, Checker, Refusal};
use regscope_driver::{Allocated, Recording, Slip, Unit, full_trace};
use regscope_formats::{Language, LlvmReader, read_tac};
use regscope_ir::{Diagnostic, Span};
use regscope_trace::{Options, Replay, Trace, TraceError, TraceReader};

use crate::lazy::{Later, UNFETCHED, Unfetched, in_part};
use crate::work::{Job, Progress};

const CHECKING: Progress = Progress::Doing("Checking");

pub enum Stop {
    Cancelled,
    /// With the refusal, if the cause is an illegal choice.
    Failed(Diagnostic, Option<Refusal>),
}

impl From<Diagnostic> for Stop {
    fn from(problem: Diagnostic) -> Stop {
        Stop::Failed(problem, None)
    }
}

impl From<TraceError> for Stop {
    fn from(error: TraceError) -> Stop {
        Diagnostic::new(Span::default(), error.to_string()).into()
    }
}

impl From<Unfetched> for Stop {
    fn from(_: Unfetched) -> Stop {
        Diagnostic::new(Span::default(), UNFETCHED).into()
    }
}

async fn breathe(job: &mut Job, progress: Progress) -> Result<(), Stop> {
    job.breathe(progress).await.ok_or(Stop::Cancelled)
}

pub async fn read(text: String, language: Language, job: &mut Job) -> Result<Unit, Stop> {
    breathe(job, Progress::Reading { done: 0, of: text.len() }).await?;
    match language {
        Language::Tac => Ok(Unit { module: read_tac(&text)?, text, language }),
        _ => reading(text, language, job).await?.await,
    }
}

in_part!(
    readers,
    fn reading<'a>(
        text: String,
        language: Language,
        job: &'a mut Job,
    ) -> Later<'a, Result<Unit, Stop>> {
        Box::pin(read_any(text, language, job))
    }
);

async fn read_any(text: String, language: Language, job: &mut Job) -> Result<Unit, Stop> {
    let reading = |done| Progress::Reading { done, of: text.len() };
    breathe(job, reading(0)).await?;
    if language != Language::Llvm {
        return Ok(Unit::read(&text, language)?);
    }
    let mut reader = LlvmReader::new(&text)?;
    while reader.step()? {
        breathe(job, reading(reader.position())).await?;
    }
    Ok(Unit { module: reader.finish()?, text, language })
}

in_part!(
    machines,
    fn recording(unit: &Unit, function: usize, options: &Options) -> Result<Recording, Diagnostic> {
        unit.record(function, options)
    }
);

pub async fn record(
    unit: &Unit,
    function: usize,
    options: &Options,
    job: &mut Job,
) -> Result<Replay, Stop> {
    breathe(job, Progress::Doing("Allocating")).await?;
    let mut recording = match unit.record_plain(function, options)? {
        Some(recording) => recording,
        None => recording(unit, function, options).await??,
    };
    loop {
        breathe(job, Progress::Allocating { steps: recording.steps() }).await?;
        if !recording.work().map_err(|problem| Stop::Failed(problem, recording.refusal()))? {
            return replay(recording.finish()?, job).await;
        }
    }
}

type Marker = fn(&Unit, usize, &Options, &str) -> Result<Result<Trace, Slip>, Diagnostic>;

in_part!(
    readers,
    fn marker() -> Marker {
        Unit::trace_answer
    }
);

pub async fn mark(
    unit: &Unit,
    function: usize,
    options: &Options,
    answer: &str,
    job: &mut Job,
) -> Result<Result<Replay, Slip>, Stop> {
    let trace_answer = marker().await?;
    breathe(job, Progress::Doing("Marking")).await?;
    Ok(match trace_answer(unit, function, options, answer)? {
        Ok(trace) => Ok(replay(trace, job).await?),
        Err(slip) => Err(slip),
    })
}

pub async fn open_trace(json: &str, job: &mut Job) -> Result<Replay, Stop> {
    opening(json, job).await?.await
}

in_part!(
    traces,
    fn opening<'a>(json: &'a str, job: &'a mut Job) -> Later<'a, Result<Replay, Stop>> {
        Box::pin(read_trace(json, job))
    }
);

async fn read_trace(json: &str, job: &mut Job) -> Result<Replay, Stop> {
    let mut reader = TraceReader::new(json);
    loop {
        breathe(job, Progress::Reading { done: reader.position(), of: json.len() }).await?;
        if !reader.step() {
            return replay(full_trace(reader.finish()?)?, job).await;
        }
    }
}

/// Allocates with nobody watching.
pub async fn allocate<'a>(
    unit: &'a Unit,
    function: usize,
    options: &Options,
    job: &mut Job,
) -> Result<Allocated<'a>, Stop> {
    let (progress, mut allocator) =
        (Progress::Sweeping { regs: options.regs }, Allocator::default());
    breathe(job, progress).await?;
    let mut allocating = unit.begin_allocating(function, options, &mut allocator)?;
    while allocating.work()? {
        breathe(job, progress).await?;
    }
    let outcome = check(allocating.checker(), progress, job).await?;
    Ok(allocating.checked(outcome)?)
}

async fn replay(trace: Trace, job: &mut Job) -> Result<Replay, Stop> {
    breathe(job, CHECKING).await?;
    let checker = Checker::new(&trace.function, trace.machine, &trace.result);
    let outcome = check(checker, CHECKING, job).await?;
    let replay = Replay::checked(trace, outcome)?;
    // A round's graph is indexed when it is first asked for, which would hold up a seek.
    for &step in replay.rounds() {
        breathe(job, CHECKING).await?;
        replay.at(step).graph();
    }
    // Drawing comes next, and is long enough by itself.
    breathe(job, CHECKING).await?;
    Ok(replay)
}

async fn check(
    mut checker: Result<Checker<'_>, CheckError>,
    progress: Progress,
    job: &mut Job,
) -> Result<Result<(), CheckError>, Stop> {
    loop {
        let outcome = checker.as_mut().map_err(|error| *error).and_then(Checker::step);
        breathe(job, progress).await?;
        if outcome != Ok(true) {
            return Ok(outcome.map(drop));
        }
    }
}
