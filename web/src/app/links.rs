//! Links: the page's state in an address. `scripts/share.js` packs and unpacks it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::opening::OPENING;
use super::{App, Arrival};
use crate::files::settled;
use crate::state::{Program, Tab};

#[wasm_bindgen(module = "/scripts/share.js")]
extern "C" {
    #[wasm_bindgen(js_name = readLink)]
    fn read_link() -> js_sys::Promise;
    #[wasm_bindgen(js_name = mostStateBytes)]
    fn most_state_bytes() -> usize;
    #[wasm_bindgen(js_name = openInFullPage)]
    fn open_in_full_page(state: &str);
    #[wasm_bindgen(js_name = shareDialog)]
    fn share_dialog(title: &str, state: Option<String>, exercise: Option<String>);
}

/// Links are printed in course notes, so every later release must read this. Fields may be added
/// with defaults; any other change needs a new version in `scripts/share.js`.
#[derive(Serialize, Deserialize)]
struct Link {
    program: Program,
    view: String,
    /// Any past the last means the last.
    step: usize,
}

impl Link {
    fn of(app: App) -> Link {
        let (program, view) = (app.library.program.get(), app.tab.get().name());
        Link { program, view, step: app.player.step() }
    }

    fn into_exercise(mut self) -> Link {
        self.program.answer.clear();
        self.program.is_exercise = true;
        Link { view: Tab::Timeline.name(), step: u32::MAX as usize, ..self }
    }

    fn json(&self) -> String {
        serde_json::to_string(self).expect("a link is plain data")
    }
}

impl App {
    /// Opens the link in the address, now and whenever it changes.
    pub(super) fn follow_links(self) {
        window_event_listener(leptos::ev::hashchange, move |_| self.open_link(|_| {}));
        self.open_link(App::run_opened);
    }

    /// `otherwise` runs if there is no link that opens.
    fn open_link(self, otherwise: fn(App)) {
        let job = self.opening.begin(OPENING);
        spawn_local(async move {
            let state = settled(read_link()).await.map(|state| state.as_string()).transpose();
            let link = state.filter(|_| job.is_current()).map(|json| {
                serde_json::from_str::<Link>(&json?).map_err(|why| format!("it is damaged: {why}."))
            });
            untrack(|| match link {
                Some(Ok(Link { program, view, step })) => {
                    self.refusal.set(None);
                    self.lesson.set(None);
                    self.visit(program, Tab::named(&view), Arrival::Step(step));
                }
                Some(Err(why)) => {
                    self.refusal.set(Some(format!("Cannot open this link: {why}")));
                    otherwise(self);
                }
                None => otherwise(self),
            });
        });
    }

    pub fn share(self) {
        let program = self.library.program.read();
        let link = (program.text.len() <= most_state_bytes()).then(|| Link::of(self));
        let state = link.as_ref().map(Link::json);
        share_dialog(&program.title, state, link.map(|link| link.into_exercise().json()));
    }

    /// The way out of a frame.
    pub fn open_in_full_page(self) {
        open_in_full_page(&Link::of(self).json());
    }
}
