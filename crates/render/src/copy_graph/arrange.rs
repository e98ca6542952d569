//! Places the locations of a parallel copy so that no arrow need cross another.
//!
//! Each location has at most one source, so a connected group is a tree, or one cycle with trees
//! hanging from it. Set round a circle in depth-first order, such a group has no crossing chords.

use std::f32::consts::{PI, TAU};

use regscope_core::Arrange;

use crate::geometry::{Path, Point, Rect};

pub const RADIUS: f32 = 27.0;
/// Between the centres of neighbours in a small group, and in one that must be squeezed.
const ROOMY: f32 = 112.0;
const TIGHT: f32 = 84.0;
const GROUP_GAP: f32 = 22.0;
/// Room for an arrow that bows out of its group.
const BOW: f32 = 14.0;

pub struct Arrangement {
    pub frame: Rect,
    pub centres: Vec<Point>,
    /// The centre of the circle that each location is on.
    hubs: Vec<Point>,
}

impl Arrangement {
    /// `sources[n]` is the location that `n` is copied from. Groups are packed into rows of `width`.
    pub fn new(sources: &[Option<usize>], width: f32) -> Arrangement {
        let mut centres = vec![Point::default(); sources.len()];
        let mut hubs = centres.clone();
        let mut rows: Vec<Vec<Group>> = Vec::new();
        for group in groups(sources).into_iter().map(|members| Group::new(members, sources)) {
            match rows.last_mut() {
                Some(row) if row_width(row) + GROUP_GAP + group.frame.width <= width => {
                    row.push(group);
                }
                _ => rows.push(vec![group]),
            }
        }
        let widest = rows.iter().map(|row| row_width(row)).fold(width, f32::max);
        let mut y = 0.0;
        for row in &rows {
            let height = row.iter().map(|group| group.frame.height).fold(0.0, f32::max);
            let mut x = (widest - row_width(row)) / 2.0;
            for Group { members, places, frame } in row {
                let hub = Point::new(x + frame.width / 2.0, y + height / 2.0) - frame.centre();
                for (&member, &place) in members.iter().zip(places) {
                    (centres[member], hubs[member]) = (hub + place, hub);
                }
                x += frame.width + GROUP_GAP;
            }
            y += height;
        }
        Arrangement { frame: Rect::new(0.0, 0.0, widest, y), centres, hubs }
    }

    /// The arrow from one location's rim to another's. It bends if it is `opposed` by one
    /// that goes the other way.
    pub fn arrow(&self, from: usize, to: usize, opposed: bool) -> Path {
        let (start, end) = (self.centres[from], self.centres[to]);
        let along = (end - start).unit();
        let bend = if opposed {
            0.6
        } else if (end - start).length() > ROOMY + 1.0 {
            // A long chord bows towards the hub, away from the locations that it passes.
            let inwards = self.hubs[from] - start;
            0.25_f32.copysign(inwards.x * along.left().x + inwards.y * along.left().y)
        } else {
            0.0
        };
        let rim = |direction: Point| (direction + along.left() * bend).unit() * (RADIUS + 3.0);
        let (start, end) = (start + rim(along), end + rim(along * -1.0));
        Path::arc(start, end, bend * (end - start).length() / 4.0)
    }
}

/// Connected locations, and their places around a hub at the origin.
struct Group {
    members: Vec<usize>,
    places: Vec<Point>,
    frame: Rect,
}

impl Group {
    fn new(members: Vec<usize>, sources: &[Option<usize>]) -> Group {
        let count = members.len() as f32;
        let is_chain = sources[members[0]].is_none()
            && members.windows(2).all(|pair| sources[pair[1]] == Some(pair[0]));
        let place = |index: f32| {
            if count == 1.0 || (is_chain && count <= 3.0) {
                return Point::new((index - (count - 1.0) / 2.0) * (ROOMY - 12.0), 0.0);
            }
            let side = if count <= 4.0 { ROOMY } else { TIGHT };
            // Clockwise, from the left end of a level top side.
            let angle = TAU * (index - 0.5) / count;
            Point::new(libm::sinf(angle), -libm::cosf(angle))
                * (side / 2.0 / libm::sinf(PI / count))
        };
        let places: Vec<Point> = (0..members.len()).map(|index| place(index as f32)).collect();
        let tight = Rect::around(places.iter().copied()).grown(RADIUS + 3.0);
        let frame = Rect { y: tight.y - BOW / 2.0, height: tight.height + BOW, ..tight };
        Group { members, places, frame }
    }
}

fn row_width(row: &[Group]) -> f32 {
    row.iter().map(|group| group.frame.width + GROUP_GAP).sum::<f32>() - GROUP_GAP
}

/// The connected groups, largest first, each in depth-first order with its cycle followed last.
fn groups(sources: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut targets = vec![Vec::new(); sources.len()];
    for (target, source) in sources.iter().enumerate().rev() {
        if let Some(source) = *source {
            targets[source].push(target);
        }
    }
    let (mut climbed, mut placed) = (vec![false; sources.len()], vec![false; sources.len()]);
    let mut groups = Vec::new();
    for mut root in 0..sources.len() {
        if placed[root] {
            continue;
        }
        // Climbing ends at the tree's root, or goes once round the cycle.
        while let Some(source) = sources[root].filter(|_| !climbed[root]) {
            climbed[root] = true;
            root = source;
        }
        let (mut members, mut stack) = (Vec::new(), vec![root]);
        while let Some(member) = stack.pop() {
            if !std::mem::replace(&mut placed[member], true) {
                members.push(member);
                targets[member].arrange_by_key(|&target| !climbed[target]);
                stack.extend(&targets[member]);
            }
        }
        groups.push(members);
    }
    groups.arrange_by_key(|members| std::cmp::Reverse(members.len()));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_followed_after_the_trees_that_hang_from_it() {
        // 0 → 1 → 2 → 0, with 1 → 3 → 4 hanging from it, and 5 alone.
        let sources = [Some(2), Some(0), Some(1), Some(1), Some(3), None];
        assert_eq!(groups(&sources), [vec![0, 1, 3, 4, 2], vec![5]]);
    }

    #[test]
    fn locations_of_random_copies_lie_apart_and_inside_the_frame() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let n = rng.usize(1..20);
            let sources = (0..n).map(|at| Some(rng.usize(..n + 3)).filter(|&s| s < n && s != at));
            let Arrangement { frame, centres, .. } =
                Arrangement::new(&sources.collect::<Vec<_>>(), 380.0);
            for (index, &centre) in centres.iter().enumerate() {
                assert!(frame.grown(-RADIUS).overlaps(Rect::around([centre])));
                assert!(centres[..index].iter().all(|&c| (c - centre).length() > 2.0 * RADIUS));
            }
        }
    }
}
