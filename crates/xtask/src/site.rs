//! Builds and serves the page.

use std::path::PathBuf;

use anyhow::{Context, Result};
use regscope_serve::{DEFAULT_PORT, Server};
use walkdir::WalkDir;
use xshell::{Shell, cmd};

use crate::tools::{self, WASM_TARGET};

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Dev,
    Release,
}

/// A shell in which the page can be built.
pub struct Site {
    pub sh: Shell,
    target: PathBuf,
}

impl Site {
    pub fn set_up() -> Result<Site> {
        let sh = crate::shell()?;
        tools::need_wasm_target(&sh)?;
        // The wasm compiler may be another version than the native one, and in one folder each
        // would discard the other's work.
        let target = crate::target_folder(&sh).join("wasm");
        sh.set_var("CARGO_TARGET_DIR", &target);
        Ok(Site { sh, target })
    }

    /// Gives the folder of the result.
    pub fn build(&self, profile: Profile) -> Result<PathBuf> {
        let (target, dev) = (&self.target, (profile == Profile::Dev).then_some("--dev"));
        cmd!(self.sh, "cargo run --package regscope-builder -- {target} dist {dev...}").run()?;
        Ok(self.sh.current_dir().join("dist"))
    }

    /// Serves the page as it is shipped.
    pub fn serve(&self, port: Option<&str>) -> Result<()> {
        let port = port.map_or(Ok(DEFAULT_PORT), str::parse).context("--port takes 0 to 65535")?;
        let (folder, mut files) = (self.build(Profile::Release)?, Vec::new());
        for entry in WalkDir::new(&folder) {
            let path = entry?.into_path();
            if path.is_file() {
                let name = path.strip_prefix(&folder)?.to_string_lossy().into_owned();
                files.push((name, self.sh.read_binary_file(&path)?));
            }
        }
        Ok(Server::bind(files, port)?.run()?)
    }

    /// Serves an unoptimised page, which Trunk builds again on each change.
    pub fn watch(&self, trunk_args: &[&str]) -> Result<()> {
        tools::need_trunk(&self.sh)?;
        // Trunk refuses the usual `NO_COLOR=1`.
        if self.sh.var_os("NO_COLOR").is_some() {
            self.sh.set_var("NO_COLOR", "true");
        }
        Ok(cmd!(self.sh, "trunk serve {trunk_args...}").run()?)
    }

    pub fn clippy(&self) -> Result<()> {
        let deny = ["--all-targets", "--", "-D", "warnings"];
        let page = ["-pregscope-web", "-pregscope-exporter", "-pregscope-lesson-reader"];
        for features in [None, Some("--features=regscope-web/split")] {
            cmd!(self.sh, "cargo clippy {page...} {features...} --target {WASM_TARGET} {deny...}")
                .run()?;
        }
        Ok(cmd!(self.sh, "cargo clippy --package regscope-builder {deny...}").run()?)
    }

    pub fn test_builder(&self) -> Result<()> {
        Ok(cmd!(self.sh, "cargo test --package regscope-builder").run()?)
    }
}
