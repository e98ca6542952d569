//! Runs a program, before or after allocation.

use crate::Unit;
use regscope_core::Allocator;
use regscope_ir::interp::{Interpreter, Limits};
use regscope_ir::{Diagnostic, Module, ssa};
use regscope_trace::Options;
use std::io::Write;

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
        #[cfg(feature = "native")]
        if engine == Engine::Native {
            return self.run_natively(function, options, args, out);
        }
        let module = self.executable(options, engine)?;
        Interpreter::from_words(&module, function, args, Limits::default())?.run(out)
    }

    /// The module that the interpreter runs for `engine`.
    pub fn executable(&self, options: &Options, engine: Engine) -> Result<Module, Diagnostic> {
        let mut module = self.module.clone();
        let mut allocator = Allocator::default();
        for (index, function) in module.functions.iter_mut().enumerate() {
            match engine {
                Engine::Source if options.ssa => ssa::convert(function),
                Engine::Source => {}
                _ => *function = self.allocate(index, options, &mut allocator)?.simulation(),
            }
        }
        Ok(module)
    }
}
