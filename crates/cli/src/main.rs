//! The `regscope` command: a thin shell over the driver and the trace.

mod alloc;
mod arguments;
mod input;

use arguments::{Arguments, Command, Format, ProgramArguments};
use clap::Parser;
use input::{Failure, Input};
use regscope_driver::{Artefact, Engine};
use regscope_trace::{Replay, summary};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = match Arguments::parse().command {
        Command::Alloc { program, iloc: true, .. } => alloc::iloc(&program, &mut out),
        Command::Alloc { program, json, .. } => alloc::alloc(&program, json, &mut out),
        Command::Run { program, engine, args } => run(&program, engine, &args, &mut out),
        Command::Trace { program, format, output } => {
            trace(&program, format, output.as_deref(), &mut out)
        }
        Command::Compile { program, output: (path, artefact) } => {
            compile(&program, artefact, &path)
        }
        Command::Check { trace } => check(&trace, &mut out),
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
    write_file(path, &bytes.map_err(|error| input.report(&error))?)
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    std::fs::write(path, bytes)
        .map_err(|error| Failure(format!("error: cannot write {}: {error}", path.display())))
}

fn trace(
    program: &ProgramArguments,
    format: Format,
    output: Option<&Path>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let replay = open_or_record(program)?;
    let text = match format {
        Format::Json => replay.trace().to_json(),
    };
    match output.filter(|&path| path != "-") {
        Some(path) => write_file(path, text.as_bytes()),
        None => Ok(out.write_all(text.as_bytes())?),
    }
}

fn open_or_record(program: &ProgramArguments) -> Result<Replay, Failure> {
    let options = program.options();
    let input = Input::open(&program.file, program.lang)?;
    if input.is_trace() {
        return input.replay();
    }
    let unit = input.unit()?;
    let function = unit.function(program.function.as_deref());
    let trace = function.and_then(|function| unit.trace(function, &options));
    input.checked(Replay::new(trace.map_err(|error| input.report(&error))?))
}

fn check(trace: &Path, out: &mut impl Write) -> Result<(), Failure> {
    let replay = Input::open(trace, None)?.replay()?;
    let name = &replay.trace().listing.name;
    Ok(writeln!(
        out,
        "ok: every operand of {name} gets the right value ({})",
        summary(replay.figures())
    )?)
}
