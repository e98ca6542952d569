//! The programs in `public/examples`, compiled in so that the first picture needs no request.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use regscope_trace::Options;
use serde::Deserialize;

use super::Program;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/../public/examples");

/// The page opens on the first.
pub static EXAMPLES: LazyLock<Vec<Example>> =
    LazyLock::new(|| serde_json::from_str(read("index.json")).expect("the index is tested"));

#[derive(Deserialize)]
pub struct Example {
    pub file: String,
    pub title: String,
    pub idea: String,
    options: Options,
}

impl Example {
    pub fn program(&self) -> Program {
        Program {
            title: self.title.clone(),
            text: read(&self.file).to_owned().into(),
            options: self.options.clone(),
            ..Program::default()
        }
    }
}

fn read(file: &str) -> &'static str {
    FOLDER.get_file(file).and_then(|file| file.contents_utf8()).expect("the index is tested")
}
