//! Follows someone else's decisions, so that they can be judged, drawn and run like an allocator's.
//!
//! Each function takes the claim as [`Stay`]s, a value's in order of position, and in registers of
//! the right class. A value with no stay takes any register that is left.

use super::{Allocator, Pace, Phase};

use crate::given::{self, Judgement, Lending, Plan, Stay};
use crate::sort::Arrange;
use crate::{
    Algorithm, CopyRule, Decision, Edit, Error, Event, Function, Groups, Id, Loc, Machine,
    Observer, Pieces, Point, Recorder, Unobserved, Value, range_at,
};
use std::collections::HashSet;

impl Allocator {
    /// Finds the claim's own conflicts. Afterwards, [`Self::ranges`] are known.
    pub fn judge(
        &mut self,
        function: &Function,
        machine: Machine,
        stays: &[Stay],
        copies_interfere: bool,
    ) -> Result<Judgement, Error> {
        self.analyse(function, machine, &mut Unobserved)?;
        let stays = Stay::by_value(function.values().len(), stays);
        Ok(given::judge(self.analyses.facts(function, &machine), &stays, copies_interfere))
    }

    /// Analyses the function, then puts each value just where `stays` say, one value at a step.
    pub fn follow(
        &mut self,
        function: &Function,
        machine: Machine,
        stays: &[Stay],
        observer: &mut impl Observer,
    ) -> Result<(), Error> {
        let stays = Stay::by_value(function.values().len(), stays);
        self.place(function, machine, &stays, Lending::None, observer).map(drop)
    }

    /// As [`Self::follow`], and adds the stores, reloads and moves that the claim calls for. If it
    /// `is_right`, so is the allocation.
    pub fn complete(
        &mut self,
        function: &Function,
        machine: Machine,
        stays: &[Stay],
        is_right: bool,
        recorder: &mut Recorder,
    ) -> Result<(), Error> {
        // A piece starts once the move to it is done.
        let after_move = |&stay: &Stay| match stay.from.inst() {
            inst if inst == function.label(function.block_of(inst)) => stay,
            inst => Stay { from: stay.from.max(inst.reads()), ..stay },
        };
        let stays: Vec<_> = stays.iter().map(after_move).collect();
        let stays = Stay::by_value(function.values().len(), &stays);
        let lending = if is_right { Lending::Any } else { Lending::Free };
        let plan = self.place(function, machine, &stays, lending, recorder)?;
        self.phase = Phase::Scan;
        self.begin_next_phase(function)?;
        while self.step_phase(function, None, recorder, Pace::OneStep)? {}
        self.begin_next_phase(function)?;
        self.name_homes(function, &stays, &plan, recorder);
        while self.step_phase(function, None, recorder, Pace::OneStep)? {}
        self.begin_next_phase(function)?;

        let first_copy = recorder.events.len();
        self.store_borrowed_results(function, &plan, recorder);
        self.copies.may_clash = true;
        while self.step(function, None, recorder)? {}
        let copies = &mut recorder.events[first_copy..];
        copies.arrange_by_key(|event| event.decision.point().map(|point| point.order(function)));
        self.allocation.edits = Event::edits(copies).collect();
        // A wrong claim may send a wide value to a narrow one's slot.
        self.allocation.set_whole_slots(self.allocation.slots.len());
        Ok(())
    }

    fn analyse(
        &mut self,
        function: &Function,
        machine: Machine,
        observer: &mut impl Observer,
    ) -> Result<(), Error> {
        self.start(machine, Algorithm::LinearScan);
        while self.phase != Phase::Hints {
            if !self.step_phase(function, None, observer, Pace::OneStep)? {
                self.begin_next_phase(function)?;
            }
        }
        Ok(())
    }

    fn place(
        &mut self,
        function: &Function,
        machine: Machine,
        stays: &Groups<Value, Stay>,
        lending: Lending,
        observer: &mut impl Observer,
    ) -> Result<Plan, Error> {
        self.analyse(function, machine, observer)?;
        let (facts, pieces) = (self.analyses.facts(function, &self.machine), &mut self.pieces);
        let plan = given::plan(facts, stays, lending)?;
        for &(value, ref places) in &plan.pieces {
            let mut piece = Pieces::first(value);
            for (index, &(from, place)) in places.iter().enumerate() {
                if index > 0 {
                    piece = pieces.split(piece, from, facts.intervals, observer);
                }
                pieces.assign(piece, place, observer);
            }
            observer.decided(|| Decision::Given { value, stated: !stays[value].is_empty() });
        }
        Ok(plan)
    }

    /// Gives values the slots that the claim names. Where one takes turns in a slot with others,
    /// the claim also says when it is stored, so the choice that was made of that is undone.
    fn name_homes(
        &mut self,
        function: &Function,
        stays: &Groups<Value, Stay>,
        plan: &Plan,
        recorder: &mut Recorder,
    ) {
        let facts = self.analyses.facts(function, &self.machine);
        let (mut taking_turns, mut stores) = (HashSet::new(), Vec::new());
        for home in given::named_homes(facts, stays, plan) {
            let value = home.value;
            let waits = self.placement.in_memory.binary_search(&value).is_ok();
            if !waits || self.placement.home(value).is_memory() {
                continue;
            }
            while self.allocation.slots.len() <= home.slot.index() {
                self.allocation.add_slot(8);
            }
            self.placement.set_home(value, Loc::Slot(home.slot));
            if home.is_shared && stays[value].len() > 1 {
                taking_turns.insert(value);
                let points = given::departures(facts, value, &stays[value]);
                stores.extend(points.into_iter().map(|point| (point, value)));
            }
        }
        self.stores.placed.retain(|(_, value)| !taking_turns.contains(value));
        self.stores.placed.append(&mut stores);
        recorder.events.retain(|event| {
            !matches!(&event.decision, Decision::Stores(it) if taking_turns.contains(&it.value))
        });
    }

    /// These stores come before all other moves at their point, which may reload the same value.
    fn store_borrowed_results(&self, function: &Function, plan: &Plan, recorder: &mut Recorder) {
        for &(inst, value, reg) in &plan.borrowed_results {
            let (next, to) = (inst.next(), self.placement.home(value));
            let lives_on = range_at(self.analyses.intervals.ranges(value), next.before()).is_some();
            if lives_on && to.is_memory() {
                let (point, size) = (Point::Before(next), function.values()[value].size);
                let edit =
                    Edit { point, from: Loc::Reg(reg), to, size, value: Some(value), swap: false };
                recorder.decided(|| Decision::Edit { edit, rule: CopyRule::Ready });
            }
        }
    }
}
