//! The allocator as its callers see it: start it, step it, and look at what it has so far.

mod follow;
mod phases;

use crate::analysis::Analyses;
use crate::colouring::Colouring;
use crate::linear_scan::LinearScan;
use crate::local::Local;
use crate::poletto::Poletto;
use crate::resolve::{Copies, Placement, Slots, Stores};
use crate::{
    Algorithm, Allocation, Block, Choice, Error, Function, Machine, Observer, Pieces, Range,
    Refusal, ScanLists, Settings, Unobserved, Value,
};
use phases::{Pace, Phase};

/// A resumable allocator. It keeps its buffers, so reuse one for many functions.
#[derive(Clone, Debug, Default)]
pub struct Allocator {
    machine: Machine,
    algorithm: Algorithm,
    settings: Settings,
    phase: Phase,
    analyses: Analyses,
    pieces: Pieces,
    linear_scan: LinearScan,
    local: Local,
    poletto: Poletto,
    colouring: Colouring,
    placement: Placement,
    stores: Stores,
    slots: Slots,
    copies: Copies,
    allocation: Allocation,
}

impl Allocator {
    /// Allocates a whole function, with nobody watching.
    pub fn allocate(
        &mut self,
        function: &Function,
        machine: Machine,
        algorithm: Algorithm,
    ) -> Result<&Allocation, Error> {
        self.start(machine, algorithm);
        self.finish(function, &mut Unobserved)
    }

    /// Makes all the steps that are left.
    pub fn finish(
        &mut self,
        function: &Function,
        observer: &mut impl Observer,
    ) -> Result<&Allocation, Error> {
        while self.phase != Phase::Done {
            if !self.step_phase(function, None, observer, Pace::WholePhase)? {
                self.begin_next_phase(function)?;
            }
        }
        Ok(&self.allocation)
    }

    /// Begins afresh. Every `step` until the next `start` must be given the same function.
    pub fn start(&mut self, machine: Machine, algorithm: Algorithm) {
        self.start_with(machine, algorithm, Settings::default());
    }

    pub fn start_with(&mut self, machine: Machine, algorithm: Algorithm, settings: Settings) {
        self.settings = settings;
        (self.machine, self.algorithm, self.phase) = (machine, algorithm, Phase::Loops);
        self.allocation.operands.clear();
        self.allocation.edits.clear();
        self.allocation.slots.clear();
        self.allocation.spilled.clear();
    }

    /// Makes one decision, or obeys `choice`, and tells `observer`. Gives `false` once there is
    /// nothing left to decide.
    #[inline(always)]
    pub fn step<O: Observer>(
        &mut self,
        function: &Function,
        choice: Option<Choice>,
        observer: &mut O,
    ) -> Result<bool, Error> {
        loop {
            let has_stepped = self.work(function, choice, observer)?;
            if !self.is_mid_step() {
                return Ok(has_stepped);
            }
        }
    }

    /// Whether [`Self::work`] has left a step unfinished.
    #[inline]
    pub fn is_mid_step(&self) -> bool {
        self.phase == Phase::Colouring && self.colouring.is_building()
    }

    /// As [`Self::step`], but always brief: building an interference graph takes many calls.
    #[inline(always)]
    pub fn work<O: Observer>(
        &mut self,
        function: &Function,
        choice: Option<Choice>,
        observer: &mut O,
    ) -> Result<bool, Error> {
        while self.phase != Phase::Done {
            if self.step_phase(function, choice, observer, Pace::OneStep)? {
                return Ok(true);
            }
            self.begin_next_phase(function)?;
        }
        if choice.is_some() { Err(Refusal::NotAnAlternative.into()) } else { Ok(false) }
    }
}

/// The allocator's own state, as far as it has got.
impl Allocator {
    /// Complete once `step` has given `false`.
    pub fn allocation(&self) -> &Allocation {
        &self.allocation
    }

    /// What liveness has found so far, in steps that had an observer. Empty before the first.
    pub fn live_in(&self, block: Block) -> impl Iterator<Item = Value> {
        (self.phase != Phase::Loops)
            .then(|| self.analyses.liveness.live_in(&self.analyses.mentions, block))
            .into_iter()
            .flatten()
    }

    /// All pieces, once the intervals are built.
    pub fn pieces(&self) -> Option<&Pieces> {
        let built = !matches!(self.phase, Phase::Loops | Phase::Liveness | Phase::Intervals);
        built.then_some(&self.pieces)
    }

    /// The value's ranges, once the intervals are built.
    pub fn ranges(&self, value: Value) -> Option<&[Range]> {
        self.pieces().map(|_| self.analyses.intervals.ranges(value))
    }

    /// Linear scan's work lists, while it runs.
    pub fn scan_lists(&self) -> Option<ScanLists> {
        (self.phase == Phase::Scan).then(|| self.linear_scan.lists())
    }
}
