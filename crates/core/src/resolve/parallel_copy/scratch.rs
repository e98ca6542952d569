//! Opening a cycle of moves, and finding a scratch register although none is set aside.

use super::ledger::Content;
use super::{CopyRule, ParallelCopy, Step};
use crate::{Allocation, Loc, Machine, Point, Reg, RegSet, Slot};

const WHOLE_REGISTER: u8 = 8;

impl ParallelCopy {
    pub(super) fn open_cycle(
        &mut self,
        member: Loc,
        machine: &Machine,
        allocation: &mut Allocation,
        in_use: impl FnOnce(Point) -> RegSet,
    ) -> Step {
        let source = self.wanted(member).at;
        let exchangeable = |loc: Loc| loc.reg().is_some_and(|r| machine.exchangeable.contains(r));
        let can_exchange = exchangeable(member) && exchangeable(source);
        if can_exchange && self.wanted(source).at == member {
            return self.exchange(member, source);
        }
        let held = self.cell(member).holds;
        let free = self.free_registers(machine, in_use(self.point));
        match member.reg() {
            Some(reg) if free.of_class(reg.class()).is_empty() && can_exchange => {
                self.exchange(member, source)
            }
            // A cycle through memory needs a scratch register anyway, so it is better to park one.
            Some(reg) if free.of_class(reg.class()).is_empty() && self.in_memory.is_empty() => {
                let slot = self.parking_slot(allocation);
                self.relocate(held.expect("a blocked place holds something"), slot, CopyRule::Save)
            }
            _ => {
                let saved = self.bound_for_memory(member).or(held);
                self.through_scratch(saved, CopyRule::Save, free, machine, allocation)
            }
        }
    }

    /// A content on the cycle through `member` that goes from memory to memory. It must pass
    /// through a register anyway, so to open the cycle with it costs nothing more.
    fn bound_for_memory(&self, member: Loc) -> Option<u32> {
        let source = |&to: &Loc| Some(self.wanted(to).at).filter(|&from| from != member);
        let mut cycle = std::iter::successors(Some(member), source).take(self.moves_left);
        let to = cycle.find(|&to| to.is_memory() && self.wanted(to).at.is_memory())?;
        self.cell(to).wants
    }

    pub(super) fn free_registers(&self, machine: &Machine, in_use: RegSet) -> RegSet {
        machine.allocatable - self.holding - self.filled - (in_use - self.wanting)
    }

    /// Brings `content` into a free register, or else parks one to make it free.
    pub(super) fn through_scratch(
        &mut self,
        content: Option<u32>,
        rule: CopyRule,
        free: RegSet,
        machine: &Machine,
        allocation: &mut Allocation,
    ) -> Step {
        let content = content.expect("something is to be moved");
        let class = self.contents[content as usize].class;
        let free = free.of_class(class);
        // A register that wants this very content can be filled now and serve as its source.
        if let Some(reg) = free.iter().find(|&reg| self.cell(Loc::Reg(reg)).wants == Some(content))
        {
            return self.fill(Loc::Reg(reg));
        }
        if let Some(scratch) = machine.cheapest(free) {
            return self.relocate(content, Loc::Reg(scratch), rule);
        }
        let regs = machine.allocatable.of_class(class);
        let victim = (regs - self.holding).first().or(regs.first());
        self.park(victim.expect("the class has a register"), allocation)
    }

    fn park(&mut self, reg: Reg, allocation: &mut Allocation) -> Step {
        let at = Loc::Reg(reg);
        let (class, size) = (reg.class(), WHOLE_REGISTER);
        let content = self.cell(at).holds.unwrap_or_else(|| {
            self.add(Content { at, value: None, class, size, storable: false, readers: 0 })
        });
        if !self.wanting.contains(reg) {
            self.filled.remove(reg);
            self.demand(at, content, self.contents[content as usize].value);
        }
        let slot = self.parking_slot(allocation);
        self.relocate(content, slot, CopyRule::Park)
    }

    pub(super) fn parking_slot(&mut self, allocation: &mut Allocation) -> Loc {
        let vacant = |&&slot: &&Slot| self.cell(Loc::Slot(slot)).holds.is_none();
        Loc::Slot(self.parking_slots.iter().find(vacant).copied().unwrap_or_else(|| {
            self.parking_slots.push(allocation.add_slot(WHOLE_REGISTER));
            self.parking_slots[self.parking_slots.len() - 1]
        }))
    }
}
