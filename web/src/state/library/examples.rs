//! The programs in `public/examples`, compiled in so that the first picture needs no request.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use regscope_trace::Options;
use serde::Deserialize;

use super::{Program, storage};

/// Followed by its file's name, holds an example with the student's choices and inputs.
const WORKED_ON: &str = "regscope.example.";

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
    pub(super) fn named(file: &str) -> Option<&'static Example> {
        EXAMPLES.iter().find(|example| example.file == file)
    }

    /// With what the student chose and typed for it, unless a release has changed its text since.
    pub(super) fn as_left(&self) -> Program {
        let original = self.program();
        let stored = storage::read(&self.key()).and_then(|it| serde_json::from_str(&it).ok());
        stored.filter(|it: &Program| it.text == original.text).unwrap_or(original)
    }

    pub fn is_worked_on(&self) -> bool {
        self.as_left() != self.program()
    }

    /// Other options are kept only for the sake of choices: the example's idea needs its own.
    pub(super) fn keep(&self, program: Program) {
        let (original, Program { options, inputs, .. }) = (self.program(), program);
        let options = if options.choices.is_empty() { self.options.clone() } else { options };
        match (Program { options, inputs, ..original.clone() }) {
            kept if kept == original => storage::remove(&self.key()),
            kept => _ = storage::write(&self.key(), &kept.json()),
        }
    }

    fn key(&self) -> String {
        format!("{WORKED_ON}{}", self.file)
    }

    pub(super) fn program(&self) -> Program {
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
