//! Gives each box its layer and its place across the page.

use super::Edge;
use crate::geometry::{Rect, rank};

/// Between boxes side by side: room for an edge to pass.
const GAP: f32 = 40.0;

pub struct Layers {
    /// Each box's layer.
    pub of: Vec<usize>,
    /// Each layer's boxes, from left to right.
    pub rows: Vec<Vec<usize>>,
}

/// Sets each box's `x`, as nearly under its predecessors as its neighbours allow.
pub fn across(boxes: &mut [Rect], edges: &[Edge]) -> Layers {
    let mut predecessors = vec![Vec::new(); boxes.len()];
    for edge in edges.iter().filter(|edge| !edge.is_back()) {
        predecessors[edge.to].push(edge.from);
    }
    let of = assign_layers(&predecessors, edges);
    let mut rows = vec![Vec::new(); of.iter().max().map_or(0, |last| last + 1)];
    for (block, &layer) in of.iter().enumerate() {
        rows[layer].push(block);
    }
    let mut wanted = vec![0.0; boxes.len()];
    for row in &mut rows {
        for &block in row.iter() {
            let centres = predecessors[block].iter().map(|&above| boxes[above].centre().x);
            wanted[block] = centres.sum::<f32>() / predecessors[block].len().max(1) as f32;
        }
        row.sort_by_cached_key(|&block| rank(wanted[block]));
        spread(row, &wanted, boxes);
    }
    Layers { of, rows }
}

/// Puts each block below its predecessors, and below the whole of any loop that it leaves.
fn assign_layers(predecessors: &[Vec<usize>], edges: &[Edge]) -> Vec<usize> {
    let mut last_latch = vec![None; predecessors.len()];
    for edge in edges.iter().filter(|edge| edge.is_back()) {
        last_latch[edge.to] = last_latch[edge.to].max(Some(edge.from));
    }
    let mut loop_ending_at = vec![None; predecessors.len()];
    for (header, latch) in last_latch.iter().enumerate() {
        if let Some(latch) = *latch {
            loop_ending_at[latch].get_or_insert(header);
        }
    }
    // For each block, the layer that its remaining successors must lie below.
    let mut floor: Vec<usize> = Vec::new();
    let mut layers = Vec::new();
    for (block, above) in predecessors.iter().enumerate() {
        let layer = above.iter().map(|&other| floor[other] + 1).max().unwrap_or(0);
        layers.push(layer);
        floor.push(layer);
        if let Some(header) = loop_ending_at[block] {
            let lowest = floor[header..].iter().copied().fold(layer, usize::max);
            floor[header..].fill(lowest);
        }
    }
    layers
}

/// Boxes that touch, and so move as one.
struct Cluster {
    count: usize,
    width: f32,
    /// The sum of where each member would like the cluster's left edge to be.
    pull: f32,
}

impl Cluster {
    fn left(&self) -> f32 {
        self.pull / self.count as f32
    }
}

/// Centres each box of `row` where it is `wanted`. Boxes that collide share the displacement.
fn spread(row: &[usize], wanted: &[f32], boxes: &mut [Rect]) {
    let mut clusters: Vec<Cluster> = Vec::new();
    for &block in row {
        let width = boxes[block].width;
        let mut new = Cluster { count: 1, width: width + GAP, pull: wanted[block] - width / 2.0 };
        while let Some(old) = clusters.pop_if(|old| old.left() + old.width > new.left()) {
            new = Cluster {
                count: old.count + new.count,
                width: old.width + new.width,
                pull: old.pull + new.pull - old.width * new.count as f32,
            };
        }
        clusters.push(new);
    }
    let mut row = row.iter();
    for cluster in clusters {
        let mut x = cluster.left();
        for &block in row.by_ref().take(cluster.count) {
            boxes[block].x = x;
            x += boxes[block].width + GAP;
        }
    }
}
