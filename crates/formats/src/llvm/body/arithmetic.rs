//! Operators, comparisons and casts.

use regscope_ir::{BinaryOp, Cond, Conversion, Op, Operand, Type, UnaryOp};

use super::emit::arithmetic_type;
use super::{Body, Value};
use crate::llvm::scanner::{Kind, Token};
use crate::llvm::types::Scalar;
use crate::llvm::{Result, invalid};

const TOP_BIT: u64 = 1 << 63;

fn binary_operator(opcode: &str) -> Option<BinaryOp> {
    Some(match opcode {
        "add" | "fadd" => BinaryOp::Add,
        "sub" | "fsub" => BinaryOp::Sub,
        "mul" | "fmul" => BinaryOp::Mul,
        "sdiv" | "fdiv" => BinaryOp::Div,
        "srem" | "frem" => BinaryOp::Rem,
        "udiv" => BinaryOp::UDiv,
        "urem" => BinaryOp::URem,
        "and" => BinaryOp::And,
        "or" => BinaryOp::Or,
        "xor" => BinaryOp::Xor,
        "shl" => BinaryOp::Shl,
        "ashr" => BinaryOp::Shr,
        "lshr" => BinaryOp::UShr,
        _ => return None,
    })
}

fn condition(predicate: &str, on_floats: bool) -> Option<Cond> {
    Some(match (predicate, on_floats) {
        ("eq", false) | ("oeq", true) => Cond::Eq,
        ("ne", false) | ("une", true) => Cond::Ne,
        ("slt", false) | ("olt", true) => Cond::Lt,
        ("sle", false) | ("ole", true) => Cond::Le,
        ("sgt", false) | ("ogt", true) => Cond::Gt,
        ("sge", false) | ("oge", true) => Cond::Ge,
        ("ult", _) => Cond::ULt,
        ("ule", _) => Cond::ULe,
        ("ugt", _) => Cond::UGt,
        ("uge", _) => Cond::UGe,
        _ => return None,
    })
}

impl<'s> Body<'_, 's> {
    pub(super) fn arithmetic(&mut self, opcode: Token) -> Result<Value> {
        if opcode.is("extractvalue") {
            return self.extract();
        }
        let (a, ty) = self.value()?;
        let op = binary_operator(opcode.text);
        if (op.is_some() || opcode.is("fneg")) && opcode.text.starts_with('f') != ty.ty.is_float() {
            return invalid(
                self.builder.span,
                format!("`{}` does not apply to {}", opcode.text, ty.ty),
            );
        }
        match opcode.text {
            _ if let Some(op) = op => {
                self.reader.scanner.expect(",")?;
                let b = self.operand(ty)?;
                Ok((self.operator(op, ty, a, b), ty))
            }
            "fneg" => Ok((self.compute(Op::Unary(UnaryOp::Neg, ty.ty), vec![a], ty.ty), ty)),
            "freeze" => Ok((a, ty)),
            "select" => {
                let (yes, ty) = self.next_value()?;
                let (no, _) = self.next_value()?;
                Ok((self.select(a, ty.ty, yes, no), ty))
            }
            _ => {
                self.reader.scanner.expect("to")?;
                let to = self.reader.scalar_type()?;
                self.extend_span();
                Ok((self.cast(opcode.text, (a, ty), to)?, to))
            }
        }
    }

    pub(super) fn operator(&mut self, op: BinaryOp, ty: Scalar, a: Operand, b: Operand) -> Operand {
        use BinaryOp::*;
        if ty.ty.is_float() && op == Rem {
            return self.call_math("fmod", "fmodf", ty.ty, &[a, b]);
        }
        if !ty.is_odd() || matches!(op, And | Or | Xor) {
            return self.binary(op, ty.ty, a, b);
        }
        let a = if matches!(op, Div | Rem | Shr) { self.sign_extend((a, ty), ty.ty) } else { a };
        let b = if matches!(op, Div | Rem) { self.sign_extend((b, ty), ty.ty) } else { b };
        let result = self.binary(op, arithmetic_type(ty.ty), a, b);
        self.normalise(result, ty)
    }

    pub(super) fn comparison(&mut self, on_floats: bool) -> Result<Value> {
        let mut predicate = self.reader.scanner.expect_kind(Kind::Word, "a condition")?;
        while self.reader.scanner.token.kind == Kind::Word && !self.reader.at_type() {
            predicate = self.reader.scanner.advance();
        }
        let (a, ty) = self.value()?;
        self.reader.scanner.expect(",")?;
        let b = self.operand(ty)?;
        let mut joined = |op, first: (Cond, Operand, Operand), second: (Cond, Operand, Operand)| {
            let [first, second] =
                [first, second].map(|(cond, a, b)| self.compare(cond, ty.ty, a, b));
            self.binary(op, Type::Bool, first, second)
        };
        let result = match (predicate.text, on_floats) {
            ("one", true) => joined(BinaryOp::Or, (Cond::Lt, a, b), (Cond::Gt, a, b)),
            ("ueq", true) => joined(BinaryOp::And, (Cond::ULe, a, b), (Cond::UGe, a, b)),
            ("ord", true) => joined(BinaryOp::Or, (Cond::Lt, a, b), (Cond::Ge, a, b)),
            ("uno", true) => joined(BinaryOp::And, (Cond::ULt, a, b), (Cond::UGe, a, b)),
            ("true" | "false", true) => Operand::Const(predicate.is("true").into()),
            (name, _) if let Some(cond) = condition(name, on_floats) => {
                self.compare_values(cond, ty, a, b)
            }
            (name, _) => {
                return invalid(
                    predicate.span,
                    format!("`{name}` is not a condition of this instruction"),
                );
            }
        };
        Ok((result, Scalar::whole(Type::Bool)))
    }

    pub(super) fn compare_values(
        &mut self,
        cond: Cond,
        ty: Scalar,
        a: Operand,
        b: Operand,
    ) -> Operand {
        if ty.is_odd() && matches!(cond, Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge) {
            let [a, b] = [a, b].map(|side| self.sign_extend((side, ty), ty.ty));
            return self.compare(cond, arithmetic_type(ty.ty), a, b);
        }
        self.compare(cond, ty.ty, a, b)
    }

    fn cast(&mut self, opcode: &str, (a, from): Value, to: Scalar) -> Result<Operand> {
        let result = match (opcode, from.ty.is_float(), to.ty.is_float()) {
            ("bitcast", ..) if from.bits == to.bits => {
                return Ok(self.convert(Conversion::Bits, from.ty, to.ty, a));
            }
            ("zext" | "trunc" | "ptrtoint" | "inttoptr", false, false) => {
                match self.resize(from.ty, to.ty, a) {
                    extended if from.bits <= to.bits => return Ok(extended),
                    truncated => truncated,
                }
            }
            ("sext", false, false) if from.bits < to.bits => self.sign_extend((a, from), to.ty),
            ("fptoui", true, false) if to.bits == 64 => self.float_to_unsigned(a, from.ty),
            ("fpext" | "fptrunc", true, true) | ("fptosi" | "fptoui", true, false) => {
                self.convert(Conversion::Value, from.ty, arithmetic_type(to.ty), a)
            }
            ("sitofp", false, true) => {
                let signed = self.sign_extend((a, from), from.ty);
                self.convert(Conversion::Value, arithmetic_type(from.ty), to.ty, signed)
            }
            ("uitofp", false, true) if from.bits == 64 => self.unsigned_to_float(a, to.ty),
            ("uitofp", false, true) => {
                let wide = self.resize(from.ty, Type::I64, a);
                self.convert(Conversion::Value, Type::I64, to.ty, wide)
            }
            _ => {
                return invalid(
                    self.builder.span,
                    format!("`{opcode}` cannot turn {} into {}", from.ty, to.ty),
                );
            }
        };
        Ok(self.normalise(result, to))
    }

    /// A number with its top bit set is halved, keeping the lowest bit for the rounding, and doubled after.
    fn unsigned_to_float(&mut self, a: Operand, to: Type) -> Operand {
        let is_large = self.compare(Cond::Lt, Type::I64, a, Operand::Const(0));
        let half = self.with_constant(BinaryOp::UShr, Type::I64, a, 1);
        let lowest = self.with_constant(BinaryOp::And, Type::I64, a, 1);
        let half = self.binary(BinaryOp::Or, Type::I64, half, lowest);
        let signed = self.select(is_large, Type::I64, half, a);
        let converted = self.convert(Conversion::Value, Type::I64, to, signed);
        let doubled = self.binary(BinaryOp::Add, to, converted, converted);
        self.select(is_large, to, doubled, converted)
    }

    fn float_to_unsigned(&mut self, a: Operand, from: Type) -> Operand {
        let threshold = Operand::Const(from.float_bits(TOP_BIT as f64));
        let is_large = self.compare(Cond::Ge, from, a, threshold);
        let excess = self.binary(BinaryOp::Sub, from, a, threshold);
        let [small, excess] =
            [a, excess].map(|x| self.convert(Conversion::Value, from, Type::I64, x));
        let large = self.with_constant(BinaryOp::Xor, Type::I64, excess, TOP_BIT);
        self.select(is_large, Type::I64, large, small)
    }

    /// Only `with.overflow` intrinsics make aggregates, since any other source is refused.
    fn extract(&mut self) -> Result<Value> {
        let (start, pair) = (self.reader.scanner.token.span, self.reader.ty()?);
        let name = self.reader.scanner.advance();
        self.reader.scanner.expect(",")?;
        let index: u32 = self.reader.scanner.number()?;
        self.extend_span();
        let member =
            self.reader.types.member(pair, index.into()).filter(|_| name.kind == Kind::Local);
        let ty = Scalar::of(member.map_or(pair, |member| member.0), start)?;
        Ok((self.pair_member(name.text, index, ty.ty).into(), ty))
    }

    pub(super) fn pair_member(&mut self, name: &'s str, index: u32, ty: Type) -> regscope_ir::Var {
        *self.pairs.entry((name, index)).or_insert_with(|| self.builder.temporary("pair", ty))
    }
}
