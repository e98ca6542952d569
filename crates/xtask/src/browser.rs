//! Runs what drives the page in a browser: the tests in `web/tests`, and screenshots.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools;

pub fn lint() -> Result<()> {
    let sh = node_shell()?;
    Ok(cmd!(sh, "npm run --silent lint").run()?)
}

/// Runs the named files of `web/tests`, or all of them.
pub fn test(files: &[&str]) -> Result<()> {
    // The tests compare the page with the command line, which is built beside this program.
    let root = crate::shell()?;
    cmd!(root, "cargo build --quiet --package regscope").run()?;
    let sh = browser_shell()?;
    if files.is_empty() || files.contains(&"firefox.test.js") {
        tools::need_firefox(&sh)?;
    }
    let name = format!("regscope{}", std::env::consts::EXE_SUFFIX);
    sh.set_var("REGSCOPE", std::env::current_exe()?.with_file_name(name));
    sh.change_dir("tests");
    Ok(cmd!(sh, "node --test --test-reporter=spec {files...}").run()?)
}

/// Runs a script of `web/tools`, in the caller's folder.
pub fn tool(name: &str, args: &[&str]) -> Result<()> {
    let sh = browser_shell()?;
    let script = sh.current_dir().join("tools").join(name);
    sh.change_dir(std::env::current_dir()?);
    Ok(cmd!(sh, "node {script} {args...}").quiet().run()?)
}

fn browser_shell() -> Result<Shell> {
    let sh = node_shell()?;
    tools::need_chromium(&sh)?;
    Ok(sh)
}

/// A shell in `web/`, with Node.js and the packages of the lock file.
fn node_shell() -> Result<Shell> {
    const INSTALLED_LOCK: &str = "node_modules/.installed-lock.json";
    let sh = crate::shell()?;
    tools::need_node(&sh)?;
    sh.change_dir("web");
    let lock = sh.read_file("package-lock.json")?;
    if !sh.read_file(INSTALLED_LOCK).is_ok_and(|installed| installed == lock) {
        tools::announce("the browser tests' packages", "npm");
        cmd!(sh, "npm ci --no-audit --no-fund").run()?;
        sh.write_file(INSTALLED_LOCK, lock)?;
    }
    Ok(sh)
}
