//! The allocated program as it runs, and beside it the registers and slots.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use regscope_core::{Figure, Loc};
use regscope_driver::{Content, Executable, Execution};
use regscope_trace::{AllocatedLine, Program, State, Text, count};

use super::listing::long_listing;
use crate::app::App;
use crate::widgets::figures::{counts_for, figure_table};
use crate::widgets::lines::marks_of;
use crate::widgets::words::{heading, paragraph, text};

/// Past this many places, only those that are live or were just written are shown.
const MOST_PLACES: usize = 48;
const OUTPUT_LINES: usize = 200;

pub fn view(app: App) -> AnyView {
    let runner = app.runner;
    Effect::new(move |_| {
        let replay = app.session.replay()?;
        let inputs = app.library.program.read_untracked().inputs.clone();
        let typed = inputs.run_arguments.get(&replay.trace().listing.name).cloned();
        untrack(|| runner.load(replay, app.session.unit.get(), typed));
        Some(())
    });
    on_cleanup(move || runner.cancel());
    let current = Memo::new(move |_| runner.execution.read().as_ref().ok()?.line());
    let widths = Memo::new(move |_| {
        let widths = |it: Arc<Executable>| it.lines.iter().map(|line| line.code.len()).collect();
        runner.executable.get().map(widths).unwrap_or_default()
    });
    let in_view = move |_: State, rows: Range<usize>| {
        let Some(executable) = runner.executable.get() else { return Vec::new() };
        let runs = runner.execution.read().as_ref().map(Execution::runs).unwrap_or_default();
        let lines = executable.lines.iter().enumerate().take(rows.end).skip(rows.start);
        let line =
            |(row, line)| line_view(line, runs.get(row).copied(), current.get() == Some(row));
        lines.map(line).collect()
    };
    let label = move || {
        let parameters = runner.executable.get().map(|it| it.parameters()).unwrap_or_default();
        let names: Vec<_> = parameters.into_iter().map(|(name, _)| name).collect();
        if names.is_empty() {
            "No arguments".into()
        } else {
            format!("Arguments: {}", names.join(", "))
        }
    };
    let on_input = move |event| {
        let (Some(replay), typed) = (app.session.replay(), event_target_value(&event)) else {
            return;
        };
        let function = replay.trace().listing.name.clone();
        app.library.change_inputs(|it| _ = it.run_arguments.insert(function, typed.clone()));
        runner.restart(typed);
    };
    let is_needless = move || runner.arguments.read().is_empty() && label() == "No arguments";
    view! {
        <label class="run-arguments">
            <span class="clipped">{label}</span>
            <input spellcheck="false" autocomplete="off" hidden=is_needless prop:value=move || runner.arguments.get() on:input=on_input />
        </label>
        <div class="run view picture">{long_listing(app, widths, current, Box::new(in_view))}</div>
    }
    .into_any()
}

fn line_view(line: &AllocatedLine, runs: Option<u64>, is_next: bool) -> AnyView {
    let (kind, margin) = marks_of(line);
    view! {
        <li class=format!("{kind} {}", if is_next { "current" } else { "" })>
            <span class="runs">{runs.filter(|&runs| runs > 0).map(|runs| format!("{runs}×"))}</span>
            <span class="number">{margin}</span>
            <span class="code">{text(line.code.clone())}</span>
            <span class="comment">{text(line.comment.clone())}</span>
        </li>
    }
    .into_any()
}

pub fn side(app: App) -> AnyView {
    let runner = app.runner;
    let content = move || match (&*runner.execution.read(), runner.executable.get()) {
        (Ok(execution), Some(executable)) => machine(&executable, execution),
        (Err(why), _) if !why.is_empty() => {
            paragraph("verdict wrong", format!("Cannot run: {why}.").into())
        }
        _ => ().into_any(),
    };
    view! { <div class="why scroller picture" tabindex="0" aria-label="The machine">{content}</div> }.into_any()
}

fn machine(executable: &Executable, execution: &Execution) -> AnyView {
    let code = |line: usize| executable.lines[line].code.clone().as_code();
    let (eyebrow, title) = match (execution.outcome(), execution.last_line()) {
        (Some(Ok(Some(result))), _) => ("Finished", format!("It returned {result}").into()),
        (Some(Ok(None)), _) => ("Finished", "It has run to its end".into()),
        (Some(Err(fault)), _) => ("Stopped by an error", fault.message.into()),
        (None, Some(line)) => ("Just ran", code(line)),
        (None, None) => ("Ready", "Nothing has run yet".into()),
    };
    let depth = match execution.depth() {
        0 | 1 => String::new(),
        depth => format!(" · {depth} calls deep"),
    };
    let mut contents = execution.contents();
    let all = contents.len();
    if all > MOST_PLACES {
        contents.retain(|it| it.is_live || it.is_new || it.place.reg().is_some());
    }
    let left_out = (contents.len() < all).then(|| {
        let slots = count(all - contents.len(), "more slot");
        paragraph("muted", format!("And {slots}, with nothing that is still needed.").into())
    });
    let (registers, memory) = contents.into_iter().partition(|it| matches!(it.place, Loc::Reg(_)));
    let program = executable.replay.program();
    let (executed, kinds) = (execution.executed(), counts_for(&[executable.replay.figures()]));
    let (columns, counts): (Vec<_>, _) =
        kinds.into_iter().map(|kind| (Figure::Count(kind), executed[kind].to_string())).unzip();
    let output = execution.output();
    let start = output.rmatch_indices('\n').nth(OUTPUT_LINES).map_or(0, |(at, _)| at + 1);
    let is_cut = start > 0 || execution.has_dropped_output();
    view! {
        {heading(format!("{eyebrow}{depth}"), title)}
        {places("Registers", program, registers)}
        {places("Stack", program, memory)}
        {left_out}
        <section>
            <h3>"Executed so far"</h3>
            {figure_table("executed", &columns, vec![("", counts)])}
        </section>
        <section>
            <h3>{if is_cut { "The end of the output" } else { "Output" }}</h3>
            <div class="output" tabindex="0"><pre>{output[start..].to_owned()}</pre></div>
        </section>
    }
    .into_any()
}

fn places(title: &'static str, program: Program, contents: Vec<Content>) -> Option<AnyView> {
    let place = |Content { place, values, number, is_live, is_new }| {
        let class = if is_new {
            "new"
        } else if is_live {
            ""
        } else {
            "dead"
        };
        let name = Text::join(values.into_iter().map(|value| program.value(value)), "=");
        let tip = number.clone().map(|it| if is_live { it } else { it + ", no longer needed" });
        view! {
            <li class=class title=tip>
                <span>{text(program.loc(place))}" "{text(name)}</span>" "
                <b class="clipped">{number.unwrap_or("–".into())}</b>
            </li>
        }
    };
    let is_any = !contents.is_empty();
    let cells = contents.into_iter().map(place).collect_view();
    is_any.then(|| {
        view! { <section><h3>{title}</h3><ul class="places">{cells}</ul></section> }.into_any()
    })
}
