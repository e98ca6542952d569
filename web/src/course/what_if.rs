//! Another choice at any decision, and what it does to the result.

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_core::{Choice, Figures};
use regscope_trace::{Options, Question, State, Text, count};

use super::{answer_buttons, button, copies, focus_soon};
use crate::app::App;
use crate::why::{Row, table};

/// The alternatives to the state's own decision, and the effect of all choices so far.
pub fn section(app: App, state: State) -> Option<AnyView> {
    if app.player.limit.get().is_some() || app.is_exercise() {
        return None;
    }
    let alternatives = state.question().map(|Question { answers, taken, .. }| {
        let buttons = answer_buttons(app, state.step, answers, (Some(taken), &[]), choose);
        view! { <section class="what-if"><h3>"Try this instead"</h3>{buttons}</section> }
    });
    let has_choices = !state.replay.trace().options.choices.is_empty();
    let link = state.copy_as_text().map(|moves| copies::link(app, moves));
    Some((link, alternatives, has_choices.then(|| comparison(app, state))).into_any())
}

fn choose(app: App, step: usize, choice: Choice) {
    let Some(replay) = app.session.replay() else { return };
    let options = &replay.trace().options;
    if replay.at(step).question().is_some_and(|question| question.taken == choice) {
        return app.course.objection.set(None);
    }
    if options.choices.is_empty() {
        app.course.original.set(Some(replay.figures()));
    }
    change(app, options.choosing(step, Some(choice)), step);
}

/// Runs again with other choices, and shows `step`.
fn change(app: App, options: Options, step: usize) {
    let choice = options.choice_at(step);
    app.player.playing.set(false);
    spawn_local(async move {
        let Some(outcome) = app.attempt(options).await else { return };
        untrack(|| match outcome {
            Ok(replay) => {
                // The steps that a finished practice lists belong to the run that goes.
                app.set_practice(None);
                app.adopt(replay);
                app.player.go_to(step);
            }
            Err(why) => app.course.objection.set(choice.map(|choice| (step, choice, why))),
        });
        focus_soon(".answers");
    });
}

/// Choices that came with an example, a link or a trace have no original beside them yet.
pub fn measure_original(app: App) {
    Effect::new(move |_| {
        let options = app.session.replay()?.trace().options.clone();
        let is_known = app.course.original.read().is_some();
        if is_known || options.choices.is_empty() || untrack(|| app.session.is_stale()) {
            return None;
        }
        spawn_local(async move {
            if let Some(Ok(original)) = app.attempt(options.choosing(0, None)).await {
                app.course.original.set(Some(original.figures()));
            }
        });
        Some(())
    });
}

fn comparison(app: App, state: State) -> AnyView {
    let options = &state.replay.trace().options;
    let numbers =
        |it: Figures| [it.spills as u64, it.reloads as u64, (it.moves + it.swaps) as u64, it.cost];
    let row = |name: &str, cells: [String; 4], current| {
        let cells = [name.into()].into_iter().chain(cells.map(Text::from)).collect();
        Row { cells, current, step: None }
    };
    let (now, before) = (numbers(state.replay.figures()), app.course.original.get().map(numbers));
    let changed = [0, 1, 2, 3].map(|n| match (now[n], before.map_or(now[n], |before| before[n])) {
        (now, before) if now > before => format!("{now} (+{})", now - before),
        (now, before) if now < before => format!("{now} (−{})", before - now),
        (now, _) => now.to_string(),
    });
    let before = before.map(|it| row("Original", it.map(|number| number.to_string()), false));
    let rows = before.into_iter().chain([row("Now", changed, true)]).collect();
    let columns = ["", "Spills", "Reloads", "Moves", "Cost"].map(Text::from).into();

    let [first, last] =
        [options.choices.first(), options.choices.last()].map(|it| it.map_or(0, |it| it.0));
    let back_to = |label: &'static str, step: usize| {
        let options = options.choosing(step, None);
        button("link", label.into_any(), Box::new(move || change(app, options.clone(), step)))
    };
    let all = (first != last).then(|| back_to("Undo all", first));
    let latest = format!("{} at step {last}", if first == last { "Made" } else { "The last is" });
    view! {
        <section class="choices">
            <h3>{format!("With {}", count(options.choices.len(), "choice"))}</h3>
            {table("figures", columns, rows)}
            <p class="actions">
                {back_to("Undo", last)}
                {all}
                {button("link", latest.into_any(), Box::new(move || app.player.go_to(last)))}
            </p>
        </section>
    }
    .into_any()
}
