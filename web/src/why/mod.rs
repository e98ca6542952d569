//! The panel that answers "why?" for the current step.

mod copy;

use leptos::html;
use leptos::prelude::*;
use regscope_trace::{Explanation, Pseudocode, State, Table, Text, WorkList};

pub use copy::{contents as copy_contents, graph as copy_graph};

use crate::app::App;
use crate::course::{practice, what_if};
use crate::viewport::Viewport;
use crate::words::text;

/// The panel's padding, left and right together.
pub const PADDING: f32 = 36.0;

pub fn why(app: App) -> AnyView {
    let panel = NodeRef::<html::Div>::new();
    let viewport = Viewport::new(move || panel.get().map(Into::into));
    let width = Memo::new(move |_| viewport.area.get().width - PADDING);
    view! {
        <div class="why scroller picture" node_ref=panel tabindex="0" aria-label="Why this step">
            {move || app.player.with_state(|state| practice::panel(app, state, width))}
            {move || app.player.with_state(|state| (!state.is_asking).then(|| explain(app, state, width)))}
        </div>
    }
    .into_any()
}

fn explain(app: App, state: State, width: Memo<f32>) -> AnyView {
    let Explanation { kind, heading, sentences, change, notes, candidates, pseudocode, lists } =
        state.explanation();
    let notes = notes.into_iter().map(|note| view! { <li>{text(note)}</li> });
    let copy = state.copy().map(|copy| {
        let program = state.program();
        (copy_graph(program, &copy, width.get()), copy_contents(program, &copy, Some(state.step)))
    });
    view! {
        <header>
            <p class="eyebrow">{format!("Step {} · {kind}", state.step)}</p>
            <h2>{text(heading)}</h2>
        </header>
        <p class="reason">{text(Text::join(sentences, " "))}</p>
        {change.map(before_and_after)}
        {copy}
        {candidates.map(candidate_table)}
        <ul class="notes">{notes.collect_view()}</ul>
        {what_if::section(app, state)}
        {state.register_file().map(register_file)}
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

/// A row of a table in this panel.
pub struct Row {
    pub cells: Vec<Text>,
    pub current: bool,
    /// Where a click goes.
    pub step: Option<usize>,
}

pub fn table(class: &'static str, columns: Vec<Text>, rows: Vec<Row>) -> AnyView {
    let head = columns.into_iter().map(|column| view! { <th scope="col">{text(column)}</th> });
    let row = |Row { cells, current, step }| {
        let cells = cells.into_iter().map(|cell| view! { <td>{text(cell)}</td> });
        let step = step.map(|step| step.to_string());
        view! { <tr class=current.then_some("current") data-step=step>{cells.collect_view()}</tr> }
    };
    view! {
        <div class="table">
            <table class=class>
                <thead><tr>{head.collect_view()}</tr></thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn candidate_table(Table { columns, rows }: Table) -> AnyView {
    let rows =
        rows.into_iter().map(|row| Row { cells: row.cells, current: row.chosen, step: None });
    table("candidates", columns.into_iter().map(Text::from).collect(), rows.collect())
}

fn register_file(file: Table) -> AnyView {
    view! { <section class="register-file"><h3>"Register file"</h3>{candidate_table(file)}</section> }.into_any()
}

pub fn algorithm(Pseudocode { lines, current }: Pseudocode) -> AnyView {
    let line = |(index, &line): (usize, &&'static str)| {
        view! { <li class=(current == Some(index)).then_some("current")>{line}</li> }
    };
    view! {
        <section>
            <h3>"Algorithm"</h3>
            <ol class="pseudocode">{lines.iter().enumerate().map(line).collect_view()}</ol>
        </section>
    }
    .into_any()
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
            <h3>"Work lists"</h3>
            <dl class="work-lists">{lists.into_iter().map(list).collect_view()}</dl>
        </section>
    }
    .into_any()
}
