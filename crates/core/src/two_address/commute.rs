//! Whether `a = b op c` is better off as `a = c op b`. The first rule that applies decides.

use super::{Form, Reason, TwoAddress, Verdict};
use crate::{Constraint, Value};
use std::cmp::Ordering;

/// How many phis and copies may lie between a result and the input that it becomes.
const LONGEST_CARRY: usize = 3;

impl TwoAddress<'_> {
    pub(super) fn commute(&mut self) -> Verdict {
        let is_literal = |index| self.output.info(self.value(index)).is_literal();
        if !self.properties(self.current()).commutable || is_literal(1) || is_literal(2) {
            return Err(Reason::NoSuchForm);
        }
        let verdict = self.weigh_commuting(self.value(1), self.value(2))?;
        let (tied, other) = (self.mention(1), self.mention(2));
        // Only a machine knows which constants an instruction can take without a register.
        let is_constant = self.output.info(tied.operand.value).is_constant();
        let place = if is_constant { Constraint::Reg } else { other.operand.constraint };
        let mentions = self.reshape(Form::Commuted);
        mentions.swap(1, 2);
        (mentions[1].operand.constraint, mentions[2].operand.constraint) =
            (Constraint::Tied, place);
        Ok(verdict)
    }

    fn weigh_commuting(&self, b: Value, c: Value) -> Verdict {
        let (of_b, of_c) = (self.output.history(b), self.output.history(c));
        let favouring = |input, reason| if input == c { Ok(((), reason)) } else { Err(reason) };
        if b == c {
            return Err(Reason::NothingToGain);
        }
        if !self.mention(2).dies {
            return Err(Reason::Survives(c));
        }
        if (!self.mention(1).dies || of_b.is_shared) && !of_c.is_shared {
            return Ok(((), Reason::Dies(c)));
        }
        if let Some(target) = self.deaths.targets[self.current().inst] {
            let rating =
                |origin: Option<_>| origin.map_or(0, |reg| if reg == target { 1 } else { -1 });
            let better = match rating(of_c.origin).cmp(&rating(of_b.origin)) {
                Ordering::Greater => Some(c),
                Ordering::Less => Some(b),
                Ordering::Equal => None,
            };
            if let Some(input) = better {
                return favouring(input, Reason::BetterOrigin { input, target });
            }
        }
        // LLVM asks this later. But a variable that is assigned many times, or a phi, is often read
        // earlier in its loop, and sharing its register saves a move on every round.
        if let Some(input) = self.carried_to([b, c]) {
            return favouring(input, Reason::Carried(input));
        }
        if of_c.last_read_at > 0 {
            return Err(Reason::ReadEarlier(c));
        }
        if of_b.last_read_at > 0 {
            return Ok(((), Reason::ReadEarlier(b)));
        }
        if of_b.defined_at == 0 || of_c.defined_at == 0 || of_b.defined_at == of_c.defined_at {
            return Err(Reason::NothingToGain);
        }
        let younger = if of_c.defined_at > of_b.defined_at { c } else { b };
        favouring(younger, Reason::Younger(younger))
    }

    fn carried_to(&self, inputs: [Value; 2]) -> Option<Value> {
        let chain = std::iter::successors(Some(self.value(0)), |&at| self.deaths.flows_into[at]);
        chain.take(1 + LONGEST_CARRY).find(|value| inputs.contains(value))
    }
}
