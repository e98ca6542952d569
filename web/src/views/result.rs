//! The allocated program with its inserted code marked, under its figures and its pressure.

use std::ops::Range;

use leptos::html;
use leptos::prelude::*;
use regscope_core::{Class, EditKind, Id};
use regscope_render::{Rect, pressure_chart};
use regscope_trace::{AllocatedLine, Origin, Replay, State, Text, allocated_program, number};

use crate::app::App;
use crate::style::theme;
use crate::viewport::{Viewport, px};
use crate::words::text;

const LINE_HEIGHT: f32 = 25.0;
const CHART_SIZE: (u32, u32) = (280, 130);
/// Comments line up after code of up to this many characters.
const MOST_CODE_COLUMNS: usize = 34;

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

type DrawRows = Box<dyn Fn(State, Range<usize>) -> Vec<AnyView> + Send + Sync>;

/// Draws only the lines in view, and follows the current one. `widths` has each line's code's.
pub fn long_listing(
    app: App,
    widths: Memo<Vec<usize>>,
    current: Memo<Option<usize>>,
    draw: DrawRows,
) -> AnyView {
    let scroller = NodeRef::<html::Div>::new();
    let viewport = Viewport::new(move || scroller.get().map(Into::into));
    let rows = Memo::new(move |_| {
        let (rows, count) = (viewport.rows(LINE_HEIGHT), widths.read().len());
        rows.start.min(count)..rows.end.min(count)
    });
    let code_width = move || {
        let widest = widths.read().iter().copied().max().unwrap_or(0);
        format!("{}ch", widest.min(MOST_CODE_COLUMNS) + 5)
    };
    viewport.follow(move || {
        let top = (current.get()? as f32 - 1.0) * LINE_HEIGHT;
        Some(Rect::new(0.0, top, 0.0, 4.0 * LINE_HEIGHT))
    });
    view! {
        <div class="scroller" node_ref=scroller tabindex="0">
            <ol
                class="listing"
                style:height=move || px(widths.read().len() as f32 * LINE_HEIGHT)
                style:padding-top=move || px(rows.get().start as f32 * LINE_HEIGHT)
                style=("--code-width", code_width)
            >
                {move || app.player.with_state(|state| draw(state, rows.get()))}
            </ol>
        </div>
    }
    .into_any()
}

/// The class of a line that `step` made.
pub fn time_of(state: State, step: Option<usize>, is_current: bool) -> &'static str {
    match step {
        _ if is_current => "current",
        Some(step) if step > state.step => "future",
        _ => "",
    }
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

pub fn class_and_margin(origin: Origin) -> (&'static str, String) {
    let position = |inst: regscope_core::Inst| number(inst.before()).to_string();
    match origin {
        Origin::Label(inst) => ("label", position(inst)),
        Origin::Inst(inst) => ("", position(inst)),
        Origin::Removed(inst) => ("removed", position(inst)),
        Origin::EdgeLabel(_) => ("label inserted", "+".into()),
        Origin::Inserted(_, EditKind::Spill | EditKind::Reload) => ("inserted memory", "+".into()),
        Origin::EdgeJump(_) | Origin::Inserted(..) => ("inserted", "+".into()),
    }
}

fn line_view(state: State, line: &AllocatedLine, is_current: bool) -> AnyView {
    let (kind, margin) = class_and_margin(line.origin);
    let step = match line.origin {
        Origin::Inserted(index, _) => state.replay.edit_steps().get(index).copied(),
        _ => None,
    };
    let time = time_of(state, step, is_current);
    listed(format!("{kind} {time}"), margin, line.code.clone(), line.comment.clone(), step)
}

/// A line of a listing. `step` is the one that inserted it.
pub fn listed(
    class: String,
    margin: String,
    code: Text,
    comment: Text,
    step: Option<usize>,
) -> AnyView {
    view! {
        <li
            class=class
            data-step=step.map(|step| step.to_string())
            title=step.map(|step| format!("Inserted at step {step}"))
        >
            <span class="number">{margin}</span>
            <span class="code">{text(code)}</span>
            <span class="comment">{text(comment)}</span>
        </li>
    }
    .into_any()
}

fn totals(replay: &Replay) -> AnyView {
    let figures = replay.figures();
    let counts = [
        ("Spills", figures.spills as u64),
        ("Reloads", figures.reloads as u64),
        ("Moves", figures.moves as u64),
        ("Swaps", figures.swaps as u64),
        ("Constants made", figures.constants as u64),
        ("Stack arguments", figures.stack_arguments as u64),
        ("Stack slots", figures.slots as u64),
        ("Cost, ×10 per loop", figures.cost),
    ];
    let count = |(name, count): (&'static str, u64)| {
        view! { <dt>{name}</dt> <dd class=(count == 0).then_some("muted")>{count.to_string()}</dd> }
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
        <section><h3>"Inserted code"</h3><dl>{counts.map(count)}</dl></section>
        {[(Class::Int, "Live integers, by position"), (Class::Float, "Live floats, by position")].map(chart)}
    }
    .into_any()
}
