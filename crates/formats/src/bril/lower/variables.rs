//! Gives each variable its one type, and checks arguments against those types.

use regscope_ir::{Operand, Var};

use super::operation::constant;
use super::{Lowering, check_count};
use crate::bril::operations::plain;
use crate::bril::{BrilType, Instruction, Item, Name};
use crate::{Result, fail, suggest};

impl<'s> Lowering<'_, 's> {
    /// A use may come above the assignment that gives its variable a type.
    pub(super) fn declare_variables(&mut self) -> Result<()> {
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

    pub(super) fn variable(&self, name: &Name) -> Result<(Var, BrilType)> {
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
    pub(super) fn args(
        &self,
        instruction: &Instruction,
        types: &[BrilType],
    ) -> Result<Vec<Operand>> {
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
    pub(super) fn pointer_arg(&self, instruction: &Instruction) -> Result<(BrilType, BrilType)> {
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
}
