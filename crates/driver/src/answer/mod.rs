//! Reads an allocation as a student writes it: lines such as `x: r0`, or one JSON object.
//!
//! All that could change the verdict either counts or is refused with its line.

mod moves;
mod words;

pub(crate) use moves::WrittenMove;

use crate::Slip;
use crate::assignment::{MOST_PLACES, too_many_places};
use regscope_formats::{json_fault, unfenced, unify_line_ends};
use regscope_trace::{Location, Locations};
use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use words::{cells, halves, is_heading, is_place, unquoted, without_remarks};

#[derive(Default)]
pub(crate) struct Answer {
    pub locations: Locations,
    /// Where each variable is given its place, if the answer is in lines.
    pub lines: BTreeMap<String, usize>,
    pub moves: Vec<WrittenMove>,
}

struct Reader<'a> {
    /// The program's, which may look like places.
    variables: HashSet<&'a str>,
    answer: Answer,
    places_left: usize,
}

impl Answer {
    pub fn read(text: &str, variables: HashSet<&str>) -> Result<Self, Slip> {
        let text = unify_line_ends(text.into());
        let text = unfenced(&text);
        let mut reader = Reader { variables, answer: Self::default(), places_left: MOST_PLACES };
        // Without quotes, braces are a set as a textbook writes it.
        if text.trim_start().starts_with('{') && text.contains('"') {
            let mut json = serde_json::Deserializer::from_str(text);
            let answer = json.deserialize_map(reader).and_then(|it| json.end().map(|()| it));
            return answer.map_err(|error| Slip::on_line(error.line(), json_fault(&error)));
        }
        for (number, line) in (1..).zip(text.lines()) {
            reader.read_line(number, line).map_err(|why| Slip::on_line(number, why))?;
        }
        Ok(reader.answer)
    }

    /// A fault in what is said of `name`.
    pub fn slip(&self, name: &str, message: String) -> Slip {
        Slip::on_line(self.lines.get(name).copied(), message)
    }
}

impl Reader<'_> {
    fn is_variable(&self, word: &str) -> bool {
        self.variables.contains(unquoted(word))
    }

    /// Whether the text starts with a place, and not with a variable that is named like one.
    fn starts_with_place(&self, text: &str) -> bool {
        let word = text.trim().split([' ', ',']).next().unwrap_or_default();
        is_place(word) && !self.is_variable(word)
    }

    fn read_line(&mut self, number: usize, line: &str) -> Result<(), String> {
        let line = without_remarks(line)?;
        if let Some(cells) = cells(&line) {
            return self.read_row(number, &cells);
        }
        for part in line.split(';') {
            if let Some(moves) = self.moves_in(part) {
                self.answer.moves.extend(moves.into_iter().map(|it| it.on_line(number)));
            } else if let Some((place, names)) = self.by_place(part) {
                self.give(number, names.split(','), place)?;
            } else {
                self.read_entries(number, part)?;
            }
        }
        Ok(())
    }

    /// A row of a table or a spreadsheet.
    fn read_row(&mut self, number: usize, cells: &[&str]) -> Result<(), String> {
        match *cells {
            _ if cells.iter().all(|cell| is_heading(cell) && !self.is_variable(cell)) => Ok(()),
            [place, ref names @ ..] if self.starts_with_place(place) && !names.is_empty() => {
                self.give(number, names.iter().copied(), place)
            }
            [ref names @ .., place] if !names.is_empty() && is_place(place) => {
                self.give(number, names.iter().copied(), place)
            }
            [name, place] if !self.is_variable(place) => self.give(number, [name], place),
            // A row whose place is not filled in yet.
            [name] if self.is_variable(name) => Ok(()),
            _ => Err(expected_entry(&cells.join(", "))),
        }
    }

    /// `r0: a, b` or `spill a`. In `r0: r1` the first is a variable's name, as it is in ILOC.
    fn by_place<'t>(&self, text: &'t str) -> Option<(&'t str, &'t str)> {
        let (place, names) = halves(text).or_else(|| text.trim().split_once(' '))?;
        let names = names.trim().trim_matches(['{', '}']);
        let first_word = names.split([' ', ',']).next().unwrap_or_default();
        let are_names =
            !is_place(first_word) || self.is_variable(first_word) && !self.is_variable(place);
        let is_list = halves(names).is_none() && !names.is_empty();
        (is_list && is_place(place) && are_names && !self.is_entry_of(place, first_word))
            .then_some((place, names))
    }

    /// Whether a variable that is named like a place is being given one, though a wrong one.
    fn is_entry_of(&self, name: &str, word: &str) -> bool {
        self.is_variable(name) && !self.is_variable(word)
    }

    fn read_entries(&mut self, number: usize, entries: &str) -> Result<(), String> {
        // In `a, b: r0`, the first name waits for the place of the second.
        let mut waiting = Vec::new();
        for entry in entries.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            let spaced =
                || entry.split_once(' ').filter(|(_, place)| self.starts_with_place(place));
            match halves(entry).or_else(spaced) {
                Some((name, places)) => {
                    self.give(number, waiting.drain(..).chain([name]), places)?
                }
                None => waiting.push(entry),
            }
        }
        waiting.first().map_or(Ok(()), |entry| Err(expected_entry(entry)))
    }

    fn give<'t>(
        &mut self,
        number: usize,
        names: impl IntoIterator<Item = &'t str>,
        places: &str,
    ) -> Result<(), String> {
        if places.trim().is_empty() {
            return Ok(());
        }
        let location = location(places)?;
        for name in names.into_iter().map(unquoted).filter(|name| !name.is_empty()) {
            self.add(name.into(), &location)?;
            self.answer.lines.insert(name.into(), number);
        }
        Ok(())
    }

    fn add(&mut self, name: String, location: &Location) -> Result<(), String> {
        let places = location.places().count();
        self.places_left = self.places_left.checked_sub(places).ok_or_else(too_many_places)?;
        if self.answer.locations.get(&name).is_some_and(|earlier| earlier != location) {
            return Err(format!(
                "`{name}` is given two places; to move it, write `{name}: r0 then r1 at line 5`"
            ));
        }
        self.answer.locations.insert(name, location.clone());
        Ok(())
    }
}

fn expected_entry(found: &str) -> String {
    format!("expected a name and a place, as in `x: r0`, not `{found}`")
}

/// `r0`, or `r0 then spill at line 5 then r1 at line 9`.
fn location(text: &str) -> Result<Location, String> {
    let text = unquoted(text).to_lowercase();
    let mut stays = text.split(" then ");
    let first = unquoted(stays.next().unwrap_or_default()).to_owned();
    let later = stays.map(|stay| {
        let joints = [" at line ", " from line ", " on line ", " before line "];
        (joints.iter().find_map(|joint| stay.split_once(joint)))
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
impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Answer;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object that gives each variable a place")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Answer, M::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if name != "moves" || self.is_variable(&name) {
                self.add(name, &map.next_value()?).map_err(M::Error::custom)?;
                continue;
            }
            for text in map.next_value::<Vec<String>>()? {
                let expected =
                    || M::Error::custom(format!("expected a move, as in `r0 = r1`, not `{text}`"));
                self.answer.moves.extend(self.moves_in(&text).ok_or_else(expected)?);
            }
        }
        Ok(self.answer)
    }
}
