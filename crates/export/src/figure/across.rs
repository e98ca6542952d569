//! Lays the timeline on its side, as papers draw it: time runs across, and each lane is a row.

use regscope_render::scene::Shape;
use regscope_render::{Anchor, Point, Scene};

pub(super) fn turn(mut scene: Scene, row_height: f32) -> Scene {
    scene.map_points(|Point { x, y }| Point::new(y, x));
    for item in &mut scene.items {
        let Shape::Text { at, font, spans } = &mut item.shape else { continue };
        let is_number = spans.iter().all(|span| span.text.bytes().all(|b| b.is_ascii_digit()));
        if font.anchor == Anchor::End && is_number && !font.downwards {
            (font.anchor, at.y) = (Anchor::Middle, at.y - font.size / 2.0);
        } else if font.anchor != Anchor::Middle {
            // Text that ran along a row or a lane still does. Centred labels stay upright.
            font.downwards ^= true;
            if font.downwards && font.mono && at.x > 0.0 {
                // The second line of a long instruction goes to the left of its first.
                at.x += row_height - 2.0 * (at.x % row_height);
            }
        }
    }
    scene
}
