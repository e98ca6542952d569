//! Drafts in the browser's local storage. Those it will not take are held until the page closes.

use leptos::prelude::window;
use web_sys::Storage;

use super::Program;

pub const DRAFT: &str = "regscope.draft.";
const CURRENT: &str = "regscope.current";
/// No browser takes more than this, and finding that out the long way stalls the page.
const MOST_BYTES: usize = 5 << 20;

pub struct Store {
    storage: Option<Storage>,
    refused: Vec<(String, Program)>,
}

impl Store {
    pub fn new() -> Store {
        Store { storage: window().local_storage().ok().flatten(), refused: Vec::new() }
    }

    /// The key of what was opened last.
    pub fn current(&self) -> Option<String> {
        self.read(CURRENT)
    }

    pub fn set_current(&self, key: &str) {
        self.write(CURRENT, key);
    }

    pub fn get(&self, key: &str) -> Option<Program> {
        let refused = self.refused.iter().find(|(other, _)| other == key);
        refused
            .map(|(_, draft)| draft.clone())
            .or_else(|| serde_json::from_str(&self.read(key)?).ok())
    }

    pub fn set(&mut self, key: &str, draft: &Program) {
        self.refused.retain(|(other, _)| other != key);
        let json = || serde_json::to_string(draft).expect("a program is plain data");
        if draft.text.len() > MOST_BYTES || !self.write(key, &json()) {
            self.refused.push((key.to_owned(), draft.clone()));
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.refused.retain(|(other, _)| other != key);
        self.storage.as_ref().map(|storage| storage.remove_item(key));
    }

    /// The drafts' keys, in order.
    pub fn keys(&self) -> Vec<String> {
        let stored = self.storage.iter().flat_map(|storage| {
            (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?)
        });
        let mut keys: Vec<_> =
            stored.chain(self.refused.iter().map(|(key, _)| key.clone())).collect();
        keys.retain(|key| key.starts_with(DRAFT));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Whether closing the page would lose a draft.
    pub fn has_refused(&self) -> bool {
        !self.refused.is_empty()
    }

    fn read(&self, key: &str) -> Option<String> {
        self.storage.as_ref()?.get_item(key).ok()?
    }

    fn write(&self, key: &str, value: &str) -> bool {
        self.storage.as_ref().is_some_and(|storage| storage.set_item(key, value).is_ok())
    }
}
