//! The moves in the parallel-copy playground, and how far they are made.

use leptos::prelude::*;
use regscope_trace::{Method, Playground};

use super::Command;
use super::library::storage;

const STORED: &str = "regscope.moves";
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
    /// What the student typed last, which a sample or a step's copy never replaces.
    pub own: RwSignal<Option<String>>,
    /// What another tab had stored, when this one stored its own.
    pub displaced: RwSignal<Option<String>>,
    /// Whether the browser would not store what was typed.
    pub is_unsaved: RwSignal<bool>,
    /// The last moves that could be read.
    pub playground: RwSignal<Option<Playground>>,
    pub problem: RwSignal<Option<String>>,
    /// The method that is drawn, and how many of its instructions are made.
    pub shown: RwSignal<(Method, usize)>,
}

impl Copies {
    pub fn restore() -> Copies {
        let own = storage::read(STORED);
        let copies = Copies {
            text: RwSignal::default(),
            own: RwSignal::new(own.clone()),
            displaced: RwSignal::new(storage::read(DISPLACED)),
            is_unsaved: RwSignal::new(false),
            playground: RwSignal::default(),
            problem: RwSignal::default(),
            shown: RwSignal::new((Method::Naive, 0)),
        };
        copies.show(own.unwrap_or(SAMPLES[0].1.into()));
        copies
    }

    pub fn take_typed(self, text: String) {
        let is_foreign =
            |stored: &String| !self.is_unsaved.get() && self.own.read().as_ref() != Some(stored);
        if let Some(foreign) = storage::read(STORED).filter(is_foreign) {
            storage::write(DISPLACED, &foreign);
            self.displaced.set(Some(foreign));
        }
        self.is_unsaved.set(!storage::write(STORED, &text));
        self.own.set(Some(text.clone()));
        self.show(text);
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
