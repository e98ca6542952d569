//! Binary operations. Most are two-address; shifts and division also want fixed registers.

use super::Selector;
use super::addresses::scale_of;
use crate::op::{Arg, Memory, Op, immediate};
use crate::registers::{RAX, RCX, RDX};
use regscope_core::{self as core, Access, Constraint, RegSet, Value};
use regscope_ir::BinaryOp::{self, *};
use regscope_ir::{Conversion, Operand, Type, UnaryOp, Var};

impl Selector<'_> {
    pub(super) fn binary(&mut self, dest: Value, op: BinaryOp, ty: Type, a: Operand, b: Operand) {
        let swaps = op.is_commutative()
            && a != Var(dest.0).into()
            && (a.var().is_none()
                || b == Var(dest.0).into()
                || b.var().is_some() && self.can_fold_load(a, ty));
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        match (op, immediate(b, ty)) {
            _ if ty.is_float() => self.two_address(dest, op, ty, a, b),
            (Div | Rem | UDiv | URem, _) => self.divide(dest, op, ty, a, b),
            (Shl | Shr | UShr, _) => self.shift(dest, op, ty, a, b),
            (Mul, Some(by)) => self.multiply_by(dest, ty, a, by),
            (Sub, _) if a == Operand::Const(0) => {
                self.tie(dest, b, ty);
                self.finish(Op::Unary(UnaryOp::Neg, ty));
            }
            (Add, None) if self.add_scaled(dest, ty, a, b) || self.add_scaled(dest, ty, b, a) => {}
            _ => self.two_address(dest, op, ty, a, b),
        }
    }

    fn two_address(&mut self, dest: Value, op: BinaryOp, ty: Type, a: Operand, b: Operand) {
        self.tie(dest, a, ty);
        let right = match (op, ty.bytes()) {
            // There is no two-address multiplication of bytes, so whole registers stand in.
            (Mul, 1) => Arg::Operand(self.in_register(b, ty)),
            _ => self.anywhere(b, ty),
        };
        self.finish(Op::Binary(op, ty, right));
    }

    /// Selects `a + (x << n)` as one `lea`, if `b` is such a product.
    fn add_scaled(&mut self, dest: Value, ty: Type, a: Operand, b: Operand) -> bool {
        let Some(product) = self.facts.private_producer(b) else { return false };
        let Some(scale) = scale_of(product, ty) else { return false };
        self.facts.absorb(product);
        self.result(dest);
        let (base, index) = (self.in_register(a, ty), self.in_register(product.args[0], ty));
        self.finish(Op::Lea(ty, Memory { base: Some(base), index: Some(index), scale, offset: 0 }));
        true
    }

    fn shift(&mut self, dest: Value, op: BinaryOp, ty: Type, a: Operand, count: Operand) {
        self.tie(dest, a, ty);
        let count = match count {
            Operand::Const(bits) => Arg::Immediate((bits % u64::from(ty.bits().max(32))) as i32),
            _ => {
                let count = self.value(count, ty);
                Arg::Operand(self.add(count, Constraint::Fixed(RCX)))
            }
        };
        self.finish(Op::Binary(op, ty, count));
    }

    fn multiply_by(&mut self, dest: Value, ty: Type, a: Operand, by: i32) {
        if by > 1 && by.count_ones() == 1 {
            return self.shift(dest, Shl, ty, a, Operand::Const(by.ilog2().into()));
        }
        self.result(dest);
        let op = if matches!(by, 3 | 5 | 9) {
            let a = Some(self.in_register(a, ty));
            Op::Lea(ty, Memory { base: a, index: a, scale: by as u8 - 1, offset: 0 })
        } else if ty.bytes() < 4 {
            Op::Scale(ty, Arg::Operand(self.in_register(a, ty)), by)
        } else {
            Op::Scale(ty, self.register_or_memory(a, ty), by)
        };
        self.finish(op);
    }

    /// The quotient comes in `rax` and the remainder in `rdx`; by a constant, the other way round.
    fn divide(&mut self, dest: Value, op: BinaryOp, narrow: Type, a: Operand, b: Operand) {
        let (is_signed, is_quotient) = (matches!(op, Div | Rem), matches!(op, Div | UDiv));
        let kind = if is_signed { Conversion::Value } else { Conversion::ZeroExtend };
        let ty = if narrow.bytes() < 4 { Type::I32 } else { narrow };
        let (a, b) = (self.widened(a, kind, narrow, ty), self.widened(b, kind, narrow, ty));
        let by = immediate(b, ty).filter(|&by| by >= 2);
        if let Some(by) = by.filter(|by| !is_signed && by.count_ones() == 1) {
            let (op, with) = if is_quotient { (UShr, by.ilog2()) } else { (And, by as u32 - 1) };
            return self.binary(dest, op, ty, a, Operand::Const(with.into()));
        }
        let result = if is_quotient == by.is_none() { RAX } else { RDX };
        self.pending.push(core::Operand::write(dest, Constraint::Fixed(result)));
        if by.is_none() {
            let dividend = self.value(a, ty);
            self.add(dividend, Constraint::Fixed(RAX));
        }
        let late = self.register_or_slot(if by.is_some() { a } else { b }, ty);
        self.pending[usize::from(late)].access = Access::LateUse;
        let op = by.map_or(Op::Divide(op, ty), |by| Op::DivideBy(op, ty, by));
        self.finish_clobbering(op, RegSet::EMPTY.with(RAX).with(RDX));
    }
}
