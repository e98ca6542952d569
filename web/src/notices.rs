//! What the student must know before trusting the picture or closing the page.

use leptos::prelude::*;

use crate::app::App;
use crate::state::{Program, Tab};
use crate::widgets::words::button;

const AT_RISK: &str = "This browser cannot keep your text: its storage is too small or is switched off. The text lasts until the page is closed.";
const RESUMED: &str = "This link has no answer in it. The one shown is what you typed here before.";
const LAST_GOOD: &str = "This is the last picture that worked.";

fn action(label: &'static str, press: Box<dyn Fn()>) -> AnyView {
    button("", label.into_any(), press)
}

pub fn banners(app: App) -> AnyView {
    let banner =
        |class, words: String, action| view! { <p class=class role="alert">{words} {action}</p> };
    let refusal = app.refusal.get().map(|why| {
        banner("notice error", why, action("Dismiss", Box::new(move || app.refusal.set(None))))
    });
    let at_risk = app.library.at_risk.get().then(|| {
        let download = move || {
            app.library.save();
            app.library.unsaved().iter().for_each(Program::download);
        };
        banner("notice", AT_RISK.into(), action("Download it", Box::new(download)))
    });
    let resumed = app.is_answer_resumed.get().then(|| {
        let dismiss = Box::new(move || app.is_answer_resumed.set(false));
        banner("notice", RESUMED.into(), action("Dismiss", dismiss))
    });
    (refusal, at_risk, resumed).into_any()
}

/// Floats over the picture, which would otherwise jump at every slip of the finger.
pub fn floating(app: App) -> AnyView {
    let is_working = Memo::new(move |_| app.progress().is_some());
    let words = Memo::new(move |_| match (app.progress(), app.session.problem.get()) {
        (Some(progress), _) => Some(progress.to_string()),
        (None, None) => app.session.is_outdated().then(|| "Allocation was cancelled.".into()),
        _ if app.session.replay().is_none() || app.tab.get() == Tab::Copies => None,
        (None, Some(_)) if app.tab.get() == Tab::Edit => Some(LAST_GOOD.into()),
        (None, Some(problem)) => Some(format!("{LAST_GOOD} Now: {problem}")),
    });
    // The button stays while the words change, or a click could not land on it.
    let way_on = move || match is_working.get() {
        true => Some(action("Cancel", Box::new(move || app.cancel()))),
        false => app
            .session
            .problem
            .read()
            .is_none()
            .then(|| action("Run it", Box::new(move || app.resume()))),
    };
    let is_shown = Memo::new(move |_| words.read().is_some());
    let notice = move || {
        view! {
            <p class="notice floating" class:working=move || is_working.get() role="status">
                <span>{move || words.get()}</span> {way_on}
            </p>
        }
    };
    (move || is_shown.get().then(notice)).into_any()
}
