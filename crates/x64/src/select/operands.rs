//! Adds operands to the instruction that is being put together, each as loosely as x86 allows.
//!
//! An operand that may be anywhere can come back from the allocator as a register, a slot or, for
//! a constant, as no place at all. So it is used only where all that it can be will encode.

use super::{Selector, is_truncation};
use crate::op::{Arg, Memory, Op, immediate};
use regscope_core::{Constraint, Operand, RegSet, Value, ValueKind};
use regscope_ir::lower::LoweredValue;
use regscope_ir::{self as ir, Conversion, Type};

impl Selector<'_> {
    /// Gives the operand's number.
    pub(super) fn add(&mut self, value: Value, constraint: Constraint) -> u8 {
        self.pending.push(Operand::read(value, constraint));
        (self.pending.len() - 1) as u8
    }

    pub(super) fn result(&mut self, dest: Value) {
        self.pending.push(Operand::write(dest, Constraint::Reg));
    }

    pub(super) fn tie(&mut self, dest: Value, input: ir::Operand, ty: Type) {
        let input = self.value(input, ty);
        self.pending.extend(Operand::tied(dest, input));
    }

    /// No instruction reads more than its type's bytes, so a wider value can stand for its low part.
    pub(super) fn value(&mut self, mut operand: ir::Operand, ty: Type) -> Value {
        if let Some(inst) = self.facts.local_producer(operand)
            && let ir::Op::Convert { kind, from, to } = inst.op
            && is_truncation(kind, from, to)
            && inst.args[0].var().is_some()
        {
            self.facts.absorb(inst);
            operand = inst.args[0];
        }
        self.lowering.value(operand, ty)
    }

    /// A value that can be given a register. For a literal, an instruction makes one.
    pub(super) fn placeable(&mut self, operand: ir::Operand, ty: Type) -> Value {
        let first = self.pending.len();
        if operand.var().is_none() {
            let kind = ValueKind::Constant { storable: immediate(operand, ty).is_some() };
            let constant = LoweredValue { ty, variable: None, constant: Some(operand) };
            let constant = self.lowering.add_value(constant, kind);
            self.pending.push(Operand::write(constant, Constraint::Any));
            self.finish_from(first, Op::Constant(ty, operand), RegSet::EMPTY);
            return constant;
        }
        let value = self.value(operand, ty);
        if !self.lowering.info(value).is_literal() {
            return value;
        }
        let address = self.temporary(Type::Ptr, ValueKind::Variable);
        self.result(address);
        self.add(value, Constraint::Any);
        let area = Memory { base: Some(1), index: None, scale: 1, offset: 0 };
        self.finish_from(first, Op::Lea(Type::Ptr, area), RegSet::EMPTY);
        address
    }

    pub(super) fn in_register(&mut self, operand: ir::Operand, ty: Type) -> u8 {
        let value = self.placeable(operand, ty);
        self.add(value, Constraint::Reg)
    }

    pub(super) fn register_or_immediate(&mut self, operand: ir::Operand, ty: Type) -> Arg {
        match immediate(operand, ty) {
            Some(number) if !ty.is_float() => Arg::Immediate(number),
            _ => Arg::Operand(self.in_register(operand, ty)),
        }
    }

    /// A float constant counts as being in memory, where it is kept beside the code.
    pub(super) fn register_or_slot(&mut self, operand: ir::Operand, ty: Type) -> u8 {
        if ty.is_float() {
            let value = self.value(operand, ty);
            return self.add(value, Constraint::Any);
        }
        let value = self.placeable(operand, ty);
        let is_constant = self.lowering.info(value).is_constant();
        self.add(value, if is_constant { Constraint::Reg } else { Constraint::Any })
    }

    pub(super) fn register_or_memory(&mut self, operand: ir::Operand, ty: Type) -> Arg {
        let folded = self.folded_load(operand, ty);
        folded.unwrap_or_else(|| Arg::Operand(self.register_or_slot(operand, ty)))
    }

    /// Anything but a folded load.
    pub(super) fn register_slot_or_immediate(&mut self, operand: ir::Operand, ty: Type) -> Arg {
        match (immediate(operand, ty), operand.var().map(|var| Value(var.0))) {
            (Some(number), _) if !ty.is_float() => Arg::Immediate(number),
            (_, Some(value)) if self.lowering.info(value).is_storable() => {
                Arg::Operand(self.add(value, Constraint::Any))
            }
            _ => Arg::Operand(self.register_or_slot(operand, ty)),
        }
    }

    pub(super) fn anywhere(&mut self, operand: ir::Operand, ty: Type) -> Arg {
        let folded = self.folded_load(operand, ty);
        folded.unwrap_or_else(|| self.register_slot_or_immediate(operand, ty))
    }

    pub(super) fn can_fold_load(&self, operand: ir::Operand, ty: Type) -> bool {
        let is_whole = |op: &ir::Op| matches!(op, ir::Op::Load(t, _) if t.bytes() == ty.bytes());
        self.facts.movable_load(operand).is_some_and(|load| is_whole(&load.op))
    }

    fn folded_load(&mut self, operand: ir::Operand, ty: Type) -> Option<Arg> {
        let load = self.facts.movable_load(operand).filter(|_| self.can_fold_load(operand, ty))?;
        let ir::Op::Load(_, address) = load.op else { return None };
        self.facts.absorb(load);
        Some(Arg::Memory(self.memory(address, &load.args)))
    }

    /// Adds an instruction that widens `operand`, unless it has the type `to` already.
    pub(super) fn widened(
        &mut self,
        operand: ir::Operand,
        kind: Conversion,
        from: Type,
        to: Type,
    ) -> ir::Operand {
        if from.bytes() == to.bytes() {
            return operand;
        }
        if let ir::Operand::Const(bits) = operand {
            return ir::Operand::Const(ir::interp::convert(kind, from, to, bits));
        }
        let wide = self.temporary(to, ValueKind::Variable);
        self.result(wide);
        let source = Arg::Operand(self.register_or_slot(operand, from));
        self.finish(Op::Convert { kind, from, to, source });
        ir::Var(wide.0).into()
    }
}
