//! Builds the interference graph, in one walk down the function and then one over the nodes.
//!
//! Each piece that is not in memory is a node. What an instruction writes interferes with all
//! that is live there, and so does each register that it takes for itself.

use super::graph::{Graph, Vertex};
use super::{ColouringStep, GraphMove, GraphNode, Interference};
use crate::analysis::Facts;
use crate::sort::Arrange;
use crate::{
    Block, Class, Constraint, Error, Function, Id, IndexVec, Inst, Node, Pieces, Place, Point, Pos,
    Range, Reg, RegSet, Value, reservations,
};

/// A pair counts again at each instruction that makes it interfere.
const MOST_PAIRS: usize = 30_000_000;
/// A trace lists every edge, so it allows fewer.
const MOST_RECORDED_PAIRS: usize = 2_000_000;

#[derive(Clone, Copy, Debug)]
struct Live {
    node: Node,
    value: Value,
    range: Range,
    /// Whether the range begins with a write or a reload, and not at the top of a block.
    is_written: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Builder {
    /// How many instructions, and then nodes, are done.
    done: usize,
    graph: Graph,
    copies_interfere: bool,
    /// The ranges still to start, last first.
    starts: Vec<Live>,
    /// By class. May still hold ranges that have ended.
    live: [Vec<Live>; 2],
    latest: IndexVec<Value, Option<(Node, Pos)>>,
    /// The registers that are worth a node.
    registers: RegSet,
    pairs: usize,
    /// Kept only for a listener: the edges by their lower end, until that node is done.
    found: Option<IndexVec<Node, Vec<Interference>>>,
    edges: Vec<Interference>,
}

impl Builder {
    pub fn new(facts: Facts, copies_interfere: bool, is_recorded: bool) -> Self {
        let pinned = facts.function.pinned().iter().map(|&(_, reg)| reg);
        Self {
            done: 0,
            graph: Graph::default(),
            copies_interfere,
            starts: Vec::new(),
            live: Default::default(),
            latest: IndexVec::filled(facts.function.values().len(), None),
            registers: facts.machine.allocatable | pinned.collect(),
            pairs: 0,
            found: is_recorded.then(IndexVec::default),
            edges: Vec::new(),
        }
    }

    /// `costs` has nothing for a value that is spilled already, or gains nothing from it.
    pub fn add_nodes(
        &mut self,
        facts: Facts,
        pieces: &Pieces,
        costs: &IndexVec<Value, Option<u64>>,
        is_spilled: &IndexVec<Value, bool>,
    ) {
        let Facts { function, machine, mentions, intervals, .. } = facts;
        let is_reachable = reachable(function);
        self.graph.vertices.reset(Reg::COUNT + pieces.all().len(), Vertex::default());
        if let Some(found) = &mut self.found {
            found.reset(self.graph.vertices.len(), Vec::new());
        }
        for (id, piece) in pieces.all().entries().filter(|(_, piece)| piece.place != Place::Memory)
        {
            let (value, info) = (piece.value, function.values()[piece.value]);
            let node = info.pinned().map_or(Node::of_piece(id), Node::of_reg);
            let is_temporary = is_spilled[value];
            for range in piece.span.clip(intervals.ranges(value)) {
                let first = mentions.uses_from(value, range.start).first();
                let is_defined =
                    first.is_some_and(|first| first.is_def() && first.pos == range.start);
                // Nothing is written on the way to dead code, so there all that is live interferes.
                let is_defined = is_defined || !is_reachable[function.block_at(range.start)];
                self.starts.push(Live {
                    node,
                    value,
                    range,
                    is_written: is_temporary || is_defined,
                });
            }
            let vertex = &mut self.graph[node];
            vertex.is_present = info.pinned().is_none() && piece.span.start < piece.span.end;
            (vertex.is_temporary, vertex.cost) = (is_temporary, costs[value]);
            vertex.colours = machine.allocatable.of_class(info.class);
        }
        self.starts.arrange_by_unique_key(|live| std::cmp::Reverse((live.range.start, live.node)));
    }

    /// Deals with one instruction or one node. Gives `false` once the graph is whole.
    pub fn work(&mut self, facts: Facts) -> Result<bool, Error> {
        match self.done.checked_sub(facts.function.insts().len()) {
            None => self.walk(facts, Inst::new(self.done))?,
            Some(node) if node < self.graph.vertices.len() => self.settle(Node::new(node)),
            Some(_) => {
                self.add_phi_moves(facts);
                return Ok(false);
            }
        }
        self.done += 1;
        Ok(true)
    }

    /// Drops the node's edges that were found twice. The first finding is the edge's cause.
    fn settle(&mut self, node: Node) {
        self.graph.settle(node);
        if let Some(found) = &mut self.found {
            let mut edges = std::mem::take(&mut found[node]);
            edges.arrange_by_key(|edge| edge.0.max(edge.1));
            edges.dedup_by_key(|edge| edge.0.max(edge.1));
            self.edges.append(&mut edges);
        }
    }

    fn add_phi_moves(&mut self, facts: Facts) {
        let function = facts.function;
        for edge in function.edges() {
            let whole = |builder: &Self, value: Value| {
                builder.latest[value]
                    .map(|(node, _)| node)
                    .filter(|&n| !builder.graph[n].is_temporary)
            };
            for (phi, input) in function.phi_pairs(edge) {
                self.add_move(facts, whole(self, phi), whole(self, input), Point::Edge(edge));
            }
        }
    }

    fn walk(&mut self, facts: Facts, inst: Inst) -> Result<(), Error> {
        let (function, point) = (facts.function, Point::Before(inst));
        let operands = function.operands(inst);
        let [inputs, results] = reservations(function, inst);
        self.visit(facts, inst.before(), RegSet::EMPTY, None)?;
        let tied = operands.iter().find(|operand| operand.constraint == Constraint::Tied);
        let tied_node = tied.and_then(|input| self.node_at(input.value, inst.before()));
        for input in operands.iter().filter(|operand| !operand.is_def()) {
            let fixed = input.constraint.fixed().map(Node::of_reg);
            self.add_move(facts, fixed, self.node_at(input.value, inst.before()), point);
        }
        let copied = tied.filter(|_| function.is_copy(inst) && !self.copies_interfere);
        self.visit(facts, inputs.pos, inputs.regs, copied.map(|input| input.value))?;
        if tied.is_some() {
            self.add_move(facts, self.node_at(operands[0].value, inst.reads()), tied_node, point);
        }
        self.visit(facts, results.pos, results.regs, None)?;
        self.visit(facts, inst.writes(), RegSet::EMPTY, None)?;
        for result in operands.iter().filter(|operand| operand.is_def()) {
            let fixed = result.constraint.fixed().map(Node::of_reg);
            self.add_move(facts, self.node_at(result.value, inst.writes()), fixed, point);
        }
        Ok(())
    }

    /// Adds the edges of all that is written at `pos`. A copy does not interfere with `copied`.
    fn visit(
        &mut self,
        facts: Facts,
        pos: Pos,
        taken: RegSet,
        copied: Option<Value>,
    ) -> Result<(), Error> {
        let starting = self.starts.iter().rev().take_while(|live| live.range.start == pos).count();
        if starting == 0 && taken.is_empty() {
            return Ok(());
        }
        let mut all = std::mem::take(&mut self.live);
        all.iter_mut().for_each(|live| live.retain(|live| live.range.end > pos));
        let mut started = self.starts.split_off(self.starts.len() - starting);
        // What is merely live on entry to a block must be there for the block's phis to meet.
        started.reverse();
        started.arrange_by_key(|new| new.is_written);
        for new in started {
            let live = &mut all[facts.function.values()[new.value].class as usize];
            if new.is_written {
                self.count(live.len())?;
                for other in live.iter().filter(|other| Some(other.value) != copied) {
                    self.add_edge(new.node, other.node, pos.inst());
                }
            }
            live.push(new);
            self.latest[new.value] = Some((new.node, new.range.end));
        }
        for class in [Class::Int, Class::Float] {
            let taken = (taken & self.registers).of_class(class);
            for other in all[class as usize].iter().filter(|_| !taken.is_empty()) {
                for reg in (taken - self.graph[other.node].registers).iter() {
                    self.add_edge(Node::of_reg(reg), other.node, pos.inst());
                }
            }
        }
        self.live = all;
        Ok(())
    }

    fn count(&mut self, pairs: usize) -> Result<(), Error> {
        let limit = if self.found.is_some() { MOST_RECORDED_PAIRS } else { MOST_PAIRS };
        self.pairs += pairs;
        if self.pairs > limit { Err(Error::GraphTooLarge { limit }) } else { Ok(()) }
    }

    fn node_at(&self, value: Value, pos: Pos) -> Option<Node> {
        self.latest[value].filter(|&(_, end)| pos < end).map(|(node, _)| node)
    }

    #[inline]
    fn add_edge(&mut self, written: Node, live: Node, inst: Inst) {
        match (written.reg(), live.reg()) {
            (Some(_), Some(_)) => return,
            (Some(reg), None) => self.graph[live].registers.insert(reg),
            (None, Some(reg)) => self.graph[written].registers.insert(reg),
            (None, None) => {
                self.graph[written].neighbours.push(live);
                self.graph[live].neighbours.push(written);
            }
        }
        if let Some(found) = &mut self.found {
            found[written.min(live)].push(Interference(written, live, inst));
        }
    }

    fn add_move(&mut self, facts: Facts, to: Option<Node>, from: Option<Node>, point: Point) {
        let (Some(to), Some(from)) = (to, from) else { return };
        let is_shown = |node: Node| node.reg().is_none_or(|reg| self.registers.contains(reg));
        if to != from && to.reg().and(from.reg()).is_none() && is_shown(to) && is_shown(from) {
            let id = self.graph.moves.push(GraphMove { to, from, point });
            self.graph.weights.push(facts.loops.weight(facts.function, point));
            [to, from].into_iter().for_each(|end| self.graph[end].moves.push(id));
        }
    }

    /// Gives the graph and, if it is recorded, its event.
    pub fn finish(self, round: u32) -> (Graph, Option<ColouringStep>) {
        let graph = self.graph;
        let step = self.found.map(|_| {
            let describe = |node| GraphNode {
                node,
                cost: graph[node].cost,
                is_temporary: graph[node].is_temporary,
            };
            let nodes = graph.present().map(describe).collect();
            ColouringStep::Build { round, nodes, edges: self.edges, moves: graph.moves.to_vec() }
        });
        (graph, step)
    }
}

fn reachable(function: &Function) -> IndexVec<Block, bool> {
    let mut is_reached = IndexVec::filled(function.blocks().len(), false);
    let mut pending = vec![Function::ENTRY];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block], true) {
            pending.extend(function.outgoing(block).map(|edge| function.target(edge)));
        }
    }
    is_reached
}
