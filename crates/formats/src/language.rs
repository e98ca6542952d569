//! The languages, and telling which one a file or a pasted text is in.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::lexer::{FENCE, is_blank, is_line_end};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    /// Three-address text, in any of the notations that courses use.
    #[default]
    Tac,
    Bril,
    BrilJson,
    Iloc,
    Llvm,
}

impl Language {
    pub const ALL: [Language; 5] =
        [Language::Tac, Language::Bril, Language::BrilJson, Language::Iloc, Language::Llvm];

    /// As the command line takes it.
    pub fn name(self) -> &'static str {
        ["tac", "bril", "bril-json", "iloc", "llvm"][self as usize]
    }

    /// As the page shows it.
    pub fn title(self) -> &'static str {
        ["Three-address code", "Bril", "Bril JSON", "ILOC", "LLVM IR"][self as usize]
    }

    /// The longest text that is read.
    pub fn max_bytes(self) -> usize {
        if matches!(self, Language::Llvm | Language::BrilJson) { 64 << 20 } else { 16 << 20 }
    }

    /// The usual extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        ["tac", "bril", "json", "iloc", "ll"][self as usize]
    }

    /// From a file's extension, without the dot.
    pub fn from_extension(extension: &str) -> Option<Language> {
        match extension.to_ascii_lowercase().as_str() {
            "tac" | "txt" => Some(Language::Tac),
            "bril" => Some(Language::Bril),
            "json" => Some(Language::BrilJson),
            "i" | "iloc" => Some(Language::Iloc),
            "ll" => Some(Language::Llvm),
            _ => None,
        }
    }

    /// Goes by the first line of code, so that a mistake further down cannot change the answer.
    pub fn recognise(text: &str) -> Language {
        let lines = text.split(is_line_end).map(|line| line.trim_matches(is_blank));
        lines.filter(|line| !line.is_empty()).find_map(language_of_line).unwrap_or_default()
    }
}

/// `None` for a line that several languages share.
fn language_of_line(line: &str) -> Option<Language> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    let code = line.split("//").flat_map(|code| code.split('#')).next().unwrap_or(line).trim_end();
    let is_llvm_global = starts(&["@", "$"]) && line.split_whitespace().nth(1) == Some("=");
    Some(match () {
        _ if crate::iloc::simulator_input(line).is_some() => Language::Iloc,
        _ if starts(&["#", ";", "--", FENCE]) || code.is_empty() || code == "nop" => return None,
        _ if starts(&["{"]) => Language::BrilJson,
        _ if starts(&[
            "define ",
            "declare ",
            "target triple",
            "target datalayout",
            "source_filename",
        ]) =>
        {
            Language::Llvm
        }
        _ if is_llvm_global || starts(&["%"]) && line.contains(" = type ") => Language::Llvm,
        _ if starts(&["@", "from \""]) => Language::Bril,
        _ if code.contains("=>") || code.contains('⇒') || starts(&["output "]) => Language::Iloc,
        _ => Language::Tac,
    })
}

/// A language's name or one of its extensions.
impl FromStr for Language {
    type Err = String;

    fn from_str(name: &str) -> Result<Language, String> {
        let named = Language::ALL.into_iter().find(|language| language.name() == name);
        named.or_else(|| Language::from_extension(name)).ok_or_else(|| {
            format!("the languages are {}", Language::ALL.map(Language::name).join(", "))
        })
    }
}
