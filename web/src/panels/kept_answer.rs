//! A student's answer, while the allocator's own is shown.

use leptos::prelude::*;

use crate::app::App;
use crate::widgets::words::button;

pub fn panel(app: App) -> AnyView {
    let answer = Memo::new(move |_| {
        let program = app.library.program.read();
        (!program.is_exercise && !program.answer.trim().is_empty()).then(|| program.answer.clone())
    });
    let panel = move |answer: String| {
        view! {
            <section class="guide kept-answer">
                <header>
                    <label class="eyebrow" for="kept-answer">"Your allocation"</label>
                    {button("link", "Check it again".into_any(), Box::new(move || app.ask_for_answer()))}
                </header>
                <textarea id="kept-answer" readonly rows="3" prop:value=answer />
            </section>
        }
    };
    (move || answer.get().map(panel)).into_any()
}
