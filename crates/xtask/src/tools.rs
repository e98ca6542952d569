//! Finds the tools that a task needs, and installs those that are missing.
//!
//! What is installed is used as it is. Anything else comes from conda-forge where micromamba
//! exists, and otherwise from rustup or `cargo install`. Tools go in the user's cache folder and
//! are put on the given shell's `PATH` only.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// conda-forge's wasm library works only with the compiler of the same version.
const CONDA_RUST: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];
const TRUNK_VERSION: &str = "0.21.14";
const OLDEST_NODE: u32 = 20;
const CHROMIUM_NAMES: [&str; 4] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const FIREFOX_NAMES: [&str; 3] =
    ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"];

pub fn announce(what: &str, source: &str) {
    eprintln!("xtask: installing {what} from {source}");
}

pub fn need_wasm_target(sh: &Shell) -> Result<()> {
    if !from_conda(sh, &CONDA_RUST, has_wasm_target)? {
        announce("Rust's wasm target", "rustup");
        cmd!(sh, "rustup target add {WASM_TARGET}").run()?;
    }
    Ok(())
}

/// Trunk, and the wasm-bindgen program that matches `Cargo.lock`.
pub fn need_trunk(sh: &Shell) -> Result<()> {
    let wasm_bindgen = locked_version(sh, "wasm-bindgen")?;
    if !version_of(sh, "wasm-bindgen").ends_with(&format!(" {wasm_bindgen}")) {
        cargo_install(sh, "wasm-bindgen-cli", "wasm-bindgen", &wasm_bindgen)?;
    }
    let trunk = format!("trunk={TRUNK_VERSION}");
    if !from_conda(sh, &[&trunk], |sh| version_of(sh, "trunk").starts_with("trunk 0.21."))? {
        cargo_install(sh, "trunk", "trunk", TRUNK_VERSION)?;
    }
    Ok(())
}

pub fn need_rust_linters(sh: &Shell) -> Result<()> {
    if ["rustfmt", "cargo-clippy"].iter().any(|tool| version_of(sh, tool).is_empty()) {
        announce("rustfmt and clippy", "rustup");
        cmd!(sh, "rustup component add rustfmt clippy").run()?;
    }
    Ok(())
}

pub fn need_node(sh: &Shell) -> Result<()> {
    let is_recent = |sh: &Shell| {
        major_version(&version_of(sh, "node")) >= Some(OLDEST_NODE) && find(sh, "npm").is_some()
    };
    if !from_conda(sh, &[&format!("nodejs>={OLDEST_NODE}")], is_recent)? {
        bail!("the browser tests need Node.js {OLDEST_NODE} or later: see https://nodejs.org");
    }
    Ok(())
}

/// Names the browser in `CHROMIUM`, or leaves that unset for Playwright to use its own.
pub fn need_chromium(sh: &Shell) -> Result<()> {
    if sh.var_os("CHROMIUM").is_some() {
        return Ok(());
    }
    match from_system(sh, &CHROMIUM_NAMES)? {
        Some(path) => sh.set_var("CHROMIUM", path),
        None => {
            announce("Chromium", "Playwright");
            cmd!(sh, "npx playwright-core install --only-shell chromium").run()?;
        }
    }
    Ok(())
}

/// Names the browser in `FIREFOX`.
pub fn need_firefox(sh: &Shell) -> Result<()> {
    if sh.var_os("FIREFOX").is_none() {
        let why = "the browser tests need Firefox: install it, or name it in FIREFOX";
        sh.set_var("FIREFOX", from_system(sh, &FIREFOX_NAMES)?.context(why)?);
    }
    Ok(())
}

pub fn need_program(sh: &Shell, name: &str, package: &str) -> Result<()> {
    from_system(sh, &[package, name])?.map(drop).with_context(|| format!("install {package}"))
}

/// Finds a program by any of its `names`. The first is Debian's package, which root may install.
fn from_system(sh: &Shell, names: &[&str]) -> Result<Option<PathBuf>> {
    let (package, installed) = (names[0], || names.iter().find_map(|name| find(sh, name)));
    if installed().is_none() && find(sh, "apt-get").is_some() && cmd!(sh, "id -u").read()? == "0" {
        announce(package, "the system's packages");
        cmd!(sh, "apt-get update -qq").run()?;
        cmd!(sh, "apt-get install -qq -y --no-install-recommends {package}")
            .env("DEBIAN_FRONTEND", "noninteractive")
            .run()?;
    }
    Ok(installed())
}

/// Makes `is_ready` true with conda-forge's `packages`, unless it is already. Gives false if
/// that would take a micromamba that is not there.
fn from_conda(sh: &Shell, packages: &[&str], is_ready: impl Fn(&Shell) -> bool) -> Result<bool> {
    if is_ready(sh) {
        return Ok(true);
    }
    let prefix = cache()?.join("conda");
    put_on_path(sh, &prefix)?;
    if !is_ready(sh) && find(sh, "micromamba").is_some() {
        announce(&packages.join(" and "), "conda-forge");
        let verb = if prefix.join("conda-meta").exists() { "install" } else { "create" };
        cmd!(sh, "micromamba {verb} -q -y -p {prefix} -c conda-forge {packages...}").run()?;
    }
    Ok(is_ready(sh))
}

fn cargo_install(sh: &Shell, package: &str, program: &str, version: &str) -> Result<()> {
    let root = cache()?.join(format!("{program}-{version}"));
    if which::which_in(program, Some(root.join("bin")), &root).is_err() {
        announce(&format!("{program} {version}"), "crates.io (this takes a few minutes, once)");
        let what = [package, "--bin", program, "--version", version];
        cmd!(sh, "cargo install --locked --debug {what...} --root {root}").run()?;
    }
    put_on_path(sh, &root)
}

fn cache() -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("this user has no cache folder")?.join("regscope"))
}

fn put_on_path(sh: &Shell, prefix: &Path) -> Result<()> {
    let path = sh.var_os("PATH").unwrap_or_default();
    let folders = std::iter::once(prefix.join("bin")).chain(env::split_paths(&path));
    sh.set_var("PATH", env::join_paths(folders)?);
    Ok(())
}

fn find(sh: &Shell, program: &str) -> Option<PathBuf> {
    which::which_in(program, sh.var_os("PATH"), sh.current_dir()).ok()
}

/// What `program --version` prints, or nothing if it does not run.
fn version_of(sh: &Shell, program: &str) -> String {
    cmd!(sh, "{program} --version").ignore_stderr().read().unwrap_or_default()
}

fn major_version(version: &str) -> Option<u32> {
    version.trim_start_matches('v').split('.').next()?.parse().ok()
}

fn has_wasm_target(sh: &Shell) -> bool {
    let library = cmd!(sh, "rustc --print target-libdir --target {WASM_TARGET}").read();
    library.is_ok_and(|folder| Path::new(&folder).exists())
}

fn locked_version(sh: &Shell, package: &str) -> Result<String> {
    let id = cmd!(sh, "cargo pkgid {package}").read()?;
    let (_, version) = id.rsplit_once('@').with_context(|| format!("no version in `{id}`"))?;
    Ok(version.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn node_versions_compare_as_numbers() {
        assert_eq!(major_version("v20.20.2"), Some(20));
        assert!(major_version("v8.1.0") < Some(OLDEST_NODE));
        assert!(major_version("") < Some(OLDEST_NODE));
    }
}
