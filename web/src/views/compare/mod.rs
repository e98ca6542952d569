//! Two configurations side by side, over charts of every allocator at every number of registers.

mod charts;
mod sweep;

use std::sync::Arc;

use leptos::prelude::*;
use regscope_core::{Algorithm, Allocator};
use regscope_driver::{Profile, Unit};
use regscope_trace::{Options, Program, Text, allocated_program, count};

use super::result::{class_and_margin, listed};
use crate::app::App;
use crate::top_bar::Setup;
use crate::why::{Row, table};
use sweep::Sweep;

/// A longer listing is cut here. The Result tab has all of it.
const MOST_LINES: usize = 300;
const NO_PROGRAM: &str = "A saved trace holds one allocation. Change an option to run it again.";

/// The program, and the index of the function that is being allocated.
type Subject = (Arc<Unit>, usize);

fn subject(app: App) -> Option<Subject> {
    let unit = app.session.unit.get()?;
    let function = unit.function(Some(&app.session.function.read())).ok()?;
    Some((unit, function))
}

pub fn compare(app: App) -> AnyView {
    let own = app.setup();
    let rival = Setup {
        options: Signal::derive(move || {
            let own = Options { choices: Vec::new(), ..own.options.get() };
            let allocator =
                if own.allocator.colours() { Algorithm::LinearScan } else { Algorithm::Iterated };
            app.rival
                .get()
                .filter(|rival| rival.target == own.target)
                .unwrap_or(Options { allocator, ..own })
        }),
        set: Callback::new(move |options| app.rival.set(Some(options))),
    };
    let sweep = Sweep::start(app, own.options);
    let side = move |setup: Setup| {
        let outcome = move || match subject(app) {
            Some(subject) => outcome(&subject, &setup.options.get(), sweep.profile.read().as_ref()),
            None => view! { <p class="empty">{NO_PROGRAM}</p> }.into_any(),
        };
        view! { <section class="side"><div class="controls">{setup.controls()}</div>{outcome}</section> }.into_any()
    };
    view! {
        <div class="compare scroller picture" tabindex="0">
            {side(own)}
            {side(rival)}
            {charts::charts(sweep, own.options)}
        </div>
    }
    .into_any()
}

fn outcome((unit, function): &Subject, options: &Options, profile: Option<&Profile>) -> AnyView {
    let allocated = match unit.allocate(*function, options, &mut Allocator::default()) {
        Ok(allocated) => allocated,
        Err(problem) => return view! { <p class="notice error">{problem.message}</p> }.into_any(),
    };
    let figures = allocated.report().figures;
    let row = |name: &str, profile| {
        let traffic = allocated.traffic(profile);
        let counts = [traffic.spills, traffic.reloads, traffic.moves]
            .map(|count| Text::from(count.to_string()));
        Row { cells: [name.into()].into_iter().chain(counts).collect(), current: false, step: None }
    };
    let rows =
        [row("Inserted", None)].into_iter().chain(profile.map(|it| row("Executed", Some(it))));
    let corner = format!("Cost {}, {}", figures.cost, count(figures.slots, "slot"));
    let columns = [&corner, "Spills", "Reloads", "Moves"].map(Text::from);

    let program =
        Program { function: &allocated.code.lowered.function, listing: &allocated.code.listing() };
    let mut lines = allocated_program(program, &allocated.allocation);
    lines.retain(|line| !line.code.is_empty());
    let more = lines.len().saturating_sub(MOST_LINES);
    let lines = lines.into_iter().take(MOST_LINES).map(|line| {
        let (class, margin) = class_and_margin(line.origin);
        listed(class.into(), margin, line.code, line.comment, None)
    });
    let more = (more > 0).then(|| {
        listed(String::new(), "…".into(), Text::default(), count(more, "more line").into(), None)
    });
    view! {
        {table("counts", columns.into(), rows.collect())}
        <div class="scroller" tabindex="0"><ol class="listing">{lines.chain(more).collect_view()}</ol></div>
    }
    .into_any()
}
