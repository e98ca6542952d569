//! The allocated program with its inserted code marked, under its figures and its pressure.

use std::ops::Range;

use leptos::prelude::*;
use regscope_core::{Class, Figure, Id};
use regscope_render::pressure_chart;
use regscope_trace::{AllocatedLine, Origin, Replay, State, allocated_program};

use super::listing::long_listing;
use crate::app::App;
use crate::style::theme;
use crate::widgets::lines::{listed, marks_of, time_of};

const CHART_SIZE: (u32, u32) = (280, 130);
pub fn result(app: App) -> AnyView {
    let lines = Memo::new(move |_| {
        let replay = app.session.replay();
        replay.map(|r| allocated_program(r.program(), &r.trace().result)).unwrap_or_default()
    });
    let current =
        Memo::new(move |_| app.player.with_state(|state| line_of(state, &lines.read())).flatten());
    let in_view = move |state: State, rows: Range<usize>| {
        let lines = lines.read();
        rows.map(|row| line_view(state, &lines[row], current.get() == Some(row))).collect()
    };
    let widths = Memo::new(move |_| lines.read().iter().map(|line| line.code.len()).collect());
    view! {
        <div class="result picture">
            {long_listing(app, widths, current, Box::new(in_view))}
            <div class="totals">{move || app.session.replay().map(|replay| totals(&replay))}</div>
        </div>
    }
    .into_any()
}

/// The line that a step inserted, or else the instruction that it is about.
fn line_of(state: State, lines: &[AllocatedLine]) -> Option<usize> {
    let edit = state.replay.edit_steps().binary_search(&state.step).ok();
    let row = state.focus_row()?;
    lines.iter().position(|line| match line.origin {
        Origin::Inserted(index, _) => edit == Some(index),
        Origin::Label(inst) | Origin::Inst(inst) | Origin::Removed(inst) => {
            edit.is_none() && inst.index() == row
        }
        Origin::EdgeLabel(_) | Origin::EdgeJump(_) => false,
    })
}

fn line_view(state: State, line: &AllocatedLine, is_current: bool) -> AnyView {
    let (kind, margin) = marks_of(line);
    let step = match line.origin {
        Origin::Inserted(index, _) => state.replay.edit_steps().get(index).copied(),
        _ => None,
    };
    let time = time_of(state, step, is_current);
    listed(format!("{kind} {time}"), margin, line.code.clone(), line.comment.clone(), step)
}

fn totals(replay: &Replay) -> AnyView {
    let figures = replay.figures();
    let count = |figure: Figure| {
        let count = figures.get(figure);
        view! {
            <dt title=figure.definition()>{figure.title()}</dt>
            <dd class=(count == 0).then_some("muted")>{count.to_string()}</dd>
        }
    };
    let chart = |(class, title): (Class, &'static str)| {
        let is_used = replay.program().function.values().iter().any(|value| value.class == class);
        is_used.then(|| {
            let chart = pressure_chart::svg(replay, class, CHART_SIZE, theme());
            view! { <figure><h3>{title}</h3><div role="img" aria-label=title inner_html=chart /></figure> }
        })
    };
    let verdict = replay.verdict().is_ok().then(|| {
        view! {
            <p><b class="good">"✓ Checked. "</b> "On every path, each instruction reads the value it should."</p>
        }
    });
    view! {
        {verdict}
        <section>
            <h3>"Inserted code"</h3>
            <dl>{Figure::all().map(count).collect_view()}</dl>
            <small class="muted">"Cost: "{Figure::Cost.definition().to_lowercase()}"."</small>
        </section>
        {[(Class::Int, "Live integers, by position"), (Class::Float, "Live floats, by position")].map(chart)}
    }
    .into_any()
}
