//! Gives the next node a colour that no neighbour has, or else spills it.
//!
//! A temporary cannot be spilled, so it seizes the colour whose holders are cheapest to spill. It
//! takes one from another temporary only if that has more colours to choose from, so this ends.

use super::{Colouring, ColouringStep, Selection};
use crate::analysis::Facts;
use crate::{Algorithm, Choice, Error, Node, Observer, Pieces, Place, Refusal, Reg, RegSet};
use std::cmp::Reverse;

fn colour(node: Node, pieces: &Pieces) -> Option<Reg> {
    node.reg().or_else(|| pieces[node.piece()].place.reg())
}

impl Colouring {
    pub(super) fn select(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        node: Node,
        choice: Option<Choice>,
        observer: &mut impl Observer,
    ) -> Result<ColouringStep, Error> {
        let (registers, neighbours) = self.conflicts(node);
        let taken = registers | neighbours.iter().filter_map(|&n| colour(n, pieces)).collect();
        let free = self.graph[node].colours - taken;
        let selection = if let Some(choice) = choice {
            self.select_as_chosen(node, free, choice, pieces)?
        } else if let Some(biased) = self.biased(node, free, pieces) {
            biased
        } else if let Some(reg) = facts.machine.cheapest(free) {
            Selection::Free(reg)
        } else if !self.graph[node].is_temporary {
            Selection::Spill
        } else {
            let piece = pieces[node.piece()];
            let class = facts.function.values()[piece.value].class;
            (self.cheapest_seizure(node, pieces))
                .ok_or(Error::TooFewRegisters { inst: piece.span.start.inst(), class })?
        };

        self.waiting.pop_front();
        if let Selection::Seize(_, holders) = &selection {
            holders.iter().for_each(|&holder| self.dispossess(holder, pieces, observer));
        }
        self.place(node, selection.reg().map_or(Place::Memory, Place::Reg), pieces, observer);
        if let (Algorithm::Dsatur, Some(reg)) = (self.algorithm, selection.reg()) {
            if let Selection::Seize(_, holders) = &selection {
                holders.iter().for_each(|&holder| self.desaturate(holder, reg, pieces));
            }
            self.saturate(node, reg);
        }
        Ok(ColouringStep::Select { node, taken, selection })
    }

    /// A temporary looks past coalescing to its own neighbours, so that it can spill just those.
    fn conflicts(&self, node: Node) -> (RegSet, &[Node]) {
        let vertex = &self.graph[node];
        match vertex.is_temporary {
            true => (vertex.own_registers, &vertex.neighbours[..vertex.own_neighbours]),
            false => (vertex.registers, &vertex.neighbours),
        }
    }

    fn holders(&self, node: Node, reg: Reg, pieces: &Pieces) -> impl Iterator<Item = Node> {
        self.conflicts(node).1.iter().copied().filter(move |&n| colour(n, pieces) == Some(reg))
    }

    /// The free colour that removes the node's most often run move.
    fn biased(&self, node: Node, free: RegSet, pieces: &Pieces) -> Option<Selection> {
        if !self.settings.move_biasing || self.algorithm == Algorithm::ChaitinBriggs {
            return None;
        }
        let offers = self.graph[node].moves.iter().filter_map(|&id| {
            let reg = self.graph.ends(id).into_iter().find_map(|end| colour(end, pieces))?;
            free.contains(reg).then_some((self.graph.weights[id], Reverse((reg, id))))
        });
        offers.max().map(|(_, Reverse((reg, id)))| Selection::Biased(reg, id))
    }

    fn cheapest_seizure(&self, node: Node, pieces: &Pieces) -> Option<Selection> {
        let seizable = self.graph[node].colours.filter(|reg| self.can_seize(node, reg, pieces));
        let price = |&reg: &Reg| {
            let cost = |holder: Node| self.costs[pieces[holder.piece()].value].unwrap_or(u64::MAX);
            self.holders(node, reg, pieces).map(cost).fold(0, u64::saturating_add)
        };
        let reg = seizable.iter().min_by_key(price)?;
        Some(Selection::Seize(reg, self.holders(node, reg, pieces).collect()))
    }

    fn can_seize(&self, node: Node, reg: Reg, pieces: &Pieces) -> bool {
        let options = |node: Node| self.graph[node].colours - self.graph[node].own_registers;
        let yields = |holder: Node| {
            !self.graph[holder].is_temporary || options(holder).len() > options(node).len()
        };
        self.graph[node].is_temporary
            && options(node).contains(reg)
            && self.holders(node, reg, pieces).all(yields)
    }

    fn select_as_chosen(
        &self,
        node: Node,
        free: RegSet,
        choice: Choice,
        pieces: &Pieces,
    ) -> Result<Selection, Refusal> {
        let (vertex, piece) = (&self.graph[node], pieces[node.piece()]);
        match choice {
            Choice::Spill if vertex.is_temporary => {
                Err(Refusal::Needed { value: piece.value, at: piece.span.start })
            }
            Choice::Spill => Ok(Selection::Spill),
            Choice::Register(reg) if free.contains(reg) => Ok(Selection::Free(reg)),
            Choice::Register(reg) if !vertex.colours.contains(reg) => {
                Err(Refusal::Unavailable(reg))
            }
            Choice::Register(reg) if self.can_seize(node, reg, pieces) => {
                Ok(Selection::Seize(reg, self.holders(node, reg, pieces).collect()))
            }
            Choice::Register(reg) => {
                let by = self.holders(node, reg, pieces).next().map(|n| pieces[n.piece()].value);
                Err(Refusal::Interferes { reg, by })
            }
            _ => Err(Refusal::NotAnAlternative),
        }
    }

    fn dispossess(&mut self, holder: Node, pieces: &mut Pieces, observer: &mut impl Observer) {
        if self.graph[holder].is_temporary {
            pieces.assign(holder.piece(), Place::Undecided, observer);
            self.waiting.push_front(holder);
        } else {
            pieces.assign(holder.piece(), Place::Memory, observer);
            self.spilled.push_back(pieces[holder.piece()].value);
        }
    }

    /// Colours or spills a node, with all that was merged into it.
    pub(super) fn place(
        &mut self,
        node: Node,
        place: Place,
        pieces: &mut Pieces,
        observer: &mut impl Observer,
    ) {
        for member in [&node].into_iter().chain(&self.graph[node].members) {
            pieces.assign(member.piece(), place, observer);
            if place == Place::Memory {
                self.spilled.push_back(pieces[member.piece()].value);
            }
        }
    }
}
