//! The page's state, and what the student can do to it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_formats::Language;
use regscope_trace::{Options, Trace, TraceError};
use web_sys::File;

use crate::files;
use crate::library::{Library, Program};
use crate::player::Player;
use crate::session::{Session, pause};
use crate::top_bar::Setup;
use crate::views::Tab;

/// A text longer than this is run when typing pauses, and not on every key.
const LONG_TEXT_BYTES: usize = 8 << 10;
const TYPING_PAUSE_MS: i32 = 250;
/// Above the readers' own limit, since a trace holds its program and much more.
const MAX_FILE_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub struct App {
    pub library: Library,
    pub session: Session,
    pub player: Player,
    pub tab: RwSignal<Tab>,
    /// What Compare sets beside the program's own options, once that has been chosen.
    pub rival: RwSignal<Option<Options>>,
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
            tab: RwSignal::new(Tab::Timeline),
            rival: RwSignal::new(None),
            opened: Trigger::new(),
            refusal: RwSignal::new(None),
        };
        untrack(|| app.run_opened());
        app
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
        spawn_local(async move {
            let opened = match files::read(&file, MAX_FILE_BYTES).await {
                Ok(text) => {
                    untrack(|| self.open_text(file.name(), text)).map_err(|e| e.to_string())
                }
                Err(why) => Err(why),
            };
            self.refusal.set(opened.err().map(|why| format!("Cannot open {}: {why}", file.name())));
        });
    }

    /// Each edit shows the finished allocation, so that its effect is seen at once.
    pub fn edit(self, change: impl FnOnce(&mut String)) {
        self.library.edit(change);
        self.session.forget_text();
        let is_long = self.library.program.read().text.len() > LONG_TEXT_BYTES;
        self.run(is_long, true);
    }

    /// Changes the options or the function. A finished allocation is replaced by a finished one.
    pub fn configure(self, change: impl FnOnce(&mut Program)) {
        self.library.program.update(|program| {
            change(program);
            // They were made for steps that no longer exist.
            program.options.choices.clear();
        });
        let steps = self.player.steps();
        self.run(false, steps > 0 && self.player.step() == steps);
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
            self.library.add(Program { title: name, language, text, options, function: None });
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
        });
        self.leave_program();
        self.session.show_recorded(replay);
        self.player.go_to_intervals();
        Ok(())
    }

    fn leave_program(self) {
        self.session.clear();
        self.player.go_to(0);
        self.opened.notify();
        self.show_allocators_own_view();
    }

    fn run_opened(self) {
        self.leave_program();
        self.run(false, false);
    }

    fn run(self, when_typing_pauses: bool, to_the_end: bool) {
        self.player.playing.set(false);
        let job = self.session.begin();
        spawn_local(async move {
            if when_typing_pauses {
                pause(TYPING_PAUSE_MS).await;
            }
            if !job.is_current() {
                return;
            }
            self.library.save();
            if job.record(self.library.program.get_untracked()).await {
                untrack(|| self.arrive(to_the_end));
            }
        });
    }

    fn arrive(self, at_the_end: bool) {
        if self.session.replay().is_none() {
            self.tab.set(Tab::Edit);
        } else if at_the_end {
            self.player.go_to(usize::MAX);
        } else if self.session.problem.read().is_none() {
            self.player.go_to_intervals();
        }
    }
}
