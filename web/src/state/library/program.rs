//! A program as the student has it: its text, its options, and their own allocation.

use std::sync::Arc;

use regscope_formats::{Language, unify_line_ends};
use regscope_trace::Options;
use serde::{Deserialize, Deserializer, Serialize};

use crate::files::download;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Program {
    pub title: String,
    /// Its lines end in `\n` alone. It is shared, since it may be many megabytes.
    #[serde(serialize_with = "String::serialize", deserialize_with = "shared")]
    pub text: Arc<String>,
    /// What its file said it is, until the text is edited.
    pub language: Option<Language>,
    pub options: Options,
    pub function: Option<String>,
    /// Whether the allocator's work is hidden, and `answer` is drawn in its place.
    pub is_exercise: bool,
    /// The student's own allocation, as they typed it.
    pub answer: String,
}

fn shared<'a, D: Deserializer<'a>>(from: D) -> Result<Arc<String>, D::Error> {
    String::deserialize(from).map(Arc::new)
}

impl Program {
    pub(super) fn typed(&self) -> (&Arc<String>, &str) {
        (&self.text, &self.answer)
    }

    pub(super) fn with_plain_line_ends(self) -> Program {
        let text = unify_line_ends(Arc::unwrap_or_clone(self.text).into()).into_owned();
        Program { text: text.into(), ..self }
    }

    pub fn download(&self) {
        let stem = self.title.split('.').next().unwrap_or_default();
        download(&format!("{stem}.{}", self.language().extension()), &self.text.as_str().into());
        if !self.answer.is_empty() {
            download(&format!("{stem}-answer.txt"), &self.answer.as_str().into());
        }
    }

    pub fn language(&self) -> Language {
        self.language.unwrap_or_else(|| Language::recognise(&self.text))
    }
}
