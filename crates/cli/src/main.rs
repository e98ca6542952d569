//! The `regscope` command: a thin shell over the driver and the trace.

mod alloc;
mod arguments;
mod check;
mod exercise;
mod input;
mod output;
mod serve;
mod trace;

use arguments::{Arguments, Command, ProgramArguments};
use clap::Parser;
use input::{Failure, Input};
use regscope_driver::{Artefact, Engine};
use regscope_trace::Stored;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = match Arguments::parse().command {
        Command::Serve { port } => serve::serve(port),
        Command::Alloc { program, iloc: true, .. } => alloc::iloc(&program, &mut out),
        Command::Alloc { program, json, .. } => alloc::alloc(&program, json, &mut out),
        Command::Run { program, engine, args } => run(&program, engine, &args, &mut out),
        Command::Trace { program, export } => trace::trace(&program, &export, &mut out),
        Command::Schema => out.write_all(Stored::schema().as_bytes()).map_err(Failure::from),
        Command::Compile { program, output: (path, artefact) } => {
            compile(&program, artefact, &path)
        }
        Command::Check { program, answer, json } => {
            check::check(&program, answer.as_deref(), json, &mut out)
        }
        Command::Exercise(arguments) => exercise::exercise(&arguments, &mut out),
    };
    // What a program printed before it failed comes before the message.
    let flushed = out.flush().map_err(Failure::from);
    match flushed.and(outcome) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure(message)) => {
            let _ = writeln!(io::stderr(), "{message}");
            ExitCode::FAILURE
        }
    }
}

fn run(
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

fn compile(program: &ProgramArguments, artefact: Artefact, path: &Path) -> Result<(), Failure> {
    let options = program.native_options();
    let input = Input::open(&program.file, program.lang)?;
    let bytes = input.unit()?.compile(program.function.as_deref(), &options, artefact);
    output::write(path, &bytes.map_err(|error| input.report(&error))?)
}
