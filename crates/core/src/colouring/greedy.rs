//! The two orders of the greedy colourer.
//!
//! Brélaz's DSATUR takes the node whose neighbours have the most distinct colours, and among those
//! the one with the most uncoloured neighbours. Maximum cardinality search takes the node with the
//! most neighbours already in the order; on a chordal graph, such as that of an SSA program, that
//! order needs no more colours than the largest clique has nodes.

use super::{Colouring, ColouringStep};
use crate::{Algorithm, Choice, Node, Observer, Pieces, Refusal, Reg, RegSet};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    saturation: RegSet,
    /// The colours at the other ends of its moves.
    wishes: RegSet,
    ordered_neighbours: u32,
}

impl Colouring {
    /// Registers are coloured, and in the order, from the start.
    pub(super) fn start_order(&mut self) {
        let graph = &self.graph;
        let start = |vertex: &super::graph::Vertex| Progress {
            saturation: vertex.registers,
            wishes: vertex
                .moves
                .iter()
                .flat_map(|&id| graph.ends(id))
                .filter_map(Node::reg)
                .collect(),
            ordered_neighbours: vertex.registers.len() as u32,
        };
        self.progress = graph.vertices.iter().map(start).collect();
    }

    /// `best` heads the work list.
    pub(super) fn order<O: Observer>(
        &mut self,
        best: Node,
        pieces: &Pieces,
        choice: Option<Choice>,
    ) -> Result<ColouringStep, Refusal> {
        let node = match choice {
            None => best,
            Some(Choice::Next(piece)) => self.chosen_node(piece, pieces)?,
            Some(_) => return Err(Refusal::NotAnAlternative),
        };
        let candidates = self.candidates::<O>(node, |colouring, node| Some(colouring.score(node)));
        self.graph[node].is_present = false;
        self.rank(node);
        self.waiting.push_back(node);
        self.tell_neighbours(node, |progress| progress.ordered_neighbours += 1);
        Ok(ColouringStep::Order { node, candidates })
    }

    /// DSATUR's part in giving `node` a colour.
    pub(super) fn saturate(&mut self, node: Node, reg: Reg) {
        self.tell_neighbours(node, |progress| progress.saturation.insert(reg));
        for index in 0..self.graph[node].moves.len() {
            for end in self.graph.ends(self.graph[node].moves[index]) {
                self.progress[end].wishes.insert(reg);
                self.rank(end);
            }
        }
    }

    /// DSATUR's part in taking a colour away from `node`.
    pub(super) fn desaturate(&mut self, node: Node, reg: Reg, pieces: &Pieces) {
        for index in 0..self.graph[node].neighbours.len() {
            let neighbour = self.graph[node].neighbours[index];
            let vertex = &self.graph[neighbour];
            let has_colour = |other: &Node| pieces[other.piece()].place.reg() == Some(reg);
            if vertex.is_present
                && !vertex.registers.contains(reg)
                && !vertex.neighbours.iter().any(has_colour)
            {
                self.progress[neighbour].saturation.remove(reg);
                self.rank(neighbour);
            }
        }
    }

    fn tell_neighbours(&mut self, node: Node, news: impl Fn(&mut Progress)) {
        for index in 0..self.graph[node].neighbours.len() {
            let neighbour = self.graph[node].neighbours[index];
            if self.graph[neighbour].is_present {
                news(&mut self.progress[neighbour]);
                self.rank(neighbour);
            }
        }
    }

    fn score(&self, node: Node) -> u64 {
        match self.algorithm {
            Algorithm::Dsatur => self.progress[node].saturation.len() as u64,
            _ => self.progress[node].ordered_neighbours.into(),
        }
    }

    /// The node's degree in the graph of those that DSATUR has still to take.
    fn uncoloured_neighbours(&self, node: Node) -> Option<u32> {
        let all = self.graph[node].neighbours.len() + self.graph[node].registers.len();
        (self.algorithm == Algorithm::Dsatur)
            .then(|| all as u32 - self.progress[node].ordered_neighbours)
    }

    /// With move biasing, a node that can have the colour it wishes for wins DSATUR's ties.
    pub(super) fn greedy_key(&self, node: Node) -> u64 {
        let (vertex, Progress { saturation, wishes, .. }) =
            (&self.graph[node], self.progress[node]);
        let can_share =
            self.settings.move_biasing && !((wishes & vertex.colours) - saturation).is_empty();
        let tie_break = (self.uncoloured_neighbours(node))
            .map_or(0, |uncoloured| u64::from(can_share) << 31 | u64::from(uncoloured));
        (self.score(node) + 1) << 32 | tie_break
    }
}
