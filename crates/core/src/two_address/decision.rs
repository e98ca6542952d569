//! What a machine tells the two-address pass, and what the pass says about each step.

use crate::{Inst, Reg, Value};
use serde::{Deserialize, Serialize};

/// What the pass may do with an instruction. Operand 0 is its result, and operand 1 is tied to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Properties {
    /// It has a form in which operands 1 and 2 trade places.
    pub commutable: bool,
    /// It has a form with no tie, which wants all its inputs in registers.
    pub has_three_address_form: bool,
    /// Operands 2 and up address a load, and it is commutable once that load stands apart.
    pub has_folded_load: bool,
    /// It touches no memory and cannot fail, so it may run earlier or later.
    pub movable: bool,
    /// Cycles until its result is ready.
    pub latency: u8,
}

/// What has become of one of the given instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Given,
    Commuted,
    ThreeAddress,
    /// The rest of it, with the loaded value as operand 1 and the tied input as operand 2.
    Unfolded,
    /// Its load alone: a new value, then the operands of the address.
    Load,
    /// The copy of its tied input to its result.
    Copy,
}

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Transformation {
    Commute,
    MoveDown,
    Convert,
    Sink,
    Hoist,
    Unfold,
}

impl Transformation {
    pub const ALL: [Self; 6] =
        [Self::Commute, Self::MoveDown, Self::Convert, Self::Sink, Self::Hoist, Self::Unfold];

    pub fn name(self) -> &'static str {
        ["commute", "move-down", "convert", "sink", "hoist", "unfold"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Commute", "Move down", "Convert", "Sink", "Hoist", "Unfold"][self as usize]
    }
}

/// Why a transformation was made, or was not. B is the tied input, and C is operand 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    SwitchedOff,
    /// The instruction has no form that would allow it.
    NoSuchForm,
    /// The value is needed after this instruction.
    Survives(Value),
    /// This is the value's last use.
    Dies(Value),
    /// The result is wanted in `target`, and this input came from the better register.
    BetterOrigin {
        input: Value,
        target: Reg,
    },
    /// The result is wanted in `target`, and B came from `origin`.
    WrongOrigin {
        origin: Reg,
        target: Reg,
    },
    /// The value has been read since it was defined.
    ReadEarlier(Value),
    /// The result becomes this input on the next round of a loop.
    Carried(Value),
    /// This input was defined later than the other, in this block.
    Younger(Value),
    NothingToGain,
    /// B's last use is this many instructions further on.
    LastUse(u8),
    /// B's last use is not within this many instructions, in this block.
    OutOfReach(u8),
    /// B's last use is a copy or a tie, which wants B's register too.
    LastUseIsTied,
    /// What would move touches memory, can fail, names a register, or has moved once already.
    Immovable,
    /// Something would have to wait for this value.
    Slow(Value),
    /// A call, a branch or an instruction that clobbers registers is in the way.
    Barrier,
    /// An instruction in the way writes, reads or ends this value.
    Depends(Value),
}

impl Reason {
    /// The value that it is about, if it names one.
    pub fn value(self) -> Option<Value> {
        use Reason::*;
        match self {
            Survives(value) | Dies(value) | BetterOrigin { input: value, .. } => Some(value),
            ReadEarlier(value) | Carried(value) | Younger(value) => Some(value),
            Slow(value) | Depends(value) => Some(value),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Attempt {
    pub transformation: Transformation,
    pub made: bool,
    pub reason: Reason,
}

/// How a step leaves its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The result is its own input, or the instruction no longer has a tie.
    NoCopy,
    /// The order has changed, and the instruction will have another turn.
    Revisit,
    /// With a copy of `source`, which is free if that dies there and shares the result's register.
    Copy { source: Value, dies: bool },
    /// A plain copy would change the size of `source` or destroy an input, so the tie is left for
    /// the allocator, which makes it together with the instruction's other moves.
    Tie { source: Value },
}

impl Ending {
    pub fn source(self) -> Option<Value> {
        match self {
            Self::Copy { source, .. } | Self::Tie { source } => Some(source),
            Self::NoCopy | Self::Revisit => None,
        }
    }
}

/// An instruction as it stood at some step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Draft {
    /// In the given function.
    pub inst: Inst,
    pub form: Form,
    pub values: Vec<Value>,
}

/// One turn of one two-address instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TieStep {
    /// The instruction, followed by any that it has changed places with.
    pub before: Vec<Draft>,
    pub after: Vec<Draft>,
    pub attempts: Vec<Attempt>,
    pub ending: Ending,
}
