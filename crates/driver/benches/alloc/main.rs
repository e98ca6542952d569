//! Linear scan against regalloc2's Ion and Fastalloc, on the same machine functions.
//!
//! Takes LLVM modules, each a workload at 14 registers, and folders of Bril programs, each a
//! workload under pressure. The means are over the modules. `docs/performance.md` has the method.

mod measure;
mod normalise;
mod peer;

use measure::{Contexts, Outcome, Scores};
use regscope_driver::Unit;
use regscope_formats::Language;
use regscope_trace::{Options, Target};
use std::path::{Path, PathBuf};
use std::time::Duration;

const UNDER_PRESSURE: u8 = 4;

struct Workload {
    name: String,
    is_module: bool,
    instructions: usize,
    scores: Scores,
}

impl Workload {
    fn measure(path: &Path, contexts: &mut Contexts) -> Outcome<Self> {
        let is_module = !path.is_dir();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        let mut workload = Self { name, is_module, instructions: 0, scores: Scores::default() };
        // x86-64 with few registers still passes arguments in others, which regalloc2 refuses.
        let (files, language, target, regs) = match is_module {
            true => (vec![path.into()], Language::Llvm, Target::X86_64, 14),
            false => (programs_in(path)?, Language::Bril, Target::Teaching, UNDER_PRESSURE),
        };
        let options = Options { target, regs, ssa: true, ..Options::default() };
        for file in files {
            let unit = Unit::read(&std::fs::read_to_string(file)?, language)?;
            for index in 0..unit.module.functions.len() {
                let code = unit.lower(index, &options)?;
                let function = normalise::normalise(&code.lowered.function);
                let measured = contexts.measure(&function, code.machine, &mut workload.scores);
                measured.map_err(|error| format!("{}: {error}", code.source.name))?;
                workload.instructions += code.source.instruction_count();
            }
        }
        Ok(workload)
    }

    /// Speed against Ion and Fastalloc, cost against Ion, and traced time against untraced.
    fn ratios(&self) -> [f64; 4] {
        let Scores { ours, traced, ion, fastalloc } = self.scores;
        let times = |time: Duration| time.div_duration_f64(ours.time);
        [times(ion.time), times(fastalloc.time), ours.cost as f64 / ion.cost as f64, times(traced)]
    }
}

fn programs_in(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let cases = std::fs::read_to_string(folder.join("cases.tsv"))?;
    Ok(cases
        .lines()
        .filter_map(|line| line.split('\t').next())
        .map(|path| folder.join(path))
        .collect())
}

fn print_row(name: &str, times: String, [ion, fastalloc, cost, traced]: [f64; 4]) {
    println!("{name:<10}{times:>48}{ion:>9.2}×{fastalloc:>13.2}×{cost:>12.3}×{traced:>8.2}×");
}

fn main() -> Outcome<()> {
    // Cargo itself passes `--bench`.
    let (flags, paths): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|arg| arg.starts_with("--"));
    let mut contexts = Contexts::default();
    let workloads = paths.iter().map(|path| Workload::measure(path.as_ref(), &mut contexts));
    let workloads = workloads.collect::<Outcome<Vec<_>>>()?;
    let modules: Vec<_> =
        workloads.iter().filter(|it| it.is_module).map(Workload::ratios).collect();
    let mean = |n: usize| {
        (modules.iter().map(|ratios| ratios[n].ln()).sum::<f64>() / modules.len() as f64).exp()
    };
    let means = [0, 1, 2, 3].map(mean);
    if flags.iter().any(|flag| flag == "--json") {
        let named = |[ion, fastalloc, cost, traced]: [f64; 4]| serde_json::json!({ "speed_vs_ion": ion, "speed_vs_fastalloc": fastalloc, "cost_vs_ion": cost, "traced_vs_untraced": traced });
        let mut report = named(means);
        report["workloads"] =
            workloads.iter().map(|it| (it.name.clone(), named(it.ratios()))).collect();
        println!("{report}");
        return Ok(());
    }
    println!("{:>58}", "ns per source instruction");
    println!(
        "workload   instructions    ours  traced     Ion  Fastalloc    vs Ion  vs Fastalloc  cost vs Ion   traced"
    );
    for workload in &workloads {
        let Scores { ours, traced, ion, fastalloc } = workload.scores;
        let [ours, traced, ion, fastalloc] = [ours.time, traced, ion.time, fastalloc.time]
            .map(|time| time.as_nanos() / workload.instructions as u128);
        let times = format!("{}{ours:>8}{traced:>8}{ion:>8}{fastalloc:>11}", workload.instructions);
        print_row(&workload.name, times, workload.ratios());
    }
    print_row("mean", "geometric, over the modules".into(), means);
    Ok(())
}
