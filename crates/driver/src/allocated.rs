//! Allocation with nobody watching. No result leaves here without passing the checker.

use crate::code::{describe, diagnostic};
use crate::{MachineCode, Unit};
use regscope_core::{Allocation, Allocator, CheckError, Checker, Error, Figures, Unobserved};
use regscope_ir::Diagnostic;
use regscope_trace::{Options, Program};
use serde::Serialize;
use std::collections::BTreeSet;

pub struct Allocated<'a> {
    pub code: MachineCode<'a>,
    pub allocation: Allocation,
}

/// A function's figures, as `regscope alloc --json` prints them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Report {
    pub name: String,
    pub instructions: usize,
    #[serde(flatten)]
    pub figures: Figures,
    /// The source's names of the variables that spend time in a slot.
    pub spilled: BTreeSet<String>,
    pub checked: bool,
}

/// An allocation that can be made a little at a time.
pub struct Allocating<'a, 'b> {
    code: MachineCode<'a>,
    options: &'b Options,
    allocator: &'b mut Allocator,
    steps: usize,
}

impl Unit {
    pub fn allocate(
        &self,
        function: usize,
        options: &Options,
        allocator: &mut Allocator,
    ) -> Result<Allocated<'_>, Diagnostic> {
        let mut allocating = self.begin_allocating(function, options, allocator)?;
        allocating.finish()?;
        let outcome = allocating.checker().and_then(Checker::finish);
        allocating.checked(outcome)
    }

    pub fn begin_allocating<'b>(
        &self,
        function: usize,
        options: &'b Options,
        allocator: &'b mut Allocator,
    ) -> Result<Allocating<'_, 'b>, Diagnostic> {
        let code = self.prepare(function, options, &mut Unobserved)?;
        allocator.start_with(code.machine, options.allocator, options.settings);
        Ok(Allocating { steps: code.rewriting.steps, code, options, allocator })
    }
}

impl<'a> Allocating<'a, '_> {
    /// Makes one decision, or part of a long one. Gives `false` when there are none left.
    #[inline]
    pub fn work(&mut self) -> Result<bool, Diagnostic> {
        let choice = self.options.choice_at(self.steps + 1);
        let outcome = self.allocator.work(&self.code.lowered.function, choice, &mut Unobserved);
        self.steps += usize::from(!self.allocator.is_mid_step());
        outcome.map_err(|error| self.describe(error))
    }

    /// Makes all the decisions that are left. Past the last choice there is no need to count them.
    fn finish(&mut self) -> Result<(), Diagnostic> {
        while self.options.choices.last().is_some_and(|&(step, _)| step > self.steps)
            && self.work()?
        {}
        let outcome = self.allocator.finish(&self.code.lowered.function, &mut Unobserved).map(drop);
        outcome.map_err(|error| self.describe(error))
    }

    fn describe(&self, error: Error) -> Diagnostic {
        let (code, function) = (&self.code, &self.code.lowered.function);
        describe(error, Program { function, listing: &code.listing() }, code.machine)
    }

    pub fn checker(&self) -> Result<Checker<'_>, CheckError> {
        Checker::new(&self.code.lowered.function, self.code.machine, self.allocator.allocation())
    }

    /// The result, given what came of [`Self::checker`].
    pub fn checked(self, outcome: Result<(), CheckError>) -> Result<Allocated<'a>, Diagnostic> {
        if let Err(error) = outcome {
            let program =
                Program { function: &self.code.lowered.function, listing: &self.code.listing() };
            let fault = program.describe(error);
            let message =
                format!("the allocation failed its check, which is a bug: {}", fault.message);
            return Err(diagnostic(program, fault.inst, message));
        }
        Ok(Allocated { code: self.code, allocation: self.allocator.allocation().clone() })
    }
}

impl Allocated<'_> {
    pub fn report(&self) -> Report {
        let MachineCode { source, lowered, .. } = &self.code;
        let variables = self.allocation.spilled.iter().filter_map(|&v| lowered.values[v].variable);
        Report {
            name: source.name.clone(),
            instructions: source.instruction_count(),
            figures: self.allocation.figures(&lowered.function),
            spilled: variables
                .map(|var| source.variable(source.source_variable(var)).name.clone())
                .collect(),
            checked: true,
        }
    }
}
