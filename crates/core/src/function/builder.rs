//! Builds a [`Function`] block by block, in layout order.

use super::{BlockInfo, EdgeInfo, InstInfo, validate};
use crate::index::Span;
use crate::{
    Access, Block, Constraint, Edge, Function, FunctionError, Groups, Id, Inst, Operand, RegSet,
    Value, ValueInfo, ValueKind,
};

/// Blocks are numbered as they are begun, so an edge can name one that is still to come.
#[derive(Debug, Default)]
pub struct FunctionBuilder {
    function: Function,
}

impl FunctionBuilder {
    /// Begins the entry block, whose label defines `parameters`.
    pub fn parameters(&mut self, parameters: &[Operand]) -> Inst {
        self.begin_block(&[], parameters)
    }

    /// Begins any later block, and gives its label.
    pub fn block(&mut self, phis: &[Value]) -> Inst {
        self.begin_block(phis, &[])
    }

    pub fn value(&mut self, info: ValueInfo) -> Value {
        let value = self.function.values.push(info);
        self.function.pinned.extend(info.pinned().map(|reg| (value, reg)));
        value
    }

    #[inline]
    pub fn info(&self, value: Value) -> ValueInfo {
        self.function.values[value]
    }

    /// Turns a variable that no instruction will define into a literal.
    pub fn make_literal(&mut self, value: Value, storable: bool) {
        self.function.values[value].kind = ValueKind::Literal { storable };
    }

    /// Adds an instruction to the current block. Its results come first among its operands.
    ///
    /// # Panics
    /// If no block has been begun.
    pub fn inst(&mut self, operands: &[Operand], clobbers: RegSet) -> Inst {
        let function = &mut self.function;
        let start = function.operands.len();
        function.operands.extend_from_slice(operands);
        share_tied_input(&mut function.operands[start..]);
        let operands = Span::new(start, function.operands.len());
        let block = self.current_block();
        self.function.blocks[block].insts.end += 1;
        self.function.insts.push(InstInfo { operands, clobbers, block, is_copy: false })
    }

    /// Adds `to = from`.
    pub fn copy(&mut self, to: Value, from: Value) -> Inst {
        let [result, input] = Operand::tied(to, from);
        let result = Operand { constraint: Constraint::Any, ..result };
        let inst = self.inst(&[result, input], RegSet::EMPTY);
        self.function.insts[inst].is_copy = true;
        inst
    }

    /// Adds a successor to the current block, with an input for each of the successor's phis.
    pub fn edge(&mut self, to: Block, phi_inputs: &[Value]) -> Edge {
        let from = self.current_block();
        let function = &mut self.function;
        let start = function.phi_inputs.len();
        function.phi_inputs.extend_from_slice(phi_inputs);
        function.blocks[from].edges.end += 1;
        let inputs = Span::new(start, function.phi_inputs.len());
        function.edges.push(EdgeInfo { from, to, inputs })
    }

    pub fn finish(mut self) -> Result<Function, FunctionError> {
        validate::validate(&self.function)?;
        let function = &self.function;
        let by_target = function.edges().map(|edge| (function.target(edge), edge));
        self.function.incoming = Groups::collect(function.blocks.len(), by_target);
        Ok(self.function)
    }

    pub(crate) fn begin_block(&mut self, phis: &[Value], parameters: &[Operand]) -> Inst {
        let function = &mut self.function;
        let empty_at = |len| Span::new(len, len);
        function.blocks.push(BlockInfo {
            insts: empty_at(function.insts.len()),
            phis: Span::new(function.phis.len(), function.phis.len() + phis.len()),
            edges: empty_at(function.edges.len()),
        });
        function.phis.extend_from_slice(phis);
        self.inst(parameters, RegSet::EMPTY)
    }

    pub(crate) fn operands(&self, inst: Inst) -> &[Operand] {
        self.function.operands(inst)
    }

    fn current_block(&self) -> Block {
        Block::new(self.function.blocks.len().checked_sub(1).expect("begin a block first"))
    }
}

/// In `a = b * b` with `a` tied to `b`, the second `b` can be read from `a`'s register too.
fn share_tied_input(operands: &mut [Operand]) {
    let Some(&tied) = operands.iter().find(|op| op.constraint == Constraint::Tied) else { return };
    if operands[0].constraint != Constraint::Reg {
        return;
    }
    for operand in operands {
        if operand.value == tied.value && operand.access == Access::Use && !operand.is_moved() {
            *operand = tied;
        }
    }
}
