//! Lays out a control-flow graph in layers, from the top down.
//!
//! It takes the boxes' sizes in the allocator's block order, in which only back edges lead to an
//! earlier block, and gives a place for each box and a right-angled route for each edge. What
//! follows a loop is drawn below all of it, and back edges climb on the loop's left. No boxes
//! overlap, and no edge passes through a box.

mod place;
mod route;

use std::collections::VecDeque;

use crate::geometry::{Point, Rect};

const MARGIN: f32 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
}

impl Edge {
    pub fn is_back(self) -> bool {
        self.to <= self.from
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub frame: Rect,
    pub boxes: Vec<Rect>,
    /// For each edge its corners, from the bottom of its source to the top of its target.
    pub routes: Vec<Vec<Point>>,
}

/// `sizes` holds each box's width and height.
pub fn layout(sizes: &[(f32, f32)], edges: &[Edge]) -> Layout {
    let mut boxes: Vec<Rect> = sizes.iter().map(|&(w, h)| Rect::new(0.0, 0.0, w, h)).collect();
    let layers = place::across(&mut boxes, edges);
    let routes = route::down(&mut boxes, edges, &layers);
    let corners = boxes.iter().flat_map(|b| [(b.x, b.y).into(), (b.right(), b.bottom()).into()]);
    let frame = Rect::around(corners.chain(routes.iter().flatten().copied())).grown(MARGIN);
    Layout { frame, boxes, routes }
}

/// The `limit` blocks nearest to `centre`, along edges in either direction, in block order. If
/// there are no more than that, it is all of them.
pub fn neighbourhood(blocks: usize, edges: &[Edge], centre: usize, limit: usize) -> Vec<usize> {
    if blocks <= limit {
        return (0..blocks).collect();
    }
    let mut neighbours = vec![Vec::new(); blocks];
    for edge in edges {
        neighbours[edge.from].push(edge.to);
        neighbours[edge.to].push(edge.from);
    }
    let mut seen = vec![false; blocks];
    let (mut chosen, mut queue) = (Vec::new(), VecDeque::from([centre]));
    while let Some(block) = queue.pop_front().filter(|_| chosen.len() < limit) {
        if !std::mem::replace(&mut seen[block], true) {
            chosen.push(block);
            neighbours[block].sort_by_cached_key(|other| other.abs_diff(centre));
            queue.extend(&neighbours[block]);
        }
    }
    chosen.sort_unstable();
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edges(pairs: &[(usize, usize)]) -> Vec<Edge> {
        pairs.iter().map(|&(from, to)| Edge { from, to }).collect()
    }

    #[test]
    fn a_diamond_is_symmetric() {
        let boxes = layout(&[(100.0, 40.0); 4], &edges(&[(0, 1), (0, 2), (1, 3), (2, 3)])).boxes;
        assert_eq!(boxes[0].x, boxes[3].x);
        assert_eq!(boxes[1].y, boxes[2].y);
        assert_eq!(boxes[0].x - boxes[1].x, boxes[2].x - boxes[0].x);
    }

    #[test]
    fn the_exit_of_a_loop_lies_below_its_body_and_the_back_edge_to_its_left() {
        let while_loop = edges(&[(0, 1), (1, 2), (1, 4), (2, 3), (3, 1)]);
        let Layout { boxes, routes, .. } = layout(&[(100.0, 40.0); 5], &while_loop);
        assert!(boxes[4].y > boxes[3].bottom());
        assert!(routes[4].iter().any(|corner| boxes[1..4].iter().all(|b| corner.x < b.x)));
    }

    #[test]
    fn no_edge_or_box_of_a_random_graph_crosses_a_box() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let n = rng.usize(1..25);
            let sizes: Vec<_> =
                (0..n).map(|_| (rng.u8(80..).into(), rng.u8(30..).into())).collect();
            let edges: Vec<_> = (0..rng.usize(..2 * n))
                .map(|_| Edge { from: rng.usize(..n), to: rng.usize(..n) })
                .collect();
            let Layout { boxes, routes, frame } = layout(&sizes, &edges);
            for (index, a) in boxes.iter().enumerate() {
                assert!(frame.overlaps(*a) && !boxes[..index].iter().any(|b| a.overlaps(*b)));
            }
            for (edge, route) in edges.iter().zip(&routes) {
                let (from, to, last) = (boxes[edge.from], boxes[edge.to], route[route.len() - 1]);
                assert!(
                    route[0].y == from.bottom() && (from.x..from.right()).contains(&route[0].x)
                );
                assert!(last.y == to.y && (to.x..to.right()).contains(&last.x));
                for leg in route.windows(2) {
                    assert!(leg[0].x == leg[1].x || leg[0].y == leg[1].y, "{leg:?} is slanted");
                    let leg = Rect::around(leg.iter().copied());
                    assert!(!boxes.iter().any(|b| b.grown(-0.5).overlaps(leg)), "{edges:?}");
                }
            }
        }
    }

    #[test]
    fn a_huge_function_is_cut_to_the_blocks_around_one() {
        let chain: Vec<_> = (1..10_000).map(|to| Edge { from: to - 1, to }).collect();
        assert_eq!(neighbourhood(10_000, &chain, 700, 5), [698, 699, 700, 701, 702]);
        assert_eq!(neighbourhood(3, &[], 1, 5), [0, 1, 2]);
    }
}
