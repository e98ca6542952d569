//! Compiles the page's packages, and turns each into wasm and JavaScript that a browser can load.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;
use xshell::{Shell, cmd};

const TARGET: &str = "wasm32-unknown-unknown";

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Dev,
    Release,
}

/// What Cargo made.
pub struct Modules {
    folder: PathBuf,
    profile: Profile,
}

impl Modules {
    pub fn compile(sh: &Shell, packages: &[&str], profile: Profile, target: &Path) -> Result<Self> {
        let (folder, flags) = match profile {
            Profile::Dev => ("debug", Vec::new()),
            Profile::Release => ("site", release_flags(sh)?),
        };
        let cargo = sh.var_os("CARGO").unwrap_or("cargo".into());
        let packages = packages.iter().flat_map(|package| ["--package", package]);
        // Flags in the environment are meant for native code, and would displace those of
        // `.cargo/config.toml`.
        cmd!(sh, "{cargo} build --locked --target {TARGET} {packages...} {flags...}")
            .env("CARGO_TARGET_DIR", target)
            .env_remove("RUSTFLAGS")
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .quiet()
            .run()?;
        Ok(Modules { folder: target.join(TARGET).join(folder), profile })
    }

    /// Writes a module that is fetched in one piece.
    pub fn write_whole(&self, package: &str, out: &Path) -> Result<()> {
        self.bindgen(package, self.read(package)?)?.generate(out)
    }

    fn read(&self, package: &str) -> Result<Vec<u8>> {
        Ok(fs::read(self.folder.join(package).with_extension("wasm"))?)
    }

    fn bindgen(&self, package: &str, wasm: Vec<u8>) -> Result<Bindgen> {
        let is_release = self.profile == Profile::Release;
        let mut bindgen = Bindgen::new();
        bindgen.input_bytes(package, wasm).web(true)?.omit_default_module_path(false);
        bindgen.remove_name_section(is_release).remove_producers_section(is_release);
        Ok(bindgen)
    }
}

/// Of the page's files, those without which it cannot start.
pub fn needed_at_once(mut files: Vec<String>) -> Vec<String> {
    files.retain(|name| name.ends_with(".js") || name.ends_with("_bg.wasm"));
    files
}

fn release_flags(sh: &Shell) -> Result<Vec<String>> {
    // A panic's message names its source file, and must not name the builder's home with it.
    let rustc = sh.var_os("RUSTC").unwrap_or("rustc".into());
    let sysroot = cmd!(sh, "{rustc} --print sysroot").read()?.into();
    let remaps = [(home::cargo_home()?, "cargo"), (sysroot, "rust")]
        .map(|(path, name)| format!("--remap-path-prefix={}={name}", path.display()));
    Ok(vec!["--profile=site".into(), format!("--config=target.{TARGET}.rustflags={remaps:?}")])
}
