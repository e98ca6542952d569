//! Runs a folder of programs under many configurations, and compares what they print.
//!
//! Each line of the folder's `cases.tsv` is a program's path, a tab, and `main`'s arguments.
//! The expected output is the `.out` file beside the program.

use regscope_driver::{Engine, Unit};
use regscope_formats::Language;
use regscope_trace::Options;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn configurations() -> Vec<(Engine, Options)> {
    let mut all = Vec::new();
    for ssa in [false, true] {
        all.push((Engine::Source, Options { ssa, ..Options::default() }));
        all.extend(
            [2, 3, 4, 8, 16]
                .map(|regs| (Engine::Allocated, Options { regs, ssa, ..Options::default() })),
        );
    }
    all
}

fn run_case(folder: &Path, line: &str) -> Outcome<()> {
    let (path, args) = line.split_once('\t').unwrap_or((line, ""));
    let path = folder.join(path);
    let args: Vec<_> = args.split_whitespace().map(String::from).collect();
    let expected = std::fs::read(path.with_extension("out"))?;
    let text = regscope_formats::decode(&std::fs::read(&path)?).into_owned();
    let language =
        path.extension().and_then(|extension| Language::from_extension(extension.to_str()?));
    let unit = Unit::read(&text, language.ok_or("its language is unknown")?)?;
    for (engine, options) in configurations() {
        let mut output = Vec::new();
        let failure = match unit.run(unit.function(None)?, &options, engine, &args, &mut output) {
            Ok(_) if output == expected => continue,
            Ok(_) => "it printed something else".into(),
            Err(error) => error.message,
        };
        return Err(format!("{failure} ({engine:?}, {options:?})").into());
    }
    Ok(())
}

fn main() -> Outcome<ExitCode> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder with a cases.tsv")?);
    let list = std::fs::read(folder.join("cases.tsv"))
        .map_err(|error| format!("cannot read cases.tsv in {}: {error}", folder.display()))?;
    let list = regscope_formats::decode(&list);
    let cases: Vec<_> = list.lines().filter(|line| !line.trim().is_empty()).collect();
    let pending = Mutex::new(cases.iter());
    let next = || pending.lock().expect("no worker panics with the lock").next();
    let passes = |line: &&&str| {
        run_case(&folder, line).inspect_err(|why| println!("FAILED {line}: {why}")).is_ok()
    };
    let threads = std::thread::available_parallelism()?.get();
    let passed: usize = std::thread::scope(|scope| {
        let work = || std::iter::from_fn(next).filter(passes).count();
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap_or(0)).sum()
    });
    println!(
        "{passed} of {} programs pass in {} configurations each",
        cases.len(),
        configurations().len()
    );
    Ok(if passed == cases.len() && passed > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
