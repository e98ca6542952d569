//! Reads the moves in an answer: `r0 = r1`, `r0 <- r1`, `r1 -> r0` and `swap r0, r1`.

use super::Reader;
use super::words::unquoted;

const LEFTWARDS: [&str; 4] = [":=", "<-", "←", "="];
const RIGHTWARDS: [&str; 2] = ["->", "→"];
const BOTH_WAYS: [&str; 2] = ["<->", "↔"];

pub(crate) struct WrittenMove {
    pub to: String,
    /// A place, or a constant.
    pub from: String,
    pub swap: bool,
    /// Unless the answer is JSON.
    pub line: Option<usize>,
}

impl WrittenMove {
    pub(super) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

pub(super) fn is_exchange(word: &str) -> bool {
    ["swap", "xchg", "exchange"].contains(&word.to_lowercase().as_str())
}

impl Reader<'_> {
    /// The moves, if the text is nothing but a list of them, perhaps after a heading.
    pub(super) fn moves_in(&self, text: &str) -> Option<Vec<WrittenMove>> {
        let is_heading = |&(heading, rest): &(&str, &str)| {
            heading.to_lowercase().contains("move")
                && !self.is_variable(heading)
                && !rest.starts_with('=')
        };
        let text = text.split_once(':').filter(is_heading).map_or(text, |(_, rest)| rest);
        let (mut pieces, mut moves) = (text.split(',').map(str::trim), Vec::new());
        while let Some(piece) = pieces.next() {
            let exchange = piece.split_once(' ').filter(|(verb, _)| is_exchange(verb));
            let split = |arrows: &[&str]| arrows.iter().find_map(|arrow| piece.split_once(arrow));
            let (to, from, swap) = match (exchange, split(&BOTH_WAYS), split(&RIGHTWARDS)) {
                (Some((_, rest)), ..) => {
                    let both = [" and ", " with ", " "].iter().find_map(|it| rest.split_once(it));
                    let (one, other) = both.or_else(|| Some((rest, pieces.next()?)))?;
                    (one, other, true)
                }
                (_, Some((one, other)), _) => (one, other, true),
                (.., Some((from, to))) => (to, from, false),
                _ => split(&LEFTWARDS).map(|(to, from)| (to, from, false))?,
            };
            let (to, from) = (unquoted(to).to_owned(), unquoted(from).to_owned());
            let is_constant =
                from.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
            let is_between_places =
                self.starts_with_place(&to) && (self.starts_with_place(&from) || is_constant);
            if !(is_between_places || swap) {
                return None;
            }
            moves.push(WrittenMove { to, from, swap, line: None });
        }
        Some(moves)
    }
}
