//! The interference graph at a step: its round's `Build`, with the steps since then applied.

mod steps;
mod words;

use crate::{Replay, State};
use regscope_core::{
    Algorithm, Allocator, ColouringStep, Decision, GraphMove, Groups, Id, IndexVec, Interference,
    MoveId, Node, Place, Recorder, Reg, RegSet, Value,
};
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
    /// Between nodes that are not merged into another.
    neighbours: Groups<Node, Node>,
}

impl<'a> State<'a> {
    pub fn colouring(self) -> Option<&'a ColouringStep> {
        if let Decision::Colouring(step) = self.decision()? { Some(step) } else { None }
    }

    /// The latest graph, if any has been built.
    pub fn graph(self) -> Option<GraphView<'a>> {
        let rounds = self.replay.rounds();
        let &built = rounds[..rounds.partition_point(|&step| step <= self.step)].last()?;
        let mut graph = GraphView::new(self.replay.at(built), self.replay.at(built).colouring()?)?;
        let since = (built + 1..=self.step).filter_map(|step| self.replay.at(step).colouring());
        since.for_each(|step| graph.apply(step));
        graph.join_neighbours();
        Some(graph)
    }

    /// The latest graph or, where the allocator has built none, the graph of the whole values,
    /// with the colours that they have so far. Missing if that is too large to build.
    pub fn interference(self) -> Option<GraphView<'a>> {
        self.graph().or_else(|| {
            let mut graph = GraphView::new(self.replay.at(0), self.replay.whole_graph()?)?;
            for node in graph.present().collect::<Vec<_>>() {
                graph.views[node].status = self.status_of(self.piece(node.piece()).value);
            }
            graph.join_neighbours();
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

    /// The graph that a colourer would begin with. It is built when it is first asked for.
    fn whole_graph(&self) -> Option<&ColouringStep> {
        let build = || {
            let (trace, mut allocator) = (self.trace(), Allocator::default());
            let mut recorder = Recorder::default();
            allocator.start_with(trace.machine, Algorithm::ChaitinBriggs, trace.options.settings);
            while allocator.step(&trace.function, None, &mut recorder).ok()? {
                if let Decision::Colouring(step) = recorder.events.pop()?.decision {
                    return Some(*step);
                }
            }
            None
        };
        self.whole_graph.get_or_init(build).as_ref()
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

    /// Its neighbours, whether or not they are still in the graph.
    pub fn neighbours(&self, node: Node) -> &[Node] {
        &self.neighbours[node]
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
    pub fn degree(&self, node: Node) -> usize {
        let colours = self.colours(node);
        let counts = |other: &&Node| match other.reg() {
            Some(reg) => colours.contains(reg),
            None => self[**other].status == NodeStatus::Present,
        };
        self.neighbours(node).iter().filter(counts).count()
    }

    pub fn is_significant(&self, node: Node) -> bool {
        self.degree(node) >= self.colours(node).len()
    }

    /// The colours that its neighbours have.
    pub fn saturation(&self, node: Node) -> RegSet {
        self.neighbours(node).iter().filter_map(|&other| self.colour(other)).collect()
    }
}

impl std::ops::Index<Node> for GraphView<'_> {
    type Output = NodeView;

    fn index(&self, node: Node) -> &NodeView {
        &self.views[node]
    }
}
