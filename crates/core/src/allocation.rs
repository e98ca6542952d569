//! What an allocator gives back: a place for each operand, and the moves to insert.

use crate::{Edge, Function, IndexVec, Inst, Loc, Slot, Value, stored};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Allocation {
    /// A place for each of [`Function::all_operands`].
    pub operands: Vec<Loc>,
    /// The code to insert, in layout order: a block's instructions, then its outgoing edges.
    #[serde(default)]
    pub edits: Vec<Edit>,
    #[serde(default)]
    pub slots: IndexVec<Slot, SlotInfo>,
    /// The values that wait in a slot for some part of their life.
    #[serde(default)]
    pub spilled: Vec<Value>,
}

/// A slot's bytes within the spill area. No two slots overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SlotInfo {
    pub offset: u32,
    pub size: u8,
}

/// Where code can be inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Point {
    Before(Inst),
    /// Runs only when this edge is taken, after the branch has read its operands.
    Edge(Edge),
}

impl Point {
    /// The instruction whose `before` position holds the sources of the moves here.
    #[inline]
    pub fn inst(self, function: &Function) -> Inst {
        match self {
            Self::Before(inst) => inst,
            Self::Edge(edge) => function.terminator(function.source(edge)),
        }
    }

    /// Sorts points in layout order.
    #[inline]
    pub fn order(self, function: &Function) -> (Inst, Point) {
        (self.inst(function), self)
    }
}

/// One inserted instruction. It never goes from memory to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Edit {
    pub point: Point,
    pub from: Loc,
    pub to: Loc,
    /// How many bytes must arrive.
    #[serde(default = "stored::word", skip_serializing_if = "stored::is_word")]
    pub size: u8,
    /// The value that moves. A borrowed register is saved whole, whatever it holds.
    pub value: Option<Value>,
    /// Whether the two registers trade contents.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub swap: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditKind {
    Move,
    Swap,
    Spill,
    Reload,
    /// A constant made in a register.
    Constant,
    /// A stack argument, passed or fetched.
    Argument,
}

impl Edit {
    /// Stands in an event that has just been read, until the result supplies its edit.
    pub(crate) fn unread() -> Self {
        let (point, nowhere) = (Point::Before(Inst(0)), Loc::Constant);
        Self { point, from: nowhere, to: nowhere, size: 0, value: None, swap: false }
    }

    pub fn kind(&self) -> EditKind {
        match (self.from, self.to) {
            _ if self.swap => EditKind::Swap,
            (_, Loc::Slot(_) | Loc::Incoming(_)) => EditKind::Spill,
            (Loc::Slot(_), _) => EditKind::Reload,
            (Loc::Incoming(_), _) | (_, Loc::Outgoing(_)) => EditKind::Argument,
            (Loc::Constant, _) => EditKind::Constant,
            _ => EditKind::Move,
        }
    }
}

impl Allocation {
    #[inline]
    pub fn places(&self, function: &Function, inst: Inst) -> &[Loc] {
        &self.operands[function.operand_range(inst)]
    }

    /// Which of `edits` are at `point`.
    pub fn edit_range(&self, function: &Function, point: Point) -> std::ops::Range<usize> {
        let order = point.order(function);
        let start = self.edits.partition_point(|edit| edit.point.order(function) < order);
        start..start + self.edits[start..].iter().take_while(|edit| edit.point == point).count()
    }

    pub fn edits_at(&self, function: &Function, point: Point) -> &[Edit] {
        &self.edits[self.edit_range(function, point)]
    }

    /// The size of the spill area, in bytes.
    pub fn frame_size(&self) -> u32 {
        self.slots.last().map_or(0, |slot| slot.offset + u32::from(slot.size))
    }

    /// Makes the frame `count` slots, each with room for any value.
    pub fn set_whole_slots(&mut self, count: usize) {
        self.slots.clear();
        (0..count).for_each(|_| _ = self.add_slot(stored::word()));
    }

    pub(crate) fn add_slot(&mut self, size: u8) -> Slot {
        let offset = self.frame_size().next_multiple_of(size.into());
        self.slots.push(SlotInfo { offset, size })
    }
}
