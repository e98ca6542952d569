//! Opening another program: an example, a draft, a file or a trace.

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_formats::Language;
use regscope_trace::{Options, Replay, Trace};
use web_sys::File;

use super::lessons::is_lesson;
use super::{App, Arrival, focus_soon};
use crate::files;
use crate::state::pipeline::{self, Stop};
use crate::state::snapshot::LessonSource;
use crate::state::{Example, Program, Tab};
use crate::work::{Job, Progress};

pub(super) const OPENING: Progress = Progress::Doing("Opening");

impl App {
    pub fn open_file(self, file: File) {
        self.refusal.set(None);
        let mut job = self.opening.begin(OPENING);
        spawn_local(async move {
            if let Some(Err(why)) = self.read_file(&file, &mut job).await {
                self.refusal.set(Some(format!("Cannot open {}: {why}", file.name())));
            }
        });
    }

    /// Gives nothing if it was cancelled.
    async fn read_file(self, file: &File, job: &mut Job) -> Option<Result<(), String>> {
        let (title, text) = (file.name(), files::read(file, job).await);
        job.breathe(OPENING).await?;
        match text {
            Err(why) => return Some(Err(why)),
            Ok(text) if is_lesson(&title) => {
                return self.open_lesson(LessonSource::Markdown(text), job).await;
            }
            Ok(text) if Trace::is_trace(&text) => match pipeline::open_trace(&text, job).await {
                Ok(replay) => untrack(|| self.open_replay(title, text, replay)),
                Err(Stop::Failed(problem, _)) => return Some(Err(problem.message)),
                Err(Stop::Cancelled) => return None,
            },
            Ok(text) => untrack(|| self.open_text(title, text)),
        }
        Some(Ok(()))
    }

    fn open_text(self, title: String, text: String) {
        let extension = title.rsplit_once('.').map(|(_, extension)| extension);
        let (language, options) =
            (extension.and_then(Language::from_extension), self.inherited_options());
        self.library.add(Program {
            title,
            language,
            text: text.into(),
            options,
            ..Program::default()
        });
        self.run_opened();
    }

    fn open_replay(self, title: String, json: String, replay: Replay) {
        let is_foreign = replay.trace().is_given() || replay.verdict().is_err();
        let Trace { source, options, listing, .. } = replay.trace();
        self.library.add(Program {
            title,
            language: source.language.parse().ok(),
            text: source.text.clone().into(),
            options: options.clone(),
            function: Some(listing.name.clone()),
            trace: is_foreign.then_some(json),
            ..Program::default()
        });
        self.lesson.set(None);
        self.leave_program();
        self.session.show(Some(replay));
        self.player.go_to_intervals();
    }

    /// Opens an example or a draft.
    pub fn open(self, key: &str) {
        self.library.open(key);
        self.run_opened();
    }

    pub fn open_blank(self) {
        let options = self.inherited_options();
        let title = self.library.unused_title();
        self.library.add(Program { title, options, ..Program::default() });
        self.run_opened();
        self.tab.set(Tab::Edit);
        focus_soon(".editor textarea");
    }

    /// Puts an example back as it came.
    pub fn reset(self, example: &Example) {
        self.library.reset(example);
        if *self.library.key.read() == example.file {
            self.open(&example.file);
        }
    }

    /// Shows the program that the library has just been given.
    pub(super) fn enter(self, tab: Option<Tab>, arrival: Arrival) {
        self.leave_program();
        tab.into_iter().for_each(|tab| self.tab.set(tab));
        self.run(false, arrival);
    }

    /// The options, for another program.
    fn inherited_options(self) -> Options {
        self.library.program.read().options.without_choices()
    }

    fn leave_program(self) {
        self.opening.cancel();
        self.session.clear();
        self.forget_course();
        self.forget_positions();
        self.awaited.set_value(None);
        self.is_answer_resumed.set(false);
        self.player.go_to(0);
        self.opened.notify();
        self.show_allocators_own_view();
    }

    pub(super) fn run_opened(self) {
        self.lesson.set(None);
        self.leave_program();
        self.resume();
    }
}
