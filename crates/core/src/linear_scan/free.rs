//! The first attempt: find the current piece a register that nobody has to give up.

use super::lists::Inactive;
use super::{Action, Current, HintSource, Obstacle, TakeRule};
use crate::position::{ending_after, first_overlap};
use crate::{Observer, Pos, Range, Reg, RegSet, Reservation};

impl Current<'_> {
    /// `available` are the registers that are unoccupied and meet no fixed interval.
    #[inline]
    pub(super) fn try_free_register(&self, available: RegSet) -> Option<Action> {
        let is_free = |&reg: &Reg| available.contains(reg) && self.is_clear_of_inactive(reg);
        if let Some(reg) = self.try_hints(|_, reg| reg.filter(is_free)) {
            return Some(Action::Take(reg, TakeRule::Hinted));
        }
        let reserved = self.reserved_for_others(available);
        if let Some(reg) = self.first_free(available - reserved) {
            let useless = self.useless_to_claimants();
            let better =
                useless.contains(reg).then(|| self.first_free(available - reserved - useless));
            return Some(match better.flatten() {
                Some(reg) => Action::Take(reg, TakeRule::SuitsClaimant),
                None => Action::Take(reg, TakeRule::FirstFree),
            });
        }
        if let Some(reg) = self.first_free(reserved) {
            return Some(Action::Take(reg, TakeRule::OnlyReserved));
        }
        self.longest_free().map(|reg| Action::Take(reg, TakeRule::LongestFree))
    }

    /// The cheapest of `available` that no inactive piece needs meanwhile.
    #[inline(always)]
    fn first_free(&self, mut available: RegSet) -> Option<Reg> {
        loop {
            let reg = self.facts.machine.cheapest(available)?;
            if self.is_clear_of_inactive(reg) {
                return Some(reg);
            }
            available.remove(reg);
        }
    }

    #[inline(always)]
    fn is_clear_of_inactive(&self, reg: Reg) -> bool {
        self.scan.lists.first_resumption(reg) >= self.span.end
            || self.inactive_conflict(reg).is_none()
    }

    /// The register that stays free longest, if that is long enough to reach a use.
    fn longest_free(&self) -> Option<Reg> {
        let hinted = self.hinted_set();
        let unoccupied = (self.regs - self.scan.lists.occupied).iter();
        let (free_until, _, std::cmp::Reverse(reg)) = unoccupied
            .map(|reg| (self.free_until(reg).0, hinted.contains(reg), std::cmp::Reverse(reg)))
            .max()?;
        self.cutoff(free_until).is_some_and(|cutoff| cutoff.reaches_a_use).then_some(reg)
    }

    #[inline(always)]
    pub(super) fn take(&mut self, reg: Reg, rule: TakeRule, observer: &mut impl Observer) {
        let partly_free = matches!(rule, TakeRule::LongestFree | TakeRule::Supplied);
        let until = if partly_free { self.free_until(reg).0 } else { Pos::NEVER };
        self.occupy(reg, until, observer);
    }

    #[inline]
    pub(super) fn reserved_for_others(&self, regs: RegSet) -> RegSet {
        (regs & self.scan.reserved).filter(|reg| self.scan.reserved_for[reg] != self.value)
    }

    /// Offers each kind of hint in turn, with its register if it has one, until one is accepted.
    #[inline(always)]
    pub(super) fn try_hints(
        &self,
        mut accept: impl FnMut(HintSource, Option<Reg>) -> Option<Reg>,
    ) -> Option<Reg> {
        let (hints, wishes) = (&self.scan.hints.of, &self.scan.hints.of[self.value]);
        let arrival =
            || self.uses().first().filter(|first| first.pos == self.position())?.constraint.fixed();
        (wishes.arrives.then(|| accept(HintSource::Arrives, arrival())).flatten())
            .or_else(|| accept(HintSource::Earlier, wishes.last_reg))
            .or_else(|| {
                wishes.target.and_then(|to| accept(HintSource::Value(to), hints[to].last_reg))
            })
            .or_else(|| accept(HintSource::Destination, wishes.destination))
    }

    pub(super) fn hinted_set(&self) -> RegSet {
        let mut hinted = RegSet::EMPTY;
        self.try_hints(|_, reg| {
            hinted |= reg.into_iter().collect();
            None
        });
        hinted
    }

    /// The first position where the current piece cannot have `reg`, and why not.
    #[inline]
    pub(super) fn free_until(&self, reg: Reg) -> (Pos, Obstacle) {
        if let Some(active) = self.scan.lists.active(reg) {
            return (self.position(), Obstacle::Active(active));
        }
        let fixed = self.fixed_conflict(reg);
        match self.inactive_conflict(reg) {
            Some((pos, inactive)) if pos < fixed => (pos, Obstacle::Inactive(inactive.piece)),
            _ if fixed < Pos::NEVER => (fixed, Obstacle::Fixed),
            _ => (Pos::NEVER, Obstacle::None),
        }
    }

    /// The first place where the current piece meets an inactive piece that has `reg`.
    fn inactive_conflict(&self, reg: Reg) -> Option<(Pos, Inactive)> {
        let mut first = None;
        let mut limit = self.span.end;
        for inactive in self.scan.lists.inactive(reg) {
            if inactive.resumes >= limit {
                break;
            }
            if let Some(pos) = self.meets(inactive, limit) {
                (first, limit) = (Some((pos, inactive)), pos);
            }
        }
        first
    }

    /// The first position before `limit` where both the current piece and `inactive` are live.
    pub(super) fn meets(&self, inactive: Inactive, limit: Pos) -> Option<Pos> {
        let other = self.pieces[inactive.piece];
        let window = Range { start: inactive.resumes, end: limit.min(other.span.end) };
        first_overlap(self.ranges, self.facts.intervals.ranges(other.value), window)
    }

    #[inline]
    pub(super) fn fixed_conflict(&self, reg: Reg) -> Pos {
        let conflict = self.scan.fixed_conflicts.iter().find(|fixed| fixed.regs.contains(reg));
        conflict.map_or(Pos::NEVER, |fixed| fixed.pos)
    }

    /// Notes where the piece first meets each register's fixed interval, and gives the
    /// unoccupied registers where it meets none.
    #[inline]
    pub(super) fn find_fixed_conflicts(&mut self) -> RegSet {
        let (mentions, scan) = (self.facts.mentions, &mut *self.scan);
        let behind = |fixed: &Reservation| fixed.pos < self.span.start;
        while mentions.fixed.all.get(scan.fixed_passed).is_some_and(behind) {
            scan.fixed_passed += 1;
        }
        scan.fixed_conflicts.clear();
        let mut clear = self.regs;
        let mut ahead = &mentions.fixed.all[scan.fixed_passed..];
        let mut ranges = self.ranges;
        while let [fixed, rest @ ..] = ahead
            && fixed.pos < self.span.end
            && !(clear & mentions.fixed.ever).is_empty()
        {
            ranges = ending_after(ranges, fixed.pos);
            if fixed.pos < ranges[0].start {
                ahead = mentions.fixed.from(ranges[0].start);
                continue;
            }
            if !(clear & fixed.regs).is_empty() {
                scan.fixed_conflicts.push(Reservation { regs: clear & fixed.regs, ..*fixed });
                clear = clear - fixed.regs;
            }
            ahead = rest;
        }
        clear - scan.lists.occupied
    }
}
