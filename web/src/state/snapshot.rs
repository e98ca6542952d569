//! All that the page shows, as plain data. A link is one, and so is what a tab keeps over a reload.
//!
//! Links are printed in course notes, so every later release must read these types. Fields may be
//! added with defaults; any other change needs a new version in `scripts/share.js`. A link can come
//! from anyone, so whatever restores a field checks it first.

use regscope_core::{Algorithm, Choice};
use regscope_trace::{Method, Practice};
use serde::{Deserialize, Serialize};

use super::Program;

#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    /// With all that was typed or chosen for it.
    pub program: Program,
    pub view: String,
    /// Any past the last means the last.
    pub step: usize,
    #[serde(default)]
    pub views: Views,
}

/// Where each view stands.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Views {
    pub looks: Looks,
    /// How many lines Run has executed.
    pub executed: u64,
    pub copies: Option<Moves>,
    pub lesson: Option<LessonPage>,
    pub practice: Option<Practising>,
}

/// What changes only how a picture is drawn.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Looks {
    /// How many times Control flow is zoomed in or, if negative, out.
    pub zoom: i8,
    /// The step at which an edge of Interference was selected, and that edge.
    pub edge: Option<(usize, usize)>,
    /// The line that Compare's charts draw heavier.
    pub charted: Option<Algorithm>,
}

/// The moves in Copies, the way in which they are made, and how many instructions are done.
#[derive(Clone, Serialize, Deserialize)]
pub struct Moves {
    pub text: String,
    #[serde(with = "MethodName")]
    pub method: Method,
    pub made: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Method", rename_all = "snake_case")]
enum MethodName {
    Naive,
    Exchange,
    Scratch,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LessonPage {
    pub source: LessonSource,
    /// From zero.
    pub page: usize,
}

/// A lesson is read again wherever it is opened, so that a link cannot bring HTML of its own.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LessonSource {
    /// One of the page's own.
    File(String),
    Markdown(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Practising {
    pub progress: Practice,
    /// Those of the run that is being practised, with the student's answers among them.
    pub choices: Vec<(usize, Choice)>,
}

impl Snapshot {
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("a snapshot is plain data")
    }
}
