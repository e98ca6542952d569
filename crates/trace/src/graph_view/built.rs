//! A graph as it was built, indexed once for all the steps that work on it.

use crate::Replay;
use regscope_core::{
    Algorithm, Allocator, ColouringStep, Decision, Id, Interference, Node, Recorder,
};

/// The edges at each node, by their indices.
#[derive(Clone, Debug)]
pub(crate) struct Adjacency {
    starts: Vec<u32>,
    edges: Vec<u32>,
}

impl Adjacency {
    pub(super) fn new(nodes: usize, all: &[Interference]) -> Self {
        let mut starts = vec![0; nodes + 1];
        for &Interference(one, other, _) in all {
            starts[one.index()] += 1;
            starts[other.index()] += 1;
        }
        (1..=nodes).for_each(|node| starts[node] += starts[node - 1]);
        let mut edges = vec![0; 2 * all.len()];
        for index in (0..all.len()).rev() {
            let mut prepend = |end: Node| {
                starts[end.index()] -= 1;
                edges[starts[end.index()] as usize] = index as u32;
            };
            prepend(all[index].0);
            prepend(all[index].1);
        }
        Self { starts, edges }
    }

    pub(super) fn at(&self, node: Node) -> &[u32] {
        &self.edges[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}

pub(super) struct NodeSet(Vec<u32>);

impl NodeSet {
    pub fn new(nodes: usize) -> Self {
        Self(vec![0; nodes.div_ceil(32)])
    }

    /// Gives whether it is new.
    pub fn insert(&mut self, node: Node) -> bool {
        let (word, bit) = (&mut self.0[node.index() / 32], 1 << (node.index() % 32));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

/// Builds the graph that a colourer would begin with, a little at a time, and leaves it in the
/// replay.
pub struct GraphBuilder<'a> {
    replay: &'a Replay,
    allocator: Allocator,
}

impl Replay {
    /// Whether [`crate::State::interference`] has to build a graph first.
    pub fn lacks_graph(&self) -> bool {
        self.rounds().is_empty() && self.whole_graph.get().is_none()
    }

    pub fn graph_builder(&self) -> GraphBuilder<'_> {
        let (trace, mut allocator) = (self.trace(), Allocator::default());
        allocator.start_with(trace.machine, Algorithm::ChaitinBriggs, trace.options.settings);
        GraphBuilder { replay: self, allocator }
    }

    /// The graph of the whole values, unless it is too large.
    pub(super) fn whole_graph(&self) -> Option<&ColouringStep> {
        if let Some(&first) = self.rounds().first() {
            return self.at(first).colouring();
        }
        let mut builder = self.graph_builder();
        while builder.work() {}
        self.whole_graph.get()?.as_ref()
    }
}

impl GraphBuilder<'_> {
    /// Gives `false` once the graph is built, or is known to be too large.
    pub fn work(&mut self) -> bool {
        if !self.replay.lacks_graph() {
            return false;
        }
        let mut recorder = Recorder::default();
        let outcome = self.allocator.work(&self.replay.trace().function, None, &mut recorder);
        let graph = match recorder.events.pop().map(|event| event.decision) {
            Some(Decision::Colouring(build)) => Some(*build),
            _ if matches!(outcome, Ok(true)) => return true,
            _ => None,
        };
        self.replay.whole_graph.get_or_init(|| graph);
        false
    }
}
