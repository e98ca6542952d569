//! Runs the program once, and then allocates it every way, a little at a time.

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_core::{Algorithm, Allocator};
use regscope_driver::{Profile, Traffic};
use regscope_ir::Diagnostic;
use regscope_trace::Options;
use std::ops::RangeInclusive;

use super::{Subject, subject};
use crate::app::App;
use crate::session::{SLICE_MS, pause};

const STEPS_BETWEEN_CLOCKS: usize = 20_000;
/// How many numbers of registers are tried.
const COLUMNS: u8 = 8;
/// What each argument is, until the student types others.
const USUAL_ARGUMENT: &str = "10";

#[derive(Clone, Copy)]
pub struct Sample {
    /// An index into [`Algorithm::ALL`].
    pub allocator: usize,
    pub regs: u8,
    pub inserted: Traffic,
    pub executed: Option<Traffic>,
}

#[derive(Clone, Copy)]
pub struct Sweep {
    pub arguments: RwSignal<String>,
    pub profile: RwSignal<Option<Profile>>,
    pub samples: RwSignal<Vec<Sample>>,
    /// What is going on, or why nothing was executed.
    pub status: RwSignal<String>,
    /// Gone once the view is closed.
    latest_job: StoredValue<usize>,
}

/// The numbers of registers to try: from the fewest, or else around the present one.
pub fn register_counts(options: &Options) -> RangeInclusive<u8> {
    let (fewest, most) = options.target.register_counts().into_inner();
    let last = options.regs.saturating_add(1).max(fewest + COLUMNS - 1).min(most);
    last + 1 - COLUMNS..=last
}

impl Sweep {
    pub fn start(app: App, options: Signal<Options>) -> Sweep {
        let sweep = Sweep {
            arguments: RwSignal::default(),
            profile: RwSignal::default(),
            samples: RwSignal::default(),
            status: RwSignal::default(),
            latest_job: StoredValue::new(0),
        };
        let usual = Memo::new(move |_| {
            let unit = app.session.unit.get()?;
            Some(unit.module.functions[unit.function(None).ok()?].params.len())
        });
        Effect::new(move |_| {
            sweep.arguments.set(vec![USUAL_ARGUMENT; usual.get().unwrap_or(0)].join(" "))
        });
        Effect::new(move |_| {
            let (options, arguments) = (options.get(), sweep.arguments.get());
            sweep.latest_job.update_value(|job| *job += 1);
            sweep.profile.set(None);
            let job = Job { sweep, number: sweep.latest_job.get_value(), slice_start: 0.0 };
            let subject = subject(app)?;
            spawn_local(async move { _ = job.run(subject, options, arguments).await });
            Some(())
        });
        sweep
    }
}

struct Job {
    sweep: Sweep,
    number: usize,
    slice_start: f64,
}

impl Job {
    /// Gives nothing if it was cancelled.
    async fn run(mut self, subject: Subject, options: Options, arguments: String) -> Option<()> {
        let profile = self.profile(&subject, &arguments).await?;
        let status =
            profile.as_ref().err().map(|why| format!("Nothing is counted as executed: {why}"));
        let (profile, mut samples, mut shared) = (profile.ok(), Vec::new(), Allocator::default());
        self.sweep.profile.set(profile.clone());
        for regs in register_counts(&options) {
            for (index, allocator) in Algorithm::ALL.into_iter().enumerate() {
                self.breathe(format!("Allocating for {regs} registers…")).await?;
                let options = Options { allocator, regs, choices: Vec::new(), ..options.clone() };
                // An allocator that cannot do with so few registers has no point there.
                let Ok(done) = subject.0.allocate(subject.1, &options, &mut shared) else {
                    continue;
                };
                let executed = profile.as_ref().map(|profile| done.traffic(Some(profile)));
                samples.push(Sample {
                    allocator: index,
                    regs,
                    inserted: done.traffic(None),
                    executed,
                });
            }
        }
        self.sweep.samples.set(samples);
        self.sweep.status.set(status.unwrap_or_default());
        Some(())
    }

    async fn profile(
        &mut self,
        (unit, function): &Subject,
        arguments: &str,
    ) -> Option<Result<Profile, Diagnostic>> {
        let words = arguments.split([' ', ',']).filter(|word| !word.is_empty());
        let mut profiler = unit.profiler(*function, &words.map(String::from).collect::<Vec<_>>());
        loop {
            self.breathe("Running…".into()).await?;
            let outcome = profiler
                .as_mut()
                .map_err(|why| why.clone())
                .and_then(|it| it.advance(STEPS_BETWEEN_CLOCKS));
            if let Some(outcome) = outcome.transpose() {
                return Some(outcome);
            }
        }
    }

    /// Lets the browser draw and take input, if this slice has run its time.
    async fn breathe(&mut self, status: String) -> Option<()> {
        let is_current = |job: &Job| job.sweep.latest_job.try_get_value() == Some(job.number);
        if is_current(self) && js_sys::Date::now() - self.slice_start > SLICE_MS {
            self.sweep.status.set(status);
            pause(0).await;
            self.slice_start = js_sys::Date::now();
        }
        is_current(self).then_some(())
    }
}
