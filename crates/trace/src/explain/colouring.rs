//! Explains how the interference graph is built, and emptied onto the select stack.

use super::{Explanation, Table, WorkList, row};
use crate::Claim::*;
use crate::{GraphView, MoveStatus, State, Text};
use regscope_core::{Algorithm, ColouringStep, MoveId, Node, Score};

// Each line of pseudocode is found by its first word, which is the book's name for the step.
const CHAITIN_BRIGGS: &[&str] = &[
    "build the interference graph",
    "while the graph has nodes:",
    "  simplify: push one of degree < K",
    "  or push the least cost / degree",
    "while the stack has nodes:",
    "  select: pop; take a free colour",
    "  spill it if there is none",
    "rewrite the spills; start again",
];

const ITERATED: &[&str] = &[
    "build the interference graph",
    "while the graph has nodes:",
    "  simplify: degree < K, no moves",
    "  coalesce: Briggs or George",
    "  freeze: degree < K, has moves",
    "  or push the least cost / degree",
    "while the stack has nodes:",
    "  select: pop; take a free colour",
    "  spill it if there is none",
    "rewrite the spills; start again",
];

const DSATUR: &[&str] = &[
    "build the interference graph",
    "while a node has no colour:",
    "  pick the most saturated",
    "  select a colour that is free",
    "  spill it if there is none",
    "rewrite the spills; start again",
];

const CHORDAL: &[&str] = &[
    "build the interference graph",
    "while a node is not in the order:",
    "  pick the one with most",
    "    neighbours in the order",
    "for each node, in that order:",
    "  select a colour that is free",
    "  spill it if there is none",
    "rewrite the spills; start again",
];

impl State<'_> {
    /// An explanation at the line of the colourer's pseudocode that starts with `word`.
    pub(super) fn at_word(self, kind: &'static str, word: &str, heading: Text) -> Explanation {
        let lines = match self.replay.algorithm() {
            Algorithm::Iterated => ITERATED,
            Algorithm::Dsatur => DSATUR,
            Algorithm::Chordal => CHORDAL,
            _ => CHAITIN_BRIGGS,
        };
        let line = lines.iter().position(|line| line.trim_start().starts_with(word));
        Explanation::new(kind, heading, lines, line.unwrap_or_default())
    }

    pub(super) fn explain_colouring(self, step: &ColouringStep) -> Explanation {
        let graph = &self.graph().expect("validation found the step's graph");
        let explanation = match step {
            ColouringStep::Build { .. } => self.explain_build(graph),
            ColouringStep::Simplify { node, degree } => {
                self.explain_simplify(graph, *node, *degree as usize)
            }
            ColouringStep::Coalesce { tested, kept, gone, verdict } => {
                self.explain_coalesce(*tested, [*kept, *gone], verdict)
            }
            ColouringStep::Freeze { node } => self.explain_freeze(graph, *node),
            ColouringStep::PotentialSpill { node, candidates } => {
                self.explain_potential_spill(graph, *node, candidates)
            }
            ColouringStep::Order { node, candidates } => {
                self.explain_order(graph, *node, candidates)
            }
            ColouringStep::Select { node, taken, selection } => {
                self.explain_select(graph, *node, *taken, selection)
            }
        };
        Explanation { lists: self.colouring_lists(graph), ..explanation }
    }

    fn colouring_lists(self, graph: &GraphView) -> Vec<WorkList> {
        let list = |name, nodes: &[Node]| WorkList::new(name, nodes, |&node| graph.name(node));
        let (waiting, present) =
            (Vec::from(graph.waiting.clone()), Vec::from_iter(graph.present()));
        let algorithm = self.replay.algorithm();
        if algorithm == Algorithm::Dsatur {
            return vec![list("uncoloured", &[waiting, present].concat())];
        } else if algorithm == Algorithm::Chordal {
            return vec![list("order", &waiting), list("unordered", &present)];
        }
        let work = graph.work_lists();
        let mut lists = vec![list("simplify", &work.simplify)];
        if algorithm == Algorithm::Iterated {
            let open = graph.move_ids().filter(|&id| graph.move_status(id) == MoveStatus::Open);
            let pair = |&id: &MoveId| Text::join(graph.ends(id).map(|end| graph.name(end)), "–");
            lists.extend([
                WorkList::new("moves", &Vec::from_iter(open), pair),
                list("freeze", &work.freeze),
            ]);
        }
        lists.extend([list("spill", &work.spill), list("stack", &waiting)]);
        lists
    }

    fn explain_build(self, graph: &GraphView) -> Explanation {
        let registers = graph.nodes.iter().filter(|node| node.reg().is_some()).count();
        let (round, nodes) = (graph.round as usize, graph.nodes.len());
        let (edges, moves) = (graph.edges.len(), graph.moves.len());
        let tell = |pattern| self.tell(pattern, [Built { round, nodes, registers, edges, moves }]);
        let heading = match round {
            1 => tell("Build the interference graph"),
            _ => tell("Round {round}: build the graph again"),
        };
        let mut explanation = self.at_word("Build", "build", heading).saying([
            tell("It has {nodes:node}, {edges:edge} and {moves:move}."),
            "A value interferes with all that is live where it is written, and cannot share a register with any of it.".into(),
        ]);
        let nodes: Vec<_> = graph.present().filter(|&node| graph[node].is_temporary).collect();
        if !nodes.is_empty() {
            let why = "In place of the spilled values it has {nodes}: each lasts one instruction, and is never spilled.";
            explanation.sentences.push(graph.tell(why, [Temporaries { nodes }]));
        }
        let function = self.program().function;
        if function.insts().any(|inst| function.is_copy(inst)) {
            explanation.notes.push(match self.replay.trace().options.settings.copies_interfere {
                true => "A copy interferes with its source, if that lives on.".into(),
                false => "A copy does not interfere with its source, since they are equal.".into(),
            });
        }
        explanation.notes.extend((registers > 0).then(|| {
            tell("A register that is named, clobbered or passed in is a node with its colour given. Here that is {registers} of the {nodes}, and no edge is drawn between two registers.")
        }));
        explanation
    }

    fn explain_simplify(self, graph: &GraphView, node: Node, degree: usize) -> Explanation {
        let k = graph.colours(node).len();
        let left = match degree {
            0 => "{node} has no neighbours left",
            _ => "{node} has {degree:neighbour} left",
        };
        let is_foreign =
            |other: Node| other.reg().is_some_and(|reg| !graph.colours(node).contains(reg));
        let apart = match graph.neighbours(node).any(is_foreign) {
            true => ", apart from registers that are never handed out",
            false => "",
        };
        let low = format!("{left}{apart}, fewer than K = {{k}}.");
        let safe = "However the rest is coloured, a colour will remain for it, so it can wait on the stack.";
        self.at_word("Simplify", "simplify", graph.tell("Remove {node}", [Queued { node }]))
            .saying(self.chosen_next(graph, node))
            .saying([
                graph.tell(&low, [Degree { node, degree }, Low { node, k }]),
                graph.tell(safe, [FindsColour { node }]),
            ])
    }

    pub(super) fn chosen_next(self, graph: &GraphView, node: Node) -> Option<Text> {
        self.is_supplied()
            .then(|| graph.tell("{node} was chosen to go next.", [Chosen, Queued { node }]))
    }

    fn explain_potential_spill(
        self,
        graph: &GraphView,
        node: Node,
        candidates: &[Score],
    ) -> Explanation {
        let k = graph.colours(node).len();
        let ratio = |&Score { node, degree, score }: &Score| {
            let ratio = score
                .filter(|_| degree > 0)
                .map(|cost| format!("{:.2}", cost as f64 / f64::from(degree)));
            Ratio { node, ratio: ratio.unwrap_or("∞".into()) }
        };
        let own = candidates.iter().find(|score| score.node == node);
        let is_one_k = graph.present().all(|other| graph.colours(other).len() == k);
        let stuck = match is_one_k {
            true => "Every node left has degree K = {k} or more.",
            false => "Every node left has at least as many neighbours as its class has colours.",
        };
        let why = match own.filter(|_| !self.is_supplied()) {
            None => vec![graph.tell(
                "{node} was chosen, though its degree is K = {k} or more.",
                [Chosen, High { node, k }],
            )],
            Some(own) => {
                let why = match own.score {
                    Some(_) => {
                        "{node} has the lowest cost over degree, {ratio}: it is cheap to spill, for how many it is in the way of."
                    }
                    None => "Spilling would shorten none of them, so {node} is as good as any.",
                };
                vec![
                    graph.tell(stuck, [AllHigh { k }]),
                    graph.tell(why, [LowestRatio { node }, ratio(own)]),
                ]
            }
        };
        let line = |score: &Score| {
            let (other, degree) = (score.node, score.degree as usize);
            let claims = [
                Cost { node: other, cost: score.score },
                Degree { node: other, degree },
                ratio(score),
            ];
            let cells = ["{node}", "{cost}", "{degree}", "{ratio}"];
            row(cells.map(|cell| graph.tell(cell, claims.clone())), other == node)
        };
        let mut notes = Vec::from_iter(self.unlisted(graph, candidates.len()));
        notes.push("The cost counts reads and writes, ten times for each loop around them.".into());
        if candidates.iter().any(|score| score.score.is_none()) {
            notes.push("∞ marks a node that is as short as spilling could make it.".into());
        }
        let tell = |pattern| graph.tell(pattern, [Queued { node }, High { node, k }]);
        let hope =
            tell("It goes on the stack all the same, since its neighbours may yet share colours.");
        let columns = vec!["Node", "Cost", "Degree", "Ratio"];
        Explanation {
            notes,
            candidates: Some(Table { columns, rows: candidates.iter().map(line).collect() }),
            ..self
                .at_word("Potential spill", "or push", tell("{node} may have to be spilled"))
                .saying(why)
                .saying([hope])
        }
    }

    /// For a table that has `listed` of the nodes that could have left the graph at this step.
    pub(super) fn unlisted(self, after: &GraphView, listed: usize) -> Option<Text> {
        let more = (after.present().count() + 1).saturating_sub(listed);
        (more > 0)
            .then(|| self.tell("The table leaves out {more:other node}.", [Unlisted { more }]))
    }
}
