//! Puts the parts of the page together, and handles the events that any part may raise.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::app::App;
use crate::views::{self, Tab};
use crate::{answer, editor, lesson, pointer, room, share, top_bar, transport, why};

pub fn shell(app: App) -> AnyView {
    pointer::mark_values();
    crate::course::what_if::measure_original(app);
    let dropping = accept_dropped_files(app);
    let editing = Memo::new(move |_| app.tab.get() == Tab::Edit);
    let on_click = move |event: ev::MouseEvent| {
        if let Some(step) = pointer::number(&event, "data-step") {
            app.player.go_to(step);
        }
        // What the mouse pressed gives up the focus, so that Space goes on meaning Play.
        let pressed =
            pointer::closest(&event, "button:not([aria-expanded], .popup *), summary, [tabindex]");
        if let Some(pressed) = pressed.filter(|it| event.detail() > 0 && it.class_name() != "term")
        {
            pressed.unchecked_into::<web_sys::HtmlElement>().blur().ok();
        }
    };
    // The editor stays on the page while it is hidden, to keep its undo history. Beside it is the
    // timeline, so that the effect of each edit shows.
    let beside =
        Memo::new(move |_| Some(app.tab.get()).filter(|_| editing.get() || app.has_own_steps()));
    let side = move || match beside.get() {
        Some(Tab::Run) => crate::course::run::side(app),
        Some(Tab::Copies) => crate::course::copies::side(app),
        Some(_) => views::view(app, Tab::Timeline),
        None => why::why(app),
    };
    let classes = move || {
        let modes = [
            ("app", true),
            (" dropping", dropping.get()),
            (" embedded", share::is_embedded()),
            (" presenting", app.room.presenting.get()),
            (" concealing", app.session.conceals()),
        ];
        modes.map(|(class, is_on)| if is_on { class } else { "" }).concat()
    };
    view! {
        <div class=classes on:click=on_click>
            {top_bar::top_bar(app)}
            {move || notices(app)}
            <main
                class:editing=move || editing.get()
                class:stale=move || app.session.is_stale()
                aria-busy=move || app.session.progress.read().is_some().to_string()
            >
                <section class="panel">
                    {views::tabs(app)}
                    <div class="view" role="tabpanel" hidden=move || !editing.get()>
                        {editor::editor(app)}
                    </div>
                    {move || (!editing.get()).then(|| views::view(app, app.tab.get()))}
                </section>
                <aside class="panel">{lesson::panel(app)} {answer::panel(app)} {side}</aside>
                {room::announcer(app)}
            </main>
            {transport::transport(app)}
        </div>
    }
    .into_any()
}

fn notices(app: App) -> AnyView {
    let refusal = app.refusal.get().map(|why| {
        view! {
            <p class="notice error" role="alert">
                {why}
                <button on:click=move |_| app.refusal.set(None)>"Dismiss"</button>
            </p>
        }
    });
    let at_risk = app.library.at_risk.get().then(|| {
        view! {
            <p class="notice" role="alert">
                "This browser has no room to keep your text. It lasts until the page is closed."
                <button on:click=move |_| top_bar::download_program(app)>"Download it"</button>
            </p>
        }
    });
    (refusal, at_risk).into_any()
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
