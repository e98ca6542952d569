//! Lessons: the menu that lists them, and the panel that leads through one, a page at a time.

use std::sync::Arc;

use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_lesson::{Lesson, Page};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::app::{App, Arrival};
use crate::icons::Icon;
use crate::library::Program;
use crate::menu::{Choice, choice, menu};
use crate::views::Tab;
use crate::{answer, share};

#[wasm_bindgen(module = "/scripts/lesson.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchLesson)]
    fn fetch_lesson(file: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = readLesson)]
    fn read_lesson(markdown: &str) -> js_sys::Promise;
}

/// Each lesson's file and title, in order.
fn course() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../../public/lessons/index.txt").lines().filter_map(|line| line.split_once(' '))
}

#[derive(Clone)]
pub struct Bookmark {
    lesson: Arc<Lesson>,
    page: usize,
}

pub fn is_lesson(file: &str) -> bool {
    [".md", ".markdown"].iter().any(|extension| file.to_ascii_lowercase().ends_with(extension))
}

pub async fn open(app: App, markdown: &str) -> Result<(), String> {
    begin(app, read_lesson(markdown)).await
}

fn fetch(app: App, file: &'static str) {
    spawn_local(async move {
        if let Err(why) = begin(app, fetch_lesson(file)).await {
            app.refusal.set(Some(format!("Cannot open the lesson: {why}")));
        }
    });
}

async fn begin(app: App, reading: js_sys::Promise) -> Result<(), String> {
    let message = |error: JsValue| String::from(error.unchecked_into::<js_sys::Error>().message());
    let json = JsFuture::from(reading).await.map_err(message)?.as_string().unwrap_or_default();
    let lesson = serde_json::from_str(&json).map_err(|error| error.to_string())?;
    share::forget_link();
    untrack(|| show(app, Bookmark { lesson: Arc::new(lesson), page: 0 }));
    Ok(())
}

fn show(app: App, bookmark: Bookmark) {
    let Page { program: text, options, view, cue, is_exercise, .. } =
        bookmark.lesson.pages[bookmark.page].clone();
    let tab = view.as_deref().and_then(Tab::named);
    let unknown = view.filter(|_| tab.is_none());
    app.refusal
        .set(unknown.map(|view| format!("There is no view “{view}”, as the lesson expects.")));
    let title = bookmark.lesson.title.clone();
    let program = Program { title, text, options, is_exercise, ..Program::default() };
    app.visit(program, tab, cue.map_or(Arrival::Intervals, Arrival::Cue));
    app.lesson.set(Some(bookmark));
}

pub fn learn_menu(app: App) -> AnyView {
    let label = view! { {Icon::Book.view()} <span class="roomy">"Learn"</span> };
    let items = Callback::new(move |()| {
        let item = |(number, (file, title)): (usize, (&'static str, &str))| {
            let current = app.lesson.read().as_ref().is_some_and(|it| it.lesson.title == title);
            let (title, detail) = (title.into(), number.to_string());
            choice(Choice { title, detail, inline: true, current }, move || fetch(app, file))
        };
        let lessons: Vec<_> = (1..).zip(course()).map(item).collect();
        view! { <h3>"Lessons"</h3> {lessons} <h3>"Exercise"</h3> {answer::invitation(app)} }
            .into_any()
    });
    menu("learn", "Learn", label.into_any(), items)
}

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
                    {Icon::Left.button("Previous page", has_earlier, move || turn(app, -1))}
                    {Icon::Again.button("Show this page’s step again", || true, move || turn(app, 0))}
                    {Icon::Close.button("Close the lesson", || true, move || app.lesson.set(None))}
                </div>
                <button class="control onwards" on:click=move |_| turn(app, 1)>{onwards}</button>
            </header>
            <div class="scroller" tabindex="0" aria-live="polite" node_ref=text>
                <h2>{read(|lesson, page| lesson.pages[page].title.clone())}</h2>
                <div class="prose" inner_html=read(|lesson, page| lesson.pages[page].html.clone()) />
            </div>
        </section>
    }
    .into_any()
}

fn turn(app: App, by: isize) {
    let Some(Bookmark { lesson, page }) = app.lesson.get() else { return };
    match (page.saturating_add_signed(by), following(&lesson)) {
        (page, _) if page < lesson.pages.len() => show(app, Bookmark { lesson, page }),
        (_, Some(file)) => fetch(app, file),
        (_, None) => app.lesson.set(None),
    }
}

/// The file of the next lesson in the course.
fn following(lesson: &Lesson) -> Option<&'static str> {
    Some(course().skip_while(|(_, title)| *title != lesson.title).nth(1)?.0)
}
