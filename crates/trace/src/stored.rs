//! The short forms in which a listing is written to a file.

use crate::{Line, ValueText};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a value's name, or [name, constant]")]
pub(crate) enum StoredValueText {
    Name(String),
    /// A name, and how the constant's content is written.
    Constant(String, String),
}

impl From<ValueText> for StoredValueText {
    fn from(ValueText { name, constant }: ValueText) -> Self {
        match constant {
            Some(constant) => Self::Constant(name, constant),
            None => Self::Name(name),
        }
    }
}

impl From<StoredValueText> for ValueText {
    fn from(stored: StoredValueText) -> Self {
        match stored {
            StoredValueText::Name(name) => Self { name, constant: None },
            StoredValueText::Constant(name, constant) => Self { name, constant: Some(constant) },
        }
    }
}

impl From<(String, u32, u32)> for Line {
    fn from((template, start, end): (String, u32, u32)) -> Self {
        Self { template, span: [start, end] }
    }
}

impl From<Line> for (String, u32, u32) {
    fn from(Line { template, span: [start, end] }: Line) -> Self {
        (template, start, end)
    }
}
