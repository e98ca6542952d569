//! Another choice at any decision, and what it does to the result.

use leptos::prelude::*;
use regscope_core::Figure;
use regscope_trace::{Method, Playground, Question, State, count};

use super::answers::answer_buttons;
use crate::app::App;
use crate::state::Tab;
use crate::state::snapshot::Moves;
use crate::widgets::figures::{counts_for, figure_table};
use crate::widgets::words::button;

/// The alternatives to the state's own decision, and the effect of all choices so far.
pub fn section(app: App, state: State) -> Option<AnyView> {
    if app.course.practice.read().is_some() || app.shows_an_answer() {
        return None;
    }
    let alternatives = state.question().map(|Question { answers, left_out, taken, .. }| {
        let buttons =
            answer_buttons(app, state.step, (answers, left_out), (Some(taken), &[]), App::choose);
        view! { <section class="what-if"><h3>"Try this instead"</h3>{buttons}</section> }
    });
    let has_choices = !state.replay.trace().options.choices.is_empty();
    let link = state.copy_as_text().map(|moves| playground_link(app, moves));
    Some((link, alternatives, has_choices.then(|| comparison(app, state))).into_any())
}

fn comparison(app: App, state: State) -> AnyView {
    let options = &state.replay.trace().options;
    let (now, before) = (state.replay.figures(), app.course.original.get());
    let counts = counts_for(&[now, before.unwrap_or(now)]);
    let columns: Vec<_> = counts.into_iter().map(Figure::Count).chain([Figure::Cost]).collect();
    let changed = |&figure: &Figure| match (now.get(figure), before.unwrap_or(now).get(figure)) {
        (now, before) if now > before => format!("{now} (+{})", now - before),
        (now, before) if now < before => format!("{now} (−{})", before - now),
        (now, _) => now.to_string(),
    };
    let original = before
        .map(|before| ("Original", columns.iter().map(|&it| before.get(it).to_string()).collect()));
    let rows = original.into_iter().chain([("Now", columns.iter().map(changed).collect())]);

    let [first, last] =
        [options.choices.first(), options.choices.last()].map(|it| it.map_or(0, |it| it.0));
    let back_to = |label: &'static str, step: usize| {
        let options = options.choosing(step, None);
        button("link", label.into_any(), Box::new(move || app.choose_anew(options.clone(), step)))
    };
    let all = (first != last).then(|| back_to("Undo all", first));
    let latest = format!("{} at step {last}", if first == last { "Made" } else { "The last is" });
    view! {
        <section class="choices">
            <h3>{format!("With {}", count(options.choices.len(), "choice"))}</h3>
            {figure_table("figures", &columns, rows.collect())}
            <p class="actions">
                {back_to("Undo", last)}
                {all}
                {button("link", latest.into_any(), Box::new(move || app.player.go_to(last)))}
            </p>
        </section>
    }
    .into_any()
}

/// Opens a step's moves in the playground, at the instruction that would do harm if any would.
fn playground_link(app: App, moves: String) -> AnyView {
    let loss = Playground::read(&moves).ok().and_then(|playground| playground.first_loss());
    let label = match loss {
        Some(_) => "Show the naive order going wrong",
        None => "Open these moves in the playground",
    };
    let open = move || {
        let made = loss.unwrap_or(0);
        app.copies.show_moves(Moves { text: moves.clone(), method: Method::Naive, made });
        app.tab.set(Tab::Copies);
    };
    view! { <p class="actions">{button("link", label.into_any(), Box::new(open))}</p> }.into_any()
}
