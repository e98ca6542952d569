//! Writes a scene as SVG that stands alone or sits in the page.
//!
//! Each item is one element on a line of its own, so that the page can keep those that stay.
//! All text is escaped, so names from a program stay text. Values and steps become `data-value`
//! and `data-step`. There is no `style` and no script, which a content security policy would bar.

use std::fmt::{self, Display, Formatter};

use crate::geometry::{Path, Point, Rect, Segment};
use crate::scene::{Item, Scene, Shape, Stroke};
use crate::text::{Anchor, Font, Span};
use crate::theme::{Paint, Theme};

const SANS: &str = "Inter,sans-serif";
const MONO: &str = "'JetBrains Mono',monospace";

pub fn write(scene: &Scene, theme: Theme) -> String {
    fmt::from_fn(|out| Writer { out, theme }.scene(scene)).to_string()
}

struct Writer<'a, 'b> {
    out: &'a mut Formatter<'b>,
    theme: Theme,
}

impl Writer<'_, '_> {
    fn scene(&mut self, scene: &Scene) -> fmt::Result {
        let Rect { x, y, width, height } = scene.frame;
        let [x, y, width, height] = [x, y, width, height].map(Number);
        write!(
            self.out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}" font-family="{MONO}" fill="none" pointer-events="none">"#
        )?;
        if scene.items.iter().any(|item| item.fill == Some(Paint::Memory)) {
            self.out.write_str("\n")?;
            self.hatch_pattern()?;
        }
        for item in &scene.items {
            self.out.write_str("\n")?;
            self.item(item)?;
        }
        self.out.write_str("\n</svg>")
    }

    fn hatch_pattern(&mut self) -> fmt::Result {
        let [ground, stripe] = [Paint::Shade, Paint::Memory].map(|paint| self.theme.colour(paint));
        write!(
            self.out,
            r#"<pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="6" height="6" fill="{ground}"/><rect width="2.5" height="6" fill="{stripe}"/></pattern>"#
        )
    }

    /// An arrow, or a line that answers the pointer, is a group. Any other item is one element,
    /// since the browser's time goes by their number.
    fn item(&mut self, item: &Item) -> fmt::Result {
        match &item.shape {
            Shape::Arrow(path) => self.group(item, path),
            Shape::Path(path) if item.is_interactive() => self.group(item, path),
            _ => self.shape(item),
        }
    }

    fn group(&mut self, item: &Item, path: &Path) -> fmt::Result {
        self.out.write_str("<g")?;
        self.optional("opacity", (item.opacity != 1.0).then_some(Number(item.opacity)))?;
        self.meaning(item)?;
        let mut shaft = path.clone();
        if let (Shape::Arrow(_), Some(stroke)) = (&item.shape, item.stroke) {
            let head;
            (shaft, head) = path.with_arrowhead(stroke.arrowhead_length());
            let ([a, b, c], colour) = (head.map(Pair), self.theme.colour(stroke.paint));
            write!(self.out, r#"<path d="M{a}L{b}L{c}Z" fill="{colour}"/>"#)?;
        }
        write!(self.out, r#"<path d="{}""#, PathData(&shaft))?;
        self.paints(item)?;
        self.out.write_str("/>")?;
        if item.is_interactive() {
            // A thin line is hard to hit.
            let path = PathData(path);
            write!(self.out, r#"<path d="{path}" stroke-width="9" pointer-events="stroke"/>"#)?;
        }
        self.out.write_str("</g>")
    }

    /// Ends an opening tag with what the item stands for.
    fn meaning(&mut self, item: &Item) -> fmt::Result {
        self.optional("pointer-events", item.is_interactive().then_some("painted"))?;
        self.optional("data-value", item.value)?;
        self.optional("data-step", item.step)?;
        self.optional("data-edge", item.edge)?;
        self.out.write_str(">")?;
        item.tooltip.iter().try_for_each(|tip| write!(self.out, "<title>{}</title>", Escaped(tip)))
    }

    fn shape(&mut self, item: &Item) -> fmt::Result {
        let tag = self.open(item)?;
        self.paints(item)?;
        // Unlike `opacity`, these need no layer of their own.
        let opacity = || (item.opacity != 1.0).then_some(Number(item.opacity));
        self.optional("fill-opacity", item.fill.and(opacity()))?;
        self.optional("stroke-opacity", item.stroke.and(opacity()))?;
        self.meaning(item)?;
        if let Shape::Text { spans, .. } = &item.shape {
            spans.iter().try_for_each(|span| self.span(span))?;
        }
        write!(self.out, "</{tag}>")
    }

    /// Begins the item's element with its geometry, and gives its tag.
    fn open(&mut self, item: &Item) -> Result<&'static str, fmt::Error> {
        match &item.shape {
            Shape::Rect { rect, radius } => {
                let [x, y, width, height] =
                    [rect.x, rect.y, rect.width.max(0.0), rect.height.max(0.0)].map(Number);
                write!(self.out, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}""#)?;
                self.optional("rx", (*radius > 0.0).then_some(Number(*radius))).map(|()| "rect")
            }
            Shape::Circle { centre, radius } => {
                let [x, y, radius] = [centre.x, centre.y, *radius].map(Number);
                write!(self.out, r#"<circle cx="{x}" cy="{y}" r="{radius}""#).map(|()| "circle")
            }
            Shape::Path(path) | Shape::Arrow(path) => {
                write!(self.out, r#"<path d="{}""#, PathData(path)).map(|()| "path")
            }
            Shape::Text { at, font, .. } => self.text(item, *at, *font).map(|()| "text"),
        }
    }

    fn text(&mut self, item: &Item, at: Point, font: Font) -> fmt::Result {
        let [x, y, size] = [at.x, at.y + font.baseline(), font.size].map(Number);
        write!(self.out, r#"<text x="{x}" y="{y}" font-size="{size}" xml:space="preserve""#)?;
        self.optional("font-family", (!font.mono).then_some(SANS))?;
        self.optional("font-weight", font.bold.then_some(if font.mono { 700 } else { 600 }))?;
        let anchor = match font.anchor {
            Anchor::Start => None,
            Anchor::Middle => Some("middle"),
            Anchor::End => Some("end"),
        };
        self.optional("text-anchor", anchor)?;
        self.optional("transform", font.downwards.then(|| format!("rotate(90 {})", Pair(at))))?;
        if item.stroke.is_some() {
            self.out.write_str(r#" paint-order="stroke" stroke-linejoin="round""#)?;
        }
        Ok(())
    }

    fn span(&mut self, span: &Span) -> fmt::Result {
        if span.paint.is_none() && span.value.is_none() {
            return Escaped(&span.text).fmt(self.out);
        }
        self.out.write_str("<tspan")?;
        self.optional("fill", span.paint.map(|paint| self.theme.colour(paint)))?;
        self.optional("data-value", span.value)?;
        self.optional("pointer-events", span.value.map(|_| "painted"))?;
        write!(self.out, ">{}</tspan>", Escaped(&span.text))
    }

    fn paints(&mut self, item: &Item) -> fmt::Result {
        match item.fill {
            Some(Paint::Memory) => self.out.write_str(r#" fill="url(#hatch)""#)?,
            fill => self.optional("fill", fill.map(|paint| self.theme.colour(paint)))?,
        }
        let Some(Stroke { paint, width, dashed }) = item.stroke else { return Ok(()) };
        let (colour, width) = (self.theme.colour(paint), Number(width));
        write!(self.out, r#" stroke="{colour}" stroke-width="{width}""#)?;
        self.optional("stroke-dasharray", dashed.then_some("4 3"))
    }

    fn optional(&mut self, name: &str, value: Option<impl Display>) -> fmt::Result {
        value.map_or(Ok(()), |value| write!(self.out, r#" {name}="{value}""#))
    }
}

/// A coordinate, to the hundredth. Going through integers is quicker than printing a float.
struct Number(f32);

impl Display for Number {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let hundredths = (f64::from(self.0) * 100.0).round() as i64;
        let sign = if hundredths < 0 { "-" } else { "" };
        let size = hundredths.unsigned_abs();
        match (size / 100, size % 100) {
            (whole, 0) => write!(out, "{sign}{whole}"),
            (whole, fraction) => write!(out, "{sign}{whole}.{fraction:02}"),
        }
    }
}

struct Pair(Point);

impl Display for Pair {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{} {}", Number(self.0.x), Number(self.0.y))
    }
}

struct PathData<'a>(&'a Path);

impl Display for PathData<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "M{}", Pair(self.0.start))?;
        self.0.segments.iter().try_for_each(|segment| match *segment {
            Segment::Line(end) => write!(out, "L{}", Pair(end)),
            Segment::Curve(a, b, end) => write!(out, "C{} {} {}", Pair(a), Pair(b), Pair(end)),
        })
    }
}

struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        // XML has no way to write these, even escaped.
        let is_forbidden = |c| matches!(c, '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}') && c != '\n';
        for (index, part) in self.0.split(is_forbidden).enumerate() {
            out.write_str(if index > 0 { "\u{fffd}" } else { "" })?;
            out.write_str(&html_escape::encode_text(part).replace('\n', "&#10;"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(draw: impl FnOnce(&mut Scene)) -> String {
        let mut scene = Scene::new(Rect::new(0.0, 400.0, 100.0, 50.0));
        draw(&mut scene);
        write(&scene, Theme::Light)
    }

    #[test]
    fn markup_in_a_name_stays_text() {
        let name = r#"</text><script>alert("&amp;")</script>ß"#;
        let svg = drawn(|scene| {
            let spans = vec![Span::new(name), Span::new(name).value(1), Span::new("a\0b")];
            scene.spans((0.0, 0.0), spans, Font::mono(12.0)).tooltip(name);
        });
        let document = roxmltree::Document::parse(&svg).unwrap();
        let texts: Vec<_> =
            document.descendants().filter(|node| node.is_text()).flat_map(|n| n.text()).collect();
        let texts: Vec<_> = texts.into_iter().filter(|&text| text != "\n").collect();
        assert_eq!(texts, [name, name, name, "a\u{fffd}b"]);
    }

    #[test]
    fn a_shape_carries_its_value_and_step() {
        let svg = drawn(|scene| {
            scene.rect(Rect::new(-0.5, 2.0, 3.25, 4.0), 0.0).fill(Paint::Memory).value(7).step(12);
        });
        assert!(svg.contains(r#"viewBox="0 400 100 50""#), "{svg}");
        assert!(svg.contains(r#"<pattern id="hatch""#), "{svg}");
        let bar = r#"<rect x="-0.50" y="2" width="3.25" height="4" fill="url(#hatch)" pointer-events="painted" data-value="7" data-step="12">"#;
        assert!(svg.contains(bar), "{svg}");
    }

    #[test]
    fn an_arrow_has_its_tip_at_the_end_of_its_path() {
        let svg = drawn(|scene| {
            scene.arrow(Path::new((0.0, 0.0)).line_to((50.0, 0.0))).stroke(Paint::Ink, 2.5);
        });
        assert!(svg.contains(r#"d="M50 0L40 -4.50L40 4.50Z""#), "{svg}");
        assert!(svg.contains(r#"d="M0 0L43 0""#), "{svg}");
    }
}
