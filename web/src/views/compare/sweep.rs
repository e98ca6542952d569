//! Runs the program once, and then allocates it every way, a little at a time.

use std::ops::RangeInclusive;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_core::{Algorithm, Counts, Figures};
use regscope_driver::{Allocated, Profile, Unit};
use regscope_ir::Diagnostic;
use regscope_trace::Options;

use crate::app::App;
use crate::state::pipeline::{self, Stop};
use crate::state::words;
use crate::work::{Job, Progress, Work};

const RUNNING: Progress = Progress::Doing("Running");

const STEPS_BETWEEN_CLOCKS: usize = 5_000;
/// How many numbers of registers are tried.
const COLUMNS: u8 = 8;
/// What each argument is, until the student types others.
const USUAL_ARGUMENT: &str = "10";

/// The program, and the index of the function that is being allocated.
pub type Subject = (Arc<Unit>, usize);

pub fn subject(app: App) -> Option<Subject> {
    let unit = app.session.unit.get()?;
    let function = unit.function(Some(&app.session.function.read())).ok()?;
    Some((unit, function))
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub allocator: Algorithm,
    pub regs: u8,
    /// Whether choices were made for the allocator.
    pub has_choices: bool,
    pub figures: Figures,
    pub executed: Option<Counts>,
}

impl Sample {
    pub fn of(allocated: &Allocated, options: &Options, profile: Option<&Profile>) -> Sample {
        Sample {
            allocator: options.allocator,
            regs: options.regs,
            has_choices: !options.choices.is_empty(),
            figures: allocated.allocation.figures(&allocated.code.lowered.function),
            executed: profile.map(|profile| allocated.executed(profile)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Sweep {
    /// For the function at which the program begins.
    pub arguments: Memo<String>,
    pub profile: RwSignal<Option<Profile>>,
    pub samples: RwSignal<Vec<Sample>>,
    /// Why nothing was executed.
    trouble: RwSignal<String>,
    work: Work,
}

/// The numbers of registers to try: from the fewest, or else around the present one.
pub fn register_counts(options: &Options) -> RangeInclusive<u8> {
    let (fewest, most) = options.target.register_counts().into_inner();
    let last = options.regs.saturating_add(1).max(fewest + COLUMNS - 1).min(most);
    last + 1 - COLUMNS..=last
}

impl Sweep {
    pub fn start(app: App, options: Signal<Options>) -> Sweep {
        let usual = move || {
            let unit = app.session.unit.get()?;
            let count = unit.module.functions[unit.function(None).ok()?].params.len();
            Some(vec![USUAL_ARGUMENT; count].join(" "))
        };
        let typed = move || app.library.program.read().inputs.compare_arguments.clone();
        let sweep = Sweep {
            arguments: Memo::new(move |_| typed().or_else(usual).unwrap_or_default()),
            profile: RwSignal::default(),
            samples: RwSignal::default(),
            trouble: RwSignal::default(),
            work: Work::default(),
        };
        Effect::new(move |_| {
            let (options, arguments) = (options.get(), sweep.arguments.get());
            let mut job = sweep.work.begin(RUNNING);
            sweep.profile.set(None);
            sweep.samples.set(Vec::new());
            let subject = subject(app)?;
            spawn_local(async move { _ = sweep.run(subject, options, arguments, &mut job).await });
            Some(())
        });
        sweep
    }

    /// What is going on, or why nothing was executed.
    pub fn status(self) -> String {
        self.work.progress().map_or_else(|| self.trouble.get(), |progress| progress.to_string())
    }

    /// Gives nothing if it was cancelled.
    async fn run(
        self,
        subject: Subject,
        options: Options,
        arguments: String,
        job: &mut Job,
    ) -> Option<()> {
        let profile = profile(&subject, &arguments, job).await?;
        let trouble =
            profile.as_ref().err().map(|why| format!("Nothing is counted as executed: {why}"));
        let (profile, mut samples) = (profile.ok(), Vec::new());
        self.trouble.set(trouble.unwrap_or_default());
        self.profile.set(profile.clone());
        let own = options.without_choices();
        let grid = register_counts(&options).flat_map(|regs| {
            Algorithm::ALL.map(|allocator| Options { allocator, regs, ..own.clone() })
        });
        for options in grid.chain((options != own).then(|| options.clone())) {
            match pipeline::allocate(&subject.0, subject.1, &options, job).await {
                Ok(done) => samples.push(Sample::of(&done, &options, profile.as_ref())),
                // An allocator that cannot do with so few registers has no point there.
                Err(Stop::Failed(..)) => {}
                Err(Stop::Cancelled) => return None,
            }
        }
        self.samples.set(samples);
        Some(())
    }
}

async fn profile(
    (unit, function): &Subject,
    arguments: &str,
    job: &mut Job,
) -> Option<Result<Profile, Diagnostic>> {
    job.breathe(RUNNING).await?;
    let mut profiler = unit.profiler(*function, &words(arguments));
    loop {
        job.breathe(RUNNING).await?;
        let running = profiler.as_mut().map_err(|why| why.clone());
        if let Some(outcome) = running.and_then(|it| it.advance(STEPS_BETWEEN_CLOCKS)).transpose() {
            return Some(outcome.and_then(|profile| {
                if profile.was_called() {
                    return Ok(profile);
                }
                let [entry, own] =
                    [unit.function(None)?, *function].map(|it| &unit.module.functions[it].name);
                let why = format!("this run of `{entry}` never calls `{own}`");
                Err(Diagnostic::new(Default::default(), why))
            }));
        }
    }
}
