//! Calls: to the program's own functions, to the C library's, and to unknown ones.

use regscope_ir::{BinaryOp, Op, Operand, Signature, Span, Type};

use super::Lowering;
use super::value::Operation;
use crate::tac::ast::{Call, ExprKind};
use crate::tac::both_readings;
use crate::tac::library::{Library, ROUNDING, abs_for};
use crate::tac::types::Rank;
use crate::{Result, counted, fail, suggest};

/// Each call to an unknown function is compared with this many names, which keeps reading linear.
const SUGGESTED_FUNCTIONS: usize = 30;

impl<'s> Lowering<'_, 's> {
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
        let mut args = vec![match call.library {
            Some(Library::Abs) => {
                let (name, ty) = abs_for(self.rank(&call.args[0]).or(Type::I64));
                (declared, result) = (vec![ty], Some(ty));
                Operand::Symbol(self.symbols.id(name), 0)
            }
            Some(Library::Maths(ty)) => {
                self.check_rounding(call)?;
                (declared, result) = (vec![ty; call.args.len()], Some(ty));
                self.callee(call)?
            }
            Some(Library::Int) => {
                result = Some(Type::I32);
                self.callee(call)?
            }
            None => self.callee(call)?,
        }];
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

    /// In `ceil(n / 2)` the division has already rounded, and the other way.
    fn check_rounding(&self, call: &Call) -> Result<()> {
        let (ExprKind::Symbol(name), arg) = (&*call.callee.kind, &call.args[0]) else {
            return Ok(());
        };
        let is_division = matches!(*arg.kind, ExprKind::Binary(BinaryOp::Div, ..));
        if !ROUNDING.contains(name) || !is_division || self.rank(arg) >= Rank::Float {
            return Ok(());
        }
        let remedy = format!("write `a / b` alone, or `i64({name}(f64(a) / b))`");
        both_readings(arg.span, "divide integers, rounding towards zero", "floats", &remedy)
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
            let known = self
                .context
                .program
                .routines
                .iter()
                .filter(|it| !it.fragment)
                .map(|it| it.name.text);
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
