//! Reads an allocation as a student writes it: lines such as `x: r0`, or one JSON object.

use crate::Slip;
use regscope_formats::{json_fault, unfenced, unify_line_ends};
use regscope_trace::{Location, Locations};
use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};
use std::collections::BTreeMap;
use std::fmt;

/// Of two that start alike, the longer comes first.
const ARROWS: [&str; 9] = [":=", "->", "=>", "→", "↦", "⇒", ":", "=", "\t"];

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
        let line =
            ["#", "//"].iter().fold(line, |line, mark| line.split(mark).next().unwrap_or(line));
        let line =
            line.trim().trim_start_matches(['-', '*', '•', '{']).trim_end_matches(['}', '.']);
        // In `a, b: r0`, the first name waits for the place of the second.
        let mut waiting = Vec::new();
        for entry in line.split([',', ';']).map(str::trim).filter(|entry| !entry.is_empty()) {
            let halves = ARROWS.iter().find_map(|arrow| entry.split_once(arrow));
            let Some((name, places)) = halves.or_else(|| entry.split_once(" in ")) else {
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
