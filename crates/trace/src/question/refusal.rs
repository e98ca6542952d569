//! Says why a choice is illegal, with the program's own names.

use crate::text::say;
use crate::{Program, State, Text};
use regscope_core::{ColouringStep, Interference, Pos, Refusal};

impl Program<'_> {
    pub fn refusal(self, refusal: Refusal) -> Text {
        let inst = |at: Pos| say!("instruction {}, {}", at, self.line(at.inst()).as_code());
        match refusal {
            Refusal::NotAnAlternative => say!("This step has no such alternative."),
            Refusal::Unavailable(reg) => {
                say!("{} is not handed out to this value.", self.reg(reg))
            }
            Refusal::Needed { value, at } => {
                say!("{} must be in a register for {}.", self.value(value), inst(at))
            }
            Refusal::Reserved { reg, at } => {
                say!("{} is needed or clobbered by {}.", self.reg(reg), inst(at))
            }
            Refusal::Interferes { reg, by: Some(by) } => {
                say!("Its neighbour {} has {} already.", self.value(by), self.reg(reg))
            }
            Refusal::Interferes { reg, by: None } => {
                say!("It interferes with {} itself.", self.reg(reg))
            }
            Refusal::NotWaiting(value) => {
                say!("{} is not waiting for such a decision.", self.value(value))
            }
            Refusal::Overwrites { place, value } => say!(
                "That would destroy {}: another move has yet to read it from {}.",
                value.map_or("a borrowed register's content".into(), |value| self.value(value)),
                self.loc(place)
            ),
            Refusal::NotStuck => {
                say!("Some move is still safe as it stands. A cycle is opened only when none is.")
            }
            Refusal::NoExchange => {
                say!("No move of this cycle is between two registers that can be exchanged.")
            }
        }
    }
}

impl State<'_> {
    /// Why the allocator refused another choice at this step, with the evidence if there is any.
    pub fn refusal(self, refusal: Refusal) -> Text {
        let evidence = self.edge_behind(refusal);
        Text::join([self.program().refusal(refusal)].into_iter().chain(evidence), " ")
    }

    fn edge_behind(self, refusal: Refusal) -> Option<Text> {
        let (reg, by) = match refusal {
            Refusal::Unavailable(reg) if self.replay.set_aside(self.step).contains(reg) => {
                return Some(say!("It is set aside for spill code."));
            }
            Refusal::Interferes { reg, by } => (reg, by),
            _ => return None,
        };
        let &ColouringStep::Select { node, .. } = self.colouring()? else { return None };
        let graph = self.previous().graph()?;
        let joins = |one, other| {
            let other = graph.representative(other);
            let value = other.reg().is_none().then(|| self.piece(other.piece()).value);
            graph.representative(one) == node && graph.colour(other) == Some(reg) && value == by
        };
        let edge = graph.edges.iter().find(|&&Interference(a, b, _)| joins(a, b) || joins(b, a))?;
        Some(graph.edge_text(edge))
    }
}
