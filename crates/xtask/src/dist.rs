//! Packs a release: the command line with the page inside it, and the page as a static site.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use xshell::cmd;

use crate::site::{Profile, Site};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const BESIDE_THE_PROGRAM: [&str; 7] = [
    "README.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "docs",
    "public/examples",
    "public/fonts",
    "public/lessons",
];

pub struct Release {
    pub archive: PathBuf,
    /// The program's path within the archive.
    pub program: PathBuf,
}

pub fn build() -> Result<Release> {
    let site = Site::set_up()?.build(Profile::Release)?;
    let sh = crate::shell()?;
    cmd!(sh, "cargo build --locked --release --package regscope")
        .env("REGSCOPE_SITE", &site)
        .run()?;

    let (target, name) = (crate::target_folder(&sh), format!("regscope{EXE_SUFFIX}"));
    let mut contents = vec![(name.as_str(), target.join("release").join(&name))];
    contents.extend(BESIDE_THE_PROGRAM.map(|path| (path, sh.current_dir().join(path))));
    let (out, stem) = (sh.create_dir(target.join("dist"))?, format!("regscope-{VERSION}"));
    let folder = format!("{stem}-{ARCH}-{OS}");
    let archive = pack(&out, &folder, &contents)?;
    let packed_site = pack(&out, &format!("{stem}-site"), &[("", site.clone())])?;

    println!("The program:     {}", archive.display());
    println!("The static site: {}, and packed in {}", site.display(), packed_site.display());
    Ok(Release { archive, program: Path::new(&folder).join(name) })
}

/// Writes an archive that unpacks to one folder. `contents` are names in it, and their sources.
fn pack(out: &Path, folder: &str, contents: &[(&str, PathBuf)]) -> Result<PathBuf> {
    let path = out.join(format!("{folder}.tar.gz"));
    let mut archive = tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::best()));
    archive.mode(tar::HeaderMode::Deterministic);
    for (name, source) in contents {
        let name = Path::new(folder).join(name);
        match source.is_dir() {
            true => archive.append_dir_all(name, source)?,
            false => archive.append_path_with_name(source, name)?,
        }
    }
    archive.into_inner()?.finish()?;
    Ok(path)
}
