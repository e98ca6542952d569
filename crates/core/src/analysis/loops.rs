//! Finds the loops and how they nest.
//!
//! A depth-first search marks the back edges. Each header then collects its body by walking
//! back from those edges, inner loops first. A loop with several entries (an irreducible one)
//! takes the entry that the search met first as its header. Loops only guide choices: no
//! allocation depends on them for being correct.

use crate::index::Span;
use crate::sort::Arrange;
use crate::{Block, Edge, Function, Id, IndexVec, LoopId, Point, Pos, Range};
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

/// An innermost loop that has other code between its blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScatteredLoop {
    pub header: Block,
    pub extent: Range,
    runs: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Loops {
    loops: IndexVec<LoopId, Loop>,
    innermost: IndexVec<Block, Option<LoopId>>,
    scattered: Vec<ScatteredLoop>,
    runs: Vec<Range>,
    /// The search numbered a block and its descendants from `.0` up to `.1`.
    numbers: IndexVec<Block, (u32, u32)>,
    /// The targets of back edges, each with its number.
    headers: Vec<(u32, Block)>,
    /// Leads from a block towards the header of the outermost loop found around it so far.
    collapsed_into: IndexVec<Block, Block>,
    /// The path to the block being searched, with each block's edges that are still to follow.
    path: Vec<(Block, Span)>,
    pending: Vec<Block>,
    body: Vec<Block>,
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

    /// Whether `block` is in the loop that `header` heads.
    pub fn holds(&self, header: Block, block: Block) -> bool {
        self.around(block).any(|around| around.header == header)
    }

    pub fn is_back_edge(&self, function: &Function, edge: Edge) -> bool {
        self.holds(function.target(edge), function.source(edge))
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

    /// In order of their start.
    pub(crate) fn scattered(&self) -> &[ScatteredLoop] {
        &self.scattered
    }

    /// The runs of neighbouring blocks that make up the loop.
    pub(crate) fn runs(&self, scattered: &ScatteredLoop) -> &[Range] {
        &self.runs[scattered.runs.range()]
    }

    pub(crate) fn find(&mut self, function: &Function) {
        self.loops.clear();
        self.scattered.clear();
        self.runs.clear();
        self.innermost.reset(function.blocks().len(), None);
        if function.edges().all(|edge| function.target(edge) > function.source(edge)) {
            return;
        }
        self.number_blocks(function);
        self.collapsed_into.clear();
        self.collapsed_into.extend(function.blocks());
        self.headers.arrange();
        self.headers.dedup();
        while let Some((_, header)) = self.headers.pop() {
            self.push_predecessors(function, header, header);
            self.collect_body(function, header);
        }
        self.scattered.arrange_by_key(|it| it.extent.start);
        for id in self.loops.ids().rev() {
            self.loops[id].depth = self.loops[id].parent.map_or(1, |up| self.loops[up].depth + 1);
        }
    }

    fn number_blocks(&mut self, function: &Function) {
        self.numbers.reset(function.blocks().len(), (UNVISITED, UNVISITED));
        self.numbers[Function::ENTRY].0 = 0;
        let (mut block, mut edges) = (Function::ENTRY, function.edge_span(Function::ENTRY));
        let mut visited = 1;
        loop {
            if edges.start == edges.end {
                self.numbers[block].1 = visited;
                let Some(parent) = self.path.pop() else { return };
                (block, edges) = parent;
                continue;
            }
            let target = function.target(Edge(edges.start));
            edges.start += 1;
            match self.numbers[target] {
                (UNVISITED, _) => {
                    self.path.push((block, edges));
                    (block, edges) = (target, function.edge_span(target));
                    self.numbers[block].0 = visited;
                    visited += 1;
                }
                (number, UNVISITED) => self.headers.push((number, target)),
                _ => {}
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
        self.body.clear();
        self.body.push(header);
        let mut is_innermost = true;
        while let Some(block) = self.pending.pop() {
            let member = self.outermost_header(block);
            if member == header {
                continue;
            }
            self.collapsed_into[member] = header;
            let covered = if let Some(inner) = self.innermost[member] {
                self.loops[inner].parent = Some(id);
                is_innermost = false;
                self.loops[inner].extent
            } else {
                self.innermost[member] = Some(id);
                self.body.push(member);
                function.extent(member)
            };
            extent =
                Range { start: extent.start.min(covered.start), end: extent.end.max(covered.end) };
            self.push_predecessors(function, member, header);
        }
        self.loops.push(Loop { header, parent: None, depth: 0, extent });
        let (first, last) =
            (function.block_at(extent.start), function.block_at(extent.end.previous()));
        if is_innermost && self.body.len() <= last.index() - first.index() {
            self.note_scattered(function, header, extent);
        }
    }

    fn note_scattered(&mut self, function: &Function, header: Block, extent: Range) {
        let first = self.runs.len();
        self.body.arrange();
        self.runs.extend(self.body.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| Range {
            start: function.extent(run[0]).start,
            end: function.extent(run[run.len() - 1]).end,
        }));
        let runs = Span::new(first, self.runs.len());
        self.scattered.push(ScatteredLoop { header, extent, runs });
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
