//! Another choice at any decision, and what it does to the result.

use leptos::prelude::*;
use regscope_core::Figures;
use regscope_trace::{Method, Playground, Question, State, Text, count};

use super::answers::answer_buttons;
use crate::app::App;
use crate::state::Tab;
use crate::widgets::table::{Row, table};
use crate::widgets::words::button;

/// The alternatives to the state's own decision, and the effect of all choices so far.
pub fn section(app: App, state: State) -> Option<AnyView> {
    if app.player.limit.get().is_some() || app.is_exercise() {
        return None;
    }
    let alternatives = state.question().map(|Question { answers, taken, .. }| {
        let buttons = answer_buttons(app, state.step, answers, (Some(taken), &[]), App::choose);
        view! { <section class="what-if"><h3>"Try this instead"</h3>{buttons}</section> }
    });
    let has_choices = !state.replay.trace().options.choices.is_empty();
    let link = state.copy_as_text().map(|moves| playground_link(app, moves));
    Some((link, alternatives, has_choices.then(|| comparison(app, state))).into_any())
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
        button("link", label.into_any(), Box::new(move || app.choose_anew(options.clone(), step)))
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

/// Opens a step's moves in the playground, at the instruction that would do harm if any would.
fn playground_link(app: App, moves: String) -> AnyView {
    let loss = Playground::read(&moves).ok().and_then(|playground| playground.first_loss());
    let label = match loss {
        Some(_) => "Show the naive order going wrong",
        None => "Open these moves in the playground",
    };
    let open = move || {
        app.copies.show(moves.clone());
        app.copies.shown.set((Method::Naive, loss.unwrap_or(0)));
        app.tab.set(Tab::Copies);
    };
    view! { <p class="actions">{button("link", label.into_any(), Box::new(open))}</p> }.into_any()
}
