//! `cargo xtask`: builds, serves and tests regscope, installing the tools that each task lacks.

mod bench;
mod browser;
mod consumers;
mod dist;
mod fuzz;
mod installs;
mod programs;
mod site;
mod tools;
mod workloads;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use xshell::{Shell, cmd};

use site::{Profile, Site};

const USAGE: &str = "\
Usage: cargo xtask TASK

  serve [--dev] [--port P]    Build the page and serve it on loopback; --dev rebuilds on changes
  site [--dev]                Build the page into dist/
  dist                        Do that, and pack the program and the site in target/dist/
  installs [archive | git]    Install from that archive and from Git, and step the served page
  test                        Run every check, browser tests included
  lint                        Run only the formatters, linters and type checker
  browser [FILE...]           Run only the browser tests, on the page now in dist/
  screenshot OUT [ACTION...]  Photograph the page now in dist/; alone, list the actions
  pictures                    Make the animation and the stills in docs/images from that page
  corpus DIR                  Allocate, check and run every program in DIR/cases.tsv
  c                           Allocate and check Lua, zlib, bzip2 and SQLite; compile and
                              run the first three (needs clang)
  manual                      Run the commands in the docs that need clang or Graphviz
  exports                     Hand the exports to Graphviz and pdflatex (needs both)
  fuzz [TARGET [SECONDS [DIR...]]]
                              Fuzz every target, or one, for ten minutes each, with more seeds
                              from each DIR (needs a C++ compiler)
  bench [NAME [ARGS...]]      Run every benchmark, or one: alloc, scale, allocators, read, export,
                              code or page (needs clang)
  bench alloc [--json] [--allocator A] [MODULE.ll...]
                              Measure an allocator against regalloc2, on these modules too

--dev builds in seconds, but gives a large and slow page.";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    run(&args.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or_else(|error| {
        eprintln!("xtask: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(args: &[&str]) -> Result<ExitCode> {
    match *args {
        ["serve", "--dev", ref rest @ ..] => Site::set_up()?.watch(rest)?,
        ["serve"] => Site::set_up()?.serve(None)?,
        ["serve", "--port", port] => Site::set_up()?.serve(Some(port))?,
        ["site", "--dev"] => drop(Site::set_up()?.build(Profile::Dev)?),
        ["site"] => drop(Site::set_up()?.build(Profile::Release)?),
        ["dist"] => drop(dist::build()?),
        ["installs"] => installs::from_archive().and_then(|()| installs::from_git())?,
        ["installs", "archive"] => installs::from_archive()?,
        ["installs", "git"] => installs::from_git()?,
        ["test"] => test()?,
        ["lint"] => lint(&Site::set_up()?)?,
        ["browser", ref files @ ..] => browser::test(files)?,
        ["screenshot", ref rest @ ..] => browser::tool("screenshot.js", rest)?,
        ["pictures"] => browser::tool("pictures.js", &[])?,
        ["corpus", folder] => corpus(folder)?,
        ["c"] => workloads::check().and_then(|()| programs::check())?,
        ["manual"] => consumers::manual()?,
        ["exports"] => consumers::check()?,
        ["fuzz", ref rest @ ..] => fuzz::run(rest)?,
        ["bench"] => bench::all()?,
        ["bench", name, ref rest @ ..] => bench::one(name, rest)?,
        ["help" | "--help" | "-h"] => println!("{USAGE}"),
        _ => {
            eprintln!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A shell at the root of the checkout.
fn shell() -> Result<Shell> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("in crates/"));
    Ok(sh)
}

fn target_folder(sh: &Shell) -> PathBuf {
    sh.current_dir().join(sh.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

fn test() -> Result<()> {
    let site = Site::set_up()?;
    lint(&site)?;
    let sh = shell()?;
    cmd!(sh, "cargo test").run()?;
    site.test_builder()?;
    site.build(Profile::Release)?;
    browser::test(&[])
}

fn lint(site: &Site) -> Result<()> {
    let sh = shell()?;
    tools::need_rust_linters(&sh)?;
    cmd!(sh, "cargo fmt --all --check").run()?;
    cmd!(sh, "cargo clippy --all-targets --features regscope-fuzz/entry -- -D warnings").run()?;
    site.clippy()?;
    browser::lint()
}

fn corpus(folder: &str) -> Result<()> {
    let folder = std::path::absolute(folder)?;
    let sh = shell()?;
    Ok(cmd!(sh, "cargo run --release -p regscope --example corpus -- {folder}").run()?)
}
