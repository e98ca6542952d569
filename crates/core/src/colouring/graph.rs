//! The interference graph of one round.
//!
//! Edges to registers are bit sets, and the rest are lists. A list keeps a neighbour that has
//! left the graph, because select must still see its colour.

use super::GraphMove;
use super::neighbours::Index;
use crate::{Id, IndexVec, MoveId, Node, RegSet};

#[derive(Clone, Debug, Default)]
pub(super) struct Vertex {
    /// Whether it is still in the graph: not precoloured, removed or merged into another.
    pub is_present: bool,
    pub is_temporary: bool,
    pub cost: Option<u64>,
    /// The K registers that it may be given.
    pub colours: RegSet,
    pub neighbours: Vec<Node>,
    pub registers: RegSet,
    /// How many of `neighbours`, and which of `registers`, it had before any coalescing.
    pub own_neighbours: usize,
    pub own_registers: RegSet,
    /// Its present neighbours, and those of `registers` that are among its `colours`.
    pub degree: u32,
    pub moves: Vec<MoveId>,
    /// Leads towards the node that it was merged into.
    pub alias: Option<Node>,
    /// The other nodes that were merged into it.
    pub members: Vec<Node>,
    /// How often coalescing has gone through `neighbours`, and what then spares it the trouble.
    pub walks: u32,
    pub index: Option<Box<Index>>,
    mark: u32,
}

impl Vertex {
    pub fn is_significant(&self) -> bool {
        self.degree as usize >= self.colours.len()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    pub vertices: IndexVec<Node, Vertex>,
    pub moves: IndexVec<MoveId, GraphMove>,
    /// How often each move is guessed to run.
    pub weights: IndexVec<MoveId, u64>,
    last_mark: u32,
}

impl Graph {
    pub fn present(&self) -> impl Iterator<Item = Node> {
        self.vertices.ids().filter(|&node| self[node].is_present)
    }

    pub fn contains(&self, node: Node) -> bool {
        self.vertices.get(node.index()).is_some_and(|vertex| vertex.is_present)
    }

    /// The node that `node` is now part of. The smaller always joins the larger, so the way is short.
    pub fn representative(&self, mut node: Node) -> Node {
        while let Some(alias) = self[node].alias {
            node = alias;
        }
        node
    }

    pub fn ends(&self, id: MoveId) -> [Node; 2] {
        [self.moves[id].to, self.moves[id].from].map(|end| self.representative(end))
    }

    /// Marks the node's neighbours, and nothing else, for [`Self::is_marked`].
    pub fn mark_neighbours(&mut self, node: Node) {
        self.last_mark += 1;
        for index in 0..self[node].neighbours.len() {
            let neighbour = self[node].neighbours[index];
            self[neighbour].mark = self.last_mark;
        }
    }

    pub fn is_marked(&self, node: Node) -> bool {
        self[node].mark == self.last_mark
    }

    /// Drops the node's edges that were found twice, and counts the rest.
    pub fn settle(&mut self, node: Node) {
        self.last_mark += 1;
        let (mut neighbours, mark) = (std::mem::take(&mut self[node].neighbours), self.last_mark);
        neighbours.retain(|&other| std::mem::replace(&mut self[other].mark, mark) != mark);
        let vertex = &mut self[node];
        vertex.degree = (neighbours.len() + (vertex.registers & vertex.colours).len()) as u32;
        (vertex.own_neighbours, vertex.own_registers) = (neighbours.len(), vertex.registers);
        vertex.neighbours = neighbours;
    }
}

impl std::ops::Index<Node> for Graph {
    type Output = Vertex;

    #[inline]
    fn index(&self, node: Node) -> &Vertex {
        &self.vertices[node]
    }
}

impl std::ops::IndexMut<Node> for Graph {
    #[inline]
    fn index_mut(&mut self, node: Node) -> &mut Vertex {
        &mut self.vertices[node]
    }
}
