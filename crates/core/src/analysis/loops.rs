//! Finds the loops and how they nest.
//!
//! A depth-first search marks the back edges. Each header then collects its body by walking
//! back from those edges, inner loops first. A loop with several entries (an irreducible one)
//! takes the entry that the search met first as its header. Loops only guide choices: no
//! allocation depends on them for being correct.

use crate::{Block, Function, Id, IndexVec, LoopId, Point, Pos, Range};
use serde::{Deserialize, Serialize};

/// Deeper loops all weigh the same, so that sums of weights cannot overflow.
const HEAVIEST_DEPTH: u32 = 9;
const UNVISITED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// From the start of its first block in the layout to the end of its last.
    pub extent: Range,
}

#[derive(Clone, Debug, Default)]
pub struct Loops {
    loops: IndexVec<LoopId, Loop>,
    innermost: IndexVec<Block, Option<LoopId>>,
    /// The search numbered a block and its descendants from `.0` up to `.1`.
    numbers: IndexVec<Block, (u32, u32)>,
    preorder: Vec<Block>,
    /// Leads from a block towards the header of the outermost loop found around it so far.
    collapsed_into: IndexVec<Block, Block>,
    stack: Vec<(Block, usize)>,
    pending: Vec<Block>,
}

impl Loops {
    pub fn of(function: &Function) -> Self {
        let mut loops = Self::default();
        loops.find(function);
        loops
    }

    pub fn all(&self) -> &IndexVec<LoopId, Loop> {
        &self.loops
    }

    /// The loops that hold `block`, innermost first.
    #[inline]
    pub fn around(&self, block: Block) -> impl Iterator<Item = &Loop> {
        let get = |id: Option<LoopId>| id.map(|id| &self.loops[id]);
        std::iter::successors(get(self.innermost[block]), move |inner| get(inner.parent))
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.around(block).next().map_or(0, |innermost| innermost.depth)
    }

    /// How often code at `point` is guessed to run: ten times for each loop around it.
    pub fn weight(&self, function: &Function, point: Point) -> u64 {
        let depth = match point {
            Point::Before(inst) => self.depth(function.block_of(inst)),
            Point::Edge(edge) => {
                self.depth(function.source(edge)).min(self.depth(function.target(edge)))
            }
        };
        10_u64.pow(depth.min(HEAVIEST_DEPTH))
    }

    /// The start of the outermost loop that holds `pos` and begins later than `after`.
    #[inline]
    pub(crate) fn hoist(&self, function: &Function, after: Pos, pos: Pos) -> Option<Pos> {
        let starts = self.around(function.block_at(pos)).map(|around| around.extent.start);
        starts.take_while(|&start| start > after).last()
    }

    pub(crate) fn find(&mut self, function: &Function) {
        self.loops.clear();
        self.innermost.reset(function.blocks().len(), None);
        if function.edges().all(|edge| function.target(edge) > function.source(edge)) {
            return;
        }
        self.number_blocks(function);
        self.collapsed_into.clear();
        self.collapsed_into.extend(function.blocks());
        while let Some(header) = self.preorder.pop() {
            self.push_predecessors(function, header, header);
            if !self.pending.is_empty() {
                self.collect_body(function, header);
            }
        }
        for id in self.loops.ids().rev() {
            self.loops[id].depth = self.loops[id].parent.map_or(1, |up| self.loops[up].depth + 1);
        }
    }

    fn number_blocks(&mut self, function: &Function) {
        self.numbers.reset(function.blocks().len(), (UNVISITED, UNVISITED));
        self.stack.push((Function::ENTRY, 0));
        while let Some((block, edges_done)) = self.stack.pop() {
            if edges_done == 0 {
                self.numbers[block].0 = self.preorder.len() as u32;
                self.preorder.push(block);
            }
            let mut targets = function.outgoing(block).enumerate().skip(edges_done);
            match targets.find(|&(_, edge)| self.numbers[function.target(edge)].0 == UNVISITED) {
                Some((n, edge)) => self.stack.extend([(block, n + 1), (function.target(edge), 0)]),
                None => self.numbers[block].1 = self.preorder.len() as u32,
            }
        }
    }

    /// Queues the predecessors of `block` that the search reached through `header`.
    fn push_predecessors(&mut self, function: &Function, block: Block, header: Block) {
        let (first, end) = self.numbers[header];
        let sources = function.incoming(block).iter().map(|&edge| function.source(edge));
        self.pending.extend(sources.filter(|&from| (first..end).contains(&self.numbers[from].0)));
    }

    fn collect_body(&mut self, function: &Function, header: Block) {
        let id = LoopId::new(self.loops.len());
        let mut extent = function.extent(header);
        self.innermost[header] = Some(id);
        while let Some(block) = self.pending.pop() {
            let member = self.outermost_header(block);
            if member == header {
                continue;
            }
            self.collapsed_into[member] = header;
            let covered = if let Some(inner) = self.innermost[member] {
                self.loops[inner].parent = Some(id);
                self.loops[inner].extent
            } else {
                self.innermost[member] = Some(id);
                function.extent(member)
            };
            extent =
                Range { start: extent.start.min(covered.start), end: extent.end.max(covered.end) };
            self.push_predecessors(function, member, header);
        }
        self.loops.push(Loop { header, parent: None, depth: 0, extent });
    }

    fn outermost_header(&mut self, mut block: Block) -> Block {
        while self.collapsed_into[block] != block {
            // Skipping a link on the way keeps later searches short.
            self.collapsed_into[block] = self.collapsed_into[self.collapsed_into[block]];
            block = self.collapsed_into[block];
        }
        block
    }
}
