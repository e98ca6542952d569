//! Installs regscope in each way that the docs give, outside the checkout, and steps the page that
//! it serves in Chromium.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use xshell::cmd;

use crate::site::Site;
use crate::{browser, dist};

/// Also tries `cargo xtask serve`, which needs the same build of the page.
pub fn from_archive() -> Result<()> {
    let (release, folder) = (dist::build()?, crate::shell()?.create_temp_dir()?);
    tar::Archive::new(GzDecoder::new(File::open(release.archive)?)).unpack(folder.path())?;
    try_out(&folder.path().join(release.program))?;
    try_out(&std::env::current_exe()?)
}

/// Installs the last commit, which takes as long as a first build does.
pub fn from_git() -> Result<()> {
    let sh = Site::set_up()?.sh;
    let (checkout, folder) = (sh.current_dir(), sh.create_temp_dir()?);
    let url = format!("file://{}", checkout.display());
    let commit = cmd!(sh, "git rev-parse HEAD").read()?;
    sh.change_dir(folder.path());
    cmd!(sh, "cargo install --locked --git {url} --rev {commit} --root . regscope")
        .env_remove("CARGO_TARGET_DIR")
        .env_remove("REGSCOPE_SITE")
        .run()?;
    try_out(&folder.path().join("bin/regscope"))
}

fn try_out(program: &Path) -> Result<()> {
    browser::tool("installed.js", &[program.to_str().context("the path is not Unicode")?])
}
