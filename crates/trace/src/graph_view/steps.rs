//! Makes a round's graph from its `Build`, and applies the later steps to it.

use super::{Adjacency, GraphView, MoveStatus, NodeStatus, NodeView};
use crate::State;
use regscope_core::{
    Algorithm, ColouringStep, GraphMove, Groups, Id, IndexVec, MoveId, Node, Reg, RegSet,
    Selection, Verdict,
};
use std::collections::VecDeque;

impl<'a> GraphView<'a> {
    /// `index` counts the rounds from 0.
    pub(super) fn new(built: State<'a>, build: &'a ColouringStep, index: usize) -> Option<Self> {
        let ColouringStep::Build { round, nodes, edges, moves } = build else { return None };
        let size = nodes.iter().map(|listed| listed.node.index() + 1).fold(Reg::COUNT, usize::max);
        let mut views = IndexVec::filled(size, NodeView::default());
        for listed in nodes {
            (views[listed.node].cost, views[listed.node].is_temporary) =
                (listed.cost, listed.is_temporary);
        }
        let ends = moves.iter().flat_map(|moved| [moved.to, moved.from]);
        let adjacency = built.replay.adjacency[index].get_or_init(|| Adjacency::new(size, edges));
        let joined = (0..Reg::COUNT).map(Node::new).filter(|&node| !adjacency.at(node).is_empty());
        let registers: RegSet = joined.chain(ends.clone()).filter_map(Node::reg).collect();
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
            adjacency,
            standing: Default::default(),
            work_lists: Default::default(),
            views,
        })
    }

    pub(super) fn apply(&mut self, step: &ColouringStep) {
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
            self.part_from_merged(holder);
            self.set_status(holder, NodeStatus::Spilled);
        }
    }

    /// A temporary spills only the member that is in its way. The others keep their colour.
    fn part_from_merged(&mut self, member: Node) {
        let whole = self.representative(member);
        let status = self[whole].status;
        let mut others: Vec<_> = self.members(whole).filter(|&other| other != member).collect();
        self.views[whole].members.clear();
        self.views[member].status = status;
        if !others.is_empty() {
            let heir = others.remove(0);
            others.iter().for_each(|&it| self.views[it].status = NodeStatus::MergedInto(heir));
            (self.views[heir].status, self.views[heir].members) = (status, others);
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
}
