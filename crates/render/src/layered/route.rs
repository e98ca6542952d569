//! Routes edges between boxes that have their `x`, and gives the boxes their `y`.
//!
//! Edges run across only in the channel above or below a layer, each on a track. An edge that
//! passes a layer joins a trunk: a straight line, clear of every box, shared by the edges that go
//! the same way to the same block.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Edge;
use super::place::Layers;
use crate::geometry::{Point, Rect, rank};

/// Between an edge and a box that it passes.
const CLEARANCE: f32 = 16.0;
/// Between parallel edges.
const PITCH: f32 = 10.0;
/// Above a channel's first track, and below its last, where the arrowheads are.
const CHANNEL_TOP: f32 = 14.0;
const CHANNEL_BOTTOM: f32 = 20.0;

/// The edges that end in one arrowhead: their target, and whether they are back edges.
type Bundle = (usize, bool);

fn bundle(edge: Edge) -> Bundle {
    (edge.to, edge.is_back())
}

pub fn down(boxes: &mut [Rect], edges: &[Edge], layers: &Layers) -> Vec<Vec<Point>> {
    let trunks = place_trunks(boxes, edges, layers);
    let mut columns: Vec<Vec<f32>> = edges
        .iter()
        .map(|&edge| {
            let target = boxes[edge.to];
            let entry = if edge.is_back() { target.x + CLEARANCE } else { target.centre().x };
            let trunk = (!passed_layers(edge, layers).is_empty()).then(|| trunks[&bundle(edge)]);
            trunk.into_iter().chain([entry]).collect()
        })
        .collect();
    add_exits(&mut columns, boxes, edges);

    // Channel n lies above layer n. An edge turns below its source, then above its target.
    let channels_of = |edge: Edge| [layers.of[edge.from] + 1, layers.of[edge.to]];
    let mut channels = vec![Channel::default(); layers.rows.len() + 1];
    for (&edge, columns) in edges.iter().zip(&columns) {
        for (pair, channel) in columns.windows(2).zip(channels_of(edge)) {
            channels[channel].cross(bundle(edge), pair[0], pair[1]);
        }
    }
    let mut y = 0.0;
    for (index, channel) in channels.iter_mut().enumerate() {
        let top = channel.assign_tracks(y);
        y = top;
        for &block in layers.rows.get(index).into_iter().flatten() {
            boxes[block].y = top;
            y = y.max(boxes[block].bottom());
        }
    }

    let route = |(&edge, columns): (&Edge, &Vec<f32>)| {
        let mut corners = vec![Point::new(columns[0], boxes[edge.from].bottom())];
        for (pair, channel) in columns.windows(2).zip(channels_of(edge)) {
            if pair[0] != pair[1] {
                let y = channels[channel].crossings[&bundle(edge)].y;
                corners.extend([Point::new(pair[0], y), Point::new(pair[1], y)]);
            }
        }
        corners.push(Point::new(columns[columns.len() - 1], boxes[edge.to].y));
        corners
    };
    edges.iter().zip(&columns).map(route).collect()
}

/// The layers that an edge runs alongside.
fn passed_layers(edge: Edge, layers: &Layers) -> Range<usize> {
    let (below_source, above_target) = (layers.of[edge.from] + 1, layers.of[edge.to]);
    below_source.min(above_target)..below_source.max(above_target)
}

/// Each trunk's `x`. Short trunks choose first, so that nested loops nest.
fn place_trunks(boxes: &[Rect], edges: &[Edge], layers: &Layers) -> BTreeMap<Bundle, f32> {
    let mut spans: BTreeMap<Bundle, (Range<usize>, usize)> = BTreeMap::new();
    for &edge in edges {
        let passed = passed_layers(edge, layers);
        if !passed.is_empty() {
            let (span, last) = spans.entry(bundle(edge)).or_insert((passed.clone(), edge.from));
            *span = span.start.min(passed.start)..span.end.max(passed.end);
            *last = edge.from.max(*last);
        }
    }
    let mut spans = Vec::from_iter(spans);
    spans.sort_by_cached_key(|(_, (span, _))| span.len());

    let beside = |&block: &usize| (boxes[block].x - CLEARANCE, boxes[block].right() + CLEARANCE);
    let mut taken: Vec<Vec<(f32, f32)>> =
        layers.rows.iter().map(|row| row.iter().map(beside).collect()).collect();
    let place = |((target, is_back), (span, source)): (Bundle, (Range<usize>, usize))| {
        let obstacles = taken[span.clone()].concat();
        let x = if is_back {
            let loop_left = boxes[target..=source].iter().map(|b| b.x).fold(f32::MAX, f32::min);
            free_around(loop_left - CLEARANCE, obstacles).0
        } else {
            let wanted = boxes[target].centre().x;
            let (left, right) = free_around(wanted, obstacles);
            if wanted - left + 2.0 * CLEARANCE < right - wanted { left } else { right }
        };
        taken[span].iter_mut().for_each(|layer| layer.push((x - PITCH, x + PITCH)));
        ((target, is_back), x)
    };
    spans.into_iter().map(place).collect()
}

/// The nearest places at or left of `x`, and at or right of it, that are inside no obstacle.
fn free_around(x: f32, mut obstacles: Vec<(f32, f32)>) -> (f32, f32) {
    obstacles.sort_by_cached_key(|&(left, _)| rank(left));
    obstacles.dedup_by(|next, merged| {
        let overlaps = next.0 < merged.1;
        if overlaps {
            merged.1 = merged.1.max(next.1);
        }
        overlaps
    });
    obstacles.into_iter().find(|&(left, right)| left < x && x < right).unwrap_or((x, x))
}

/// Starts each edge's columns with where it leaves its source: straight on where it can.
fn add_exits(columns: &mut [Vec<f32>], boxes: &[Rect], edges: &[Edge]) {
    let mut order = Vec::from_iter(0..edges.len());
    order.sort_by_cached_key(|&edge| rank(columns[edge][0]));
    order.sort_by_cached_key(|&edge| edges[edge].from);
    for siblings in order.chunk_by(|&a, &b| edges[a].from == edges[b].from) {
        let source = boxes[edges[siblings[0]].from];
        let (first, last) = (source.x + CLEARANCE, source.right() - CLEARANCE);
        let pitch = PITCH.min((last - first) / siblings.len() as f32);
        let mut least = first;
        for (index, &edge) in siblings.iter().enumerate() {
            let most = last - pitch * (siblings.len() - 1 - index) as f32;
            let exit = columns[edge][0].max(least).min(most);
            columns[edge].insert(0, exit);
            least = exit + pitch;
        }
    }
}

#[derive(Clone, Default)]
struct Channel {
    crossings: BTreeMap<Bundle, Crossing>,
}

#[derive(Clone)]
struct Crossing {
    left: f32,
    right: f32,
    y: f32,
}

impl Channel {
    fn cross(&mut self, bundle: Bundle, from: f32, to: f32) {
        if from != to {
            let new = Crossing { left: from, right: from, y: 0.0 };
            let crossing = self.crossings.entry(bundle).or_insert(new);
            crossing.left = crossing.left.min(from).min(to);
            crossing.right = crossing.right.max(from).max(to);
        }
    }

    /// Gives each crossing the first track with room for it, and returns the channel's bottom.
    fn assign_tracks(&mut self, top: f32) -> f32 {
        let mut crossings = Vec::from_iter(self.crossings.values_mut());
        crossings.sort_by_cached_key(|crossing| rank(crossing.left));
        let mut track_ends: Vec<f32> = vec![f32::MIN];
        for crossing in crossings {
            let free = track_ends.iter().position(|&end| end + PITCH <= crossing.left);
            let track = free.unwrap_or_else(|| {
                track_ends.push(f32::MIN);
                track_ends.len() - 1
            });
            track_ends[track] = crossing.right;
            crossing.y = top + CHANNEL_TOP + PITCH * track as f32;
        }
        top + CHANNEL_TOP + PITCH * (track_ends.len() - 1) as f32 + CHANNEL_BOTTOM
    }
}
