//! The program after allocation: places for values, and the inserted code where it runs.
//!
//! An edge's moves go before its jump if the jump reads nothing, after the branch if the edge
//! falls through, at the top of a target with no other way in, and else in a block of their own.

use crate::text::{count, say};
use crate::{Program, Text};
use regscope_core::{
    Allocation, Arrange, Block, Edge, EditKind, Figure, Figures, Inst, Loc, Point,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Label(Inst),
    Inst(Inst),
    /// A copy or a constant's definition that needs no instruction of its own.
    Removed(Inst),
    /// By its index in [`Allocation::edits`].
    Inserted(usize, EditKind),
    /// The label and the jump of a block that was added to hold an edge's moves.
    EdgeLabel(Edge),
    EdgeJump(Edge),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllocatedLine {
    pub origin: Origin,
    pub code: Text,
    /// The same in terms of values.
    pub comment: Text,
    /// Whether one of its operands counts as a spill or a reload. The comment names those.
    pub has_operand_in_memory: bool,
}

struct Writer<'a> {
    program: Program<'a>,
    allocation: &'a Allocation,
    purposes: Vec<Text>,
    lines: Vec<AllocatedLine>,
    own_blocks: Vec<Edge>,
}

/// `allocation` must have the shape that the checker demands.
pub fn allocated_program(program: Program, allocation: &Allocation) -> Vec<AllocatedLine> {
    let function = program.function;
    let purposes = program.purposes(allocation);
    let mut writer =
        Writer { program, allocation, purposes, lines: Vec::new(), own_blocks: Vec::new() };
    function.blocks().for_each(|block| writer.block(block));
    for edge in std::mem::take(&mut writer.own_blocks) {
        writer.push(Origin::EdgeLabel(edge), say!("{}:", writer.own_label(edge)), Text::default());
        writer.edits(Point::Edge(edge));
        let jump = say!("goto {}", program.block(function.target(edge)));
        writer.push(Origin::EdgeJump(edge), jump, Text::default());
    }
    writer.lines
}

/// "1 spill, 2 reloads, cost 21", leaving out what there is none of.
pub fn summary(figures: Figures) -> String {
    let counts = Figure::all().filter(|&it| it != Figure::Cost && figures.get(it) > 0);
    let counts: Vec<_> = counts.map(|it| count(figures.get(it) as usize, it.noun())).collect();
    match counts.is_empty() {
        true => "no code inserted".into(),
        false => format!("{}, cost {}", counts.join(", "), figures.cost),
    }
}

impl Writer<'_> {
    fn block(&mut self, block: Block) {
        let (program, function) = (self.program, self.program.function);
        let (label, last) = (function.label(block), function.terminator(block));
        let code = program.label(block, |index| self.place(label, index));
        let comment = Some(program.line(label)).filter(|line| *line != code);
        self.push(Origin::Label(label), code, comment.unwrap_or_default());
        if let &[only] = function.incoming(block)
            && !self.leaves_before_jump(only)
        {
            self.edits(Point::Edge(only));
        }
        for inst in function.insts_of(block).skip(1) {
            self.edits(Point::Before(inst));
            if inst == last
                && let Some(edge) = function.outgoing(block).find(|&e| self.leaves_before_jump(e))
            {
                self.edits(Point::Edge(edge));
            }
            self.inst(inst);
        }
    }

    fn inst(&mut self, inst: Inst) {
        let (program, function) = (self.program, self.program.function);
        let mut mentioned = Vec::new();
        let code = program.spell(
            inst,
            |index| self.place(inst, index),
            |edge| {
                mentioned.push(edge);
                if self.needs_own_block(edge) {
                    self.own_label(edge)
                } else {
                    program.block(function.target(edge))
                }
            },
        );
        let places = function.operands(inst).iter().zip(self.allocation.places(function, inst));
        let is_elided =
            places.into_iter().any(|(op, &place)| op.is_def() && place == Loc::Constant);
        if function.is_copy(inst) || is_elided {
            return self.push(Origin::Removed(inst), Text::default(), program.line(inst));
        }
        let comment = Some(program.line(inst)).filter(|_| !function.operands(inst).is_empty());
        self.push(Origin::Inst(inst), code, comment.unwrap_or_default());
        let block = function.block_of(inst);
        if inst == function.terminator(block) {
            mentioned.arrange();
            for edge in function.outgoing(block) {
                match (self.needs_own_block(edge), mentioned.binary_search(&edge).is_ok()) {
                    (true, true) => self.own_blocks.push(edge),
                    (true, false) => self.edits(Point::Edge(edge)),
                    (false, _) => {}
                }
            }
        }
    }

    fn leaves_before_jump(&self, edge: Edge) -> bool {
        let (function, source) = (self.program.function, self.program.function.source(edge));
        function.outgoing(source).len() == 1
            && function.operands(function.terminator(source)).is_empty()
    }

    fn needs_own_block(&self, edge: Edge) -> bool {
        let function = self.program.function;
        !self.leaves_before_jump(edge)
            && function.incoming(function.target(edge)).len() > 1
            && !self.allocation.edits_at(function, Point::Edge(edge)).is_empty()
    }

    fn own_label(&self, edge: Edge) -> Text {
        let target = self.program.block(self.program.function.target(edge));
        say!("{}.edge{}", target, edge.0.to_string()).as_code()
    }

    fn place(&self, inst: Inst, index: usize) -> Text {
        let function = self.program.function;
        let value = function.operands(inst)[index].value;
        self.program.source_of(Some(value), self.allocation.places(function, inst)[index])
    }

    fn edits(&mut self, point: Point) {
        for index in self.allocation.edit_range(self.program.function, point) {
            let edit = &self.allocation.edits[index];
            let comment = std::mem::take(&mut self.purposes[index]);
            self.push(Origin::Inserted(index, edit.kind()), self.program.edit(edit), comment);
        }
    }

    fn push(&mut self, origin: Origin, code: Text, comment: Text) {
        let mut parts = Vec::new();
        if let Origin::Label(inst) | Origin::Inst(inst) | Origin::Removed(inst) = origin {
            let mark = |(kind, value)| {
                say!("{} {} as an operand", Figure::Count(kind).noun(), self.program.value(value))
            };
            parts.extend(self.allocation.operands_in_memory(self.program.function, inst).map(mark));
        }
        let has_operand_in_memory = !parts.is_empty();
        let comment = match has_operand_in_memory {
            true => Text::join([comment].into_iter().chain(parts), "; "),
            false => comment,
        };
        self.lines.push(AllocatedLine { origin, code, comment, has_operand_in_memory });
    }
}
