//! The smallest trace: a program, and where someone else's allocator or a student put its values.

use crate::{Options, Source};
use regscope_core::Allocation;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A trace with no steps. It has `locations` or a `result`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(transform = has_no_events))]
pub struct BriefTrace {
    pub version: u32,
    pub source: Source,
    #[serde(default)]
    pub options: Options,
    /// The function, if it is not `main` or the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Where each variable lives, by its name. The moves are worked out from these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locations: Option<Locations>,
    /// The place of each operand, and every inserted move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Allocation>,
}

pub type Locations = BTreeMap<String, Location>;

/// A place is a register's name, a slot such as `s0`, or `spill` for any slot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a place such as \"r0\", or a list of [line, place]")]
pub enum Location {
    Throughout(String),
    /// Each place holds from a line of the source on, until the next.
    FromLines(Vec<(u32, String)>),
}

impl Location {
    /// Each place, with the line from which it holds.
    pub fn places(&self) -> impl Iterator<Item = (u32, &str)> {
        let (only, listed) = match self {
            Self::Throughout(place) => (Some((0, place.as_str())), &[][..]),
            Self::FromLines(places) => (None, &places[..]),
        };
        only.into_iter().chain(listed.iter().map(|(line, place)| (*line, place.as_str())))
    }

    pub fn on_line(&self, line: u32) -> Option<&str> {
        match self {
            Self::Throughout(place) => Some(place),
            Self::FromLines(places) => {
                let later = places.partition_point(|&(from, _)| from <= line);
                places.get(later.saturating_sub(1)).map(|(_, place)| place.as_str())
            }
        }
    }
}

/// Without this, a full trace with damaged events would pass for a brief one.
#[cfg(feature = "schema")]
fn has_no_events(schema: &mut schemars::Schema) {
    use serde_json::json;
    schema.insert(
        "not".into(),
        json!({"required": ["events"], "properties": {"events": {"minItems": 1}}}),
    );
    schema.insert("oneOf".into(), json!([{"required": ["locations"]}, {"required": ["result"]}]));
}
