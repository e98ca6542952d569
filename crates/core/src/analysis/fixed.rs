//! Fixed intervals: where an instruction, or a name in the program, keeps a register for itself.

use super::Intervals;
use crate::{Constraint, Error, Function, Id, Inst, Operand, Pos, RegSet};

/// Registers that are kept at one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reservation {
    pub pos: Pos,
    pub regs: RegSet,
}

/// What `inst` reserves for its fixed inputs, then for its clobbers and fixed results.
#[inline]
pub fn reservations(function: &Function, inst: Inst) -> [Reservation; 2] {
    let (mut inputs, mut results) = (RegSet::EMPTY, function.clobbers(inst));
    for operand in function.operands(inst) {
        if let Constraint::Fixed(reg) = operand.constraint {
            if operand.is_def() { results.insert(reg) } else { inputs.insert(reg) }
        }
    }
    [
        Reservation { pos: inst.reads(), regs: inputs },
        Reservation { pos: inst.clobbers(), regs: results },
    ]
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FixedIntervals {
    /// In order of position. None is empty.
    pub all: Vec<Reservation>,
    /// Every register that is reserved somewhere.
    pub ever: RegSet,
    /// For each run of instructions up to the last reservation, how many lie before it.
    index: Vec<u32>,
}

/// So many instructions share an entry of the index.
const RUN: usize = 4;

impl FixedIntervals {
    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.index.clear();
        self.ever = RegSet::EMPTY;
    }

    #[inline]
    pub(super) fn extend(&mut self, reservations: impl IntoIterator<Item = Reservation>) {
        for reservation in reservations.into_iter().filter(|it| !it.regs.is_empty()) {
            while self.index.len() <= reservation.pos.inst().index() / RUN {
                self.index.push(self.all.len() as u32);
            }
            self.ever |= reservation.regs;
            self.all.push(reservation);
        }
    }

    /// The reservations at `pos` and later.
    #[inline]
    pub fn from(&self, pos: Pos) -> &[Reservation] {
        let Some(&before) = self.index.get(pos.inst().index() / RUN) else { return &[] };
        let mut ahead = &self.all[before as usize..];
        while let [first, rest @ ..] = ahead
            && first.pos < pos
        {
            ahead = rest;
        }
        ahead
    }

    /// Adds the ranges of the pinned values, which every allocator then keeps clear of. Fails if
    /// an instruction takes a named register for itself while that is live.
    pub fn add_pinned(&mut self, function: &Function, intervals: &Intervals) -> Result<(), Error> {
        if function.pinned().is_empty() {
            return Ok(());
        }
        let mut reserved = vec![RegSet::EMPTY; 4 * function.insts().len()];
        self.all.iter().for_each(|fixed| reserved[fixed.pos.0 as usize] = fixed.regs);
        self.clear();
        for &(value, reg) in function.pinned() {
            let passed_in_place = Operand::read(value, Constraint::Fixed(reg));
            for pos in intervals.ranges(value).iter().flat_map(|range| range.start.0..range.end.0) {
                let (inst, regs) = (Pos(pos).inst(), &mut reserved[pos as usize]);
                let is_own = || {
                    Pos(pos) == inst.reads() && function.operands(inst).contains(&passed_in_place)
                };
                if regs.contains(reg) && !is_own() {
                    return Err(Error::PinnedOverwritten { value, inst });
                }
                regs.insert(reg);
            }
            self.ever.insert(reg);
        }
        self.extend((0..).zip(reserved).map(|(pos, regs)| Reservation { pos: Pos(pos), regs }));
        Ok(())
    }
}
