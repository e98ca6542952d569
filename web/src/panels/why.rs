//! The panel that answers "why?" for the current step.

use leptos::html;
use leptos::prelude::*;
use regscope_trace::{Explanation, State, Table, Text, WorkList};

use super::pseudocode::algorithm;
use super::{practice, what_if};
use crate::app::App;
use crate::widgets::copy;
use crate::widgets::table::{Row, table};
use crate::widgets::viewport::Viewport;
use crate::widgets::words::{heading, text};

/// `explanation` is the current step's.
pub fn why(app: App, explanation: Memo<Option<Explanation>>) -> AnyView {
    let panel = NodeRef::<html::Div>::new();
    let width = Viewport::of(panel).width();
    let reasons = move |state: State| {
        Some(explain(app, state, explanation.get().filter(|_| !state.is_asking)?, width))
    };
    view! {
        <div class="why scroller picture" node_ref=panel tabindex="0" aria-label="Why this step">
            {move || app.player.with_state(|state| practice::panel(app, state, width))}
            {move || app.player.with_state(reasons)}
        </div>
    }
    .into_any()
}

/// Has each step read aloud, unless the steps come faster than speech.
pub fn announcer(app: App, explanation: Memo<Option<Explanation>>) -> AnyView {
    let sentence = move |state: State| {
        let asked = state.is_asking.then(|| state.replay.at(state.step + 1).question()).flatten();
        if let Some(question) = asked {
            return format!("{} {}", question.prompt, Text::join(question.givens, " "));
        }
        let why = explanation.get().unwrap_or_default();
        format!("Step {}. {}. {}", state.step, why.heading, Text::join(why.sentences, " "))
    };
    let words = move || {
        let is_racing = app.player.playing.get() && app.player.speed.get() > 1;
        if is_racing { None } else { app.player.with_state(sentence) }
    };
    view! { <p class="unseen" aria-live="polite" aria-atomic="true">{words}</p> }.into_any()
}

fn explain(app: App, state: State, why: Explanation, width: Memo<f32>) -> AnyView {
    let Explanation {
        kind,
        heading: title,
        sentences,
        change,
        notes,
        candidates,
        pseudocode,
        lists,
    } = why;
    let notes = notes.into_iter().map(|note| view! { <li>{text(note)}</li> });
    let copy = state.copy().map(|copy| {
        let program = state.program();
        (copy::graph(program, &copy, width.get()), copy::contents(program, &copy, Some(state.step)))
    });
    view! {
        {heading(format!("Step {} · {kind}", state.step), title)}
        <p class="reason">{text(Text::join(sentences, " "))}</p>
        {change.map(before_and_after)}
        {copy}
        {candidates.map(|it| titled("weighed", "Weighed before this step", it))}
        <ul class="notes">{notes.collect_view()}</ul>
        {what_if::section(app, state)}
        {state.register_file().map(|it| titled("register-file", "Register file after this step", it))}
        {algorithm(pseudocode)}
        {(!lists.is_empty()).then(|| work_lists(lists))}
    }
    .into_any()
}

fn before_and_after([before, after]: [Vec<Text>; 2]) -> AnyView {
    let side = |(title, lines): (&'static str, Vec<Text>)| {
        let lines = lines.into_iter().map(|line| view! { <li>{text(line)}</li> });
        view! { <section><h3>{title}</h3><ol>{lines.collect_view()}</ol></section> }
    };
    view! { <div class="change">{[("Before", before), ("After", after)].map(side)}</div> }
        .into_any()
}

fn titled(class: &'static str, title: &'static str, Table { columns, rows }: Table) -> AnyView {
    let rows =
        rows.into_iter().map(|row| Row { cells: row.cells, current: row.chosen, step: None });
    let table = table("candidates", columns.into_iter().map(Text::from).collect(), rows.collect());
    view! { <section class=class><h3>{title}</h3>{table}</section> }.into_any()
}

fn work_lists(lists: Vec<WorkList>) -> AnyView {
    let list = |WorkList { name, items, more }| {
        let remark = match more {
            0 => items.is_empty().then(|| "none".to_owned()),
            more => Some(format!("and {more} more")),
        };
        let chips = items.into_iter().map(|item| view! { <span class="chip">{text(item)}</span> });
        view! { <dt>{name}</dt> <dd>{chips.collect_view()} {remark}</dd> }
    };
    view! {
        <section>
            <h3>"Work lists after this step"</h3>
            <dl class="work-lists">{lists.into_iter().map(list).collect_view()}</dl>
        </section>
    }
    .into_any()
}
