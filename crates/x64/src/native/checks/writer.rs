//! Writes a function out again, an instruction at a time, with tests in between.

use super::Routines;
use crate::select::packed;
use regscope_ir::{Address, BinaryOp, BlockId, Cond, Function, Inst, Op, Operand, Signature, Span};
use regscope_ir::{Type, Var};

/// All that it computes is 64 bits wide.
const WORD: Type = Type::I64;
/// Liveness grows with variables times blocks. Past this many variables times instructions, a test
/// is a call, which is slower to run but adds no block.
const LARGEST_TO_SPLIT: usize = 4_000_000;

pub struct Writer<'a> {
    function: &'a mut Function,
    routines: &'a Routines<'a>,
    splits_blocks: bool,
    /// Of the instruction that is being checked.
    pub span: Span,
}

/// Has `write` replace the instructions of each block. A test splits its block, and the parts stay
/// together in the order of the blocks.
pub fn rewrite(
    function: &mut Function,
    routines: &Routines,
    mut write: impl FnMut(&mut Writer, BlockId, Vec<Inst>),
) {
    // A call would overwrite a register that the program names.
    let splits_blocks = super::names_registers(function)
        || function.variables.len().saturating_mul(function.instruction_count())
            <= LARGEST_TO_SPLIT;
    let (blocks, span) = (std::mem::take(&mut function.blocks), function.span);
    let mut writer = Writer { function, routines, splits_blocks, span };
    let mut parts = Vec::with_capacity(blocks.len());
    for (id, mut block) in (0..).map(BlockId).zip(blocks) {
        let (insts, successors) =
            (std::mem::take(&mut block.insts), std::mem::take(&mut block.successors));
        writer.function.blocks.push(block);
        let first = writer.current();
        write(&mut writer, id, insts);
        parts.push((first, writer.current(), successors));
    }
    for (first, last, successors) in &parts {
        let successors = successors.iter().map(|to| parts[to.index()].0);
        function.blocks[last.index()].successors = successors.collect();
        let phis = function.blocks[first.index()].phis.iter_mut();
        phis.flat_map(|phi| &mut phi.inputs).for_each(|(from, _)| *from = parts[from.index()].1);
    }
}

impl Writer<'_> {
    fn current(&self) -> BlockId {
        BlockId(self.function.blocks.len() as u32 - 1)
    }

    pub fn push(&mut self, inst: Inst) {
        let block = self.current();
        self.function.blocks[block.index()].insts.push(inst);
    }

    pub fn emit(&mut self, dest: Option<Var>, op: Op, args: Vec<Operand>) {
        self.push(Inst { dest, op, args, span: self.span });
    }

    pub fn temporary(&mut self, ty: Type) -> Var {
        self.function.add_variable(format!("check.{}", self.function.variables.len()), ty)
    }

    pub fn compute(&mut self, op: Op, args: Vec<Operand>) -> Operand {
        let dest = self.temporary(if let Op::Load(ty, _) = op { ty } else { WORD });
        self.emit(Some(dest), op, args);
        dest.into()
    }

    pub fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        self.compute(Op::Binary(op, WORD), vec![a, b])
    }

    pub fn load(&mut self, base: Operand, offset: i32) -> Operand {
        self.compute(Op::Load(WORD, Address { scale: 0, offset }), vec![base])
    }

    /// The address of one of the runtime's functions, or of its data.
    pub fn runtime(&self, name: &str) -> Operand {
        Operand::Symbol(self.routines[name], 0)
    }

    /// The span as an argument, from which the runtime says where the program failed.
    pub fn place(&self) -> Operand {
        Operand::Const(packed(self.span))
    }

    pub fn call(&mut self, dest: Option<Var>, routine: &str, args: &[Operand]) {
        let (params, result) = (vec![WORD; args.len()], dest.map(|_| WORD));
        let op = Op::Call(Signature { params, result, variadic_from: None }.into());
        self.emit(dest, op, [&[self.runtime(routine)], args].concat());
    }

    /// Goes on if the comparison holds. Otherwise it calls `failure`, which never returns, with
    /// the place and up to two `details`.
    pub fn require(
        &mut self,
        (a, cond, ty, b): (Operand, Cond, Type, Operand),
        failure: &str,
        details: &[Operand],
    ) {
        if !self.splits_blocks {
            let holds = self.compute(Op::Compare(cond, ty), vec![a, b]);
            let mut args = [&[holds, self.runtime(failure), self.place()], details].concat();
            args.resize(5, Operand::Const(0));
            return self.call(None, "require", &args);
        }
        self.emit(None, Op::Branch(cond, ty), vec![a, b]);
        let (tested, failed) = (self.current(), self.begin_block());
        self.call(None, failure, &[&[self.place()], details].concat());
        self.emit(None, Op::Unreachable, Vec::new());
        let passed = self.begin_block();
        self.function.blocks[tested.index()].successors = vec![passed, failed];
    }

    fn begin_block(&mut self) -> BlockId {
        self.function.add_block(format!("check.{}", self.function.blocks.len()), self.span)
    }
}
