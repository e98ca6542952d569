//! Practice: the question, what came of the answer, and the score.

use leptos::prelude::*;
use regscope_trace::{Practice, Pseudocode, Question, Stage, State, Text, count};

use super::answers::answer_buttons;
use super::pseudocode::algorithm;
use crate::app::App;
use crate::widgets::copy;
use crate::widgets::words::{button, heading, paragraph, text};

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
    let Question { prompt, givens, answers, left_out, .. } = asked.question()?;
    let rule = Pseudocode { current: None, ..asked.explanation().pseudocode };
    let graph =
        asked.copy().and(state.copy()).map(|copy| copy::graph(state.program(), &copy, width));
    let give_up = Box::new(move || app.change_practice(&Practice::give_up));
    let view = view! {
        {heading(format!("Practice · question {}", practice.answered + 1), prompt)}
        {(!givens.is_empty()).then(|| paragraph("reason", Text::join(givens, " ")))}
        {graph}
        {answer_buttons(app, practice.step, (answers, left_out), (None, &practice.tried), App::answer_question)}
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
    let links = |steps: &[usize]| {
        let link = |&step: &usize| {
            let label = text(state.replay.at(step).explanation().heading).into_any();
            view! { <li>{button("link", label, Box::new(move || app.player.go_to(step)))}</li> }
        };
        steps.iter().map(link).collect_view()
    };
    let more = practice.missed.get(MOST_LISTED..).filter(|more| !more.is_empty()).map(|more| {
        let summary = format!("and {} more", more.len());
        view! { <details><summary>{summary}</summary><ul>{links(more)}</ul></details> }
    });
    let again = move || app.practise_again();
    view! {
        <section class="practice score" role="status">
            <h3>"Your score"</h3>
            <p class="total">{words}</p>
            {(score < all).then(|| paragraph("muted", "Look at these again:".into()))}
            <ul>{links(&practice.missed[..practice.missed.len().min(MOST_LISTED)])}</ul>
            {more}
            <p class="actions">
                {button("control primary", "Done".into_any(), Box::new(move || app.stop_practice()))}
                {(all > 0).then(|| button("control", "Practise again".into_any(), Box::new(again)))}
            </p>
        </section>
    }
    .into_any()
}
