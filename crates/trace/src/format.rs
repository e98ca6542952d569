//! The trace as it is stored: one versioned JSON document.

use crate::{BriefTrace, Given, Listing, Program};
use regscope_core::{
    Algorithm, Allocation, Choice, Decision, Event, Function, Machine, Settings, Transformation,
};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Trace {
    pub version: u32,
    pub source: Source,
    pub options: Options,
    pub machine: Machine,
    /// What the allocator was given, and how to write it.
    pub function: Function,
    pub listing: Listing,
    /// If the places are someone's answer, just what that says. The verdict is then on the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Given>,
    /// Step n is `events[n - 1]`. Step 0 is before any decision.
    #[serde(default)]
    pub events: Vec<Event>,
    pub result: Allocation,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Source {
    pub language: String,
    pub text: String,
    /// If the text is an excerpt of a large file, the line on which it starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_line: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    #[default]
    Teaching,
    #[serde(rename = "x86-64")]
    X86_64,
}

impl Target {
    /// How many integer registers the machine can be given.
    pub fn register_counts(self) -> std::ops::RangeInclusive<u8> {
        match self {
            Self::Teaching => 2..=32,
            Self::X86_64 => 4..=14,
        }
    }

    pub fn default_register_count(self) -> u8 {
        match self {
            Self::Teaching => 4,
            Self::X86_64 => 14,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Options {
    pub allocator: Algorithm,
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Settings,
    pub target: Target,
    pub regs: u8,
    /// How many of the teaching machine's registers a call clobbers, if not half of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller_saved: Option<u8>,
    pub ssa: bool,
    /// Makes the teaching machine's arithmetic overwrite its left input, as x86-64's does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub two_address: bool,
    /// What the two-address pass must do without.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub switched_off: Vec<Transformation>,
    /// Decisions made for the allocator, each with its step, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<(usize, Choice)>,
}

fn is_default(settings: &Settings) -> bool {
    *settings == Settings::default()
}

impl Options {
    pub fn has_two_address_instructions(&self) -> bool {
        self.two_address || self.target == Target::X86_64
    }

    /// How many of the teaching machine's registers a call clobbers.
    pub fn caller_saved_count(&self) -> u8 {
        self.caller_saved.unwrap_or(self.regs.div_ceil(2)).min(self.regs)
    }

    /// `None` if the machine cannot have that many.
    pub fn with_more_registers(&self, more: i8) -> Option<Self> {
        let regs = self.regs.checked_add_signed(more)?;
        self.target.register_counts().contains(&regs).then(|| Self { regs, ..self.clone() })
    }

    /// With `choice`, or else none, at `step`. Later choices go: their steps will be others.
    pub fn choosing(&self, step: usize, choice: Option<Choice>) -> Self {
        let earlier = self.choices.iter().copied().filter(|&(at, _)| at < step);
        let choices = earlier.chain(choice.map(|choice| (step, choice))).collect();
        Self { choices, ..self.clone() }
    }

    /// For another function, or another run: a choice means something only in its own.
    pub fn without_choices(&self) -> Self {
        Self { choices: Vec::new(), ..self.clone() }
    }

    #[inline]
    pub fn choice_at(&self, step: usize) -> Option<Choice> {
        let index = self.choices.binary_search_by_key(&step, |&(at, _)| at).ok()?;
        Some(self.choices[index].1)
    }
}

impl Default for Options {
    fn default() -> Self {
        let target = Target::default();
        let regs = target.default_register_count();
        Self {
            allocator: Algorithm::default(),
            settings: Settings::default(),
            target,
            regs,
            caller_saved: None,
            ssa: false,
            two_address: false,
            switched_off: Vec::new(),
            choices: Vec::new(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TraceError {
    #[error(
        "this trace has version {0}, and this regscope reads version {VERSION}: update regscope"
    )]
    Newer(u64),
    #[error("this is not a whole regscope trace: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("this trace is damaged: {0}")]
    Damaged(String),
    #[error("this trace cannot be used: {0}")]
    Unusable(String),
}

/// Tells a full trace from a brief one.
#[derive(Deserialize)]
struct Steps {
    #[serde(default)]
    events: Vec<IgnoredAny>,
}

/// The one field that every version has.
#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// A regscope trace: a whole run, or only a program and its allocation.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(title = "regscope trace"))]
#[serde(untagged)]
pub enum Stored {
    Full(Box<Trace>),
    Brief(Box<BriefTrace>),
}

impl Stored {
    /// Reads a trace. [`crate::Replay::new`] then makes sure that its parts fit together.
    pub fn from_json(json: &str) -> Result<Self, TraceError> {
        let full = serde_json::from_str::<Trace>(json);
        let version = match &full {
            Ok(trace) => trace.version.into(),
            Err(_) => serde_json::from_str::<Versioned>(json)?.version,
        };
        match full {
            _ if version > VERSION.into() => Err(TraceError::Newer(version)),
            _ if version == 0 => Err(TraceError::Damaged("there is no version 0".into())),
            Ok(trace) if !trace.events.is_empty() => Ok(Self::Full(Box::new(trace.with_edits()?))),
            Ok(Trace { version, source, options, listing, result, .. }) => {
                let (name, result) = (Some(listing.name), Some(result));
                let brief = BriefTrace { version, source, options, name, locations: None, result };
                Ok(Self::Brief(Box::new(brief)))
            }
            Err(error) => match serde_json::from_str::<Steps>(json)?.events.is_empty() {
                true => Ok(Self::Brief(serde_json::from_str(json)?)),
                false => Err(error.into()),
            },
        }
    }

    /// The JSON Schema of the stored form.
    #[cfg(feature = "schema")]
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(Self).as_value())
    }
}

impl Trace {
    /// Hands the result's edits to the steps that inserted them.
    pub(crate) fn with_edits(mut self) -> Result<Self, TraceError> {
        let steps = self.events.iter_mut().filter_map(|event| match &mut event.decision {
            Decision::Edit { edit, .. } => Some(edit),
            _ => None,
        });
        let steps: Vec<_> = steps.collect();
        let (inserted, listed) = (steps.len(), self.result.edits.len());
        if inserted != listed {
            let why = format!("its steps insert {inserted} edits, and its result has {listed}");
            return Err(TraceError::Damaged(why));
        }
        steps.into_iter().zip(&self.result.edits).for_each(|(step, edit)| *step = *edit);
        Ok(self)
    }

    /// Whether JSON text is meant as a trace, whole or not, rather than as a Bril program.
    pub fn is_trace(text: &str) -> bool {
        let first_key = text.trim_start().strip_prefix('{').map(str::trim_start);
        first_key.is_some_and(|key| {
            key.starts_with("\"version\"") || serde_json::from_str::<Versioned>(text).is_ok()
        })
    }

    pub fn program(&self) -> Program<'_> {
        Program { function: &self.function, listing: &self.listing }
    }
}
