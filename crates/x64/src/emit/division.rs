//! Integer division, which works in `rax` and `rdx`.

use super::{Emitter, Failures};
use crate::asm::{Condition, Mnemonic::*, Place};
use crate::registers::{RAX, RDX};
use regscope_ir::{BinaryOp, Type};

fn is_signed(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Div | BinaryOp::Rem)
}

fn number(number: impl Into<i64>) -> Place {
    Place::Immediate(number.into())
}

impl Emitter<'_> {
    pub(super) fn divide(&mut self, op: BinaryOp, ty: Type) {
        let [rax, rdx] = [RAX, RDX].map(|reg| Place::Reg(reg, ty.bytes() as u8));
        let (divisor, mut done) = (self.operand(2, ty), None);
        if self.failures == Failures::Reported {
            let by_zero = self.out_of_line(|this| this.fail("division_by_zero"));
            self.compare(divisor, number(0));
            self.put(J(Condition::E), [Place::Label(by_zero)]);
        }
        // `idiv` would trap on the most negative number.
        if self.failures == Failures::Reported && is_signed(op) {
            let done = *done.insert(self.new_label());
            let by_minus_one = self.out_of_line(|this| {
                this.put(Neg, [rax]);
                this.copy(rdx, number(0));
                this.put(Jmp, [Place::Label(done)]);
            });
            self.compare(divisor, number(-1));
            self.put(J(Condition::E), [Place::Label(by_minus_one)]);
        }
        match is_signed(op) {
            true => self.put(if ty.bytes() == 8 { Cqo } else { Cdq }, []),
            false => self.copy(rdx, number(0)),
        }
        self.put(if is_signed(op) { Idiv } else { Div }, [divisor]);
        done.into_iter().for_each(|done| self.bind(done));
    }

    /// Granlund and Montgomery's method: multiply by a rounded reciprocal, and keep the high half.
    /// Leaves the quotient in `rdx`, and the remainder, if that is wanted, in `rax`.
    pub(super) fn divide_by(&mut self, op: BinaryOp, ty: Type, divisor: i32) {
        let [rax, rdx] = [RAX, RDX].map(|reg| Place::Reg(reg, ty.bytes() as u8));
        let (dividend, log) = (self.operand(1, ty), (divisor - 1).ilog2() + 1);
        let power = ty.bits() + log - u32::from(is_signed(op));
        // The reciprocal's top bit does not fit, so the dividend is added in for it.
        let reciprocal = (1_u128 << power) / divisor as u128 + 1;
        self.copy(rax, number(ty.signed(reciprocal as u64)));
        self.put(if is_signed(op) { Imul } else { Mul }, [dividend]);
        self.copy(rax, dividend);
        if is_signed(op) {
            self.put(Add, [rdx, rax]);
            self.put(Sar, [rdx, number(log - 1)]);
            self.put(Sar, [rax, number(ty.bits() - 1)]);
            self.put(Sub, [rdx, rax]);
        } else {
            self.put(Sub, [rax, rdx]);
            self.put(Shr, [rax, number(1)]);
            self.put(Add, [rdx, rax]);
            self.put(Shr, [rdx, number(log - 1)]);
        }
        if matches!(op, BinaryOp::Rem | BinaryOp::URem) {
            self.put(Imul, [rax, rdx, number(-divisor)]);
            self.put(Add, [rax, dividend]);
        }
    }
}
