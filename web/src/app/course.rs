//! Making the allocator's decisions for it: what if it had chosen otherwise?

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_core::{Choice, Figures};
use regscope_trace::{Options, Practice, Replay, Text};
use wasm_bindgen::JsCast;

use super::App;
use crate::state::pipeline::Stop;

#[derive(Clone, Copy, Default)]
pub struct Course {
    pub practice: RwSignal<Option<Practice>>,
    /// The last choice that was turned down: its step, and why.
    pub objection: RwSignal<Option<(usize, Choice, Text)>>,
    /// The figures of the run without any choice, once they are known.
    pub original: RwSignal<Option<Figures>>,
}

impl App {
    pub fn choose(self, step: usize, choice: Choice) {
        let Some(replay) = self.session.replay() else { return };
        let options = &replay.trace().options;
        if replay.at(step).question().is_some_and(|question| question.taken == choice) {
            return self.course.objection.set(None);
        }
        if options.choices.is_empty() {
            self.course.original.set(Some(replay.figures()));
        }
        self.choose_anew(options.choosing(step, Some(choice)), step);
    }

    /// Runs again with other choices, and shows `step`.
    pub fn choose_anew(self, options: Options, step: usize) {
        let choice = options.choice_at(step);
        self.player.playing.set(false);
        spawn_local(async move {
            let Some(outcome) = self.attempt(options).await else { return };
            untrack(|| match outcome {
                Ok(replay) => {
                    self.library.program.write().options = replay.trace().options.clone();
                    self.library.save();
                    self.show(replay);
                    self.player.go_to(step);
                }
                Err(why) => self.course.objection.set(choice.map(|choice| (step, choice, why))),
            });
            focus_soon(".answers");
        });
    }

    /// Choices that came with an example, a link or a trace have no original beside them yet.
    pub(super) fn measure_original(self) {
        Effect::new(move |_| {
            let options = self.session.replay()?.trace().options.clone();
            let is_known = self.course.original.read().is_some();
            if is_known || options.choices.is_empty() || untrack(|| self.session.is_stale()) {
                return None;
            }
            spawn_local(async move {
                if let Some(Ok(original)) = self.attempt(options.choosing(0, None)).await {
                    self.course.original.set(Some(original.figures()));
                }
            });
            Some(())
        });
    }

    /// Whatever was chosen or answered belongs to a run that is about to be replaced.
    pub(super) fn forget_course(self) {
        self.set_practice(None);
        self.course.objection.set(None);
        self.course.original.set(None);
    }

    /// Runs the allocator with other options, and shows nothing yet. Gives nothing if it was
    /// overtaken.
    pub(super) async fn attempt(self, options: Options) -> Option<Result<Replay, Text>> {
        let step = options.choices.last().map_or(0, |&(step, _)| step);
        let shown = untrack(|| self.session.replay())?;
        Some(match self.session.attempt(self.library.program, &options).await {
            Ok(replay) => Ok(replay),
            Err(Stop::Failed(_, Some(refusal))) => Err(shown.at(step).refusal(refusal)),
            Err(Stop::Failed(why, None)) => {
                Err(format!("The allocator cannot go on: {why}.").into())
            }
            Err(Stop::Cancelled) => return None,
        })
    }
}

/// Gives the keyboard to an element that is about to be drawn.
pub(super) fn focus_soon(selector: &'static str) {
    request_animation_frame(move || {
        let element = document().query_selector(selector).ok().flatten();
        element.map(|element| element.unchecked_into::<web_sys::HtmlElement>().focus());
    });
}
