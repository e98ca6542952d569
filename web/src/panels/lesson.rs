//! The panel that leads through a lesson, a page at a time.

use leptos::html;
use leptos::prelude::*;
use regscope_lesson::Lesson;

use crate::app::{App, following};
use crate::widgets::icons::Icon;

pub fn panel(app: App) -> AnyView {
    let is_open = Memo::new(move |_| app.lesson.read().is_some());
    (move || is_open.get().then(|| pages(app))).into_any()
}

/// The buttons stay while the pages turn, and so keep the keyboard's focus.
fn pages(app: App) -> AnyView {
    let read = move |part: fn(&Lesson, usize) -> String| {
        move || app.lesson.get().map(|it| part(&it.lesson, it.page)).unwrap_or_default()
    };
    let text = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        app.lesson.track();
        let text = text.get()?;
        // On a phone it is the whole side panel that scrolls.
        [text.closest("aside").ok()??, text.into()].iter().for_each(|it| it.set_scroll_top(0));
        Some(())
    });
    let place = read(|it, page| format!("{} of {} · {}", page + 1, it.pages.len(), it.title));
    let onwards = read(|lesson, page| match following(lesson) {
        _ if page + 1 < lesson.pages.len() => "Next".into(),
        Some(_) => "Next lesson".into(),
        None => "Finish".into(),
    });
    let has_earlier = move || app.lesson.read().as_ref().is_some_and(|it| it.page > 0);
    view! {
        <section class="guide lesson" aria-label="Lesson">
            <header>
                <p class="eyebrow clipped">{place}</p>
                <div class="control group">
                    {Icon::Left.button("Previous page", has_earlier, move || app.turn_page(-1))}
                    {Icon::Again.button("Show this page’s step again", || true, move || app.turn_page(0))}
                    {Icon::Close.button("Close the lesson", || true, move || app.lesson.set(None))}
                </div>
                <button class="control onwards" on:click=move |_| app.turn_page(1)>{onwards}</button>
            </header>
            <div class="scroller" tabindex="0" aria-live="polite" node_ref=text>
                <h2>{read(|lesson, page| lesson.pages[page].title.clone())}</h2>
                <div class="prose" inner_html=read(|lesson, page| lesson.pages[page].html.clone()) />
            </div>
        </section>
    }
    .into_any()
}
