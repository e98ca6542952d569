//! Explains a location that was given, not decided.

use super::Explanation;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Piece, Place, Stay, Value};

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
        let given = self.replay.trace().given.as_ref().map_or(&[][..], |it| it.stays_of(value));
        let departs = |(_, piece): (_, Piece)| {
            Stay::at(given, piece.span.start).is_some_and(|stay| stay.place != piece.place)
        };
        let (heading, why, line) = match stated {
            true if self.pieces_of(value).any(departs) => (
                "{} goes where it was told",
                "That was given, except where an instruction needs a register for a value in memory.",
                3,
            ),
            true => ("{} goes where it was told", "That was given, not decided here.", 1),
            false => ("{} takes what is left", "No location was given for it.", 2),
        };
        Explanation::new("Given", say!(heading, name), FOLLOW, line).saying([is, why.into()])
    }
}
