//! Builds the page into a static site, with no tool but Cargo and its wasm target.
//!
//! `cargo xtask` and the command line's build script both run it, so an archive, an installed
//! `regscope serve` and a hosted copy hold the same page. `web/index.html` says what the site is
//! made of, in the tags that Trunk reads. Every address in the result is relative.

mod fingerprint;
mod offline;
mod order;
mod shrink;
mod template;
mod wasm;

use std::path::Path;

use anyhow::{Context, Result, bail};
use xshell::Shell;

use template::{Asset, Template};
use wasm::{Modules, Profile};

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (profile, target, site) = match args.as_slice() {
        [target, site] => (Profile::Release, target, site),
        [target, site, flag] if flag == "--dev" => (Profile::Dev, target, site),
        _ => bail!("usage: regscope-builder TARGET_DIR SITE [--dev], which replaces SITE"),
    };
    build(profile, &std::path::absolute(target)?, &std::path::absolute(site)?)
}

fn build(profile: Profile, target: &Path, site: &Path) -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("not in web/")?);
    let html = sh.read_file("index.html")?;
    let template = Template::parse(&html)?;
    let modules = Modules::compile(&sh, &template.packages(), profile, target)?;

    sh.remove_path(site)?;
    let (code, mut styles) = (sh.create_dir(site.join("code"))?, String::new());
    let later = sh.create_dir(site.join("later"))?;
    for asset in template.assets() {
        match asset {
            Asset::Page(package) => modules.write_page(package, &code)?,
            Asset::Helper(package) => modules.write_whole(package, &later)?,
            Asset::Script(path) => copy(&sh, path, &code)?,
            Asset::Style(path) => styles += &sh.read_file(path)?,
            Asset::Copy(path) => copy(&sh, path, site)?,
            Asset::CopyWithCode(path) => copy(&sh, path, &later)?,
        }
    }
    let needed_at_once = wasm::needed_at_once(fingerprint::files(&code)?);
    for path in sh.read_dir(&later)? {
        std::fs::rename(&path, code.join(path.strip_prefix(&later)?))?;
    }
    sh.remove_path(later)?;
    sh.write_file(site.join("styles.css"), styles)?;
    if profile == Profile::Release {
        for name in fingerprint::files(site)?.iter().filter(|name| name.ends_with(".wasm")) {
            let path = site.join(name);
            sh.write_file(&path, shrink::shrink(&sh.read_binary_file(&path)?)?)?;
        }
    }

    // A browser's cache must never pair the code of one release with that of another.
    let styles = fingerprint::rename(&site.join("styles.css"))?;
    let code = fingerprint::rename(&code)?;
    sh.write_file(site.join("index.html"), template.fill(&styles, &code, &needed_at_once))?;
    offline::stamp(site)
}

/// Copies a file or a folder into another folder.
fn copy(sh: &Shell, source: &str, folder: &Path) -> Result<()> {
    let source = sh.current_dir().join(source);
    let copy = folder.join(source.file_name().context("nothing to copy")?);
    if !source.is_dir() {
        return Ok(sh.copy_file(source, copy)?);
    }
    for name in fingerprint::files(&source)? {
        sh.write_file(copy.join(&name), sh.read_binary_file(source.join(&name))?)?;
    }
    Ok(())
}
