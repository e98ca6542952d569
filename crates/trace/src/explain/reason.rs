//! Why a piece has its place, in a line. Unlike a whole explanation this needs no work list and no
//! graph, so it can be asked of every piece of a large function.

use crate::text::say;
use crate::{State, Text};
use regscope_core::{ColouringStep, Decision, PieceId, Place, Selection};

impl State<'_> {
    pub fn reason_for(self, id: PieceId) -> Text {
        let Some(step) = self.placed_at(id) else { return "Not decided yet.".into() };
        let then = self.replay.at(step);
        let explanation = match then.decision() {
            None => return "The program names this register.".into(),
            Some(Decision::Scan(scan)) => then.explain_action(scan),
            Some(Decision::Colouring(step)) => return then.colouring_reason(id, step),
            Some(Decision::Rewrite { .. }) => {
                return match self.piece(id).place {
                    Place::Memory if self.is_constant(self.piece(id).value) => {
                        "The constant was spilled, and is made again for each use."
                    }
                    Place::Memory => "The value was spilled, and waits in memory between its uses.",
                    _ => "The value was spilled, and has a register for this one instruction.",
                }
                .into();
            }
            Some(Decision::Given { stated: true, .. }) => {
                return "Its locations were given.".into();
            }
            Some(Decision::Given { .. }) => return "It took whatever was left.".into(),
            Some(_) => then.explanation(),
        };
        Text::join([say!("{}.", explanation.heading)].into_iter().chain(explanation.sentences), " ")
    }

    fn colouring_reason(self, id: PieceId, step: &ColouringStep) -> Text {
        let ColouringStep::Select { node, taken, selection } = step else {
            return "It was coalesced with this register.".into();
        };
        let (program, place) = (self.program(), self.piece(id).place);
        let class = program.function.values()[self.piece(id).value].class;
        let taken = *taken & self.replay.trace().machine.allocatable.of_class(class);
        let neighbours = match taken.is_empty() {
            true => say!("No neighbour had a colour."),
            false => {
                say!("Neighbours had {}.", Text::list(taken.iter().map(|reg| program.reg(reg))))
            }
        };
        let why = match selection {
            Selection::Seize(..) if place == Place::Memory => {
                return "A temporary, which cannot be spilled, took its colour.".into();
            }
            _ if self.is_supplied() => "This place was chosen for it.",
            Selection::Free(_) => "It took the first free colour, caller-saved ones first.",
            Selection::Biased(..) => "It took the free colour at the other end of a move.",
            Selection::Seize(..) => "As a temporary, it took a neighbour's colour.",
            Selection::Spill => "No colour was left, so it was spilled.",
        };
        let merged = match node.reg().is_none() && node.piece() != id {
            true => say!("It was coalesced with {}. ", self.piece_name(node.piece())),
            false => Text::default(),
        };
        say!("{}{} {}", merged, neighbours, why)
    }
}
