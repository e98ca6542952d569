//! Starts the benchmarks that `docs/performance.md` describes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::cmd;

use crate::site::{Profile, Site};
use crate::{browser, programs, shell, workloads};

const ALL: [&str; 7] = ["alloc", "scale", "allocators", "read", "export", "code", "page"];

pub fn all() -> Result<()> {
    ALL.into_iter().try_for_each(|name| one(name, &[]))
}

pub fn one(name: &str, args: &[&str]) -> Result<()> {
    let (package, modules) = match name {
        "alloc" => ("regscope-driver", labelled_modules(args)?),
        "scale" | "allocators" => ("regscope-driver", Vec::new()),
        "read" => ("regscope-formats", workloads::modules()?),
        "export" => ("regscope-export", Vec::new()),
        "code" => return programs::bench(args),
        "page" => return page(args),
        _ => bail!("the benchmarks are {}", ALL.join(", ")),
    };
    // Cargo runs a benchmark in its package's folder, so a path must not be relative.
    let args = args.iter().map(|arg| std::fs::canonicalize(arg).unwrap_or(arg.into()));
    let sh = shell()?;
    Ok(cmd!(sh, "cargo bench -p {package} --bench {name} -- {modules...} {args...}").run()?)
}

/// The workloads, with `--tuned` before some. A module among `args` replaces one of its own name.
fn labelled_modules(args: &[&str]) -> Result<Vec<PathBuf>> {
    let mut words = Vec::new();
    for workload in &workloads::WORKLOADS {
        if !args.iter().any(|arg| Path::new(arg).file_stem() == Some(workload.name.as_ref())) {
            words.extend(workload.is_tuned_to.then(|| "--tuned".into()));
            words.push(workload.module()?);
        }
    }
    Ok(words)
}

fn page(parts: &[&str]) -> Result<()> {
    let sqlite = workloads::named("sqlite")?.module()?;
    let sqlite = sqlite.to_str().context("the checkout's path is not UTF-8")?;
    Site::set_up()?.build(Profile::Release)?;
    browser::tool("bench.js", &[&[sqlite, "sqlite3VdbeExec"], parts].concat())
}
