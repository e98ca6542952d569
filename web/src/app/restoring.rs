//! Takes a [`Snapshot`] of the page and puts one back, and has each tab keep one over a reload.

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::opening::OPENING;
use super::{App, Arrival};
use crate::state::snapshot::{Snapshot, Views};
use crate::state::{Shelf, Tab, is_embedded, storage};
use crate::work::Job;

#[wasm_bindgen(module = "/scripts/memory.js")]
extern "C" {
    fn remember(memory: Option<String>);
    fn recall() -> Option<String>;
}

#[derive(Serialize, Deserialize)]
struct Memory {
    snapshot: Snapshot,
    shelf: Shelf,
    is_presenting: bool,
}

impl App {
    pub(super) fn snapshot(self) -> Snapshot {
        let (program, view) = (self.library.program.get(), self.tab.get().name());
        if let Some(awaited) = self.awaited.get_value() {
            return Snapshot { program, view, ..awaited };
        }
        let views = Views {
            looks: self.looks.get(),
            executed: self.runner.executed(),
            copies: Some(self.copies.moves()),
            lesson: self.lesson_page(),
            practice: self.practising(),
        };
        Snapshot { program, view, step: self.player.step(), views }
    }

    /// With no shelf, the snapshot is someone else's.
    pub(super) async fn restore(self, snapshot: Snapshot, shelf: Option<Shelf>, job: &Job) {
        let lesson = match snapshot.views.lesson.clone() {
            Some(page) => Some(super::lessons::bookmark(page).await),
            None => None,
        };
        if !job.is_current() {
            return;
        }
        untrack(|| {
            let lesson = lesson.transpose();
            self.refusal.set(lesson.as_ref().err().map(super::lessons::refusal));
            self.lesson.set(lesson.unwrap_or_default());
            let mut is_resumed = false;
            match shelf {
                Some(shelf) => self.library.take_up(shelf, snapshot.program.clone()),
                None => is_resumed = self.library.visit(snapshot.program.clone()),
            }
            self.enter(Tab::named(&snapshot.view), Arrival::Restored);
            // In the full page the link may be someone's hand-in, which must not seem answered.
            self.is_answer_resumed.set(is_resumed && !is_embedded());
            snapshot.views.copies.iter().for_each(|moves| self.copies.show_moves(moves.clone()));
            self.awaited.set_value(Some(snapshot));
        });
    }

    /// The part of restoring that has to wait for the allocation.
    pub(super) fn return_to_positions(self) {
        let Some(Snapshot { step, views, .. }) = self.awaited.write_value().take() else { return };
        self.looks.set(views.looks);
        self.runner.unload(views.executed);
        self.player.go_to(step);
        if self.session.replay().is_none() && self.tab.get() != Tab::Copies {
            self.tab.set(Tab::Edit);
        } else if let Some(practising) = views.practice.filter(|_| !self.shows_an_answer()) {
            self.resume_practice(practising, step);
        }
    }

    /// Opens what this tab or frame showed before it was reloaded, or else what its address says.
    pub(super) fn outlast_reloads(self) {
        // A phone may discard a hidden tab without any other warning.
        for event in ["pagehide", "visibilitychange"] {
            window_event_listener(ev::Custom::<ev::Event>::new(event), move |_| self.remember());
        }
        let Some(Memory { snapshot, shelf, is_presenting }) =
            recall().and_then(|json| serde_json::from_str(&json).ok())
        else {
            return self.open_link(App::run_opened);
        };
        self.room.presenting.set(is_presenting);
        let job = self.opening.begin(OPENING);
        spawn_local(async move { self.restore(snapshot, Some(shelf), &job).await });
    }

    fn remember(self) {
        // Until something has opened, what was remembered before is the better account.
        if self.opening.progress().is_some() {
            return;
        }
        let (shelf, is_presenting) = (self.library.shelve(), self.room.presenting.get());
        let memory = Memory { snapshot: self.snapshot(), shelf, is_presenting };
        let fits = memory.snapshot.program.text.len() <= storage::MOST_BYTES;
        remember(fits.then(|| serde_json::to_string(&memory).expect("a memory is plain data")));
    }
}
