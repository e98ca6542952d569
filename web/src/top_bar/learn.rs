//! The menu of lessons and exercises.

use leptos::prelude::*;

use crate::app::{App, lessons};
use crate::widgets::icons::Icon;
use crate::widgets::menu::{Choice, choice, menu};

pub fn learn_menu(app: App) -> AnyView {
    let label = view! { {Icon::Book.view()} <span class="roomy">"Learn"</span> };
    let items = Callback::new(move |()| {
        let item = |(number, (file, title)): (usize, (&'static str, &str))| {
            let current = app.lesson.read().as_ref().is_some_and(|it| it.lesson.title == title);
            let (title, detail) = (title.into(), number.to_string());
            choice(Choice { title, detail, inline: true, current }, move || app.fetch_lesson(file))
        };
        let lessons: Vec<_> = (1..).zip(lessons()).map(item).collect();
        view! { <h3>"Lessons"</h3> {lessons} <h3>"Exercise"</h3> {invitation(app)} }.into_any()
    });
    menu("learn", "Learn", label.into_any(), items)
}

fn invitation(app: App) -> AnyView {
    let item = Choice {
        title: "Allocate it yourself".into(),
        detail: "Hide the allocation of this program, and have yours checked".into(),
        inline: false,
        current: app.library.program.read().is_exercise,
    };
    choice(item, move || app.ask_for_answer())
}
