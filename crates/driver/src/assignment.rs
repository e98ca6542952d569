//! Turns locations that someone else chose, by name, into a trace that can be drawn and checked.

use crate::code::describe;
use crate::{MachineCode, Slip, Unit};
use regscope_core::{
    Allocator, Id, Inst, Loc, Place, Pos, Recorder, Slot, Stay, Unobserved, Value,
};
use regscope_formats::suggest;
use regscope_ir::{Diagnostic, Span};
use regscope_trace::{Location, Locations, Options, Text, Trace};
use std::collections::BTreeSet;

pub(crate) const MEMORY: [&str; 5] = ["spill", "spilled", "stack", "memory", "mem"];
/// A frame has room for every slot up to the highest that is named.
const HIGHEST_SLOT: u32 = 99_999;

impl Unit {
    /// The trace of putting each variable where `locations` say, with the moves that this calls
    /// for. Conflicts are no error: they are the verdict of the trace's replay.
    pub fn assign(
        &self,
        function: usize,
        options: &Options,
        locations: &Locations,
    ) -> Result<Trace, Diagnostic> {
        let trace = self.follow(function, options, locations)?;
        trace.map_err(|slip| Diagnostic::new(Span::default(), slip.to_string()))
    }

    /// Tells a fault in the program, which is the outer error, from one in `locations`.
    pub(crate) fn follow(
        &self,
        function: usize,
        options: &Options,
        locations: &Locations,
    ) -> Result<Result<Trace, Slip>, Diagnostic> {
        let code = self.prepare(function, options, &mut Unobserved)?;
        let trace = self.unallocated(&code, options);
        let mut reader = Reader::new(&code, &trace);
        let unplaced = match reader.read(locations) {
            Ok(unplaced) => unplaced,
            Err(slip) => return Ok(Err(slip)),
        };
        let (mut allocator, mut recorder) = (Allocator::default(), Recorder::default());
        (allocator.follow(&trace.function, trace.machine, &reader.stays, &mut recorder))
            .and_then(|()| allocator.complete(&trace.function, &reader.homes, &mut recorder))
            .map_err(|error| describe(error, trace.program(), trace.machine))?;
        let is_live = |&value: &Value| allocator.ranges(value).is_some_and(|all| !all.is_empty());
        let missing: Vec<_> = unplaced.into_iter().filter(is_live).collect();
        if !missing.is_empty() {
            let names = missing.into_iter().map(|value| trace.program().value(value).to_string());
            return Ok(Err(Slip::Missing(names.collect())));
        }
        Ok(Ok(Trace { events: recorder.events, result: allocator.allocation().clone(), ..trace }))
    }
}

struct Reader<'a> {
    code: &'a MachineCode<'a>,
    trace: &'a Trace,
    /// Each line that has an instruction, with the first of them.
    lines: Vec<(u32, Inst)>,
    stays: Vec<(Value, Stay)>,
    homes: Vec<(Value, Slot)>,
}

impl<'a> Reader<'a> {
    fn new(code: &'a MachineCode<'a>, trace: &'a Trace) -> Self {
        let breaks: Vec<_> = trace.source.text.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |byte: u32| 1 + breaks.partition_point(|&at| at < byte as usize) as u32;
        let written = trace.listing.insts.entries().filter(|(_, line)| line.span[0] < line.span[1]);
        let mut lines: Vec<_> = written.map(|(inst, line)| (line_of(line.span[0]), inst)).collect();
        lines.sort_unstable();
        Self { code, trace, lines, stays: Vec::new(), homes: Vec::new() }
    }

    /// Gives the values that the source names and `locations` do not.
    fn read(&mut self, locations: &Locations) -> Result<Vec<Value>, Slip> {
        let MachineCode { source, lowered, .. } = self.code;
        let (mut known, mut unplaced) = (BTreeSet::new(), Vec::new());
        for (value, info) in self.trace.function.values().entries() {
            let Some(var) = lowered.values[value].variable else { continue };
            // A version that SSA construction made can go by its variable's name.
            let [own, original] = [var, source.source_variable(var)].map(|v| source.variable(v));
            known.extend([own.name.as_str(), original.name.as_str()]);
            match locations.get(&own.name).or(locations.get(&original.name)) {
                // A machine's helper for computing the variable is not the variable.
                _ if value.index() != var.index() => {}
                Some(location) => {
                    let slip = |why| Slip::about(&own.name, format!("`{}` {why}", own.name));
                    self.locate(value, location).map_err(slip)?;
                }
                None if original.is_temporary || info.pinned().is_some() => {}
                None => unplaced.push(value),
            }
        }
        match locations.keys().find(|name| !known.contains(name.as_str())) {
            Some(name) => {
                let hint = suggest::hint(name, known);
                Err(Slip::about(name, format!("there is no variable `{name}`{hint}")))
            }
            None => Ok(unplaced),
        }
    }

    fn locate(&mut self, value: Value, location: &Location) -> Result<(), String> {
        match location {
            Location::Throughout(place) => self.stay(value, Pos(0), place),
            Location::FromLines(places) if places.is_empty() => Err("has no place".into()),
            Location::FromLines(places) if !places.is_sorted_by(|a, b| a.0 < b.0) => {
                Err("must have its lines in rising order".into())
            }
            Location::FromLines(places) => places
                .iter()
                .try_for_each(|(line, place)| self.stay(value, self.start_of(*line)?, place)),
        }
    }

    /// Where a value can move just before the code of a line.
    fn start_of(&self, line: u32) -> Result<Pos, String> {
        let function = &self.trace.function;
        match self.lines.get(self.lines.partition_point(|&(at, _)| at < line)) {
            Some(&(_, inst)) if inst == function.label(function.block_of(inst)) => {
                Ok(inst.before())
            }
            Some(&(_, inst)) => Ok(inst.reads()),
            None => Err(format!("moves at line {line}, which is after the function's last")),
        }
    }

    fn stay(&mut self, value: Value, from: Pos, name: &str) -> Result<(), String> {
        let (name, info) = (name.trim().to_lowercase(), self.trace.function.values()[value]);
        let allowed = match info.pinned() {
            Some(reg) => [reg].into_iter().collect(),
            None => self.trace.machine.allocatable.of_class(info.class),
        };
        let program = self.trace.program();
        let is_named = |&reg: &_| program.loc_name(Loc::Reg(reg)) == name.trim_start_matches('%');
        let place = match (allowed.iter().find(is_named), Loc::named(&name), info.pinned()) {
            (Some(reg), ..) => Place::Reg(reg),
            (_, Some(Loc::Slot(slot)), None) if slot.0 <= HIGHEST_SLOT => {
                if self.homes.last().is_some_and(|&(last, other)| last == value && other != slot) {
                    return Err("is given two slots, and can have only one".into());
                }
                self.homes.push((value, slot));
                Place::Memory
            }
            (.., None) if MEMORY.contains(&name.as_str()) => Place::Memory,
            (.., pinned) => {
                let registers = Text::list(allowed.iter().map(|reg| program.reg(reg)));
                let or = if pinned.is_none() { ", a slot such as s0, and spill" } else { "" };
                return Err(format!("cannot be in `{name}`: its places are {registers}{or}"));
            }
        };
        self.stays.push((value, Stay { from, place }));
        Ok(())
    }
}
