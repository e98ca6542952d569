//! `regscope run` and `regscope compile`: a whole program, executed or written as machine code.

use crate::arguments::ProgramArguments;
use crate::input::{Failure, Input};
use crate::{output, progress};
use regscope_driver::{Artefact, Engine};
use std::io::Write;
use std::path::Path;

pub fn run(
    program: &ProgramArguments,
    engine: Engine,
    args: &[String],
    out: &mut impl Write,
) -> Result<(), Failure> {
    let options =
        if engine == Engine::Native { program.native_options() } else { program.options() };
    let input = Input::open(&program.file, program.lang)?;
    let unit = input.unit()?;
    let function = unit.function(program.function.as_deref());
    let result = function.and_then(|function| unit.run(function, &options, engine, args, out));
    result.map(drop).map_err(|error| input.report(&error))
}

pub fn compile(program: &ProgramArguments, artefact: Artefact, path: &Path) -> Result<(), Failure> {
    let options = program.native_options();
    output::keep_apart(&program.file, path)?;
    let input = Input::open(&program.file, program.lang)?;
    let unit = input.unit()?;
    let bar = progress::bar("Compiling", unit.module.functions.len());
    let entry = program.function.as_deref();
    let bytes = unit.compile_counting(entry, &options, artefact, &|| bar.inc(1));
    // The process is about to end, which frees a large module sooner than dropping it does.
    std::mem::forget(unit);
    output::write(path, &bytes.map_err(|error| input.report(&error))?)
}
