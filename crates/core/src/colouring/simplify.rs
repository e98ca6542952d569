//! Empties the graph onto the select stack: simplify, coalesce, freeze and potential spill.
//!
//! This is George and Appel's loop. With no moves on its list it is Chaitin and Briggs's.

use super::{Colouring, ColouringStep};
use crate::{Choice, Node, Observer, Pieces, Refusal};

// The book's three work lists are three bands of one ranking. Spill candidates lie below these.
const SIMPLIFY: u64 = u64::MAX;
const FREEZE: u64 = u64::MAX - 1;
const NOT_WORTH_SPILLING: u64 = 2;
const TEMPORARY: u64 = 1;

impl Colouring {
    /// `best` heads the work list.
    pub(super) fn reduce<O: Observer>(
        &mut self,
        best: Node,
        pieces: &mut Pieces,
        choice: Option<Choice>,
        observer: &mut O,
    ) -> Result<ColouringStep, Refusal> {
        if let Some(choice) = choice {
            return self.reduce_as_chosen(choice, pieces, observer);
        }
        Ok(if self.worklist.key(best) == SIMPLIFY {
            self.simplify(best)
        } else if let Some(next) = self.moves.next() {
            self.coalesce(next, pieces, observer)
        } else if self.worklist.key(best) == FREEZE {
            self.freeze(best)
        } else {
            self.potential_spill::<O>(best)
        })
    }

    fn reduce_as_chosen<O: Observer>(
        &mut self,
        choice: Choice,
        pieces: &mut Pieces,
        observer: &mut O,
    ) -> Result<ColouringStep, Refusal> {
        match choice {
            Choice::Next(piece) => match self.chosen_node(piece, pieces)? {
                node if self.graph[node].is_significant() => Ok(self.potential_spill::<O>(node)),
                node => Ok(self.simplify(node)),
            },
            Choice::Coalesce(id) if self.moves.is_open(id) => {
                Ok(self.coalesce(id, pieces, observer))
            }
            Choice::Freeze(piece) => match self.chosen_node(piece, pieces)? {
                node if self.moves.is_move_related(node) => Ok(self.freeze(node)),
                _ => Err(Refusal::NotWaiting(pieces[piece].value)),
            },
            _ => Err(Refusal::NotAnAlternative),
        }
    }

    pub(super) fn simplify_key(&self, node: Node) -> u64 {
        let vertex = &self.graph[node];
        match vertex.cost {
            _ if !vertex.is_significant() && self.moves.is_move_related(node) => FREEZE,
            _ if !vertex.is_significant() => SIMPLIFY,
            // Positive floats are in the same order as their bits.
            Some(cost) => (f64::from(vertex.degree) / cost as f64).to_bits(),
            None if vertex.is_temporary => TEMPORARY,
            None => NOT_WORTH_SPILLING,
        }
    }

    fn simplify(&mut self, node: Node) -> ColouringStep {
        self.push(node);
        ColouringStep::Simplify { node, degree: self.graph[node].degree }
    }

    fn freeze(&mut self, node: Node) -> ColouringStep {
        self.freeze_moves(node);
        ColouringStep::Freeze { node }
    }

    fn potential_spill<O: Observer>(&mut self, node: Node) -> ColouringStep {
        let candidates = self.candidates::<O>(node, |colouring, node| colouring.graph[node].cost);
        self.push(node);
        ColouringStep::PotentialSpill { node, candidates }
    }

    fn push(&mut self, node: Node) {
        self.graph[node].is_present = false;
        self.freeze_moves(node);
        self.rank(node);
        self.waiting.push_front(node);
        for index in 0..self.graph[node].neighbours.len() {
            let neighbour = self.graph[node].neighbours[index];
            if self.graph[neighbour].is_present {
                self.graph.reindex(neighbour, node);
                self.decrement_degree(neighbour);
            }
        }
    }

    pub(super) fn decrement_degree(&mut self, node: Node) {
        let was_significant = self.graph[node].is_significant();
        self.graph[node].degree -= 1;
        if was_significant && !self.graph[node].is_significant() {
            self.graph.announce_significance(node);
            for nearby in self.graph.adjacent(node).chain([node]) {
                self.moves.enable(nearby, &self.graph);
            }
        }
        self.rank(node);
    }
}
