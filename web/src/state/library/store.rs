//! Drafts in the browser's local storage. Those it will not take are held until the page closes.
//!
//! `scripts/rescue.js` reads both kinds if the page breaks, so it knows these keys too.

use wasm_bindgen::prelude::wasm_bindgen;

use super::{Program, storage};
use regscope_core::Arrange;

pub const DRAFT: &str = "regscope.draft.";
/// Holds the key of what was opened last.
pub const CURRENT: &str = "regscope.current";

#[wasm_bindgen(module = "/scripts/room.js")]
extern "C" {
    #[wasm_bindgen(js_name = noteUnsaved)]
    fn note_unsaved(key: &str, title: Option<&str>, text: &str, answer: &str);
}

#[derive(Default)]
pub struct Store {
    pub refused: Vec<(String, Program)>,
}

impl Store {
    pub fn get(&self, key: &str) -> Option<Program> {
        let refused = self.refused.iter().find(|(other, _)| other == key);
        refused
            .map(|(_, draft)| draft.clone())
            .or_else(|| serde_json::from_str(&storage::read(key)?).ok())
    }

    pub fn set(&mut self, key: &str, draft: &Program) {
        let is_noted = self.refused.iter().any(|it| it.0 == key && it.1.typed() == draft.typed());
        self.refused.retain(|(other, _)| other != key);
        if draft.text.len() <= storage::MOST_BYTES && storage::write(key, &draft.json()) {
            return self.forget_refused(key);
        }
        if !is_noted {
            note_unsaved(key, Some(&draft.title), &draft.text, &draft.answer);
        }
        self.refused.push((key.to_owned(), draft.clone()));
    }

    pub fn remove(&mut self, key: &str) {
        self.forget_refused(key);
        storage::remove(key);
    }

    /// The drafts' keys, in order.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = storage::keys();
        keys.extend(self.refused.iter().map(|(key, _)| key.clone()));
        keys.retain(|key| key.starts_with(DRAFT));
        keys.arrange();
        keys.dedup();
        keys
    }

    fn forget_refused(&mut self, key: &str) {
        self.refused.retain(|(other, _)| other != key);
        note_unsaved(key, None, "", "");
    }
}
