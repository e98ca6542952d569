//! Puts the parts of the page together, and handles the events that any part may raise.

use leptos::ev;
use leptos::prelude::*;
use regscope_trace::State;
use wasm_bindgen::JsCast;

use crate::app::App;
use crate::panels::{exercise, kept_answer, lesson, why};
use crate::state::{Tab, is_embedded};
use crate::widgets::pointer;
use crate::{notices, top_bar, transport, views};

pub fn shell(app: App) -> AnyView {
    pointer::mark_values();
    let asked = |state: State| Some(state.piece(state.asked_piece()?).value.0 as usize);
    pointer::mark_in_view(move || app.player.with_state(asked)?);
    let explanation = Memo::new(move |_| app.player.with_state(|state| state.explanation()));
    let dropping = accept_dropped_files(app);
    let editing = Memo::new(move |_| app.tab.get() == Tab::Edit);
    // The editor stays on the page while it is hidden, to keep its undo history. Beside it is the
    // timeline, so that the effect of each edit shows.
    let beside =
        Memo::new(move |_| Some(app.tab.get()).filter(|_| editing.get() || app.has_own_steps()));
    let side = move || match beside.get() {
        Some(tab @ (Tab::Run | Tab::Copies)) => views::pane(app, views::Pane::Side(tab)),
        Some(_) => views::view(app, Tab::Timeline),
        None => why::why(app, explanation),
    };
    let classes = Memo::new(move |_| classes(app, dropping.get()));
    view! {
        <div class=move || classes.get() on:click=move |event| on_click(app, event)>
            {top_bar::top_bar(app)}
            {move || notices::banners(app)}
            <main
                class:editing=move || editing.get()
                class:stale=move || app.session.is_stale()
                aria-busy=move || (app.progress().is_some() || views::is_fetching()).to_string()
            >
                <section class="panel">
                    {views::tabs(app)}
                    <div class="view" role="tabpanel" hidden=move || !editing.get()>
                        {views::editor(app)}
                    </div>
                    {move || (!editing.get()).then(|| views::view(app, app.tab.get()))}
                </section>
                <aside class="panel">{lesson::panel(app)} {exercise::panel(app)} {kept_answer::panel(app)} {side}</aside>
                {why::announcer(app, explanation)}
                {notices::floating(app)}
            </main>
            {transport::transport(app)}
        </div>
    }
    .into_any()
}

/// The style sheets go by these. With `:has()` they would restyle the whole page at every step.
fn classes(app: App, is_dropping: bool) -> String {
    let modes = [
        ("app", true),
        (" dropping", is_dropping),
        (" embedded", is_embedded()),
        (" presenting", app.room.presenting.get()),
        (" withholding", app.session.conceals() || app.course.practice.read().is_some()),
        (" comparing", app.tab.get() == Tab::Compare && !app.hides(Tab::Compare)),
        (" in-lesson", app.lesson.read().is_some()),
        (" in-exercise", app.is_exercise()),
    ];
    modes.map(|(class, is_on)| if is_on { class } else { "" }).concat()
}

/// Gives whether a file is being dragged over the page.
fn accept_dropped_files(app: App) -> RwSignal<bool> {
    let dropping = RwSignal::new(false);
    window_event_listener(ev::dragover, move |event| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
            dropping.set(true);
        }
    });
    window_event_listener(ev::dragleave, move |_| dropping.set(false));
    window_event_listener(ev::drop, move |event| {
        dropping.set(false);
        if let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) {
            event.prevent_default();
            app.open_file(file);
        }
    });
    dropping
}

fn on_click(app: App, event: ev::MouseEvent) {
    if let Some(step) = pointer::number(&event, "data-step") {
        app.player.go_to(step);
    }
    // What the mouse pressed gives up the focus, so that Space goes on meaning Play.
    let pressed =
        pointer::closest(&event, "button:not([aria-expanded], .popup *), summary, [tabindex]");
    if let Some(pressed) = pressed.filter(|it| event.detail() > 0 && it.class_name() != "term") {
        pressed.unchecked_into::<web_sys::HtmlElement>().blur().ok();
    }
}
