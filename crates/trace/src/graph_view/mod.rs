//! The interference graph at a step: its round's `Build`, with the steps since then applied.

mod built;
mod scores;
mod steps;
mod words;

pub(crate) use built::Adjacency;
pub use built::GraphBuilder;
use built::NodeSet;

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
    /// A whole value that has a register for only a part of its life.
    Split,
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
    /// For each node, the one that stands for it in the graph, unless that has been removed.
    standing: OnceCell<Vec<Option<Node>>>,
    work_lists: OnceCell<WorkLists>,
}

impl<'a> State<'a> {
    pub fn colouring(self) -> Option<&'a ColouringStep> {
        if let Decision::Colouring(step) = self.decision()? { Some(step) } else { None }
    }

    /// A move of the latest graph.
    pub(crate) fn graph_move(self, id: MoveId) -> Option<GraphMove> {
        let &built = self.replay.rounds().iter().rfind(|&&step| step <= self.step)?;
        let ColouringStep::Build { moves, .. } = self.replay.at(built).colouring()? else {
            return None;
        };
        moves.get(id.index()).copied()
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
            // The local allocator has yet to come to the instruction that takes such a register.
            for reg in graph.nodes.iter().map_while(|node| node.reg()).collect::<Vec<_>>() {
                let joined = graph.neighbours(Node::of_reg(reg));
                for node in joined.filter(|&it| graph.colour(it) == Some(reg)).collect::<Vec<_>>() {
                    graph.views[node].status = NodeStatus::Split;
                }
            }

            Some(graph)
        })
    }

    /// A value has a colour only if it keeps one register all its life, since a neighbour may have
    /// the same one at another time.
    fn status_of(self, value: Value) -> NodeStatus {
        let places = || self.pieces_of(value).map(|(_, piece)| piece.place);
        match places().find_map(Place::reg) {
            Some(reg) if places().all(|place| place == Place::Reg(reg)) => {
                NodeStatus::Coloured(reg)
            }
            Some(_) => NodeStatus::Split,
            None if places().any(|place| place == Place::Memory) => NodeStatus::Spilled,
            None => NodeStatus::Present,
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
        let mut seen = NodeSet::new(self.views.len());
        let ends = self.edges_at(node).map(|index| &self.edges[index]).map(move |edge| {
            let one = self.representative(edge.0);
            if one == node { self.representative(edge.1) } else { one }
        });
        // Merging makes several edges one.
        ends.filter(move |&other| seen.insert(other))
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
    pub fn degree(&self, node: Node) -> usize {
        self.degree_up_to(node, usize::MAX)
    }

    pub fn is_significant(&self, node: Node) -> bool {
        let k = self.colours(node).len();
        self.degree_up_to(node, k) >= k
    }

    /// The work lists ask this of every node at each step, so it is written for speed.
    fn degree_up_to(&self, node: Node, most: usize) -> usize {
        let is_in = |it: &Node| it.reg().is_some() || self[*it].status == NodeStatus::Present;
        let standing = || self.views.ids().map(|it| Some(self.representative(it)).filter(is_in));
        let standing: &[_] = self.standing.get_or_init(|| standing().collect());
        let (colours, mut seen, mut degree) = (self.colours(node), NodeSet::new(standing.len()), 0);
        for member in self.members(node).filter(|_| self.representative(node) == node) {
            for &index in self.adjacency.at(member) {
                let Interference(one, other, _) = self.edges[index as usize];
                let far = if one.0 == member.0 { other.0 } else { one.0 };
                let Some(far) = standing[far as usize] else { continue };
                let counts = far.reg().is_none_or(|reg| colours.contains(reg)) && seen.insert(far);
                degree += usize::from(counts);
                if degree >= most {
                    return degree;
                }
            }
        }
        degree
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
}

impl std::ops::Index<Node> for GraphView<'_> {
    type Output = NodeView;

    fn index(&self, node: Node) -> &NodeView {
        &self.views[node]
    }
}
