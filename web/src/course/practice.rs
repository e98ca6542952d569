//! Stops before each decision and asks for it.
//!
//! The player's limit keeps every view at or before the question. A right answer that is not the
//! allocator's own becomes a choice, so that the run goes on from what the student said.

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_core::Choice;
use regscope_trace::{Practice, Pseudocode, Question, Stage, State, Text, count};

use super::{answer_buttons, button, focus_soon, heading, paragraph};
use crate::app::App;
use crate::views::Tab;
use crate::why::{algorithm, copy_graph};
use crate::words::text;

impl App {
    /// Starts at the next decision or, if none is left, at the first.
    pub fn practise(self) {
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
            self.tab.set(if unaided.allocator.colours() {
                Tab::Interference
            } else {
                Tab::Timeline
            });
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
    fn stop_practice(self) {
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

    fn change_practice(self, change: &dyn Fn(&mut Practice)) {
        let Some(mut practice) = self.course.practice.get_untracked() else { return };
        self.course.objection.set(None);
        change(&mut practice);
        untrack(|| self.set_practice(Some(practice)));
    }
}

fn answer(app: App, step: usize, choice: Choice) {
    let Some(replay) = app.session.replay() else { return };
    let Some(question) = replay.at(step).question() else { return };
    if choice == question.taken {
        return app.change_practice(&Practice::note_right);
    }
    let objection = question.answer(choice).and_then(|answer| answer.objection.clone());
    let options = replay.trace().options.choosing(step, Some(choice));
    spawn_local(async move {
        // An answer that is illegal is told so, before it is told that the rule prefers another.
        let outcome = app.attempt(options).await;
        let is_asked = |it: &Practice| (it.step, it.stage) == (step, Stage::Asking);
        match (outcome, objection) {
            _ if !app.course.practice.read_untracked().as_ref().is_some_and(is_asked) => {}
            (None, _) => {}
            (Some(Ok(replay)), None) => {
                untrack(|| app.adopt(replay));
                app.change_practice(&Practice::note_right);
            }
            (Some(Err(why)), _) | (_, Some(why)) => {
                app.change_practice(&|practice| practice.note_wrong(choice));
                app.course.objection.set(Some((step, choice, why)));
            }
        }
    });
}

/// The transport's button that starts and stops it.
pub fn switch(app: App) -> AnyView {
    view! {
        <button
            class="control practise"
            title="Make each decision yourself"
            aria-pressed=move || app.course.practice.read().is_some().to_string()
            disabled=move || app.session.replay().is_none() || app.is_exercise()
            on:click=move |_| app.toggle_practice()
        >
            "Practise"
        </button>
    }
    .into_any()
}

/// What stands above the step's explanation or, at a question, in its place.
pub fn panel(app: App, state: State, width: Memo<f32>) -> Option<AnyView> {
    let practice = app.course.practice.get()?;
    let score = format!("Score: {} of {}", practice.score(), practice.answered);
    let go_on = move || {
        app.session.replay().inspect(|replay| app.change_practice(&|it| it.go_on(replay)));
    };
    let bar = |class, words: String, label: &'static str, press: Box<dyn Fn()>| {
        view! {
            <div class=class role="status">
                <span>{words}</span>{button("control primary", label.into_any(), press)}
            </div>
        }
        .into_any()
    };
    Some(match practice.stage {
        Stage::Asking if state.is_asking => ask(app, state, &practice, width.get())?,
        Stage::Asking => {
            let back = Box::new(move || app.player.go_to(usize::MAX));
            bar("practice bar", "A question is waiting.".into(), "Back to it", back)
        }
        Stage::Answered => {
            let (class, words) = match (practice.is_missed(), practice.tried.is_empty()) {
                (false, _) => ("practice bar right", "✓ Right."),
                (true, true) => ("practice bar", "Here it is."),
                (true, false) => ("practice bar", "Now you have it."),
            };
            bar(class, format!("{words} {score}."), "Next question", Box::new(go_on))
        }
        Stage::Finished => finished(app, state, &practice),
    })
}

fn ask(app: App, state: State, practice: &Practice, width: f32) -> Option<AnyView> {
    let asked = state.replay.at(practice.step);
    let Question { prompt, givens, answers, .. } = asked.question()?;
    let rule = Pseudocode { current: None, ..asked.explanation().pseudocode };
    let graph =
        asked.copy().and(state.copy()).map(|copy| copy_graph(state.program(), &copy, width));
    let subject = state.asked_piece().map(|piece| state.piece(piece).value.0 as usize);
    if let Some(value) = subject {
        crate::style::add_while_shown(&format!(
            "main > section {}",
            crate::pointer::marking(value)
        ));
    }
    let give_up = Box::new(move || app.change_practice(&Practice::give_up));
    let view = view! {
        {heading(format!("Practice · question {}", practice.answered + 1), prompt)}
        {(!givens.is_empty()).then(|| paragraph("reason", Text::join(givens, " ")))}
        {graph}
        {answer_buttons(app, practice.step, answers, (None, &practice.tried), answer)}
        <p class="actions">
            {button("link", "Show the answer".into_any(), give_up)}
            {button("link", "Stop practising".into_any(), Box::new(move || app.stop_practice()))}
        </p>
        {algorithm(rule)}
    };
    Some(view.into_any())
}

fn finished(app: App, state: State, practice: &Practice) -> AnyView {
    const MOST_LISTED: usize = 12;
    let (score, all) = (practice.score(), practice.answered);
    let words = match all {
        0 => "This run has no decision to ask for.".into(),
        _ => format!("{score} of {} right at the first try", count(all, "question")),
    };
    let missed = practice.missed.iter().take(MOST_LISTED).map(|&step| {
        let label = text(state.replay.at(step).explanation().heading).into_any();
        view! { <li>{button("link", label, Box::new(move || app.player.go_to(step)))}</li> }
    });
    let again = move || {
        app.player.go_to(0);
        let before = app.course.before_practice.get_value();
        app.practise();
        app.course.before_practice.set_value(before);
    };
    view! {
        <section class="practice score" role="status">
            <h3>"Your score"</h3>
            <p class="total">{words}</p>
            {(score < all).then(|| paragraph("muted", "Look at these again:".into()))}
            <ul>{missed.collect_view()}</ul>
            <p class="actions">
                {button("control primary", "Done".into_any(), Box::new(move || app.stop_practice()))}
                {(all > 0).then(|| button("control", "Practise again".into_any(), Box::new(again)))}
            </p>
        </section>
    }
    .into_any()
}
