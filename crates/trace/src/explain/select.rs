//! Explains a node's colour or its spill, and the rewriting of a spilled value.

use super::{Explanation, Table, count, poletto, row};
use crate::text::say;
use crate::{GraphView, State, Text};
use regscope_core::{Algorithm, Node, PieceId, Reg, RegSet, Selection, Value};

impl State<'_> {
    pub(super) fn explain_select(
        self,
        graph: &GraphView,
        node: Node,
        taken: RegSet,
        selection: &Selection,
    ) -> Explanation {
        let (program, name) = (self.program(), || graph.name(node));
        let colours = graph.colours(node);
        let regs = |regs: RegSet| Text::list(regs.iter().map(|reg| program.reg(reg)));
        let neighbours = match taken & colours {
            RegSet::EMPTY => say!("No neighbour of {} has a colour yet.", name()),
            all if all == colours => say!("The neighbours of {} have every colour.", name()),
            some => say!("The neighbours of {} have {}.", name(), regs(some)),
        };
        let gets =
            |reg| self.at_word("Select", "select", say!("{} gets {}", name(), program.reg(reg)));
        let (mut explanation, why) = match *selection {
            Selection::Free(reg) if self.is_supplied() => {
                (gets(reg), say!("{} was chosen for it, and is free.", program.reg(reg)))
            }
            Selection::Free(reg) if (colours - taken).len() == 1 => {
                (gets(reg), say!("That leaves only {}.", program.reg(reg)))
            }
            Selection::Free(reg) => {
                (gets(reg), say!("{} is the first that is free.", program.reg(reg)))
            }
            Selection::Biased(reg, id) => (
                gets(reg),
                say!("{} is free, and saves the {}.", program.reg(reg), graph.move_text(id)),
            ),
            Selection::Seize(reg, ref holders) => self.explain_seizure(graph, node, reg, holders),
            Selection::Spill => (
                self.at_word("Spill", "spill", say!("Spill {}", name())),
                match self.is_supplied() {
                    true => say!("It was chosen to live in memory."),
                    false => say!("So it must live in memory, and there will be another round."),
                },
            ),
        };
        explanation.sentences = vec![neighbours, why];
        if graph[node].is_potential_spill
            && matches!(selection, Selection::Free(_) | Selection::Biased(..))
        {
            explanation.notes.push(say!(
                "Optimism paid: {} was a potential spill, and need not be spilled.",
                name()
            ));
        }
        let holder = |other: Node| match other.reg().is_some() && graph[other].members.is_empty() {
            true => "the register's own node".into(),
            false => graph.name(other),
        };
        let line = |reg: Reg| {
            let holders = graph.neighbours(node).filter(|&other| graph.colour(other) == Some(reg));
            let holders = Text::list(holders.map(holder));
            let holders = match selection {
                Selection::Seize(seized, from) if *seized == reg => {
                    Text::list(from.iter().map(|&n| graph.own_name(n)))
                }
                _ if !taken.contains(reg) => "free".into(),
                _ => holders,
            };
            row([program.reg(reg), holders], selection.reg() == Some(reg))
        };
        let rows = colours.iter().map(line).collect();
        Explanation {
            candidates: Some(Table { columns: vec!["Colour", "Taken by"], rows }),
            ..explanation
        }
    }

    fn explain_seizure(
        self,
        graph: &GraphView,
        node: Node,
        reg: Reg,
        holders: &[Node],
    ) -> (Explanation, Text) {
        let names = || Text::list(holders.iter().map(|&holder| graph.own_name(holder)));
        let heading =
            say!("{} takes {} from {}", graph.name(node), self.program().reg(reg), names());
        let outcome = match (
            holders.iter().any(|&holder| graph[holder].is_temporary),
            self.is_supplied(),
        ) {
            (true, _) => {
                "It is a temporary and cannot be spilled, so it displaces {}. A displaced temporary looks for another colour."
            }
            (false, true) => {
                "It is a temporary and cannot be spilled. The colour chosen for it means spilling {}."
            }
            (false, false) => {
                "It is a temporary and cannot be spilled. The cheapest way to free a colour is to spill {}."
            }
        };
        (self.at_word("Spill", "spill", heading), say!(outcome, names()))
    }

    pub(super) fn explain_rewrite(self, value: Value, temporaries: &[PieceId]) -> Explanation {
        let name = || self.program().value(value);
        let home = match self.program().function.values()[value].is_constant() {
            true => say!(
                "{} is a constant, so it needs no slot: it is made again where it is used.",
                name()
            ),
            false => say!("{} lives in memory from now on.", name()),
        };
        let at = |&id: &PieceId| say!("{} at {}", self.piece_name(id), self.piece(id).span.start);
        let how = match temporaries.len() {
            0 => say!(
                "Its instructions can all read or write memory, as a copy can, so it needs no temporary."
            ),
            number => say!(
                "It needs a register at {}, and gets a short temporary for each: {}.",
                count(number, "operand"),
                Text::list(temporaries.iter().map(at)),
            ),
        };
        let heading = say!("Rewrite the program for {}", name());
        match self.replay.algorithm() {
            Algorithm::Poletto => {
                Explanation::new("Rewrite", heading, poletto::POLETTO, poletto::POLETTO.len() - 1)
            }
            _ => self.at_word("Rewrite", "rewrite", heading),
        }
        .saying([home, how])
    }
}
