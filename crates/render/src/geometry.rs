//! Points, rectangles and paths, in CSS pixels with y growing downwards.

use std::ops::{Add, Mul, Sub};

/// An integer that sorts as the coordinate does. Sorts by a cached key of one type share their
/// code, whereas each sort by a comparison adds its own to the page.
pub fn rank(coordinate: f32) -> i32 {
    let size = coordinate.abs().to_bits().cast_signed();
    if coordinate < 0.0 { -size } else { size }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub const fn new(x: f32, y: f32) -> Point {
        Point { x, y }
    }

    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The same direction with length one; zero stays zero.
    pub fn unit(self) -> Point {
        self * (1.0 / self.length().max(f32::EPSILON))
    }

    /// Turned a quarter, to the left of someone walking along it.
    pub fn left(self) -> Point {
        Point::new(self.y, -self.x)
    }
}

impl From<(f32, f32)> for Point {
    fn from((x, y): (f32, f32)) -> Point {
        Point { x, y }
    }
}

impl Add for Point {
    type Output = Point;
    fn add(self, other: Point) -> Point {
        Point::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Point;
    fn sub(self, other: Point) -> Point {
        Point::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Point {
    type Output = Point;
    fn mul(self, factor: f32) -> Point {
        Point::new(self.x * factor, self.y * factor)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Rect {
        Rect { x, y, width, height }
    }

    /// The smallest rectangle that holds `points`.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Rect {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        let (low, high) = points.fold((first, first), |(low, high), Point { x, y }| {
            (Point::new(low.x.min(x), low.y.min(y)), Point::new(high.x.max(x), high.y.max(y)))
        });
        Rect::new(low.x, low.y, high.x - low.x, high.y - low.y)
    }

    /// Larger by `margin` on every side.
    pub fn grown(self, margin: f32) -> Rect {
        let Rect { x, y, width, height } = self;
        Rect::new(x - margin, y - margin, width + 2.0 * margin, height + 2.0 * margin)
    }

    pub fn scaled(self, factor: f32) -> Rect {
        Rect::new(self.x * factor, self.y * factor, self.width * factor, self.height * factor)
    }

    pub fn map(self, to: impl Fn(Point) -> Point) -> Rect {
        Rect::around([(self.x, self.y), (self.right(), self.bottom())].map(|at| to(at.into())))
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn overlaps(self, other: Rect) -> bool {
        self.x < other.right()
            && other.x < self.right()
            && self.y < other.bottom()
            && other.y < self.bottom()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment {
    Line(Point),
    /// A cubic Bézier curve: two control points, then the end.
    Curve(Point, Point, Point),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub start: Point,
    pub segments: Vec<Segment>,
}

impl Path {
    pub fn new(start: impl Into<Point>) -> Path {
        Path { start: start.into(), segments: Vec::new() }
    }

    pub fn line_to(mut self, end: impl Into<Point>) -> Path {
        self.segments.push(Segment::Line(end.into()));
        self
    }

    pub fn curve_to(
        mut self,
        first: impl Into<Point>,
        second: impl Into<Point>,
        end: impl Into<Point>,
    ) -> Path {
        self.segments.push(Segment::Curve(first.into(), second.into(), end.into()));
        self
    }

    pub fn map_points(&mut self, to: impl Fn(Point) -> Point) {
        self.start = to(self.start);
        for segment in &mut self.segments {
            *segment = match *segment {
                Segment::Line(end) => Segment::Line(to(end)),
                Segment::Curve(a, b, end) => Segment::Curve(to(a), to(b), to(end)),
            };
        }
    }

    /// An arc whose middle lies `bulge` to the left of the straight way: above it when heading
    /// right. A negative bulge bends the other way.
    pub fn arc(from: impl Into<Point>, to: impl Into<Point>, bulge: f32) -> Path {
        let (from, to) = (from.into(), to.into());
        let (along, aside) = ((to - from) * 0.25, (to - from).unit().left() * (bulge / 0.75));
        Path::new(from).curve_to(from + along + aside, to - along + aside, to)
    }

    /// Straight lines through `points`, with corners rounded by up to `radius`.
    pub fn rounded(points: &[Point], radius: f32) -> Path {
        let mut path = Path::new(points[0]);
        for three in points.windows(3) {
            let corner = three[1];
            let towards = |other: Point| {
                corner + (other - corner).unit() * radius.min((other - corner).length() / 2.0)
            };
            let (enter, leave) = (towards(three[0]), towards(three[2]));
            path =
                path.line_to(enter).curve_to((enter + corner) * 0.5, (leave + corner) * 0.5, leave);
        }
        path.line_to(points[points.len() - 1])
    }

    /// The corners of an arrowhead of `length` whose tip is the path's end, and the path
    /// shortened so that its stroke does not blunt the tip.
    pub fn with_arrowhead(&self, length: f32) -> (Path, [Point; 3]) {
        let mut shaft = self.clone();
        let end_of = |segment: &Segment| match *segment {
            Segment::Line(end) | Segment::Curve(_, _, end) => end,
        };
        let last_start = self.segments.iter().rev().nth(1).map_or(self.start, end_of);
        let (before, end) = match shaft.segments.last_mut() {
            Some(Segment::Curve(_, control, end)) if control != end => (*control, end),
            Some(Segment::Line(end) | Segment::Curve(_, _, end)) => (last_start, end),
            None => (last_start, &mut shaft.start),
        };
        let tip = *end;
        let along = (tip - before).unit() * length;
        *end = tip - along * 0.7;
        (shaft, [tip, tip - along + along.left() * 0.45, tip - along - along.left() * 0.45])
    }
}
