//! `regscope run` and `regscope compile`: a whole program, executed or written as machine code.

use crate::arguments::ProgramArguments;
use crate::input::{Failure, Input};
use crate::{output, progress};
use regscope_driver::{Artefact, Engine};
use regscope_ir::Function;
use regscope_ir::interp::{Ending, value_text};
use std::io::{self, Write};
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
    let function =
        unit.function(program.function.as_deref()).map_err(|error| input.report(&error))?;
    let mut out = Watched { out, has_printed: false };
    let ending = unit.run_to_end(function, &options, engine, args, &mut out);
    let ending = ending.map_err(|error| input.report(&error))?;
    if let Some(note) = describe(ending, &unit.module.functions[function], out.has_printed) {
        out.flush()?;
        writeln!(io::stderr(), "{note}")?;
    }
    Ok(())
}

/// The answer of a `main` that prints is its output, and what it returns is only a status.
fn describe(ending: Ending, function: &Function, has_printed: bool) -> Option<String> {
    match ending {
        Ending::Exited(0) => None,
        Ending::Exited(status) => Some(format!("exited with status {status}")),
        Ending::Returned(_) if has_printed && function.name == "main" && !function.fragment => None,
        Ending::Returned(bits) => Some(format!("returned {}", value_text(bits?, function.result?))),
    }
}

struct Watched<W> {
    out: W,
    has_printed: bool,
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.has_printed |= !bytes.is_empty();
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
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
