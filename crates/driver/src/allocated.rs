//! Allocation with nobody watching. No result leaves here without passing the checker.

use crate::code::{describe, diagnostic};
use crate::{MachineCode, Unit};
use regscope_core::{Allocation, Allocator, Figures, Unobserved, check};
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

impl Unit {
    pub fn allocate(
        &self,
        function: usize,
        options: &Options,
        allocator: &mut Allocator,
    ) -> Result<Allocated<'_>, Diagnostic> {
        let code = self.prepare(function, options, &mut Unobserved)?;
        let (function, machine) = (&code.lowered.function, code.machine);
        allocator.start_with(machine, options.allocator, options.settings);
        for step in 1 + code.rewriting.steps.. {
            match allocator.step(function, options.choice_at(step), &mut Unobserved) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => {
                    return Err(describe(
                        error,
                        Program { function, listing: &code.listing() },
                        machine,
                    ));
                }
            }
        }
        let allocation = allocator.allocation().clone();
        if let Err(error) = check(function, machine, &allocation) {
            let program = Program { function, listing: &code.listing() };
            let fault = program.describe(error);
            let message =
                format!("the allocation failed its check, which is a bug: {}", fault.message);
            return Err(diagnostic(program, fault.inst, message));
        }
        Ok(Allocated { code, allocation })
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
