//! Answers coalescing's questions about a node's neighbours, without walking all of them each time.
//!
//! A variable with thousands of phis becomes one node with thousands of neighbours, and each of its
//! moves is tested, often many times. So a node whose long list has been walked often enough gets
//! an index. Both ways give the same answers, in the same order.

use super::graph::Graph;
use crate::Node;
use std::collections::BTreeMap;

/// An index costs about as much to make and keep as this many walks.
const WALKS_BEFORE_INDEXING: u32 = 32;
const SHORTEST_INDEXED: usize = 32;

/// The neighbours that are still in the graph, each with its place in the node's list.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    places: BTreeMap<Node, u32>,
    significant: BTreeMap<u32, Node>,
}

impl Graph {
    /// The neighbours that are still in the graph, apart from registers, in any order.
    pub fn adjacent(&self, node: Node) -> impl Iterator<Item = Node> {
        let indexed = self[node].index.iter().flat_map(|index| index.places.keys().copied());
        indexed.chain(self.unindexed(node))
    }

    /// Those of significant degree, in the order that their edges were made.
    pub fn significant(&self, node: Node) -> impl Iterator<Item = Node> {
        let indexed = self[node].index.iter().flat_map(|index| index.significant.values().copied());
        indexed.chain(self.unindexed(node).filter(|&other| self[other].is_significant()))
    }

    fn unindexed(&self, node: Node) -> impl Iterator<Item = Node> {
        let list = if self[node].index.is_none() { &self[node].neighbours[..] } else { &[] };
        list.iter().copied().filter(|&other| self[other].is_present)
    }

    /// Makes `node` the one that [`Self::is_adjacent`] can answer for.
    pub fn examine(&mut self, node: Node) {
        self.count_walk(node);
        if self[node].index.is_none() {
            self.mark_neighbours(node);
        }
    }

    pub fn is_adjacent(&self, examined: Node, other: Node) -> bool {
        match &self[examined].index {
            Some(index) => index.places.contains_key(&other),
            None => self.is_marked(other),
        }
    }

    pub fn count_walk(&mut self, node: Node) {
        let vertex = &mut self[node];
        vertex.walks = vertex.walks.saturating_add(1);
        let pays =
            vertex.walks > WALKS_BEFORE_INDEXING && vertex.neighbours.len() >= SHORTEST_INDEXED;
        if pays && vertex.index.is_none() {
            let listed = self[node].neighbours.iter().copied().zip(0..);
            let present = listed.filter(|&(other, _)| self[other].is_present);
            let significant = present.clone().filter(|&(other, _)| self[other].is_significant());
            let significant = significant.map(|(other, place)| (place, other)).collect();
            self[node].index = Some(Box::new(Index { places: present.collect(), significant }));
        }
    }

    /// Adds `other` to the node's list. Its degree is the caller's to change.
    pub fn add_neighbour(&mut self, node: Node, other: Node) {
        let vertex = &mut self[node];
        if let Some(index) = &mut vertex.index {
            index.places.insert(other, vertex.neighbours.len() as u32);
        }
        vertex.neighbours.push(other);
        self.reindex(node, other);
    }

    /// Tells the node's neighbours that its degree has risen to K, or fallen below.
    pub fn announce_significance(&mut self, node: Node) {
        for neighbour in Vec::from_iter(self.adjacent(node)) {
            self.reindex(neighbour, node);
        }
    }

    /// Brings up to date what the node's index, if it has one, says of its neighbour.
    pub fn reindex(&mut self, node: Node, neighbour: Node) {
        let (is_present, is_significant) =
            (self[neighbour].is_present, self[neighbour].is_significant());
        let Some(Index { places, significant }) = self[node].index.as_deref_mut() else { return };
        let place =
            if is_present { places.get(&neighbour).copied() } else { places.remove(&neighbour) };
        match place {
            Some(place) if is_present && is_significant => significant.insert(place, neighbour),
            Some(place) => significant.remove(&place),
            None => None,
        };
    }
}
