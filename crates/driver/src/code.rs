//! One function, lowered for the chosen machine and ready to be allocated.

use crate::any_op::AnyOp;
use crate::register_names::RegisterNames;
use crate::two_address::Rewriting;
use crate::{Unit, teaching};
use regscope_core::{Class, Error, Id, Inst, Machine, Reg, RegSet, Value};
use regscope_ir::lower::{Kind, Lowered, MachineOp};
use regscope_ir::{Diagnostic, Function, Module, ssa, text};
use regscope_trace::{Line, Listing, Options, Program, Target, ValueText};
use regscope_x64 as x64;
use std::borrow::Cow;
use std::collections::BTreeMap;

type RegisterName = Box<dyn Fn(Reg) -> String + Send + Sync>;

pub struct MachineCode<'a> {
    pub module: &'a Module,
    /// The function that was lowered: the source's own, or its SSA form.
    pub source: Cow<'a, Function>,
    pub lowered: Lowered<AnyOp>,
    pub machine: Machine,
    pub(crate) rewriting: Rewriting,
    register_name: RegisterName,
}

impl Unit {
    /// The function in the machine's instructions. SSA form, if it has it, is kept.
    pub fn lower(&self, function: usize, options: &Options) -> Result<MachineCode<'_>, Diagnostic> {
        let mut source = Cow::Borrowed(&self.module.functions[function]);
        if options.ssa {
            ssa::convert(source.to_mut())?;
        }
        if options.target == Target::Teaching {
            return self.lower_for_teaching(source, options);
        }
        let regs = register_count(options)?;
        let lowered = x64::select(&self.module, &source)?.map(|op| Kind::Op(AnyOp::X64(op)));
        Ok(self.code(source, lowered, x64::machine(regs), Box::new(x64::register_name)))
    }

    pub(crate) fn lower_for_teaching<'a>(
        &'a self,
        source: Cow<'a, Function>,
        options: &Options,
    ) -> Result<MachineCode<'a>, Diagnostic> {
        let machine = teaching::machine(register_count(options)?, options.caller_saved_count());
        let names = RegisterNames::new(&source, options.regs);
        let lowered = teaching::lower(&source, machine, &names, options.two_address)?
            .map(|op| Kind::Op(AnyOp::Teaching(op)));
        Ok(self.code(source, lowered, machine, Box::new(move |reg| names.name(reg))))
    }

    fn code<'a>(
        &'a self,
        source: Cow<'a, Function>,
        lowered: Lowered<AnyOp>,
        machine: Machine,
        register_name: RegisterName,
    ) -> MachineCode<'a> {
        let machine = Machine { separate_slots: source.calls_setjmp, ..machine };
        let rewriting = Rewriting::default();
        MachineCode { module: &self.module, source, lowered, machine, rewriting, register_name }
    }
}

fn register_count(options: &Options) -> Result<u8, Diagnostic> {
    let counts = options.target.register_counts();
    if !counts.contains(&options.regs) {
        let message = format!("this machine has {} to {} registers", counts.start(), counts.end());
        return Err(Diagnostic::new(Default::default(), message));
    }
    Ok(options.regs)
}

impl MachineCode<'_> {
    /// The registers that are handed out, and any others that the function names.
    pub(crate) fn register_names(&self) -> BTreeMap<Reg, String> {
        let fixed =
            self.lowered.function.all_operands().iter().filter_map(|op| op.constraint.fixed());
        let pinned = self.lowered.function.pinned().iter().map(|&(_, reg)| reg);
        let registers = self.machine.allocatable | fixed.chain(pinned).collect::<RegSet>();
        registers.iter().map(|reg| (reg, (self.register_name)(reg))).collect()
    }

    pub fn listing(&self) -> Listing {
        let function = &self.lowered.function;
        Listing {
            name: self.source.name.clone(),
            registers: self.register_names(),
            values: function.values().ids().map(|value| self.value_text(value)).collect(),
            blocks: self.source.blocks.iter().map(|block| block.name.clone()).collect(),
            insts: function.insts().map(|inst| self.line(inst)).collect(),
            drafts: Vec::new(),
        }
    }

    fn value_text(&self, value: Value) -> ValueText {
        let lowered = &self.lowered.values[value];
        let constant =
            lowered.constant.map(|c| text::operand_text(self.module, &self.source, c, lowered.ty));
        let name = lowered.variable.map(|var| self.source.variable(var).name.clone());
        let name = name.or(constant.clone()).unwrap_or_else(|| format!("tmp{}", value.0));
        // The one kind of literal that has no text is the address of an area in the frame.
        let is_literal = self.lowered.function.values()[value].is_literal();
        ValueText { constant: constant.or_else(|| is_literal.then(|| name.clone())), name }
    }

    fn line(&self, inst: Inst) -> Line {
        let (kind, span) = &self.lowered.insts[inst];
        Line { template: self.template(kind, inst), span: [span.start, span.end] }
    }

    /// For an instruction of this kind that stands at `inst`.
    pub(crate) fn template(&self, kind: &Kind<AnyOp>, inst: Inst) -> String {
        let function = &self.lowered.function;
        match kind {
            Kind::Label => String::new(),
            Kind::Copy => "{0} = {1}".into(),
            Kind::Undefined => "{0} = undef".into(),
            Kind::Op(op) => {
                let block = function.block_of(inst);
                let last_target =
                    function.outgoing(block).next_back().map(|edge| function.target(edge));
                let falls_through = last_target.is_some_and(|to| to.index() == block.index() + 1);
                op.template(self.module, function.outgoing(block).len(), falls_through)
            }
        }
    }
}

/// Says why the allocator gave up, at the place in the source.
pub(crate) fn describe(error: Error, program: Program, machine: Machine) -> Diagnostic {
    match error {
        Error::TooFewRegisters { inst, class } => {
            let (regs, line) = (machine.allocatable.of_class(class).len(), program.line(inst));
            let class = if class == Class::Int { "integer" } else { "float" };
            let named = !program.function.pinned().is_empty();
            let counting = if named { ", counting the named ones that are live there" } else { "" };
            let message =
                format!("`{line}` needs more than {regs} {class} registers at once{counting}");
            diagnostic(program, Some(inst), message)
        }
        Error::PinnedOverwritten { value, inst } => {
            let (name, line) = (program.value(value), program.line(inst));
            let message = format!(
                "`{line}` overwrites the register `{name}`, which is still needed: copy it to a variable first"
            );
            diagnostic(program, Some(inst), message)
        }
        Error::GraphTooLarge { limit } => {
            let (name, millions) = (&program.listing.name, limit / 1_000_000);
            let message = format!(
                "`{name}` is too large to colour: its values interfere more than {millions} million times. Linear scan builds no graph, and can allocate it"
            );
            diagnostic(program, None, message)
        }
        Error::TooMuchLive { limit } => {
            let (name, millions) = (&program.listing.name, limit / 1_000_000);
            let message = format!(
                "`{name}` is too large: counted at the start of each block, it has more than {millions} million live values"
            );
            diagnostic(program, None, message)
        }
        Error::Refused(refusal) => {
            let message = format!("a choice is illegal. {}", program.refusal(refusal));
            diagnostic(program, None, message)
        }
        Error::Undefined(_) => diagnostic(program, None, error.to_string()),
    }
}

/// A message about an instruction or, failing that, about the function.
pub(crate) fn diagnostic(program: Program, inst: Option<Inst>, message: String) -> Diagnostic {
    let [start, end] = program.listing.insts[inst.unwrap_or_default()].span;
    Diagnostic::new(regscope_ir::Span { start, end }, message)
}
