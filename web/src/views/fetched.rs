//! Every view but the editor and the timeline. They are fetched together, when one is first shown.

use std::sync::LazyLock;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{assembly, compare, copies, flow, interference, liveness, result, run};
use crate::app::App;
use crate::lazy::{UNFETCHED, Unfetched, in_part};
use crate::state::Tab;
use crate::widgets::words::button;

#[derive(Clone, Copy)]
pub enum Pane {
    View(Tab),
    /// The right panel of a view that has steps of its own.
    Side(Tab),
}

type Draw = fn(App, Pane) -> AnyView;

#[derive(Clone, Copy)]
enum Stage {
    Unasked,
    Fetching,
    Done(Result<Draw, Unfetched>),
}

static STAGE: LazyLock<ArcRwSignal<Stage>> = LazyLock::new(|| ArcRwSignal::new(Stage::Unasked));

in_part!(
    views,
    fn fetch_draw() -> Draw {
        draw
    }
);

fn draw(app: App, pane: Pane) -> AnyView {
    match pane {
        Pane::View(Tab::Flow) => flow::flow(app),
        Pane::View(Tab::Liveness) => liveness::liveness(app),
        Pane::View(Tab::Interference) => interference::interference(app),
        Pane::View(Tab::Result) => result::result(app),
        Pane::View(Tab::Assembly) => assembly::assembly(app),
        Pane::View(Tab::Run) => run::view(app),
        Pane::View(Tab::Compare) => compare::compare(app),
        Pane::View(Tab::Copies) => copies::view(app),
        Pane::Side(Tab::Run) => run::side(app),
        Pane::Side(Tab::Copies) => copies::side(app),
        Pane::View(Tab::Edit | Tab::Timeline) | Pane::Side(_) => ().into_any(),
    }
}

pub fn is_fetching() -> bool {
    matches!(STAGE.get(), Stage::Fetching)
}

pub fn pane(app: App, pane: Pane) -> AnyView {
    fetch();
    let content = move || match (STAGE.get(), pane) {
        (Stage::Done(Ok(draw)), _) => draw(app, pane),
        (_, Pane::Side(_)) => ().into_any(),
        (Stage::Done(Err(Unfetched)), _) => {
            let again = button("link", "Try again".into_any(), Box::new(fetch));
            let words = format!("Cannot show this view: {UNFETCHED}. ");
            view! { <p class="empty" role="alert"><span>{words}{again}</span></p> }.into_any()
        }
        _ => view! { <p class="empty">"Fetching this view…"</p> }.into_any(),
    };
    content.into_any()
}

fn fetch() {
    if matches!(STAGE.get_untracked(), Stage::Unasked | Stage::Done(Err(Unfetched))) {
        STAGE.set(Stage::Fetching);
        spawn_local(async { STAGE.set(Stage::Done(fetch_draw().await)) });
    }
}
