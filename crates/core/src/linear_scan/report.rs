//! Gathers the candidates and hint verdicts of a step, for an observer that listens.
//!
//! A decision stops at the first register that will do. The report asks the same questions of
//! every register, before the decision changes anything.

use super::{Action, Candidate, Current, HintOutcome, HintSource, HintVerdict, ScanDecision};
use crate::{Pos, Reg, RegSet};

impl Current<'_> {
    pub(super) fn report(&self, action: Action) -> ScanDecision {
        let mut free = RegSet::EMPTY;
        let mut candidates = Vec::new();
        let is_take = matches!(action, Action::Take(..));
        for reg in (self.regs - self.scan.lists.occupied).iter() {
            match self.free_until(reg) {
                (Pos::NEVER, _) => free.insert(reg),
                (score, obstacle) if is_take => {
                    let usable = self.cutoff(score).is_some_and(|cutoff| cutoff.reaches_a_use);
                    candidates.push(Candidate { reg, score, obstacle, usable });
                }
                _ => {}
            }
        }
        if !is_take {
            let lasting = self.lasting_registers();
            candidates.extend(self.regs.iter().map(|reg| self.next_use(reg, lasting)));
        }
        let mut hints = Vec::new();
        self.try_hints(|source, reg| {
            // A target that had no register is worth reporting; the other kinds just do not apply.
            if reg.is_some() || matches!(source, HintSource::Value(_)) {
                hints.push(HintVerdict { source, reg, outcome: self.hint_outcome(reg, action) });
            }
            None
        });
        ScanDecision {
            piece: self.piece,
            action,
            free,
            reserved: self.reserved_for_others(free),
            candidates,
            first_use: if is_take { None } else { self.first_use() },
            hints,
            claimant: None,
            cuts: Vec::new(),
        }
    }

    fn hint_outcome(&self, hinted: Option<Reg>, action: Action) -> HintOutcome {
        match hinted {
            None => HintOutcome::NoRegister,
            Some(_) if hinted == action.reg() => HintOutcome::Honoured,
            Some(reg) if !self.regs.contains(reg) => HintOutcome::Unavailable,
            Some(reg) => match self.free_until(reg) {
                (Pos::NEVER, _) => HintOutcome::Outranked,
                (pos, obstacle) => HintOutcome::Blocked(pos, obstacle),
            },
        }
    }
}
