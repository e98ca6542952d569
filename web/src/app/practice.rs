//! Stops before each decision and asks for it.
//!
//! The player's limit keeps every view at or before the question. A right answer that is not the
//! allocator's own becomes a choice, so that the run goes on from what the student said. Those
//! choices are the run's alone: the program, and what is saved of it, keeps its own.

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_core::Choice;
use regscope_trace::{Options, Practice, Replay, Stage};

use super::App;
use super::course::focus_soon;
use crate::state::Tab;
use crate::state::snapshot::Practising;

impl App {
    /// Starts at the next decision or, if none is left, at the first.
    fn practise(self) {
        let Some(replay) =
            self.session.replay().filter(|_| !self.session.is_stale() && !self.shows_an_answer())
        else {
            return;
        };
        let now = self.player.step();
        let from = if replay.question_after(now).is_some() { now } else { 0 };
        let unaided = replay.trace().options.choosing(from + 1, None);
        if self.tab.get().looks_ahead() || matches!(self.tab.get(), Tab::Edit | Tab::Copies) {
            self.tab.set(Tab::best_for(unaided.allocator));
        }
        self.in_run(unaided, move |replay| self.set_practice(Some(Practice::begin(replay, from))));
    }

    /// Shows the run that `options` give, unless it is shown already, and then does `then`.
    fn in_run(self, options: Options, then: impl FnOnce(&Replay) + 'static) {
        if let Some(replay) = self.session.replay().filter(|it| it.trace().options == options) {
            return then(&replay);
        }
        spawn_local(async move {
            let Some(Ok(replay)) = self.attempt(options).await else { return };
            untrack(|| {
                self.show(replay);
                self.session.replay().inspect(|replay| then(replay));
            });
        });
    }

    pub(super) fn practising(self) -> Option<Practising> {
        let choices = self.session.replay()?.trace().options.choices.clone();
        Some(Practising { progress: self.course.practice.get()?, choices })
    }

    /// Goes on with a practice that was under way, at `step`.
    pub(super) fn resume_practice(self, Practising { progress, choices }: Practising, step: usize) {
        let options = Options { choices, ..self.library.program.read().options.clone() };
        self.in_run(options, move |replay| match progress.fits(replay) {
            true => {
                self.set_practice(Some(progress));
                self.player.go_to(step);
            }
            false => self.stop_practice(),
        });
    }

    pub fn toggle_practice(self) {
        if self.course.practice.read().is_some() { self.stop_practice() } else { self.practise() }
    }

    /// Takes the student's answers out of the run again.
    pub fn stop_practice(self) {
        let (options, step) = (self.library.program.read().options.clone(), self.player.step());
        self.course.objection.set(None);
        self.in_run(options, move |_| {
            self.set_practice(None);
            self.player.go_to(step);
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
        self.practise();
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
                    untrack(|| self.show(replay));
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
