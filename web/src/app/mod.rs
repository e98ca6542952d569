//! The page's state as one value, and what the student can do to it.

mod course;
mod exports;
mod lessons;
mod links;
mod opening;
mod practice;
mod restoring;

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_trace::{Options, Replay, Target};

pub use course::Course;
use course::focus_soon;
pub use lessons::{Bookmark, following, lessons};

use crate::state::snapshot::{Looks, Snapshot};
use crate::state::{
    Command, Copies, Library, Player, Program, Room, Runner, Session, Tab, keep_for_offline,
};
use crate::widgets::setup::Setup;
use crate::work::{Progress, Work};

/// A text longer than this is run when typing pauses, and not on every key.
const LONG_TEXT_BYTES: usize = 8 << 10;
const TYPING_PAUSE_MS: i32 = 250;

/// The step to show once a program has been allocated.
#[derive(Clone)]
enum Arrival {
    Intervals,
    Step(usize),
    /// The step that has these words.
    Cue(String),
    /// Wherever [`App::awaited`] stood.
    Restored,
}

const END: Arrival = Arrival::Step(usize::MAX);

#[derive(Clone, Copy)]
pub struct App {
    pub library: Library,
    pub session: Session,
    pub player: Player,
    pub room: Room,
    pub lesson: RwSignal<Option<Bookmark>>,
    pub tab: RwSignal<Tab>,
    pub looks: RwSignal<Looks>,
    /// What is being restored, until its program is allocated.
    awaited: StoredValue<Option<Snapshot>>,
    pub course: Course,
    pub runner: Runner,
    pub copies: Copies,
    /// Reading a file, a link or a lesson.
    pub opening: Work,
    pub exporting: Work,
    /// Fires when the text is replaced from outside the editor.
    pub opened: Trigger,
    /// Why a file would not open.
    pub refusal: RwSignal<Option<String>>,
    /// Whether a link to a blank exercise opened with an answer that was typed here before.
    pub is_answer_resumed: RwSignal<bool>,
}

impl App {
    pub fn start() -> App {
        let session = Session::default();
        let app = App {
            library: Library::restore(),
            session,
            player: Player::new(session),
            room: Room::restore(),
            lesson: RwSignal::new(None),
            tab: RwSignal::new(Tab::Timeline),
            looks: RwSignal::default(),
            awaited: StoredValue::new(None),
            course: Course::default(),
            runner: Runner::new(),
            copies: Copies::restore(),
            opening: Work::default(),
            exporting: Work::default(),
            opened: Trigger::new(),
            refusal: RwSignal::new(None),
            is_answer_resumed: RwSignal::new(false),
        };
        app.follow_links();
        app.outlast_reloads();
        app.measure_original();
        // The offline copy is fetched after the first picture, so as not to hold that up.
        Effect::new(move |is_kept: Option<bool>| {
            is_kept == Some(true) || app.progress().is_none().then(keep_for_offline).is_some()
        });
        app
    }

    /// Changes the student's own allocation, and shows how it fares.
    pub fn answer(self, answer: String) {
        self.library.answer(answer);
        self.run(true, END);
    }

    /// Hides the allocator's work and asks for the student's, or the other way round.
    pub fn set_exercise(self, is_exercise: bool) {
        self.catch_up();
        self.library.program.write().is_exercise = is_exercise;
        self.tab.set(Tab::Timeline);
        self.run(false, END);
    }

    /// Begins an exercise, ready for the first key of its answer.
    pub fn ask_for_answer(self) {
        self.set_exercise(true);
        focus_soon("#answer");
    }

    /// Each edit shows the finished allocation, so that its effect is seen at once.
    pub fn edit(self, change: impl FnOnce(&mut String)) {
        if self.is_exercise() {
            return;
        }
        self.library.edit(change);
        self.session.forget_text();
        self.run(true, END);
    }

    /// Changes the options or the function. A finished allocation is replaced by a finished one.
    pub fn configure(self, change: impl FnOnce(&mut Program)) {
        if self.is_exercise() {
            return;
        }
        let has_caught_up = self.catch_up();
        let mut program = self.library.program.get();
        change(&mut program);
        if program != *self.library.program.read() {
            // They were made for steps that no longer exist.
            program.options.choices.clear();
            program.trace = None;
            self.library.program.set(program);
        } else if !has_caught_up {
            return;
        }
        let steps = self.player.steps();
        let is_at_end = steps > 0 && self.player.step() == steps;
        self.run(false, if is_at_end { END } else { Arrival::Intervals });
    }

    /// A change that is not typing applies to the newest text, which may be another tab's.
    fn catch_up(self) -> bool {
        let has_changed = self.library.catch_up();
        if has_changed {
            self.session.forget_text();
            self.opened.notify();
        }
        has_changed
    }

    pub fn add_registers(self, more: i8) {
        let options = self.library.program.read().options.with_more_registers(more);
        options.into_iter().for_each(|options| self.set_options(options));
    }

    /// The program's options, for the controls that change them.
    pub fn setup(self) -> Setup {
        Setup {
            options: Memo::new(move |_| self.library.program.read().options.clone()).into(),
            set: Callback::new(move |options| untrack(|| self.set_options(options))),
        }
    }

    fn set_options(self, options: Options) {
        let is_another = options.allocator != self.library.program.read().options.allocator;
        self.configure(|program| program.options = options);
        if is_another {
            self.show_allocators_own_view();
        }
    }

    fn show_allocators_own_view(self) {
        if matches!(self.tab.get(), Tab::Timeline | Tab::Interference) {
            self.tab.set(Tab::best_for(self.library.program.read().options.allocator));
        }
    }

    /// The tabs in the bar, in order.
    pub fn tabs(self) -> Vec<Tab> {
        let has_assembly = self.library.program.read().options.target == Target::X86_64;
        let is_shown = |&tab: &Tab| tab != Tab::Assembly || has_assembly || self.tab.get() == tab;
        Tab::ALL.into_iter().filter(is_shown).collect()
    }

    /// Whether the view would tell an answer that is still to be given.
    pub fn hides(self, tab: Tab) -> bool {
        let is_withheld = self.player.horizon().is_some();
        tab.looks_ahead() && (is_withheld || tab == Tab::Compare && self.is_exercise())
    }

    /// Whether the allocation on show is not the allocator's, which then has nothing to ask.
    pub fn shows_an_answer(self) -> bool {
        self.library.program.with(|it| it.is_exercise || it.trace.is_some())
    }

    /// In an exercise, the allocation is the student's, and the program and its options are fixed.
    pub fn is_exercise(self) -> bool {
        self.library.program.read().is_exercise
    }

    /// Whether the transport moves the view in front, and not the allocator.
    pub fn has_own_steps(self) -> bool {
        match self.tab.get() {
            Tab::Run => !self.hides(Tab::Run) && self.session.replay().is_some(),
            tab => tab == Tab::Copies,
        }
    }

    /// Moves whatever the transport moves.
    pub fn command(self, command: Command) {
        // The editor has no room for the reasons that Play is there to show.
        if command == Command::Toggle && self.tab.get() == Tab::Edit && self.player.can(command) {
            self.tab.set(Tab::best_for(self.library.program.read().options.allocator));
        }
        match self.tab.get() {
            _ if !self.has_own_steps() => self.player.command(command),
            Tab::Copies => self.copies.command(command),
            _ => self.runner.command(command, self.player.speed),
        }
    }

    pub fn can(self, command: Command) -> bool {
        match self.tab.get() {
            _ if !self.has_own_steps() => self.player.can(command),
            Tab::Copies => self.copies.can(command),
            _ => self.runner.can(command),
        }
    }

    /// Of any long work that is under way.
    pub fn progress(self) -> Option<Progress> {
        [self.opening, self.session.work, self.exporting].into_iter().find_map(Work::progress)
    }

    /// Gives up all long work. A picture that was being replaced stays outdated.
    pub fn cancel(self) {
        self.library.save();
        self.awaited.set_value(None);
        self.opening.cancel();
        self.stop_exporting();
        if self.session.work.progress().is_some() {
            self.session.stop();
        }
    }

    /// Allocates the program as it stands, after that was cancelled.
    pub fn resume(self) {
        self.run(false, if self.is_exercise() { END } else { Arrival::Intervals });
    }

    fn run(self, when_typing_pauses: bool, arrival: Arrival) {
        self.player.playing.set(false);
        let mut job = self.session.outdate();
        self.forget_course();
        self.awaited.set_value(None);
        let is_long = self.library.program.read().text.len() > LONG_TEXT_BYTES;
        let run = async move {
            if is_long {
                job.pause(if when_typing_pauses { TYPING_PAUSE_MS } else { 0 }).await?;
            }
            job.is_current().then(|| self.library.save())?;
            self.session.record(self.library.program, &mut job).await?;
            untrack(|| self.arrive(arrival));
            Some(())
        };
        spawn_local(async { _ = run.await });
    }

    /// Shows another run of the same program.
    fn show(self, replay: Replay) {
        self.course.objection.set(None);
        self.session.show(Some(replay));
        self.forget_positions();
    }

    /// An edge and a line mean something only in the run in which they were reached.
    fn forget_positions(self) {
        self.runner.unload(0);
        self.looks.write().edge = None;
    }

    fn arrive(self, arrival: Arrival) {
        if !self.session.is_outdated() {
            self.forget_positions();
        }
        if let Arrival::Restored = arrival {
            self.return_to_positions();
        } else if self.session.replay().is_none() {
            self.tab.set(Tab::Edit);
        } else if let Arrival::Step(step) = arrival {
            self.player.go_to(step);
        } else if let Arrival::Cue(cue) = arrival {
            match self.session.replay().and_then(|replay| replay.find_step(&cue)) {
                Some(step) => self.player.go_to(step),
                None => {
                    self.refusal.set(Some(format!("No step says “{cue}”, as the lesson expects.")))
                }
            }
        } else if self.session.problem.read().is_none() {
            self.player.go_to_intervals();
        }
    }
}
