//! A picture as a flat list of shapes, drawn in order. It names no colour and no file format.
//!
//! ```
//! use regscope_render::{Font, Paint, Rect, Scene};
//!
//! let mut scene = Scene::new(Rect::new(0.0, 0.0, 40.0, 80.0));
//! scene.rect(Rect::new(6.0, 0.0, 28.0, 80.0), 3.0).fill(Paint::Register(0)).value(7).step(12);
//! scene.text((20.0, 12.0), "x", Font::mono(13.0).centred()).fill(Paint::OnColour);
//! ```

use crate::geometry::{Path, Point, Rect};
use crate::theme::Paint;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The part of the plane that is shown. A window on a long picture does not start at zero.
    pub frame: Rect,
    pub items: Vec<Item>,
}

/// A shape, its paint, and what it stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub shape: Shape,
    pub fill: Option<Paint>,
    pub stroke: Option<Stroke>,
    pub opacity: f32,
    /// The value that pointing here marks.
    pub value: Option<u32>,
    /// The step that clicking here goes to.
    pub step: Option<u32>,
    /// The edge of the interference graph that clicking here selects.
    pub edge: Option<u32>,
    pub tooltip: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Rect {
        rect: Rect,
        radius: f32,
    },
    Circle {
        centre: Point,
        radius: f32,
    },
    Path(Path),
    /// A path that ends in an arrowhead of its stroke's paint.
    Arrow(Path),
    /// One line of text, with `at` halfway up its letters.
    Text {
        at: Point,
        font: Font,
        spans: Vec<Span>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub paint: Paint,
    pub width: f32,
    pub dashed: bool,
}

impl Stroke {
    pub fn arrowhead_length(self) -> f32 {
        5.0 + 2.0 * self.width
    }
}

/// A stretch of text, which may have a paint and a value of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub paint: Option<Paint>,
    pub value: Option<u32>,
}

impl Span {
    pub fn new(text: impl Into<String>) -> Span {
        Span { text: text.into(), paint: None, value: None }
    }

    pub fn paint(self, paint: Paint) -> Span {
        Span { paint: Some(paint), ..self }
    }

    pub fn value(self, value: u32) -> Span {
        Span { value: Some(value), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    pub size: f32,
    pub mono: bool,
    pub bold: bool,
    pub anchor: Anchor,
    /// Turned a quarter, to be read from the top down.
    pub downwards: bool,
}

impl Font {
    pub const fn sans(size: f32) -> Font {
        Font { size, mono: false, bold: false, anchor: Anchor::Start, downwards: false }
    }

    pub const fn mono(size: f32) -> Font {
        Font { mono: true, ..Font::sans(size) }
    }

    pub const fn bold(self) -> Font {
        Font { bold: true, ..self }
    }

    pub const fn downwards(self) -> Font {
        Font { downwards: true, ..self }
    }

    pub const fn centred(self) -> Font {
        Font { anchor: Anchor::Middle, ..self }
    }

    pub const fn right_aligned(self) -> Font {
        Font { anchor: Anchor::End, ..self }
    }

    /// From the middle of a line's letters down to its baseline.
    pub fn baseline(self) -> f32 {
        0.35 * self.size
    }

    /// The width of so many characters: exact for the monospaced font, ample for the other.
    pub fn width(self, characters: usize) -> f32 {
        0.6 * self.size * characters as f32
    }
}

/// Cuts `spans` to at most `limit` characters, ending in an ellipsis if anything was cut.
pub fn elide(mut spans: Vec<Span>, limit: usize) -> Vec<Span> {
    if character_count(&spans) <= limit {
        return spans;
    }
    let mut room = limit.saturating_sub(1);
    spans.retain_mut(|span| {
        span.text = span.text.chars().take(room).collect();
        room -= span.text.chars().count();
        !span.text.is_empty()
    });
    spans.push(Span::new("…"));
    spans
}

/// Splits `spans` at the last space that leaves at most `limit` characters before it, or at
/// `limit` if there is none. What fits whole is not split.
pub fn break_line(spans: Vec<Span>, limit: usize) -> (Vec<Span>, Vec<Span>) {
    let head: Vec<char> = spans.iter().flat_map(|span| span.text.chars()).take(limit + 1).collect();
    let space = head.iter().rposition(|&c| c == ' ').filter(|_| head.len() > limit);
    let (mut keep, mut skip) = space.map_or((limit, limit), |space| (space, space + 1));
    let (mut first, mut rest) = (Vec::new(), Vec::new());
    for span in spans {
        let length = span.text.chars().count();
        first.push(Span { text: span.text.chars().take(keep).collect(), ..span });
        rest.push(Span { text: span.text.chars().skip(skip).collect(), ..span });
        (keep, skip) = (keep.saturating_sub(length), skip.saturating_sub(length));
    }
    first.retain(|span| !span.text.is_empty());
    rest.retain(|span| !span.text.is_empty());
    (first, rest)
}

pub fn character_count(spans: &[Span]) -> usize {
    spans.iter().map(|span| span.text.chars().count()).sum()
}

impl Scene {
    pub fn new(frame: Rect) -> Scene {
        Scene { frame, items: Vec::new() }
    }

    pub fn rect(&mut self, rect: Rect, radius: f32) -> &mut Item {
        self.add(Shape::Rect { rect, radius })
    }

    pub fn circle(&mut self, centre: impl Into<Point>, radius: f32) -> &mut Item {
        self.add(Shape::Circle { centre: centre.into(), radius })
    }

    pub fn line(&mut self, from: impl Into<Point>, to: impl Into<Point>) -> &mut Item {
        self.path(Path::new(from).line_to(to))
    }

    pub fn path(&mut self, path: Path) -> &mut Item {
        self.add(Shape::Path(path))
    }

    pub fn arrow(&mut self, path: Path) -> &mut Item {
        self.add(Shape::Arrow(path))
    }

    /// Text in ink, unless it is given another fill.
    pub fn text(&mut self, at: impl Into<Point>, text: impl Into<String>, font: Font) -> &mut Item {
        self.spans(at, vec![Span::new(text)], font)
    }

    pub fn spans(&mut self, at: impl Into<Point>, spans: Vec<Span>, font: Font) -> &mut Item {
        self.add(Shape::Text { at: at.into(), font, spans }).fill(Paint::Ink)
    }

    /// Draws `other` on top, with the corner of its frame at `corner`.
    pub fn place(&mut self, mut other: Scene, corner: Point) {
        let shift = corner - Point::new(other.frame.x, other.frame.y);
        other.map_points(|point| point + shift);
        self.items.append(&mut other.items);
    }

    /// Moves every point. `to` must keep lengths, and keep rectangles upright.
    pub fn map_points(&mut self, to: impl Fn(Point) -> Point) {
        self.frame = self.frame.map(&to);
        for item in &mut self.items {
            match &mut item.shape {
                Shape::Rect { rect, .. } => *rect = rect.map(&to),
                Shape::Circle { centre: at, .. } | Shape::Text { at, .. } => *at = to(*at),
                Shape::Path(path) | Shape::Arrow(path) => path.map_points(&to),
            }
        }
    }

    fn add(&mut self, shape: Shape) -> &mut Item {
        self.items.push_mut(Item {
            shape,
            fill: None,
            stroke: None,
            opacity: 1.0,
            value: None,
            step: None,
            edge: None,
            tooltip: None,
        })
    }
}

impl Item {
    pub fn fill(&mut self, paint: Paint) -> &mut Item {
        self.fill = Some(paint);
        self
    }

    /// An outline. On text it is drawn behind the letters, as a halo.
    pub fn stroke(&mut self, paint: Paint, width: f32) -> &mut Item {
        self.stroke = Some(Stroke { paint, width, dashed: false });
        self
    }

    pub fn dashed(&mut self, paint: Paint, width: f32) -> &mut Item {
        self.stroke = Some(Stroke { paint, width, dashed: true });
        self
    }

    pub fn opacity(&mut self, opacity: f32) -> &mut Item {
        self.opacity = opacity;
        self
    }

    pub fn value(&mut self, value: impl Into<Option<u32>>) -> &mut Item {
        self.value = value.into();
        self
    }

    pub fn step(&mut self, step: impl Into<Option<u32>>) -> &mut Item {
        self.step = step.into();
        self
    }

    pub fn tooltip(&mut self, text: impl Into<String>) -> &mut Item {
        self.tooltip = Some(text.into());
        self
    }

    /// Whether it answers the pointer. Other items let the pointer through to what is below.
    pub fn is_interactive(&self) -> bool {
        self.value.is_some() || self.step.is_some() || self.tooltip.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_breaks_at_its_last_space_that_fits() {
        let (x, y) = (Span::new("x").value(1), Span::new("yy").value(2));
        let spans = vec![x.clone(), Span::new(" = "), y.clone()];
        assert_eq!(break_line(spans.clone(), 5), (vec![x, Span::new(" =")], vec![y]));
        assert_eq!(break_line(spans.clone(), 6), (spans, vec![]));
    }

    #[test]
    fn eliding_counts_characters_and_keeps_each_span_its_value() {
        let spans = vec![Span::new("φ("), Span::new("größe").value(3), Span::new(")")];
        assert_eq!(elide(spans.clone(), 8), spans);
        assert_eq!(elide(spans, 6), [Span::new("φ("), Span::new("grö").value(3), Span::new("…")]);
    }
}
