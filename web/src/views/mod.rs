//! The tabs, and the views of the allocation that they lead to.

mod assembly;
mod compare;
mod flow;
mod interference;
mod liveness;
pub mod result;
mod timeline;

use std::ops::Range;

use leptos::prelude::*;
use regscope_trace::{State, Target};

use crate::app::App;
use crate::words::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Edit,
    Timeline,
    Flow,
    Liveness,
    Interference,
    Result,
    Assembly,
    Run,
    Compare,
    Copies,
}

impl Tab {
    pub const ALL: [Tab; 10] = [
        Tab::Edit,
        Tab::Timeline,
        Tab::Flow,
        Tab::Liveness,
        Tab::Interference,
        Tab::Result,
        Tab::Assembly,
        Tab::Run,
        Tab::Compare,
        Tab::Copies,
    ];

    /// As links and lessons call it.
    pub fn name(self) -> String {
        self.title().to_ascii_lowercase().replace(' ', "-")
    }

    pub fn named(name: &str) -> Option<Tab> {
        Tab::ALL.into_iter().find(|tab| tab.name() == name)
    }

    /// Whether it shows more than the steps so far.
    pub fn looks_ahead(self) -> bool {
        !matches!(
            self,
            Tab::Edit | Tab::Timeline | Tab::Flow | Tab::Liveness | Tab::Interference | Tab::Copies
        )
    }

    fn title(self) -> &'static str {
        match self {
            Tab::Edit => "Edit",
            Tab::Timeline => "Timeline",
            Tab::Flow => "Control flow",
            Tab::Liveness => "Liveness",
            Tab::Interference => "Interference",
            Tab::Result => "Result",
            Tab::Assembly => "Assembly",
            Tab::Run => "Run",
            Tab::Compare => "Compare",
            Tab::Copies => "Copies",
        }
    }
}

pub fn tabs(app: App) -> AnyView {
    let button = |tab: Tab| {
        let selected = move || (app.tab.get() == tab).to_string();
        let is_moot = move || {
            let target = app.library.program.read().options.target;
            tab == Tab::Assembly && target != Target::X86_64 && app.tab.get() != tab
        };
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
        return crate::course::copies::view(app);
    }
    let exists = Memo::new(move |_| app.session.replay().is_some());
    let is_hidden = Memo::new(move |_| app.hides(tab));
    let picture = move || match tab {
        _ if !exists.get() => view! { <p class="empty">{move || absence(app)}</p> }.into_any(),
        _ if is_hidden.get() => {
            view! { <p class="empty">"This would give the answer away."</p> }.into_any()
        }
        Tab::Edit | Tab::Timeline => timeline::timeline(app),
        Tab::Flow => flow::flow(app),
        Tab::Liveness => liveness::liveness(app),
        Tab::Interference => interference::interference(app),
        Tab::Result => result::result(app),
        Tab::Assembly => assembly::assembly(app),
        Tab::Run | Tab::Copies => crate::course::run::view(app),
        Tab::Compare => compare::compare(app),
    };
    view! {
        <div class="view" role="tabpanel" aria-label=tab.title()>
            {move || fault(app)}
            {picture}
            {move || exists.get().then(|| staleness(app))}
        </div>
    }
    .into_any()
}

/// The instructions to list in a view that is drawn whole. They change only now and then.
fn rows_around(state: State, row: Option<usize>) -> Range<usize> {
    const PAGE: usize = 50;
    let all = state.program().function.insts().len();
    let start =
        ((row.unwrap_or(0) / PAGE).saturating_sub(1) * PAGE).min(all.saturating_sub(3 * PAGE));
    start..all.min(start + 3 * PAGE)
}

fn absence(app: App) -> String {
    match (app.session.progress.get(), app.session.problem.read().is_some()) {
        (Some(progress), _) => progress.to_string(),
        (None, true) => "The picture appears when the error is mended.".into(),
        (None, false) => "The picture appears as you type.".into(),
    }
}

/// Floats over the picture, which would otherwise jump at every slip of the finger.
fn staleness(app: App) -> Option<AnyView> {
    let words = match (app.session.progress.get(), app.session.problem.get()) {
        (Some(progress), _) => progress.to_string(),
        (None, Some(_)) if app.tab.get() == Tab::Edit => {
            "This is the last picture that worked.".into()
        }
        (None, Some(problem)) => format!("This is the last picture that worked. Now: {problem}"),
        (None, None) => return None,
    };
    Some(view! { <p class="notice floating" role="status">{words}</p> }.into_any())
}

fn fault(app: App) -> Option<AnyView> {
    // In an exercise, the answer's own panel says it.
    let replay = app.session.replay().filter(|_| !app.library.program.read().is_exercise)?;
    let message = replay.verdict().err()?.message.clone();
    let view = view! {
        <p class="notice error" role="alert">
            <span>"This allocation is wrong. " {text(message)}</span>
        </p>
    };
    Some(view.into_any())
}
