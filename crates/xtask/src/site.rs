//! Builds and serves the page with Trunk.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::{self, WASM_TARGET};

#[derive(Clone, Copy)]
pub enum Profile {
    Dev,
    Release,
}

impl Profile {
    fn trunk_flags(self) -> &'static [&'static str] {
        match self {
            Profile::Dev => &[],
            Profile::Release => &["--release", "--cargo-profile", "site"],
        }
    }
}

/// A shell in which the page can be built.
pub struct Site {
    sh: Shell,
}

impl Site {
    pub fn set_up() -> Result<Site> {
        let sh = crate::shell()?;
        tools::need_wasm_toolchain(&sh)?;
        // The wasm compiler may be another version than the native one, and in one folder each
        // would discard the other's work.
        let target = sh.var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
        sh.set_var("CARGO_TARGET_DIR", sh.current_dir().join(target).join("wasm"));
        // Trunk refuses the usual `NO_COLOR=1`.
        if sh.var_os("NO_COLOR").is_some() {
            sh.set_var("NO_COLOR", "true");
        }
        Ok(Site { sh })
    }

    pub fn build(&self, profile: Profile) -> Result<()> {
        let flags = profile.trunk_flags();
        cmd!(self.sh, "trunk build {flags...}").run()?;
        crate::offline::stamp(&self.sh.current_dir().join("dist"))
    }

    pub fn serve(&self, profile: Profile, trunk_args: &[&str]) -> Result<()> {
        let flags = profile.trunk_flags();
        Ok(cmd!(self.sh, "trunk serve {flags...} {trunk_args...}").run()?)
    }

    pub fn clippy(&self) -> Result<()> {
        let scope = [
            "-p",
            "regscope-web",
            "-p",
            "regscope-exporter",
            "-p",
            "regscope-lesson-reader",
            "--target",
            WASM_TARGET,
            "--all-targets",
        ];
        Ok(cmd!(self.sh, "cargo clippy {scope...} -- -D warnings").run()?)
    }
}
