//! One configuration: its controls, its counts and its allocated program.

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_core::Figure;
use regscope_driver::{Allocated, Profile};
use regscope_trace::{AllocatedLine, Options, Program, Text, allocated_program, count};

use super::sweep::{Sample, Subject, Sweep, subject};
use crate::app::App;
use crate::state::pipeline::{self, Stop};
use crate::widgets::figures::{counts_for, figure_table};
use crate::widgets::lines::{listed, marks_of};
use crate::widgets::setup::Setup;
use crate::widgets::words::paragraph;
use crate::work::{Job, Progress, Work};

/// A longer listing is cut here. The Result tab has all of it.
const MOST_LINES: usize = 300;
const NO_PROGRAM: &str = "A saved trace holds one allocation. Change an option to run it again.";

const ALLOCATING: Progress = Progress::Doing("Allocating");

#[derive(Clone)]
struct Outcome {
    sample: Sample,
    lines: Vec<AllocatedLine>,
    lines_left_out: usize,
}

pub fn side(app: App, setup: Setup, sweep: Sweep) -> AnyView {
    let (work, outcome) = (Work::default(), RwSignal::new(None));
    Effect::new(move |_| {
        let (options, profile) = (setup.options.get(), sweep.profile.get());
        let mut job = work.begin(ALLOCATING);
        let Some(subject) = subject(app) else {
            let why =
                app.session.problem.get().map_or(NO_PROGRAM.into(), |problem| problem.message);
            return outcome.set(Some(Err(why)));
        };
        outcome.set(None);
        spawn_local(async move {
            match allocate(&subject, &options, profile, &mut job).await {
                Ok(done) => outcome.set(Some(Ok(done))),
                Err(Stop::Failed(problem, _)) => outcome.set(Some(Err(problem.message))),
                Err(Stop::Cancelled) => {}
            }
        });
    });
    let content = move || match outcome.get() {
        None => paragraph("empty", ALLOCATING.to_string().into()),
        Some(Err(why)) => paragraph("notice error", Text::from(why)),
        Some(Ok(outcome)) => outcome.view(),
    };
    view! { <section class="side"><div class="controls">{setup.controls()}</div>{content}</section> }.into_any()
}

async fn allocate(
    (unit, function): &Subject,
    options: &Options,
    profile: Option<Profile>,
    job: &mut Job,
) -> Result<Outcome, Stop> {
    let allocated = pipeline::allocate(unit, *function, options, job).await?;
    let Allocated { code, allocation } = &allocated;
    let (function, listing) = (&code.lowered.function, &code.listing());
    job.breathe(ALLOCATING).await.ok_or(Stop::Cancelled)?;
    let mut lines = allocated_program(Program { function, listing }, allocation);
    lines.retain(|line| !line.code.is_empty());
    let lines_left_out = lines.drain(lines.len().min(MOST_LINES)..).count();
    job.breathe(ALLOCATING).await.ok_or(Stop::Cancelled)?;
    Ok(Outcome { sample: Sample::of(&allocated, options, profile.as_ref()), lines, lines_left_out })
}

impl Outcome {
    fn view(self) -> AnyView {
        let Sample { figures, executed, .. } = self.sample;
        let kinds = counts_for(&[figures]);
        let columns: Vec<_> = kinds.iter().map(|&kind| Figure::Count(kind)).collect();
        let mut rows =
            vec![("Inserted", columns.iter().map(|&it| figures.get(it).to_string()).collect())];
        rows.extend(executed.map(|counts| {
            ("Executed", kinds.iter().map(|&kind| counts[kind].to_string()).collect())
        }));
        let totals = [Figure::Slots, Figure::Cost].map(|it| {
            view! { <span title=it.definition()>{it.title()}" "<b>{figures.get(it)}</b></span> }
        });
        let lines = self.lines.into_iter().map(|line| {
            let (class, margin) = marks_of(&line);
            listed(class, margin, line.code, line.comment, None)
        });
        let more = (self.lines_left_out > 0).then(|| {
            let words = count(self.lines_left_out, "more line").into();
            listed(String::new(), "…".into(), Text::default(), words, None)
        });
        view! {
            {figure_table("counts", &columns, rows)}
            <p class="in-all">{totals}</p>
            <div class="scroller" tabindex="0"><ol class="listing">{lines.chain(more).collect_view()}</ol></div>
        }
        .into_any()
    }
}
