//! Linear scan with holes, splitting and second chances.
//!
//! Takes the intervals and their hints, and gives every piece a register or memory. One step
//! deals with the unhandled piece that starts first. Whatever a step puts back on the unhandled
//! list starts strictly later than that piece, so the scan ends, whatever is chosen.

mod blocked;
mod decision;
mod foresight;
mod free;
mod hints;
mod idle;
mod lists;
mod report;
mod split;

pub use decision::*;
pub use hints::{Link, LinkCause, LinkOutcome};
pub use lists::ScanLists;

use crate::analysis::Facts;
use crate::position::ending_after;
use crate::{
    Choice, Decision, Error, Observer, PerReg, PieceId, Pieces, Pos, Range, Refusal, RegSet,
    Reservation, Use, Value,
};
use hints::Hints;
use idle::IdleValues;
use lists::WorkLists;

/// One step decides for this many ranges at most. Without a limit, a variable that is assigned
/// n times and often reloaded would have its whole future searched for conflicts n times.
const LOOK_AHEAD: usize = 128;

#[derive(Clone, Debug, Default)]
pub(crate) struct LinearScan {
    pub hints: Hints,
    lists: WorkLists,
    /// Registers kept for an interval that is still to start, and for which.
    reserved: RegSet,
    reserved_for: PerReg<Value>,
    /// How many of the fixed intervals lie behind the current position.
    fixed_passed: usize,
    /// The first fixed interval of each register that the current piece meets.
    fixed_conflicts: Vec<Reservation>,
    cuts: Vec<Cut>,
    idle: IdleValues,
}

/// One step's view of the scan: the current piece, and all that is needed to place it.
struct Current<'a> {
    facts: &'a Facts<'a>,
    scan: &'a mut LinearScan,
    pieces: &'a mut Pieces,
    piece: PieceId,
    value: Value,
    span: Range,
    /// The value's ranges, from the piece's start on.
    ranges: &'a [Range],
    /// The registers that this value's class may have.
    regs: RegSet,
}

impl LinearScan {
    pub fn start(&mut self, facts: Facts) {
        self.lists.clear(facts.function.insts().len());
        self.hints.order(facts.intervals, &mut self.lists.fresh);
        if !facts.function.pinned().is_empty() {
            self.lists.fresh.retain(|&value| facts.function.values()[value].pinned().is_none());
        }
        self.reserved = RegSet::EMPTY;
        self.fixed_passed = 0;
        self.idle = IdleValues::default();
    }

    /// Places one piece. Gives `false` when none is left.
    #[inline]
    pub fn step<O: Observer>(
        &mut self,
        facts: &Facts,
        pieces: &mut Pieces,
        choice: Option<Choice>,
        observer: &mut O,
    ) -> Result<bool, Error> {
        let Some(piece) = self.lists.peek(pieces) else {
            return self.idle.step(facts, pieces, choice, observer);
        };
        let (value, span) = (pieces[piece].value, pieces[piece].span);
        self.lists.advance(span.start, pieces, facts.intervals);
        let regs = facts.machine.allocatable.of_class(facts.function.values()[value].class);
        let ranges = ending_after(facts.intervals.ranges(value), span.start);
        let horizon = ranges.get(LOOK_AHEAD).map(|range| range.start).filter(|&at| at < span.end);
        let span = Range { end: horizon.map_or(span.end, |_| ranges[LOOK_AHEAD - 1].end), ..span };

        let mut current = Current { facts, scan: self, pieces, piece, value, span, ranges, regs };

        let available = current.find_fixed_conflicts();
        let action = match choice {
            Some(choice) => current.obey(choice)?,
            None if current.is_phi_best_left_in_memory() => {
                Action::Spill(SpillRule::InputsInMemory)
            }
            None => match current.try_free_register(available) {
                Some(action) => action,
                None => current.allocate_blocked()?,
            },
        };
        let report = O::LISTENS.then(|| current.report(action));

        current.scan.lists.pop(piece);
        current.release_claim();
        if let Some(at) = horizon {
            let rest = current.split(piece, at, None, CutCause::LookAhead, observer);
            current.scan.lists.requeue(rest, current.pieces);
        }
        match action {
            Action::Take(reg, rule) => current.take(reg, rule, observer),
            Action::Evict(reg, _) => current.evict(reg, observer),
            Action::Spill(_) => current.spill(piece, current.uses(), span.start, observer),
        }
        let claimant = current.reserve_for_claimant();
        if let Some(report) = report {
            let cuts = std::mem::take(&mut self.cuts);
            observer
                .decided(|| Decision::Scan(Box::new(ScanDecision { claimant, cuts, ..report })));
        }
        Ok(true)
    }

    pub fn lists(&self) -> ScanLists {
        self.lists.snapshot()
    }
}

impl<'a> Current<'a> {
    /// The value's uses, from the piece's start on.
    fn uses(&self) -> &'a [Use] {
        self.facts.mentions.uses_from(self.value, self.position())
    }
    #[inline]
    fn position(&self) -> Pos {
        self.span.start
    }

    /// Turns the caller's choice into an action, if it is legal.
    fn obey(&self, choice: Choice) -> Result<Action, Refusal> {
        let at = self.position();
        match choice {
            Choice::Spill if split::needs_register(self.uses(), at) => {
                Err(Refusal::Needed { value: self.value, at })
            }
            Choice::Spill => Ok(Action::Spill(SpillRule::Supplied)),
            Choice::Register(reg) if !self.regs.contains(reg) => Err(Refusal::Unavailable(reg)),
            Choice::Register(reg) => {
                if self.cutoff(self.free_until(reg).0).is_some() {
                    return Ok(Action::Take(reg, TakeRule::Supplied));
                }
                self.can_evict(reg).map(|_| Action::Evict(reg, EvictRule::Supplied))
            }
            _ => Err(Refusal::NotAnAlternative),
        }
    }

    /// The current interval has come for the register that was kept for it.
    #[inline]
    fn release_claim(&mut self) {
        if let Some(reg) = self.scan.hints.of[self.value].reserved
            && self.scan.reserved_for[reg] == self.value
        {
            self.scan.reserved.remove(reg);
        }
    }

    /// Keeps the register of an unsplit interval for the interval that will claim it.
    #[inline]
    fn reserve_for_claimant(&mut self) -> Option<Value> {
        let claimant = self.scan.hints.of[self.value].claimant?;
        let reg = self.pieces[self.piece].place.reg()?;
        if self.pieces.has_tail(Pieces::first(self.value)) {
            return None;
        }
        self.scan.reserved.insert(reg);
        self.scan.reserved_for[reg] = claimant;
        self.scan.hints.of[claimant].reserved = Some(reg);
        Some(claimant)
    }
}
