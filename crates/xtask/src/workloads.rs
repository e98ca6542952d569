//! Real C programs as LLVM IR: Lua, zlib, bzip2 and SQLite. Their sources come from the crates that
//! bundle them, and everything is kept under `target/c`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::shell;

const MANIFEST: &str = r#"
[package]
name = "workloads"
edition = "2024"

[lib]
path = "unused.rs"

[dependencies]
bzip2-sys = "=0.1.13"
libsqlite3-sys = { version = "=0.41.0", default-features = false }
libz-sys = { version = "=1.1.33", default-features = false }
lua-src = "=551.1.1"

[workspace]
"#;

pub struct Workload {
    pub name: &'static str,
    /// Within the vendored crates.
    pub folder: &'static str,
    /// The stems of its C files, or none for all in the folder.
    files: &'static [&'static str],
    flags: &'static [&'static str],
}

pub const WORKLOADS: [Workload; 4] = [
    Workload { name: "lua", folder: "lua-src/lua-5.4.9", files: &[], flags: &["-DLUA_USE_POSIX"] },
    Workload { name: "zlib", folder: "libz-sys/src/zlib", files: &[], flags: &["-DHAVE_UNISTD_H"] },
    Workload {
        name: "bzip2",
        folder: "bzip2-sys/bzip2-1.0.8",
        files: &[
            "blocksort",
            "bzlib",
            "compress",
            "crctable",
            "decompress",
            "huffman",
            "randtable",
        ],
        flags: &[],
    },
    Workload { name: "sqlite", folder: "libsqlite3-sys/sqlite3", files: &["sqlite3"], flags: &[] },
];

/// The path of each workload's one linked module, after building any that is missing.
pub fn modules() -> Result<Vec<PathBuf>> {
    let sh = shell()?;
    sh.change_dir(sh.create_dir("target/c")?);
    if !sh.path_exists("vendor") {
        sh.write_file("Cargo.toml", MANIFEST)?;
        cmd!(sh, "cargo vendor --quiet --respect-source-config").ignore_stdout().run()?;
    }
    WORKLOADS.iter().map(|workload| workload.module(&sh)).collect()
}

impl Workload {
    fn module(&self, sh: &Shell) -> Result<PathBuf> {
        let module = sh.current_dir().join(self.name).with_extension("ll");
        if module.exists() {
            return Ok(module);
        }
        let (clang, link) = (llvm_tool("clang")?, llvm_tool("llvm-link")?);
        let is_wanted = |path: &PathBuf| {
            let is_listed = self.files.iter().any(|stem| path.file_stem() == Some(stem.as_ref()));
            path.extension() == Some("c".as_ref()) && (self.files.is_empty() || is_listed)
        };
        let sources =
            sh.read_dir(Path::new("vendor").join(self.folder))?.into_iter().filter(is_wanted);
        eprintln!("Compiling {} with {}", self.name, clang.display());
        let (scratch, flags) = (sh.create_temp_dir()?, self.flags);
        let _inside = sh.push_dir(scratch.path());
        cmd!(
            sh,
            "{clang} -O2 -fno-vectorize -fno-slp-vectorize -w -S -emit-llvm {flags...} {sources...}"
        )
        .quiet()
        .run()?;
        let parts = sh.read_dir(".")?;
        cmd!(sh, "{link} -S {parts...} -o {module}").quiet().run()?;
        Ok(module)
    }
}

/// One of LLVM's programs, from the newest version that has all that are needed here.
pub fn llvm_tool(tool: &str) -> Result<PathBuf> {
    let mut suffixes = (15..=30).rev().map(|version| format!("-{version}")).chain([String::new()]);
    let find = |tool: &str, suffix: &str| which::which(format!("{tool}{suffix}")).ok();
    let is_complete = |suffix: &String| {
        ["clang", "llvm-link", "llc"].iter().all(|tool| find(tool, suffix).is_some())
    };
    let found = suffixes.find(is_complete).and_then(|suffix| find(tool, &suffix));
    found.context("this needs clang, llvm-link and llc, version 15 or later")
}

/// Allocates and checks every function, and fails unless 99% of each workload's are supported.
pub fn check() -> Result<()> {
    let sh = shell()?;
    for module in modules()? {
        for options in [&["--regs", "4"][..], &["--regs", "14", "--ssa"]] {
            let alloc = cmd!(
                sh,
                "cargo run --quiet --release -p regscope -- alloc {module} --json {options...}"
            );
            let report: serde_json::Value = serde_json::from_str(&alloc.read()?)?;
            let [checked, left_out] = ["functions", "unsupported"]
                .map(|list| report[list].as_array().map_or(0, Vec::len));
            let all = checked + left_out;
            println!(
                "{} {}: {checked} of {all} functions checked",
                module.display(),
                options.join(" ")
            );
            ensure!(checked > 0 && checked * 100 >= all * 99, "that is less than 99%");
        }
    }
    Ok(())
}
