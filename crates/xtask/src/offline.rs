//! Tells the built page's service worker which files make up the release.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Result, ensure};

const WORKER: &str = "offline.js";
const BLANK: &str = r#"{ id: "", files: [] }"#;

pub fn stamp(dist: &Path) -> Result<()> {
    let (mut files, mut hasher) = (Vec::new(), DefaultHasher::new());
    for entry in walkdir::WalkDir::new(dist).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.strip_prefix(dist)?.to_string_lossy().replace('\\', "/");
        if path.is_file() && name != WORKER {
            (&name, fs::read(&path)?).hash(&mut hasher);
            files.push(name);
        }
    }
    let worker = fs::read_to_string(dist.join(WORKER))?;
    ensure!(worker.contains(BLANK), "{WORKER} has no `{BLANK}` to fill in");
    let release = format!(r#"{{ id: "{:x}", files: {files:?} }}"#, hasher.finish());
    Ok(fs::write(dist.join(WORKER), worker.replace(BLANK, &release))?)
}
