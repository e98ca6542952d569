//! Explains the orders of DSATUR and of maximum cardinality search.

use super::{Explanation, Table, count, row};
use crate::text::say;
use crate::{GraphView, State, Text};
use regscope_core::{Algorithm, Node, Score};

impl State<'_> {
    pub(super) fn explain_order(
        self,
        graph: &GraphView,
        node: Node,
        candidates: &[Score],
    ) -> Explanation {
        let is_dsatur = self.replay.algorithm() == Algorithm::Dsatur;
        let score = |candidate: &Score| candidate.score.unwrap_or_default() as usize;
        let own = candidates.iter().find(|candidate| candidate.node == node).map_or(0, score);
        let name = || graph.name(node);
        let why = match (self.is_supplied(), is_dsatur, own) {
            (true, ..) => say!("{} was chosen to go next.", name()),
            (_, true, 0) => say!(
                "No uncoloured node has a coloured neighbour, so none is more urgent than {}.",
                name()
            ),
            (_, true, _) => say!(
                "The neighbours of {} have {} among them. No node is more saturated, so none has fewer colours left.",
                name(),
                count(own, "colour"),
            ),
            (_, false, 0) => {
                say!("No node has a neighbour in the order, so the search may start at {}.", name())
            }
            (_, false, _) => say!(
                "{} has {} in the order already, and no node has more.",
                name(),
                count(own, "neighbour")
            ),
        };
        let tied = candidates.iter().filter(|other| other.node != node && score(other) == own);
        let tied = Text::list(tied.map(|other| graph.name(other.node)));
        let tie = match (is_dsatur, self.replay.trace().options.settings.move_biasing) {
            (true, true) => {
                "It ties with {}. A node that can share a colour across a move goes first, and then the highest degree."
            }
            (true, false) => "It ties with {}, and the highest degree goes first.",
            (false, _) => "It ties with {}, and any of them would do.",
        };
        let tie = (!tied.is_empty() && !self.is_supplied()).then(|| say!(tie, tied));
        let line = |other: &Score| {
            row(
                [
                    graph.name(other.node),
                    score(other).to_string().into(),
                    other.degree.to_string().into(),
                ],
                other.node == node,
            )
        };
        let (heading, column) = match is_dsatur {
            true => ("Colour {} next", "Saturation"),
            false => ("{} is next in the order", "Ordered neighbours"),
        };
        Explanation {
            candidates: Some(Table {
                columns: vec!["Node", column, "Degree"],
                rows: candidates.iter().map(line).collect(),
            }),
            ..self
                .at_word("Order", "pick", say!(heading, name()))
                .saying([why].into_iter().chain(tie))
        }
    }
}
