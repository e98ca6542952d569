//! The interference graph at a step: its round's `Build`, with the steps since then applied.

use crate::text::say;
use crate::{Replay, State, Text};
use regscope_core::{
    Algorithm, Allocator, ColouringStep, Decision, GraphMove, Groups, Id, IndexVec, Interference,
    MoveId, Node, Place, Point, Recorder, Reg, RegSet, Selection, Value, Verdict,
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

impl<'a> GraphView<'a> {
    fn new(built: State<'a>, build: &'a ColouringStep) -> Option<Self> {
        let ColouringStep::Build { round, nodes, edges, moves } = build else { return None };
        let size = nodes.iter().map(|listed| listed.node.index() + 1).fold(Reg::COUNT, usize::max);
        let mut views = IndexVec::filled(size, NodeView::default());
        for listed in nodes {
            (views[listed.node].cost, views[listed.node].is_temporary) =
                (listed.cost, listed.is_temporary);
        }
        let ends = moves.iter().flat_map(|moved| [moved.to, moved.from]);
        let all_ends = edges.iter().flat_map(|edge| [edge.0, edge.1]).chain(ends.clone());
        let registers: RegSet = all_ends.filter_map(Node::reg).collect();
        registers
            .iter()
            .for_each(|reg| views[Node::of_reg(reg)].status = NodeStatus::Coloured(reg));
        let coalesces = built.replay.algorithm() == Algorithm::Iterated;
        let status = |moved: &GraphMove| {
            let is_open =
                coalesces && !views[moved.to].is_temporary && !views[moved.from].is_temporary;
            if is_open { MoveStatus::Open } else { MoveStatus::Closed }
        };
        Some(Self {
            built,
            round: *round,
            nodes: registers
                .iter()
                .map(Node::of_reg)
                .chain(nodes.iter().map(|it| it.node))
                .collect(),
            edges,
            moves,
            waiting: VecDeque::new(),
            move_statuses: moves.iter().map(status).collect(),
            moves_of: Groups::collect(
                size,
                ends.enumerate().map(|(n, end)| (end, MoveId::new(n / 2))),
            ),
            neighbours: Groups::default(),
            views,
        })
    }

    fn apply(&mut self, step: &ColouringStep) {
        match *step {
            ColouringStep::Build { .. } => {}
            ColouringStep::Simplify { node, .. } | ColouringStep::PotentialSpill { node, .. } => {
                self.freeze(node);
                self.set_status(node, NodeStatus::Waiting);
                self.views[node].is_potential_spill =
                    matches!(step, ColouringStep::PotentialSpill { .. });
                self.waiting.push_front(node);
            }
            ColouringStep::Coalesce { tested, kept, gone, ref verdict } => {
                if verdict.merges() || *verdict == Verdict::Redundant {
                    self.move_statuses[tested] = MoveStatus::Coalesced;
                    self.merge(self.representative(kept), self.representative(gone));
                } else if !verdict.postpones() {
                    self.move_statuses[tested] = MoveStatus::Closed;
                }
            }
            ColouringStep::Freeze { node } => self.freeze(node),
            ColouringStep::Order { node, .. } => {
                self.set_status(node, NodeStatus::Waiting);
                self.waiting.push_back(node);
            }
            ColouringStep::Select { node, ref selection, .. } => {
                self.waiting.pop_front();
                self.set_status(
                    node,
                    selection.reg().map_or(NodeStatus::Spilled, NodeStatus::Coloured),
                );
                if let Selection::Seize(_, holders) = selection {
                    holders.iter().for_each(|&holder| self.dispossess(holder));
                }
            }
        }
    }

    fn set_status(&mut self, node: Node, status: NodeStatus) {
        if !matches!(self[node].status, NodeStatus::MergedInto(_)) {
            self.views[node].status = status;
        }
    }

    fn dispossess(&mut self, holder: Node) {
        if self[holder].is_temporary {
            self.set_status(holder, NodeStatus::Waiting);
            self.waiting.push_front(holder);
        } else {
            self.set_status(holder, NodeStatus::Spilled);
        }
    }

    fn merge(&mut self, kept: Node, gone: Node) {
        if kept != gone {
            let absorbed = &mut self.views[gone];
            absorbed.status = NodeStatus::MergedInto(kept);
            let (members, cost) = (std::mem::take(&mut absorbed.members), absorbed.cost);
            let view = &mut self.views[kept];
            view.members.extend([gone].into_iter().chain(members));
            view.cost = [view.cost, cost].into_iter().flatten().reduce(u64::saturating_add);
        }
    }

    fn freeze(&mut self, node: Node) {
        for id in self.open_moves_of(node).collect::<Vec<_>>() {
            self.move_statuses[id] = MoveStatus::Closed;
        }
    }

    fn join_neighbours(&mut self) {
        let ends = |edge: &Interference| [edge.0, edge.1].map(|end| self.representative(end));
        let mut pairs: Vec<_> =
            self.edges.iter().map(ends).flat_map(|[a, b]| [(a, b), (b, a)]).collect();
        if self.move_statuses.contains(&MoveStatus::Coalesced) {
            pairs.sort_unstable();
            pairs.dedup();
        }
        self.neighbours = Groups::collect(self.views.len(), pairs);
    }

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

    /// "move at 8 (b = a)", or "move on the edge a → b".
    pub fn move_text(&self, id: MoveId) -> Text {
        let program = self.built.program();
        match self.moves[id.index()].point {
            Point::Before(inst) => {
                say!("move at {} ({})", inst.before(), program.line(inst).as_code())
            }
            edge => say!("move {}", program.point(edge)),
        }
    }

    /// Why two nodes interfere.
    pub fn edge_text(&self, &Interference(written, live, inst): &Interference) -> Text {
        let line = self.built.rewritten(inst).into_iter().find(|line| line.added_at.is_none());
        let line = line.map(|line| line.text.as_code()).unwrap_or_default();
        let verb = match written.reg() {
            Some(_) => "takes",
            None if self[written].is_temporary => "needs a register for",
            None => "writes",
        };
        say!(
            "{} ({}) {} {} while {} is live.",
            inst.before(),
            line,
            verb,
            self.own_name(written),
            self.own_name(live)
        )
    }

    /// The name of a node by itself.
    pub fn own_name(&self, node: Node) -> Text {
        let of_piece = || self.built.piece_name(node.piece());
        node.reg().map_or_else(of_piece, |reg| self.built.program().reg(reg))
    }

    /// `a&e` for a merged node, and `a&b&c&+4` for one with many members.
    pub fn name(&self, node: Node) -> Text {
        const SHOWN: usize = 4;
        let count = self[node].members.len() + 1;
        let shown = if count > SHOWN { SHOWN - 1 } else { count };
        let names = self.members(node).take(shown).map(|member| self.own_name(member));
        Text::join(names.chain((shown < count).then(|| format!("+{}", count - shown).into())), "&")
    }
}

impl std::ops::Index<Node> for GraphView<'_> {
    type Output = NodeView;

    fn index(&self, node: Node) -> &NodeView {
        &self.views[node]
    }
}
