//! Stops before each decision and asks for it.
//!
//! The player's limit keeps every view at or before the question. A right answer that is not the
//! allocator's own becomes a choice, so that the run goes on from what the student said.

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_core::Choice;
use regscope_trace::{Practice, Stage};

use super::App;
use super::course::focus_soon;
use crate::state::Tab;

impl App {
    /// Starts at the next decision or, if none is left, at the first.
    fn practise(self) {
        let Some(replay) =
            self.session.replay().filter(|_| !self.session.is_stale() && !self.is_exercise())
        else {
            return;
        };
        let now = self.player.step();
        let from = if replay.question_after(now).is_some() { now } else { 0 };
        let options = replay.trace().options.clone();
        let unaided = options.choosing(from + 1, None);
        self.course.before_practice.set_value(options);
        if self.tab.get().looks_ahead() || matches!(self.tab.get(), Tab::Edit | Tab::Copies) {
            self.tab.set(Tab::best_for(unaided.allocator));
        }
        if unaided == replay.trace().options {
            return self.set_practice(Some(Practice::begin(&replay, from)));
        }
        spawn_local(async move {
            let Some(Ok(replay)) = self.attempt(unaided).await else { return };
            let practice = Practice::begin(&replay, from);
            untrack(|| {
                self.adopt(replay);
                self.set_practice(Some(practice));
            });
        });
    }

    pub fn toggle_practice(self) {
        if self.course.practice.read().is_some() { self.stop_practice() } else { self.practise() }
    }

    /// Takes the student's answers out of the run again.
    pub fn stop_practice(self) {
        let options = self.course.before_practice.get_value();
        let (step, is_same) = (self.player.step(), options == self.library.program.read().options);
        self.course.objection.set(None);
        if is_same {
            return self.set_practice(None);
        }
        spawn_local(async move {
            let Some(Ok(replay)) = self.attempt(options).await else { return };
            untrack(|| {
                self.adopt(replay);
                self.set_practice(None);
                self.player.go_to(step);
            });
        });
    }

    pub(super) fn set_practice(self, practice: Option<Practice>) {
        let stage = practice.as_ref().map(|practice| practice.stage);
        let limit = practice.as_ref().and_then(Practice::limit);
        self.player.limit.set(limit.map(|step| (step, stage == Some(Stage::Asking))));
        self.course.practice.set(practice);
        if let Some(stage) = stage {
            self.player.go_to(usize::MAX);
            focus_soon(if stage == Stage::Asking { ".answers" } else { ".practice .primary" });
        }
    }

    pub fn change_practice(self, change: &dyn Fn(&mut Practice)) {
        let Some(mut practice) = self.course.practice.get_untracked() else { return };
        self.course.objection.set(None);
        change(&mut practice);
        untrack(|| self.set_practice(Some(practice)));
    }

    pub fn practise_again(self) {
        self.player.go_to(0);
        let before = self.course.before_practice.get_value();
        self.practise();
        self.course.before_practice.set_value(before);
    }

    pub fn answer_question(self, step: usize, choice: Choice) {
        let Some(replay) = self.session.replay() else { return };
        let Some(question) = replay.at(step).question() else { return };
        if choice == question.taken {
            return self.change_practice(&Practice::note_right);
        }
        let objection = question.answer(choice).and_then(|answer| answer.objection.clone());
        let options = replay.trace().options.choosing(step, Some(choice));
        spawn_local(async move {
            // An answer that is illegal is told so, before it is told that the rule prefers another.
            let outcome = self.attempt(options).await;
            let is_asked = |it: &Practice| (it.step, it.stage) == (step, Stage::Asking);
            match (outcome, objection) {
                _ if !self.course.practice.read_untracked().as_ref().is_some_and(is_asked) => {}
                (None, _) => {}
                (Some(Ok(replay)), None) => {
                    untrack(|| self.adopt(replay));
                    self.change_practice(&Practice::note_right);
                }
                (Some(Err(why)), _) | (_, Some(why)) => {
                    self.change_practice(&|practice| practice.note_wrong(choice));
                    self.course.objection.set(Some((step, choice, why)));
                }
            }
        });
    }
}
