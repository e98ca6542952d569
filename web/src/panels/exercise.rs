//! The panel in which a student types an allocation, and is told how it fares.

use leptos::prelude::*;
use regscope_driver::Slip;
use regscope_trace::{Findings, Task, Text, summary};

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
    let line =
        |class: &'static str, words: Text| view! { <p class=class>{text(words)}</p> }.into_any();
    let verdict = match (app.session.slip.get(), replay.verdict()) {
        (Some(Slip::Missing(names)), _) => {
            let names = Text::list(names.into_iter().map(|name| Text::from(name).as_code()));
            line("", Text::format("Give a register, or spill, to {}.", vec![names]))
        }
        (Some(slip), _) => line("bad", format!("✗ {slip}").into()),
        (None, Err(_)) => findings(replay.findings()),
        (None, Ok(())) => {
            let figures = replay.figures();
            let lower = app.session.allocator_cost.get().filter(|&cost| cost < figures.cost);
            let remark = lower.map(|cost| format!(" The allocator does it at cost {cost}."));
            line(
                "good",
                format!("✓ Correct: {}.{}", summary(figures), remark.unwrap_or_default()).into(),
            )
        }
    };
    let set = app.session.current_unit().and_then(|unit| unit.task().ok().flatten());
    let task = set.unwrap_or(Task { regs: replay.trace().options.regs, goal: None });
    Some((line("task", task.to_string().into()), verdict).into_any())
}

/// All that is wrong with an allocation.
pub fn findings(findings: &Findings) -> AnyView {
    let item = |words: Text| view! { <li>{text(words)}</li> };
    let faults = findings.all.iter().map(|it| Text::format("✗ {}", vec![it.message.clone()]));
    let items: Vec<_> = faults.chain(findings.omission().map(Text::from)).map(item).collect();
    view! { <ul class="findings bad" tabindex="0" aria-label="What is wrong">{items}</ul> }
        .into_any()
}
