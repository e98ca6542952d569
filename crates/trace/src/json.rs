//! Writes and reads a trace's JSON a step at a time, so that the page can take input in between.

use crate::{Listing, Source, Stored, Trace, TraceError, VERSION};
use regscope_core::{ColouringStep, Decision, Event, Interference};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use std::iter::{once, once_with, repeat};

/// In bytes. A trace keeps a source up to this size whole, so that it can be edited and run again.
const LARGEST_WHOLE_SOURCE: usize = 64 << 10;

/// A graph's edges, of which there may be millions, are written this many at a time.
const EDGES_IN_A_PART: usize = 1000;

fn json(part: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(part).expect("a trace has only text, numbers and lists")
}

impl Trace {
    pub fn to_json(&self) -> String {
        self.json_parts().collect()
    }

    /// What comes before the steps, each step, and what follows them.
    pub fn json_parts(&self) -> impl Iterator<Item = String> {
        let Self { version, source, options, machine, function, listing, given, events, result } =
            self;
        let before = once_with(move || {
            let excerpt = self.excerpt();
            let (source, listing) = excerpt.as_ref().map_or((source, listing), |it| (&it.0, &it.1));
            let [source, options, machine, function, listing] =
                [json(source), json(options), json(machine), json(function), json(listing)];
            let given =
                given.as_ref().map_or(String::new(), |it| format!(r#""given":{},"#, json(it)));
            format!(
                r#"{{"version":{version},"source":{source},"options":{options},"machine":{machine},"function":{function},"listing":{listing},{given}"events":["#
            )
        });
        let steps =
            commas().zip(events).flat_map(|(comma, it)| once(comma.into()).chain(parts_of(it)));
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

fn commas() -> impl Iterator<Item = &'static str> {
    once("").chain(repeat(","))
}

fn parts_of(event: &Event) -> impl Iterator<Item = String> {
    let (mut before, mut edges) = (None, &[][..]);
    let last = match &event.decision {
        Decision::Colouring(step)
            if let ColouringStep::Build { round, nodes, edges: all, moves } = &**step =>
        {
            let (nodes, moves) = (nodes.clone(), moves.clone());
            let build = ColouringStep::Build { round: *round, nodes, edges: Vec::new(), moves };
            let (decision, changes) = (Decision::Colouring(Box::new(build)), event.changes.clone());
            let mut bare = json(&Event { decision, changes });
            let rest = edges_of(&bare).expect("a graph has edges").len();
            let last = bare.split_off(bare.len() - rest);
            (before, edges) = (Some(bare), all);
            last
        }
        _ => json(event),
    };
    let chunks = commas().zip(edges.chunks(EDGES_IN_A_PART)).map(|(comma, chunk)| {
        let list = json(chunk);
        [comma, &list[1..list.len() - 1]].concat()
    });
    before.into_iter().chain(chunks).chain([last])
}

/// Gives what [`Stored::from_json`] gives. It reads the steps, which are most of a trace, one by one.
pub struct TraceReader<'a> {
    steps: List<'a, Event>,
    /// While the step that is being read is a graph.
    edges: Option<List<'a, Interference>>,
}

/// A list within `json`, and what has been read of it.
struct List<'a, T> {
    json: &'a str,
    /// Where its first item starts.
    start: usize,
    unread: &'a str,
    items: Vec<T>,
}

impl<'a, T: Deserialize<'a>> List<'a, T> {
    fn new(json: &'a str, unread: &'a str) -> Self {
        Self { json, start: json.len() - unread.len(), unread, items: Vec::new() }
    }

    fn next_item(&self) -> Option<&'a str> {
        if self.items.is_empty() { Some(self.unread) } else { after(',', self.unread) }
    }

    fn read_item(&mut self) -> Option<()> {
        let (item, unread) = first_value(self.next_item()?)?;
        self.take(item, unread);
        Some(())
    }

    fn take(&mut self, item: T, unread: &'a str) {
        self.items.push(item);
        self.unread = unread;
    }

    /// The text with the list emptied, if all of the list is read.
    fn remainder(&self) -> Option<String> {
        after(']', self.unread).map(|_| [&self.json[..self.start], self.unread].concat())
    }
}

impl<'a> TraceReader<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { steps: List::new(json, list_named("events", json).unwrap_or_default()), edges: None }
    }

    /// Reads a step, or an edge. Gives `false` when no more can be read.
    pub fn step(&mut self) -> bool {
        let Some(next) = self.steps.next_item() else { return false };
        self.edges = self.edges.take().or_else(|| Some(List::new(next, edges_of(next)?)));
        let read = match &mut self.edges {
            Some(edges) => edges.read_item().or_else(|| self.finish_graph()),
            None => self.steps.read_item(),
        };
        read.is_some()
    }

    fn finish_graph(&mut self) -> Option<()> {
        let read = self.edges.take()?;
        let remainder = read.remainder()?;
        let (mut event, unread) = first_value::<Event>(&remainder)?;
        let Decision::Colouring(step) = &mut event.decision else { return None };
        let ColouringStep::Build { edges, .. } = &mut **step else { return None };
        *edges = read.items;
        self.steps.take(event, &read.json[read.json.len() - unread.len()..]);
        Some(())
    }

    /// How many bytes are read.
    pub fn position(&self) -> usize {
        self.steps.json.len() - self.edges.as_ref().map_or(self.steps.unread, |it| it.unread).len()
    }

    pub fn finish(mut self) -> Result<Stored, TraceError> {
        while self.step() {}
        let remainder = self.steps.remainder().filter(|_| !self.steps.items.is_empty());
        match remainder.map(|json| serde_json::from_str(&json)) {
            Some(Ok(rest @ Trace { version: VERSION, .. })) => {
                Ok(Stored::Full(Box::new(Trace { events: self.steps.items, ..rest }.with_edits()?)))
            }
            // A brief trace has no steps, and a fault is told by its line in the whole text.
            _ => Stored::from_json(self.steps.json),
        }
    }
}

/// What follows the bracket before the edges, if `event` starts with a step that builds a graph.
fn edges_of(event: &str) -> Option<&str> {
    let inside = |json, key| {
        let (found, colon) = first_value::<&str>(after('{', json)?)?;
        after(':', colon).filter(|_| found == key)
    };
    list_named("edges", inside(inside(event, "colouring")?, "build")?)
}

/// What follows the bracket that opens a field of the object that `json` starts with.
fn list_named<'a>(name: &str, json: &'a str) -> Option<&'a str> {
    let mut rest = after('{', json)?;
    loop {
        let (key, colon) = first_value::<String>(rest)?;
        let value = after(':', colon)?;
        if key == name {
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
