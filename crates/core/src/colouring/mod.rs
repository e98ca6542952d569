//! Graph colouring: Chaitin–Briggs, iterated coalescing, DSATUR and chordal.
//!
//! They differ only in how they order the nodes. A round builds the graph, orders and colours its
//! nodes, and rewrites the values that got no colour. Rewriting leaves temporaries, which are never
//! spilled, so every round but the last uses up one of the program's values, and the rounds end.

mod build;
mod coalesce;
mod graph;
mod greedy;
mod neighbours;
mod ranking;
mod select;
mod simplify;
mod step;

pub use step::*;

use crate::analysis::Facts;
use crate::{
    Algorithm, Choice, Decision, Error, Id, IndexVec, Node, Observer, PieceId, Pieces, Place,
    Refusal, Settings, Value, spilling,
};
use build::Builder;
use coalesce::Moves;
use graph::Graph;
use ranking::Ranking;
use std::collections::VecDeque;

/// How many of the best candidates a step reports.
const REPORTED_CANDIDATES: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Colouring {
    algorithm: Algorithm,
    settings: Settings,
    round: u32,
    needs_build: bool,
    /// The graph while it is being built, which takes many calls.
    builder: Option<Box<Builder>>,
    costs: IndexVec<Value, Option<u64>>,
    is_spilled: IndexVec<Value, bool>,
    graph: Graph,
    /// The nodes in the graph, ranked by which should leave it next.
    worklist: Ranking<Node>,
    moves: Moves,
    /// What the greedy orders know of each node.
    progress: IndexVec<Node, greedy::Progress>,
    /// The nodes that wait for a colour, next first: the select stack, or the greedy order.
    waiting: VecDeque<Node>,
    /// This round's actual spills that are still to be rewritten.
    spilled: VecDeque<Value>,
}

impl Colouring {
    pub fn start(&mut self, facts: Facts, algorithm: Algorithm, settings: Settings) {
        let mentions = spilling::weighted_mentions(facts);
        let cost = |(value, &cost)| spilling_shortens(facts, value).then_some(cost);
        *self = Self {
            algorithm,
            settings,
            needs_build: true,
            costs: mentions.entries().map(cost).collect(),
            is_spilled: IndexVec::filled(mentions.len(), false),
            ..Self::default()
        };
    }

    pub fn step<O: Observer>(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        choice: Option<Choice>,
        observer: &mut O,
    ) -> Result<bool, Error> {
        let forced = || choice.map_or(Ok(()), |_| Err(Refusal::NotAnAlternative));
        // DSATUR's next pick depends on the last colour, so it colours as it goes.
        let colours_first = self.algorithm == Algorithm::Dsatur && !self.waiting.is_empty();
        let step = if self.needs_build {
            forced()?;
            self.build(facts, pieces, observer)?
        } else if let Some(best) = self.worklist.best().filter(|_| !colours_first) {
            Some(match self.is_greedy() {
                true => self.order::<O>(best, pieces, choice)?,
                false => self.reduce(best, pieces, choice, observer)?,
            })
        } else if let Some(&node) = self.waiting.front() {
            Some(self.select(facts, pieces, node, choice, observer)?)
        } else if let Some(&value) = self.spilled.front() {
            forced()?;
            self.spilled.pop_front();
            (self.is_spilled[value], self.costs[value]) = (true, None);
            spilling::rewrite(facts, pieces, value, |_| Place::Undecided, observer);
            self.needs_build = self.spilled.is_empty();
            None
        } else {
            return Ok(false);
        };
        if let Some(step) = step {
            observer.decided(|| Decision::Colouring(Box::new(step)));
        }
        Ok(true)
    }

    pub fn is_building(&self) -> bool {
        self.builder.is_some()
    }

    fn is_greedy(&self) -> bool {
        matches!(self.algorithm, Algorithm::Dsatur | Algorithm::Chordal)
    }

    fn build<O: Observer>(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        observer: &mut O,
    ) -> Result<Option<ColouringStep>, Error> {
        let mut builder = self.builder.take().unwrap_or_else(|| {
            // The last round's graph goes first, so that two are never in memory at once.
            self.graph = Graph::default();
            let mut builder = Builder::new(facts, self.settings.copies_interfere, O::LISTENS);
            builder.add_nodes(facts, pieces, &self.costs, &self.is_spilled);
            Box::new(builder)
        });
        if builder.work(facts)? {
            self.builder = Some(builder);
            return Ok(None);
        }
        (self.round, self.needs_build) = (self.round + 1, false);
        let step;
        (self.graph, step) = builder.finish(self.round);

        let nodes: Vec<_> = self.graph.present().collect();
        self.worklist.reset(self.graph.vertices.len());
        self.moves.start(&self.graph, self.algorithm == Algorithm::Iterated);
        self.start_order();
        for node in nodes {
            if pieces[node.piece()].place != Place::Undecided {
                pieces.assign(node.piece(), Place::Undecided, observer);
            }
            self.rank(node);
        }
        Ok(step)
    }

    /// Puts a node where it now belongs on the work list.
    fn rank(&mut self, node: Node) {
        let key = match self.graph[node].is_present {
            false => ranking::ABSENT,
            true if self.is_greedy() => self.greedy_key(node),
            true => self.simplify_key(node),
        };
        self.worklist.set(node, key);
    }

    /// The node in the graph that a chosen piece is part of.
    fn chosen_node(&self, piece: PieceId, pieces: &Pieces) -> Result<Node, Refusal> {
        let value = pieces.all().get(piece.index()).ok_or(Refusal::NotAnAlternative)?.value;
        let node = self.graph.representative(Node::of_piece(piece));
        if self.graph.contains(node) { Ok(node) } else { Err(Refusal::NotWaiting(value)) }
    }

    /// The best candidates on the work list, and `chosen`, if anyone listens.
    fn candidates<O: Observer>(
        &mut self,
        chosen: Node,
        score: impl Fn(&Self, Node) -> Option<u64>,
    ) -> Vec<Score> {
        if !O::LISTENS {
            return Vec::new();
        }
        let mut nodes = self.worklist.leaders(REPORTED_CANDIDATES);
        if !nodes.contains(&chosen) {
            nodes.push(chosen);
        }
        let scored =
            |node| Score { node, degree: self.graph[node].degree, score: score(self, node) };
        nodes.into_iter().map(scored).collect()
    }
}

/// Whether the value would be in memory anywhere, once its temporaries are cut out.
fn spilling_shortens(facts: Facts, value: Value) -> bool {
    let length = |range: crate::Range| range.end.0 - range.start.0;
    let live: u32 = facts.intervals.ranges(value).iter().copied().map(length).sum();
    spilling::temporaries(facts, value).map(length).sum::<u32>() < live
}
