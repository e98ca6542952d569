//! Whole programs as x86-64 machine code: written to a file, or run.

use crate::any_op::for_x64;
use crate::{Allocated, Unit};
use regscope_core::Allocator;
use regscope_ir::Diagnostic;
use regscope_ir::interp::{Ending, parse_args};
use regscope_trace::{Options, Target};
use regscope_x64::native::{Program, with_runtime};
use regscope_x64::{Failures, emit};
use std::io::Write;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Artefact {
    /// A position-independent ELF object.
    Object,
    Assembly,
}

impl Unit {
    /// C brings its own start and its own printing. Any other program gets the runtime, and is a
    /// whole executable if it has a `main`, or if `entry` names a function to start with.
    pub fn compile(
        &self,
        entry: Option<&str>,
        options: &Options,
        artefact: Artefact,
    ) -> Result<Vec<u8>, Diagnostic> {
        self.compile_counting(entry, options, artefact, &|| ())
    }

    /// As [`Self::compile`], and calls `count` whenever one of the program's functions is done.
    pub fn compile_counting(
        &self,
        entry: Option<&str>,
        options: &Options,
        artefact: Artefact,
        count: &(dyn Fn() + Sync),
    ) -> Result<Vec<u8>, Diagnostic> {
        // The runtime's functions come after the program's own.
        let done = &|function| {
            if function < self.module.functions.len() {
                count()
            }
        };
        let entry = entry.map(|name| self.function(Some(name))).transpose()?;
        let start = entry.or(self.module.find_function("main"));
        let is_hosted = self.failures() == Failures::Reported || entry.is_some();
        let hosted = is_hosted.then(|| self.hosted(start)).transpose()?;
        let program = self.program(hosted.as_ref(), start.unwrap_or_default(), options, done)?;
        Ok(match artefact {
            Artefact::Object => program.object_file(),
            Artefact::Assembly => program.source_file().into_bytes(),
        })
    }

    pub(crate) fn run_natively(
        &self,
        function: usize,
        options: &Options,
        args: &[String],
        out: &mut dyn Write,
    ) -> Result<Ending, Diagnostic> {
        let entry = &self.module.functions[function];
        if !entry.takes_argc_and_argv() {
            parse_args(entry, args)?;
        }
        let hosted = self.hosted(Some(function))?;
        Ok(match self.program(Some(&hosted), function, options, &drop)?.run(args, out)? {
            Ending::Returned(_) if entry.result.is_none() => Ending::Returned(None),
            ending => ending,
        })
    }

    fn hosted(&self, entry: Option<usize>) -> Result<Self, Diagnostic> {
        let module = with_runtime(&self.module, entry, self.failures())?;
        Ok(Self { text: String::new(), language: self.language, module })
    }

    /// Of this unit alone, or of its `hosted` form. The options' choices are for the function
    /// `chosen`, and mean nothing once the runtime has added to it.
    fn program<'a>(
        &'a self,
        hosted: Option<&'a Self>,
        chosen: usize,
        options: &Options,
        done: &(dyn Fn(usize) + Sync),
    ) -> Result<Program<'a>, Diagnostic> {
        let (unit, failures) =
            hosted.map_or((self, Failures::Ignored), |it| (it, Failures::Reported));
        let options = Options { target: Target::X86_64, ..options.clone() };
        let plain = options.without_choices();
        Program::new(&unit.module, |allocator: &mut Allocator, function| {
            let is_chosen = function == chosen
                && !options.choices.is_empty()
                && unit.module.functions[chosen] == self.module.functions[chosen];
            let options = if is_chosen { &options } else { &plain };
            let Allocated { code, allocation } = unit.allocate(function, options, allocator)?;
            done(function);
            Ok(emit(&unit.module, &code.source, &for_x64(code.lowered), &allocation, failures))
        })
    }
}
