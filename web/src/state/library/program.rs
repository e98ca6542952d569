//! A program as the student has it: its text, its options, and their own allocation.

use std::collections::BTreeMap;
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
    /// If someone else set it as an exercise, in a link or a lesson, the options that they gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_with: Option<Options>,
    pub inputs: Inputs,
    /// An opened trace that no allocator would make again. It is shown until the program changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
}

/// What was typed or chosen for a program in Run and Compare. Anything missing is the usual.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inputs {
    /// By the name of the function.
    pub run_arguments: BTreeMap<String, String>,
    pub compare_arguments: Option<String>,
    /// The options of Compare's right side.
    pub rival: Option<Options>,
}

fn shared<'a, D: Deserializer<'a>>(from: D) -> Result<Arc<String>, D::Error> {
    String::deserialize(from).map(Arc::new)
}

impl Program {
    pub(super) fn typed(&self) -> (&Arc<String>, &str) {
        (&self.text, &self.answer)
    }

    pub(super) fn is_blank(&self) -> bool {
        self.text.trim().is_empty() && self.answer.trim().is_empty()
    }

    /// Whether this holds an answer that was typed for `exercise`.
    pub(super) fn answers(&self, exercise: &Program) -> bool {
        !self.answer.is_empty()
            && (&self.text, &self.function) == (&exercise.text, &exercise.function)
            && self.set_with == exercise.set_with
    }

    /// Makes on `stored` the changes that led from `seen` to this. Gives nothing if that would
    /// replace what another tab has typed since.
    pub(super) fn merged(&self, seen: &Program, stored: &Program) -> Option<Program> {
        // Options and choices mean something only with their text, so those stay together.
        let body = |it: &Program| Program {
            title: String::new(),
            inputs: Inputs::default(),
            ..it.clone()
        };
        let newer = |is_changed: bool| if is_changed { self } else { stored };
        let is_changed = body(self) != body(seen);
        (!is_changed || stored.typed() == seen.typed()).then(|| Program {
            title: newer(self.title != seen.title).title.clone(),
            inputs: newer(self.inputs != seen.inputs).inputs.clone(),
            ..newer(is_changed).clone()
        })
    }

    pub(super) fn with_plain_line_ends(self) -> Program {
        let text = unify_line_ends(Arc::unwrap_or_clone(self.text).into()).into_owned();
        Program { text: text.into(), ..self }
    }

    pub(super) fn json(&self) -> String {
        serde_json::to_string(self).expect("a program is plain data")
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
