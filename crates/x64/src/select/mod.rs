//! Instruction selection: from an IR function to x86-64 instructions on values.
//!
//! An instruction absorbs the ones that feed it where x86 can do their work for nothing: address
//! arithmetic, a load, a comparison. Nothing else is optimised, and input in SSA form stays so.

mod addresses;
mod arithmetic;
mod calls;
mod conditions;
mod facts;
mod operands;

pub use calls::packed;
pub use conditions::SMALLEST_TABLE;

use crate::op::{Op, immediate};
use crate::registers::{self, R11};
use facts::Facts;
use regscope_core::{Constraint, Operand, RegSet, Value, ValueKind};
use regscope_ir::lower::{Lowered, LoweredValue, Lowering};
use regscope_ir::{self as ir, BlockId, Conversion, Diagnostic, Function, Module, Span, Type};
use std::ops::Range;

/// So that every offset in a frame fits an instruction.
const LARGEST_FRAME: u64 = 1 << 30;

/// A selected instruction that waits for those before it.
enum Selected {
    Op(Op, Range<usize>, RegSet),
    Copy { to: Value, from: Value },
}

struct Selector<'a> {
    module: &'a Module,
    function: &'a Function,
    lowering: Lowering<'a, Op>,
    facts: Facts<'a>,
    /// In reverse order.
    selected: Vec<(Selected, Span)>,
    operands: Vec<Operand>,
    /// The operands of the instruction that is being put together.
    pending: Vec<Operand>,
    span: Span,
}

pub fn select(module: &Module, function: &Function) -> Result<Lowered<Op>, Diagnostic> {
    let is_storable = |constant, ty| immediate(constant, ty).is_some();
    let lowering = Lowering::new(function, is_storable, registers::find)?;
    let mut selector = Selector {
        module,
        function,
        facts: Facts::new(function, lowering.undefined()),
        lowering,
        selected: Vec::with_capacity(function.instruction_count()),
        operands: Vec::with_capacity(3 * function.instruction_count()),
        pending: Vec::new(),
        span: function.span,
    };
    selector.name_areas()?;
    let mut block_ends = Vec::with_capacity(function.blocks.len());
    for block in function.blocks.iter().rev() {
        block_ends.push(selector.selected.len());
        selector.block(block);
    }
    selector.in_order(block_ends)
}

impl Selector<'_> {
    /// The address of an area is `rsp` plus a constant, so it never needs a place of its own.
    fn name_areas(&mut self) -> Result<(), Diagnostic> {
        let mut bytes = 0;
        for inst in self.function.blocks.iter().flat_map(|block| &block.insts) {
            let ir::Op::Alloca { size, align, .. } = inst.op else { continue };
            bytes += u64::from(size) + u64::from(align);
            if bytes > LARGEST_FRAME {
                return Err(Diagnostic::new(inst.span, "a frame may be at most 1 GiB on x86-64"));
            }
            if let Some(var) = inst.dest.filter(|&var| self.facts.is_assigned_once(var)) {
                self.lowering.make_literal(Value(var.0));
            }
        }
        Ok(())
    }

    fn block(&mut self, block: &ir::Block) {
        self.facts.block_start = self.facts.at - block.insts.len() as u32;
        for inst in block.insts.iter().rev() {
            self.facts.at -= 1;
            if !self.facts.is_absorbed(inst) {
                let first = self.selected.len();
                self.span = inst.span;
                self.inst(inst);
                self.selected[first..].reverse();
            }
        }
    }

    fn in_order(self, mut block_ends: Vec<usize>) -> Result<Lowered<Op>, Diagnostic> {
        let Self { function, mut lowering, mut selected, operands, .. } = self;
        let mut parameters = registers::arguments();
        lowering.begin_entry(
            |ty| if function.fragment { Constraint::Any } else { parameters.next(ty) },
        );
        for block in function.block_ids() {
            if block != BlockId::ENTRY {
                lowering.begin_block(block);
            }
            for (inst, span) in selected.drain(block_ends.pop().unwrap_or(0)..).rev() {
                match inst {
                    Selected::Op(op, own, lost) => lowering.push(op, &operands[own], lost, span),
                    Selected::Copy { to, from } => lowering.copy(to, from, span),
                }
            }
            lowering.end_block(block);
        }
        lowering.finish()
    }

    fn inst(&mut self, inst: &ir::Inst) {
        let args = &inst.args[..];
        match (&inst.op, inst.dest.map(|var| Value(var.0))) {
            (&ir::Op::Store(ty, address), _) => self.store(ty, address, args),
            (ir::Op::Call(signature), dest) => self.call(dest, signature, args),
            (ir::Op::Alloc { .. } | ir::Op::Free | ir::Op::Output(_) | ir::Op::Read, dest) => {
                self.call_runtime(dest, &inst.op, args)
            }
            (ir::Op::Print(types), _) => self.print(types, args),
            (ir::Op::VaStart, _) => {
                self.in_register(args[0], Type::Ptr);
                self.finish_clobbering(Op::VaStart, RegSet::EMPTY.with(R11));
            }
            (ir::Op::Fence, _) => self.finish(Op::Fence),
            (ir::Op::Jump | ir::Op::Choose, _) => self.finish(Op::Jump),
            (&ir::Op::Branch(cond, ty), _) => self.branch(cond, ty, args),
            (ir::Op::Switch(ty, cases), _) => self.switch(*ty, cases, args[0]),
            (&ir::Op::Return(ty), _) => self.leave(ty, args),
            (ir::Op::Unreachable, _) => self.finish(Op::Unreachable),
            (op, Some(dest)) => self.compute(dest, op, args),
            (_, None) => self.finish(Op::Nop),
        }
    }

    fn compute(&mut self, dest: Value, op: &ir::Op, args: &[ir::Operand]) {
        match *op {
            ir::Op::Copy(ty) => self.copy(dest, ty, args[0]),
            ir::Op::Unary(op, ty) => {
                self.tie(dest, args[0], ty);
                self.finish(Op::Unary(op, ty));
            }
            ir::Op::Binary(op, ty) => self.binary(dest, op, ty, args[0], args[1]),
            ir::Op::Compare(cond, ty) => self.set(dest, cond, ty, args),
            ir::Op::Convert { kind, from, to } => self.convert(dest, kind, from, to, args[0]),
            ir::Op::Select { test, ty } => self.choose(dest, test, ty, args),
            ir::Op::Address(address) => self.lea(dest, Type::Ptr, address, args),
            ir::Op::Load(ty, address) => {
                self.result(dest);
                let from = self.memory(address, args);
                self.finish(Op::Load(ty, from));
            }
            ir::Op::Alloca { size, align, .. } => self.area(dest, size, align),
            _ => self.finish(Op::Nop),
        }
    }

    fn copy(&mut self, dest: Value, ty: Type, from: ir::Operand) {
        let Some(from) = from.var().map(|var| Value(var.0)) else {
            let anywhere = self.lowering.info(dest).is_constant() || immediate(from, ty).is_some();
            let place = if anywhere { Constraint::Any } else { Constraint::Reg };
            self.pending.push(Operand::write(dest, place));
            return self.finish(Op::Constant(ty, from));
        };
        if self.lowering.info(dest).size == self.lowering.info(from).size {
            self.selected.push((Selected::Copy { to: dest, from }, self.span));
        } else {
            self.pending.extend(Operand::tied(dest, from));
            self.finish(Op::Truncate(ty));
        }
    }

    fn convert(&mut self, dest: Value, kind: Conversion, from: Type, to: Type, arg: ir::Operand) {
        if is_truncation(kind, from, to) {
            self.tie(dest, arg, from);
            return self.finish(Op::Truncate(to));
        }
        if to.is_float() && from.bytes() < 4 {
            let wide = self.widened(arg, kind, from, Type::I32);
            return self.convert(dest, kind, Type::I32, to, wide);
        }
        self.result(dest);
        let source = match from.is_float() && kind == Conversion::Bits {
            true => crate::op::Arg::Operand(self.in_register(arg, from)),
            false => self.register_or_memory(arg, from),
        };
        self.finish(Op::Convert { kind, from, to, source });
    }

    fn area(&mut self, dest: Value, size: u32, align: u32) {
        let mut area = dest;
        if !self.lowering.info(dest).is_literal() {
            area = self.temporary(Type::Ptr, ValueKind::Literal { storable: false });
        }
        self.pending.push(Operand::read(area, Constraint::Any));
        self.finish(Op::Area { size, align });
        if area != dest {
            self.selected.push((Selected::Copy { to: dest, from: area }, self.span));
        }
    }

    fn temporary(&mut self, ty: Type, kind: ValueKind) -> Value {
        self.lowering.add_value(LoweredValue { ty, variable: None, constant: None }, kind)
    }

    fn finish(&mut self, op: Op) {
        self.finish_clobbering(op, RegSet::EMPTY);
    }

    fn finish_clobbering(&mut self, op: Op, clobbers: RegSet) {
        self.finish_from(0, op, clobbers);
    }

    /// Makes an instruction of the pending operands from `first` on.
    fn finish_from(&mut self, first: usize, op: Op, clobbers: RegSet) {
        let start = self.operands.len();
        self.operands.extend(self.pending.drain(first..));
        self.selected.push((Selected::Op(op, start..self.operands.len(), clobbers), self.span));
    }
}

fn is_truncation(kind: Conversion, from: Type, to: Type) -> bool {
    kind != Conversion::Character
        && from.is_float() == to.is_float()
        && (from.bytes() == to.bytes() || !to.is_float() && to.bytes() < from.bytes())
}
