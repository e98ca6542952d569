//! What is true of a run, worked out slowly and plainly. None of it asks the explanations' own
//! helpers, or the allocators' analyses.

use regscope_core::{
    Block, Constraint, Edit, Function, Id, Inst, Loc, Loops, Piece, PieceId, Place, Point, Pos,
    Range, Reg, RegSet, Value,
};
use regscope_trace::{Replay, State};
use std::collections::BTreeSet;

pub type Values = BTreeSet<Value>;

#[derive(Clone, Copy)]
pub struct Mention {
    pub value: Value,
    pub pos: Pos,
    pub writes: bool,
    pub constraint: Constraint,
}

pub fn positions(start: Pos, end: Pos) -> impl DoubleEndedIterator<Item = Pos> + Clone {
    (start.0..end.0).map(Pos)
}

/// A function's reads and writes, and what some path from each position reads before writing it.
pub struct Dataflow<'a> {
    pub function: &'a Function,
    pub mentions: Vec<Mention>,
    needed: Vec<Values>,
}

impl<'a> Dataflow<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut mentions = Vec::new();
        for inst in function.insts() {
            let (block, constraint) = (function.block_of(inst), Constraint::Any);
            let phis = function.phis(block).iter().filter(|_| inst == function.label(block));
            mentions.extend(phis.map(|&value| Mention {
                value,
                pos: inst.before(),
                writes: true,
                constraint,
            }));
            for op in function.operands(inst) {
                let (pos, writes) = (op.position(inst), op.is_def());
                mentions.push(Mention { value: op.value, pos, writes, constraint: op.constraint });
            }
            let edges = function.outgoing(block).filter(|_| inst == function.terminator(block));
            let inputs = edges.flat_map(|edge| function.phi_inputs(edge));
            mentions.extend(inputs.map(|&value| Mention {
                value,
                pos: inst.writes(),
                writes: false,
                constraint,
            }));
        }
        mentions.retain(|mention| !function.values()[mention.value].is_literal());
        mentions.sort_by_key(|mention| mention.pos);
        let mut flow =
            Self { function, mentions, needed: vec![Values::new(); 4 * function.insts().len()] };
        while flow.grow() {}
        flow
    }

    fn grow(&mut self) -> bool {
        let mut has_grown = false;
        for pos in positions(Pos(0), self.end()).rev() {
            let mut needed = self.needed_after(pos);
            self.at(pos).filter(|it| it.writes).for_each(|it| _ = needed.remove(&it.value));
            needed.extend(self.at(pos).filter(|it| !it.writes).map(|it| it.value));
            has_grown |= needed != self.needed[pos.0 as usize];
            self.needed[pos.0 as usize] = needed;
        }
        has_grown
    }

    pub fn end(&self) -> Pos {
        Inst::new(self.function.insts().len()).before()
    }

    fn at(&self, pos: Pos) -> impl Iterator<Item = &Mention> {
        let later = &self.mentions[self.mentions.partition_point(|it| it.pos < pos)..];
        later.iter().take_while(move |it| it.pos == pos)
    }

    pub fn successors(&self, pos: Pos) -> Vec<Pos> {
        let (function, block) = (self.function, self.function.block_at(pos));
        match pos.next() == function.extent(block).end {
            true => function
                .outgoing(block)
                .map(|it| function.extent(function.target(it)).start)
                .collect(),
            false => vec![pos.next()],
        }
    }

    pub fn needed_after(&self, pos: Pos) -> Values {
        self.successors(pos)
            .into_iter()
            .flat_map(|next| self.needed[next.0 as usize].clone())
            .collect()
    }

    /// The parameters count as live into the entry.
    pub fn live_in(&self, block: Block) -> &Values {
        let label = self.function.label(block);
        &self.needed
            [if block == Function::ENTRY { label.next() } else { label }.before().0 as usize]
    }

    pub fn of(
        &self,
        value: Value,
        start: Pos,
        end: Pos,
    ) -> impl DoubleEndedIterator<Item = &Mention> {
        self.mentions.iter().filter(move |it| it.value == value && start <= it.pos && it.pos < end)
    }

    pub fn in_block(
        &self,
        value: Value,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = &Mention> {
        self.of(value, self.function.extent(block).start, self.function.extent(block).end)
    }

    /// The positions between the two that want the value in a register.
    pub fn uses(&self, value: Value, start: Pos, end: Pos) -> impl Iterator<Item = Pos> {
        self.of(value, start, end)
            .filter(|it| !it.writes || it.constraint == Constraint::Reg)
            .map(|it| it.pos)
    }

    /// Whether a path from `from` comes to a read by `reader` with the value unchanged.
    pub fn reaches(&self, value: Value, from: Pos, reader: Inst) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(pos) = pending.pop() {
            let here = || self.at(pos).filter(|it| it.value == value);
            if pos.inst() == reader && here().any(|it| !it.writes) {
                return true;
            } else if seen.insert(pos) && !here().any(|it| it.writes) {
                pending.extend(self.successors(pos));
            }
        }
        false
    }
}

/// The bars of one picture.
pub struct Picture<'a> {
    pub state: State<'a>,
    pub pieces: Vec<(PieceId, Piece)>,
}

impl<'a> Picture<'a> {
    pub fn new(state: State<'a>) -> Self {
        Self { state, pieces: state.pieces().collect() }
    }

    pub fn covers(&self, piece: &Piece, pos: Pos) -> bool {
        let mut ranges = self.state.replay.ranges(piece.value).iter();
        piece.span.contains(pos) && ranges.any(|range| range.contains(pos))
    }

    pub fn of(&self, value: Value) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().map(|(_, piece)| piece).filter(move |piece| piece.value == value)
    }

    pub fn place(&self, value: Value, pos: Pos) -> Option<Place> {
        self.of(value).find(|piece| self.covers(piece, pos)).map(|piece| piece.place)
    }

    pub fn is_in(&self, value: Value, reg: Reg, pos: Pos) -> bool {
        self.place(value, pos) == Some(Place::Reg(reg))
    }

    pub fn holder(&self, reg: Reg, pos: Pos) -> Option<(PieceId, Piece)> {
        self.pieces
            .iter()
            .copied()
            .find(|(_, it)| it.place == Place::Reg(reg) && self.covers(it, pos))
    }
}

pub struct Run<'a> {
    pub replay: &'a Replay,
    pub function: &'a Function,
    pub flow: Dataflow<'a>,
    pub loops: Loops,
    pub last: Picture<'a>,
}

impl<'a> Run<'a> {
    pub fn new(replay: &'a Replay) -> Self {
        let function = &replay.trace().function;
        let (flow, loops) = (Dataflow::new(function), Loops::of(function));
        Self { replay, function, flow, loops, last: Picture::new(replay.finished()) }
    }

    pub fn is_live(&self, value: Value, pos: Pos) -> bool {
        self.replay.ranges(value).iter().any(|range| range.contains(pos))
    }

    pub fn live_within(&self, value: Value, span: Range) -> impl Iterator<Item = Pos> + Clone {
        positions(span.start, span.end).filter(move |&pos| self.is_live(value, pos))
    }

    pub fn registers_for(&self, value: Value) -> RegSet {
        self.replay.trace().machine.allocatable.of_class(self.function.values()[value].class)
    }

    /// Whether the instruction needs the register for an input, or overwrites it, at `pos`.
    pub fn takes(&self, reg: Reg, pos: Pos) -> bool {
        let (inst, operands) = (pos.inst(), self.function.operands(pos.inst()));
        let is_fixed = |writes| {
            operands
                .iter()
                .any(|it| it.constraint == Constraint::Fixed(reg) && it.is_def() == writes)
        };
        pos == inst.reads() && is_fixed(false)
            || pos == inst.clobbers()
                && (is_fixed(true) || self.function.clobbers(inst).contains(reg))
    }

    pub fn is_named(&self, reg: Reg, pos: Pos) -> bool {
        self.function.pinned().iter().any(|&(value, own)| own == reg && self.is_live(value, pos))
    }

    pub fn is_barred(&self, reg: Reg, pos: Pos) -> bool {
        self.takes(reg, pos) || self.is_named(reg, pos)
    }

    pub fn edits_at(&self, point: Point) -> impl Iterator<Item = &Edit> {
        self.replay.trace().result.edits.iter().filter(move |edit| edit.point == point)
    }

    pub fn home(&self, value: Value) -> Option<Loc> {
        self.replay.home(value).map(|(_, home)| home)
    }

    pub fn final_loc(&self, value: Value, pos: Pos) -> Option<Loc> {
        self.last.place(value, pos)?.reg().map(Loc::Reg).or(self.home(value))
    }

    /// Each copy, tie and phi input: where its move would be, its result and its input.
    pub fn links(&self) -> Vec<(Point, Value, Value)> {
        let function = self.function;
        let ties = function.insts().flat_map(|inst| {
            let tied =
                function.operands(inst).iter().filter(|it| it.constraint == Constraint::Tied);
            tied.map(move |input| {
                (Point::Before(inst), function.operands(inst)[0].value, input.value)
            })
        });
        let phis = function.edges().flat_map(|edge| {
            function.phi_pairs(edge).map(move |(phi, input)| (Point::Edge(edge), phi, input))
        });
        ties.chain(phis).collect()
    }

    /// The last position before the moves at `point`, and the first after them.
    pub fn sides(&self, point: Point) -> [Pos; 2] {
        match point {
            Point::Before(inst) => [inst.before(), inst.reads()],
            Point::Edge(edge) => [
                self.function.terminator(self.function.source(edge)).writes(),
                self.function.label(self.function.target(edge)).before(),
            ],
        }
    }
}

/// One step, between its two pictures.
pub struct Step<'a> {
    pub run: &'a Run<'a>,
    pub before: Picture<'a>,
    pub after: Picture<'a>,
}

impl Step<'_> {
    /// The values that hints lead to from this one, itself first, as they are drawn in `picture`.
    pub fn chain(&self, value: Value, picture: &Picture) -> Vec<Value> {
        let hint = |&from: &Value| {
            self.run.replay.hint(from).filter(|it| it.made_at <= picture.state.step)
        };
        std::iter::successors(Some(value), |from| hint(from).map(|it| it.to)).collect()
    }
}
