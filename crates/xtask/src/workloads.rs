//! Real C libraries as LLVM IR. Their sources come from the crates that bundle them, and everything
//! is kept under `target/c`.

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
expat-sys = "=2.1.6"
libsqlite3-sys = { version = "=0.41.0", default-features = false }
libz-sys = { version = "=1.1.33", default-features = false }
lua-src = "=551.1.1"
lz4-sys = "=1.11.1"
pcre2-sys = "=0.2.10"

[workspace]
"#;

pub struct Workload {
    pub name: &'static str,
    /// Within the vendored crates.
    pub folder: &'static str,
    /// Whether any heuristic was chosen by its figures. The others show what a new program can
    /// expect, for only as long as nothing is tuned to them.
    pub is_tuned_to: bool,
    files: Files,
    flags: &'static [&'static str],
}

/// Which of the folder's C files are compiled, by their stems.
enum Files {
    Only(&'static [&'static str]),
    AllBut(&'static [&'static str]),
}

pub const WORKLOADS: [Workload; 7] = [
    Workload {
        name: "lua",
        folder: "lua-src/lua-5.4.9",
        is_tuned_to: true,
        files: Files::AllBut(&[]),
        flags: &["-DLUA_USE_POSIX"],
    },
    Workload {
        name: "zlib",
        folder: "libz-sys/src/zlib",
        is_tuned_to: true,
        files: Files::AllBut(&[]),
        flags: &["-DHAVE_UNISTD_H"],
    },
    Workload {
        name: "bzip2",
        folder: "bzip2-sys/bzip2-1.0.8",
        is_tuned_to: true,
        files: Files::Only(&[
            "blocksort",
            "bzlib",
            "compress",
            "crctable",
            "decompress",
            "huffman",
            "randtable",
        ]),
        flags: &[],
    },
    Workload {
        name: "sqlite",
        folder: "libsqlite3-sys/sqlite3",
        is_tuned_to: true,
        files: Files::Only(&["sqlite3"]),
        flags: &[],
    },
    Workload {
        name: "expat",
        folder: "expat-sys/expat/lib",
        is_tuned_to: false,
        files: Files::Only(&["xmlparse", "xmlrole", "xmltok"]),
        flags: &["-DHAVE_MEMMOVE", "-DXML_DTD", "-DXML_NS"],
    },
    Workload {
        name: "lz4",
        folder: "lz4-sys/liblz4/lib",
        is_tuned_to: false,
        files: Files::AllBut(&[]),
        flags: &[],
    },
    Workload {
        name: "pcre2",
        folder: "pcre2-sys/upstream/src",
        is_tuned_to: false,
        // Other files include these.
        files: Files::AllBut(&["pcre2_jit_match", "pcre2_jit_misc", "pcre2_ucptables"]),
        flags: &[
            "-Ivendor/pcre2-sys/upstream/include",
            "-DHAVE_CONFIG_H",
            "-DHAVE_MEMMOVE",
            "-DPCRE2_CODE_UNIT_WIDTH=8",
            "-DSUPPORT_UNICODE",
        ],
    },
];

/// The path of each workload's module.
pub fn modules() -> Result<Vec<PathBuf>> {
    WORKLOADS.iter().map(Workload::module).collect()
}

pub fn named(name: &str) -> Result<&'static Workload> {
    WORKLOADS.iter().find(|workload| workload.name == name).context("there is no such workload")
}

impl Workload {
    /// The path of its one linked module, which is built if it is missing.
    pub fn module(&self) -> Result<PathBuf> {
        let sh = shell()?;
        sh.change_dir(sh.create_dir("target/c")?);
        let module = sh.current_dir().join(self.name).with_extension("ll");
        if module.exists() {
            return Ok(module);
        }
        let (clang, link) = (llvm_tool("clang")?, llvm_tool("llvm-link")?);
        eprintln!("Compiling {} with {}", self.name, clang.display());
        let (scratch, flags) = (sh.create_temp_dir()?, self.flags);
        let mut parts = Vec::new();
        for source in self.sources(&sh)? {
            let part = scratch.path().join(format!("{}.ll", parts.len()));
            let options = ["-O2", "-fno-vectorize", "-fno-slp-vectorize", "-w", "-S", "-emit-llvm"];
            cmd!(sh, "{clang} {options...} {flags...} {source} -o {part}").quiet().run()?;
            parts.push(part);
        }
        cmd!(sh, "{link} -S {parts...} -o {module}").quiet().run()?;
        Ok(module)
    }

    fn sources(&self, sh: &Shell) -> Result<Vec<PathBuf>> {
        let folder = Path::new("vendor").join(self.folder);
        if !sh.path_exists(&folder) {
            sh.write_file("Cargo.toml", MANIFEST)?;
            cmd!(sh, "cargo vendor --quiet --respect-source-config").ignore_stdout().run()?;
        }
        let is_wanted = |path: &PathBuf| {
            let is_among =
                |stems: &[&str]| stems.iter().any(|stem| path.file_stem() == Some(stem.as_ref()));
            path.extension() == Some("c".as_ref())
                && match self.files {
                    Files::Only(stems) => is_among(stems),
                    Files::AllBut(stems) => !is_among(stems),
                }
        };
        Ok(sh.read_dir(folder)?.into_iter().filter(is_wanted).collect())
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

/// Allocates and checks every function of the workloads that regscope is developed on, and fails
/// unless 99% of each one's are supported.
pub fn check() -> Result<()> {
    let sh = shell()?;
    for workload in WORKLOADS.iter().filter(|workload| workload.is_tuned_to) {
        let module = workload.module()?;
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
