//! The browser's local storage. What it will not take is held until the page closes.

use std::collections::BTreeMap;

use leptos::prelude::window;
use web_sys::Storage;

pub struct Store {
    storage: Option<Storage>,
    refused: BTreeMap<String, String>,
}

impl Store {
    pub fn new() -> Store {
        Store { storage: window().local_storage().ok().flatten(), refused: BTreeMap::new() }
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.refused.get(key).cloned().or_else(|| self.storage.as_ref()?.get_item(key).ok()?)
    }

    pub fn set(&mut self, key: &str, value: String) {
        if self.storage.as_ref().is_some_and(|storage| storage.set_item(key, &value).is_ok()) {
            self.refused.remove(key);
        } else {
            self.refused.insert(key.to_owned(), value);
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.refused.remove(key);
        self.storage.as_ref().map(|storage| storage.remove_item(key));
    }

    /// In order.
    pub fn keys(&self, prefix: &str) -> Vec<String> {
        let stored = self.storage.iter().flat_map(|storage| {
            (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?)
        });
        let mut keys: Vec<_> = stored.chain(self.refused.keys().cloned()).collect();
        keys.retain(|key| key.starts_with(prefix));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Whether closing the page would lose something whose key has `prefix`.
    pub fn has_refused(&self, prefix: &str) -> bool {
        self.refused.keys().any(|key| key.starts_with(prefix))
    }
}
