//! Text in a scene: its fonts, and how a line is cut or broken to fit.

use crate::theme::Paint;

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
