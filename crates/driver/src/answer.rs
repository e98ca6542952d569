//! Reads an allocation as a student writes it: lines such as `x: r0`, or one JSON object.

use crate::Slip;
use crate::assignment::MEMORY;
use regscope_formats::{json_fault, unfenced, unify_line_ends, x86_register};
use regscope_trace::{Location, Locations};
use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};
use std::collections::BTreeMap;
use std::fmt;

/// Of two that start alike, the longer comes first.
const ARROWS: [&str; 13] =
    [":=", "->", "=>", "→", "↦", "⇒", ":", "=", "\t", " - ", " – ", " — ", " in "];

#[derive(Default)]
pub(crate) struct Answer {
    pub locations: Locations,
    /// Where each variable is given its place, if the answer is in lines.
    pub lines: BTreeMap<String, usize>,
}

impl Answer {
    pub fn read(text: &str) -> Result<Self, Slip> {
        let text = unify_line_ends(text.into());
        let text = unfenced(&text);
        // Without quotes, braces are a set as a textbook writes it.
        if text.trim_start().starts_with('{') && text.contains('"') {
            let mut json = serde_json::Deserializer::from_str(text);
            let answer =
                json.deserialize_map(Self::default()).and_then(|it| json.end().map(|()| it));
            return answer.map_err(|error| Slip::on_line(error.line(), json_fault(&error)));
        }
        let mut answer = Self::default();
        for (number, line) in (1..).zip(text.lines()) {
            answer.read_line(number, line).map_err(|why| Slip::on_line(number, why))?;
        }
        Ok(answer)
    }

    fn read_line(&mut self, number: usize, line: &str) -> Result<(), String> {
        let line = without_remarks(line);
        line.split(';').try_for_each(|part| match by_place(part) {
            Some((place, names)) => self.read_entries(number, &format!("{names}: {place}")),
            None => self.read_entries(number, part),
        })
    }

    fn read_entries(&mut self, number: usize, entries: &str) -> Result<(), String> {
        // In `a, b: r0`, the first name waits for the place of the second.
        let mut waiting = Vec::new();
        for entry in entries.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            let Some((name, places)) = halves(entry) else {
                waiting.push(entry);
                continue;
            };
            waiting.push(name);
            for name in waiting.drain(..).map(unquoted).filter(|_| !places.trim().is_empty()) {
                self.add(name.into(), location(places)?)?;
                self.lines.insert(name.into(), number);
            }
        }
        match waiting.first() {
            Some(entry) => {
                Err(format!("expected a name and a place, as in `x: r0`, not `{entry}`"))
            }
            None => Ok(()),
        }
    }

    fn add(&mut self, name: String, location: Location) -> Result<(), String> {
        if self.locations.get(&name).is_some_and(|earlier| *earlier != location) {
            return Err(format!(
                "`{name}` is given two places; to move it, write `{name}: r0 then r1 at line 5`"
            ));
        }
        self.locations.insert(name, location);
        Ok(())
    }
}

/// Without a comment, a list's bullet or number, or anything in brackets.
fn without_remarks(line: &str) -> String {
    let line = ["#", "//"].iter().fold(line, |line, mark| line.split(mark).next().unwrap_or(line));
    let unnumbered = line.trim().trim_start_matches(|c: char| c.is_ascii_digit());
    let line =
        unnumbered.strip_prefix(['.', ')']).filter(|rest| rest.starts_with(' ')).unwrap_or(line);
    let mut parts = line.split(" (");
    let first = parts.next().unwrap_or_default().to_owned();
    let line = parts.fold(first, |line, part| line + part.split_once(')').map_or(part, |it| it.1));
    line.trim().trim_start_matches(['-', '*', '•', '{']).trim_end_matches(['}', '.']).into()
}

fn halves(entry: &str) -> Option<(&str, &str)> {
    ARROWS.iter().find_map(|arrow| entry.split_once(arrow))
}

/// `r0: a, b` or `spill a`. In `r0: r1` the first is a variable's name, as it is in ILOC.
fn by_place(text: &str) -> Option<(&str, &str)> {
    let (place, names) = halves(text).or_else(|| text.trim().split_once(' '))?;
    let names = names.trim().trim_matches(['{', '}']);
    let first_word = names.split([' ', ',']).next().unwrap_or_default();
    let is_list = halves(names).is_none() && !names.is_empty();
    (is_list && is_place(place) && !is_place(first_word)).then_some((place, names))
}

fn is_place(word: &str) -> bool {
    let word = unquoted(word).trim_start_matches('%').to_lowercase();
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_numbered = stem.len() < word.len() && ["r", "f", "s", "xmm"].contains(&stem);
    is_numbered || MEMORY.contains(&&*word) || x86_register(&word).is_some()
}

fn unquoted(word: &str) -> &str {
    word.trim().trim_matches(['"', '\'', '`', '“', '”', '‘', '’'])
}

/// `r0`, or `r0 then spill at line 5 then r1 at line 9`.
fn location(text: &str) -> Result<Location, String> {
    let mut stays = text.split(" then ");
    let first = unquoted(stays.next().unwrap_or_default()).to_owned();
    let later = stays.map(|stay| {
        let halves = stay.split_once(" at line ");
        halves
            .and_then(|(place, line)| Some((line.trim().parse().ok()?, unquoted(place).to_owned())))
            .ok_or_else(|| {
                format!("expected a place and a line, as in `r1 at line 5`, not `{stay}`")
            })
    });
    let later = later.collect::<Result<Vec<_>, _>>()?;
    Ok(match later.is_empty() {
        true => Location::Throughout(first),
        false => Location::FromLines([(0, first)].into_iter().chain(later).collect()),
    })
}

/// A map type would keep the last of two entries for one name, and say nothing.
impl<'de> Visitor<'de> for Answer {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object that gives each variable a place")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((name, location)) = map.next_entry()? {
            self.add(name, location).map_err(M::Error::custom)?;
        }
        Ok(self)
    }
}
