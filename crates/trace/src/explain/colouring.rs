//! Explains how the interference graph is built, and emptied onto the select stack.

use super::{Explanation, Table, WorkList, count, row};
use crate::text::say;
use crate::{GraphView, MoveStatus, State, Text};
use regscope_core::{Algorithm, ColouringStep, MoveId, Node, Score, Verdict};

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
                self.explain_simplify(graph, *node, *degree)
            }
            ColouringStep::Coalesce { tested, kept, gone, verdict } => {
                self.explain_coalesce(graph, *tested, [*kept, *gone], verdict)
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
        let heading = match graph.round {
            1 => say!("Build the interference graph"),
            round => say!("Round {}: build the graph again", round.to_string()),
        };
        let size = say!(
            "It has {}, {} and {}. A value interferes with all that is live where it is written, and cannot share a register with any of it.",
            count(graph.present().count(), "node"),
            count(graph.edges.len(), "edge"),
            count(graph.moves.len(), "move"),
        );
        let mut explanation = self.at_word("Build", "build", heading).saying([size]);
        let temporaries: Vec<_> =
            graph.present().filter(|&node| graph[node].is_temporary).collect();
        if !temporaries.is_empty() {
            let names = Text::list(temporaries.into_iter().map(|node| graph.name(node)));
            explanation.sentences.push(say!(
                "In place of the spilled values it has {}: each lasts one instruction, and is never spilled.",
                names
            ));
        }
        let function = self.program().function;
        if function.insts().any(|inst| function.is_copy(inst)) {
            explanation.notes.push(match self.replay.trace().options.settings.copies_interfere {
                true => say!("A copy interferes with its source, if that lives on."),
                false => say!("A copy does not interfere with its source, since they are equal."),
            });
        }
        if graph.nodes.first().is_some_and(|node| node.reg().is_some()) {
            explanation.notes.push(say!(
                "A register that is named, clobbered or passed in is a node with its colour given."
            ));
        }
        explanation
    }

    fn explain_simplify(self, graph: &GraphView, node: Node, degree: u32) -> Explanation {
        let chosen =
            self.is_supplied().then(|| say!("{} was chosen to go next.", graph.name(node)));
        let why = say!(
            "{} has {} left, fewer than K = {}. However the rest is coloured, a colour will remain for it, so it can wait on the stack.",
            graph.name(node),
            if degree == 0 { "no neighbours".into() } else { count(degree as usize, "neighbour") },
            graph.colours(node).len().to_string(),
        );
        self.at_word("Simplify", "simplify", say!("Remove {}", graph.name(node)))
            .saying(chosen.into_iter().chain([why]))
    }

    fn explain_coalesce(
        self,
        graph: &GraphView,
        tested: MoveId,
        ends: [Node; 2],
        verdict: &Verdict,
    ) -> Explanation {
        let before = self.previous().graph().expect("a graph is built before its moves are tested");
        let ([kept, gone], k) =
            (ends.map(|end| before.name(end)), graph.colours(ends[1]).len().to_string());
        let (kept, gone) = (|| kept.clone(), || gone.clone());
        let names = |nodes: &[Node]| Text::list(nodes.iter().map(|&node| before.name(node)));
        let why = match verdict {
            Verdict::Redundant => {
                say!("Earlier merges have put both its ends in {}, so it is gone too.", kept())
            }
            Verdict::Constrained
                if ends[0].reg().is_some_and(|reg| !graph.colours(ends[1]).contains(reg)) =>
            {
                say!(
                    "{} is not among the registers that are handed out, so the move stays.",
                    kept()
                )
            }
            Verdict::Constrained => say!("They interfere, so the move is constrained, and stays."),
            Verdict::Briggs { significant, .. } if significant.is_empty() => {
                say!(
                    "Briggs's test passes: merged, they have no neighbour of degree K = {} or more.",
                    k
                )
            }
            Verdict::Briggs { significant, is_safe: true } => say!(
                "Briggs's test passes: merged, they have fewer than K = {} neighbours of significant degree, only {}.",
                k,
                names(significant),
            ),
            Verdict::Briggs { significant, is_safe: false } => say!(
                "Briggs's test fails: merged, they would have K = {} neighbours of significant degree, {}. The move waits for degrees to fall.",
                k,
                names(significant),
            ),
            Verdict::George { obstacle: None } => say!(
                "George's test passes: each neighbour of {} has a degree below K = {}, or interferes with {} already.",
                gone(),
                k,
                kept(),
            ),
            Verdict::George { obstacle: Some(obstacle) } => say!(
                "George's test fails: {}, a neighbour of {}, has degree {} and does not interfere with {} yet. The move waits for degrees to fall.",
                before.name(*obstacle),
                gone(),
                before.degree(*obstacle).to_string(),
                kept(),
            ),
        };
        let (kind, heading) = match verdict {
            Verdict::Redundant => ("Coalesce", say!("A move within {} vanishes", kept())),
            Verdict::Constrained => ("Constrained", say!("{} and {} cannot merge", kept(), gone())),
            _ if verdict.merges() => ("Coalesce", say!("Merge {} and {}", kept(), gone())),
            _ => ("Coalesce", say!("{} and {} cannot merge yet", kept(), gone())),
        };
        let joined = say!("In one register, they would need no {}.", graph.move_text(tested));
        let joined = (*verdict != Verdict::Redundant).then_some(joined);
        self.at_word(kind, "coalesce", heading).saying(joined.into_iter().chain([why]))
    }

    fn explain_freeze(self, graph: &GraphView, node: Node) -> Explanation {
        let why = match self.is_supplied() {
            true => say!("{} was chosen to give up its moves.", graph.name(node)),
            false => say!(
                "Nothing can be simplified, and no move is safe to coalesce. {} has low degree, and only its moves hold it back.",
                graph.name(node)
            ),
        };
        self.at_word("Freeze", "freeze", say!("Freeze the moves of {}", graph.name(node))).saying([
            why,
            say!("They will not be coalesced, so it can be simplified like any other node."),
        ])
    }

    fn explain_potential_spill(
        self,
        graph: &GraphView,
        node: Node,
        candidates: &[Score],
    ) -> Explanation {
        let (name, k) = (|| graph.name(node), graph.colours(node).len().to_string());
        let priority = |score: &Score| match score.score {
            Some(cost) => format!("{:.2}", cost as f64 / f64::from(score.degree)).into(),
            None => Text::from("∞"),
        };
        let own =
            candidates.iter().find(|score| score.node == node).map(priority).unwrap_or_default();
        let why = match self.is_supplied() {
            true => say!("{} was chosen, though its degree is K = {} or more.", name(), k),
            false => say!(
                "Every node left has degree K = {} or more. {} has the lowest cost over degree, {}: it is cheap to spill, and in the way of many.",
                k,
                name(),
                own,
            ),
        };
        let line = |score: &Score| {
            let cost = score.score.map_or("∞".into(), |cost| cost.to_string());
            row(
                [
                    graph.name(score.node),
                    cost.into(),
                    score.degree.to_string().into(),
                    priority(score),
                ],
                score.node == node,
            )
        };
        let mut notes =
            vec![say!("The cost counts reads and writes, ten times for each loop around them.")];
        if candidates.iter().any(|score| score.score.is_none()) {
            notes.push(say!("∞ marks a node that is as short as spilling could make it."));
        }
        let hope =
            say!("It goes on the stack all the same, since its neighbours may yet share colours.");
        Explanation {
            notes,
            candidates: Some(Table {
                columns: vec!["Node", "Cost", "Degree", "Ratio"],
                rows: candidates.iter().map(line).collect(),
            }),
            ..self
                .at_word("Potential spill", "or push", say!("{} may have to be spilled", name()))
                .saying([why, hope])
        }
    }
}
