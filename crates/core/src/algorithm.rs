//! The allocators to choose from, and the points on which the books differ.

use crate::StorePolicy;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    #[default]
    LinearScan,
    Local,
    Poletto,
    ChaitinBriggs,
    Iterated,
    Dsatur,
    Chordal,
}

impl Algorithm {
    pub const ALL: [Self; 7] = [
        Self::LinearScan,
        Self::Local,
        Self::Poletto,
        Self::ChaitinBriggs,
        Self::Iterated,
        Self::Dsatur,
        Self::Chordal,
    ];

    /// As it is written on the command line and in a trace.
    pub fn name(self) -> &'static str {
        match self {
            Self::LinearScan => "linear-scan",
            Self::Local => "local",
            Self::Poletto => "poletto",
            Self::ChaitinBriggs => "chaitin-briggs",
            Self::Iterated => "iterated",
            Self::Dsatur => "dsatur",
            Self::Chordal => "chordal",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::LinearScan => "Linear scan",
            Self::Local => "Local",
            Self::Poletto => "Poletto–Sarkar",
            Self::ChaitinBriggs => "Chaitin–Briggs",
            Self::Iterated => "Iterated coalescing",
            Self::Dsatur => "DSATUR",
            Self::Chordal => "Chordal",
        }
    }

    pub fn store_policy(self) -> StorePolicy {
        match self {
            Self::LinearScan => StorePolicy::Cheaper,
            Self::Local => StorePolicy::AtDepartures,
            _ => StorePolicy::AtDefinitions,
        }
    }

    /// Whether it colours an interference graph.
    pub fn colours(self) -> bool {
        !matches!(self, Self::LinearScan | Self::Local | Self::Poletto)
    }
}

/// Each allocator ignores the settings of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    /// Colouring and marking: whether a copy interferes with a source that lives on.
    pub copies_interfere: bool,
    /// Colouring, except Chaitin–Briggs: prefer the colour at the other end of a move.
    pub move_biasing: bool,
    /// Local: which value gives up its register.
    pub victim: Victim,
    /// Local: keep the most used variables in registers from block to block.
    pub pin_hot: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            copies_interfere: false,
            move_biasing: true,
            victim: Victim::FurthestUse,
            pin_hot: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Victim {
    FurthestUse,
    FewestReferences,
}
