//! Explains a node's colour or its spill, and the rewriting of a spilled value.

use super::{Explanation, Table, poletto, row};
use crate::Claim::*;
use crate::text::say;
use crate::{GraphView, State, Text};
use regscope_core::{Algorithm, Id, MoveId, Node, PieceId, Reg, RegSet, Selection, Value};

impl State<'_> {
    pub(super) fn explain_select(
        self,
        graph: &GraphView,
        node: Node,
        taken: RegSet,
        selection: &Selection,
    ) -> Explanation {
        let colours = graph.colours(node);
        let (regs, free) = (taken & colours, colours - taken);
        let have = |pattern| graph.tell(pattern, [NeighboursHave { node, regs }]);
        let neighbours = have(match regs {
            RegSet::EMPTY if taken.is_empty() => "No neighbour of {node} has a colour yet.",
            RegSet::EMPTY => "No neighbour of {node} has a colour that it could take.",
            all if all == colours => "The neighbours of {node} have every colour.",
            _ => "The neighbours of {node} have {regs}.",
        });
        let coloured = |pattern, reg| {
            graph.tell(pattern, [Coloured { node, reg }, NeighboursHave { node, regs }])
        };
        let gets = |reg| self.at_word("Select", "select", coloured("{node} gets {reg}", reg));
        let (mut explanation, why) = match *selection {
            Selection::Free(reg) if self.is_supplied() => (
                gets(reg),
                coloured("{reg} was chosen for it, and is free.", reg).claiming([Chosen]),
            ),
            Selection::Free(reg) if free.len() == 1 => {
                (gets(reg), coloured("That leaves only {reg}.", reg))
            }
            Selection::Free(reg) => {
                (gets(reg), say!("{} that is free.", self.first_of(reg, free, "")))
            }
            Selection::Biased(reg, moved) => (gets(reg), self.why_biased(graph, reg, moved)),
            Selection::Seize(reg, ref holders) => self.explain_seizure(graph, node, reg, holders),
            Selection::Spill => {
                let spilled = |pattern| graph.tell(pattern, [Uncolours { nodes: vec![node] }]);
                let is_constant = |it: Node| self.is_constant(self.piece(it.piece()).value);
                let why = match self.is_supplied() {
                    true => spilled("It was chosen to go without a register.").claiming([Chosen]),
                    false if graph.members(node).any(is_constant) => spilled(
                        "So it must go without a register, and there will be another round.",
                    ),
                    false => spilled("So it must live in memory, and there will be another round."),
                };
                (self.at_word("Spill", "spill", spilled("Spill {nodes}")), why)
            }
        };
        explanation.sentences = vec![neighbours, why];
        if let Selection::Free(reg) | Selection::Biased(reg, _) = *selection
            && graph[node].is_potential_spill
        {
            let why = "Optimism paid: {node} was a potential spill, and a colour is left for it.";
            explanation.notes.push(coloured(why, reg).claiming([WasPotentialSpill { node }]));
        }
        Explanation {
            candidates: Some(self.colour_table(graph, node, taken, selection)),
            ..explanation
        }
    }

    /// A later round colours the graph anew, and a temporary may yet seize a colour.
    fn why_biased(self, graph: &GraphView, reg: Reg, moved: MoveId) -> Text {
        let (ends, last) = (graph.moves[moved.index()], self.replay.finished());
        let colour = |end: Node| end.reg().or_else(|| last.piece(end.piece()).place.reg());
        let is_last_round = self.replay.rounds().last().is_some_and(|&round| round < self.step);
        match is_last_round && [ends.to, ends.from].map(colour) == [Some(reg); 2] {
            true => graph.tell(
                "{reg} is free, and saves the {moved}.",
                [OtherEnd { moved, reg }, Vanishes { moved }],
            ),
            false => graph.tell(
                "{reg} is free, and is the colour at the other end of the {moved}.",
                [OtherEnd { moved, reg }],
            ),
        }
    }

    fn colour_table(
        self,
        graph: &GraphView,
        node: Node,
        taken: RegSet,
        selection: &Selection,
    ) -> Table {
        let holder = |other: Node| match other.reg().is_some() && graph[other].members.is_empty() {
            true => "the register's own node".into(),
            false => graph.name(other),
        };
        let line = |reg: Reg| {
            let holders = match selection {
                Selection::Seize(seized, nodes) if *seized == reg => {
                    graph.tell("{nodes:alone}", [TakenBy { node, reg, nodes: nodes.clone() }])
                }
                _ if !taken.contains(reg) => {
                    graph.tell("free", [TakenBy { node, reg, nodes: Vec::new() }])
                }
                _ => {
                    let nodes: Vec<_> = graph
                        .neighbours(node)
                        .filter(|&other| graph.colour(other) == Some(reg))
                        .collect();
                    Text::list(nodes.iter().copied().map(holder)).claiming([TakenBy {
                        node,
                        reg,
                        nodes,
                    }])
                }
            };
            row([self.program().reg(reg), holders], selection.reg() == Some(reg))
        };
        Table {
            columns: vec!["Colour", "Taken by"],
            rows: graph.colours(node).iter().map(line).collect(),
        }
    }

    fn explain_seizure(
        self,
        graph: &GraphView,
        node: Node,
        reg: Reg,
        holders: &[Node],
    ) -> (Explanation, Text) {
        let tell = |pattern| {
            let (nodes, is_temporary) = (|| holders.to_vec(), Temporaries { nodes: vec![node] });
            let taken = [TakenBy { node, reg, nodes: nodes() }, Uncolours { nodes: nodes() }];
            graph.tell(pattern, [&taken[..], &[Coloured { node, reg }, is_temporary]].concat())
        };
        let outcome = match holders.iter().any(|&holder| graph[holder].is_temporary) {
            true => {
                "It is a temporary and cannot be spilled, so it displaces {nodes:alone}. A displaced temporary looks for another colour."
            }
            false if self.is_supplied() => {
                "It is a temporary and cannot be spilled. The colour chosen for it means spilling {nodes:alone}."
            }
            false => {
                "It is a temporary and cannot be spilled. The cheapest way to free a colour is to spill {nodes:alone}."
            }
        };
        (
            self.at_word("Spill", "spill", tell("{node} takes {reg} from {nodes:alone}")),
            tell(outcome),
        )
    }

    pub(super) fn explain_rewrite(self, value: Value, temporaries: &[PieceId]) -> Explanation {
        let tell = |pattern| self.tell(pattern, [Rewritten { value, pieces: temporaries.into() }]);
        let home = match self.is_constant(value) {
            true => tell(
                "{value} is a constant, so it needs no slot: it is made again where it is used.",
            )
            .claiming([Constant { value }]),
            false => tell("{value} lives in memory from now on."),
        };
        let serves = |&piece: &PieceId| {
            self.tell("{piece} at {at}", [Serves { piece, at: self.piece(piece).span.start }])
        };
        let how = match temporaries {
            [] => tell(
                "None of its instructions needs it in a register of its own, so it needs no temporary.",
            ),
            _ => say!(
                "{}: {}.",
                tell(
                    "It needs a register at {pieces:#operand}, and gets a short temporary for {pieces:it/each}"
                ),
                Text::list(temporaries.iter().map(serves)),
            ),
        };
        let heading = tell("Rewrite the program for {value}");
        match self.replay.algorithm() {
            Algorithm::Poletto => {
                Explanation::new("Rewrite", heading, poletto::POLETTO, poletto::POLETTO.len() - 1)
            }
            _ => self.at_word("Rewrite", "rewrite", heading),
        }
        .saying([home, how])
    }
}
