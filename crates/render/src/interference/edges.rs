//! Interference as solid lines, and moves as dotted ones.

use regscope_core::{ColouringStep, Node};
use regscope_trace::MoveStatus;

use super::Painter;
use crate::Paint;

/// A move bends this much more than an edge, so that both show between the same nodes.
const MOVE_BEND: f32 = 16.0;

impl Painter<'_> {
    /// The places of the nodes that `ends` are now part of, lower first, if both are shown.
    /// Around a hub, only its own edges are.
    fn shown_ends(&self, ends: [Node; 2]) -> Option<[usize; 2]> {
        let [one, other] = ends.map(|end| self.layout.index_of(self.graph.representative(end)));
        let hub = self.layout.hub.and_then(|hub| self.layout.index_of(hub));
        let is_drawn =
            |&[one, other]: &[usize; 2]| one != other && hub.is_none_or(|hub| hub == other);
        Some([one.min(other)?, one.max(other)?]).filter(is_drawn)
    }

    pub(super) fn edges(&mut self, selected: Option<usize>) {
        let count = self.layout.places.len();
        // Merging makes several edges one. The selected, or else the first, speaks for them.
        let mut between = vec![None; count * count];
        let shown = self.layout.places.iter().map(|&(node, _)| node);
        let hub = self.layout.hub;
        let shown = shown.filter(|&node| hub.is_none_or(|hub| hub == node));
        for index in shown.flat_map(|node| self.graph.edges_at(node)) {
            let edge = self.graph.edges[index];
            let Some([one, other]) = self.shown_ends([edge.0, edge.1]) else { continue };
            let shown = &mut between[one * count + other];
            let rank = |index| (selected != Some(index), index);
            if shown.is_none_or(|(speaker, _)| rank(index) < rank(speaker)) {
                *shown = Some((index, [one, other]));
            }
        }
        for on_top in [false, true] {
            for &(index, ends) in between.iter().flatten() {
                let nodes = ends.map(|end| self.layout.places[end].0);
                let is_current = nodes.iter().any(|&node| Some(node) == self.current);
                let is_out =
                    |&node: &Node| self.graph.is_removed(node) && Some(node) != self.current;
                let (paint, width) = match () {
                    _ if selected == Some(index) => (Paint::Accent, 3.5),
                    _ if nodes.iter().any(is_out) => (Paint::Rule, 1.0),
                    _ if is_current => (Paint::Ink, 2.0),
                    _ => (Paint::Muted, 1.2),
                };
                if on_top == (paint != Paint::Rule) {
                    let why = self.graph.edge_text(&self.graph.edges[index]).to_string();
                    let line = self.scene.path(self.layout.chord(ends, 0.0)).stroke(paint, width);
                    line.tooltip(why).edge = Some(index as u32);
                }
            }
        }
    }

    pub(super) fn moves(&mut self) {
        let tested = match self.state.colouring() {
            Some(&ColouringStep::Coalesce { tested, .. }) => Some(tested),
            _ => None,
        };
        let coalesces = self.state.replay.algorithm() == regscope_core::Algorithm::Iterated;
        let mut drawn = Vec::new();
        for id in tested.into_iter().chain(self.graph.move_ids()) {
            let Some(ends) = self.shown_ends(self.graph.ends(id)) else { continue };
            if drawn.contains(&ends) {
                continue;
            }
            drawn.push(ends);
            let [to, from] = self.graph.ends(id).map(|end| self.graph.colour(end));
            let is_given_up = coalesces && self.graph.move_status(id) == MoveStatus::Closed;
            let (paint, fate) = match to.zip(from) {
                Some((to, from)) if to == from => (Paint::Good, ", which vanishes"),
                Some(_) => (Paint::Cost, ", which stays"),
                None if is_given_up => (Paint::Faint, ", which will not be coalesced"),
                None => (Paint::Hint, ""),
            };
            let width = if tested == Some(id) { 3.0 } else { 1.6 };
            let line = self.scene.path(self.layout.chord(ends, MOVE_BEND)).dashed(paint, width);
            line.tooltip(format!("A {}{fate}", self.graph.move_text(id)));
        }
    }
}
