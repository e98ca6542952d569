//! The steps of the local, Poletto and colouring allocators.

use super::Validator;
use regscope_core::{
    ColouringStep, GraphMove, GraphNode, Held, Id, Interference, LocalAction, LocalStep, Node,
    PolettoStep, Score, Selection, Verdict,
};

pub(super) struct KnownGraph {
    /// By node.
    is_listed: Vec<bool>,
    moves: usize,
}

impl KnownGraph {
    fn lists(&self, node: Node) -> bool {
        self.is_listed.get(node.index()) == Some(&true)
    }

    fn has(&self, node: Node) -> bool {
        node.reg().is_some() || self.lists(node)
    }

    fn step(&self, step: &ColouringStep) -> bool {
        match step {
            ColouringStep::Build { .. } => true,
            ColouringStep::Simplify { node, .. } | ColouringStep::Freeze { node } => {
                self.lists(*node)
            }
            ColouringStep::Coalesce { tested, kept, gone, verdict } => {
                let named = match verdict {
                    Verdict::Briggs { significant, .. } => significant.as_slice(),
                    Verdict::George { obstacle } => obstacle.as_slice(),
                    Verdict::Redundant | Verdict::Constrained => &[],
                };
                tested.index() < self.moves
                    && [kept, gone].into_iter().chain(named).all(|&n| self.has(n))
            }
            ColouringStep::PotentialSpill { node, candidates }
            | ColouringStep::Order { node, candidates } => {
                self.lists(*node) && candidates.iter().all(|&Score { node, .. }| self.lists(node))
            }
            ColouringStep::Select { node, selection, .. } => {
                self.lists(*node)
                    && match selection {
                        Selection::Biased(_, id) => id.index() < self.moves,
                        Selection::Seize(_, holders) => holders.iter().all(|&n| self.lists(n)),
                        Selection::Free(_) | Selection::Spill => true,
                    }
            }
        }
    }
}

impl Validator<'_> {
    pub(super) fn colouring(&mut self, step: &ColouringStep) -> bool {
        if let ColouringStep::Build { nodes, edges, moves, .. } = step {
            self.graph = self.graph(nodes, edges, moves);
        }
        self.graph.as_ref().is_some_and(|graph| graph.step(step))
    }

    fn graph(
        &self,
        nodes: &[GraphNode],
        edges: &[Interference],
        moves: &[GraphMove],
    ) -> Option<KnownGraph> {
        let exists = |it: &GraphNode| it.node.reg().is_none() && self.piece(it.node.piece());
        if !nodes.is_sorted_by(|a, b| a.node < b.node) || !nodes.iter().all(exists) {
            return None;
        }
        let mut is_listed = vec![false; nodes.last().map_or(0, |it| it.node.index() + 1)];
        nodes.iter().for_each(|it| is_listed[it.node.index()] = true);
        let graph = KnownGraph { is_listed, moves: moves.len() };
        let insts = self.trace.function.insts().len();
        let is_whole = edges
            .iter()
            .all(|&Interference(a, b, inst)| graph.has(a) && graph.has(b) && inst.index() < insts)
            && moves
                .iter()
                .all(|it| graph.has(it.to) && graph.has(it.from) && self.point(it.point));
        is_whole.then_some(graph)
    }

    pub(super) fn poletto(&self, step: &PolettoStep) -> bool {
        let PolettoStep::Scan { value, expired, active, .. } = step else { return true };
        let active = active.iter().map(|(_, value)| value);
        expired.iter().chain(active).chain([value]).all(|&value| self.value(value))
    }

    pub(super) fn local(&self, LocalStep { at, action, file }: &LocalStep) -> bool {
        let exist = |held: &[Held]| held.iter().all(|held| self.value(held.value));
        let action = match action {
            LocalAction::Pin { value, candidates, .. } => {
                self.value(*value) && candidates.iter().all(|&(value, _)| self.value(value))
            }
            LocalAction::Grant(grant) => self.value(grant.value) && exist(grant.victim.as_slice()),
            LocalAction::StartInMemory(values) => values.iter().all(|&value| self.value(value)),
            LocalAction::Release(held)
            | LocalAction::Claim(held)
            | LocalAction::WriteBack { held, .. } => exist(held),
        };
        action && exist(file) && at.inst().index() < self.trace.function.insts().len()
    }
}
