//! What a colouring allocator is asked: which node or move comes next, and which colour.

use super::{Answer, MOST_ANSWERS, Question, all_best};
use crate::Claim::*;
use crate::text::say;
use crate::{GraphView, MoveStatus, State, Text};
use regscope_core::{Algorithm, Choice, ColouringStep, MoveId, Node, Reg, RegSet, Selection};

impl GraphView<'_> {
    /// The nodes that are equally best to remove, or to order, next.
    fn best_next(&self) -> Vec<Node> {
        match self.built.replay.algorithm() {
            Algorithm::Dsatur | Algorithm::Chordal => {
                all_best(self.present(), |node| self.greedy_score(node))
            }
            _ => match self.work_lists() {
                lists if !lists.simplify.is_empty() || !lists.freeze.is_empty() => {
                    lists.simplify.clone()
                }
                lists => all_best(lists.spill.iter().copied(), |node| {
                    let gain = self[node].cost.map(|cost| self.degree(node) as f64 / cost as f64);
                    (gain.map(f64::to_bits), !self[node].is_temporary)
                }),
            },
        }
    }
}

impl State<'_> {
    pub(super) fn colouring_question(self, step: &ColouringStep) -> Option<Question> {
        let taken = match *step {
            ColouringStep::Build { .. } => return None,
            ColouringStep::Select { node, taken, ref selection } => {
                return Some(self.which_colour(&self.previous().graph()?, node, taken, selection));
            }
            ColouringStep::Coalesce { tested, .. } => Choice::Coalesce(tested),
            ColouringStep::Freeze { node } => Choice::Freeze(node.piece()),
            ColouringStep::Simplify { node, .. }
            | ColouringStep::PotentialSpill { node, .. }
            | ColouringStep::Order { node, .. } => Choice::Next(node.piece()),
        };
        Some(what_next(&self.previous().graph()?, taken, &self.just_postponed()))
    }

    /// The moves that have failed their tests since the graph last changed.
    fn just_postponed(self) -> Vec<MoveId> {
        let postponed = |step| match self.replay.at(step).colouring()? {
            ColouringStep::Coalesce { tested, verdict, .. } if verdict.postpones() => Some(*tested),
            _ => None,
        };
        (0..self.step).rev().map_while(postponed).collect()
    }

    fn which_colour(
        self,
        graph: &GraphView,
        node: Node,
        taken: RegSet,
        selection: &Selection,
    ) -> Question {
        let free = graph.colours(node) - taken;
        let partners = graph.moves_of(node).flat_map(|id| graph.ends(id));
        let wished: RegSet = partners.filter_map(|end| graph.colour(end)).collect();
        let name = || graph.name(node);
        let have = || [NeighboursHave { node, regs: taken & graph.colours(node) }];
        let objection = |place: Option<Reg>| match (place, selection) {
            (None, _) if graph[node].is_temporary => Some(graph.tell(
                "{nodes} was made by spilling, and must have a register.",
                [Temporaries { nodes: vec![node] }],
            )),
            (None, _) if free.is_empty() => None,
            (None, _) => Some(graph.tell("The neighbours of {node} leave a colour free.", have())),
            (Some(reg), _) if !free.contains(reg) => Some(
                say!("A neighbour of {} has {}.", name(), self.program().reg(reg)).claiming(have()),
            ),
            (Some(reg), Selection::Biased(..)) if !wished.contains(reg) => {
                let but = "but so is the colour at the other end of a move of {node}";
                Some(say!(
                    "{} is free, {}.",
                    self.program().reg(reg),
                    graph.tell(but, [CanShare { node }])
                ))
            }
            _ => None,
        };
        let value = self.piece(node.piece()).value;
        let prompt = say!("Which colour does {} get?", name());
        self.which_place(prompt, value, selection.reg(), &|_| None, &objection)
    }
}

fn what_next(graph: &GraphView, taken: Choice, postponed: &[MoveId]) -> Question {
    let (lists, algorithm) = (graph.work_lists(), graph.built.replay.algorithm());
    let may_simplify = !lists.simplify.is_empty();
    let may_coalesce = !may_simplify && matches!(taken, Choice::Coalesce(_));
    let best = if may_coalesce { Vec::new() } else { graph.best_next() };
    let is_greedy = matches!(algorithm, Algorithm::Dsatur | Algorithm::Chordal);
    let simplify_first = || say!("A node of low degree with no move is left, and that goes first.");

    let next = |node: Node| {
        let counts =
            || [Degree { node, degree: graph.degree(node) }, Cost { node, cost: graph[node].cost }];
        let detail = if is_greedy {
            Text::default()
        } else {
            graph.tell("degree {degree}, cost {cost}", counts())
        };
        let has_easier = may_simplify || may_coalesce || !lists.freeze.is_empty();
        let objection = (!best.contains(&node)).then(|| not_next(graph, node, has_easier));
        Answer { detail, ..Answer::new(Choice::Next(node.piece()), graph.name(node), objection) }
    };
    let is_taken = |node: Node| taken == Choice::Next(node.piece());
    let mut answers: Vec<_> = some_of(graph.present(), &is_taken).map(next).collect();

    let open = || graph.move_ids().filter(|&id| graph.move_status(id) == MoveStatus::Open);
    answers.extend(some_of(open(), &|id| taken == Choice::Coalesce(id)).map(|id| {
        let [to, from] = graph.ends(id).map(|end| graph.name(end));
        let objection = (!may_coalesce || postponed.contains(&id)).then(|| match may_simplify {
            true => simplify_first(),
            false => say!("That move has failed its test, and no degree has fallen enough since."),
        });
        Answer::new(Choice::Coalesce(id), say!("test the move {} = {}", to, from), objection)
    }));
    let is_taken = |node: Node| taken == Choice::Freeze(node.piece());
    answers.extend(some_of(lists.freeze.iter().copied(), &is_taken).map(|node| {
        let objection = (may_simplify || may_coalesce).then(|| match may_simplify {
            true => simplify_first(),
            false => say!("A move is still to be tested. Freezing gives up, so it comes later."),
        });
        Answer::new(Choice::Freeze(node.piece()), say!("freeze {}", graph.name(node)), objection)
    }));
    let prompt = match algorithm {
        Algorithm::Dsatur => "Which node is coloured next?",
        Algorithm::Chordal => "Which node is next in the order?",
        Algorithm::Iterated => "Which node leaves the graph, or which move is dealt with?",
        _ => "Which node leaves the graph next?",
    };
    let left_out = graph.present().count() + open().count() + lists.freeze.len() - answers.len();
    Question { left_out, ..Question::new(prompt.into(), answers, taken) }
}

/// The first few items, and the one that was taken wherever it stands.
fn some_of<T: Copy>(
    items: impl Iterator<Item = T>,
    is_taken: &dyn Fn(T) -> bool,
) -> impl Iterator<Item = T> {
    let kept = items.enumerate().filter(move |&(n, item)| n < MOST_ANSWERS || is_taken(item));
    kept.map(|(_, item)| item)
}

/// `has_easier` says whether anything short of a potential spill can be done.
fn not_next(graph: &GraphView, node: Node, has_easier: bool) -> Text {
    let (k, score) =
        (graph.colours(node).len(), || [Score { node, score: graph.greedy_score(node) }]);
    match graph.built.replay.algorithm() {
        Algorithm::Dsatur => graph.tell(
            "The neighbours of {node} have {score:colour} among them. Another node is more saturated.",
            score(),
        ),
        Algorithm::Chordal => {
            graph.tell("{node} has {score:neighbour} in the order already. Another node has more.", score())
        }
        _ if !graph.is_significant(node) => graph.tell(
            "{node} has a move that may still be coalesced, so it stays for now.",
            [HasOpenMoves { node }],
        ),
        _ if has_easier => graph.tell(
            "{node} has degree {degree} with only {k:colour}, so it might get none. That risk is taken only when nothing else can be done.",
            [Degree { node, degree: graph.degree(node) }, High { node, k }],
        ),
        _ if graph[node].is_temporary => graph.tell(
            "{nodes} was made by spilling, so any other node is risked first.",
            [Temporaries { nodes: vec![node] }],
        ),
        _ => graph.tell(
            "Every node may spill, so the lowest cost for its degree goes. Another's is lower than that of {node}.",
            [AllHigh { k }, High { node, k }],
        ),
    }
}
