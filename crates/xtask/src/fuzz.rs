//! Builds `crates/fuzz` with coverage counters, and runs its targets under libFuzzer.
//!
//! Each target's corpus, and any input that fails, stay in `target/fuzz`.

use anyhow::{Result, bail};
use xshell::cmd;

use crate::shell;

const TARGETS: [&str; 8] =
    ["tac", "bril", "bril-json", "iloc", "llvm", "trace", "notes", "allocators"];
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table";
const BOUNDS: [&str; 4] = ["-max_len=16384", "-timeout=10", "-rss_limit_mb=2048", "-verbosity=0"];

pub fn run(args: &[&str]) -> Result<()> {
    let targets = match args.first() {
        None | Some(&"all") => &TARGETS[..],
        Some(name) if TARGETS.contains(name) => &args[..1],
        _ => bail!("the targets are {}, or all", TARGETS.join(", ")),
    };
    let seconds = args.get(1).map_or(Ok(600), |word| word.parse::<u32>())?;
    // To libFuzzer no time means no end. Here it means the seeds alone, which is repeatable.
    let end = if seconds == 0 { "-runs=0".into() } else { format!("-max_total_time={seconds}") };
    let mut folders = Vec::from(["public", "docs", "crates"].map(Into::into));
    for folder in args.iter().skip(2) {
        folders.push(std::fs::canonicalize(folder)?);
    }
    let sh = shell()?;
    // Naming the target keeps the counters out of build scripts and macros.
    let host = cmd!(sh, "rustc --print host-tuple").read()?;
    sh.set_var("RUSTFLAGS", COVERAGE);
    sh.set_var("FUZZ_SEEDS", std::env::join_paths(folders)?);
    for target in targets {
        let corpus = sh.create_dir(format!("target/fuzz/{target}"))?;
        let command = cmd!(
            sh,
            "cargo run -p regscope-fuzz --features link --profile fuzz --target {host} --
             {corpus} {BOUNDS...} {end} -print_final_stats=1
             -artifact_prefix=target/fuzz/{target}-"
        );
        command.env("FUZZ_TARGET", target).env("FUZZ_CORPUS", &corpus).run()?;
    }
    Ok(())
}
