//! Poletto and Sarkar's linear scan: no holes, no splitting, no hints.
//!
//! One step gives the interval that starts next a register, or spills whichever ends last. If
//! instructions then need the spilled values in registers, that many are set aside and the scan
//! starts again. Each restart sets aside at least one more, so the scans end.

use crate::analysis::Facts;
use crate::sort::Arrange;
use crate::spilling::{self, Loan};
use crate::{
    Choice, Decision, Error, Observer, PerReg, Pieces, Place, Range, Refusal, Reg, RegSet, Value,
};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PolettoStep {
    Scan {
        value: Value,
        expired: Vec<Value>,
        /// The intervals of its class that still hold a register.
        active: Vec<(Reg, Value)>,
        /// The registers that no instruction takes while it lasts, and that are not set aside.
        usable: RegSet,
        action: PolettoAction,
    },
    /// These registers are kept for the instructions that touch spilled values.
    SetAside(RegSet),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PolettoAction {
    Take(Reg),
    /// Spill the register's holder, and take it.
    Replace(Reg),
    Spill,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Poletto {
    /// By increasing start point.
    intervals: Vec<Value>,
    scanned: usize,
    occupied: RegSet,
    active: PerReg<Value>,
    /// Each register's first fixed interval that is not yet behind the scan.
    next_fixed: PerReg<usize>,
    set_aside: RegSet,
    spilled: Vec<Value>,
    /// Once the last scan is over, the temporaries' registers, by value and position.
    loans: Option<Vec<Loan>>,
}

impl Poletto {
    pub fn start(&mut self, Facts { function, intervals, .. }: Facts) {
        let is_scanned = |&value: &Value| {
            !intervals.ranges(value).is_empty() && function.values()[value].pinned().is_none()
        };
        let mut values: Vec<_> = function.values().ids().filter(is_scanned).collect();
        values.arrange_by_key(|&value| intervals.span(value).start);
        *self = Self { intervals: values, ..Self::default() };
    }

    pub fn step(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        choice: Option<Choice>,
        observer: &mut impl Observer,
    ) -> Result<bool, Error> {
        if let Some(&value) = self.intervals.get(self.scanned) {
            self.scan(facts, pieces, value, choice, observer)?;
        } else if self.spilled.is_empty() {
            return Ok(false);
        } else if choice.is_some() {
            return Err(Refusal::NotAnAlternative.into());
        } else {
            self.add_spill_code(facts, pieces, observer)?;
        }
        Ok(true)
    }

    fn scan(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        value: Value,
        choice: Option<Choice>,
        observer: &mut impl Observer,
    ) -> Result<(), Refusal> {
        let span = facts.intervals.span(value);
        let regs = facts.machine.allocatable.of_class(facts.function.values()[value].class);
        let usable =
            (regs - self.set_aside).filter(|reg| self.fixed_within(facts, reg, span).is_none());
        let end = |reg| facts.intervals.span(self.active[reg]).end;
        let expired = self.occupied.filter(|reg| end(reg) <= span.start);
        let active = self.occupied - expired;

        let action = match (choice, facts.machine.cheapest(usable - active)) {
            (Some(choice), _) => self.obey(facts, choice, regs, active, span)?,
            (None, Some(reg)) => PolettoAction::Take(reg),
            (None, None) => match usable.iter().max_by_key(|&reg| (end(reg), Reverse(reg))) {
                Some(last) if end(last) > span.end => PolettoAction::Replace(last),
                _ => PolettoAction::Spill,
            },
        };

        let (place, spill) = match action {
            PolettoAction::Take(reg) => (Place::Reg(reg), None),
            PolettoAction::Replace(reg) => (Place::Reg(reg), Some(self.active[reg])),
            PolettoAction::Spill => (Place::Memory, Some(value)),
        };
        if let Some(spill) = spill {
            pieces.assign(Pieces::first(spill), Place::Memory, observer);
            self.spilled.push(spill);
        }
        pieces.assign(Pieces::first(value), place, observer);
        observer.decided(|| {
            let expired = expired.iter().map(|reg| self.active[reg]).collect();
            let active = (active & regs).iter().map(|reg| (reg, self.active[reg])).collect();
            Decision::Poletto(Box::new(PolettoStep::Scan {
                value,
                expired,
                active,
                usable,
                action,
            }))
        });
        (self.occupied, self.scanned) = (active, self.scanned + 1);
        if let Some(reg) = place.reg() {
            self.occupied.insert(reg);
            self.active[reg] = value;
        }
        Ok(())
    }

    fn obey(
        &mut self,
        facts: Facts,
        choice: Choice,
        regs: RegSet,
        active: RegSet,
        span: Range,
    ) -> Result<PolettoAction, Refusal> {
        match choice {
            Choice::Spill => Ok(PolettoAction::Spill),
            Choice::Register(reg) if !(regs - self.set_aside).contains(reg) => {
                Err(Refusal::Unavailable(reg))
            }
            Choice::Register(reg) => match self.fixed_within(facts, reg, span) {
                Some(at) => Err(Refusal::Reserved { reg, at }),
                None if active.contains(reg) => Ok(PolettoAction::Replace(reg)),
                None => Ok(PolettoAction::Take(reg)),
            },
            _ => Err(Refusal::NotAnAlternative),
        }
    }

    /// Where an instruction first takes `reg` within `span`.
    fn fixed_within(&mut self, facts: Facts, reg: Reg, span: Range) -> Option<crate::Pos> {
        let ahead = &facts.mentions.fixed.all[self.next_fixed[reg]..];
        let behind =
            ahead.iter().take_while(|f| f.pos < span.start || !f.regs.contains(reg)).count();
        self.next_fixed[reg] += behind;
        ahead.get(behind).map(|fixed| fixed.pos).filter(|&pos| pos < span.end)
    }

    /// Rewrites one spilled value, unless that takes more registers than are set aside.
    fn add_spill_code(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        observer: &mut impl Observer,
    ) -> Result<(), Error> {
        let loans = match &mut self.loans {
            Some(loans) => loans,
            none => {
                let mut needed = self.set_aside;
                let mut loans = spilling::lend(facts, self.spilled.iter().copied(), &mut needed)?;
                if needed != self.set_aside {
                    self.restart(needed, pieces, observer);
                    return Ok(());
                }
                loans.arrange_by_key(|loan| (loan.value, loan.range.start));
                self.spilled.reverse();
                none.insert(loans)
            }
        };
        let value = self.spilled.pop().expect("a value waits to be rewritten");
        let lent = |range: Range| {
            let key = (value, range.start);
            Place::Reg(
                loans[loans.partition_point(|loan| (loan.value, loan.range.start) < key)].reg,
            )
        };
        spilling::rewrite(facts, pieces, value, lent, observer);
        Ok(())
    }

    fn restart(&mut self, set_aside: RegSet, pieces: &mut Pieces, observer: &mut impl Observer) {
        let intervals = std::mem::take(&mut self.intervals);
        for &value in &intervals {
            pieces.assign(Pieces::first(value), Place::Undecided, observer);
        }
        *self = Self { intervals, set_aside, ..Self::default() };
        observer.decided(|| Decision::Poletto(Box::new(PolettoStep::SetAside(set_aside))));
    }
}
