//! Marks the moves that an answer writes for a loop's back edge, by making them one at a time.

use super::{Examiner, Finding};
use crate::text::say;
use crate::{Program, Text};
use regscope_core::{Edge, Edit, Loc, Loops, Pos, Stay, Value, range_at};
use std::collections::{HashMap, HashSet};

/// Where a value is when the edge is taken, or must be after it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Whereabouts {
    Named(Loc),
    /// In a place that the answer left open, which no move of its own can mean.
    Unnamed(Option<Loc>),
    Constant(Value),
}

/// A value that must get from one place to another, and what it is called there.
struct Transfer {
    value: Value,
    from: Whereabouts,
    to: Whereabouts,
    receiver: Value,
}

impl Program<'_> {
    /// The back edge, if there is just one.
    pub fn back_edge(self) -> Option<Edge> {
        let loops = Loops::of(self.function);
        let mut edges = self.function.edges().filter(|&it| loops.is_back_edge(self.function, it));
        edges.next().filter(|_| edges.next().is_none())
    }
}

impl Examiner<'_> {
    pub(super) fn faults_of_moves(&self) -> Vec<Finding> {
        let program = self.replay.program();
        let Some(edge) = program.back_edge() else { return Vec::new() };
        let site = || self.site(program.function.terminator(program.function.source(edge)), None);
        let messages = self.misplaced(edge).unwrap_or_else(|impossible| vec![impossible]);
        messages.into_iter().map(|message| site().finding(message)).collect()
    }

    /// Says which values the moves leave out of place. Fails if they cannot be made at all.
    fn misplaced(&self, edge: Edge) -> Result<Vec<Text>, Text> {
        let (program, transfers) = (self.replay.program(), self.transfers(edge));
        let is_unnamed = |it: &&Transfer| {
            it.from != it.to
                && [it.from, it.to].iter().any(|at| matches!(at, Whereabouts::Unnamed(_)))
        };
        if let Some(it) = transfers.iter().find(is_unnamed) {
            let is_source = matches!(it.from, Whereabouts::Unnamed(_));
            let name = program.value(if is_source { it.value } else { it.receiver });
            return Err(say!(
                "The moves must name the place of {}: give it a slot such as s0.",
                name
            ));
        }
        if self.given.moves.is_empty() && transfers.iter().any(|it| it.from != it.to) {
            let how = "such as r0 = r1 or swap r0, r1";
            return Err(say!("The back edge's moves are missing: add a line for each, {}.", how));
        }
        let contents = self.make_moves()?;
        let missing = |wanted: &Transfer| {
            let Whereabouts::Named(place) = wanted.to else { return None };
            let held = contents.get(&place).copied().unwrap_or(wanted.to);
            (held != wanted.from).then(|| {
                let other = transfers.iter().find(|other| other.from == held);
                let instead = other.map(|other| say!(", not {}", program.value(other.value)));
                let purpose = (wanted.receiver != wanted.value)
                    .then(|| say!(" for {}", program.value(wanted.receiver)));
                say!(
                    "After the moves, {} must hold {}{} on the next iteration{}.",
                    program.loc(place),
                    program.value(wanted.value),
                    purpose.unwrap_or_default(),
                    instead.unwrap_or_default()
                )
            })
        };
        Ok(transfers.iter().filter_map(missing).collect())
    }

    /// For each place that the moves write, where its content first was.
    fn make_moves(&self) -> Result<HashMap<Loc, Whereabouts>, Text> {
        let mut contents = HashMap::new();
        for edit @ &Edit { from, to, value, swap, .. } in &self.given.moves {
            let in_memory = [from, to].into_iter().filter(|place| place.is_memory()).count();
            if in_memory == 2 || swap && in_memory == 1 {
                let why = if swap {
                    "only registers can be exchanged"
                } else {
                    "it needs a register between the slots"
                };
                return Err(say!(
                    "The machine has no {}: {}.",
                    self.replay.program().edit(edit),
                    why
                ));
            }
            let held = |place| contents.get(&place).copied().unwrap_or(Whereabouts::Named(place));
            let constant = value.filter(|_| from == Loc::Constant).map(Whereabouts::Constant);
            let (arriving, leaving) = (constant.unwrap_or(held(from)), held(to));
            contents.insert(to, arriving);
            contents.extend(swap.then_some((from, leaving)));
        }
        Ok(contents)
    }

    /// Of the phis that are read, and of all that lives through the edge.
    fn transfers(&self, edge: Edge) -> Vec<Transfer> {
        let function = self.replay.program().function;
        let leaving = function.terminator(function.source(edge)).writes();
        let label = function.label(function.target(edge));
        let phis: HashSet<_> = function.phis(function.target(edge)).iter().collect();
        let others = function.values().ids().filter(|value| !phis.contains(value));
        let is_needed = |&(receiver, _): &(Value, Value)| {
            let range = range_at(self.replay.ranges(receiver), label.before());
            range.is_some_and(|range| range.end > label.next().before())
        };
        let pairs = function.phi_pairs(edge).chain(others.map(|value| (value, value)));
        let transfer = |(receiver, value)| {
            let (from, to) = (self.find(value, leaving), self.find(receiver, label.before()));
            Transfer { value, from, to, receiver }
        };
        let all = pairs.filter(is_needed).map(transfer);
        all.filter(|it| !matches!(it.to, Whereabouts::Constant(_))).collect()
    }

    fn find(&self, value: Value, pos: Pos) -> Whereabouts {
        let info = self.replay.program().function.values()[value];
        let stated = Stay::at(self.given.stays_of(value), pos).and_then(Stay::loc);
        match stated.or(info.pinned().map(Loc::Reg)) {
            Some(place) => Whereabouts::Named(place),
            None if info.is_constant() => Whereabouts::Constant(value),
            None => Whereabouts::Unnamed(self.replay.finished().loc(value, pos)),
        }
    }
}
