//! The ways in which people write a line of an answer: arrows, remarks, lists and tables.

use crate::assignment::{MEMORY, slot_number};
use regscope_formats::x86_register;
use std::collections::HashSet;

/// Of two that start alike, the longer comes first.
const ARROWS: [&str; 14] =
    [":=", "->", "=>", "→", "↦", "⇒", ":", "：", "=", "\t", " - ", " – ", " — ", " in "];
const HEADINGS: [&str; 11] = [
    "variable",
    "var",
    "name",
    "value",
    "temp",
    "temporary",
    "register",
    "reg",
    "place",
    "location",
    "colour",
];

pub(super) fn halves(entry: &str) -> Option<(&str, &str)> {
    ARROWS.iter().find_map(|arrow| entry.split_once(arrow))
}

pub(super) fn unquoted(word: &str) -> &str {
    word.trim().trim_matches(['"', '\'', '`', '“', '”', '‘', '’']).trim()
}

pub(super) fn is_place(word: &str) -> bool {
    let word = unquoted(word).trim_start_matches(['%', '$']).to_lowercase();
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_numbered = stem.len() < word.len() && ["r", "f", "xmm"].contains(&stem);
    is_numbered
        || slot_number(&word).is_some()
        || word == "slot"
        || MEMORY.contains(&&*word)
        || x86_register(&word).is_some()
}

/// A column's title, or the rule under it.
pub(super) fn is_heading(cell: &str) -> bool {
    HEADINGS.contains(&cell.to_lowercase().trim_end_matches('s'))
        || cell.trim_matches(['-', ':']).is_empty()
}

/// The cells that are filled in, if the line is a row of a table and has no arrow.
pub(super) fn cells(line: &str) -> Option<Vec<&str>> {
    let is_row = line.contains([',', ';', '|', '\t']);
    let cells = line.split([',', ';', '|', '\t']).map(unquoted).filter(|cell| !cell.is_empty());
    let cells: Vec<_> = cells.collect();
    // In `a r0, b r1` and `r1 b, c`, a space does an arrow's work.
    let is_whole = |cell: &&str| {
        let is_entry = cell.contains(' ')
            && !cell.contains(" then ")
            && !is_place(cell)
            && cell.split(' ').any(is_place);
        is_heading(cell) || halves(cell).is_none() && !cell.contains(['<', '←', '↔']) && !is_entry
    };
    (is_row && cells.iter().all(is_whole)).then_some(cells)
}

/// Without a comment, a list's bullet or number, or a remark in brackets.
pub(super) fn without_remarks(line: &str) -> Result<String, String> {
    let line = ["#", "//"].iter().fold(line, |line, mark| line.split(mark).next().unwrap_or(line));
    let words = line.split(|c: char| c.is_whitespace() && c != '\t').filter(|it| !it.is_empty());
    let line = words.collect::<Vec<_>>().join(" ");
    let unnumbered = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = unnumbered.strip_prefix(['.', ')']).filter(|rest| rest.starts_with([' ', '\t']));
    let line = without_brackets(rest.unwrap_or(&line))?.replace(", then ", " then ");
    let line = line.trim().trim_start_matches(['-', '*', '•', '{']).trim_end_matches(['}', '.']);
    Ok(line.trim().into())
}

/// What is in brackets counts if it is a `then` or an exchange's registers. Any other remark must
/// not name a place of its own, since it may have been meant to count.
fn without_brackets(line: &str) -> Result<String, String> {
    let (mut kept, mut remarks) = (String::new(), Vec::new());
    let mut rest = line;
    while let Some((before, after)) = rest.split_once(['(', '[']) {
        let Some((inside, after)) = after.split_once([')', ']']) else { break };
        kept += before.trim_end_matches(' ');
        let is_exchange =
            super::moves::is_exchange(before.split_whitespace().last().unwrap_or_default());
        if is_exchange || inside.trim_start().to_lowercase().starts_with("then ") {
            kept.extend([" ", inside.trim()]);
        } else {
            remarks.push(inside);
        }
        rest = after;
    }
    kept += rest;
    let words = |text: &str| -> Vec<_> {
        text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect()
    };
    let stated: HashSet<_> = words(&kept).into_iter().collect();
    let says_more = |remark: &&str| {
        let has_number = remark.contains(|c: char| c.is_ascii_digit());
        words(remark)
            .iter()
            .any(|it| is_place(it) && !stated.contains(it) && (it != "slot" || has_number))
    };
    match remarks.into_iter().find(says_more) {
        Some(remark) => Err(format!(
            "`({remark})` names a place: to have it count, write it as in `x: r0 then s0 at line 5`; or put a remark after `#`"
        )),
        None => Ok(kept),
    }
}
