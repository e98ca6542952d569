//! Runs a program, before or after allocation.

use crate::Unit;
use regscope_core::Allocator;
use regscope_ir::interp::{Ending, Interpreter, Limits};
use regscope_ir::{Diagnostic, Module, ssa};
use regscope_trace::Options;
use std::io::{Write, sink};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Interprets the IR.
    Source,
    /// Interprets the allocated code, on a simulated register file and stack.
    #[default]
    Allocated,
    /// Runs x86-64 machine code.
    #[cfg(feature = "native")]
    Native,
}

impl Unit {
    /// Calls `function` with `args`, and gives the bits of its result.
    pub fn run(
        &self,
        function: usize,
        options: &Options,
        engine: Engine,
        args: &[String],
        out: &mut dyn Write,
    ) -> Result<Option<u64>, Diagnostic> {
        self.run_to_end(function, options, engine, args, out).map(Ending::bits)
    }

    /// As [`Self::run`], and tells a return from a call of `exit`.
    pub fn run_to_end(
        &self,
        function: usize,
        options: &Options,
        engine: Engine,
        args: &[String],
        out: &mut dyn Write,
    ) -> Result<Ending, Diagnostic> {
        #[cfg(feature = "native")]
        if engine == Engine::Native {
            return self.run_natively(function, options, args, out);
        }
        let module = self.executable(function, options, engine)?;
        let mut interpreter = Interpreter::from_words(&module, function, args, Limits::default())?;
        interpreter.finish(out).map_err(|fault| {
            // Allocated code knows only the register. The source fails alike, and knows the name.
            let is_nameless = engine == Engine::Allocated && interpreter.reads_unassigned();
            let in_source = || self.run(function, options, Engine::Source, args, &mut sink()).err();
            is_nameless.then(in_source).flatten().unwrap_or(fault)
        })
    }

    /// The module that the interpreter runs for `engine`. The options' choices are for `chosen`.
    pub fn executable(
        &self,
        chosen: usize,
        options: &Options,
        engine: Engine,
    ) -> Result<Module, Diagnostic> {
        let (mut module, plain) = (self.module.clone(), options.without_choices());
        let mut allocator = Allocator::default();
        for (index, function) in module.functions.iter_mut().enumerate() {
            let options = if index == chosen { options } else { &plain };
            match engine {
                Engine::Source if options.ssa => ssa::convert(function)?,
                Engine::Source => {}
                _ => *function = self.allocate(index, options, &mut allocator)?.simulation(),
            }
        }
        Ok(module)
    }
}
