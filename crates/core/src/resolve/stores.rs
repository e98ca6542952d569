//! Decides where each spilled value is stored.
//!
//! A value is *dirty* from a definition until it is stored. One step follows one value's dirty
//! paths forwards. A store is needed only where such a path leaves a register for memory, so a
//! value that was reloaded and not changed is never stored again. If one store after each
//! definition would run less often than those, the value is stored there instead.

use super::Placement;
use crate::analysis::Facts;
use crate::position::range_at;
use crate::{Block, Constraint, Decision, Function, IndexVec, Observer, Place, Point, Pos, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StorePlan {
    pub value: Value,
    /// Whether the stores follow the definitions, not the departures from a register.
    pub at_definitions: bool,
    pub points: Vec<Point>,
    /// The weight of the stores chosen, and a lower bound on that of the others.
    pub cost: u64,
    pub other_cost: u64,
}

/// The textbook allocators do not weigh the two kinds of store: each has its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StorePolicy {
    #[default]
    Cheaper,
    AtDefinitions,
    AtDepartures,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Stores {
    policy: StorePolicy,
    /// Each store reads the value from where it is just before the point.
    pub placed: Vec<(Point, Value)>,
    /// The values still to do, last first.
    pending: Vec<Value>,
    after_definitions: Vec<Point>,
    at_departures: Vec<Point>,
    /// The last value found to be dirty on entry to each block.
    entered_by: IndexVec<Block, Option<Value>>,
    /// Blocks at whose end the value is dirty.
    dirty_exits: Vec<Block>,
}

impl Stores {
    pub fn start(&mut self, function: &Function, placement: &Placement, policy: StorePolicy) {
        self.policy = policy;
        self.placed.clear();
        self.pending.clear();
        let needs_stores = |&&value: &&Value| {
            !function.values()[value].is_constant() && !placement.parts(value).is_empty()
        };
        self.pending.extend(placement.in_memory.iter().rev().filter(needs_stores));
        self.entered_by.reset(function.blocks().len(), None);
    }

    /// Places one value's stores. Gives `false` when all are placed.
    pub fn step(
        &mut self,
        facts: Facts,
        placement: &Placement,
        observer: &mut impl Observer,
    ) -> bool {
        let Some(value) = self.pending.pop() else { return false };
        let weight = |&point: &Point| facts.loops.weight(facts.function, point);
        self.follow_definitions(facts, placement, value);
        let definitions_cost = self.after_definitions.iter().map(weight).sum();
        let mut departures_cost: u64 = self.at_departures.iter().map(weight).sum();
        while (departures_cost <= definitions_cost || self.policy == StorePolicy::AtDepartures)
            && let Some(block) = self.dirty_exits.pop()
        {
            let counted = self.at_departures.len();
            self.follow_edges(facts, placement, value, block);
            departures_cost += self.at_departures[counted..].iter().map(weight).sum::<u64>();
        }
        let at_definitions = match self.policy {
            StorePolicy::Cheaper => definitions_cost < departures_cost,
            policy => policy == StorePolicy::AtDefinitions,
        };
        let points = if at_definitions { &self.after_definitions } else { &self.at_departures };
        self.placed.extend(points.iter().map(|&point| (point, value)));
        observer.decided(|| {
            Decision::Stores(StorePlan {
                value,
                at_definitions,
                points: points.clone(),
                cost: if at_definitions { definitions_cost } else { departures_cost },
                other_cost: if at_definitions { departures_cost } else { definitions_cost },
            })
        });
        true
    }

    fn follow_definitions(&mut self, facts: Facts, placement: &Placement, value: Value) {
        self.after_definitions.clear();
        self.at_departures.clear();
        self.dirty_exits.clear();
        for def in facts.mentions.uses(value).iter().filter(|mention| mention.is_def()) {
            // A stack parameter's home is where the caller put it, so it starts out clean.
            let is_dirty = placement.place(value, def.pos) != Place::Memory
                && def.constraint != Constraint::Stack;
            if is_dirty && self.follow_block(facts, placement, value, def.pos) {
                self.after_definitions.push(Point::Before(def.pos.inst().next()));
            }
        }
    }

    /// Follows the dirty value from `pos` through its block. Gives `false` if it dies there.
    fn follow_block(
        &mut self,
        facts: Facts,
        placement: &Placement,
        value: Value,
        pos: Pos,
    ) -> bool {
        let block = facts.function.block_at(pos);
        let block_end = facts.function.extent(block).end;
        let range = range_at(facts.intervals.ranges(value), pos).expect("a dirty value is live");
        let later = placement.parts_after(value, pos).iter();
        let mut in_block = later.take_while(|part| part.span.start < range.end.min(block_end));
        if let Some(part) = in_block.find(|part| part.place == Place::Memory) {
            self.at_departures.push(Point::Before(part.span.start.inst()));
        } else if range.end >= block_end {
            self.dirty_exits.push(block);
        } else {
            return false;
        }
        true
    }

    fn follow_edges(&mut self, facts: Facts, placement: &Placement, value: Value, block: Block) {
        for edge in facts.function.outgoing(block) {
            let target = facts.function.target(edge);
            if self.entered_by[target] == Some(value) || !facts.is_live_in(target, value) {
                continue;
            }
            let start = facts.function.extent(target).start;
            if placement.place(value, start) == Place::Memory {
                self.at_departures.push(Point::Edge(edge));
            } else {
                self.entered_by[target] = Some(value);
                self.follow_block(facts, placement, value, start);
            }
        }
    }
}
