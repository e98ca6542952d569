//! The parallel-copy playground: any moves, made in three ways side by side.

use leptos::prelude::*;
use leptos::{ev, html};
use regscope_trace::{Method, Playground};

use crate::app::App;
use crate::state::{Copies, SAMPLES};
use crate::widgets::icons::Icon;
use crate::widgets::viewport::Viewport;
use crate::widgets::words::{button, heading, paragraph};
use crate::widgets::{copy, pointer};

const UNSAVED: &str = "This browser will not keep these moves. They last until the page is closed.";

pub fn view(app: App) -> AnyView {
    let copies = app.copies;
    let on_input = move |event| copies.take_typed(event_target_value(&event));
    let sample = move |title: &'static str, text: String| {
        button("pick", title.into_any(), Box::new(move || copies.show(text.clone())))
    };
    let own = move || copies.own().into_iter().rev().map(|set| own_set(copies, set)).collect_view();
    let methods = move || {
        let playground = copies.playground.get()?;
        Some(Method::ALL.map(|method| method_view(copies, &playground, method)))
    };
    let problem = move || copies.problem.get().map(|why| paragraph("verdict wrong", why.into()));
    view! {
        <div class="view" role="tabpanel" aria-label="Copies">
            <div class="playground scroller">
                <div class="moves">
                    <label>
                        <h3>"Moves to make at once"</h3>
                        <textarea rows="6" spellcheck="false" autocapitalize="off" prop:value=move || copies.text.get() on:input=on_input />
                    </label>
                    <div role="alert">{problem} {move || copies.is_at_risk().then(|| paragraph("verdict wrong", UNSAVED.into()))}</div>
                    <p class="muted">"One to a line, as r0 = r1 or r1 -> r0. Names such as s0 are stack slots, and numbers are constants."</p>
                    <div class="answers">
                        {SAMPLES.map(|(title, text)| sample(title, text.into()))}
                    </div>
                    <ul class="own-moves">{own}</ul>
                </div>
                <div class="methods" class:outdated=move || copies.problem.read().is_some()>{methods}</div>
            </div>
        </div>
    }
    .into_any()
}

fn own_set(copies: Copies, (key, text): (String, String)) -> AnyView {
    let (is_shown, brief) = (text == *copies.text.read(), text.trim().replace('\n', "; "));
    let delete = move || {
        if window().confirm_with_message("Delete these moves from this browser?") == Ok(true) {
            copies.delete(&key);
        }
    };
    view! {
        <li>
            <button class="pick" aria-pressed=is_shown.to_string() on:click=move |_| copies.show(text.clone())>
                <span>"Your own"</span>" "<small class="clipped">{brief}</small>
            </button>
            {Icon::Delete.button("Delete these moves", || true, delete)}
        </li>
    }
    .into_any()
}

fn method_view(copies: Copies, playground: &Playground, method: Method) -> AnyView {
    let ordering = playground.order(method);
    let (is_right, verdict) = playground.verdict(&ordering);
    let whole = playground.view(&ordering, ordering.edits.len());
    let (shown, made) = copies.shown.get();
    // A row's step is one of this method's, and not one of the allocator's.
    let on_click = move |event: ev::MouseEvent| {
        event.stop_propagation();
        copies.shown.set((method, pointer::number(&event, "data-step").unwrap_or(0)));
    };
    view! {
        <section class:chosen=shown == method on:click=on_click>
            <header>
                <button aria-pressed=(shown == method).to_string()>{method.title()}</button>
                {paragraph(if is_right { "good" } else { "bad" }, verdict)}
            </header>
            {copy::contents(playground.program(), &whole, (shown == method).then_some(made))}
        </section>
    }
    .into_any()
}

pub fn side(app: App) -> AnyView {
    let (copies, panel) = (app.copies, NodeRef::<html::Div>::new());
    let width = Viewport::of(panel).width();
    let content = move || {
        let (playground, (method, made)) = (copies.playground.get()?, copies.shown.get());
        let ordering = playground.order(method);
        let (title, why) = playground.explain(&ordering, made);
        let graph =
            copy::graph(playground.program(), &playground.view(&ordering, made), width.get());
        Some((heading(method.title().into(), title), paragraph("reason", why), graph))
    };
    view! { <div class="why scroller" node_ref=panel tabindex="0" aria-label="Why this move">{content}</div> }.into_any()
}
