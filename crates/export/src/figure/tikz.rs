//! A LaTeX document of one page, which holds one TikZ picture. The picture defines all that it
//! uses, so it can be cut out and pasted into any document that loads TikZ and its `patterns`.

use super::tex_text::{OTHER_LETTER, escape};
use super::within;
use crate::Error;
use regscope_render::geometry::Segment;
use regscope_render::scene::{Item, Shape, Stroke};
use regscope_render::{Anchor, Font, Paint, Path, Point, Rect, Scene, Span, Theme};
use std::collections::BTreeSet;

/// TeX's points to a pixel.
const POINTS: f32 = 0.75;
/// TeX cannot count past 16,383, nor hold a page of any number of shapes.
const MOST_PIXELS: f32 = 16_000.0;
const MOST_SHAPES: usize = 5000;

struct Writer {
    theme: Theme,
    colours: BTreeSet<u32>,
    lines: Vec<String>,
}

pub(super) fn write(scene: &Scene, theme: Theme) -> Result<String, Error> {
    let Rect { width, height, .. } = scene.frame;
    within(MOST_PIXELS as usize, width.max(height) as usize, "pixel")?;
    within(MOST_SHAPES, scene.items.len(), "shape")?;
    let mut writer = Writer { theme, colours: BTreeSet::new(), lines: Vec::new() };
    scene.items.iter().for_each(|item| writer.item(item));
    let define = |rgb| format!("\\definecolor{{c{rgb:06x}}}{{HTML}}{{{rgb:06X}}}\n");
    let colours: String = writer.colours.iter().map(define).collect();
    let (body, frame) = (writer.lines.join("\n"), rectangle(scene.frame));
    // A page a little larger than the picture, or TeX would start a second one.
    let [width, height] = [width, height].map(|side| (side * POINTS).ceil() + 1.0);
    Ok(format!(
        r"\RequirePackage{{fix-cm}}
\documentclass{{article}}
\usepackage[paperwidth={width}pt,paperheight={height}pt,margin=0pt]{{geometry}}
\usepackage{{tikz}}
\usetikzlibrary{{patterns}}
\pagestyle{{empty}}
\begin{{document}}
\noindent
\begin{{tikzpicture}}[x={POINTS}pt,y=-{POINTS}pt,every node/.style={{inner sep=0pt}}]
{OTHER_LETTER}
{colours}\clip {frame};
{body}
\end{{tikzpicture}}
\end{{document}}
"
    ))
}

/// To the hundredth, and within what TeX can count.
fn short(number: f32) -> f32 {
    (number.clamp(-MOST_PIXELS, MOST_PIXELS) * 100.0).round() / 100.0 + 0.0
}

fn points(pixels: f32) -> String {
    format!("{}pt", short(pixels * POINTS))
}

fn at(point: Point) -> String {
    format!("({},{})", short(point.x), short(point.y))
}

fn rectangle(rect: Rect) -> String {
    let corner = Point::new(rect.x + rect.width.max(0.0), rect.y + rect.height.max(0.0));
    format!("{} rectangle {}", at(Point::new(rect.x, rect.y)), at(corner))
}

fn outline(path: &Path) -> String {
    let segments = path.segments.iter().map(|segment| match *segment {
        Segment::Line(end) => format!(" -- {}", at(end)),
        Segment::Curve(a, b, end) => format!(" .. controls {} and {} .. {}", at(a), at(b), at(end)),
    });
    [at(path.start)].into_iter().chain(segments).collect()
}

impl Writer {
    fn colour(&mut self, paint: Paint) -> String {
        let rgb = self.theme.colour(paint).0;
        self.colours.insert(rgb);
        format!("c{rgb:06x}")
    }

    fn item(&mut self, item: &Item) {
        let mut options = Vec::from_iter(
            (item.opacity != 1.0).then(|| format!("opacity={}", short(item.opacity))),
        );
        let shape = match &item.shape {
            Shape::Text { at, font, spans } => return self.text(item, *at, *font, spans, options),
            Shape::Rect { rect, radius } => {
                let radius = radius.min(rect.width.min(rect.height) / 2.0);
                options
                    .extend((radius > 0.0).then(|| format!("rounded corners={}", points(radius))));
                rectangle(*rect)
            }
            Shape::Circle { centre, radius } => {
                format!("{} circle ({})", at(*centre), points(*radius))
            }
            Shape::Path(path) => outline(path),
            Shape::Arrow(path) => {
                let Some(stroke) = item.stroke else { return };
                let (shaft, head) = path.with_arrowhead(stroke.arrowhead_length());
                let head_options =
                    [options.clone(), vec![self.colour(stroke.paint)]].concat().join(",");
                self.lines.push(format!(
                    "\\fill[{head_options}] {} -- cycle;",
                    head.map(at).join(" -- ")
                ));
                outline(&shaft)
            }
        };
        self.paints(item, &mut options);
        self.lines.push(format!("\\path[{}] {shape};", options.join(",")));
    }

    fn paints(&mut self, item: &Item, options: &mut Vec<String>) {
        options.extend(item.fill.map(|paint| match paint {
            Paint::Memory => format!(
                "preaction={{fill={}}},pattern=north east lines,pattern color={}",
                self.colour(Paint::Shade),
                self.colour(paint)
            ),
            _ => format!("fill={}", self.colour(paint)),
        }));
        if let Some(Stroke { paint, width, dashed }) = item.stroke {
            options.push(format!("draw={},line width={}", self.colour(paint), points(width)));
            options.extend(dashed.then(|| "dash pattern=on 3pt off 2.25pt".into()));
        }
    }

    fn text(
        &mut self,
        item: &Item,
        middle: Point,
        font: Font,
        spans: &[Span],
        mut options: Vec<String>,
    ) {
        let anchor = match font.anchor {
            Anchor::Start => "base west",
            Anchor::Middle => "base",
            Anchor::End => "base east",
        };
        // TeX's typewriter face is narrower than the one that the layout assumes, and has no bold.
        let (face, growth) = match (font.mono, font.bold) {
            (true, _) => ("\\ttfamily", 1.1),
            (false, true) => ("\\sffamily\\bfseries", 1.0),
            (false, false) => ("\\sffamily", 1.05),
        };
        let size = points(font.size * growth);
        options.push(format!("anchor={anchor},font=\\fontsize{{{size}}}{{{size}}}{face}"));
        options.push(format!("text={}", self.colour(item.fill.unwrap_or(Paint::Ink))));
        options.extend(
            item.stroke.map(|halo| format!("fill={},inner ysep=0.5pt", self.colour(halo.paint))),
        );
        options.extend(font.downwards.then(|| "rotate=-90".into()));
        let down = if font.downwards { Point::new(-1.0, 0.0) } else { Point::new(0.0, 1.0) };
        let span = |span: &Span| match span.paint {
            Some(paint) => {
                format!("\\textcolor{{{}}}{{{}}}", self.colour(paint), escape(&span.text))
            }
            None => escape(&span.text),
        };
        let (text, base): (String, _) =
            (spans.iter().map(span).collect(), middle + down * font.baseline());
        self.lines.push(format!("\\node[{}] at {} {{{text}}};", options.join(","), at(base)));
    }
}
