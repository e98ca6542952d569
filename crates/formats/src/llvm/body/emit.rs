//! Small steps from which the expansions are built. Each gives its result in a new temporary.

use regscope_ir::interp::convert;
use regscope_ir::{BinaryOp, Cond, Conversion, Op, Operand, Type};

use super::{Body, Value};
use crate::llvm::types::Scalar;

impl Body<'_, '_> {
    pub(super) fn compute(&mut self, op: Op, args: Vec<Operand>, ty: Type) -> Operand {
        let temporary = self.builder.temporary("t", ty);
        self.builder.emit(Some(temporary), op, args);
        temporary.into()
    }

    pub(super) fn binary(&mut self, op: BinaryOp, ty: Type, a: Operand, b: Operand) -> Operand {
        self.compute(Op::Binary(op, ty), vec![a, b], ty)
    }

    pub(super) fn with_constant(
        &mut self,
        op: BinaryOp,
        ty: Type,
        a: Operand,
        bits: u64,
    ) -> Operand {
        self.binary(op, ty, a, Operand::Const(ty.unsigned(bits)))
    }

    pub(super) fn compare(&mut self, cond: Cond, ty: Type, a: Operand, b: Operand) -> Operand {
        self.compute(Op::Compare(cond, ty), vec![a, b], Type::Bool)
    }

    pub(super) fn select(&mut self, test: Operand, ty: Type, a: Operand, b: Operand) -> Operand {
        self.compute(Op::Select { test: Type::Bool, ty }, vec![test, a, b], ty)
    }

    pub(super) fn convert(
        &mut self,
        kind: Conversion,
        from: Type,
        to: Type,
        a: Operand,
    ) -> Operand {
        match a {
            _ if from.bytes() == to.bytes() && from.is_float() == to.is_float() => a,
            Operand::Const(bits) => Operand::Const(convert(kind, from, to, bits)),
            _ => self.compute(Op::Convert { kind, from, to }, vec![a], to),
        }
    }

    /// Zero-extends or truncates.
    pub(super) fn resize(&mut self, from: Type, to: Type, a: Operand) -> Operand {
        let kind =
            if from.bytes() < to.bytes() { Conversion::ZeroExtend } else { Conversion::Value };
        self.convert(kind, from, arithmetic_type(to), a)
    }

    /// Clears the bits of the container that are above an odd width.
    pub(super) fn normalise(&mut self, a: Operand, ty: Scalar) -> Operand {
        match a {
            _ if !ty.is_odd() => a,
            Operand::Const(bits) => Operand::Const(bits & ty.mask()),
            _ => self.with_constant(BinaryOp::And, arithmetic_type(ty.ty), a, ty.mask()),
        }
    }

    /// The signed number that `a` stands for, in the type `to`, which is no narrower.
    pub(super) fn sign_extend(&mut self, (a, ty): Value, to: Type) -> Operand {
        let to = arithmetic_type(to);
        if let Operand::Const(bits) = a {
            return Operand::Const(to.unsigned(ty.signed(bits) as u64));
        }
        if !ty.is_odd() {
            return self.convert(Conversion::Value, ty.ty, to, a);
        }
        let wide = self.resize(ty.ty, to, a);
        if ty.bits == 1 {
            return self.compute(Op::Unary(regscope_ir::UnaryOp::Neg, to), vec![wide], to);
        }
        let spare = u64::from(to.bits() - ty.bits);
        let raised = self.with_constant(BinaryOp::Shl, to, wide, spare);
        self.with_constant(BinaryOp::Shr, to, raised, spare)
    }
}

/// A `Bool` has only the logical operations, so others treat it as a byte.
pub(super) fn arithmetic_type(ty: Type) -> Type {
    if ty == Type::Bool { Type::I8 } else { ty }
}
