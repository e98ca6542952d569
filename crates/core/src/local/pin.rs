//! Pins the most used variables to registers, so that they cross blocks without touching memory.
//!
//! At most half the registers are given away, and only those that no instruction takes for itself
//! and that the operands of the other values can do without.

use super::{Local, LocalAction};
use crate::analysis::Facts;
use crate::sort::Arrange;
use crate::{Choice, Class, Error, Observer, Pieces, Place, Refusal, RegSet, Value, spilling};

const REPORTED_CANDIDATES: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Pinning {
    spare: RegSet,
    /// The variables that cross a block boundary, with their weighted mentions, hottest last.
    candidates: Vec<(Value, u64)>,
}

impl Pinning {
    pub fn new(facts: Facts) -> Result<Self, Error> {
        let Facts { function, machine, mentions, intervals, .. } = facts;
        let unnamed =
            || function.values().ids().filter(|&v| function.values()[v].pinned().is_none());
        let mut needed = mentions.fixed.ever;
        spilling::lend(facts, unnamed(), &mut needed)?;
        let spare = [Class::Int, Class::Float].into_iter().flat_map(|class| {
            let regs = machine.allocatable.of_class(class);
            (regs - needed).iter().take(regs.len() / 2)
        });
        let crosses_blocks = |&value: &Value| {
            let span = intervals.span(value);
            span.start < span.end && span.end >= function.extent(function.block_at(span.start)).end
        };
        let mentions = spilling::weighted_mentions(facts);
        let mut candidates: Vec<_> =
            unnamed().filter(crosses_blocks).map(|v| (v, mentions[v])).collect();
        candidates.arrange_by_key(|&(value, count)| (count, std::cmp::Reverse(value)));
        Ok(Self { spare: spare.collect(), candidates })
    }
}

impl Local {
    /// Pins one variable, if any is left that has a register to go to.
    pub(super) fn pin(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        choice: Option<Choice>,
        observer: &mut impl Observer,
    ) -> Result<Option<LocalAction>, Refusal> {
        let Pinning { spare, candidates } = &mut self.pinning;
        let register = |value: Value| spare.of_class(facts.function.values()[value].class).first();
        candidates.retain(|&(value, _)| register(value).is_some());
        let index = match (choice, candidates.len().checked_sub(1)) {
            (_, None) => return Ok(None),
            (None, Some(hottest)) => hottest,
            (Some(Choice::Next(piece)), _) => (candidates.iter())
                .position(|&(value, _)| Pieces::first(value) == piece)
                .ok_or(Refusal::NotAnAlternative)?,
            _ => return Err(Refusal::NotAnAlternative),
        };
        let leaders = candidates.iter().rev().take(REPORTED_CANDIDATES).copied().collect();
        let (value, _) = candidates.remove(index);
        let reg = register(value).expect("a candidate has a register");
        spare.remove(reg);
        self.pinned.insert(reg);
        self.is_pinned[value] = true;
        pieces.assign(Pieces::first(value), Place::Reg(reg), observer);
        Ok(Some(LocalAction::Pin { value, reg, candidates: leaders }))
    }
}
