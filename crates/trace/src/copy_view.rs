//! A parallel copy part-way through: its moves, and what each place holds after each instruction.

use crate::State;
use regscope_core::{Arrange, CopyRule, Decision, Edit, Loc, Move, Point, Value};
use std::collections::HashMap;

/// A copy with more places than this is shown near its current instruction only.
const MOST_PLACES: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopyView {
    pub point: Point,
    /// What must happen, each with whether it has by now.
    pub moves: Vec<(Move, bool)>,
    /// Phi inputs that are already where their phi wants them: the place, the input and the phi.
    pub settled: Vec<(Loc, Value, Value)>,
    /// The places that the moves or the emitted code touch, in order. Constants have none.
    pub places: Vec<Loc>,
    /// The contents of `places` before any instruction, then after each one emitted so far.
    pub rows: Vec<CopyRow>,
    /// How many moves were left out, to keep the view readable.
    pub hidden_moves: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopyRow {
    pub step: usize,
    /// `None` for the first row.
    pub emitted: Option<(Edit, CopyRule)>,
    pub contents: Vec<Option<Value>>,
}

/// A copy's first step, its moves, and all its instructions, emitted or still to come.
pub(crate) struct Copy<'a> {
    pub first_step: usize,
    pub point: Point,
    pub moves: &'a [Move],
    pub edits: Vec<(Edit, CopyRule)>,
}

impl<'a> State<'a> {
    /// The copy that this step belongs to. A lone move belongs to none.
    pub(crate) fn current_copy(self) -> Option<Copy<'a>> {
        let events = &self.replay.trace().events;
        let &(Decision::ParallelCopy { point, .. }
        | Decision::Edit { edit: Edit { point, .. }, .. }) = self.decision()?
        else {
            return None;
        };
        let edit_here = |decision: &Decision| match *decision {
            Decision::Edit { edit, rule } if edit.point == point => Some((edit, rule)),
            _ => None,
        };
        let first =
            events[..self.step].iter().rposition(|event| edit_here(&event.decision).is_none())?;
        match &events[first].decision {
            Decision::ParallelCopy { point: at, moves } if *at == point => {
                let edits =
                    events[first + 1..].iter().map_while(|event| edit_here(&event.decision));
                Some(Copy { first_step: first + 1, point, moves, edits: edits.collect() })
            }
            _ => None,
        }
    }

    /// The parallel copy that this step announces or works on.
    pub fn copy(self) -> Option<CopyView> {
        self.copy_of_at_most(MOST_PLACES)
    }

    pub fn copy_of_at_most(self, most_places: usize) -> Option<CopyView> {
        let Copy { first_step, point, moves, edits } = self.current_copy()?;
        let emitted = self.step - first_step;
        // The places of later instructions would tell how a cycle is going to be opened.
        let plain = |wanted: &Move| [wanted.to, wanted.from];
        let touched = |(edit, _): &(Edit, CopyRule)| [edit.to, edit.from];
        let places = if self.is_asking {
            let so_far = edits[..emitted].iter().rev().flat_map(touched);
            first_places(moves.iter().flat_map(plain).chain(so_far).collect(), most_places)
        } else {
            let mut order: Vec<_> = (0..edits.len()).collect();
            order.arrange_by_key(|&index| (index + 1).abs_diff(emitted));
            first_places(order.into_iter().flat_map(|n| touched(&edits[n])).collect(), most_places)
        };
        let mut settled = self.settled_phis(point);
        settled.retain(|(at, ..)| !places.contains(at));
        settled.truncate(most_places.saturating_sub(places.len()));
        let view = CopyView::new(point, first_step, moves, &edits[..emitted], places);
        Some(CopyView { settled, ..view })
    }

    pub(crate) fn settled_phis(self, point: Point) -> Vec<(Loc, Value, Value)> {
        let (Point::Edge(edge), function) = (point, self.program().function) else {
            return Vec::new();
        };
        let leaving = function.extent(function.source(edge)).end.previous();
        let arriving = function.extent(function.target(edge)).start;
        let settled = |(phi, input)| {
            let place = self.loc(phi, arriving)?;
            (self.loc(input, leaving) == Some(place)).then_some((place, input, phi))
        };
        function.phi_pairs(edge).filter_map(settled).collect()
    }
}

impl CopyView {
    /// An edit that names no value moves whatever is at its source.
    pub(crate) fn new(
        point: Point,
        first_step: usize,
        moves: &[Move],
        emitted: &[(Edit, CopyRule)],
        places: Vec<Loc>,
    ) -> Self {
        let mut held: HashMap<Loc, Value> =
            moves.iter().map(|wanted| (wanted.from, wanted.value)).collect();
        let snapshot =
            |held: &HashMap<_, _>| places.iter().map(|at| held.get(at).copied()).collect();
        let mut rows = vec![CopyRow { step: first_step, emitted: None, contents: snapshot(&held) }];
        for (step, &(edit, rule)) in (first_step + 1..).zip(emitted) {
            let replaced = match edit.value.or(held.get(&edit.from).copied()) {
                Some(value) => held.insert(edit.to, value),
                None => held.remove(&edit.to),
            };
            held.extend(replaced.filter(|_| edit.swap).map(|value| (edit.from, value)));
            if places.contains(&edit.to) {
                rows.push(CopyRow { step, emitted: Some((edit, rule)), contents: snapshot(&held) });
            }
        }
        let is_shown = |at: Loc| at == Loc::Constant || places.contains(&at);
        let shown: Vec<_> = (moves
            .iter()
            .filter(|wanted| is_shown(wanted.from) && is_shown(wanted.to)))
        .map(|&wanted| (wanted, !emitted.is_empty() && held.get(&wanted.to) == Some(&wanted.value)))
        .collect();
        let hidden_moves = moves.len() - shown.len();
        Self { point, hidden_moves, moves: shown, settled: Vec::new(), places, rows }
    }
}

/// The first `most` different places, sorted.
pub(crate) fn first_places(all: Vec<Loc>, most: usize) -> Vec<Loc> {
    let mut places = Vec::new();
    for place in all {
        if place != Loc::Constant && !places.contains(&place) && places.len() < most {
            places.push(place);
        }
    }
    places.arrange();
    places
}
