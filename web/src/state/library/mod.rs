//! The program being worked on, the examples, and the student's own programs.
//!
//! No text of the student's is ever overwritten from outside the editor. An edited example, an
//! opened file, and a program that another tab changed meanwhile each become a new draft, and
//! every draft stays in the menu until it is deleted or emptied.

mod examples;
mod program;
pub mod storage;
mod store;

use std::sync::Arc;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::wasm_bindgen;

use super::is_embedded;
pub use examples::{EXAMPLES, Example};
use program::Inputs;
pub use program::Program;
use store::{CURRENT, DRAFT, Store};

#[wasm_bindgen(module = "/scripts/share.js")]
extern "C" {
    #[wasm_bindgen(js_name = forgetLink)]
    fn forget_link();
}

/// Where the open program belongs, for a tab to find it again after a reload.
#[derive(Serialize, Deserialize)]
pub struct Shelf {
    key: String,
    is_stored: bool,
}

#[derive(Clone, Copy)]
pub struct Library {
    pub program: RwSignal<Program>,
    /// Fires when the text changes, and not when only the options do.
    pub text_changed: Trigger,
    /// A draft's key in the store, an example's file name, or nothing for a visitor.
    pub key: RwSignal<String>,
    /// Whether a draft is in memory only, because the browser would not store it.
    pub at_risk: RwSignal<bool>,
    store: StoredValue<Store>,
    /// The open program as this tab last read or wrote it.
    last_seen: StoredValue<Option<Program>>,
}

impl Library {
    /// Opens what was open last time, or else the first example.
    pub fn restore() -> Library {
        let library = Library {
            program: RwSignal::default(),
            text_changed: Trigger::new(),
            key: RwSignal::default(),
            at_risk: RwSignal::new(false),
            store: StoredValue::default(),
            last_seen: StoredValue::new(None),
        };
        if !storage::read(CURRENT).is_some_and(|key| library.show(&key)) {
            library.show(&EXAMPLES[0].file);
        }
        window_event_listener(leptos::ev::beforeunload, move |event| {
            library.save();
            if library.at_risk.get_untracked() {
                event.prevent_default();
            }
        });
        library
    }

    /// The student's programs with their keys, newest first. An empty one lasts while it is open.
    pub fn drafts(self) -> Vec<(String, Program)> {
        let open = self.is_draft().then(|| self.key.get_untracked());
        let mut keys = self.store.read_value().keys();
        keys.extend(open.clone().filter(|open| !keys.contains(open)));
        let draft = |key: String| {
            let stored = self.load(&key).filter(|draft| !draft.is_blank());
            let unstored = || (open.as_ref() == Some(&key)).then(|| self.program.get_untracked());
            Some((key.clone(), stored.or_else(unstored)?))
        };
        keys.into_iter().rev().filter_map(draft).collect()
    }

    pub fn open(self, key: &str) {
        self.save();
        if self.show(key) {
            self.switch_to(key.to_owned());
        }
    }

    /// Gives whether there is such a program.
    fn show(self, key: &str) -> bool {
        self.load(key)
            .map(|program| self.hold(key.into(), Some(program.clone()), program))
            .is_some()
    }

    fn hold(self, key: String, seen: Option<Program>, program: Program) {
        self.last_seen.set_value(seen);
        self.program.set(program);
        self.text_changed.notify();
        self.key.set(key);
    }

    /// Opens `program` as a draft: a new one, unless one has the same title, text and trace,
    /// and no choices that this would replace.
    pub fn add(self, program: Program) {
        let mut program = program.with_plain_line_ends();
        self.save();
        let is_same = |(_, draft): &(String, Program)| {
            (&draft.title, draft.typed(), &draft.trace)
                == (&program.title, program.typed(), &program.trace)
                && (draft.options.choices.is_empty() || draft.options == program.options)
        };
        let (key, seen) = self.drafts().into_iter().find(is_same).unzip();
        let key = key.unwrap_or_else(new_key);
        seen.iter().for_each(|seen| program.inputs = seen.inputs.clone());
        self.hold(key.clone(), seen, program);
        self.switch_to(key);
        self.save();
    }

    /// Opens a link's or a lesson's program, and stores nothing. A blank exercise that was answered
    /// here before opens with that answer; gives whether it did.
    pub fn visit(self, program: Program) -> bool {
        self.save();
        let mut program = program.with_plain_line_ends();
        if program.is_exercise {
            program.set_with = Some(program.options.without_choices());
        }
        let answered = || self.drafts().into_iter().find(|(_, draft)| draft.answers(&program));
        let is_open = program.is_exercise && program.answer.is_empty();
        let Some((key, draft)) = is_open.then(answered).flatten() else {
            self.hold(String::new(), None, program);
            return false;
        };
        let mut resumed = Program { is_exercise: true, ..draft.clone() };
        if Some(draft.options.without_choices()) != program.set_with {
            resumed.options = program.options;
        }
        self.hold(key, Some(draft), resumed);
        true
    }

    /// Saves the open program, and says where it is.
    pub fn shelve(self) -> Shelf {
        self.save();
        let key = self.key.get_untracked();
        let is_stored = self.store.read_value().refused.iter().all(|(other, _)| *other != key);
        Shelf { key, is_stored }
    }

    /// Opens what this tab had before it was reloaded, or its newer text from another tab.
    pub fn take_up(self, Shelf { key, is_stored }: Shelf, program: Program) {
        let newer = self.load(&key).filter(|it| is_stored && it.typed() != program.typed());
        let program = newer.unwrap_or(program);
        self.hold(key, is_stored.then(|| program.clone()), program);
    }

    /// Takes what another tab has typed in the open program, if nothing was typed here meanwhile.
    /// Gives whether there was any.
    pub fn catch_up(self) -> bool {
        self.save();
        let key = self.key.get_untracked();
        let is_newer = |stored: Program| stored.typed() != self.program.read_untracked().typed();
        self.load(&key).is_some_and(is_newer) && self.show(&key)
    }

    pub fn change_inputs(self, change: impl FnOnce(&mut Inputs)) {
        change(&mut self.program.write().inputs);
        self.save();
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
            (program.language, program.set_with, program.trace) = (None, None, None);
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

    /// Takes any link out of the address, before it becomes untrue. A frame is known by its link.
    pub fn leave_link(self) {
        if !is_embedded() {
            forget_link();
        }
    }

    pub fn save(self) {
        let (key, program) = (self.key.get_untracked(), self.program.get_untracked());
        let seen = self.last_seen.get_value();
        if key.is_empty() || seen.as_ref() == Some(&program) {
            return;
        }
        // A new tab opens what was typed in last.
        if self.is_draft() && seen.as_ref().is_some_and(|seen| seen.typed() != program.typed()) {
            self.switch_to(key.clone());
        }
        let merged = match self.load(&key) {
            Some(stored) => seen.and_then(|seen| program.merged(&seen, &stored)),
            None => Some(program),
        };
        let kept = merged.unwrap_or_else(|| {
            self.program.write().title += " (second version)";
            self.switch_to(new_key());
            self.program.get_untracked()
        });
        self.keep(&self.key.get_untracked(), kept);
        self.last_seen.set_value(Some(self.program.get_untracked()));
    }

    fn keep(self, key: &str, program: Program) {
        match Example::named(key) {
            Some(example) => example.keep(program),
            None if program.is_blank() => self.change_store(|store| store.remove(key)),
            None => self.change_store(|store| store.set(key, &program)),
        }
    }

    pub fn rename(self, key: &str, title: String) {
        if *self.key.read_untracked() == key {
            self.program.write().title = title;
            self.save();
        } else if let Some(draft) = self.load(key) {
            self.keep(key, Program { title, ..draft });
        }
        self.key.notify();
    }

    /// Forgets what was chosen and typed for an example.
    pub fn reset(self, example: &Example) {
        self.save();
        example.keep(example.program());
        self.key.notify();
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
            .find(|title| drafts.iter().all(|(_, draft)| draft.is_blank() || draft.title != *title))
            .expect("there are fewer drafts than numbers")
    }

    fn is_draft(self) -> bool {
        self.key.read_untracked().starts_with(DRAFT)
    }

    fn load(self, key: &str) -> Option<Program> {
        Example::named(key).map(Example::as_left).or_else(|| self.store.read_value().get(key))
    }

    fn switch_to(self, key: String) {
        self.leave_link();
        // What a frame shows is no part of where the full page was left.
        if !is_embedded() {
            storage::write(CURRENT, &key);
        }
        self.key.set(key);
    }

    fn change_store(self, change: impl FnOnce(&mut Store)) {
        self.store.update_value(change);
        self.at_risk.set(!self.store.read_value().refused.is_empty());
    }
}

fn new_key() -> String {
    storage::new_key(DRAFT)
}
