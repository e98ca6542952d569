//! Follows someone else's decisions, so that they can be drawn and checked like an allocator's.
//!
//! Nothing here judges them. Wrong decisions give wrong code, for the checker to find.

use super::{Allocator, Pace, Phase};

use crate::given::{self, Stay};
use crate::{
    Algorithm, Decision, Error, Function, Groups, Id, Loc, Machine, Observer, Pieces, Slot, Value,
};

impl Allocator {
    /// Analyses the function, then puts each value where `stays` say, one value at a step.
    /// A value with no stay takes any register that is left. Registers must be of the right class.
    pub fn follow(
        &mut self,
        function: &Function,
        machine: Machine,
        stays: &[(Value, Stay)],
        observer: &mut impl Observer,
    ) -> Result<(), Error> {
        self.start(machine, Algorithm::LinearScan);
        while self.phase != Phase::Hints {
            if !self.step_phase(function, None, observer, Pace::OneStep)? {
                self.begin_next_phase(function)?;
            }
        }
        let stays = Groups::collect(function.values().len(), stays.iter().copied());
        let (facts, pieces) = (self.analyses.facts(function, &self.machine), &mut self.pieces);
        for (value, plan) in given::plan(facts, &stays) {
            let mut piece = Pieces::first(value);
            for (index, Stay { from, place }) in plan.into_iter().enumerate() {
                if index > 0 {
                    piece = pieces.split(piece, from, facts.intervals, observer);
                }
                pieces.assign(piece, place, observer);
            }
            observer.decided(|| Decision::Given { value, stated: !stays[value].is_empty() });
        }
        self.phase = Phase::Scan;
        Ok(())
    }

    /// After [`Self::follow`], adds the stores, reloads and moves. The values in `homes` get those
    /// slots, and others are chosen as usual.
    pub fn complete(
        &mut self,
        function: &Function,
        homes: &[(Value, Slot)],
        observer: &mut impl Observer,
    ) -> Result<(), Error> {
        self.begin_next_phase(function)?;
        while self.step_phase(function, None, observer, Pace::OneStep)? {}
        self.begin_next_phase(function)?;
        for &(value, slot) in homes {
            while self.allocation.slots.len() <= slot.index() {
                self.allocation.add_slot(8);
            }
            let is_at_home = self.placement.home(value).is_memory();
            if !is_at_home && !function.values()[value].is_constant() {
                self.placement.set_home(value, Loc::Slot(slot));
            }
        }
        while self.step_phase(function, None, observer, Pace::OneStep)? {}
        self.begin_next_phase(function)?;
        self.copies.may_clash = true;
        while self.step(function, None, observer)? {}
        Ok(())
    }
}
