//! Iterated dominance frontiers, found without ever listing each block's frontier: those lists are
//! quadratic in the depth of nested loops.
//!
//! A join is in the frontier of `b` exactly when an edge leads to it from a block that `b` dominates,
//! and it is no deeper than `b` in the dominator tree. Edges are kept in the preorder of their
//! sources, so those under `b` are one run, and a tree of minimum depths finds the shallow ones.

use std::ops::Range;

use super::dominators::Dominators;
use crate::{BlockId, Function};
use regscope_core::Arrange;

const HIDDEN: u32 = u32::MAX;

pub(super) struct Frontiers<'a> {
    dominators: &'a Dominators,
    /// The target of each edge.
    joins: Vec<BlockId>,
    /// By position in the preorder, the first edge from that block or a later one.
    first_edge: Vec<usize>,
    /// A binary tree in an array, whose leaves are the depths of `joins`.
    least_depth: Vec<u32>,
    /// The edges that no search has needed yet, the deepest last.
    unrevealed: Vec<usize>,
}

impl<'a> Frontiers<'a> {
    pub fn new(function: &Function, dominators: &'a Dominators) -> Frontiers<'a> {
        let (mut joins, mut first_edge) = (Vec::new(), vec![0]);
        for &block in &dominators.preorder {
            let successors = function.block(block).successors.iter();
            joins.extend(
                successors.filter(|next| dominators.depth(**next) <= dominators.depth(block)),
            );
            first_edge.push(joins.len());
        }
        let mut unrevealed: Vec<usize> = (0..joins.len()).collect();
        unrevealed.arrange_by_key(|edge| dominators.depth(joins[*edge]));
        let least_depth = vec![HIDDEN; 2 * joins.len().next_power_of_two()];
        Frontiers { dominators, joins, first_edge, least_depth, unrevealed }
    }

    /// The iterated frontier of `blocks`, kept to what `top` strictly dominates, perhaps with repeats.
    /// `top` dominates all of `blocks`, and is no deeper than it was in the call before.
    pub fn iterated(&mut self, mut blocks: Vec<BlockId>, top: BlockId) -> Vec<BlockId> {
        let dominators = self.dominators;
        while let Some(edge) = self
            .unrevealed
            .pop_if(|edge| dominators.depth(self.joins[*edge]) > dominators.depth(top))
        {
            self.reveal(edge);
        }
        let mut found = Vec::new();
        while let Some(block) = blocks.pop() {
            let subtree = dominators.subtree(block);
            let edges = self.first_edge[subtree.start]..self.first_edge[subtree.end];
            while let Some(edge) = self.find(1, 0..self.leaves(), &edges, dominators.depth(block)) {
                self.set(edge, HIDDEN);
                found.push(edge);
                blocks.push(self.joins[edge]);
            }
        }
        found.iter().for_each(|edge| self.reveal(*edge));
        found.into_iter().map(|edge| self.joins[edge]).collect()
    }

    fn leaves(&self) -> usize {
        self.least_depth.len() / 2
    }

    fn reveal(&mut self, edge: usize) {
        self.set(edge, self.dominators.depth(self.joins[edge]));
    }

    fn set(&mut self, edge: usize, depth: u32) {
        let mut node = self.leaves() + edge;
        self.least_depth[node] = depth;
        while node > 1 {
            node /= 2;
            self.least_depth[node] = self.least_depth[2 * node].min(self.least_depth[2 * node + 1]);
        }
    }

    /// One of `edges` whose join is at most `depth` deep, from among those that `node` covers.
    fn find(
        &self,
        node: usize,
        covered: Range<usize>,
        edges: &Range<usize>,
        depth: u32,
    ) -> Option<usize> {
        if self.least_depth[node] > depth
            || covered.end.min(edges.end) <= covered.start.max(edges.start)
        {
            return None;
        }
        if covered.len() == 1 {
            return Some(covered.start);
        }
        let middle = covered.start.midpoint(covered.end);
        self.find(2 * node, covered.start..middle, edges, depth)
            .or_else(|| self.find(2 * node + 1, middle..covered.end, edges, depth))
    }
}
