//! Runs a folder of programs under many configurations, and compares what they print.
//!
//! Each line of the folder's `cases.tsv` is a program's path, a tab, and `main`'s arguments.
//! The expected output is the `.out` file beside the program.

use regscope_core::Algorithm;
use regscope_driver::{Artefact, Engine, Unit};
use regscope_formats::Language;
use regscope_trace::{Options, Target};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Mutex;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, Debug)]
enum Route {
    Run(Engine),
    /// Through a file with this name, and `cc`.
    Link(Artefact, &'static str),
}

fn configurations() -> Vec<(Route, Options)> {
    let mut all = Vec::new();
    for ssa in [false, true] {
        all.push((Route::Run(Engine::Source), Options { ssa, ..Options::default() }));
        let two_address = Options { ssa, regs: 3, two_address: true, ..Options::default() };
        all.push((Route::Run(Engine::Allocated), two_address));
        all.extend([2, 3, 4, 8, 16].map(|regs| {
            (Route::Run(Engine::Allocated), Options { regs, ssa, ..Options::default() })
        }));
    }
    for allocator in Algorithm::ALL.into_iter().filter(|&it| it != Algorithm::default()) {
        all.extend([(3, false), (8, false), (3, true), (8, true)].map(|(regs, ssa)| {
            (Route::Run(Engine::Allocated), Options { allocator, regs, ssa, ..Options::default() })
        }));
    }
    if cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        all.extend(native_configurations());
    }
    all
}

fn native_configurations() -> Vec<(Route, Options)> {
    let x64 = |regs| Options { target: Target::X86_64, regs, ..Options::default() };
    let native = Route::Run(Engine::Native);
    let mut all = vec![
        (Route::Link(Artefact::Object, "program.o"), x64(14)),
        (Route::Link(Artefact::Assembly, "program.s"), x64(14)),
        (Route::Run(Engine::Allocated), x64(4)),
    ];
    for ssa in [false, true] {
        all.extend([4, 6, 14].map(|regs| (native, Options { ssa, ..x64(regs) })));
    }
    for allocator in Algorithm::ALL {
        all.extend([5, 14].map(|regs| (native, Options { allocator, ..x64(regs) })));
    }
    all
}

fn output_of(unit: &Unit, route: Route, options: &Options, args: &[String]) -> Outcome<Vec<u8>> {
    let mut output = Vec::new();
    match route {
        Route::Run(engine) => {
            unit.run(unit.function(None)?, options, engine, args, &mut output)?;
        }
        Route::Link(artefact, name) => {
            let folder = tempfile::tempdir()?;
            std::fs::write(folder.path().join(name), unit.compile(None, options, artefact)?)?;
            succeed(Command::new("cc").arg(name).current_dir(&folder))?;
            output = succeed(Command::new(folder.path().join("a.out")).args(args))?;
        }
    }
    Ok(output)
}

/// Gives what the command prints, if it has no complaint.
fn succeed(command: &mut Command) -> Outcome<Vec<u8>> {
    let output = command.output()?;
    match output.status.success() && output.stderr.is_empty() {
        true => Ok(output.stdout),
        false => Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into()),
    }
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
    for (route, options) in configurations() {
        let failure = match output_of(&unit, route, &options, &args) {
            Ok(output) if output == expected => continue,
            Ok(_) => "it printed something else".into(),
            Err(error) => error.to_string(),
        };
        return Err(format!("{failure} ({route:?}, {options:?})").into());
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
