//! Bril's two SSA forms: `set` and `get`, which copy through a shadow variable, and `phi`.

use regscope_ir::{Op, Operand, Var};

use super::{Lowering, check_count};
use crate::bril::{BrilType, Instruction, Name};
use crate::builder::{Label, PendingPhi};
use crate::{Result, fail};

impl Lowering<'_, '_> {
    pub(super) fn shadow(&mut self, var: Var) -> Var {
        *self.shadows.entry(var).or_insert_with(|| {
            let variable = self.builder.function.variable(var).clone();
            self.builder.temporary(&format!("{}.shadow", variable.name), variable.ty)
        })
    }

    pub(super) fn set(&mut self, instruction: &Instruction) -> Result<()> {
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
    pub(super) fn phi(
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
