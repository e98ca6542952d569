//! Comparisons, each fused with the branch, `setcc` or `cmov` that reads its flags.

use super::Selector;
use crate::op::{Arg, Op, Test, immediate};
use crate::registers::R11;
use regscope_core::{RegSet, Value};
use regscope_ir::{self as ir, BinaryOp, Cond, Conversion, Operand, Type, Var};

/// With fewer cases than this, a switch is a row of comparisons and needs no 64-bit index.
pub const SMALLEST_TABLE: usize = 4;

/// The condition that holds of `b` and `a` when `cond` holds of `a` and `b`.
fn mirrored(cond: Cond) -> Cond {
    use Cond::*;
    [Eq, Ne, Gt, Ge, Lt, Le, UGt, UGe, ULt, ULe][cond as usize]
}

/// Whether a comparison may read memory through an address, which takes up to two more registers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loads {
    Fold,
    Keep,
}

impl Selector<'_> {
    pub(super) fn branch(&mut self, cond: Cond, ty: Type, args: &[Operand]) {
        let test = self.test(cond, ty, args[0], args[1], Loads::Fold);
        self.finish(Op::Branch(test));
    }

    pub(super) fn set(&mut self, dest: Value, cond: Cond, ty: Type, args: &[Operand]) {
        self.result(dest);
        let test = self.test(cond, ty, args[0], args[1], Loads::Fold);
        self.finish(Op::Set(test));
    }

    pub(super) fn choose(&mut self, dest: Value, flag: Type, ty: Type, args: &[Operand]) {
        let keeps_first = args[1].var().is_none() || args[1] == Var(dest.0).into();
        let (cond, kept, taken) = match keeps_first {
            true => (Cond::Eq, args[1], args[2]),
            false => (Cond::Ne, args[2], args[1]),
        };
        self.tie(dest, kept, ty);
        match ty.bytes() {
            1 => self.in_register(taken, ty),
            _ => self.register_or_slot(taken, ty),
        };
        let test = self.test(cond, flag, args[0], Operand::Const(0), Loads::Keep);
        self.finish(Op::Select(test, ty));
    }

    pub(super) fn switch(&mut self, narrow: Type, cases: &[u64], value: Operand) {
        let ty = if cases.len() < SMALLEST_TABLE { narrow } else { Type::I64 };
        let value = self.widened(value, Conversion::ZeroExtend, narrow, ty);
        self.in_register(value, ty);
        self.finish_clobbering(Op::Switch(ty, cases.into()), RegSet::EMPTY.with(R11));
    }

    fn test(&mut self, cond: Cond, ty: Type, a: Operand, b: Operand, loads: Loads) -> Test {
        let is_flag = matches!(cond, Cond::Eq | Cond::Ne) && b == Operand::Const(0);
        let producer = self.facts.local_producer(a).filter(|_| is_flag && !ty.is_float());
        let Some(inst) = producer else { return self.compare(cond, ty, a, b, loads) };
        match inst.op {
            ir::Op::Compare(inner, ty) => {
                self.facts.absorb(inst);
                let test = self.masked_or_plain(inner, ty, inst.args[0], inst.args[1], loads);
                if cond == Cond::Ne { test } else { test.negated() }
            }
            _ => self.masked_or_plain(cond, ty, a, b, loads),
        }
    }

    fn masked_or_plain(
        &mut self,
        cond: Cond,
        ty: Type,
        a: Operand,
        b: Operand,
        loads: Loads,
    ) -> Test {
        match self.facts.private_producer(a) {
            Some(and)
                if and.op == ir::Op::Binary(BinaryOp::And, ty)
                    && matches!(cond, Cond::Eq | Cond::Ne)
                    && b == Operand::Const(0) =>
            {
                self.facts.absorb(and);
                Test { masks: true, ..self.compare(cond, ty, and.args[0], and.args[1], loads) }
            }
            _ => self.compare(cond, ty, a, b, loads),
        }
    }

    fn compare(&mut self, cond: Cond, ty: Type, a: Operand, b: Operand, loads: Loads) -> Test {
        let folds =
            |selector: &Self, side| loads == Loads::Fold && selector.can_fold_load(side, ty);
        let swaps = match ty.is_float() {
            true => matches!(cond, Cond::Lt | Cond::Le | Cond::UGt | Cond::UGe),
            false => a.var().is_none() || b.var().is_some() && folds(self, a),
        };
        let (cond, a, b) = if swaps { (mirrored(cond), b, a) } else { (cond, a, b) };
        let (left, right) = match immediate(b, ty).filter(|_| !ty.is_float()) {
            Some(n) if folds(self, a) => (self.register_or_memory(a, ty), Arg::Immediate(n)),
            Some(n) => (Arg::Operand(self.register_or_slot(a, ty)), Arg::Immediate(n)),
            None if folds(self, b) => (Arg::Operand(self.in_register(a, ty)), self.anywhere(b, ty)),
            None => (Arg::Operand(self.in_register(a, ty)), self.register_slot_or_immediate(b, ty)),
        };
        Test { cond, ty, left, right, masks: false }
    }
}
