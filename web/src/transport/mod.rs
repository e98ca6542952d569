//! The bar that moves through the steps.

mod scrubber;

use leptos::prelude::*;
use regscope_trace::LandmarkKind;

use crate::app::App;
use crate::course;
use crate::icons::Icon;
use crate::player::Direction::{Back, Forward};
use crate::{keys, share};

/// Each kind with its title, and the tooltips of its two buttons.
const LANDMARKS: [(LandmarkKind, &str, [&str; 2]); 3] = [
    (LandmarkKind::Spill, "Spill", ["Previous spill", "Next spill"]),
    (LandmarkKind::Split, "Split", ["Previous split", "Next split"]),
    (LandmarkKind::Cycle, "Cycle", ["Previous cycle", "Next cycle"]),
];

pub fn transport(app: App) -> AnyView {
    let player = app.player;
    let has_own_steps = Memo::new(move |_| app.has_own_steps());
    let has_earlier = move || player.step() > 0;
    let has_later = move || player.step() < player.steps();
    let play_label = move || match player.playing.get() {
        true => (Icon::Pause.view(), "Pause"),
        false => (Icon::Play.view(), "Play"),
    };
    // As wide as it will ever be, or the scrubber would shift under the pointer.
    let counter_width = move || format!("{}ch", 2 * player.steps().to_string().len() + 2);
    view! {
        <footer class="transport">
            {move || has_own_steps.get().then(|| course::own_transport(app))}
            <div class="control group">
                {Icon::Start.button("First step", has_earlier, move || player.go_to(0))}
                {Icon::Left.button("Previous step", has_earlier, move || player.take_step(Back))}
            </div>
            <button class="control play" disabled=move || player.steps() == 0 on:click=move |_| player.toggle()>
                {play_label}
            </button>
            <div class="control group">
                {Icon::Right.button("Next step", has_later, move || player.take_step(Forward))}
                {Icon::End.button("Last step", has_later, move || player.go_to(usize::MAX))}
            </div>
            <button class="control speed" title="Speed" on:click=move |_| player.next_speed()>
                {move || format!("{}×", player.speed.get())}
            </button>
            {course::practice::switch(app)}
            {scrubber::scrubber(app)}
            <span class="counter" style:min-width=counter_width>
                {move || format!("{} / {}", player.step(), player.steps())}
            </span>
            <div class="landmarks">
                {LANDMARKS.map(|(kind, title, names)| landmark_buttons(app, kind, title, names))}
            </div>
            {keys::keys(app)}
            {share::is_embedded().then(|| share::full_page_button(app))}
        </footer>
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

fn landmark_class(kind: LandmarkKind) -> &'static str {
    match kind {
        LandmarkKind::Spill => "landmark spill",
        LandmarkKind::Split => "landmark split",
        LandmarkKind::Cycle => "landmark cycle",
    }
}
