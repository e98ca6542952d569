//! Readies a picture for black and white, where a place's colour becomes a pale grey: what wore it
//! as a fill gets an outline, and what was written in it is written in ink.

use regscope_render::scene::{Item, Shape};
use regscope_render::{Paint, Scene};

pub(super) fn outline(scene: &mut Scene) {
    scene.items.iter_mut().for_each(outline_item);
}

fn is_place(paint: Paint) -> bool {
    matches!(paint, Paint::Register(_) | Paint::Slot)
}

fn outline_item(item: &mut Item) {
    let to_ink = |paint: &mut Paint| *paint = if is_place(*paint) { Paint::Ink } else { *paint };
    item.stroke.iter_mut().for_each(|stroke| to_ink(&mut stroke.paint));
    match (&mut item.shape, item.fill) {
        (Shape::Text { spans, .. }, _) => {
            spans
                .iter_mut()
                .flat_map(|span| &mut span.paint)
                .chain(&mut item.fill)
                .for_each(to_ink);
        }
        // A badge has a number on it.
        (Shape::Circle { .. }, Some(Paint::Cost)) => {
            _ = item.fill(Paint::Paper).stroke(Paint::Ink, 1.5)
        }
        (_, Some(paint))
            if item.stroke.is_none() && (is_place(paint) || paint == Paint::Memory) =>
        {
            item.stroke(Paint::Ink, 0.8);
        }
        _ => {}
    }
}
