//! The slots that a claim names.
//!
//! The shared phases keep a value's slot for it all its life. A named slot may be someone else's
//! while the value is in a register, so there the value is stored each time that it comes back.

use super::{Plan, Stay};
use crate::analysis::Facts;
use crate::{Block, Groups, Place, Point, Slot, Value, range_at};
use std::collections::HashMap;

pub(crate) struct Home {
    pub value: Value,
    pub slot: Slot,
    pub is_shared: bool,
}

/// A value has one home. If that cannot be a slot that the claim names, it gets another.
pub(crate) fn named_homes(facts: Facts, stays: &Groups<Value, Stay>, plan: &Plan) -> Vec<Home> {
    let in_memory = |value| {
        let live = Stay::while_live(&stays[value], facts.intervals.ranges(value));
        live.map(|(stay, _)| stay).filter(|stay| stay.place == Place::Memory)
    };
    let values = facts.function.values();
    // For each slot, its tenant if it has only one.
    let mut tenants = HashMap::new();
    for Stay { value, slot, .. } in values.ids().flat_map(in_memory) {
        let tenant = tenants.entry(slot).or_insert(Some(value));
        *tenant = tenant.filter(|&tenant| tenant == value);
    }
    let home = |value| {
        let slot = in_memory(value).find_map(|stay| stay.slot)?;
        let is_shared = tenants[&Some(slot)].is_none();
        let keeps_to_claim =
            !plan.stepped_aside[value] && in_memory(value).all(|it| it.slot == Some(slot));
        (!is_shared || keeps_to_claim || !plan.is_right).then_some(Home { value, slot, is_shared })
    };
    values.ids().filter(|&value| !values[value].is_constant()).filter_map(home).collect()
}

/// Each point where a value's stays take it from a register to memory.
pub(crate) fn departures(facts: Facts, value: Value, stays: &[Stay]) -> Vec<Point> {
    let (function, ranges) = (facts.function, facts.intervals.ranges(value));
    let is_in_register = |pos| Stay::at(stays, pos).is_some_and(|stay| stay.place != Place::Memory);
    let mut points = Vec::new();
    for (_, range) in Stay::while_live(stays, ranges).filter(|(it, _)| it.place == Place::Memory) {
        let (start, inst) = (range.start, range.start.inst());
        let continues = range_at(ranges, start).is_some_and(|whole| whole.start < start);
        if continues && start == inst.reads() && is_in_register(inst.before()) {
            points.push(Point::Before(inst));
        }
        let blocks =
            (function.block_at(start).0..=function.block_at(range.end.previous()).0).map(Block);
        let entered = blocks.filter(|&block| {
            range.contains(function.extent(block).start) && facts.is_live_in(block, value)
        });
        let edges = entered.flat_map(|block| function.incoming(block)).copied();
        let leaves =
            |&edge: &_| is_in_register(function.terminator(function.source(edge)).writes());
        points.extend(edges.filter(leaves).map(Point::Edge));
    }
    points
}
