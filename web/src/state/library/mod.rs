//! The program being worked on, the examples, and the student's own programs.
//!
//! No text of the student's is ever overwritten from outside the editor. An edited example, an
//! opened file, and a program that another tab changed meanwhile each become a new draft, and
//! every draft stays in the menu until it is deleted.

mod examples;
mod program;
pub mod storage;
mod store;

use std::sync::Arc;

use leptos::prelude::*;
use wasm_bindgen::prelude::wasm_bindgen;

pub use examples::EXAMPLES;
pub use program::Program;
use store::{CURRENT, DRAFT, Store};

#[wasm_bindgen(module = "/scripts/share.js")]
extern "C" {
    #[wasm_bindgen(js_name = forgetLink)]
    fn forget_link();
}

#[derive(Clone, Copy)]
pub struct Library {
    pub program: RwSignal<Program>,
    /// Fires when the text changes, and not when only the options do.
    pub text_changed: Trigger,
    /// A draft's key in the store, or an example's file name.
    pub key: RwSignal<String>,
    /// Whether a draft is in memory only, because the browser would not store it.
    pub at_risk: RwSignal<bool>,
    store: StoredValue<Store>,
    /// The current draft as this tab last read or wrote it.
    last_seen: StoredValue<Option<Program>>,
}

impl Library {
    /// Opens what was open last time, or else the first example.
    pub fn restore() -> Library {
        let library = Library {
            program: RwSignal::new(EXAMPLES[0].program()),
            text_changed: Trigger::new(),
            key: RwSignal::new(EXAMPLES[0].file.clone()),
            at_risk: RwSignal::new(false),
            store: StoredValue::default(),
            last_seen: StoredValue::new(None),
        };
        if let Some(key) = storage::read(CURRENT) {
            library.show(&key);
        }
        window_event_listener(leptos::ev::beforeunload, move |event| {
            library.save();
            if library.at_risk.get_untracked() {
                event.prevent_default();
            }
        });
        library
    }

    /// The student's programs with their keys, newest first.
    pub fn drafts(self) -> Vec<(String, Program)> {
        let keys = self.store.read_value().keys();
        keys.into_iter().rev().filter_map(|key| self.load(&key).map(|draft| (key, draft))).collect()
    }

    pub fn open(self, key: &str) {
        self.save();
        if self.show(key) {
            self.switch_to(key.to_owned());
        }
    }

    /// Gives whether there is such a program.
    fn show(self, key: &str) -> bool {
        let example = EXAMPLES.iter().find(|example| example.file == key);
        let found = example.map(|example| example.program()).or_else(|| self.load(key));
        let Some(program) = found else { return false };
        self.last_seen.set_value(Some(program.clone()));
        self.program.set(program);
        self.text_changed.notify();
        self.key.set(key.to_owned());
        true
    }

    /// Opens `program` as a draft: a new one, unless one has the same title and text.
    pub fn add(self, program: Program) {
        let program = program.with_plain_line_ends();
        self.save();
        let is_same =
            |draft: &Program| draft.title == program.title && draft.typed() == program.typed();
        let twin = self.drafts().into_iter().find(|(_, draft)| is_same(draft));
        let (key, seen) = twin.map_or_else(|| (new_key(), None), |(key, draft)| (key, Some(draft)));
        self.last_seen.set_value(seen);
        self.program.set(program);
        self.text_changed.notify();
        self.switch_to(key);
        self.save();
    }

    /// Opens a link's or a lesson's program, and stores nothing.
    pub fn visit(self, program: Program) {
        self.save();
        self.program.set(program.with_plain_line_ends());
        self.text_changed.notify();
        self.key.set(String::new());
    }

    pub fn answer(self, answer: String) {
        self.program.write().answer = answer;
        if !self.is_draft() {
            self.last_seen.set_value(None);
            self.switch_to(new_key());
        }
    }

    /// Changes the text. It is kept at the next [`Library::save`].
    pub fn edit(self, change: impl FnOnce(&mut String)) {
        let title = (!self.is_draft()).then(|| self.unused_title());
        self.program.update(|program| {
            change(Arc::make_mut(&mut program.text));
            program.language = None;
            program.options.choices.clear();
        });
        self.text_changed.notify();
        if let Some(title) = title {
            self.program.write().title = title;
            self.last_seen.set_value(None);
            self.switch_to(new_key());
        }
    }

    /// Carries on in a new draft, before a change that the editor cannot undo.
    pub fn keep_copy(self) {
        let program = self.program.get_untracked();
        if self.is_draft() && !program.text.is_empty() {
            self.add(Program { title: self.unused_title(), ..program });
        }
    }

    /// Takes any link out of the address, before a lesson makes it untrue.
    pub fn leave_link(self) {
        forget_link();
    }

    pub fn save(self) {
        let is_saved = self.last_seen.read_value().as_ref() == Some(&self.program.read_untracked());
        if !self.is_draft() || is_saved {
            return;
        }
        let stored = self.load(&self.key.read_untracked());
        if stored.as_ref().map(Program::typed)
            != self.last_seen.read_value().as_ref().map(Program::typed)
        {
            self.program.write().title += " (second version)";
            self.switch_to(new_key());
        }
        let program = self.program.get_untracked();
        self.change_store(|store| store.set(&self.key.read_untracked(), &program));
        self.last_seen.set_value(Some(program));
    }

    /// The drafts that closing the page would lose.
    pub fn unsaved(self) -> Vec<Program> {
        self.store.read_value().refused.iter().map(|(_, draft)| draft.clone()).collect()
    }

    pub fn delete(self, key: &str) {
        self.change_store(|store| store.remove(key));
        self.key.notify();
    }

    pub fn unused_title(self) -> String {
        let drafts = self.drafts();
        (1..)
            .map(|number| format!("My program {number}"))
            .find(|title| drafts.iter().all(|(_, draft)| draft.title != *title))
            .expect("there are fewer drafts than numbers")
    }

    fn is_draft(self) -> bool {
        self.key.read_untracked().starts_with(DRAFT)
    }

    fn load(self, key: &str) -> Option<Program> {
        self.store.read_value().get(key)
    }

    fn switch_to(self, key: String) {
        forget_link();
        storage::write(CURRENT, &key);
        self.key.set(key);
    }

    fn change_store(self, change: impl FnOnce(&mut Store)) {
        self.store.update_value(change);
        self.at_risk.set(!self.store.read_value().refused.is_empty());
    }
}

/// Keys sort by age, and two tabs do not make the same one.
fn new_key() -> String {
    format!("{DRAFT}{}.{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e9) as u32)
}
