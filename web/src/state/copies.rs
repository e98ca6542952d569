//! The moves in the parallel-copy playground, and how far they are made.
//!
//! Typing changes the student's own set of moves that is shown. Typing in anything else, such as a
//! sample or a set that another tab has changed since, begins a new set.

use leptos::prelude::*;
use regscope_trace::{Method, Playground};

use super::Command;
use super::library::storage;
use super::snapshot::Moves;

/// The key of each set begins so.
const STORED: &str = "regscope.moves";
/// The first release kept a set from another tab here. It is older than any other.
const DISPLACED: &str = "regscope.moves.displaced";
pub const SAMPLES: [(&str, &str); 5] = [
    ("A cycle", "r0 = r1\nr1 = r2\nr2 = r0\nr3 = 7\n"),
    ("A chain", "r1 = r0\nr2 = r1\nr3 = r2\n"),
    ("A swap", "a, b = b, a\n"),
    ("A fan", "r0 = r1\nr1 = r0\nr2 = r0\n"),
    ("Through memory", "s0 = s1\ns1 = r0\nr0 = s0\n"),
];

#[derive(Clone, Copy)]
pub struct Copies {
    pub text: RwSignal<String>,
    /// The sets that the browser would not store, with their keys.
    unstored: RwSignal<Vec<(String, String)>>,
    /// The last moves that could be read.
    pub playground: RwSignal<Option<Playground>>,
    pub problem: RwSignal<Option<String>>,
    /// The method that is drawn, and how many of its instructions are made.
    pub shown: RwSignal<(Method, usize)>,
}

impl Copies {
    pub fn restore() -> Copies {
        let copies = Copies {
            text: RwSignal::default(),
            unstored: RwSignal::default(),
            playground: RwSignal::default(),
            problem: RwSignal::default(),
            shown: RwSignal::new((Method::Naive, 0)),
        };
        copies.show(untrack(|| copies.own()).pop().map_or(SAMPLES[0].1.into(), |(_, text)| text));
        window_event_listener(leptos::ev::beforeunload, move |event| {
            if untrack(|| copies.is_at_risk()) {
                event.prevent_default();
            }
        });
        copies
    }

    /// The student's sets with their keys, oldest first.
    pub fn own(self) -> Vec<(String, String)> {
        let mut sets = self.unstored.get();
        for key in storage::keys().into_iter().filter(|key| key.starts_with(STORED)) {
            sets.extend(storage::read(&key).map(|text| (key, text)));
        }
        sets.sort_by_key(|(key, _)| (key != DISPLACED, key.clone()));
        sets.dedup_by_key(|(key, _)| key.clone());
        sets.retain(|(_, text)| !text.trim().is_empty());
        sets
    }

    pub fn is_at_risk(self) -> bool {
        !self.unstored.read().is_empty()
    }

    pub fn take_typed(self, text: String) {
        let edited = self.own().into_iter().rfind(|(_, own)| *own == *self.text.read());
        let key = edited.map_or_else(|| storage::new_key(&format!("{STORED}.")), |(key, _)| key);
        self.unstored.write().retain(|(other, _)| *other != key);
        if text.trim().is_empty() {
            storage::remove(&key);
        } else if !storage::write(&key, &text) {
            self.unstored.write().push((key, text.clone()));
        }
        self.show(text);
    }

    pub fn delete(self, key: &str) {
        storage::remove(key);
        self.unstored.write().retain(|(other, _)| other != key);
    }

    pub fn moves(self) -> Moves {
        let (method, made) = self.shown.get();
        Moves { text: self.text.get(), method, made }
    }

    pub fn show_moves(self, Moves { text, method, made }: Moves) {
        self.show(text);
        self.shown.set((method, 0));
        self.shown.set((method, made.min(self.length())));
    }

    pub fn show(self, text: String) {
        let read = Playground::read(&text);
        self.problem.set(read.as_ref().err().cloned());
        if let Ok(playground) = read {
            self.playground.set(Some(playground));
            self.shown.write().1 = 0;
        }
        self.text.set(text);
    }

    fn length(self) -> usize {
        let method = self.shown.get().0;
        self.playground.read().as_ref().map_or(0, |it| it.order(method).edits.len())
    }

    pub fn position(self) -> String {
        let (method, made) = self.shown.get();
        format!("{}: {made} / {}", method.title(), self.length())
    }

    fn goal(self, command: Command) -> usize {
        let (made, all) = (self.shown.get().1, self.length());
        match command {
            Command::First => 0,
            Command::Back => made.saturating_sub(1),
            Command::Toggle | Command::Forward => all.min(made + 1),
            Command::Last => all,
        }
    }

    pub fn can(self, command: Command) -> bool {
        self.goal(command) != self.shown.get().1
    }

    pub fn command(self, command: Command) {
        let goal = self.goal(command);
        self.shown.write().1 = goal;
    }
}
