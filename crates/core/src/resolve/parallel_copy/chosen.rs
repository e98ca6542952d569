//! Lets the caller say which move of a parallel copy comes next, and how to open a cycle.

use super::{CopyRule, ParallelCopy, Step};
use crate::{Allocation, Choice, Edit, Loc, Machine, Refusal, RegSet};

impl ParallelCopy {
    /// Like [`Self::step`], but does as `choice` says. A refusal changes nothing.
    pub fn obey(
        &mut self,
        choice: Choice,
        machine: &Machine,
        allocation: &mut Allocation,
        in_use: RegSet,
    ) -> Result<(Edit, CopyRule), Refusal> {
        let step = match choice {
            Choice::Fill(to) => self.fill_as_chosen(to, machine, allocation, in_use)?,
            Choice::Exchange => {
                self.cycle_member()?;
                let blocked = self.wanting & self.holding & machine.exchangeable;
                let pair = blocked.iter().map(Loc::Reg).find_map(|to| {
                    let from = self.wanted(to).at;
                    machine.exchangeable.contains(from.reg()?).then_some((to, from))
                });
                let (to, from) = pair.ok_or(Refusal::NoExchange)?;
                self.exchange(to, from)
            }
            Choice::Save => {
                let member = self.cycle_member()?;
                let machine = Machine { exchangeable: RegSet::EMPTY, ..*machine };
                self.open_cycle(member, &machine, allocation, |_| in_use)
            }
            _ => return Err(Refusal::NotAnAlternative),
        };
        allocation.edits.push(step.0);
        Ok(step)
    }

    fn fill_as_chosen(
        &mut self,
        to: Loc,
        machine: &Machine,
        allocation: &mut Allocation,
        in_use: RegSet,
    ) -> Result<Step, Refusal> {
        let cell = self.cell(to);
        cell.wants.ok_or(Refusal::NotAnAlternative)?;
        if let Some(held) = cell.holds {
            let value = self.contents[held as usize].value;
            return Err(Refusal::Overwrites { place: to, value });
        }
        if to.reg().is_some() {
            return Ok(self.fill(to));
        }
        self.ready_memory.retain(|&ready| ready != to);
        self.ready_memory.push_front(to);
        Ok(self.write_memory(to, machine, allocation, |_| in_use))
    }

    /// A blocked place is sure to be on a cycle only when no ready move could unblock it.
    fn cycle_member(&mut self) -> Result<Loc, Refusal> {
        let ready = (self.wanting - self.holding).iter().find(|&reg| self.may_unblock(reg));
        match self.ready_memory.front().copied().or(ready.map(Loc::Reg)) {
            Some(_) => Err(Refusal::NotStuck),
            None => self.blocked_destination().ok_or(Refusal::NotStuck),
        }
    }
}
