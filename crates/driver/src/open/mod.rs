//! Opens a saved trace, whether regscope wrote it in full or another program wrote a brief one.

mod source;
mod steps;

use crate::Unit;
use crate::code::describe;
use regscope_core::{
    Allocation, Allocator, Class, CopyRule, Decision, Event, Loc, Place, Recorder, Stay,
    Unobserved, Value,
};
use regscope_ir::Diagnostic;
use regscope_trace::{BriefTrace, Replay, Stored, Trace, TraceError};
use std::collections::BTreeMap;

/// Reads, validates and checks a trace. A wrong allocation opens: see [`Replay::verdict`].
pub fn open_trace(json: &str) -> Result<Replay, TraceError> {
    Replay::new(full_trace(Stored::from_json(json)?)?)
}

/// A brief trace is given the steps that draw it. A full one must not be at odds with itself.
pub fn full_trace(stored: Stored) -> Result<Trace, TraceError> {
    match stored {
        Stored::Full(trace) => {
            trace.validate()?;
            steps::agree(&trace)
                .and_then(|()| source::agrees(&trace))
                .map_err(TraceError::Damaged)?;
            Ok(*trace)
        }
        Stored::Brief(brief) => expand(*brief),
    }
}

fn expand(brief: BriefTrace) -> Result<Trace, TraceError> {
    let BriefTrace { source, options, name, locations, result, .. } = brief;
    let unusable = |error: Diagnostic| {
        let before = source.text.get(..error.span.start as usize).unwrap_or_default();
        TraceError::Unusable(match error.span.range().is_empty() && before.is_empty() {
            true => error.message,
            false => format!("line {} of its program: {error}", before.split('\n').count()),
        })
    };
    let language = source.language.parse().map_err(TraceError::Unusable)?;
    let unit = Unit::read(&source.text, language).map_err(unusable)?;
    let function = unit.function(name.as_deref()).map_err(unusable)?;
    match (locations, result) {
        (Some(locations), None) => unit.assign(function, &options, &locations).map_err(unusable),
        (None, Some(result)) => {
            let code = unit.prepare(function, &options, &mut Unobserved).map_err(unusable)?;
            let trace = Trace { result, ..unit.unallocated(&code, &options) };
            match trace.program().check(trace.machine, &trace.result) {
                Err(fault) if fault.is_malformed => {
                    Err(TraceError::Damaged(fault.message.to_string()))
                }
                _ => with_steps(trace).map_err(unusable),
            }
        }
        _ => Err(TraceError::Unusable("it needs one of `events`, `locations` and `result`".into())),
    }
}

/// Makes up steps that draw a finished result: each value lies where its operands find it.
fn with_steps(trace: Trace) -> Result<Trace, Diagnostic> {
    let (stays, homes) = whereabouts(&trace);
    let mut recorder = Recorder::default();
    (Allocator::default().follow(&trace.function, trace.machine, &stays, &mut recorder))
        .map_err(|error| describe(error, trace.program(), trace.machine))?;
    let homes = homes.into_iter().map(|(value, home)| Decision::Home { value, home, after: None });
    let edits =
        trace.result.edits.iter().map(|&edit| Decision::Edit { edit, rule: CopyRule::Given });
    let later = homes.chain(edits).map(|decision| Event { decision, changes: Vec::new() });
    recorder.events.extend(later);
    Ok(Trace { events: recorder.events, ..trace })
}

fn whereabouts(trace: &Trace) -> (Vec<Stay>, BTreeMap<Value, Loc>) {
    let (function, Allocation { edits, slots, .. }) = (&trace.function, &trace.result);
    let moved = edits.iter().filter_map(|edit| {
        let from = edit.point.inst(function).reads();
        Some((edit.value?, from, edit.to)).filter(|_| matches!(edit.to, Loc::Slot(_)))
    });
    let used = function.insts().flat_map(|inst| {
        let places = function.operands(inst).iter().zip(trace.result.places(function, inst));
        let own = places.filter(|(operand, _)| operand.is_def() || !operand.is_moved());
        own.map(move |(operand, &at)| (operand.value, operand.position(inst), at))
    });
    let mut seen: Vec<_> = moved.chain(used).collect();
    seen.sort_by_cached_key(|&(value, from, _)| (value, from));
    let is_slot = |at| matches!(at, Loc::Slot(slot) if (slot.0 as usize) < slots.len());
    let homes = seen.iter().filter(|&&(.., at)| is_slot(at)).map(|&(value, _, at)| (value, at));
    let homes = homes.collect();
    let stay = |(value, from, at): (Value, _, Loc)| {
        let class: Class = function.values()[value].class;
        let reg = at.reg().filter(|reg| reg.class() == class);
        Stay { value, from, place: reg.map_or(Place::Memory, Place::Reg), slot: None }
    };
    (seen.into_iter().map(stay).collect(), homes)
}
