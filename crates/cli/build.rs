//! Finds or builds the page that `regscope serve` embeds, and names its folder in `PAGE_FOLDER`.
//!
//! `REGSCOPE_SITE` hands over a site that is already built. Otherwise a release build makes one, if
//! the compiler has the wasm target. A debug build does not, since that takes minutes.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// What the page is built from, within the checkout.
const SOURCES: [&str; 6] = [".cargo", "Cargo.lock", "Cargo.toml", "crates", "public", "web"];

fn main() {
    println!("cargo::rerun-if-env-changed=REGSCOPE_SITE");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("in crates/");
    let out = PathBuf::from(variable("OUT_DIR"));
    let folder = if let Some(site) = env::var_os("REGSCOPE_SITE") {
        watch(&root.join(site))
    } else if variable("PROFILE") == "release" && has_wasm_target() {
        SOURCES.iter().for_each(|source| drop(watch(&root.join(source))));
        build_page(root, &out)
    } else {
        fs::create_dir_all(out.join("empty")).expect("OUT_DIR is writable");
        out.join("empty")
    };
    println!("cargo::rustc-env=PAGE_FOLDER={}", folder.display());
}

fn variable(name: &str) -> String {
    env::var(name).expect("Cargo sets it")
}

fn watch(path: &Path) -> PathBuf {
    println!("cargo::rerun-if-changed={}", path.display());
    path.to_owned()
}

fn has_wasm_target() -> bool {
    let question = ["--print", "target-libdir", "--target", WASM_TARGET];
    let answer = Command::new(variable("RUSTC")).args(question).output().expect("rustc runs");
    let library = PathBuf::from(String::from_utf8_lossy(&answer.stdout).trim());
    // Adding the target changes the folder of all targets, and the next build then has the page.
    library.ancestors().nth(2).map(watch);
    library.exists()
}

fn build_page(root: &Path, out: &Path) -> PathBuf {
    // The Cargo that runs this script holds the lock on its own folders.
    let (target, site) = (out.join("target"), out.join("site"));
    let mut cargo = Command::new(variable("CARGO"));
    cargo.current_dir(root).env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
    // These describe the command line's build, and would mislead the page's.
    let outer = ["CARGO_CFG_", "CARGO_ENCODED_", "CARGO_BUILD_TARGET", "RUSTC_WORKSPACE_WRAPPER"];
    for (name, _) in env::vars_os() {
        if outer.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo.args(["run", "--locked", "--package", "regscope-builder", "--"]).args([&target, &site]);
    let status = cargo.stdout(std::io::stderr()).status().expect("Cargo runs");
    assert!(status.success(), "the page could not be built: see the messages above");
    site
}
