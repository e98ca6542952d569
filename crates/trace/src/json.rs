//! Writes and reads a trace's JSON a step at a time, so that the page can take input in between.

use crate::{Listing, Source, Stored, Trace, TraceError, VERSION};
use regscope_core::Event;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use std::iter::{once, once_with};

/// In bytes. A trace keeps a source up to this size whole, so that it can be edited and run again.
const LARGEST_WHOLE_SOURCE: usize = 64 << 10;

fn json(part: &impl Serialize) -> String {
    serde_json::to_string(part).expect("a trace has only text, numbers and lists")
}

impl Trace {
    pub fn to_json(&self) -> String {
        self.json_parts().collect()
    }

    /// What comes before the steps, each step, and what follows them.
    pub fn json_parts(&self) -> impl Iterator<Item = String> {
        let Self { version, source, options, machine, function, listing, events, result } = self;
        let before = once_with(move || {
            let excerpt = self.excerpt();
            let (source, listing) = excerpt.as_ref().map_or((source, listing), |it| (&it.0, &it.1));
            let [source, options, machine, function, listing] =
                [json(source), json(options), json(machine), json(function), json(listing)];
            format!(
                r#"{{"version":{version},"source":{source},"options":{options},"machine":{machine},"function":{function},"listing":{listing},"events":["#
            )
        });
        let commas = once("").chain(std::iter::repeat(","));
        let steps = commas.zip(events).map(|(comma, event)| comma.to_owned() + &json(event));
        before.chain(steps).chain(once_with(move || format!("],\"result\":{}}}\n", json(result))))
    }

    /// Only the function's lines of the source, if the rest would outweigh them.
    fn excerpt(&self) -> Option<(Source, Listing)> {
        let Source { language, text, first_line } = &self.source;
        let spans =
            || self.listing.insts.iter().map(|line| line.span).filter(|&span| span != [0, 0]);
        let (start, end) = (spans().map(|span| span[0]).min()?, spans().map(|span| span[1]).max()?);
        let start = text.get(..start as usize)?.rfind('\n').map_or(0, |at| at + 1);
        let end =
            text.get(end as usize..)?.find('\n').map_or(text.len(), |at| end as usize + at + 1);
        if text.len() <= LARGEST_WHOLE_SOURCE.max(2 * (end - start)) {
            return None;
        }
        let skipped = text[..start].matches('\n').count() as u32;
        let first_line = Some(first_line.unwrap_or(1).saturating_add(skipped));
        let mut listing = self.listing.clone();
        for line in listing.insts.iter_mut() {
            line.span = line.span.map(|byte| byte.saturating_sub(start as u32));
        }
        let source =
            Source { language: language.clone(), text: text[start..end].into(), first_line };
        Some((source, listing))
    }
}

/// Gives what [`Stored::from_json`] gives. It reads the steps, which are most of a trace, one by one.
pub struct TraceReader<'a> {
    json: &'a str,
    /// What follows the bracket that opens the steps, if there is one.
    steps: &'a str,
    unread: &'a str,
    events: Vec<Event>,
}

impl<'a> TraceReader<'a> {
    pub fn new(json: &'a str) -> Self {
        let steps = steps_of(json).unwrap_or_default();
        Self { json, steps, unread: steps, events: Vec::new() }
    }

    /// Gives `false` when no further step can be read.
    pub fn step(&mut self) -> bool {
        let next = if self.events.is_empty() { Some(self.unread) } else { after(',', self.unread) };
        let Some((event, unread)) = next.and_then(first_value) else { return false };
        self.events.push(event);
        self.unread = unread;
        true
    }

    /// How many bytes are read.
    pub fn position(&self) -> usize {
        self.json.len() - self.unread.len()
    }

    pub fn finish(mut self) -> Result<Stored, TraceError> {
        while self.step() {}
        let before = &self.json[..self.json.len() - self.steps.len()];
        let has_steps = !self.events.is_empty() && after(']', self.unread).is_some();
        match has_steps.then(|| serde_json::from_str(&[before, self.unread].concat())) {
            Some(Ok(rest @ Trace { version: VERSION, .. })) => {
                Ok(Stored::Full(Box::new(Trace { events: self.events, ..rest }.with_edits()?)))
            }
            // A brief trace has no steps, and a fault is told by its line in the whole text.
            _ => Stored::from_json(self.json),
        }
    }
}

fn steps_of(json: &str) -> Option<&str> {
    let mut rest = after('{', json)?;
    loop {
        let (key, colon) = first_value::<String>(rest)?;
        let value = after(':', colon)?;
        if key == "events" {
            return after('[', value);
        }
        rest = after(',', first_value::<IgnoredAny>(value)?.1)?;
    }
}

fn after(symbol: char, json: &str) -> Option<&str> {
    json.trim_start_matches([' ', '\t', '\n', '\r']).strip_prefix(symbol)
}

/// The value that `json` starts with, and what follows it.
fn first_value<'a, T: Deserialize<'a>>(json: &'a str) -> Option<(T, &'a str)> {
    let mut values = serde_json::Deserializer::from_str(json).into_iter();
    Some((values.next()?.ok()?, &json[values.byte_offset()..]))
}
