//! Explains the orders of DSATUR and of maximum cardinality search.

use super::{Explanation, Table, row};
use crate::Claim::*;
use crate::{GraphView, State, Text};
use regscope_core::{Algorithm, Node};

impl State<'_> {
    pub(super) fn explain_order(
        self,
        after: &GraphView,
        node: Node,
        candidates: &[regscope_core::Score],
    ) -> Explanation {
        let graph = &self.previous().graph().expect("a graph is built before it is ordered");
        let is_dsatur = self.replay.algorithm() == Algorithm::Dsatur;
        let score = graph.greedy_score(node);
        let why = match (is_dsatur, score) {
            (true, 0) => {
                "No uncoloured node has a coloured neighbour, so none is more urgent than {node}."
            }
            (true, _) => {
                "The neighbours of {node} have {score:colour} among them. No uncoloured node is more saturated."
            }
            (false, 0) => {
                "No node that is left has a neighbour in the order, so the search may start at {node}."
            }
            (false, _) => {
                "{node} has {score:neighbour} in the order already, and no node that is left has more."
            }
        };
        let sentences = match self.chosen_next(graph, node) {
            Some(chosen) => vec![chosen],
            None => {
                let why = graph.tell(why, [Score { node, score }, TopScore { node }]);
                [why].into_iter().chain(self.tie_break(graph, node, candidates)).collect()
            }
        };
        let line = |&regscope_core::Score { node: other, .. }: &_| {
            let score = [Score { node: other, score: graph.greedy_score(other) }];
            let mut line =
                row(["{node}", "{score}"].map(|it| graph.tell(it, score.clone())), other == node);
            let uncoloured =
                || Uncoloured { node: other, neighbours: graph.uncoloured_neighbours(other) };
            line.cells.extend(is_dsatur.then(|| graph.tell("{neighbours}", [uncoloured()])));
            line
        };
        let (heading, columns) = match is_dsatur {
            true => ("Colour {node} next", vec!["Node", "Saturation", "Uncoloured neighbours"]),
            false => ("{node} is next in the order", vec!["Node", "Ordered neighbours"]),
        };
        let has_registers =
            graph.nodes.iter().any(|&it| it.reg().is_some() && graph.edge_count(it) > 0);
        let registers = (has_registers && !is_dsatur)
            .then(|| "Registers are in the order from the start.".into());
        Explanation {
            candidates: Some(Table { columns, rows: candidates.iter().map(line).collect() }),
            notes: self.unlisted(after, candidates.len()).into_iter().chain(registers).collect(),
            ..self
                .at_word("Order", "pick", graph.tell(heading, [Queued { node }]))
                .saying(sentences)
        }
    }

    /// The nodes that score as `node` does, and why it goes before them.
    fn tie_break(
        self,
        graph: &GraphView,
        node: Node,
        candidates: &[regscope_core::Score],
    ) -> Option<Text> {
        let score = graph.greedy_score(node);
        let ties = |&other: &Node| graph.greedy_score(other) == score;
        // The candidates are the best few, so the whole graph is searched only if they all tie.
        let mut among: Vec<_> = candidates.iter().map(|it| it.node).filter(ties).collect();
        if among.len() == candidates.len() {
            among = graph.present().filter(ties).collect();
        }
        let tied: Vec<_> = among.iter().copied().filter(|&other| other != node).collect();
        let ties = (!tied.is_empty()).then_some(Ties { node, tied })?;
        if self.replay.algorithm() != Algorithm::Dsatur {
            return Some(graph.tell("It ties with {tied}, and any of them would do.", [ties]));
        }
        let mut claims = vec![ties];
        let is_biased = self.replay.trace().options.settings.move_biasing && graph.can_share(node);
        if is_biased {
            among.retain(|&other| graph.can_share(other));
            claims.push(CanShare { node });
        }
        let neighbours = graph.uncoloured_neighbours(node);
        let has_most = among.len() > 1
            && among.iter().all(|&it| graph.uncoloured_neighbours(it) <= neighbours);
        if has_most {
            claims.extend([Uncoloured { node, neighbours }, MostUncoloured { node, among }]);
        }
        let why = match (is_biased, has_most) {
            (true, true) => {
                "It ties with {tied}. A node that can share a colour across a move goes first, and of those none has more uncoloured neighbours than its {neighbours}."
            }
            (true, false) => {
                "It ties with {tied}. A node that can share a colour across a move goes first."
            }
            (false, true) => {
                "It ties with {tied}, and none of them has more uncoloured neighbours than its {neighbours}."
            }
            (false, false) => "It ties with {tied}.",
        };
        Some(graph.tell(why, claims))
    }
}
