//! The figures by which allocations are compared: what each is called, and what it counts.
//!
//! Every table, chart and summary takes its names from [`Figure`], and its numbers from
//! [`Allocation::for_each_cost`]: once each in [`Figures`], or as often as they ran in [`Counts`].

use crate::{Allocation, Constraint, EditKind, Function, Inst, Loops, Point, Value};
use serde::Serialize;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Count(EditKind),
    Slots,
    Cost,
}

impl EditKind {
    /// In the order in which they are reported.
    pub const ALL: [Self; 6] =
        [Self::Spill, Self::Reload, Self::Move, Self::Swap, Self::Constant, Self::Argument];
}

impl Figure {
    pub fn all() -> impl Iterator<Item = Self> {
        EditKind::ALL.map(Self::Count).into_iter().chain([Self::Slots, Self::Cost])
    }

    /// Its noun, and its definition.
    fn words(self) -> (&'static str, &'static str) {
        use EditKind::*;
        match self {
            Self::Count(Spill) => {
                ("spill", "Stores to a slot, and results written straight to one")
            }
            Self::Count(Reload) => {
                ("reload", "Loads from a slot, and inputs read straight from memory")
            }
            Self::Count(Move) => {
                ("move", "Moves between registers, with the program's own copies that remain")
            }
            Self::Count(Swap) => ("swap", "Exchanges of two registers"),
            Self::Count(Constant) => ("constant", "Constants made in a register by inserted code"),
            Self::Count(Argument) => {
                ("stack argument", "Arguments stored for a call, or fetched from the caller")
            }
            Self::Slots => ("slot", "Slots in the frame"),
            Self::Cost => ("cost", "All but the slots, each ten times for every loop around it"),
        }
    }

    /// "stack argument".
    pub fn noun(self) -> &'static str {
        self.words().0
    }

    pub fn definition(self) -> &'static str {
        self.words().1
    }

    /// "Stack arguments".
    pub fn title(self) -> String {
        let (first, rest) = self.noun().split_at(1);
        format!("{}{rest}{}", first.to_uppercase(), if self == Self::Cost { "" } else { "s" })
    }
}

/// A number for each kind of inserted code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([u64; EditKind::ALL.len()]);

impl Index<EditKind> for Counts {
    type Output = u64;

    fn index(&self, kind: EditKind) -> &u64 {
        &self.0[kind as usize]
    }
}

impl IndexMut<EditKind> for Counts {
    fn index_mut(&mut self, kind: EditKind) -> &mut u64 {
        &mut self.0[kind as usize]
    }
}

/// How much code an allocation adds. [`Figure::definition`] says what each field counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Figures {
    pub spills: usize,
    pub reloads: usize,
    pub moves: usize,
    pub swaps: usize,
    pub constants: usize,
    pub stack_arguments: usize,
    pub slots: usize,
    pub cost: u64,
}

impl Figures {
    pub fn get(mut self, figure: Figure) -> u64 {
        match figure {
            Figure::Count(kind) => *self.count_of(kind) as u64,
            Figure::Slots => self.slots as u64,
            Figure::Cost => self.cost,
        }
    }

    fn count_of(&mut self, kind: EditKind) -> &mut usize {
        match kind {
            EditKind::Move => &mut self.moves,
            EditKind::Swap => &mut self.swaps,
            EditKind::Spill => &mut self.spills,
            EditKind::Reload => &mut self.reloads,
            EditKind::Constant => &mut self.constants,
            EditKind::Argument => &mut self.stack_arguments,
        }
    }
}

impl Allocation {
    pub fn figures(&self, function: &Function) -> Figures {
        let loops = Loops::of(function);
        let mut figures = Figures { slots: self.slots.len(), ..Figures::default() };
        self.for_each_cost(function, |kind, point| {
            *figures.count_of(kind) += 1;
            figures.cost += loops.weight(function, point);
        });
        figures
    }

    /// Visits each inserted instruction, and then each operand that is read or written in memory.
    pub fn for_each_cost(&self, function: &Function, mut visit: impl FnMut(EditKind, Point)) {
        self.edits.iter().for_each(|edit| visit(edit.kind(), edit.point));
        for inst in function.insts() {
            for (kind, _) in self.operands_in_memory(function, inst) {
                visit(kind, Point::Before(inst));
            }
        }
    }

    /// The operands that use memory in place of a register, each with what it counts as.
    pub fn operands_in_memory(
        &self,
        function: &Function,
        inst: Inst,
    ) -> impl Iterator<Item = (EditKind, Value)> {
        // A copy's work is done by edits, which are counted themselves.
        let operands = if function.is_copy(inst) { &[] } else { function.operands(inst) };
        let placed = operands.iter().zip(self.places(function, inst));
        placed
            .filter(|(it, place)| it.constraint == Constraint::Any && place.is_memory())
            .map(|(it, _)| (if it.is_def() { EditKind::Spill } else { EditKind::Reload }, it.value))
    }
}
