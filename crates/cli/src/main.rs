//! The `regscope` command: a thin shell over the driver and the trace.

mod alloc;
mod arguments;
mod check;
mod exercise;
mod input;
mod output;
mod progress;
mod run;
mod serve;
mod trace;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
use input::Failure;
use regscope_trace::Stored;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

/// The system's allocator, and the page faults that it causes, would take a third of a compile.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = match Arguments::parse().command {
        Command::Serve { port } => serve::serve(port),
        Command::Alloc { program, iloc: true, .. } => alloc::iloc(&program, &mut out),
        Command::Alloc { program, json, .. } => alloc::alloc(&program, json, &mut out),
        Command::Run { program, engine, args } => run::run(&program, engine, &args, &mut out),
        Command::Trace { program, export } => trace::trace(&program, &export, &mut out),
        Command::Schema => out.write_all(Stored::schema().as_bytes()).map_err(Failure::from),
        Command::Compile { program, output: (path, artefact) } => {
            run::compile(&program, artefact, &path)
        }
        Command::Check { program, answer, json } => {
            check::check(&program, answer.as_deref(), json, &mut out)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "regscope", &mut script);
            out.write_all(&script).map_err(Failure::from)
        }
        Command::Exercise(arguments) => exercise::exercise(&arguments, &mut out),
    };
    // What a program printed before it failed comes before the message.
    let flushed = out.flush();
    match outcome.and_then(|()| Ok(flushed?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure(message)) => {
            let _ = writeln!(io::stderr(), "{message}");
            ExitCode::FAILURE
        }
    }
}
