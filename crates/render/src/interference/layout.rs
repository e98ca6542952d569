//! Which nodes are shown, and where.

use regscope_core::{Id, Node};
use regscope_trace::{GraphView, NodeStatus};
use std::f32::consts::TAU;

use crate::{Path, Point, Rect};

pub const NODE_RADIUS: f32 = 18.0;
pub const MOST_ON_RING: usize = 26;
/// Fewer stand around a hub, since a large function tends to have long names.
const MOST_AROUND_HUB: usize = 18;
/// Room outside the ring for a wide name and its caption.
const MARGIN: Point = Point::new(62.0, 56.0);
/// A small graph gets a small ring, with about this far between neighbours.
const SPACING: f32 = 170.0;
/// How far inside the ring an edge passes the nodes between its ends.
const CLEARANCE: f32 = 40.0;

pub struct Layout {
    /// In order round the ring, and then the hub if there is one.
    pub places: Vec<(Node, Point)>,
    pub hub: Option<Node>,
    pub left_out: usize,
    centre: Point,
    /// For each node, where it is in `places`.
    index: Vec<Option<u8>>,
}

impl Layout {
    pub fn new(
        graph: &GraphView,
        current: Option<Node>,
        super::Options { shows, most_on_ring, .. }: super::Options,
        area: Rect,
    ) -> Layout {
        let piece = |node: Node| node.reg().is_none().then(|| graph.built.piece(node.piece()));
        let is_wanted = |&node: &Node| piece(node).is_none_or(|piece| shows(piece.value));
        let mut ring: Vec<_> = graph.nodes.iter().copied().filter(is_wanted).collect();
        let (mut hub, mut left_out) = (None, 0);
        if ring.len() > most_on_ring {
            ring.retain(|&node| !matches!(graph[node].status, NodeStatus::MergedInto(_)));
            hub =
                current.or_else(|| ring.iter().copied().max_by_key(|&node| graph.edge_count(node)));
            let all = ring.len();
            ring = hub.map(|hub| neighbourhood(graph, hub, is_wanted)).unwrap_or_default();
            left_out = all.saturating_sub(ring.len() + 1);
        }
        ring.sort_by_cached_key(|&node| (piece(node).map(|piece| piece.span.start), node));

        let (centre, count) = (area.centre(), ring.len() as f32);
        let roomy = (SPACING * count / TAU).max(90.0);
        let down = (area.height / 2.0 - MARGIN.y).clamp(NODE_RADIUS, roomy);
        let across = (area.width / 2.0 - MARGIN.x).clamp(NODE_RADIUS, 1.25 * roomy);
        let place = |(n, node)| {
            let angle = TAU * n as f32 / count;
            (node, centre + Point::new(across * libm::sinf(angle), -down * libm::cosf(angle)))
        };
        let places: Vec<_> =
            ring.into_iter().enumerate().map(place).chain(hub.map(|hub| (hub, centre))).collect();
        let mut index =
            vec![None; places.iter().map(|(node, _)| node.index() + 1).max().unwrap_or(0)];
        (0..).zip(&places).for_each(|(n, (node, _))| index[node.index()] = Some(n));
        Layout { places, hub, left_out, centre, index }
    }

    pub fn index_of(&self, node: Node) -> Option<usize> {
        self.index.get(node.index()).copied().flatten().map(usize::from)
    }

    pub fn place_of(&self, node: Node) -> Option<Point> {
        self.index_of(node).map(|index| self.places[index].1)
    }

    /// How wide a node can be before it meets one beside it.
    pub fn room_at(&self, at: Point) -> f32 {
        let level = self
            .places
            .iter()
            .filter(|(_, other)| *other != at && (other.y - at.y).abs() < 2.0 * NODE_RADIUS);
        level.map(|(_, other)| (other.x - at.x).abs()).fold(f32::INFINITY, f32::min)
    }

    /// The direction away from the other nodes.
    pub fn outwards(&self, at: Point) -> Point {
        if at == self.centre { Point::new(0.0, 1.0) } else { (at - self.centre).unit() }
    }

    /// The way between two of `places`, bent inwards to clear those between, and by `extra`.
    pub fn chord(&self, ends: [usize; 2], extra: f32) -> Path {
        let [first, last] = [ends[0].min(ends[1]), ends[0].max(ends[1])];
        let [from, to] = [first, last].map(|index| self.places[index].1);
        let left = (to - from).unit().left();
        let aside = |at: Point| (at - from).x * left.x + (at - from).y * left.y;
        let inwards = if aside(self.centre) < 0.0 { -1.0 } else { 1.0 };
        let ring = &self.places[..self.places.len() - usize::from(self.hub.is_some())];
        let others = ring.iter().enumerate().filter(|&(index, _)| index != first && index != last);
        let outside =
            others.map(|(_, &(_, at))| -inwards * aside(at)).filter(|&distance| distance > 0.0);
        let nearest = outside.fold(CLEARANCE, f32::min);
        let is_spoke = last == ring.len();
        Path::arc(from, to, inwards * (extra + if is_spoke { 0.0 } else { CLEARANCE - nearest }))
    }
}

/// The hub's move partners and neighbours, those that still count towards its degree first.
fn neighbourhood(graph: &GraphView, hub: Node, is_wanted: impl Fn(&Node) -> bool) -> Vec<Node> {
    let partners = graph.moves_of(hub).flat_map(|id| graph.ends(id)).filter(|&end| end != hub);
    let neighbours = || graph.neighbours(hub);
    let is_removed =
        |node: &Node| matches!(graph[*node].status, NodeStatus::Waiting | NodeStatus::Spilled);
    let ranked =
        partners.take(MOST_AROUND_HUB / 4).chain(neighbours().filter(|node| !is_removed(node)));
    let mut shown = Vec::new();
    for node in ranked.chain(neighbours().filter(is_removed)).filter(is_wanted) {
        if shown.len() < MOST_AROUND_HUB && !shown.contains(&node) {
            shown.push(node);
        }
    }
    shown
}
