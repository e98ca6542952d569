//! Links: a snapshot in an address. `scripts/share.js` packs and unpacks it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;

use super::App;
use super::opening::OPENING;
use crate::files::settled;
use crate::state::Tab;
use crate::state::snapshot::{Snapshot, Views};

#[wasm_bindgen(module = "/scripts/share.js")]
extern "C" {
    #[wasm_bindgen(js_name = readLink)]
    fn read_link() -> js_sys::Promise;
    #[wasm_bindgen(js_name = mostStateBytes)]
    fn most_state_bytes() -> usize;
    #[wasm_bindgen(js_name = openInFullPage)]
    fn open_in_full_page(state: &str);
    #[wasm_bindgen(js_name = shareDialog)]
    fn share_dialog(title: &str, states: Vec<String>, contents: Vec<String>);
}

/// Whoever sets an exercise keeps their answer back. Whoever was set it is handing theirs in.
fn as_exercise(Snapshot { mut program, .. }: Snapshot) -> Snapshot {
    if program.set_with.is_none() {
        program.answer.clear();
    }
    (program.is_exercise, program.trace) = (true, None);
    let (view, step) = (Tab::Timeline.name(), u32::MAX as usize);
    Snapshot { program, view, step, views: Views::default() }
}

/// What the dialog says of a link.
fn contents(link: &Snapshot, is_answered: bool) -> String {
    let lesson = if link.views.lesson.is_some() { "the lesson, " } else { "" };
    let answer = match (is_answered, link.program.answer.is_empty()) {
        (false, _) => "",
        (true, false) => "Your answer is in this link. ",
        (true, true) => "Your answer is not in this link: to hand it in, untick the box. ",
    };
    format!("{answer}The link holds {lesson}the program, its options and where each view stands.")
}

impl App {
    /// Opens the link in the address whenever that changes.
    pub(super) fn follow_links(self) {
        window_event_listener(leptos::ev::hashchange, move |_| self.reopen_link());
    }

    pub fn reopen_link(self) {
        self.open_link(|_| {});
    }

    /// `otherwise` runs if there is no link that opens.
    pub(super) fn open_link(self, otherwise: fn(App)) {
        let job = self.opening.begin(OPENING);
        spawn_local(async move {
            let state = settled(read_link()).await.map(|state| state.as_string()).transpose();
            let link = state.filter(|_| job.is_current()).map(|json| {
                serde_json::from_str(&json?).map_err(|why| format!("it is damaged: {why}."))
            });
            match link {
                Some(Ok(snapshot)) => return self.restore(snapshot, None, &job).await,
                Some(Err(why)) => self.refusal.set(Some(format!("Cannot open this link: {why}"))),
                None => {}
            }
            untrack(|| otherwise(self));
        });
    }

    pub fn share(self) {
        let (link, program) = (self.snapshot(), self.library.program.read());
        let (links, is_answered) = ([link.clone(), as_exercise(link)], !program.answer.is_empty());
        let fits = program.text.len() <= most_state_bytes();
        let states = links.iter().filter(|_| fits).map(Snapshot::json).collect();
        share_dialog(&program.title, states, links.map(|link| contents(&link, is_answered)).into());
    }

    /// The way out of a frame.
    pub fn open_in_full_page(self) {
        open_in_full_page(&self.snapshot().json());
    }
}
