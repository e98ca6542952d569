//! First inputs: whole files, the fenced blocks of Markdown, and the strings in tests.

use crate::allocators::{any_options, with_choices};
use crate::{Target, notes};
use fastrand::Rng;
use regscope_driver::Unit;
use regscope_formats::Language;
use regscope_trace::Trace;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Larger inputs run too slowly to be worth changing.
const MOST_BYTES: usize = 16 << 10;

impl Target {
    pub fn seeds(self, folders: &[PathBuf]) -> Vec<String> {
        let files = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name());
        let texts = files.flatten().flat_map(|file| texts(file.path()));
        let seeds: Vec<_> = match self {
            Self::Reader(language) => texts.filter(|text| is_in(language, text)).collect(),
            Self::Trace => (0..).zip(texts).filter_map(|(seed, text)| trace(text, seed)).collect(),
            Self::Notes => texts.filter(|it| notes::is_one(it)).chain(notes::seeds()).collect(),
            Self::Allocators => (0..8).map(|seed| seed.to_string()).collect(),
        };
        seeds.into_iter().filter(|seed| seed.len() <= MOST_BYTES).collect()
    }
}

fn texts(file: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("rs") if file.iter().any(|part| part == "tests") => strings(&text),
        Some("md") => {
            let blocks = text.split("```").skip(1).step_by(2);
            let blocks = blocks.filter_map(|block| Some(block.split_once('\n')?.1.to_owned()));
            blocks.chain([text.clone()]).collect()
        }
        Some(extension) if Language::from_extension(extension).is_some() => vec![text],
        _ => Vec::new(),
    }
}

/// Most of the string literals in Rust source. A wrong one does no harm.
fn strings(source: &str) -> Vec<String> {
    let mut found = Vec::new();
    for part in source.split("\"#") {
        let (code, raw) = part.split_once("r#\"").unwrap_or((part, ""));
        let code = code.replace("'\"'", "").replace("\\\n", "").replace("\\n", "\n");
        found.extend(code.replace("\\\"", "\0").split('"').skip(1).step_by(2).map(String::from));
        found.push(raw.into());
    }
    found.into_iter().filter(|text| text.len() > 5).map(|text| text.replace('\0', "\"")).collect()
}

fn is_in(language: Language, text: &str) -> bool {
    let is_prose = text.starts_with("# ") && text.contains("```");
    Language::recognise(text) == language && !Trace::is_trace(text) && !is_prose
}

/// The text if it is a trace, and its trace if it is a program.
fn trace(text: String, seed: u64) -> Option<String> {
    if Trace::is_trace(&text) {
        return Some(text);
    }
    let unit = Unit::read(&text, Language::recognise(&text)).ok()?;
    let (function, random) = (unit.function(None).ok()?, &mut Rng::with_seed(seed));
    let is_wanted = (6..40).contains(&unit.module.functions[function].instruction_count());
    let options = is_wanted.then(|| any_options(random))?;
    let mut trace = with_choices(&unit, function, &options, random)?.trace().clone();
    if random.u8(..6) == 0 {
        trace.events.clear();
    }
    Some(trace.to_json())
}
