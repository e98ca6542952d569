//! A slider divided into phases, with marks where the landmarks are.

use std::ops::RangeInclusive;

use leptos::prelude::*;
use leptos::{ev, html};
use regscope_trace::{LandmarkKind, Phase, Replay};

use crate::app::App;
use crate::state::Player;

/// A phase has room for this many marks; closer ones are drawn as one.
const MOST_MARKS: usize = 16;

pub fn scrubber(app: App) -> AnyView {
    let (player, bar) = (app.player, NodeRef::<html::Div>::new());
    let seek = move |event: ev::PointerEvent| {
        let (bar, replay) = (bar.get()?, app.session.replay()?);
        if event.type_() == "pointerdown" && event.button() == 0 {
            bar.set_pointer_capture(event.pointer_id()).ok()?;
        }
        bar.has_pointer_capture(event.pointer_id())
            .then(|| player.go_to(step_at(&bar, &replay, event.client_x().into())))
    };
    let phases = move || {
        let replay = app.session.replay()?;
        let phases =
            replay.phases().iter().filter(|(_, it)| *it.start() <= player.steps()).cloned();
        Some(phases.map(|(phase, steps)| segment(player, &replay, phase, steps)).collect_view())
    };
    view! {
        <div
            class="scrubber"
            node_ref=bar
            role="slider"
            tabindex="0"
            aria-label="Step"
            aria-valuemin="0"
            aria-valuemax=move || player.steps().to_string()
            aria-valuenow=move || player.step().to_string()
            on:pointerdown=move |event| _ = seek(event)
            on:pointermove=move |event| _ = seek(event)
        >
            {phases}
        </div>
    }
    .into_any()
}

/// The step that is drawn nearest to `x`.
fn step_at(bar: &web_sys::Element, replay: &Replay, x: f64) -> usize {
    let segments = std::iter::successors(bar.first_element_child(), |s| s.next_element_sibling());
    let mut step = 0;
    for (segment, (_, steps)) in segments.zip(replay.phases()) {
        let place = segment.get_bounding_client_rect();
        if x > place.left() {
            let offset = ((x - place.left()) / place.width() * count(steps) as f64) as usize;
            step = (steps.start() + offset).min(*steps.end());
        }
    }
    step
}

fn count(steps: &RangeInclusive<usize>) -> usize {
    steps.end() + 1 - steps.start()
}

fn segment(player: Player, replay: &Replay, phase: Phase, steps: RangeInclusive<usize>) -> AnyView {
    let (first, last, count) = (*steps.start(), *steps.end(), count(&steps));
    // A step sits in the middle of its share of the segment.
    let percent = move |step: usize| match step {
        _ if step < first => "0%".to_owned(),
        _ if step > last => "100%".to_owned(),
        _ => format!("{}e-1%", (2 * (step - first) as u64 + 1) * 500 / count as u64),
    };
    let mut marks: Vec<_> = replay.landmarks().iter().filter(|m| steps.contains(&m.step)).collect();
    marks.dedup_by_key(|mark| (mark.step - first) * MOST_MARKS / count);
    let marks = marks
        .into_iter()
        .map(
            |mark| view! { <span class=landmark_class(mark.kind) style:left=percent(mark.step) /> },
        )
        .collect_view();
    // By the square root, so that a short phase beside a long one can still be hit. The
    // allocator's own phase has the most marks.
    let weight = (100 * count).isqrt() * if phase == Phase::Allocate { 2 } else { 1 } + 20;
    let done = move || {
        if player.step() == last && last == player.steps() { last + 1 } else { player.step() }
    };
    view! {
        <div
            class="phase"
            class:current=move || (first..=last).contains(&player.step().max(1))
            title=phase.title()
            style:flex-grow=weight.to_string()
            style=("--done", move || percent(done()))
        >
            <div class="clipped">{phase.title()}</div>
            <div class="track" />
            {marks}
        </div>
    }
    .into_any()
}

pub fn landmark_class(kind: LandmarkKind) -> &'static str {
    match kind {
        LandmarkKind::Spill => "landmark spill",
        LandmarkKind::Split => "landmark split",
        LandmarkKind::Cycle => "landmark cycle",
    }
}
