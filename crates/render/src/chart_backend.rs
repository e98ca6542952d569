//! Lets plotters draw into a [`Scene`], so that a chart exports like every other view.

use plotters::prelude::{DrawingBackend, RGBColor};
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingErrorKind,
};
use std::convert::Infallible;

use crate::{Anchor, Font, Paint, Path, Point, Rect, Scene, Theme};

/// Plotters speaks only of colours. These paints are told apart by theirs in [`PALETTE`].
const PAINTS: [Paint; 4] = [Paint::Faint, Paint::Muted, Paint::Undecided, Paint::Cost];
pub const PALETTE: Theme = Theme::Light;

pub struct SceneBackend<'a>(pub &'a mut Scene);

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

fn paint(colour: BackendColor) -> Paint {
    let (red, green, blue) = colour.rgb;
    let is_it = |&paint: &Paint| crate::chart::colour(PALETTE, paint) == RGBColor(red, green, blue);
    PAINTS.into_iter().find(is_it).unwrap_or(Paint::Ink)
}

fn point((x, y): BackendCoord) -> Point {
    Point::new(x as f32, y as f32)
}

fn path(corners: impl IntoIterator<Item = BackendCoord>) -> Path {
    let mut corners = corners.into_iter().map(point);
    let start = Path::new(corners.next().unwrap_or_default());
    corners.fold(start, Path::line_to)
}

impl DrawingBackend for SceneBackend<'_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        (self.0.frame.width as u32, self.0.frame.height as u32)
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Drawn {
        self.0.rect(Rect::new(x as f32, y as f32, 1.0, 1.0), 0.0).fill(paint(colour));
        Ok(())
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
    ) -> Drawn {
        self.draw_path([from, to], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Drawn {
        if style.color().alpha > 0.0 {
            self.0.path(path(corners)).stroke(paint(style.color()), style.stroke_width() as f32);
        }
        Ok(())
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Drawn {
        self.0.path(path(corners)).fill(paint(style.color()));
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn {
        let anchor = match style.anchor().h_pos {
            HPos::Left => Anchor::Start,
            HPos::Center => Anchor::Middle,
            HPos::Right => Anchor::End,
        };
        let font = Font { anchor, ..Font::sans(0.8 * style.size() as f32) };
        let down = match style.anchor().v_pos {
            VPos::Top => 0.5,
            VPos::Center => 0.0,
            VPos::Bottom => -0.5,
        };
        let at = point(at) + Point::new(0.0, down * font.size);
        self.0.text(at, text, font).fill(paint(style.color()));
        Ok(())
    }
}
