//! The top bar: what to allocate and how, the running totals, and files in and out.

mod display;
mod export;
mod learn;
mod pickers;

use leptos::html;
use leptos::prelude::*;
use regscope_trace::{LandmarkKind, State, count, summary};

use crate::app::App;
use crate::widgets::icons::Icon;

pub fn top_bar(app: App) -> AnyView {
    let is_exercise = Memo::new(move |_| app.is_exercise());
    let controls = move || untrack(|| (pickers::functions(app), app.setup().controls()).into_any());
    view! {
        <header class="top-bar">
            <h1><img src="icon.svg" alt="" width="22" height="22" />"regscope"</h1>
            {pickers::programs(app)}
            {move || if is_exercise.get() { fixed_terms(app) } else { controls() }}
            <p class="summary clipped">
                {move || app.player.with_state(standing).filter(|_| !app.session.is_stale())}
            </p>
            {learn::learn_menu(app)}
            {open_button(app)}
            {export::export_menu(app)}
            <div class="control group">{Icon::Link.button("Share", || true, move || app.share())}</div>
            {display::display_menu(app.room)}
        </header>
    }
    .into_any()
}

/// Stands in for the controls while an exercise is being answered.
fn fixed_terms(app: App) -> AnyView {
    let registers = move || count(app.library.program.read().options.regs.into(), "register");
    view! { <output class="control setting" title="An exercise fixes this">{registers}</output> }
        .into_any()
}

/// The spills so far or, at the last step, all that was inserted and the checker's verdict.
fn standing(state: State) -> AnyView {
    if !state.is_last() {
        let spills = Some(state.count(LandmarkKind::Spill)).filter(|&spills| spills > 0);
        return spills.map(|spills| count(spills, "spill decision") + " so far").into_any();
    }
    let (class, verdict) = match state.replay.verdict() {
        Ok(()) => ("good", "✓ checked"),
        Err(_) if state.replay.trace().given.is_some() => {
            return view! { <span class="bad">"✗ wrong"</span> }.into_any();
        }
        Err(_) => ("bad", "✗ fails the checker"),
    };
    view! { {summary(state.replay.figures())} " · " <span class=class>{verdict}</span> }.into_any()
}

fn open_button(app: App) -> AnyView {
    let input = NodeRef::<html::Input>::new();
    let on_change = move |_| {
        let Some(input) = input.get() else { return };
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            app.open_file(file);
        }
        // So that choosing the same file again is a change too.
        input.set_value("");
    };
    view! {
        <input type="file" hidden node_ref=input on:change=on_change />
        <button
            class="control"
            title="Open a program, a trace or a lesson"
            on:click=move |_| input.get().into_iter().for_each(|input| input.click())
        >
            {Icon::Open.view()}
            <span class="roomy">"Open"</span>
        </button>
    }
    .into_any()
}
