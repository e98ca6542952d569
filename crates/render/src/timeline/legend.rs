//! A one-line key to the timeline's marks.

use crate::{Font, Paint, Path, Point, Rect, Scene};

const HEIGHT: f32 = 18.0;
const FONT: Font = Font::sans(11.5);

/// Draws a sample of a mark around a point.
type Sample = fn(&mut Scene, Point);

const ENTRIES: [(&str, Sample); 8] = [
    ("in a register", |scene, at| bar(scene, at, Paint::Register(0))),
    ("in memory", |scene, at| bar(scene, at, Paint::Memory)),
    ("undecided", |scene, at| bar(scene, at, Paint::Undecided)),
    ("needs a register", |scene, at| _ = scene.circle(at, 4.0).stroke(Paint::Ink, 1.3)),
    ("other use", |scene, at| _ = scene.circle(at, 3.5).fill(Paint::Ink)),
    ("hint", |scene, at| {
        _ = scene.arrow(stroke(at + Point::new(-3.0, 0.0), 10.0, 0.0)).dashed(Paint::Hint, 1.1)
    }),
    ("split", |scene, at| _ = scene.path(stroke(at, 7.0, 0.0)).stroke(Paint::Cost, 2.5)),
    ("clobbered", |scene, at| {
        for lean in [-4.0, 4.0] {
            scene.path(stroke(at, lean, 4.0)).stroke(Paint::Cost, 1.6);
        }
    }),
];

pub fn legend() -> Scene {
    let mut scene = Scene::default();
    let mut x = 8.0;
    for (meaning, sample) in ENTRIES {
        sample(&mut scene, Point::new(x, HEIGHT / 2.0));
        scene.text((x + 11.0, HEIGHT / 2.0), meaning, FONT).fill(Paint::Muted);
        x += 42.0 + 0.8 * FONT.width(meaning.len());
    }
    Scene { frame: Rect::new(0.0, 0.0, x - 24.0, HEIGHT), ..scene }
}

fn bar(scene: &mut Scene, at: Point, paint: Paint) {
    scene.rect(Rect::new(at.x - 5.0, at.y - 7.0, 10.0, 14.0), 2.0).fill(paint);
}

/// A line through `at`, reaching so far across and down on either side.
fn stroke(at: Point, across: f32, down: f32) -> Path {
    Path::new(at - Point::new(across, down)).line_to(at + Point::new(across, down))
}
