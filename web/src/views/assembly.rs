//! The x86-64 assembly beside the source, each line linked to its values and to its step.

use std::ops::Range;

use leptos::prelude::*;
use regscope_core::Id;
use regscope_driver::{AssemblyLine, Cause, assembly as assemble};
use regscope_trace::{Origin, Replay, State, Text};

use super::listing::long_listing;
use crate::app::App;
use crate::widgets::lines::{class_and_margin, time_of};
use crate::widgets::words::text;

pub fn assembly(app: App) -> AnyView {
    let lines = Memo::new(move |_| {
        let (replay, unit) = (app.session.replay(), app.session.unit.get_untracked());
        replay.and_then(|replay| assemble(&replay, unit.as_deref())).unwrap_or_default()
    });
    let current =
        Memo::new(move |_| app.player.with_state(|state| line_of(state, &lines.read())).flatten());
    let in_view = move |state: State, rows: Range<usize>| {
        let lines = lines.read();
        let shown = rows.map(|row| line_view(state, &lines[..=row], current.get() == Some(row)));
        shown.collect()
    };
    let widths = Memo::new(move |_| lines.read().iter().map(|line| line.code.len()).collect());
    let is_empty = Memo::new(move |_| lines.read().is_empty());
    let content = move || match is_empty.get() {
        true => view! { <p class="empty">"Choose x86-64 as the machine to see its assembly."</p> }
            .into_any(),
        false => long_listing(app, widths, current, Box::new(in_view)),
    };
    view! { <div class="result assembly picture">{content}</div> }.into_any()
}

/// The line that a step inserted, or else the first of the instruction that it is about.
fn line_of(state: State, lines: &[AssemblyLine]) -> Option<usize> {
    let (edit, row) =
        (state.replay.edit_steps().binary_search(&state.step).ok(), state.focus_row()?);
    lines.iter().position(|line| match line.cause {
        Cause::Edit(index) => edit == Some(index),
        Cause::Inst(inst) => edit.is_none() && inst.index() == row,
        Cause::Frame => false,
    })
}

/// The start of the source that a line comes from.
fn quote<'a>(replay: &'a Replay, line: &AssemblyLine) -> Option<&'a str> {
    let trace = replay.trace();
    let [start, end] = trace.listing.insts[line.inst(replay)?].span;
    trace.source.text[start as usize..end as usize].lines().next()
}

/// The last of `lines`, with only what the one before it has not said already.
fn line_view(state: State, lines: &[AssemblyLine], is_current: bool) -> AnyView {
    let (replay, line) = (state.replay, &lines[lines.len() - 1]);
    let before = lines.len().checked_sub(2).map(|row| &lines[row]);
    let is_new = before.is_none_or(|before| before.cause != line.cause);
    let source = quote(replay, line).filter(|&quoted| {
        before
            .and_then(|before| quote(replay, before))
            .is_none_or(|said| !std::ptr::eq(said, quoted))
    });
    let (kind, margin) = match line.cause {
        Cause::Frame => ("frame", String::new()),
        Cause::Inst(inst) if line.is_label => class_and_margin(Origin::Label(inst)),
        Cause::Inst(inst) => class_and_margin(Origin::Inst(inst)),
        Cause::Edit(index) => {
            class_and_margin(Origin::Inserted(index, replay.trace().result.edits[index].kind()))
        }
    };
    let step = line.step(replay);
    let comment = if is_new { line.comment(replay) } else { Text::default() };
    view! {
        <li
            class=format!("{kind} {}", time_of(state, line.settled_at(replay), is_current))
            data-step=step.map(|step| step.to_string())
            title=step.map(|step| format!("Decided at step {step}"))
        >
            <span class="source clipped">{source.map(String::from)}</span>
            <span class="number">{is_new.then_some(margin)}</span>
            <span class="code">{text(line.code.clone())}</span>
            <span class="comment">{text(comment)}</span>
        </li>
    }
    .into_any()
}
