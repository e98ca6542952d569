//! A parallel copy as a graph: a disc for each place with what it holds now, and an arrow for
//! each move that is still to be made.
//!
//! A waiting arrow starts wherever its value is by now, so the graph is seen to untangle. The
//! discs stay where they are from the copy's first step to its last.

mod arrange;

use regscope_core::{Loc, Value};
use regscope_trace::{CopyView, Program};

use crate::names::paint_of;
use crate::text::elide;
use crate::{Font, Paint, Point, Scene, Span};
use arrange::{Arrangement, RADIUS};

/// How many characters fit across a disc.
const DISC_CHARACTERS: usize = 6;

/// The picture is `width` wide, unless a single group of places needs more.
pub fn scene(program: Program, copy: &CopyView, width: f32) -> Scene {
    // The discs are the copy's places, then the settled ones, then one for each constant.
    let disc_of = |loc: Loc| copy.places.iter().position(|&place| place == loc);
    let mut sources = vec![None; copy.places.len() + copy.settled.len()];
    let mut constants = Vec::new();
    for (wanted, _) in &copy.moves {
        let source = disc_of(wanted.from).unwrap_or_else(|| {
            constants.push(wanted.value);
            sources.push(None);
            sources.len() - 1
        });
        if let Some(target) = disc_of(wanted.to) {
            sources[target] = Some(source);
        }
    }
    let arrangement = Arrangement::new(&sources, width);
    let mut scene = Scene::new(arrangement.frame);
    let Some(now) = copy.rows.last() else { return scene };

    let holds = |disc: usize, value: Value| now.contents.get(disc) == Some(&Some(value));
    let mut arrows = Vec::new();
    for &(wanted, done) in &copy.moves {
        let Some((to, first)) = disc_of(wanted.to).and_then(|to| Some((to, sources[to]?))) else {
            continue;
        };
        let moved_to = (0..copy.places.len()).find(|&disc| holds(disc, wanted.value));
        let stays = done || wanted.from == Loc::Constant || holds(first, wanted.value);
        let from = moved_to.filter(|&disc| !stays && disc != to).unwrap_or(first);
        let is_lost = !stays && moved_to.is_none() && copy.hidden_moves == 0;
        arrows.push((from, to, wanted.value, done, is_lost));
    }
    for &(from, to, value, done, is_lost) in &arrows {
        let opposed = arrows.iter().any(|other| (other.0, other.1) == (to, from));
        let arrow = scene.arrow(arrangement.arrow(from, to, opposed)).value(value.0);
        if done {
            arrow.dashed(Paint::Faint, 1.2).opacity(0.6);
        } else if is_lost {
            arrow.dashed(Paint::Cost, 1.8).tooltip("Its value has been destroyed");
        } else {
            arrow.stroke(Paint::Ink, 1.8);
        }
    }

    let mut centres = arrangement.centres.iter().copied();
    for ((&place, &held), centre) in copy.places.iter().zip(&now.contents).zip(&mut centres) {
        let written = now.emitted.is_some_and(|(e, _)| e.to == place || e.swap && e.from == place);
        if written {
            scene.circle(centre, RADIUS + 5.0).fill(Paint::Highlight);
        }
        disc(&mut scene, program, centre, place, held);
        if copy.moves.iter().any(|&(wanted, done)| done && wanted.to == place) {
            tick(&mut scene, centre);
        }
    }
    for (&(place, input, _), centre) in copy.settled.iter().zip(&mut centres) {
        disc(&mut scene, program, centre, place, Some(input));
        tick(&mut scene, centre);
    }
    for (value, centre) in constants.into_iter().zip(centres) {
        let content = program.source_of(Some(value), Loc::Constant).to_string();
        let circle = scene.circle(centre, RADIUS).fill(Paint::Paper).dashed(Paint::Muted, 1.2);
        circle.value(value.0).tooltip(format!("The constant {content}"));
        scene.spans(centre, fitted(content), Font::mono(12.0).centred());
    }
    scene
}

fn disc(scene: &mut Scene, program: Program, centre: Point, place: Loc, held: Option<Value>) {
    let name = program.loc_name(place);
    let content = held.map(|value| program.value(value).to_string());
    let tooltip = format!("{name} holds {}", content.as_deref().unwrap_or("nothing needed"));
    let circle = scene.circle(centre, RADIUS).fill(paint_of(place));
    circle.value(held.map(|value| value.0)).tooltip(tooltip);
    let (font, offset) = (Font::mono(12.5).centred(), Point::new(0.0, 8.0));
    scene.spans(centre - offset, fitted(name), font.bold()).fill(Paint::OnColour);
    scene.spans(centre + offset, fitted(content.unwrap_or("·".into())), font).fill(Paint::OnColour);
}

/// Says that a place holds what it should.
fn tick(scene: &mut Scene, centre: Point) {
    let at = centre + Point::new(0.74, -0.74) * RADIUS;
    scene.circle(at, 8.0).fill(Paint::Paper).stroke(Paint::Good, 1.2);
    scene.text(at, "✓", Font::sans(10.0).bold().centred()).fill(Paint::Good);
}

fn fitted(text: String) -> Vec<Span> {
    elide(vec![Span::new(text)], DISC_CHARACTERS)
}
