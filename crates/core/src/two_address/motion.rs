//! Changes of order that make the current instruction the last to read its tied input, B.
//!
//! K is the instruction that is B's last use now. Either the current one goes below K, or K comes
//! above it. No other value's last use may change, so what is known about deaths stays true.

use super::{Node, Reason, TwoAddress, Verdict};
use crate::{Constraint, Value};
use std::ops::Range;

/// How many instructions may be crossed, and by a converted instruction that sinks.
const REACH: u8 = 11;
const SINKING_REACH: u8 = 31;
/// How many copies of the result may travel with an instruction.
const FOLLOWERS: usize = 3;
pub(super) const WIDEST_WINDOW: usize = 1 + SINKING_REACH as usize;

impl TwoAddress<'_> {
    /// These three give the number of pending instructions whose order has changed.
    pub(super) fn move_down(&mut self) -> Verdict<usize> {
        if self.properties(self.current()).latency > 1 {
            return Err(Reason::Slow(self.value(0)));
        }
        let follows = |&depth: &usize| {
            let (copy, before) = (self.ahead(depth), self.ahead(depth - 1));
            self.function.is_copy(copy.inst)
                && self.mentions(copy)[1].operand.value == self.mentions(before)[0].operand.value
        };
        let group = 1 + (1..=FOLLOWERS).take_while(follows).count();
        let last_use = self.untied_last_use(group)?;
        self.descend(group, last_use)
    }

    pub(super) fn sink(&mut self) -> Verdict<usize> {
        self.descend(1, self.last_use(1, SINKING_REACH)?)
    }

    pub(super) fn hoist(&mut self) -> Verdict<usize> {
        let depth = self.untied_last_use(1)?;
        let (hoisted, now) = (self.ahead(depth), self.output.len() as u32 + 1);
        self.check_motion(depth..depth + 1, 0..depth, 0)?;
        let mut inputs = self.mentions(hoisted).iter().filter(|mention| !mention.operand.is_def());
        if let Some(late) = inputs.find(|i| self.output.history(i.operand.value).ready_at > now) {
            return Err(Reason::Slow(late.operand.value));
        }
        self.trade_death(depth);
        let window = self.window(depth + 1);
        window[0].has_moved = true;
        window.rotate_left(1);
        Ok((depth + 1, Reason::LastUse(depth as u8)))
    }

    /// Moves the first `group` instructions to just after the one at `last_use`.
    fn descend(&mut self, group: usize, last_use: usize) -> Verdict<usize> {
        self.check_motion(0..group, group..last_use + 1, last_use)?;
        self.trade_death(last_use);
        let window = self.window(last_use + 1);
        window[last_use].has_moved = true;
        window.rotate_right(group);
        Ok((last_use + 1, Reason::LastUse(last_use as u8)))
    }

    /// The next `len` instructions, last first.
    fn window(&mut self, len: usize) -> &mut [Node] {
        let start = self.pending.len() - len;
        &mut self.pending[start..]
    }

    /// How far ahead K is, looking from depth `from` on.
    fn last_use(&self, from: usize, reach: u8) -> Result<usize, Reason> {
        let b = self.value(1);
        let ends_b = |&depth: &usize| {
            self.mentions(self.ahead(depth))
                .iter()
                .any(|input| input.dies && input.operand.value == b)
        };
        (from..self.pending.len()).take(reach.into()).find(ends_b).ok_or(Reason::OutOfReach(reach))
    }

    fn untied_last_use(&self, from: usize) -> Result<usize, Reason> {
        let depth = self.last_use(from, REACH)?;
        let mut operands = self.mentions(self.ahead(depth)).iter().map(|mention| mention.operand);
        match operands.any(|op| op.value == self.value(1) && op.constraint == Constraint::Tied) {
            true => Err(Reason::LastUseIsTied),
            false => Ok(depth),
        }
    }

    /// Of the instructions at the depths `crossed`, only the one at `partner` may read B.
    fn check_motion(
        &self,
        moving: Range<usize>,
        crossed: Range<usize>,
        partner: usize,
    ) -> Result<(), Reason> {
        let moving = moving.map(|depth| self.ahead(depth));
        if !moving.clone().all(|node| self.is_movable(node)) {
            return Err(Reason::Immovable);
        }
        for depth in crossed {
            let other = self.ahead(depth);
            let is_last = depth + 1 == self.pending.len();
            if is_last || !self.function.clobbers(other.inst).is_empty() {
                return Err(Reason::Barrier);
            }
            let conflict = |node| self.conflict(node, other, depth == partner);
            if let Some(value) = moving.clone().find_map(conflict) {
                return Err(Reason::Depends(value));
            }
        }
        Ok(())
    }

    fn is_movable(&self, node: Node) -> bool {
        let is_pinned = |value| self.output.info(value).pinned().is_some();
        (self.properties(node).movable || self.function.is_copy(node.inst))
            && !node.has_moved
            && !self.mentions(node).iter().any(|mention| is_pinned(mention.operand.value))
    }

    /// A value that keeps the two instructions in their order.
    fn conflict(&self, one: Node, other: Node, may_share_b: bool) -> Option<Value> {
        let b = self.value(1);
        let pairs = self
            .mentions(one)
            .iter()
            .flat_map(|x| self.mentions(other).iter().map(move |y| (x, y)));
        let mut shared = pairs.filter(|(x, y)| x.operand.value == y.operand.value);
        let found = shared.find(|(x, y)| {
            // A literal may be a frame address, which one of its mentions sets aside.
            let is_last = x.dies || y.dies || self.output.info(x.operand.value).is_literal();
            let matters = if x.operand.value == b { !may_share_b } else { is_last };
            matters || x.operand.is_def() || y.operand.is_def()
        });
        found.map(|(x, _)| x.operand.value)
    }

    /// B now dies in the current instruction, and not in the one at `depth`.
    fn trade_death(&mut self, depth: usize) {
        let b = self.value(1);
        for (node, dies) in [(self.current(), true), (self.ahead(depth), false)] {
            let mentions = self.deaths.mentions[node.mentions.range()].iter_mut();
            mentions.filter(|input| input.operand.value == b).for_each(|input| input.dies = dies);
        }
    }
}
