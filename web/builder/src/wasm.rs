//! Compiles the page's packages, and turns each into wasm and JavaScript that a browser can load.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use wasm_bindgen_cli_support::Bindgen;
use xshell::{Shell, cmd};

const TARGET: &str = "wasm32-unknown-unknown";
/// Jekyll, which GitHub Pages may run, would drop the default name for its leading underscore.
const LOADER: &str = "./parts.js";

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
        bindgen(package, self.read(package)?)?.generate(out)
    }

    /// Writes the page. A release is cut into the parts that `web/src/lazy.rs` declares.
    pub fn write_page(&self, package: &str, out: &Path) -> Result<()> {
        if self.profile == Profile::Dev {
            return self.write_whole(package, out);
        }
        let (whole, main) = (self.read(package)?, self.folder.join("main-part.wasm"));
        let main_module = format!("./{package}.js");
        let mut options = wasm_split_cli_support::Options::new(&whole);
        options.output_dir = out;
        options.main_out_path = &main;
        options.main_module = &main_module;
        options.link_name = LOADER;
        wasm_split_cli_support::transform(options).map_err(|error| anyhow!("{error:#}"))?;
        ignore_media_types(&out.join(LOADER))?;
        // The other parts import the memory, the table and the stack pointer from this one.
        bindgen(package, fs::read(main)?)?.keep_lld_exports(true).generate(out)
    }

    fn read(&self, package: &str) -> Result<Vec<u8>> {
        Ok(fs::read(self.folder.join(package).with_extension("wasm"))?)
    }
}

fn bindgen(package: &str, wasm: Vec<u8>) -> Result<Bindgen> {
    let mut bindgen = Bindgen::new();
    bindgen.input_bytes(package, wasm).web(true)?.omit_default_module_path(false);
    Ok(bindgen)
}

/// Streaming refuses wasm that a file server sends under another type, as older ones do.
fn ignore_media_types(loader: &Path) -> Result<()> {
    const STREAMING: &str = "instantiateStreaming(src,";
    let script = fs::read_to_string(loader)?;
    ensure!(script.contains(STREAMING), "the loader of the page's parts has changed");
    Ok(fs::write(
        loader,
        script.replace(STREAMING, "instantiate(await (await src).arrayBuffer(),"),
    )?)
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
    let rustflags = format!("--config=target.{TARGET}.rustflags={remaps:?}");
    Ok(vec!["--profile=site".into(), "--features=regscope-web/split".into(), rustflags])
}
