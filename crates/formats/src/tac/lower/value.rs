//! Expressions. Operands of different types meet at the wider one, through a visible conversion.

use regscope_ir::interp::convert;
use regscope_ir::{BinaryOp, Cond, Conversion, Op, Operand, Type, UnaryOp, Var};

use super::{Lowering, data};
use crate::tac::ast::{Expr, ExprKind, Place};
use crate::tac::both_readings;
use crate::tac::types::Rank;
use crate::{Result, fail};

/// An instruction that has no destination yet, and the type of its result.
pub(super) type Operation = (Op, Vec<Operand>, Type);

fn copy(operand: Operand, ty: Type) -> Operation {
    (Op::Copy(ty), vec![operand], ty)
}

/// Whether a value of one type is already a value of the other.
fn serves_as(from: Type, to: Type) -> bool {
    from == to
        || from.bytes() == to.bytes() && from.bytes() > 1 && !from.is_float() && !to.is_float()
}

/// For an operator to which the sign matters: 200 fits an `i8`, but only as -56.
pub(super) fn check_signs(operands: [&Expr; 2], ty: Type) -> Result<()> {
    for operand in operands.into_iter().filter(|_| matches!(ty, Type::I8 | Type::I16 | Type::I32)) {
        let Some(typed) = operand.integer() else { continue };
        if let Some(held) = ty
            .integer_bits(typed)
            .map(|bits| ty.signed(bits))
            .filter(|held| typed != (*held).into())
        {
            let (wide, narrow) = (
                format!("be the number, as `i64({typed})`"),
                format!("the {ty} with its bits, as `{held}`"),
            );
            return both_readings(operand.span, &wide, &narrow, "write the one that you mean");
        }
    }
    Ok(())
}

impl<'s> Lowering<'_, 's> {
    pub(super) fn rank(&self, expr: &Expr) -> Rank {
        self.context.types.rank(self.index, expr)
    }

    pub(super) fn assign(&mut self, dest: Var, value: &Expr<'s>) -> Result<()> {
        let ty = self.type_of(dest);
        let operation = match *value.kind {
            ExprKind::Undef => copy(Operand::Undef, ty),
            ExprKind::Load(ref place) => {
                self.load(place, ty, !self.context.types.is_inferred(self.index, dest))?
            }
            _ => self.operation(value, ty, true)?,
        };
        let (op, args, _) = self.converted(operation, Conversion::Value, ty);
        self.builder.emit(Some(dest), op, args);
        Ok(())
    }

    /// At its own type, or at `wanted` if it has none.
    pub(super) fn value(&mut self, expr: &Expr<'s>, wanted: Type) -> Result<(Operand, Type)> {
        let operation = self.operation(expr, wanted, false)?;
        Ok(self.finish(operation))
    }

    pub(super) fn value_as(&mut self, expr: &Expr<'s>, ty: Type) -> Result<Operand> {
        let operation = self.operation(expr, ty, false)?;
        let operation = self.converted(operation, Conversion::Value, ty);
        Ok(self.finish(operation).0)
    }

    pub(super) fn integer_as(&mut self, expr: &Expr<'s>, ty: Type) -> Result<Operand> {
        if self.rank(expr) >= Rank::Float {
            return fail(expr.span, "this must be an integer, but it is a float");
        }
        self.value_as(expr, ty)
    }

    /// In a temporary of its own, even if it is only a variable.
    pub(super) fn keep(&mut self, expr: &Expr<'s>) -> Result<Var> {
        let operation = self.operation(expr, Type::I64, false)?;
        Ok(self.in_temporary(operation))
    }

    fn finish(&mut self, operation: Operation) -> (Operand, Type) {
        match operation {
            (Op::Copy(_), args, ty) => (args[0], ty),
            (.., ty) => (self.in_temporary(operation).into(), ty),
        }
    }

    fn in_temporary(&mut self, (op, args, ty): Operation) -> Var {
        let temporary = self.builder.temporary("t", ty);
        self.builder.emit(Some(temporary), op, args);
        temporary
    }

    fn converted(&mut self, operation: Operation, kind: Conversion, to: Type) -> Operation {
        if serves_as(operation.2, to) {
            return (operation.0, operation.1, to);
        }
        match self.finish(operation) {
            (Operand::Const(bits), from) if to == Type::Bool && !from.is_float() => {
                copy(Operand::Const((bits != 0).into()), to)
            }
            (value, from) if to == Type::Bool => {
                (Op::Compare(Cond::Ne, from), vec![value, Operand::Const(0)], to)
            }
            (Operand::Const(bits), from) => copy(Operand::Const(convert(kind, from, to, bits)), to),
            (value, from) => (Op::Convert { kind, from, to }, vec![value], to),
        }
    }

    /// Lowers all but the last step of `expr`. A `read` or an unknown function gives a 64-bit integer,
    /// unless `is_whole` says that this is all the right side of an assignment to a `wanted`.
    fn operation(&mut self, expr: &Expr<'s>, wanted: Type, is_whole: bool) -> Result<Operation> {
        let untyped = if is_whole { wanted } else { Type::I64 };
        let flag = if wanted.is_float() { Type::I64 } else { wanted };
        Ok(match &*expr.kind {
            ExprKind::Number(number) => {
                let ty = self.rank(expr).or(wanted);
                copy(Operand::Const(data::number_bits(*number, ty, expr.span)?), ty)
            }
            ExprKind::Constant(bits, ty) => copy(Operand::Const(*bits), *ty),
            ExprKind::Undef => return fail(expr.span, "`undef` can only be copied"),
            _ if let Some((name, offset)) = self.symbol(expr) => {
                copy(Operand::Symbol(self.symbols.id(name), offset), Type::Ptr)
            }
            ExprKind::Variable(var) => copy((*var).into(), self.type_of(*var)),
            ExprKind::Unary(op, a) => {
                let ty = self.arithmetic_type(expr, wanted, *op == UnaryOp::Neg, false)?;
                (Op::Unary(*op, ty), vec![self.value_as(a, ty)?], ty)
            }
            ExprKind::Binary(op, a, b) => {
                use BinaryOp::*;
                let ty = self.arithmetic_type(
                    expr,
                    wanted,
                    matches!(op, Add | Sub | Mul | Div),
                    matches!(op, And | Or | Xor),
                )?;
                if matches!(op, Div | Rem) {
                    self.check_division(expr, a, b, ty)?;
                }
                (Op::Binary(*op, ty), vec![self.value_as(a, ty)?, self.value_as(b, ty)?], ty)
            }
            ExprKind::Logical(..) => self.by_branching(expr, None, flag)?,
            ExprKind::Select(test, a, b) => self.select(test, a, b, self.rank(expr).or(wanted))?,
            ExprKind::Cast(kind, to, a) => self.cast(*kind, *to, a)?,
            ExprKind::Load(place) => self.load(place, Type::I64, false)?,
            ExprKind::Read => (Op::Read, Vec::new(), untyped),
            ExprKind::Kept(index, _) => {
                let kept = self.kept[index];
                copy(kept.into(), self.type_of(kept))
            }
            ExprKind::AddressOf(place) => {
                let element = self.context.types.accessed(place, Type::I64, false);
                let (address, args) = self.address(place, element)?;
                (Op::Address(address), args, Type::Ptr)
            }
            ExprKind::Call(call) => self.call(call, Some(untyped))?,
            ExprKind::Alloc(count, item_size) => (
                Op::Alloc { item_size: *item_size },
                vec![self.integer_as(count, Type::I64)?],
                Type::Ptr,
            ),
            &ExprKind::Alloca { size, align } => {
                (Op::Alloca { size, align, volatile: false }, Vec::new(), Type::Ptr)
            }
            ExprKind::Compare(..) | ExprKind::Not(_) | ExprKind::Symbol(_) => {
                let (cond, ty, args) = self.comparison(expr)?;
                (Op::Compare(cond, ty), args, flag)
            }
        })
    }

    /// `own` is the type that it has if memory does not say otherwise.
    fn load(&mut self, place: &Place<'s>, own: Type, is_written_out: bool) -> Result<Operation> {
        let ty = self.context.types.accessed(place, own, is_written_out);
        let (address, args) = self.address(place, ty)?;
        Ok((Op::Load(ty, address), args, ty))
    }

    /// `7 / 2` is 3, so it must not turn into 3.5 because a float is wanted.
    fn check_division(&self, whole: &Expr, a: &Expr, b: &Expr, ty: Type) -> Result<()> {
        let is_exact =
            a.integer().zip(b.integer()).is_some_and(|(a, b)| a.checked_rem(b) == Some(0));
        if ty.is_float() && self.rank(whole) == Rank::Open && !is_exact {
            let remedy = "put `i64(…)` round it, or write one of its numbers with `.0`";
            return both_readings(whole.span, "divide integers", "floats", remedy);
        }
        check_signs([a, b], ty)
    }

    /// `@name`, with any constant added to it; or the bare name of data.
    fn symbol(&self, expr: &Expr<'s>) -> Option<(&'s str, i32)> {
        let Some(var) = expr.variable() else { return data::symbol_plus_offset(expr) };
        let name = self.routine.variables[var.index()].name;
        (self.context.data_names.contains(name) && self.routine.only_reads(var))
            .then_some((name, 0))
    }

    fn arithmetic_type(
        &self,
        expr: &Expr,
        wanted: Type,
        on_floats: bool,
        on_bools: bool,
    ) -> Result<Type> {
        let rank = self.rank(expr);
        match rank.or(wanted) {
            ty if ty.is_float() && !on_floats && rank != Rank::Open => {
                fail(expr.span, "this operator takes integers, not floats")
            }
            ty if ty.is_float() && !on_floats || ty == Type::Bool && !on_bools => Ok(Type::I64),
            ty => Ok(ty),
        }
    }

    fn cast(&mut self, kind: Conversion, to: Type, operand: &Expr<'s>) -> Result<Operation> {
        let operation = match &*operand.kind {
            ExprKind::Load(place) if kind == Conversion::Value => self.load(place, to, true)?,
            _ => self.operation(operand, Type::I64, false)?,
        };
        let from = operation.2;
        let is_possible = match kind {
            Conversion::Value | Conversion::Character => true,
            Conversion::ZeroExtend => {
                !from.is_float() && !to.is_float() && from.bytes() < to.bytes()
            }
            Conversion::Bits => from.is_float() != to.is_float() && from.bytes() == to.bytes(),
        };
        if !is_possible {
            return fail(operand.span, format!("this conversion cannot turn {from} into {to}"));
        }
        Ok(self.converted(operation, kind, to))
    }

    fn select(
        &mut self,
        test: &Expr<'s>,
        a: &Expr<'s>,
        b: &Expr<'s>,
        ty: Type,
    ) -> Result<Operation> {
        let test_type = self.rank(test).or(Type::I64);
        if test_type.is_float() || !a.is_harmless() || !b.is_harmless() {
            return self.by_branching(test, Some([a, b]), ty);
        }
        let args =
            vec![self.value_as(test, test_type)?, self.value_as(a, ty)?, self.value_as(b, ty)?];
        Ok((Op::Select { test: test_type, ty }, args, ty))
    }

    /// Evaluates only the arm that `test` chooses. With no arms, they are 1 and 0.
    fn by_branching(
        &mut self,
        test: &Expr<'s>,
        arms: Option<[&Expr<'s>; 2]>,
        ty: Type,
    ) -> Result<Operation> {
        let result = self.builder.temporary("t", ty);
        let [yes, no, end] = [(); 3].map(|()| self.builder.new_label());
        self.branch(test, yes, no)?;
        for (index, label) in [yes, no].into_iter().enumerate() {
            self.builder.resume_at(label);
            let value = match arms {
                Some(arms) => self.value_as(arms[index], ty)?,
                None => Operand::Const(1 - index as u64),
            };
            self.builder.emit(Some(result), Op::Copy(ty), vec![value]);
            self.builder.leave_for(end);
        }
        self.builder.resume_at(end);
        Ok(copy(result.into(), ty))
    }
}
