//! Changes whole words, lines and JSON values, so that many inputs get past the syntax.

use crate::one_of;
use fastrand::Rng;
use serde_json::Value;
use std::collections::BTreeSet;

const EDGES: &str = "0 1 2 3 7 8 31 32 33 63 64 65 127 128 255 256 65535 65536 1000000 268435456 \
    2147483647 2147483648 4294967294 4294967295 4294967296 9223372036854775807 \
    9223372036854775808 18446744073709551615 18446744073709551616 -1 -128 -2147483648 \
    -9223372036854775808 0.5 1e308";

/// Borrows its words and lines from the seeds.
pub struct Mutator {
    words: Vec<String>,
    lines: Vec<String>,
    edges: Vec<&'static str>,
}

impl Mutator {
    pub fn new(seeds: &[String]) -> Self {
        let distinct = |parts: BTreeSet<&str>| parts.into_iter().map(String::from).collect();
        let lines = seeds.iter().flat_map(|seed| seed.split_inclusive('\n'));
        Self {
            words: distinct(seeds.iter().flat_map(|seed| words(seed)).chain([" "]).collect()),
            lines: distinct(lines.chain(["\n"]).collect()),
            edges: EDGES.split(' ').collect(),
        }
    }

    /// `None` leaves the input to libFuzzer, which changes bytes.
    pub fn mutate(&self, input: &[u8], seed: u64) -> Option<String> {
        let random = &mut Rng::with_seed(seed);
        let text = std::str::from_utf8(input).ok().filter(|text| !text.is_empty())?;
        Some(match (random.u8(..8), serde_json::from_str::<Value>(text)) {
            (0, _) => return None,
            (2.., Ok(mut json)) => {
                self.change_json(&mut json, random);
                json.to_string()
            }
            (..5, _) => self.change_word(text, random),
            _ => rearrange(text.split_inclusive('\n').collect(), &self.lines, random),
        })
    }

    fn change_word(&self, text: &str, random: &mut Rng) -> String {
        let mut words = words(text);
        if random.u8(..3) == 0 {
            return rearrange(words, &self.words, random);
        }
        let index = random.usize(..words.len());
        let old = kind(words[index]);
        let mut candidates = (0..20).map(|_| match random.u8(..3) {
            0 => one_of(&words, random),
            1 => one_of(&self.edges, random),
            _ => &self.words[random.usize(..self.words.len())],
        });
        let new = candidates.find(|new| kind(new.trim_start_matches('-')) == old);
        words[index] = new.unwrap_or_default();
        words.concat()
    }

    fn change_json(&self, json: &mut Value, random: &mut Rng) {
        let mut paths = Vec::new();
        add_paths(json, String::new(), &mut paths);
        let path = &paths[random.usize(..paths.len())];
        // A value from another place of the same kind is likely to have the right type.
        let general = |path: &str| path.replace(|c: char| c.is_ascii_digit(), "");
        let mut others = (0..40).map(|_| &paths[random.usize(..paths.len())]);
        let cousin = others.find(|other| *other != path && general(other) == general(path));
        let cousin = cousin.and_then(|other| json.pointer(other)).cloned();
        let part = json.pointer_mut(path).expect("the path was found in it");
        match (part, cousin.filter(|_| random.bool())) {
            (part, Some(cousin)) => *part = cousin,
            (Value::Bool(flag), _) => *flag ^= true,
            (Value::String(text), _) if !text.is_empty() => *text = self.change_word(text, random),
            (Value::Array(items), _) if !items.is_empty() => shuffle(items, random),
            (Value::Object(fields), _) => fields.retain(|_, _| random.u8(..4) > 0),
            (part, _) => match part.as_i64().filter(|_| random.bool()) {
                Some(number) => *part = number.wrapping_add(random.i64(-4..=4)).into(),
                None => *part = one_of(&self.edges, random).parse().expect("it is a number"),
            },
        }
    }
}

#[derive(PartialEq)]
enum Kind {
    Name,
    Number,
    Other,
}

fn kind(word: &str) -> Kind {
    match word.chars().next() {
        Some('0'..='9') => Kind::Number,
        Some(first) if first.is_alphabetic() || first == '_' => Kind::Name,
        _ => Kind::Other,
    }
}

/// Names, numbers and single signs, which together are the text.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        let (word, rest) = text.split_at(end.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

fn rearrange<'a>(mut parts: Vec<&'a str>, others: &'a [String], random: &mut Rng) -> String {
    match random.u8(..3) {
        0 => parts.insert(random.usize(..=parts.len()), &others[random.usize(..others.len())]),
        _ => shuffle(&mut parts, random),
    }
    parts.concat()
}

/// Removes, repeats or exchanges some of the items, of which there must be one.
fn shuffle<T: Clone>(items: &mut Vec<T>, random: &mut Rng) {
    let (one, other) = (random.usize(..items.len()), random.usize(..items.len()));
    match random.u8(..8) {
        0 => drop(items.drain(one.min(other)..=one.max(other))),
        1 | 2 => drop(items.remove(one)),
        3..6 => items.insert(one, items[other].clone()),
        _ => items.swap(one, other),
    }
}

fn add_paths(json: &Value, path: String, paths: &mut Vec<String>) {
    for (key, field) in json.as_object().into_iter().flatten() {
        let key = key.replace('~', "~0").replace('/', "~1");
        add_paths(field, format!("{path}/{key}"), paths);
    }
    for (index, item) in json.as_array().into_iter().flatten().enumerate() {
        add_paths(item, format!("{path}/{index}"), paths);
    }
    paths.push(path);
}
