//! Explains a location that was given, not decided.

use super::Explanation;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Piece, Place, Value};

const FOLLOW: &[&str] = &[
    "for each value:",
    "  if a location is given: take it",
    "  else: take any free register",
    "  borrow one where it must have one",
];

impl State<'_> {
    pub(super) fn explain_given(self, value: Value, stated: bool) -> Explanation {
        let name = self.program().value(value);
        let place = |piece: Piece| match piece.place {
            Place::Reg(reg) => self.program().reg(reg),
            _ => say!("memory"),
        };
        let stay = |(_, piece): (_, Piece)| {
            say!("in {} from {} to {}", place(piece), piece.span.start, piece.span.end)
        };
        let is = say!("{} is {}.", name.clone(), Text::list(self.pieces_of(value).map(stay)));
        let (heading, why, line) = match stated {
            true => ("{} goes where it was told", "That was given, not decided here.", 1),
            false => ("{} takes what is left", "No location was given for it.", 2),
        };
        Explanation::new("Given", say!(heading, name), FOLLOW, line).saying([is, why.into()])
    }
}
