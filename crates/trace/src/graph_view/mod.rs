//! The interference graph at a step: its round's `Build`, with the steps since then applied.

mod built;
mod steps;
mod words;

pub(crate) use built::Adjacency;
pub use built::GraphBuilder;

use crate::{Replay, State};
use regscope_core::{
    Algorithm, ColouringStep, Decision, GraphMove, Groups, Id, IndexVec, Interference, MoveId,
    Node, Place, Reg, RegSet, Value,
};
use std::cell::OnceCell;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NodeStatus {
    #[default]
    Present,
    /// On the select stack, or in the greedy order.
    Waiting,
    /// Registers are coloured from the start.
    Coloured(Reg),
    Spilled,
    MergedInto(Node),
}

#[derive(Clone, Debug, Default)]
pub struct NodeView {
    pub status: NodeStatus,
    pub cost: Option<u64>,
    pub is_temporary: bool,
    pub is_potential_spill: bool,
    /// The other nodes that were merged into it.
    pub members: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveStatus {
    /// It may still be coalesced.
    Open,
    Coalesced,
    /// It is constrained or frozen, or the allocator does not coalesce it.
    Closed,
}

/// The work lists of George and Appel's loop.
pub(crate) struct WorkLists {
    pub simplify: Vec<Node>,
    pub freeze: Vec<Node>,
    pub spill: Vec<Node>,
}

pub struct GraphView<'a> {
    /// The state just after the graph was built.
    pub built: State<'a>,
    pub round: u32,
    /// The registers that have an edge or a move, and then the pieces.
    pub nodes: Vec<Node>,
    pub edges: &'a [Interference],
    pub moves: &'a [GraphMove],
    /// The nodes that wait for a colour, next first.
    pub waiting: VecDeque<Node>,
    views: IndexVec<Node, NodeView>,
    move_statuses: IndexVec<MoveId, MoveStatus>,
    moves_of: Groups<Node, MoveId>,
    adjacency: &'a Adjacency,
    work_lists: OnceCell<WorkLists>,
}

impl<'a> State<'a> {
    pub fn colouring(self) -> Option<&'a ColouringStep> {
        if let Decision::Colouring(step) = self.decision()? { Some(step) } else { None }
    }

    /// The latest graph, if any has been built.
    pub fn graph(self) -> Option<GraphView<'a>> {
        let rounds = self.replay.rounds();
        let round = rounds.partition_point(|&step| step <= self.step).checked_sub(1)?;
        let built = self.replay.at(rounds[round]);
        let mut graph = GraphView::new(built, built.colouring()?, round)?;
        let since =
            (built.step + 1..=self.step).filter_map(|step| self.replay.at(step).colouring());
        since.for_each(|step| graph.apply(step));

        Some(graph)
    }

    /// The latest graph or, where the allocator has built none, the graph of the whole values,
    /// with the colours that they have so far. Missing if that is too large to build.
    pub fn interference(self) -> Option<GraphView<'a>> {
        self.graph().or_else(|| {
            let mut graph = GraphView::new(self.replay.at(0), self.replay.whole_graph()?, 0)?;
            for node in graph.present().collect::<Vec<_>>() {
                graph.views[node].status = self.status_of(self.piece(node.piece()).value);
            }

            Some(graph)
        })
    }

    /// A split value counts as spilled if any piece is, and else has its first piece's colour.
    fn status_of(self, value: Value) -> NodeStatus {
        let mut places = self.pieces_of(value).map(|(_, piece)| piece.place).peekable();
        let first = places.peek().and_then(|place| place.reg());
        match places.any(|place| place == Place::Memory) {
            true => NodeStatus::Spilled,
            false => first.map_or(NodeStatus::Present, NodeStatus::Coloured),
        }
    }
}

impl Replay {
    pub fn algorithm(&self) -> Algorithm {
        self.trace().options.allocator
    }
}

impl GraphView<'_> {
    /// The node that `node` is now part of.
    pub fn representative(&self, mut node: Node) -> Node {
        while let NodeStatus::MergedInto(kept) = self[node].status {
            node = kept;
        }
        node
    }

    /// The node and all that was merged into it.
    pub fn members(&self, node: Node) -> impl Iterator<Item = Node> {
        [node].into_iter().chain(self[node].members.iter().copied())
    }

    /// The indices of its edges and its members'. A node that is merged into another has none.
    pub fn edges_at(&self, node: Node) -> impl Iterator<Item = usize> {
        let members = self.members(node).filter(move |_| self.representative(node) == node);
        members.flat_map(|member| self.adjacency.at(member)).map(|&index| index as usize)
    }

    /// Its neighbours, whether or not they are still in the graph.
    pub fn neighbours(&self, node: Node) -> impl Iterator<Item = Node> {
        self.neighbours_where(node, |_| true)
    }

    fn neighbours_where(
        &self,
        node: Node,
        is_wanted: impl Fn(Node) -> bool,
    ) -> impl Iterator<Item = Node> {
        let mut seen = Vec::new();
        // Only merging can make two edges one.
        let mut is_new = move |other: Node| {
            if self[node].members.is_empty() && self[other].members.is_empty() {
                return true;
            }
            seen.resize(self.views.len().div_ceil(32), 0_u32);
            let (word, bit) = (&mut seen[other.index() / 32], 1 << (other.index() % 32));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        let ends = self.members(node).filter(move |_| self.representative(node) == node);
        let others = ends.flat_map(|end| self.adjacency.others(end, self.edges));
        others
            .map(|other| self.representative(other))
            .filter(move |&it| is_wanted(it) && is_new(it))
    }

    /// How many edges it has, before merging makes any of them one.
    pub fn edge_count(&self, node: Node) -> usize {
        self.members(node).map(|member| self.adjacency.at(member).len()).sum()
    }

    pub fn moves_of(&self, node: Node) -> impl Iterator<Item = MoveId> {
        self.members(node).flat_map(|member| self.moves_of[member].iter().copied())
    }

    pub fn open_moves_of(&self, node: Node) -> impl Iterator<Item = MoveId> {
        self.moves_of(node).filter(|&id| self.move_status(id) == MoveStatus::Open)
    }

    pub fn move_ids(&self) -> impl Iterator<Item = MoveId> + use<> {
        self.move_statuses.ids()
    }

    pub fn move_status(&self, id: MoveId) -> MoveStatus {
        self.move_statuses[id]
    }

    /// The nodes that a move's destination and source are now part of.
    pub fn ends(&self, id: MoveId) -> [Node; 2] {
        let GraphMove { to, from, .. } = self.moves[id.index()];
        [to, from].map(|end| self.representative(end))
    }

    pub fn present(&self) -> impl Iterator<Item = Node> {
        let is_present = |&node: &Node| self[node].status == NodeStatus::Present;
        self.nodes.iter().copied().filter(is_present)
    }

    pub fn colour(&self, node: Node) -> Option<Reg> {
        match self[self.representative(node)].status {
            NodeStatus::Coloured(reg) => Some(reg),
            _ => None,
        }
    }

    /// The K registers that the node's class hands out.
    pub fn colours(&self, node: Node) -> RegSet {
        let class_of_piece =
            || self.built.program().function.values()[self.built.piece(node.piece()).value].class;
        let class = node.reg().map_or_else(class_of_piece, Reg::class);
        self.built.replay.trace().machine.allocatable.of_class(class)
    }

    /// Its neighbours that are still in the graph, counting registers that it could be given.
    fn rivals(&self, node: Node) -> impl Iterator<Item = Node> {
        let colours = self.colours(node);
        self.neighbours_where(node, move |other| match other.reg() {
            Some(reg) => colours.contains(reg),
            None => self[other].status == NodeStatus::Present,
        })
    }

    pub fn degree(&self, node: Node) -> usize {
        self.rivals(node).count()
    }

    pub fn is_significant(&self, node: Node) -> bool {
        let k = self.colours(node).len();
        self.edge_count(node) >= k && self.rivals(node).take(k).count() == k
    }

    pub(crate) fn work_lists(&self) -> &WorkLists {
        self.work_lists.get_or_init(|| {
            let (spill, low): (Vec<_>, Vec<_>) =
                self.present().partition(|&node| self.is_significant(node));
            let (simplify, freeze) =
                low.into_iter().partition(|&node| self.open_moves_of(node).next().is_none());
            WorkLists { simplify, freeze, spill }
        })
    }

    /// The colours that its neighbours have.
    pub fn saturation(&self, node: Node) -> RegSet {
        self.neighbours(node).filter_map(|other| self.colour(other)).collect()
    }
}

impl std::ops::Index<Node> for GraphView<'_> {
    type Output = NodeView;

    fn index(&self, node: Node) -> &NodeView {
        &self.views[node]
    }
}
