//! The counts by which the colourers choose, taken from the graph as it is drawn.

use super::{GraphView, NodeStatus};
use regscope_core::{Algorithm, Arrange, Node, RegSet};

impl GraphView<'_> {
    /// The colours that its neighbours have.
    pub fn saturation(&self, node: Node) -> RegSet {
        self.neighbours(node).filter_map(|other| self.colour(other)).collect()
    }

    /// Its saturation or, for maximum cardinality search, its neighbours that are in the order.
    pub(crate) fn greedy_score(&self, node: Node) -> usize {
        match self.built.replay.algorithm() {
            Algorithm::Dsatur => self.saturation(node).len(),
            _ => self.neighbours(node).count() - self.uncoloured_neighbours(node),
        }
    }

    /// Its neighbours that have not had their turn.
    pub(crate) fn uncoloured_neighbours(&self, node: Node) -> usize {
        self.neighbours(node).filter(|&other| self[other].status == NodeStatus::Present).count()
    }

    /// Whether the other end of one of its moves has a colour that it could take.
    pub(crate) fn can_share(&self, node: Node) -> bool {
        let ends = self.moves_of(node).flat_map(|id| self.ends(id));
        let wished: RegSet = ends.filter_map(|end| self.colour(end)).collect();
        !wished.is_empty() && !((wished & self.colours(node)) - self.saturation(node)).is_empty()
    }

    /// The neighbours of significant degree that the two would have as one node. A register's
    /// degree is always significant, and a neighbour of both loses an edge.
    pub(crate) fn significant_after_merging(&self, ends: [Node; 2]) -> Vec<Node> {
        let colours = self.colours(ends[1]);
        let mut all: Vec<_> = ends.into_iter().flat_map(|end| self.neighbours(end)).collect();
        all.arrange();
        let significant = all.chunk_by(|a, b| a == b).filter(|same| match same[0].reg() {
            Some(reg) => colours.contains(reg),
            None => {
                let needed = colours.len() + same.len() - 1;
                self[same[0]].status == NodeStatus::Present
                    && self.degree_up_to(same[0], needed) >= needed
            }
        });
        significant.map(|same| same[0]).collect()
    }

    /// Whether it has been taken out of the graph. The greedy orders only mark a node.
    pub fn is_removed(&self, node: Node) -> bool {
        let algorithm = self.built.replay.algorithm();
        match self[node].status {
            NodeStatus::Waiting => {
                matches!(algorithm, Algorithm::ChaitinBriggs | Algorithm::Iterated)
            }
            NodeStatus::Spilled => algorithm.colours(),
            _ => false,
        }
    }

    /// How many nodes are in the graph now, registers included, and how many edges join them.
    pub fn size(&self) -> (usize, usize) {
        let is_in = |&node: &Node| self.representative(node) == node && !self.is_removed(node);
        let nodes = self.nodes.iter().copied().filter(is_in);
        let ends: usize =
            nodes.clone().map(|node| self.neighbours(node).filter(is_in).count()).sum();
        (nodes.count(), ends / 2)
    }
}
