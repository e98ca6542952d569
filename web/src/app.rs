//! The page's state, and what the student can do to it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_formats::Language;
use regscope_trace::{Options, Trace, TraceError};
use web_sys::File;

use crate::course::Course;
use crate::files;
use crate::lesson::{self, Bookmark};
use crate::library::{Library, Program};
use crate::player::Player;
use crate::room::Room;
use crate::session::{Session, pause};
use crate::top_bar::Setup;
use crate::views::Tab;

/// A text longer than this is run when typing pauses, and not on every key.
const LONG_TEXT_BYTES: usize = 8 << 10;
const TYPING_PAUSE_MS: i32 = 250;
/// Above the readers' own limit, since a trace holds its program and much more.
const MAX_FILE_BYTES: usize = 256 << 20;

/// The step to show once a program has been allocated.
#[derive(Clone)]
pub enum Arrival {
    Intervals,
    Step(usize),
    /// The step that has these words.
    Cue(String),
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
    /// What Compare sets beside the program's own options, once that has been chosen.
    pub rival: RwSignal<Option<Options>>,
    pub course: Course,
    /// Fires when the text is replaced from outside the editor.
    pub opened: Trigger,
    /// Why a file would not open.
    pub refusal: RwSignal<Option<String>>,
}

impl App {
    pub fn start() -> App {
        let session = Session::new();
        let app = App {
            library: Library::restore(),
            session,
            player: Player::new(session),
            room: Room::restore(),
            lesson: RwSignal::new(None),
            tab: RwSignal::new(Tab::Timeline),
            rival: RwSignal::new(None),
            course: Course::new(),
            opened: Trigger::new(),
            refusal: RwSignal::new(None),
        };
        session.begin();
        crate::share::follow_links(app, App::run_opened);
        app
    }

    /// Shows someone else's program. It becomes the student's own only if they change it.
    pub fn visit(self, program: Program, tab: Option<Tab>, arrival: Arrival) {
        self.library.visit(program);
        self.leave_program();
        tab.into_iter().for_each(|tab| self.tab.set(tab));
        self.run(false, arrival);
    }

    /// Changes the student's own allocation, and shows how it fares.
    pub fn answer(self, answer: String) {
        self.library.answer(answer);
        self.run(false, END);
    }

    /// Hides the allocator's work and asks for the student's, or the other way round.
    pub fn set_exercise(self, is_exercise: bool) {
        self.library.program.write().is_exercise = is_exercise;
        self.tab.set(Tab::Timeline);
        self.run(false, END);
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
    }

    pub fn open_file(self, file: File) {
        self.refusal.set(None);
        spawn_local(async move {
            let opened = match files::read(&file, MAX_FILE_BYTES).await {
                Ok(text) if lesson::is_lesson(&file.name()) => lesson::open(self, &text).await,
                Ok(text) => {
                    untrack(|| self.open_text(file.name(), text)).map_err(|e| e.to_string())
                }
                Err(why) => Err(why),
            };
            if let Err(why) = opened {
                self.refusal.set(Some(format!("Cannot open {}: {why}", file.name())));
            }
        });
    }

    /// Each edit shows the finished allocation, so that its effect is seen at once.
    pub fn edit(self, change: impl FnOnce(&mut String)) {
        self.library.edit(change);
        self.session.forget_text();
        let is_long = self.library.program.read().text.len() > LONG_TEXT_BYTES;
        self.run(is_long, END);
    }

    /// Changes the options or the function. A finished allocation is replaced by a finished one.
    pub fn configure(self, change: impl FnOnce(&mut Program)) {
        self.library.program.update(|program| {
            change(program);
            // They were made for steps that no longer exist.
            program.options.choices.clear();
        });
        let steps = self.player.steps();
        let is_at_end = steps > 0 && self.player.step() == steps;
        self.run(false, if is_at_end { END } else { Arrival::Intervals });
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

    /// Colouring is followed best in the graph, and the other allocators on the timeline.
    fn show_allocators_own_view(self) {
        if matches!(self.tab.get(), Tab::Timeline | Tab::Interference) {
            let colours = self.library.program.read().options.allocator.colours();
            self.tab.set(if colours { Tab::Interference } else { Tab::Timeline });
        }
    }

    /// The options, for another program.
    fn inherited_options(self) -> Options {
        Options { choices: Vec::new(), ..self.library.program.read().options.clone() }
    }

    fn open_text(self, name: String, text: String) -> Result<(), TraceError> {
        if !Trace::is_trace(&text) {
            let extension = name.rsplit_once('.').map(|(_, extension)| extension);
            let language = extension.and_then(Language::from_extension);
            let options = self.inherited_options();
            self.library.add(Program {
                title: name,
                language,
                text,
                options,
                ..Program::default()
            });
            self.run_opened();
            return Ok(());
        }
        // A trace is shown as it was recorded. The allocator runs only if something is changed.
        let replay = regscope_driver::open_trace(&text)?;
        let Trace { source, options, listing, .. } = replay.trace();
        self.library.add(Program {
            title: name,
            language: source.language.parse().ok(),
            text: source.text.clone(),
            options: options.clone(),
            function: Some(listing.name.clone()),
            ..Program::default()
        });
        self.lesson.set(None);
        self.leave_program();
        self.session.show_recorded(replay);
        self.player.go_to_intervals();
        Ok(())
    }

    fn leave_program(self) {
        self.session.clear();
        self.forget_course();
        self.player.go_to(0);
        self.opened.notify();
        self.show_allocators_own_view();
    }

    fn run_opened(self) {
        self.lesson.set(None);
        self.leave_program();
        let is_exercise = self.library.program.read().is_exercise;
        self.run(false, if is_exercise { END } else { Arrival::Intervals });
    }

    fn run(self, when_typing_pauses: bool, arrival: Arrival) {
        self.player.playing.set(false);
        let job = self.session.begin();
        self.forget_course();
        spawn_local(async move {
            if when_typing_pauses {
                pause(TYPING_PAUSE_MS).await;
            }
            if !job.is_current() {
                return;
            }
            self.library.save();
            if job.record(self.library.program.get_untracked()).await {
                untrack(|| self.arrive(arrival));
            }
        });
    }

    fn arrive(self, arrival: Arrival) {
        if self.session.replay().is_none() {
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
