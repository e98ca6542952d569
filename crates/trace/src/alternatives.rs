//! The choices that were open at a step of a textbook allocator, and which of them its rule allows.

use crate::text::say;
use crate::{GraphView, MoveStatus, NodeStatus, State, Text};
use regscope_core::{
    Algorithm, Choice, ColouringStep, Decision, Grant, LocalAction, Node, Pieces, PolettoStep, Reg,
    RegSet, Selection, Value,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alternative {
    pub choice: Choice,
    pub label: Text,
    /// Whether the algorithm could have made this choice itself, with its ties broken otherwise.
    pub follows_rule: bool,
}

/// The work lists of George and Appel's loop.
pub(crate) struct WorkLists {
    pub simplify: Vec<Node>,
    pub freeze: Vec<Node>,
    pub spill: Vec<Node>,
}

impl GraphView<'_> {
    pub(crate) fn work_lists(&self) -> WorkLists {
        let (spill, low): (Vec<_>, Vec<_>) =
            self.present().partition(|&node| self.is_significant(node));
        let (simplify, freeze) =
            low.into_iter().partition(|&node| self.open_moves_of(node).next().is_none());
        WorkLists { simplify, freeze, spill }
    }

    /// The nodes that are equally best to remove, or to order, next.
    fn best_next(&self) -> Vec<Node> {
        let is_ordered = |node: &&Node| self[**node].status != NodeStatus::Present;
        match self.built.replay.algorithm() {
            Algorithm::Dsatur => all_best(self.present(), |node| self.saturation(node).len()),
            Algorithm::Chordal => all_best(self.present(), |node| {
                self.neighbours(node).iter().filter(is_ordered).count()
            }),
            _ => match self.work_lists() {
                lists if !lists.simplify.is_empty() || !lists.freeze.is_empty() => lists.simplify,
                lists => all_best(lists.spill.into_iter(), |node| {
                    let gain = self[node].cost.map(|cost| self.degree(node) as f64 / cost as f64);
                    (gain.map(f64::to_bits), !self[node].is_temporary)
                }),
            },
        }
    }
}

/// The items with the highest score, in their order.
fn all_best<T: Copy, K: Ord + Copy>(
    items: impl Iterator<Item = T>,
    score: impl Fn(T) -> K,
) -> Vec<T> {
    let scored: Vec<_> = items.map(|item| (item, score(item))).collect();
    let best = scored.iter().map(|&(_, score)| score).max();
    scored.into_iter().filter(|&(_, score)| Some(score) == best).map(|(item, _)| item).collect()
}

impl State<'_> {
    /// Whether this step's decision was made for the allocator.
    pub fn is_supplied(self) -> bool {
        self.replay.trace().options.choice_at(self.step).is_some()
    }

    /// Legal choices for this step, its own included. Empty for a step that decides nothing.
    pub fn alternatives(self) -> Vec<Alternative> {
        match self.decision() {
            Some(Decision::Colouring(step)) => {
                self.colouring_alternatives(step).unwrap_or_default()
            }
            Some(Decision::Poletto(step)) => match &**step {
                PolettoStep::Scan { value, active, usable, .. } => {
                    self.poletto_alternatives(*value, active, *usable)
                }
                PolettoStep::SetAside(_) => Vec::new(),
            },
            Some(Decision::Local(step)) => match &step.action {
                LocalAction::Pin { candidates, .. } => self.pin_alternatives(candidates),
                LocalAction::Grant(Grant { usable, best, reg, .. }) => {
                    self.places(*usable, *best, reg.is_none().then_some(best.is_empty()))
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// `memory` says whether spilling follows the rule, if it is legal at all.
    fn places(self, legal: RegSet, best: RegSet, memory: Option<bool>) -> Vec<Alternative> {
        let register = |reg| Alternative {
            choice: Choice::Register(reg),
            label: self.program().reg(reg),
            follows_rule: best.contains(reg),
        };
        let spill = |follows_rule| Alternative {
            choice: Choice::Spill,
            label: "memory".into(),
            follows_rule,
        };
        legal.iter().map(register).chain(memory.map(spill)).collect()
    }

    fn pin_alternatives(self, candidates: &[(Value, u64)]) -> Vec<Alternative> {
        let pin = |&(value, count): &(Value, u64)| Alternative {
            choice: Choice::Next(Pieces::first(value)),
            label: self.program().value(value),
            follows_rule: count == candidates[0].1,
        };
        candidates.iter().map(pin).collect()
    }

    fn poletto_alternatives(
        self,
        value: Value,
        active: &[(Reg, Value)],
        usable: RegSet,
    ) -> Vec<Alternative> {
        let free = usable - active.iter().map(|&(reg, _)| reg).collect();
        if !free.is_empty() {
            return self.places(usable, free, Some(false));
        }
        let rivals =
            active.iter().filter(|&&(reg, _)| usable.contains(reg)).map(|&(reg, v)| (Some(reg), v));
        let last =
            all_best(rivals.chain([(None, value)]), |(_, value)| self.replay.span(value).end);
        self.places(
            usable,
            last.iter().filter_map(|&(reg, _)| reg).collect(),
            Some(last.contains(&(None, value))),
        )
    }

    fn colouring_alternatives(self, step: &ColouringStep) -> Option<Vec<Alternative>> {
        let graph = self.previous().graph()?;
        Some(match step {
            ColouringStep::Build { .. } => Vec::new(),
            ColouringStep::Select { node, taken, selection } => {
                let free = graph.colours(*node) - *taken;
                let memory = (!graph[*node].is_temporary).then_some(free.is_empty());
                match *selection {
                    Selection::Biased(reg, _) => {
                        let partners = graph.moves_of(*node).flat_map(|id| graph.ends(id));
                        let wished: RegSet = partners.filter_map(|end| graph.colour(end)).collect();
                        self.places(free, wished.with(reg), memory)
                    }
                    Selection::Seize(reg, _) if free.is_empty() => {
                        self.places(free.with(reg), free.with(reg), memory)
                    }
                    _ => self.places(free, free, memory),
                }
            }
            _ => self.removal_alternatives(&graph, step),
        })
    }

    fn removal_alternatives(self, graph: &GraphView, step: &ColouringStep) -> Vec<Alternative> {
        let lists = graph.work_lists();
        let may_coalesce = lists.simplify.is_empty();
        let coalesces = may_coalesce && matches!(step, ColouringStep::Coalesce { .. });
        let mut best = if coalesces { Vec::new() } else { graph.best_next() };
        if let (ColouringStep::Order { node, .. }, false) = (step, self.is_supplied()) {
            best.push(*node);
        }
        best.sort_unstable();
        let next = graph.present().map(|node| Alternative {
            choice: Choice::Next(node.piece()),
            label: graph.name(node),
            follows_rule: best.binary_search(&node).is_ok(),
        });
        let open = graph.move_ids().filter(|&id| graph.move_status(id) == MoveStatus::Open);
        let coalesce = open.map(|id| {
            let [to, from] = graph.ends(id).map(|end| graph.name(end));
            Alternative {
                choice: Choice::Coalesce(id),
                label: say!("coalesce {} and {}", to, from),
                follows_rule: coalesces,
            }
        });
        let freeze = lists.freeze.iter().map(|&node| Alternative {
            choice: Choice::Freeze(node.piece()),
            label: say!("freeze {}", graph.name(node)),
            follows_rule: may_coalesce && !coalesces,
        });
        next.chain(coalesce).chain(freeze).collect()
    }
}
