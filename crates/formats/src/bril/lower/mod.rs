//! Checks the types of a Bril program and turns it into the IR, one instruction for each.

use regscope_ir::{
    Address, BinaryOp, Cond, Function, Module, Op, Operand, Signature, Span, Type, Var,
};
use rustc_hash::FxHashMap;

use super::operations::{PLAIN, SPECIAL, plain};
use super::{BrilType, Instruction, Item, Literal, Name, Procedure, shadows};
use crate::builder::{Builder, Label, PendingPhi, PhiRule};
use crate::cursor::Number;
use crate::symbols::Symbols;
use crate::{Result, counted, fail, suggest};

const INT: BrilType = BrilType::plain(Type::I64);
const BOOL: BrilType = BrilType::plain(Type::Bool);

pub(super) fn module(procedures: &[Procedure]) -> Result<Module> {
    if procedures.is_empty() {
        return fail(Span::default(), "the program has no functions");
    }
    let by_name = procedures.iter().map(|procedure| (&*procedure.name.text, procedure)).collect();
    let mut symbols = Symbols::default();
    for procedure in procedures {
        let builder = Builder::new(&procedure.name.text, procedure.span);
        let (types, shadows) = Default::default();
        let lowering = Lowering {
            procedure,
            by_name: &by_name,
            symbols: &mut symbols,
            builder,
            types,
            shadows,
        };
        let function = lowering.function()?;
        symbols.add_function(&procedure.name.text, procedure.name.span, function)?;
    }
    Ok(symbols.module)
}

struct Lowering<'a, 's> {
    procedure: &'s Procedure<'s>,
    by_name: &'a FxHashMap<&'s str, &'s Procedure<'s>>,
    symbols: &'a mut Symbols<'s>,
    builder: Builder<'s>,
    /// By variable, for those that the source names.
    types: Vec<BrilType>,
    /// For each variable that a `get` assigns, the one that `set` writes.
    shadows: FxHashMap<Var, Var>,
}

/// An operation, its arguments, and the type of its result.
type Lowered = (Op, Vec<Operand>, Option<BrilType>);

impl<'s> Lowering<'_, 's> {
    fn function(mut self) -> Result<Function> {
        self.declare_variables()?;
        for item in &self.procedure.body {
            match item {
                Item::Label(label) => self.builder.place(&label.text, label.span)?,
                Item::Instruction(instruction) => self.instruction(instruction)?,
            }
        }
        let mut function = self.builder.finish(PhiRule::Lenient)?;
        function.result = self.procedure.result.map(BrilType::ir);
        shadows::make_phis(&mut function, self.types.len());
        Ok(function)
    }

    /// A use may come above the assignment that gives its variable a type.
    fn declare_variables(&mut self) -> Result<()> {
        for (name, ty) in &self.procedure.params {
            if self.builder.find_variable(&name.text).is_some() {
                return fail(name.span, format!("there are two parameters named `{}`", name.text));
            }
            let param = self.declare(name, *ty)?;
            self.builder.function.params.push(param);
        }
        for item in &self.procedure.body {
            if let Item::Instruction(instruction) = item
                && let Some(dest) = &instruction.dest
            {
                let Some(ty) = instruction.ty.or_else(|| self.evident_type(instruction)) else {
                    return fail(
                        dest.span,
                        format!("`{0}` needs a type here, as in `{0}: int = ...`", dest.text),
                    );
                };
                self.declare(dest, ty)?;
            }
        }
        Ok(())
    }

    fn evident_type(&self, instruction: &Instruction) -> Option<BrilType> {
        let first_arg = || Some(self.variable(instruction.args.first()?).ok()?.1);
        match &*instruction.op.text {
            "const" => instruction.value.map(|value| BrilType::plain(constant(value, None).1)),
            "id" | "ptradd" | "not" => first_arg(),
            "load" => first_arg()?.pointee(),
            "call" => self.by_name.get(&*instruction.functions.first()?.text)?.result,
            name => plain(name).map(|(_, _, result)| BrilType::plain(result)),
        }
    }

    fn declare(&mut self, name: &'s Name, ty: BrilType) -> Result<Var> {
        let var = self.builder.variable(&name.text, ty.ir());
        match self.types.get(var.index()) {
            None => self.types.push(ty),
            Some(earlier) if *earlier == ty => {}
            Some(earlier) => {
                return fail(
                    name.span,
                    format!("`{}` has type {ty} here, but {earlier} above", name.text),
                );
            }
        }
        Ok(var)
    }

    fn variable(&self, name: &Name) -> Result<(Var, BrilType)> {
        let Some(var) = self.builder.find_variable(&name.text) else {
            let names = self.builder.function.variables[..self.types.len()]
                .iter()
                .map(|variable| variable.name.as_str());
            return fail(
                name.span,
                format!("`{}` is never assigned{}", name.text, suggest::hint(&name.text, names)),
            );
        };
        Ok((var, self.types[var.index()]))
    }

    /// The arguments, which must have exactly these types.
    fn args(&self, instruction: &Instruction, types: &[BrilType]) -> Result<Vec<Operand>> {
        let user =
            instruction.functions.first().map_or(&instruction.op.text, |callee| &callee.text);
        check_count(instruction, user, instruction.args.len(), types.len(), "argument")?;
        let arg = |(name, wanted): (&Name, &BrilType)| match self.variable(name)? {
            (var, ty) if ty == *wanted => Ok(var.into()),
            (_, ty) => fail(
                name.span,
                format!("`{}` has type {ty}, but `{user}` needs {wanted} here", name.text),
            ),
        };
        instruction.args.iter().zip(types).map(arg).collect()
    }

    /// The type of the first argument, which must be a pointer, and what it points to.
    fn pointer_arg(&self, instruction: &Instruction) -> Result<(BrilType, BrilType)> {
        let op = &instruction.op.text;
        let Some(name) = instruction.args.first() else {
            return fail(instruction.span, format!("`{op}` needs a pointer"));
        };
        match self.variable(name)?.1 {
            ty if let Some(pointee) = ty.pointee() => Ok((ty, pointee)),
            ty => fail(
                name.span,
                format!("`{}` has type {ty}, but `{op}` needs a pointer here", name.text),
            ),
        }
    }

    fn instruction(&mut self, instruction: &'s Instruction) -> Result<()> {
        self.builder.span = instruction.span;
        let name = &*instruction.op.text;
        let dest = instruction.dest.as_ref().map(|dest| self.variable(dest)).transpose()?;
        let labels: Vec<Label> = instruction
            .labels
            .iter()
            .map(|label| self.builder.label(&label.text, label.span))
            .collect();
        let (op, args, result) = match (name, dest) {
            ("phi", Some(dest)) => return self.phi(instruction, dest, &labels),
            ("set", None) => return self.set(instruction),
            (_, Some(dest)) if let Some(lowered) = self.typed_by_dest(instruction, dest)? => {
                lowered
            }
            _ => self.operation(instruction)?,
        };
        let wanted_labels = usize::from(name == "jmp") + 2 * usize::from(name == "br");
        check_count(instruction, name, labels.len(), wanted_labels, "label")?;
        check_count(
            instruction,
            name,
            instruction.functions.len(),
            usize::from(name == "call"),
            "function",
        )?;
        match (dest, result) {
            (Some((_, ty)), Some(result)) if ty != result => {
                return fail(
                    instruction.span,
                    format!("this gives {result}, but its destination has type {ty}"),
                );
            }
            (Some(_), None) => {
                return fail(instruction.span, format!("this `{name}` gives no value to assign"));
            }
            (None, Some(_)) if name != "call" => return needs_dest(instruction),
            _ if op.is_terminator() => self.builder.terminate(op, args, &labels),
            _ => self.builder.emit(dest.map(|dest| dest.0), op, args),
        }
        Ok(())
    }

    fn typed_by_dest(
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

    fn operation(&mut self, instruction: &'s Instruction) -> Result<Lowered> {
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

    fn shadow(&mut self, var: Var) -> Var {
        *self.shadows.entry(var).or_insert_with(|| {
            let variable = self.builder.function.variable(var).clone();
            self.builder.temporary(&format!("{}.shadow", variable.name), variable.ty)
        })
    }

    fn set(&mut self, instruction: &Instruction) -> Result<()> {
        check_count(instruction, "set", instruction.args.len(), 2, "argument")?;
        // With no `get` to give the shadow a type, nothing can ever read it.
        let Ok((var, ty)) = self.variable(&instruction.args[0]) else {
            return self.variable(&instruction.args[1]).map(drop);
        };
        let (source, shadow) = (self.args(instruction, &[ty, ty])?[1], self.shadow(var));
        self.builder.emit(Some(shadow), Op::Copy(ty.ir()), vec![source]);
        Ok(())
    }

    /// Bril's older SSA form, whose phis may name variables that are never assigned.
    fn phi(
        &mut self,
        instruction: &Instruction,
        (dest, ty): (Var, BrilType),
        labels: &[Label],
    ) -> Result<()> {
        check_count(instruction, "phi", labels.len(), instruction.args.len(), "label")?;
        let input = |(label, name): (&Label, &Name)| match self.variable(name) {
            Ok((var, given)) if given == ty => Ok((Some(*label), var.into())),
            Ok((_, given)) => {
                fail(name.span, format!("`{}` has type {given}, but this phi has {ty}", name.text))
            }
            Err(_) => Ok((Some(*label), Operand::Undef)),
        };
        let inputs = labels.iter().zip(&instruction.args).map(input).collect::<Result<_>>()?;
        self.builder.phi(PendingPhi { dest, inputs, span: instruction.span })
    }
}

/// A literal's bits, unless it is too large, and its type. A whole number may stand for a float.
fn constant(literal: Literal, wanted: Option<Type>) -> (Option<u64>, Type) {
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

fn check_count(
    instruction: &Instruction,
    user: &str,
    given: usize,
    wanted: usize,
    noun: &str,
) -> Result<()> {
    if given == wanted {
        return Ok(());
    }
    fail(instruction.span, format!("`{user}` takes {} here, not {given}", counted(wanted, noun)))
}

fn needs_dest<T>(instruction: &Instruction) -> Result<T> {
    fail(
        instruction.span,
        format!("`{0}` needs a destination, as in `x: int = {0} ...`", instruction.op.text),
    )
}
