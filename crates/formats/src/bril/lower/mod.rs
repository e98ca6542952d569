//! Checks the types of a Bril program and turns it into the IR, one instruction for each.

mod operation;
mod ssa;
mod variables;

use regscope_ir::{Function, Module, Op, Operand, Span, Var};
use rustc_hash::FxHashMap;

use super::{BrilType, Instruction, Item, Procedure, shadows};
use crate::builder::{Builder, Label, PhiRule};
use crate::symbols::Symbols;
use crate::{Result, counted, fail};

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
    Ok(Module { heap_starts_unwritten: true, ..symbols.module })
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
        shadows::check_gets(&function, self.types.len())?;
        shadows::make_phis(&mut function, self.types.len());
        Ok(function)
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
