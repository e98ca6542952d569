//! Arithmetic and comparisons. The upper bits of a narrow value are free, so registers are worked
//! on 32 bits at a time wherever that gives the same low ones.

use super::Emitter;
use crate::asm::{Condition, Label, Mnemonic, Mnemonic::*, Place};
use crate::op::{self, Arg, Memory};
use regscope_ir::{BinaryOp, Cond, Type, UnaryOp};

fn mnemonic(op: BinaryOp, ty: Type) -> Mnemonic {
    let [integer, single, double] = match op {
        BinaryOp::Add => [Add, Addss, Addsd],
        BinaryOp::Sub => [Sub, Subss, Subsd],
        BinaryOp::Mul => [Imul, Mulss, Mulsd],
        BinaryOp::Div | BinaryOp::Rem => [Idiv, Divss, Divsd],
        BinaryOp::UDiv | BinaryOp::URem => [Div; 3],
        BinaryOp::And => [And; 3],
        BinaryOp::Or => [Or; 3],
        BinaryOp::Xor => [Xor; 3],
        BinaryOp::Shl => [Shl; 3],
        BinaryOp::Shr => [Sar; 3],
        BinaryOp::UShr => [Shr; 3],
    };
    match ty {
        Type::F32 => single,
        Type::F64 => double,
        _ => integer,
    }
}

/// The two at 32 bits or more, unless that would read more memory.
fn widened(to: Place, from: Place) -> [Place; 2] {
    let size = to.size().unwrap_or(8);
    [to, from].map(|place| place.resized(if from.is_memory() { size } else { size.max(4) }))
}

/// Floats are equal only if they are also ordered, which is a flag of its own.
fn needs_parity(test: op::Test) -> bool {
    test.ty.is_float() && matches!(test.cond, Cond::Eq | Cond::Ne)
}

impl Emitter<'_> {
    fn whole_result(&self, ty: Type) -> Place {
        self.operand(0, ty).resized(ty.bytes().max(4) as u8)
    }

    pub(super) fn lea(&mut self, ty: Type, memory: Memory) {
        self.put(Lea, [self.whole_result(ty), self.arg(Arg::Memory(memory), Type::Ptr)]);
    }

    pub(super) fn unary(&mut self, op: UnaryOp, ty: Type) {
        let result = self.whole_result(ty);
        if ty.is_float() {
            let sign = self.float(1 << (ty.bits() - 1), ty.bytes() as u8);
            return self.put(Xorps, [result, sign]);
        }
        self.put(if op == UnaryOp::Neg { Neg } else { Not }, [result]);
    }

    pub(super) fn binary(&mut self, op: BinaryOp, ty: Type, right: Arg) {
        let (result, right) = (self.operand(0, ty), self.input(right, ty));
        match (mnemonic(op, ty), right) {
            (Shl, _) => self.put(Shl, [self.whole_result(ty), right.resized(1)]),
            (shift @ (Sar | Shr), _) => self.put(shift, [result, right.resized(1)]),
            (Imul, Place::Immediate(_)) => {
                self.put(Imul, [self.whole_result(ty), self.whole_result(ty), right])
            }
            (other, _) => self.put(other, widened(result, right)),
        }
    }

    pub(super) fn scale(&mut self, ty: Type, left: Arg, by: i32) {
        let [result, left] = widened(self.operand(0, ty), self.arg(left, ty));
        self.put(Imul, [result, left, Place::Immediate(by.into())]);
    }

    pub(super) fn update(&mut self, op: BinaryOp, ty: Type, memory: Memory, right: Arg) {
        self.put(mnemonic(op, ty), [self.arg(Arg::Memory(memory), ty), self.arg(right, ty)]);
    }

    pub(super) fn compare(&mut self, left: Place, right: Place) {
        match (left, right) {
            (Place::Reg(..), Place::Immediate(0)) => self.put(Test, [left, left]),
            _ => self.put(Cmp, [left, right]),
        }
    }

    pub(super) fn set_flags(&mut self, test: op::Test) {
        let (left, right) = (self.input(test.left, test.ty), self.input(test.right, test.ty));
        match test.ty {
            Type::F32 => self.put(Ucomiss, [left, right]),
            Type::F64 => self.put(Ucomisd, [left, right]),
            _ if test.masks && right.is_memory() => self.put(Test, [right, left]),
            _ if test.masks => self.put(Test, [left, right]),
            _ => self.compare(left, right),
        }
    }

    /// Jumps if the flags that `test` has set say that it holds.
    pub(super) fn jump_if(&mut self, test: op::Test, target: Label) {
        let unordered = needs_parity(test)
            .then(|| if test.cond == Cond::Ne { target } else { self.new_label() });
        unordered.into_iter().for_each(|to| self.put(J(Condition::P), [Place::Label(to)]));
        self.put(J(test.condition()), [Place::Label(target)]);
        unordered.into_iter().filter(|&to| to != target).for_each(|skip| self.bind(skip));
    }

    pub(super) fn set(&mut self, test: op::Test) {
        let (low, whole) = (self.operand(0, Type::I8), self.operand(0, Type::I32));
        self.set_flags(test);
        if !needs_parity(test) {
            self.put(Set(test.condition()), [low]);
            return self.put(Movzx, [whole, low]);
        }
        let done = self.new_label();
        self.put(Mov, [whole, Place::Immediate((test.cond == Cond::Ne).into())]);
        self.put(J(Condition::P), [Place::Label(done)]);
        self.put(Set(test.condition()), [low]);
        self.bind(done);
    }

    pub(super) fn select(&mut self, test: op::Test, ty: Type) {
        let (result, taken) = (self.operand(0, ty), self.operand(2, ty));
        self.set_flags(test);
        if !ty.is_float() && !needs_parity(test) {
            return self.put(Cmov(test.condition()), widened(result, taken));
        }
        let done = self.new_label();
        self.jump_if(test.negated(), done);
        self.copy(result, taken);
        self.bind(done);
    }
}
