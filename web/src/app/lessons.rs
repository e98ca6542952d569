//! Opening a lesson, and turning its pages.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_lesson::{Lesson, Page};
use wasm_bindgen::prelude::*;

use super::opening::OPENING;
use super::{App, Arrival, END};
use crate::files::settled;
use crate::state::snapshot::{LessonPage, LessonSource};
use crate::state::{Program, Tab};
use crate::work::Job;

#[wasm_bindgen(module = "/scripts/lesson.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchLesson)]
    fn fetch_lesson(file: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = readLesson)]
    fn read_lesson(markdown: &str) -> js_sys::Promise;
}

/// Each lesson's file and title, in order.
pub fn lessons() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../../../public/lessons/index.txt")
        .lines()
        .filter_map(|line| line.split_once(' '))
}

#[derive(Clone)]
pub struct Bookmark {
    pub lesson: Arc<Lesson>,
    pub page: usize,
    source: Arc<LessonSource>,
}

/// Fetches and reads a lesson. Any page past its last means the last.
pub(super) async fn bookmark(LessonPage { source, page }: LessonPage) -> Result<Bookmark, String> {
    let reading = match &source {
        LessonSource::File(file) if lessons().any(|(known, _)| known == file) => fetch_lesson(file),
        LessonSource::File(file) => return Err(format!("there is no lesson {file}")),
        LessonSource::Markdown(markdown) => read_lesson(markdown),
    };
    let json = settled(reading).await?.as_string().unwrap_or_default();
    let lesson: Lesson = serde_json::from_str(&json).map_err(|error| error.to_string())?;
    let page = page.min(lesson.pages.len() - 1);
    Ok(Bookmark { lesson: Arc::new(lesson), page, source: Arc::new(source) })
}

pub(super) fn refusal(why: &String) -> String {
    format!("Cannot open the lesson: {why}")
}

pub fn is_lesson(file: &str) -> bool {
    [".md", ".markdown"].iter().any(|extension| file.to_ascii_lowercase().ends_with(extension))
}

/// The file of the next lesson in the course.
pub fn following(lesson: &Lesson) -> Option<&'static str> {
    Some(lessons().skip_while(|(_, title)| *title != lesson.title).nth(1)?.0)
}

impl App {
    pub fn fetch_lesson(self, file: &'static str) {
        let job = self.opening.begin(OPENING);
        spawn_local(async move {
            if let Some(Err(why)) = self.open_lesson(LessonSource::File(file.into()), &job).await {
                self.refusal.set(Some(refusal(&why)));
            }
        });
    }

    pub fn turn_page(self, by: isize) {
        let Some(Bookmark { lesson, page, source }) = self.lesson.get() else { return };
        match (page.saturating_add_signed(by), following(&lesson)) {
            (page, _) if page < lesson.pages.len() => {
                self.show_page(Bookmark { lesson, page, source })
            }
            (_, Some(file)) => self.fetch_lesson(file),
            (_, None) => self.lesson.set(None),
        }
    }

    /// Gives nothing if it was cancelled.
    pub(super) async fn open_lesson(
        self,
        source: LessonSource,
        job: &Job,
    ) -> Option<Result<(), String>> {
        let first = bookmark(LessonPage { source, page: 0 }).await;
        job.is_current().then(|| first.map(|first| untrack(|| self.show_page(first))))
    }

    pub(super) fn lesson_page(self) -> Option<LessonPage> {
        let Bookmark { source, page, .. } = self.lesson.get()?;
        Some(LessonPage { source: Arc::unwrap_or_clone(source), page })
    }

    fn show_page(self, bookmark: Bookmark) {
        let Page { program: text, options, view, cue, is_exercise, .. } =
            bookmark.lesson.pages[bookmark.page].clone();
        let tab = view.as_deref().and_then(Tab::named);
        let unknown = view.filter(|_| tab.is_none());
        self.refusal
            .set(unknown.map(|view| format!("There is no view “{view}”, as the lesson expects.")));
        let title = bookmark.lesson.title.clone();
        let program =
            Program { title, text: text.into(), options, is_exercise, ..Program::default() };
        self.library.leave_link();
        let is_answered = self.library.visit(program);
        let arrival = cue.map_or(Arrival::Intervals, Arrival::Cue);
        self.enter(tab, if is_answered { END } else { arrival });
        self.lesson.set(Some(bookmark));
    }
}
