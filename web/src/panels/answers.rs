//! The answers to a question, as buttons.

use leptos::prelude::*;
use regscope_core::Choice;
use regscope_trace::Answer;

use crate::app::App;
use crate::widgets::words::text;

/// A button for each answer, and a count of those left out. `taken` is marked as chosen, and those
/// in `wrong` as turned down.
pub fn answer_buttons(
    app: App,
    step: usize,
    (answers, left_out): (Vec<Answer>, usize),
    (taken, wrong): (Option<Choice>, &[Choice]),
    choose: fn(App, usize, Choice),
) -> AnyView {
    let objection = app.course.objection.get().filter(|&(at, ..)| at == step);
    let answer = |Answer { choice, label, detail, .. }| {
        let is_wrong =
            wrong.contains(&choice) || objection.as_ref().is_some_and(|it| it.1 == choice);
        view! {
            <button
                class=if is_wrong { "pick wrong" } else { "pick" }
                aria-pressed=(taken == Some(choice)).to_string()
                on:click=move |_| choose(app, step, choice)
            >
                <span>{text(label)}</span>" "<small>{text(detail)}</small>
            </button>
        }
    };
    let answers = answers.into_iter().map(answer).collect_view();
    let more =
        (left_out > 0).then(|| view! { <p class="muted">"and "{left_out}" more, not offered"</p> });
    let objection =
        objection.map(|(.., why)| view! { <p class="verdict wrong" role="alert">{text(why)}</p> });
    view! { <div class="answers" tabindex="-1">{answers}{more}{objection}</div> }.into_any()
}
