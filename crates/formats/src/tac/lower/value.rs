//! Expressions. Operands of different types meet at the wider one, through a visible conversion.

use regscope_ir::interp::convert;
use regscope_ir::{BinaryOp, Cond, Conversion, Op, Operand, Signature, Span, Type, UnaryOp, Var};

use super::{Lowering, data};
use crate::tac::ast::{Call, Expr, ExprKind};
use crate::tac::types::Rank;
use crate::{Result, counted, fail, suggest};

/// Each call to an unknown function is compared with this many names, which keeps reading linear.
const SUGGESTED_FUNCTIONS: usize = 30;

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

impl<'s> Lowering<'_, 's> {
    pub(super) fn rank(&self, expr: &Expr) -> Rank {
        self.context.types.rank(self.index, expr)
    }

    pub(super) fn assign(&mut self, dest: Var, value: &Expr<'s>) -> Result<()> {
        let ty = self.type_of(dest);
        let operation = match *value.kind {
            ExprKind::Undef => copy(Operand::Undef, ty),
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

    fn finish(&mut self, (op, args, ty): Operation) -> (Operand, Type) {
        if let Op::Copy(_) = op {
            return (args[0], ty);
        }
        let temporary = self.builder.temporary("t", ty);
        self.builder.emit(Some(temporary), op, args);
        (temporary.into(), ty)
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

    /// Lowers all but the last step of `expr`. Memory and unknown functions give 64-bit integers,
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
                (Op::Binary(*op, ty), vec![self.value_as(a, ty)?, self.value_as(b, ty)?], ty)
            }
            ExprKind::Logical(..) => self.by_branching(expr, None, flag)?,
            ExprKind::Select(test, a, b) => self.select(test, a, b, self.rank(expr).or(wanted))?,
            ExprKind::Cast(kind, to, a) => self.cast(*kind, *to, a)?,
            ExprKind::Load(place) => {
                let (address, args) = self.address(place, untyped)?;
                (Op::Load(untyped, address), args, untyped)
            }
            ExprKind::AddressOf(place) => {
                let (address, args) = self.address(place, Type::I64)?;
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

    /// `@name`, with any constant added to it; or the bare name of data.
    fn symbol(&self, expr: &Expr<'s>) -> Option<(&'s str, i32)> {
        let Some(var) = expr.variable() else { return data::symbol_plus_offset(expr) };
        let variable = &self.routine.variables[var.index()];
        let is_data = self.context.data_names.contains(variable.name) && !variable.assigned;
        (is_data && !self.routine.params.contains(&var)).then_some((variable.name, 0))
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
        let operation = match *operand.kind {
            ExprKind::Load(_) if kind == Conversion::Value => self.operation(operand, to, true)?,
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

    /// `wanted` is the type of an unknown function's result, if that is used.
    pub(super) fn call(&mut self, call: &Call<'s>, wanted: Option<Type>) -> Result<Operation> {
        let (mut declared, mut result, mut variadic_from) =
            (Vec::new(), wanted, call.variadic_from);
        if let Some(callee) = self.context.types.callee(call) {
            declared = self.check_call(call, callee, wanted.is_some())?;
            result = self.context.results[callee];
            variadic_from =
                self.context.program.routines[callee].variadic.then_some(declared.len());
        }
        let mut args = vec![self.callee(call)?];
        let mut params = Vec::new();
        for (index, arg) in call.args.iter().enumerate() {
            let ty = declared.get(index).copied().unwrap_or(self.rank(arg).or(Type::I64));
            args.push(self.value_as(arg, ty)?);
            params.push(ty);
        }
        Ok((
            Op::Call(Signature { params, result, variadic_from }.into()),
            args,
            result.unwrap_or(Type::I64),
        ))
    }

    /// Gives the types of the callee's parameters.
    fn check_call(&self, call: &Call, callee: usize, uses_result: bool) -> Result<Vec<Type>> {
        let routine = &self.context.program.routines[callee];
        let (name, wanted, given) = (routine.name.text, routine.params.len(), call.args.len());
        let problem = |message: String| fail(call.callee.span, format!("`{name}` {message}"));
        if routine.fragment {
            return problem("has no header, so it cannot be called".into());
        }
        if given < wanted || given > wanted && !routine.variadic {
            return problem(format!("takes {}, not {given}", counted(wanted, "argument")));
        }
        if uses_result && self.context.results[callee].is_none() {
            return problem("returns no value".into());
        }
        Ok(routine.params.iter().map(|param| self.context.types.variable(callee, *param)).collect())
    }

    /// A name that is no function here is a variable that holds one, or else is defined elsewhere.
    fn callee(&mut self, call: &Call<'s>) -> Result<Operand> {
        if let (&ExprKind::Symbol(name), None) =
            (&*call.callee.kind, self.context.types.callee(call))
        {
            if let Some(var) = self.builder.find_variable(name) {
                return if call.is_bare {
                    call_or_product(name, call.callee.span)
                } else {
                    Ok(var.into())
                };
            }
            let known = self.context.program.routines.iter().map(|routine| routine.name.text);
            let may_be_slip = call.is_bare && name.len() > 2 && !name.starts_with("print");
            if may_be_slip
                && let Some(near) = suggest::closest(
                    name,
                    ["print", "return"].into_iter().chain(known.take(SUGGESTED_FUNCTIONS)),
                )
            {
                let remedy = "to call one that is defined elsewhere, put `call` before it";
                return fail(
                    call.callee.span,
                    format!("there is no function `{name}`; did you mean `{near}`? ({remedy})"),
                );
            }
        }
        self.integer_as(&call.callee, Type::Ptr)
    }
}

fn call_or_product<T>(name: &str, span: Span) -> Result<T> {
    fail(
        span,
        format!(
            "this could multiply, as `{name} * (...)`, or call through the variable, as `call *{name}(...)`; write the one that you mean"
        ),
    )
}
