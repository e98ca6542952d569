//! Orders a set of moves that must behave as if all were made at once.
//!
//! Destinations are distinct, no move is from a place to itself, and sources may repeat. A move
//! is *ready* when nobody still needs what its destination holds. When none is ready, every
//! blocked move is on a cycle. Each step inserts exactly one instruction:
//!
//! 1. a ready move to memory, through a scratch register if it does not come from one;
//! 2. a ready move to a register that may unblock another;
//! 3. an exchange or a save that opens a cycle;
//! 4. a load or a constant. These wait until last, so their registers can serve as scratch.
//!
//! No register is set aside. Scratch is any register whose content nobody needs; failing that,
//! one is parked in a frame slot, and putting it back becomes one more move.

mod chosen;
mod ledger;
mod scratch;

use crate::{
    Allocation, Edit, Function, Inst, Loc, Machine, Point, Reg, RegSet, Slot, Value, ValueInfo,
};
use ledger::{Cell, Content, cell};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Move {
    pub from: Loc,
    pub to: Loc,
    pub value: Value,
    #[serde(default, skip_serializing_if = "crate::stored::is_default")]
    pub info: ValueInfo,
}

impl Move {
    /// None is needed from a place to itself, or to where a constant waits.
    #[inline]
    pub(super) fn needed(function: &Function, value: Value, from: Loc, to: Loc) -> Option<Self> {
        let is_needed = match to {
            Loc::Reg(reg) => from.reg() != Some(reg),
            Loc::Constant => false,
            _ => from != to,
        };
        is_needed.then(|| Self { from, to, value, info: function.values()[value] })
    }
    /// The move as one instruction, unless it ends in memory and does not start in a register.
    #[inline]
    pub(super) fn as_edit(self, point: Point) -> Option<Edit> {
        let Self { from, to, value, info } = self;
        let edit = Edit { point, from, to, size: info.size, value: Some(value), swap: false };
        (from.reg().is_some() || to.reg().is_some()).then_some(edit)
    }
}

/// Why an instruction of a parallel copy comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CopyRule {
    /// Nobody needs what the destination holds.
    Ready,
    /// Memory can only be written from a register, so the value goes to a scratch one first.
    Stage,
    /// An exchange finishes one move of a cycle, or both of a pair.
    Exchange,
    /// A cycle is opened by saving one member elsewhere.
    Save,
    /// No register is free, so one is saved in the frame and borrowed.
    Park,
    /// A borrowed register gets its content back.
    Restore,
    /// Someone else's allocator inserted it.
    Given,
}

#[derive(Clone, Debug)]
pub struct ParallelCopy {
    point: Point,
    contents: Vec<Content>,
    /// By [`Loc::cell`]. All are empty between two copies.
    cells: Vec<Cell>,
    moves_left: usize,
    /// The registers that are still to be written, that hold wanted content, and that are done.
    wanting: RegSet,
    holding: RegSet,
    filled: RegSet,
    /// The destinations in memory, and those of them that are ready.
    in_memory: Vec<Loc>,
    ready_memory: VecDeque<Loc>,
    parking_slots: Vec<Slot>,
}

impl Default for ParallelCopy {
    fn default() -> Self {
        Self {
            point: Point::Before(Inst(0)),
            contents: Vec::new(),
            cells: vec![Cell::default(); Reg::COUNT],
            moves_left: 0,
            wanting: RegSet::EMPTY,
            holding: RegSet::EMPTY,
            filled: RegSet::EMPTY,
            in_memory: Vec::new(),
            ready_memory: VecDeque::new(),
            parking_slots: Vec::new(),
        }
    }
}

/// An edit with its rule.
type Step = (Edit, CopyRule);

impl ParallelCopy {
    /// Begins a copy. The last one must be done.
    #[inline]
    pub fn start(&mut self, point: Point, moves: &[Move]) {
        self.point = point;
        self.contents.clear();
        self.in_memory.clear();
        self.filled = RegSet::EMPTY;
        for &Move { from, to, value, info } in moves {
            let content = self.cell(from).holds.unwrap_or_else(|| {
                let (class, storable) = (info.class, info.is_storable());
                self.add(Content {
                    at: from,
                    value: Some(value),
                    class,
                    size: 0,
                    storable,
                    readers: 0,
                })
            });
            let size = &mut self.contents[content as usize].size;
            *size = info.size.max(*size);
            self.demand(to, content, Some(value));
        }

        let is_ready = |&&to: &&Loc| cell(&self.cells, to).holds.is_none();
        self.ready_memory.extend(self.in_memory.iter().filter(is_ready));
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.moves_left == 0
    }

    pub(crate) fn point(&self) -> Point {
        self.point
    }

    /// Prepares for another function, whose frame does not have this one's parking slots.
    pub(crate) fn forget_frame(&mut self) {
        if !self.is_done() {
            *self = Self::default();
        }
        self.parking_slots.clear();
    }

    /// Adds the next instruction to `allocation`. If scratch is needed, `in_use` is asked which
    /// registers must hold a live value afterwards.
    #[inline]
    pub fn step(
        &mut self,
        machine: &Machine,
        allocation: &mut Allocation,
        in_use: impl FnOnce(Point) -> RegSet,
    ) -> (Edit, CopyRule) {
        let ready = self.wanting - self.holding;
        let step = if let Some(&to) = self.ready_memory.front() {
            self.write_memory(to, machine, allocation, in_use)
        } else if let Some(reg) = ready.iter().find(|&reg| self.may_unblock(reg)) {
            self.fill(Loc::Reg(reg))
        } else if let Some(member) = self.blocked_destination() {
            self.open_cycle(member, machine, allocation, in_use)
        } else {
            self.fill(Loc::Reg(ready.first().expect("a move is left")))
        };
        allocation.edits.push(step.0);
        step
    }

    /// Makes the first ready move to memory, or else prepares for it.
    #[inline]
    fn write_memory(
        &mut self,
        to: Loc,
        machine: &Machine,
        allocation: &mut Allocation,
        in_use: impl FnOnce(Point) -> RegSet,
    ) -> Step {
        let content = self.wanted(to);
        if content.at.reg().is_some() || content.at == Loc::Constant && content.storable {
            self.ready_memory.pop_front();
            return self.fill(to);
        }
        let free = self.free_registers(machine, in_use(self.point));
        self.through_scratch(self.cell(to).wants, CopyRule::Stage, free, machine, allocation)
    }

    #[inline]
    fn may_unblock(&self, reg: Reg) -> bool {
        let source = self.wanted(Loc::Reg(reg)).at;
        source.reg().is_some() || self.cell(source).wants.is_some()
    }

    #[inline]
    fn blocked_destination(&mut self) -> Option<Loc> {
        while self.in_memory.pop_if(|&mut to| cell(&self.cells, to).wants.is_none()).is_some() {}
        (self.wanting & self.holding).first().map(Loc::Reg).or(self.in_memory.last().copied())
    }

    /// Makes the move that ends at `to`.
    #[inline]
    fn fill(&mut self, to: Loc) -> Step {
        let id = self.satisfy(to);
        let content = self.contents[id as usize];
        if content.readers == 0 {
            self.vacate(content.at);
        } else if to.reg().is_some() {
            // The other readers can use the new copy, which frees the source for its own move.
            self.vacate(content.at);
            self.settle(id, to);
        }
        let rule = if content.value.is_some() { CopyRule::Ready } else { CopyRule::Restore };
        (Edit { value: self.cell(to).wanted_as, ..self.edit(content, to) }, rule)
    }

    /// Copies a content to a place that nobody needs, for all its readers to find there.
    fn relocate(&mut self, id: u32, to: Loc, rule: CopyRule) -> Step {
        let content = self.contents[id as usize];
        self.vacate(content.at);
        self.settle(id, to);
        (self.edit(content, to), rule)
    }

    /// Fills `to` from `from`, and leaves what `to` held in `from`.
    fn exchange(&mut self, to: Loc, from: Loc) -> Step {
        let displaced = self.cell(to).holds.expect("a blocked place holds something");
        let arriving = self.satisfy(to);
        let (content, other) =
            (self.contents[arriving as usize], self.contents[displaced as usize]);
        self.vacate(to);
        if self.cell(from).wants == Some(displaced) {
            self.satisfy(from);
            self.vacate(from);
        } else {
            self.settle(displaced, from);
        }
        let size = content.size.max(other.size);
        (
            Edit { size, swap: true, value: self.cell(to).wanted_as, ..self.edit(content, to) },
            CopyRule::Exchange,
        )
    }

    #[inline]
    fn edit(&self, content: Content, to: Loc) -> Edit {
        let Content { at: from, size, value, .. } = content;
        Edit { point: self.point, from, to, size, value, swap: false }
    }
}
