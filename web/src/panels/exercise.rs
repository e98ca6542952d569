//! The panel in which a student types an allocation, and is told how it fares.

use leptos::prelude::*;
use regscope_driver::Slip;
use regscope_trace::{Text, summary};

use crate::app::App;
use crate::widgets::words::text;

pub fn panel(app: App) -> AnyView {
    let is_open = Memo::new(move |_| app.library.program.read().is_exercise);
    let panel = move || {
        view! {
            <section class="guide answer" aria-label="Exercise">
                <header>
                    <label class="eyebrow" for="answer">"Your allocation"</label>
                    <button class="reveal" on:click=move |_| app.set_exercise(false)>
                        "Show the allocator’s"
                    </button>
                </header>
                <textarea
                    id="answer"
                    spellcheck="false"
                    autocapitalize="off"
                    placeholder="A line for each variable, such as\nx: r0  or  y: spill"
                    prop:value=move || app.library.program.read().answer.clone()
                    on:input=move |event| app.answer(event_target_value(&event))
                />
                <div role="status">{move || verdict(app)}</div>
            </section>
        }
    };
    (move || is_open.get().then(panel)).into_any()
}

fn verdict(app: App) -> Option<AnyView> {
    let replay = app.session.replay().filter(|_| !app.session.is_outdated())?;
    let (class, words): (_, Text) = match (app.session.slip.get(), replay.verdict()) {
        (Some(Slip::Missing(names)), _) => {
            let names = Text::list(names.into_iter().map(|name| Text::from(name).as_code()));
            ("", Text::format("Give a register, or spill, to {}.", vec![names]))
        }
        (Some(slip), _) => ("bad", format!("✗ {slip}").into()),
        (None, Err(fault)) => ("bad", Text::format("✗ {}", vec![fault.message.clone()])),
        (None, Ok(())) => {
            let figures = replay.figures();
            let lower = app.session.allocator_cost.get().filter(|&cost| cost < figures.cost);
            let remark = lower.map(|cost| format!(" The allocator does it at cost {cost}."));
            (
                "good",
                format!("✓ Correct: {}.{}", summary(figures), remark.unwrap_or_default()).into(),
            )
        }
    };
    Some(view! { <p class=class>{text(words)}</p> }.into_any())
}
