//! What each Bril operation is in the IR, with the types that it takes and gives.

use regscope_ir::{Address, BinaryOp, Cond, Op, Operand, Signature, Type, Var};

use super::{Lowered, Lowering, needs_dest};
use crate::bril::operations::{PLAIN, SPECIAL, plain};
use crate::bril::{BrilType, Instruction, Literal};
use crate::cursor::Number;
use crate::{Result, fail, suggest};

const INT: BrilType = BrilType::plain(Type::I64);
const BOOL: BrilType = BrilType::plain(Type::Bool);

impl<'s> Lowering<'_, 's> {
    pub(super) fn typed_by_dest(
        &mut self,
        instruction: &Instruction,
        (dest, ty): (Var, BrilType),
    ) -> Result<Option<Lowered>> {
        let source = match (&*instruction.op.text, instruction.value) {
            ("id", _) => {
                return Ok(Some((Op::Copy(ty.ir()), self.args(instruction, &[ty])?, Some(ty))));
            }
            ("alloc", _) => {
                let Some(pointee) = ty.pointee() else {
                    return fail(instruction.span, format!("`alloc` gives a pointer, not {ty}"));
                };
                let op = Op::Alloc { item_size: pointee.ir().bytes() };
                return Ok(Some((op, self.args(instruction, &[INT])?, Some(ty))));
            }
            ("const", value) => match value.map(|value| constant(value, Some(ty.ir()))) {
                Some((Some(bits), given)) if given == ty.ir() => Operand::Const(bits),
                _ => return fail(instruction.span, format!("this is not a constant of type {ty}")),
            },
            ("get", _) => self.shadow(dest).into(),
            ("undef", _) => Operand::Undef,
            _ => return Ok(None),
        };
        self.args(instruction, &[])?;
        Ok(Some((Op::Copy(ty.ir()), vec![source], Some(ty))))
    }

    pub(super) fn operation(&mut self, instruction: &'s Instruction) -> Result<Lowered> {
        let args = |types: &[BrilType]| self.args(instruction, types);
        let with_constant = |bits| Ok([args(&[BOOL])?, vec![Operand::Const(bits)]].concat());
        Ok(match &*instruction.op.text {
            name if let Some((op, count, result)) = plain(name) => (
                op.clone(),
                args(&[BrilType::plain(op.arg_type(0)); 2][..count])?,
                Some(BrilType::plain(result)),
            ),
            "not" => (Op::Binary(BinaryOp::Xor, Type::Bool), with_constant(1)?, Some(BOOL)),
            "jmp" => (Op::Jump, args(&[])?, None),
            "br" => (Op::Branch(Cond::Ne, Type::Bool), with_constant(0)?, None),
            "ret" => (
                Op::Return(self.procedure.result.map(BrilType::ir)),
                args(self.procedure.result.as_slice())?,
                None,
            ),
            "nop" => (Op::Nop, args(&[])?, None),
            "call" => return self.call(instruction),
            "print" => {
                let types = instruction
                    .args
                    .iter()
                    .map(|arg| Ok(self.variable(arg)?.1))
                    .collect::<Result<Vec<_>>>()?;
                (Op::Print(types.iter().map(|ty| ty.ir()).collect()), args(&types)?, None)
            }
            "free" | "load" | "store" | "ptradd" => return self.memory_operation(instruction),
            "set" => (Op::Nop, Vec::new(), None),
            name if SPECIAL.contains(&name) => return needs_dest(instruction),
            name => {
                let hint = suggest::hint(name, PLAIN.iter().map(|entry| entry.0).chain(SPECIAL));
                return fail(instruction.op.span, format!("there is no operation `{name}`{hint}"));
            }
        })
    }

    fn memory_operation(&self, instruction: &Instruction) -> Result<Lowered> {
        let (pointer, pointee) = self.pointer_arg(instruction)?;
        let args = |types: &[BrilType]| self.args(instruction, types);
        Ok(match &*instruction.op.text {
            "free" => (Op::Free, args(&[pointer])?, None),
            "load" => {
                (Op::Load(pointee.ir(), Address::default()), args(&[pointer])?, Some(pointee))
            }
            "store" => (
                Op::Store(pointee.ir(), Address::default()),
                args(&[pointer, pointee])?.into_iter().rev().collect(),
                None,
            ),
            _ => {
                let address = Address { scale: pointee.ir().bytes() as u8, offset: 0 };
                (Op::Address(address), args(&[pointer, INT])?, Some(pointer))
            }
        })
    }

    fn call(&mut self, instruction: &'s Instruction) -> Result<Lowered> {
        let Some(name) = instruction.functions.first() else {
            return fail(instruction.span, "`call` needs a function, as in `call @f`");
        };
        let Some(callee) = self.by_name.get(&*name.text) else {
            let mut names: Vec<&str> = self.by_name.keys().copied().collect();
            names.sort_unstable();
            return fail(
                name.span,
                format!(
                    "there is no function `@{}`{}",
                    name.text,
                    suggest::hint(&name.text, names)
                ),
            );
        };
        let types: Vec<BrilType> = callee.params.iter().map(|param| param.1).collect();
        let args = [
            vec![Operand::Symbol(self.symbols.id(&name.text), 0)],
            self.args(instruction, &types)?,
        ]
        .concat();
        let params = types.iter().map(|ty| ty.ir()).collect();
        let signature =
            Signature { params, result: callee.result.map(BrilType::ir), variadic_from: None };
        Ok((Op::Call(signature.into()), args, callee.result))
    }
}

/// A literal's bits, unless it is too large, and its type. A whole number may stand for a float.
pub(super) fn constant(literal: Literal, wanted: Option<Type>) -> (Option<u64>, Type) {
    match literal {
        Literal::Number(Number::Integer(n)) if wanted == Some(Type::F64) => {
            (Some((n as f64).to_bits()), Type::F64)
        }
        Literal::Number(Number::Integer(n)) => (Type::I64.integer_bits(n), Type::I64),
        Literal::Number(Number::Float(x)) => (Some(x.to_bits()), Type::F64),
        Literal::Bool(value) => (Some(value.into()), Type::Bool),
        Literal::Char(c) => (Some(c.into()), Type::Char),
    }
}
