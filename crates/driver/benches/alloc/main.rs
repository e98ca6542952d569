//! One of regscope's allocators against regalloc2's Ion and Fastalloc.
//!
//! Takes LLVM modules, each a workload at 14 registers, and folders of Bril programs, each a
//! workload under pressure. `docs/performance.md` has the method.

mod measure;
mod normalise;
mod peer;
mod report;

use measure::{Outcome, Workload};
use regscope_core::Algorithm;
use regscope_driver::Unit;
use regscope_formats::Language;
use regscope_trace::{Options, Target};
use report::{Kind, Row};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const UNDER_PRESSURE: u8 = 4;
/// All the other workloads come between two passes over one, so no pass finds the caches warm.
const ROUNDS: usize = 5;

#[derive(Default)]
struct Arguments {
    json: bool,
    allocator: Algorithm,
    inputs: Vec<(PathBuf, Kind)>,
}

fn arguments() -> Outcome<Arguments> {
    let (mut words, mut arguments) = (std::env::args().skip(1), Arguments::default());
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or(format!("{word} needs a value"));
        match word.as_str() {
            // Cargo itself passes this.
            "--bench" => {}
            "--json" => arguments.json = true,
            "--allocator" => arguments.allocator = allocator(&value()?)?,
            "--tuned" => arguments.inputs.push((value()?.into(), Kind::Tuned)),
            _ if word.starts_with('-') => return Err(format!("there is no option {word}").into()),
            _ if Path::new(&word).is_dir() => arguments.inputs.push((word.into(), Kind::Bril)),
            _ => arguments.inputs.push((word.into(), Kind::Untuned)),
        }
    }
    Ok(arguments)
}

fn allocator(name: &str) -> Result<Algorithm, String> {
    let found = Algorithm::ALL.into_iter().find(|algorithm| algorithm.name() == name);
    found.ok_or(format!("the allocators are {}", Algorithm::ALL.map(Algorithm::name).join(", ")))
}

fn workload(path: &Path, kind: Kind, allocator: Algorithm) -> Outcome<Workload> {
    // x86-64 with few registers still passes arguments in others, which regalloc2 refuses.
    let (files, language, target, regs) = match kind {
        Kind::Bril => (programs_in(path)?, Language::Bril, Target::Teaching, UNDER_PRESSURE),
        Kind::Tuned | Kind::Untuned => (vec![path.into()], Language::Llvm, Target::X86_64, 14),
    };
    let read = |file| Ok(Unit::read(&std::fs::read_to_string(file)?, language)?);
    Ok(Workload {
        units: files.into_iter().map(read).collect::<Outcome<_>>()?,
        options: Options { allocator, target, regs, ssa: true, ..Options::default() },
    })
}

fn programs_in(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let cases = std::fs::read_to_string(folder.join("cases.tsv"))?;
    Ok(cases
        .lines()
        .filter_map(|line| line.split('\t').next())
        .map(|path| folder.join(path))
        .collect())
}

fn scored(path: &Path, kind: Kind, allocator: Algorithm) -> Outcome<(Row, Workload)> {
    let workload = workload(path, kind, allocator)?;
    let row = Row {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
        kind,
        instructions: workload.instructions(),
        passes: Vec::new(),
        ours: workload.our_code()?,
        ion: workload.ion_code()?,
    };
    Ok((row, workload))
}

fn run() -> Outcome<()> {
    let Arguments { json, allocator, inputs } = arguments()?;
    let score = |(path, kind): (PathBuf, _)| {
        scored(&path, kind, allocator).map_err(|error| format!("{}: {error}", path.display()))
    };
    let (mut rows, workloads): (Vec<_>, Vec<_>) =
        inputs.into_iter().map(score).collect::<Result<_, _>>()?;
    for _ in 0..ROUNDS {
        for (row, workload) in rows.iter_mut().zip(&workloads) {
            row.passes.push(workload.time()?);
        }
    }
    match json {
        true => println!("{}", report::json(&rows)),
        false => report::print_table(&rows),
    }
    Ok(())
}

fn main() -> ExitCode {
    let failure = run().inspect_err(|error| eprintln!("error: {error}")).is_err();
    ExitCode::from(u8::from(failure))
}
