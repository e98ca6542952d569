//! Writes files so that a failure leaves what was there before.

use crate::input::Failure;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    replace(path, bytes)
        .map_err(|error| Failure(format!("error: cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays a link, and what it points at is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    if let Ok(existing) = fs::metadata(path) {
        // Renaming would pay no heed to a read-only file, and would do away with a device or pipe.
        let mut file = OpenOptions::new().write(true).open(path)?;
        if !existing.is_file() {
            return file.write_all(bytes);
        }
    }
    let mut file = atomic_write_file::AtomicWriteFile::open(target)?;
    file.write_all(bytes)?;
    file.commit()
}

/// Refuses an output that is the input, which would be lost.
pub fn keep_apart(input: &Path, output: &Path) -> Result<(), Failure> {
    match (fs::canonicalize(input), fs::canonicalize(output)) {
        (Ok(read), Ok(written)) if read == written && read.is_file() => {
            Err(Failure(format!("error: {} is the input: write to another file", output.display())))
        }
        _ => Ok(()),
    }
}
