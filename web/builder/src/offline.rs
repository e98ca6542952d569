//! Tells the built page's service worker which files make up the release.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::fingerprint;

const WORKER: &str = "offline.js";
const BLANK: &str = r#"{ id: "", files: [] }"#;

pub fn stamp(site: &Path) -> Result<()> {
    let mut files = fingerprint::files(site)?;
    files.retain(|name| name != WORKER);
    let worker = fs::read_to_string(site.join(WORKER))?;
    ensure!(worker.contains(BLANK), "{WORKER} has no `{BLANK}` to fill in");
    let release = format!(r#"{{ id: "{}", files: {files:?} }}"#, fingerprint::of(site)?);
    Ok(fs::write(site.join(WORKER), worker.replace(BLANK, &release))?)
}
