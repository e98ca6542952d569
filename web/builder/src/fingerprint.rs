//! Names that change whenever the content does.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// The address of each file below a folder, relative to it, in order.
pub fn files(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            names.push(path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(names)
}

/// Of a file, or of the names and contents in a folder.
pub fn of(path: &Path) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    if path.is_dir() {
        for name in files(path)? {
            (&name, fs::read(path.join(&name))?).hash(&mut hasher);
        }
    } else {
        fs::read(path)?.hash(&mut hasher);
    }
    Ok(format!("{:016x}", hasher.finish()))
}

/// Puts the fingerprint in the name of a file or folder, and gives that name.
pub fn rename(path: &Path) -> Result<String> {
    let name = path.file_name().context("nothing to rename")?.to_string_lossy();
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let name = format!("{stem}-{}{extension}", of(path)?);
    fs::rename(path, path.with_file_name(&name))?;
    Ok(name)
}
