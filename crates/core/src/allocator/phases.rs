//! The order of the phases, what begins each, and what one step of each is.

use super::Allocator;
use crate::analysis::{Analyses, Facts, MOST_MEMBERS};
use crate::{Algorithm, Choice, Class, Decision, Error, Function, Observer, Refusal};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Phase {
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
pub(super) enum Pace {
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

impl Allocator {
    /// Gives `false` when the phase has no step left.
    #[inline(always)]
    pub(super) fn step_phase<O: Observer>(
        &mut self,
        function: &Function,
        choice: Option<Choice>,
        observer: &mut O,
        pace: Pace,
    ) -> Result<bool, Error> {
        if choice.is_some() && self.has_forced_step() {
            return Err(Refusal::NotAnAlternative.into());
        }
        let Analyses { loops, mentions, liveness, intervals } = &mut self.analyses;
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
            _ => self.step_after_analysis(function, choice, observer, pace),
        }
    }

    #[inline(always)]
    fn step_after_analysis<O: Observer>(
        &mut self,
        function: &Function,
        choice: Option<Choice>,
        observer: &mut O,
        pace: Pace,
    ) -> Result<bool, Error> {
        let Self { machine, analyses, pieces, placement, allocation, .. } = self;
        let facts = analyses.facts(function, machine);
        match self.phase {
            Phase::Hints => pace.run(|| Ok(self.linear_scan.hints.step(facts.intervals, observer))),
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
            Phase::Loops | Phase::Liveness | Phase::Intervals | Phase::Done => Ok(false),
        }
    }

    /// Whether the next step of this phase is sure to offer no alternatives.
    fn has_forced_step(&self) -> bool {
        match self.phase {
            Phase::Intervals => !self.analyses.intervals.is_walked(),
            Phase::Hints => !self.linear_scan.hints.is_done(),
            Phase::Scan | Phase::Local | Phase::Poletto | Phase::Colouring => false,
            Phase::Copies => !self.copies.is_under_way(),
            _ => true,
        }
    }

    pub(super) fn begin_next_phase(&mut self, function: &Function) -> Result<(), Error> {
        let Analyses { mentions, liveness, intervals, .. } = &mut self.analyses;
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
                self.begin_algorithm(function)?
            }
            _ => self.begin_after_analysis(function),
        };
        Ok(())
    }

    fn begin_algorithm(&mut self, function: &Function) -> Result<Phase, Error> {
        let facts = self.analyses.facts(function, &self.machine);
        require_registers(facts)?;
        self.pieces.start(function, facts.intervals);
        Ok(match self.algorithm {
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
        })
    }

    fn begin_after_analysis(&mut self, function: &Function) -> Phase {
        let Self { machine, analyses, pieces, placement, allocation, .. } = self;
        let facts = analyses.facts(function, machine);
        match self.phase {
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
            _ => Phase::Done,
        }
    }
}

/// Even a value that stays in memory needs a register of its class to be moved.
fn require_registers(Facts { function, machine, intervals, .. }: Facts) -> Result<(), Error> {
    let lacks = |class| machine.allocatable.of_class(class).is_empty();
    if !lacks(Class::Int) && !lacks(Class::Float) {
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
