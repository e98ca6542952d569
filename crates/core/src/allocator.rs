//! Runs the phases in order, one decision at a step.

mod follow;

use crate::analysis::{Facts, Intervals, Liveness, MOST_MEMBERS, Mentions};
use crate::colouring::Colouring;
use crate::linear_scan::LinearScan;
use crate::local::Local;
use crate::poletto::Poletto;
use crate::resolve::{Copies, Placement, Slots, Stores};
use crate::{
    Algorithm, Allocation, Block, Choice, Decision, Error, Function, Loops, Machine, Observer,
    Pieces, Range, Refusal, ScanLists, Settings, Unobserved, Value,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    Loops,
    Liveness,
    Intervals,
    Hints,
    Scan,
    Local,
    Poletto,
    Colouring,
    Stores,
    Slots,
    Copies,
    #[default]
    Done,
}

/// Whether to come back after each step. Staying in a phase of many small steps is quicker.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    OneStep,
    WholePhase,
}

impl Pace {
    #[inline(always)]
    fn run(self, mut step: impl FnMut() -> Result<bool, Error>) -> Result<bool, Error> {
        loop {
            let stepped = step()?;
            if !stepped || self == Self::OneStep {
                return Ok(stepped);
            }
        }
    }
}

/// A resumable allocator. It keeps its buffers, so reuse one for many functions.
#[derive(Clone, Debug, Default)]
pub struct Allocator {
    machine: Machine,
    algorithm: Algorithm,
    settings: Settings,
    phase: Phase,
    loops: Loops,
    mentions: Mentions,
    liveness: Liveness,
    intervals: Intervals,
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

    #[inline(always)]
    fn step_phase<O: Observer>(
        &mut self,
        function: &Function,
        choice: Option<Choice>,
        observer: &mut O,
        pace: Pace,
    ) -> Result<bool, Error> {
        if choice.is_some() && self.has_forced_step() {
            return Err(Refusal::NotAnAlternative.into());
        }
        let Self {
            machine,
            loops,
            mentions,
            liveness,
            intervals,
            pieces,
            placement,
            allocation,
            ..
        } = self;
        let facts = Facts { function, machine, loops, mentions, intervals };
        match self.phase {
            Phase::Loops => {
                loops.find(function);
                observer.decided(|| Decision::Loops(loops.all().to_vec()));
                self.begin_next_phase(function).map(|()| true)
            }
            Phase::Liveness => pace.run(|| Ok(liveness.step(function, mentions, observer))),
            Phase::Intervals => {
                pace.run(|| Ok(intervals.step(function, mentions, liveness, observer)))
            }
            Phase::Hints => pace.run(|| Ok(self.linear_scan.hints.step(intervals, observer))),
            Phase::Scan => pace.run(|| self.linear_scan.step(&facts, pieces, choice, observer)),
            Phase::Local => self.local.step(facts, pieces, choice, observer),
            Phase::Poletto => self.poletto.step(facts, pieces, choice, observer),
            Phase::Colouring => self.colouring.step(facts, pieces, choice, observer),
            Phase::Stores => Ok(self.stores.step(facts, placement, observer)),
            Phase::Slots => Ok(self.slots.step(facts, placement, allocation, observer)),
            Phase::Copies if let Some(choice) = choice => {
                let decision = self.copies.obey(facts, pieces, allocation, choice)?;
                observer.decided(|| decision);
                Ok(true)
            }
            Phase::Copies => {
                pace.run(|| Ok(self.copies.step(facts, pieces, placement, allocation, observer)))
            }
            Phase::Done => Ok(false),
        }
    }

    /// Whether the next step of this phase is sure to offer no alternatives.
    fn has_forced_step(&self) -> bool {
        match self.phase {
            Phase::Intervals => !self.intervals.is_walked(),
            Phase::Hints => !self.linear_scan.hints.is_done(),
            Phase::Scan | Phase::Local | Phase::Poletto | Phase::Colouring => false,
            Phase::Copies => !self.copies.is_under_way(),
            _ => true,
        }
    }

    fn begin_next_phase(&mut self, function: &Function) -> Result<(), Error> {
        let Self {
            machine,
            loops,
            mentions,
            liveness,
            intervals,
            pieces,
            placement,
            allocation,
            ..
        } = self;
        let facts = Facts { function, machine, loops, mentions, intervals };
        self.phase = match self.phase {
            Phase::Loops => {
                mentions.list(function);
                liveness.start(function, mentions);
                Phase::Liveness
            }
            Phase::Liveness => {
                if liveness.has_overflowed() {
                    return Err(Error::TooMuchLive { limit: MOST_MEMBERS });
                }
                if let Some(value) = liveness.live_in(mentions, Function::ENTRY).min() {
                    return Err(Error::Undefined(value));
                }
                intervals.start(function);
                Phase::Intervals
            }
            Phase::Intervals => {
                mentions.fixed.add_pinned(function, intervals)?;
                let facts = Facts { function, machine, loops, mentions, intervals };
                require_registers(facts)?;
                pieces.start(function, intervals);
                match self.algorithm {
                    Algorithm::LinearScan => {
                        self.linear_scan.hints.start(facts);
                        Phase::Hints
                    }
                    Algorithm::Local => {
                        self.local.start(facts, self.settings)?;
                        Phase::Local
                    }
                    Algorithm::Poletto => {
                        self.poletto.start(facts);
                        Phase::Poletto
                    }
                    algorithm => {
                        self.colouring.start(facts, algorithm, self.settings);
                        Phase::Colouring
                    }
                }
            }
            Phase::Hints => {
                self.linear_scan.start(facts);
                Phase::Scan
            }
            Phase::Scan | Phase::Local | Phase::Poletto | Phase::Colouring => {
                placement.build(function.values().len(), pieces);
                self.stores.start(function, placement, self.algorithm.store_policy());
                Phase::Stores
            }
            Phase::Stores => {
                self.slots.start(facts, placement, allocation);
                Phase::Slots
            }
            Phase::Slots => {
                self.copies.start(facts, placement, &self.stores.placed, allocation);
                Phase::Copies
            }
            Phase::Copies | Phase::Done => Phase::Done,
        };
        Ok(())
    }
}

/// Even a value that stays in memory needs a register of its class to be moved.
fn require_registers(Facts { function, machine, intervals, .. }: Facts) -> Result<(), Error> {
    let lacks = |class| machine.allocatable.of_class(class).is_empty();
    if !lacks(crate::Class::Int) && !lacks(crate::Class::Float) {
        return Ok(());
    }
    match function.values().entries().find(|(_, info)| lacks(info.class)) {
        Some((value, info)) => {
            let inst = intervals.span(value).start.inst();
            Err(Error::TooFewRegisters { inst, class: info.class })
        }
        None => Ok(()),
    }
}

/// The allocator's own state, as far as it has got.
impl Allocator {
    /// Complete once `step` has given `false`.
    pub fn allocation(&self) -> &Allocation {
        &self.allocation
    }

    /// What liveness has found so far. Empty before the first step.
    pub fn live_in(&self, block: Block) -> impl Iterator<Item = Value> {
        (self.phase != Phase::Loops)
            .then(|| self.liveness.live_in(&self.mentions, block))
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
        self.pieces().map(|_| self.intervals.ranges(value))
    }

    /// Linear scan's work lists, while it runs.
    pub fn scan_lists(&self) -> Option<ScanLists> {
        (self.phase == Phase::Scan).then(|| self.linear_scan.lists())
    }
}
