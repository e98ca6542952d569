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
use crate::text::{Font, Span};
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
