//! The question without its answer.
//!
//! A blank is drawn from a trace that has been stripped of every decision, so nothing in it can
//! depend on the allocator or on a choice. Which moves a solution needs is a part of that solution,
//! so the blank of a parallel copy is of an edge's phis, with their values for places.

use crate::scope::rows;
use crate::{Error, Request, Style, View};
use regscope_core::{
    Allocation, Decision, Edge, Event, Id, Loc, Move, Point, Reg, Settings, Value,
};
use regscope_trace::{Options, Replay, Trace};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

/// The replay to draw `request` from.
pub(crate) fn replay_for<'a>(
    replay: &'a Replay,
    request: &Request,
) -> Result<Cow<'a, Replay>, Error> {
    if request.style != Style::Blank {
        return Ok(Cow::Borrowed(replay));
    }
    let mut trace = stripped(replay.trace());
    if request.view() == View::Copy {
        if request.step.is_some() {
            let why = "a blank copy is of no step: choose its edge with a range, or draw the step in the style print";
            return Err(Error::Usage(why.into()));
        }
        let edge = edge_with_phis(&trace, rows(replay, request.range)?)?;
        announce_phis(&mut trace, edge)?;
    }
    let blank = Replay::checked(trace, Ok(())).expect("it is a part of a trace that is whole");
    Ok(Cow::Owned(blank))
}

fn stripped(trace: &Trace) -> Trace {
    let Trace { version, source, options, machine, function, listing, events, .. } = trace;
    let is_analysis = |event: &&Event| {
        use Decision::{LiveIn, Loops, Ranges, Tie};
        matches!(event.decision, Tie(_) | Loops(_) | LiveIn { .. } | Ranges { .. })
    };
    // Whether copies interfere is a part of the question.
    let settings =
        Settings { copies_interfere: options.settings.copies_interfere, ..Settings::default() };
    Trace {
        version: *version,
        source: source.clone(),
        options: Options { allocator: Default::default(), settings, ..options.without_choices() },
        machine: *machine,
        function: function.clone(),
        listing: listing.clone(),
        given: None,
        events: events.iter().filter(is_analysis).cloned().collect(),
        result: Allocation {
            operands: vec![Loc::Constant; function.all_operands().len()],
            ..Allocation::default()
        },
    }
}

fn phi_moves(trace: &Trace, edge: Edge) -> impl Iterator<Item = (Value, Value)> {
    trace.function.phi_pairs(edge).filter(|(phi, input)| phi != input)
}

/// The first edge in `rows` where one phi reads another, or else the first with several moves.
fn edge_with_phis(trace: &Trace, rows: std::ops::Range<usize>) -> Result<Edge, Error> {
    let function = &trace.function;
    let is_in_rows = |&edge: &Edge| rows.contains(&Point::Edge(edge).inst(function).index());
    let edges = function.edges().filter(is_in_rows).filter(|&it| phi_moves(trace, it).count() > 1);
    let is_free_of_order = |&edge: &Edge| {
        let phis: HashSet<_> = function.phis(function.target(edge)).iter().collect();
        phi_moves(trace, edge).all(|(_, input)| !phis.contains(&input))
    };
    edges.min_by_key(is_free_of_order).ok_or_else(|| {
        let why = "a blank copy shows an edge's phis, and no edge here has two: draw a step in the style print";
        Error::Absent(why.into())
    })
}

/// Adds the step that announces the edge's moves, in registers that are named after the values.
fn announce_phis(trace: &mut Trace, edge: Edge) -> Result<(), Error> {
    let mut registers = BTreeMap::new();
    let mut place = |value: Value| {
        if trace.function.values()[value].is_literal() {
            return Ok(Loc::Constant);
        }
        let unused = Reg::try_from(registers.len() as u8);
        let too_many = |_| Error::TooLarge(format!("{} or more places", Reg::COUNT));
        Ok(Loc::Reg(*registers.entry(value).or_insert(unused.map_err(too_many)?)))
    };
    let moves = phi_moves(trace, edge).map(|(phi, value)| {
        Ok(Move {
            to: place(phi)?,
            from: place(value)?,
            value,
            info: trace.function.values()[value],
        })
    });
    let decision = Decision::ParallelCopy {
        point: Point::Edge(edge),
        moves: moves.collect::<Result<_, Error>>()?,
    };
    trace.events.push(Event { decision, changes: Vec::new() });
    let name = |(value, reg): (Value, Reg)| (reg, trace.listing.values[value].name.clone());
    trace.listing.registers = registers.into_iter().map(name).collect();
    Ok(())
}
