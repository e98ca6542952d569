//! The bar that moves through the steps: the allocator's, or those of Run or the playground.

mod keys;
mod scrubber;

use leptos::prelude::*;
use regscope_trace::LandmarkKind;

use crate::app::App;
use crate::state::Direction::{Back, Forward};
use crate::state::{Command, Tab, is_embedded};
use crate::widgets::icons::Icon;
use scrubber::landmark_class;

/// Each kind with its title, and the tooltips of its two buttons.
const LANDMARKS: [(LandmarkKind, &str, [&str; 2]); 3] = [
    (LandmarkKind::Spill, "Spill", ["Previous spill", "Next spill"]),
    (LandmarkKind::Split, "Split", ["Previous split", "Next split"]),
    (LandmarkKind::Cycle, "Cycle", ["Previous cycle", "Next cycle"]),
];

/// The names of the buttons that go to the start, back, forward and to the end.
const STEPS: [&str; 4] = ["First step", "Previous step", "Next step", "Last step"];
const INSTRUCTIONS: [&str; 4] =
    ["Back to the start", "Previous instruction", "Next instruction", "Run to the end"];

pub fn transport(app: App) -> AnyView {
    let own_view = Memo::new(move |_| Some(app.tab.get()).filter(|_| app.has_own_steps()));
    let counter = |position: Box<dyn Fn() -> String + Send>| view! { <span class="counter own">{position}</span> };
    let controls = move || match own_view.get() {
        None => (buttons(app, STEPS, true), progress(app)).into_any(),
        Some(Tab::Run) => {
            (buttons(app, INSTRUCTIONS, true), counter(Box::new(move || app.runner.position())))
                .into_any()
        }
        Some(_) => {
            (buttons(app, INSTRUCTIONS, false), counter(Box::new(move || app.copies.position())))
                .into_any()
        }
    };
    let way_out = is_embedded().then(|| {
        let open = Icon::Outwards.button(
            "Open in the full page",
            || true,
            move || app.open_in_full_page(),
        );
        let again = Icon::Again.button("Start again", || true, move || app.reopen_link());
        view! { <div class="control group">{again} {open}</div> }
    });
    view! { <footer class="transport">{controls} {keys::keys(app)} {way_out}</footer> }.into_any()
}

fn buttons(app: App, [first, back, forward, last]: [&'static str; 4], plays: bool) -> AnyView {
    let button = move |icon: Icon, name, command| {
        icon.button(name, move || app.can(command), move || app.command(command))
    };
    let label = move || match app.has_own_steps() {
        true if app.runner.is_moving() => (Icon::Pause.view(), "Stop"),
        false if app.player.playing.get() => (Icon::Pause.view(), "Pause"),
        _ => (Icon::Play.view(), "Play"),
    };
    view! {
        <div class="control group">
            {button(Icon::Start, first, Command::First)} {button(Icon::Left, back, Command::Back)}
        </div>
        <button class="control play" hidden=!plays disabled=move || app.player.steps() == 0 on:click=move |_| app.command(Command::Toggle)>
            {label}
        </button>
        <div class="control group">
            {button(Icon::Right, forward, Command::Forward)} {button(Icon::End, last, Command::Last)}
        </div>
        <button class="control speed" hidden=!plays title="Speed" on:click=move |_| app.player.next_speed()>
            {move || format!("{}×", app.player.speed.get())}
        </button>
    }
    .into_any()
}

/// How far the allocator is, and the ways to jump.
fn progress(app: App) -> AnyView {
    let player = app.player;
    // As wide as it will ever be, or the scrubber would shift under the pointer.
    let counter_width = move || format!("{}ch", 2 * player.steps().to_string().len() + 2);
    view! {
        <button
            class="control practise"
            title="Make each decision yourself"
            aria-pressed=move || app.course.practice.read().is_some().to_string()
            disabled=move || app.session.replay().is_none() || app.shows_an_answer()
            on:click=move |_| app.toggle_practice()
        >
            "Practise"
        </button>
        {scrubber::scrubber(app)}
        <span class="counter" style:min-width=counter_width>
            {move || format!("{} / {}", player.step(), player.steps())}
        </span>
        <div class="landmarks">
            {LANDMARKS.map(|(kind, title, names)| landmark_buttons(app, kind, title, names))}
        </div>
    }
    .into_any()
}

fn landmark_buttons(
    app: App,
    kind: LandmarkKind,
    title: &'static str,
    [previous, next]: [&'static str; 2],
) -> AnyView {
    let exists = move || {
        app.session.replay().is_some_and(|replay| replay.landmarks().iter().any(|l| l.kind == kind))
    };
    view! {
        <div class="control group">
            {Icon::Left.button(previous, exists, move || app.player.go_to_landmark(kind, Back))}
            <button
                title=next
                aria-label=next
                disabled=move || !exists()
                on:click=move |_| app.player.go_to_landmark(kind, Forward)
            >
                <span class=landmark_class(kind) />
                {title}
                {Icon::Right.view()}
            </button>
        </div>
    }
    .into_any()
}
