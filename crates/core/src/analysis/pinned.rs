//! Turns the ranges of pinned values into fixed intervals, which every allocator keeps clear of.

use super::{Intervals, Reservation};
use crate::{Constraint, Error, Function, Operand, Pos, RegSet};

impl Intervals {
    /// Fails if an instruction takes a named register for itself while that is live.
    pub fn reserve_pinned(&mut self, function: &Function) -> Result<(), Error> {
        if function.pinned().is_empty() {
            return Ok(());
        }
        let mut reserved = vec![RegSet::EMPTY; 4 * function.insts().len()];
        self.reserved.drain(..).for_each(|fixed| reserved[fixed.pos.0 as usize] = fixed.regs);
        for &(value, reg) in function.pinned() {
            let passed_in_place = Operand::read(value, Constraint::Fixed(reg));
            for pos in self.ranges[value].iter().flat_map(|range| range.start.0..range.end.0) {
                let (inst, regs) = (Pos(pos).inst(), &mut reserved[pos as usize]);
                let is_own = || {
                    Pos(pos) == inst.reads() && function.operands(inst).contains(&passed_in_place)
                };
                if regs.contains(reg) && !is_own() {
                    return Err(Error::PinnedOverwritten { value, inst });
                }
                regs.insert(reg);
            }
            self.ever_reserved.insert(reg);
        }
        let all = (0..).zip(reserved).map(|(pos, regs)| Reservation { pos: Pos(pos), regs });
        self.reserved.extend(all.filter(|fixed| !fixed.regs.is_empty()));
        Ok(())
    }
}
