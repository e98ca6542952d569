//! Starts the benchmarks that `docs/performance.md` describes.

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
        "alloc" => ("regscope-driver", workloads::modules()?),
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

fn page(parts: &[&str]) -> Result<()> {
    let modules = workloads::modules()?;
    let sqlite = modules.iter().find(|module| module.ends_with("sqlite.ll"));
    let sqlite = sqlite.and_then(|module| module.to_str()).context("SQLite is a workload")?;
    Site::set_up()?.build(Profile::Release)?;
    browser::tool("bench.js", &[&[sqlite, "sqlite3VdbeExec"], parts].concat())
}
