//! The views that the tabs lead to.

mod assembly;
mod compare;
mod copies;
mod editor;
mod fetched;
mod flow;
mod interference;
mod listing;
mod liveness;
mod result;
mod run;
mod timeline;

use leptos::prelude::*;

pub use editor::editor;
pub use fetched::{Pane, is_fetching, pane};

use crate::app::App;
use crate::panels::exercise;
use crate::state::Tab;

pub fn tabs(app: App) -> AnyView {
    let button = |tab: Tab| {
        let selected = move || (app.tab.get() == tab).to_string();
        let is_moot = move || !app.tabs().contains(&tab);
        view! {
            <button role="tab" hidden=is_moot aria-selected=selected on:click=move |_| app.tab.set(tab)>
                {tab.title()}
            </button>
        }
    };
    let bar = NodeRef::<leptos::html::Div>::new();
    // On a phone, a key, a link or a lesson may choose a tab that is out of sight.
    Effect::new(move |_| {
        let (bar, chosen) = (bar.get()?, app.tab.get());
        let last = Tab::ALL.len() as i32 - 1;
        let index = Tab::ALL.iter().position(|&tab| tab == chosen)? as i32;
        bar.set_scroll_left((bar.scroll_width() - bar.client_width()) * index / last);
        Some(())
    });
    view! { <div class="tabs" role="tablist" node_ref=bar>{Tab::ALL.map(button)}</div> }.into_any()
}

/// A picture of the current replay, under whatever must be known before trusting it.
pub fn view(app: App, tab: Tab) -> AnyView {
    if tab == Tab::Copies {
        return pane(app, Pane::View(tab));
    }
    let exists = Memo::new(move |_| app.session.replay().is_some());
    let is_hidden = Memo::new(move |_| app.hides(tab));
    let picture = move || match tab {
        _ if !exists.get() => view! { <p class="empty">{move || absence(app)}</p> }.into_any(),
        _ if is_hidden.get() => {
            view! { <p class="empty">"This would give the answer away."</p> }.into_any()
        }
        Tab::Edit | Tab::Timeline => timeline::timeline(app),
        _ => pane(app, Pane::View(tab)),
    };
    view! {
        <div class="view" role="tabpanel" aria-label=tab.title()>
            {move || fault(app)}
            {picture}
        </div>
    }
    .into_any()
}

fn absence(app: App) -> &'static str {
    match (app.session.is_outdated(), app.session.problem.read().is_some()) {
        _ if app.session.work.progress().or(app.opening.progress()).is_some() => "",
        (_, true) => "The picture appears when the error is mended.",
        (true, false) => "There is no picture yet.",
        (false, false) => "The picture appears as you type.",
    }
}

fn fault(app: App) -> Option<AnyView> {
    // In an exercise, the answer's own panel says it.
    let replay = app.session.replay().filter(|_| !app.library.program.read().is_exercise)?;
    replay.verdict().err()?;
    let view = view! {
        <div class="notice error" role="alert">
            <div>"This allocation is wrong." {exercise::findings(replay.findings())}</div>
        </div>
    };
    Some(view.into_any())
}
