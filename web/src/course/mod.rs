//! The parts of the page in which the student acts: what-if, practice, Run and the playground.

pub mod copies;
mod execution;
pub mod practice;
pub mod run;
pub mod what_if;

use leptos::prelude::*;
use regscope_core::{Choice, Figures};
use regscope_trace::{Answer, Options, Practice, Replay, Text};
use wasm_bindgen::JsCast;

use crate::app::App;
use crate::icons::Icon;
use crate::library::Program;
use crate::session::Failure;
use crate::views::Tab;
use crate::words::text;

#[derive(Clone, Copy)]
pub struct Course {
    pub practice: RwSignal<Option<Practice>>,
    /// The options as they were before practice added the student's answers.
    before_practice: StoredValue<Options>,
    /// The last choice that was turned down: its step, and why.
    objection: RwSignal<Option<(usize, Choice, Text)>>,
    /// The figures of the run without any choice, once they are known.
    original: RwSignal<Option<Figures>>,
    runner: execution::Runner,
    copies: copies::Copies,
}

impl Course {
    pub fn new() -> Course {
        Course {
            practice: RwSignal::default(),
            before_practice: StoredValue::default(),
            objection: RwSignal::default(),
            original: RwSignal::default(),
            runner: execution::Runner::new(),
            copies: copies::Copies::restore(),
        }
    }
}

/// What the transport and its keys ask of a view that has steps of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    First,
    Back,
    Toggle,
    Forward,
    Last,
}

impl App {
    /// Whatever was chosen or answered belongs to a run that is about to be replaced.
    pub fn forget_course(self) {
        self.set_practice(None);
        self.course.objection.set(None);
        self.course.original.set(None);
    }

    /// Runs the allocator with other options, and shows nothing yet. Gives nothing if it was
    /// overtaken.
    async fn attempt(self, options: Options) -> Option<Result<Replay, Text>> {
        let program = Program { options, ..self.library.program.get_untracked() };
        let step = program.options.choices.last().map_or(0, |&(step, _)| step);
        let shown = untrack(|| self.session.replay())?;
        Some(self.session.begin().attempt(program).await?.map_err(|failure| match failure {
            Failure::Refused(refusal) => shown.at(step).refusal(refusal),
            Failure::Problem(problem) => format!("The allocator cannot go on: {problem}.").into(),
        }))
    }

    fn adopt(self, replay: Replay) {
        self.library.program.write().options = replay.trace().options.clone();
        self.library.save();
        self.course.objection.set(None);
        self.session.show_recorded(replay);
    }

    /// Whether the transport moves the view in front, and not the allocator.
    pub fn has_own_steps(self) -> bool {
        match self.tab.get() {
            Tab::Run => !self.hides(Tab::Run),
            tab => tab == Tab::Copies,
        }
    }

    /// Whether the view would tell an answer that is still to be given.
    pub fn hides(self, tab: Tab) -> bool {
        let is_withheld = self.player.limit.get().is_some() || self.session.conceals();
        tab.looks_ahead() && (is_withheld || tab == Tab::Compare && self.is_exercise())
    }

    /// In an exercise, the allocation is the student's and the allocator has nothing to ask.
    fn is_exercise(self) -> bool {
        self.library.program.read().is_exercise
    }

    /// Gives whether the view in front took the key.
    pub fn offer_key(self, key: &str) -> bool {
        let command = match key {
            _ if !self.has_own_steps() => return false,
            "Home" => Command::First,
            "ArrowLeft" | "PageUp" => Command::Back,
            " " => Command::Toggle,
            "ArrowRight" | "PageDown" => Command::Forward,
            "End" => Command::Last,
            _ => return false,
        };
        self.command(command);
        true
    }

    fn command(self, command: Command) {
        match self.tab.get() {
            Tab::Copies => self.course.copies.command(command),
            _ => self.course.runner.command(command, self.player.speed),
        }
    }
}

/// The transport's buttons while Run or the playground is in front.
pub fn own_transport(app: App) -> AnyView {
    let (runner, copies) = (app.course.runner, app.course.copies);
    let is_run = move || app.tab.get() == Tab::Run;
    let icon = move |icon: Icon, name, command| {
        let can = move || if is_run() { runner.can(command) } else { copies.can(command) };
        icon.button(name, can, move || app.command(command))
    };
    let toggle = move || {
        let (icon, word) = match runner.is_moving() {
            true => (Icon::Pause, "Stop"),
            false => (Icon::Play, "Play"),
        };
        let label = (icon.view(), word).into_any();
        let speed = format!("{}×", app.player.speed.get()).into_any();
        (
            button("control play", label, Box::new(move || app.command(Command::Toggle))),
            button("control speed", speed, Box::new(move || app.player.next_speed())),
        )
    };
    view! {
        <div class="own-transport">
            <div class="control group">
                {icon(Icon::Start, "Back to the start", Command::First)}
                {icon(Icon::Left, "Previous instruction", Command::Back)}
            </div>
            {move || is_run().then(toggle)}
            <div class="control group">
                {icon(Icon::Right, "Next instruction", Command::Forward)}
                {icon(Icon::End, "Run to the end", Command::Last)}
            </div>
            <span class="counter">{move || if is_run() { runner.position() } else { copies.position() }}</span>
        </div>
    }
    .into_any()
}

// Not generic, so that the page holds one copy of it.
fn button(class: &'static str, label: AnyView, press: Box<dyn Fn()>) -> AnyView {
    view! { <button class=class on:click=move |_| press()>{label}</button> }.into_any()
}

fn paragraph(class: &'static str, words: Text) -> AnyView {
    view! { <p class=class>{text(words)}</p> }.into_any()
}

fn heading(eyebrow: String, title: Text) -> AnyView {
    view! { <header><p class="eyebrow">{eyebrow}</p><h2>{text(title)}</h2></header> }.into_any()
}

/// A button for each answer. `taken` is marked as chosen, and those in `wrong` as turned down.
fn answer_buttons(
    app: App,
    step: usize,
    answers: Vec<Answer>,
    (taken, wrong): (Option<Choice>, &[Choice]),
    choose: fn(App, usize, Choice),
) -> AnyView {
    let objection = app.course.objection.get().filter(|&(at, ..)| at == step);
    let answer = |Answer { choice, label, detail, .. }| {
        let is_wrong =
            wrong.contains(&choice) || objection.as_ref().is_some_and(|it| it.1 == choice);
        view! {
            <button
                class=if is_wrong { "pick wrong" } else { "pick" }
                aria-pressed=(taken == Some(choice)).to_string()
                on:click=move |_| choose(app, step, choice)
            >
                <span>{text(label)}</span>" "<small>{text(detail)}</small>
            </button>
        }
    };
    let answers = answers.into_iter().map(answer).collect_view();
    let objection =
        objection.map(|(.., why)| view! { <p class="verdict wrong" role="alert">{text(why)}</p> });
    view! { <div class="answers" tabindex="-1">{answers}{objection}</div> }.into_any()
}

/// The panel is drawn anew after each answer, which would leave the keyboard nowhere.
fn focus_soon(selector: &'static str) {
    request_animation_frame(move || {
        let element = document().query_selector(selector).ok().flatten();
        element.map(|element| element.unchecked_into::<web_sys::HtmlElement>().focus());
    });
}
