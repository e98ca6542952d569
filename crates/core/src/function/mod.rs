//! The machine function: all that an allocator sees of a program.
//!
//! It has blocks, phis and operands, but no opcodes. A block's first instruction is its label,
//! where its phis (or, in the entry block, the parameters) are defined. Its last is its jump,
//! branch or return. A `Function` is valid by construction: see [`FunctionBuilder`].

mod builder;
mod operand;
mod stored;
mod validate;

pub use builder::FunctionBuilder;
pub use operand::{Access, Constraint, Operand, ValueInfo, ValueKind};
pub use validate::FunctionError;

use crate::index::Span;
use crate::{Block, Edge, Groups, IndexVec, Inst, Pos, Range, Reg, RegSet, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "stored::StoredFunction", into = "stored::StoredFunction")]
pub struct Function {
    values: IndexVec<Value, ValueInfo>,
    blocks: IndexVec<Block, BlockInfo>,
    insts: IndexVec<Inst, InstInfo>,
    edges: IndexVec<Edge, EdgeInfo>,
    incoming: Groups<Block, Edge>,
    operands: Vec<Operand>,
    phis: Vec<Value>,
    phi_inputs: Vec<Value>,
    pinned: Vec<(Value, Reg)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct BlockInfo {
    insts: Span,
    phis: Span,
    edges: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct InstInfo {
    operands: Span,
    clobbers: RegSet,
    block: Block,
    is_copy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct EdgeInfo {
    from: Block,
    to: Block,
    inputs: Span,
}

/// An iterator over consecutive ids, from either end.
pub trait Ids<I>: DoubleEndedIterator<Item = I> + ExactSizeIterator {}
impl<I, T: DoubleEndedIterator<Item = I> + ExactSizeIterator> Ids<I> for T {}

impl Function {
    pub const ENTRY: Block = Block(0);

    #[inline]
    pub fn values(&self) -> &IndexVec<Value, ValueInfo> {
        &self.values
    }

    /// Makes a variable of each constant that a copy or a phi reads. To make such a constant
    /// afresh in a place that its copy shares could not be proved harmless.
    pub fn keep_copied_constants(&mut self) {
        let copies = self.insts.iter().filter(|info| info.is_copy);
        let copied = copies.map(|info| &self.operands[info.operands.range()][1].value);
        for &value in copied.chain(&self.phi_inputs) {
            if let ValueKind::Constant { .. } = self.values[value].kind {
                self.values[value].kind = ValueKind::Variable;
            }
        }
    }

    /// The values that are physical registers.
    #[inline]
    pub fn pinned(&self) -> &[(Value, Reg)] {
        &self.pinned
    }

    #[inline]
    pub fn blocks(&self) -> impl Ids<Block> + use<> {
        self.blocks.ids()
    }

    #[inline]
    pub fn insts(&self) -> impl Ids<Inst> + use<> {
        self.insts.ids()
    }

    #[inline]
    pub fn edges(&self) -> impl Ids<Edge> + use<> {
        self.edges.ids()
    }

    #[inline]
    pub fn insts_of(&self, block: Block) -> impl Ids<Inst> + use<> {
        self.blocks[block].insts.ids()
    }

    #[inline]
    pub fn label(&self, block: Block) -> Inst {
        Inst(self.blocks[block].insts.start)
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        Inst(self.blocks[block].insts.end - 1)
    }

    #[inline]
    pub fn extent(&self, block: Block) -> Range {
        Range { start: self.label(block).before(), end: self.terminator(block).next().before() }
    }

    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block
    }

    #[inline]
    pub fn block_at(&self, pos: Pos) -> Block {
        self.block_of(pos.inst())
    }

    #[inline]
    pub fn phis(&self, block: Block) -> &[Value] {
        &self.phis[self.blocks[block].phis.range()]
    }

    #[inline]
    pub fn outgoing(&self, block: Block) -> impl Ids<Edge> + use<> {
        self.blocks[block].edges.ids()
    }

    #[inline]
    pub(crate) fn edge_span(&self, block: Block) -> Span {
        self.blocks[block].edges
    }

    #[inline]
    pub fn incoming(&self, block: Block) -> &[Edge] {
        &self.incoming[block]
    }

    #[inline]
    pub fn source(&self, edge: Edge) -> Block {
        self.edges[edge].from
    }

    #[inline]
    pub fn target(&self, edge: Edge) -> Block {
        self.edges[edge].to
    }

    /// What each phi of the edge's target receives along it.
    #[inline]
    pub fn phi_inputs(&self, edge: Edge) -> &[Value] {
        &self.phi_inputs[self.edges[edge].inputs.range()]
    }

    /// The phi inputs of all the block's outgoing edges.
    #[inline]
    pub fn phi_inputs_from(&self, block: Block) -> &[Value] {
        match &self.edges.as_slice()[self.blocks[block].edges.range()] {
            [] => &[],
            edges @ [first, ..] => {
                &self.phi_inputs
                    [first.inputs.start as usize..edges[edges.len() - 1].inputs.end as usize]
            }
        }
    }

    /// The phis of all blocks, and the phi inputs of all edges.
    pub(crate) fn all_phis_and_inputs(&self) -> [&[Value]; 2] {
        [&self.phis, &self.phi_inputs]
    }

    /// Each phi of the edge's target, with its input.
    #[inline]
    pub fn phi_pairs(&self, edge: Edge) -> impl Iterator<Item = (Value, Value)> {
        self.phis(self.target(edge)).iter().copied().zip(self.phi_inputs(edge).iter().copied())
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.operand_range(inst)]
    }

    /// The block's instructions that have operands or clobbers, with those.
    #[inline]
    pub(crate) fn working_insts(
        &self,
        block: Block,
    ) -> impl Iterator<Item = (Inst, &[Operand], RegSet)> {
        let span = self.blocks[block].insts;
        let insts = (span.start..).map(Inst).zip(&self.insts.as_slice()[span.range()]);
        insts
            .filter(|(_, info)| {
                info.operands.start != info.operands.end || !info.clobbers.is_empty()
            })
            .map(|(inst, info)| (inst, &self.operands[info.operands.range()], info.clobbers))
    }

    /// The operands of all instructions, in order.
    #[inline]
    pub fn all_operands(&self) -> &[Operand] {
        &self.operands
    }

    /// Where the instruction's operands lie in [`Self::all_operands`].
    #[inline]
    pub fn operand_range(&self, inst: Inst) -> std::ops::Range<usize> {
        self.insts[inst].operands.range()
    }

    #[inline]
    pub fn clobbers(&self, inst: Inst) -> RegSet {
        self.insts[inst].clobbers
    }

    /// A copy's result is tied to its input, so an inserted move does all its work, if any.
    #[inline]
    pub fn is_copy(&self, inst: Inst) -> bool {
        self.insts[inst].is_copy
    }
}
