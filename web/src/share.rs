//! Links: the page's state in an address. `scripts/share.js` packs and unpacks it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::app::{App, Arrival};
use crate::icons::Icon;
use crate::library::Program;
use crate::views::Tab;

#[wasm_bindgen(module = "/scripts/share.js")]
extern "C" {
    #[wasm_bindgen(js_name = readLink)]
    fn read_link() -> js_sys::Promise;
    #[wasm_bindgen(js_name = forgetLink)]
    pub fn forget_link();
    #[wasm_bindgen(js_name = isEmbedded)]
    pub fn is_embedded() -> bool;
    #[wasm_bindgen(js_name = openInFullPage)]
    fn open_in_full_page(state: &str);
    #[wasm_bindgen(js_name = shareDialog)]
    fn share_dialog(title: &str, state: &str, exercise: &str);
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

/// Opens the link in the address, now and whenever it changes. `otherwise` runs if there is none.
pub fn follow_links(app: App, otherwise: fn(App)) {
    window_event_listener(leptos::ev::hashchange, move |_| open_link(app, |_| {}));
    open_link(app, otherwise);
}

fn open_link(app: App, otherwise: fn(App)) {
    spawn_local(async move {
        let link = match JsFuture::from(read_link()).await {
            Ok(state) => state.as_string().map(|json| {
                serde_json::from_str::<Link>(&json).map_err(|why| format!("it is damaged: {why}."))
            }),
            Err(why) => why.as_string().map(Err),
        };
        untrack(|| match link {
            Some(Ok(Link { program, view, step })) => {
                app.refusal.set(None);
                app.lesson.set(None);
                app.visit(program, Tab::named(&view), Arrival::Step(step));
            }
            Some(Err(why)) => {
                app.refusal.set(Some(format!("Cannot open this link: {why}")));
                otherwise(app);
            }
            None => otherwise(app),
        });
    });
}

pub fn share_button(app: App) -> AnyView {
    let share = move || {
        let link = Link::of(app);
        share_dialog(&link.program.title.clone(), &link.json(), &link.into_exercise().json());
    };
    view! { <div class="control group">{Icon::Link.button("Share", || true, share)}</div> }
        .into_any()
}

/// The way out of a frame.
pub fn full_page_button(app: App) -> AnyView {
    let open = move || open_in_full_page(&Link::of(app).json());
    let button = Icon::Outwards.button("Open in the full page", || true, open);
    view! { <div class="control group">{button}</div> }.into_any()
}
