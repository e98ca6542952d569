//! Conservative coalescing: merges a move's ends only if the graph stays as colourable as it was.
//!
//! George's test decides a move to or from a register, and Briggs's any other. A move that fails
//! waits until a node nearby falls below degree K.

use super::graph::Graph;
use super::ranking::{ABSENT, Ranking};
use super::{Colouring, ColouringStep, Verdict};
use crate::sort::Arrange;
use crate::{Id, IndexVec, MoveId, Node, Observer, Pieces, Place, Reg};

#[derive(Clone, Debug, Default)]
pub(super) struct Moves {
    /// Whether each move may still be coalesced.
    is_open: IndexVec<MoveId, bool>,
    /// The open moves that are worth testing, most often run first.
    ready: Ranking<MoveId>,
    /// The moves of each node that failed their test.
    postponed: IndexVec<Node, Vec<MoveId>>,
    open_ends: IndexVec<Node, u32>,
}

impl Moves {
    /// A temporary's moves stay closed: merged, it would be too long to be sure of a colour.
    pub fn start(&mut self, graph: &Graph, coalesces: bool) {
        self.is_open.reset(graph.moves.len(), false);
        self.ready.reset(graph.moves.len());
        self.postponed.reset(graph.vertices.len(), Vec::new());
        self.open_ends.reset(graph.vertices.len(), 0);
        for id in graph.moves.ids().filter(|_| coalesces) {
            let ends = graph.ends(id);
            if ends.iter().all(|&end| !graph[end].is_temporary) {
                self.is_open[id] = true;
                self.ready.set(id, graph.weights[id]);
                ends.into_iter().for_each(|end| self.open_ends[end] += 1);
            }
        }
    }

    pub fn next(&self) -> Option<MoveId> {
        self.ready.best()
    }

    pub fn is_open(&self, id: MoveId) -> bool {
        self.is_open.get(id.index()) == Some(&true)
    }

    pub fn is_move_related(&self, node: Node) -> bool {
        self.open_ends[node] > 0
    }

    pub fn enable(&mut self, node: Node, graph: &Graph) {
        for id in self.postponed[node].drain(..).filter(|&id| self.is_open[id]) {
            self.ready.set(id, graph.weights[id]);
        }
    }
}

impl Colouring {
    pub(super) fn coalesce(
        &mut self,
        tested: MoveId,
        pieces: &mut Pieces,
        observer: &mut impl Observer,
    ) -> ColouringStep {
        let mut ends = self.graph.ends(tested);
        ends.arrange_by_key(|&end| {
            (end.reg().is_none(), std::cmp::Reverse(self.graph[end].members.len()), end)
        });
        let [kept, gone] = ends;
        let verdict = match kept.reg() {
            _ if kept == gone => Verdict::Redundant,
            Some(reg) => self.george(reg, gone),
            None => self.briggs(kept, gone),
        };
        if verdict.postpones() {
            self.moves.ready.set(tested, ABSENT);
            ends.into_iter().for_each(|end| self.moves.postponed[end].push(tested));
        } else {
            self.close(tested);
        }
        if verdict.merges() {
            if let Some(reg) = kept.reg() {
                self.place(gone, Place::Reg(reg), pieces, observer);
            }
            self.combine(kept, gone);
        }
        ColouringStep::Coalesce { tested, kept, gone, verdict }
    }

    /// Safe if each neighbour is insignificant, or interferes with the register already.
    fn george(&mut self, reg: Reg, node: Node) -> Verdict {
        self.graph.count_walk(node);
        let graph = &self.graph;
        if node.reg().is_some() || !(graph[node].colours - graph[node].registers).contains(reg) {
            return Verdict::Constrained;
        }
        let objects = |&t: &Node| !graph[t].registers.contains(reg);
        Verdict::George { obstacle: graph.significant(node).find(objects) }
    }

    /// Safe if the merged node would have fewer than K neighbours of significant degree.
    fn briggs(&mut self, one: Node, other: Node) -> Verdict {
        self.graph.examine(other);
        if self.graph.is_adjacent(other, one) {
            return Verdict::Constrained;
        }
        let graph = &self.graph;
        let k = graph[one].colours.len();
        let registers = (graph[one].registers | graph[other].registers) & graph[one].colours;
        let mut significant = Vec::with_capacity(k);
        significant.extend(registers.iter().map(Node::of_reg));
        // A neighbour of both loses one edge in the merge.
        let stays = |&t: &Node| graph[t].degree as usize > k || !graph.is_adjacent(other, t);
        significant.extend(graph.significant(one).filter(stays).take(k - significant.len()));

        self.graph.examine(one);
        let graph = &self.graph;
        let is_new = |&t: &Node| !graph.is_adjacent(one, t);
        significant.extend(graph.significant(other).filter(is_new).take(k - significant.len()));
        Verdict::Briggs { is_safe: significant.len() < k, significant }
    }

    fn combine(&mut self, kept: Node, gone: Node) {
        self.moves.enable(gone, &self.graph);
        self.moves.open_ends[kept] += std::mem::take(&mut self.moves.open_ends[gone]);
        let absorbed = std::mem::take(&mut self.graph[gone]);
        self.graph[gone].alias = Some(kept);

        let vertex = &mut self.graph[kept];
        let was_significant = vertex.is_significant();
        vertex.members.extend(absorbed.members.iter().chain([&gone]));
        vertex.moves.extend(&absorbed.moves);
        vertex.cost = [vertex.cost, absorbed.cost].into_iter().flatten().reduce(|a, b| a + b);
        vertex.degree += ((absorbed.registers - vertex.registers) & vertex.colours).len() as u32;
        vertex.registers |= absorbed.registers;

        self.graph.examine(kept);
        for &neighbour in &absorbed.neighbours {
            self.graph.reindex(neighbour, gone);
            if self.graph[neighbour].is_present && !self.inherit_edge(kept, neighbour) {
                self.decrement_degree(neighbour);
            }
        }
        if self.graph[kept].is_significant() != was_significant {
            self.graph.announce_significance(kept);
        }
        self.rank(gone);
        self.rank(kept);
    }

    /// Joins `neighbour` to `kept`, which is being examined. Gives `false` if it was already.
    fn inherit_edge(&mut self, kept: Node, neighbour: Node) -> bool {
        let graph = &mut self.graph;
        match kept.reg() {
            Some(reg) if graph[neighbour].registers.contains(reg) => return false,
            Some(reg) => graph[neighbour].registers.insert(reg),
            None if graph.is_adjacent(kept, neighbour) => return false,
            None => {
                graph.add_neighbour(neighbour, kept);
                graph.add_neighbour(kept, neighbour);
                graph[kept].degree += 1;
            }
        }
        true
    }

    pub(super) fn freeze_moves(&mut self, node: Node) {
        for index in 0..self.graph[node].moves.len() {
            self.close(self.graph[node].moves[index]);
        }
    }

    fn close(&mut self, id: MoveId) {
        if std::mem::replace(&mut self.moves.is_open[id], false) {
            self.moves.ready.set(id, ABSENT);
            for end in self.graph.ends(id) {
                self.moves.open_ends[end] -= 1;
                self.rank(end);
            }
        }
    }
}
