//! Turns places that go by names and lines into stays, which go by values and positions.

use super::places;
use crate::answer::Answer;
use crate::{MachineCode, Slip};
use regscope_core::{Id, IndexVec, Inst, Place, Pos, Stay, Value};
use regscope_formats::suggest;
use regscope_trace::{Lines, Location, Trace};
use std::collections::BTreeSet;

/// In all of an answer, counting a `then` again for each variable that it is for.
pub(crate) const MOST_PLACES: usize = 500_000;

pub(crate) fn too_many_places() -> String {
    format!(
        "an answer may give at most {MOST_PLACES} places, counting each `then` of each variable"
    )
}

struct Reader<'a> {
    trace: &'a Trace,
    line_of: IndexVec<Inst, u32>,
    /// The stretches of code whose lines rise. An instruction that was moved starts another.
    runs: Vec<std::ops::Range<usize>>,
    last_line: u32,
    stays: Vec<Stay>,
    places_left: usize,
}

/// The stays, and the values that the source names and the answer does not. Of several faults, it
/// gives the one on the earliest line.
pub(super) fn read(
    MachineCode { source, lowered, .. }: &MachineCode,
    trace: &Trace,
    lines: &Lines,
    answer: &Answer,
) -> Result<(Vec<Stay>, Vec<Value>), Slip> {
    let mut reader = Reader::new(trace, lines);
    let (mut known, mut unplaced) = (BTreeSet::new(), Vec::new());
    let (locations, mut faults) = (&answer.locations, Vec::new());
    for (value, info) in trace.function.values().entries() {
        let Some(var) = lowered.values[value].variable else { continue };
        // A version that SSA construction made can go by its variable's name.
        let [own, original] = [var, source.source_variable(var)].map(|v| source.variable(v));
        known.extend([own.name.as_str(), original.name.as_str()]);
        match locations.get_key_value(&own.name).or(locations.get_key_value(&original.name)) {
            // A machine's helper for computing the variable is not the variable.
            _ if value.index() != var.index() => {}
            Some((name, location)) => {
                faults.extend(
                    reader.locate(value, name, location).err().map(|why| (name, Some(why))),
                );
            }
            None if original.is_temporary || info.pinned().is_some() => {}
            None => unplaced.push(value),
        }
    }
    faults.extend(locations.keys().filter(|it| !known.contains(it.as_str())).map(|it| (it, None)));
    match faults.into_iter().min_by_key(|(name, _)| answer.lines.get(*name)) {
        Some((name, why)) => {
            let unknown = || format!("there is no variable `{name}`{}", suggest::hint(name, known));
            Err(answer.slip(name, why.unwrap_or_else(unknown)))
        }
        None => Ok((reader.stays, unplaced)),
    }
}

impl<'a> Reader<'a> {
    fn new(trace: &'a Trace, lines: &Lines) -> Self {
        let (function, mut last) = (&trace.function, 0);
        let written = |inst: Inst| {
            let [start, end] = trace.listing.insts[inst].span;
            (start < end).then(|| lines.of(start))
        };
        // A jump or a label that the reader made up has the span of a whole statement, or none.
        let line_of = function.insts().map(|inst| {
            let block = function.block_of(inst);
            last = match written(inst) {
                // The inputs arrive before any line, even one that the function starts on.
                _ if inst == Inst(0) => 0,
                own if inst == function.label(block) => {
                    let next = written(inst.next());
                    let is_between =
                        |&own: &u32| own >= last && next.is_none_or(|next| own <= next);
                    own.filter(is_between).or(next).unwrap_or(last)
                }
                Some(own)
                    if function.operands(inst).is_empty() && inst == function.terminator(block) =>
                {
                    own.max(last)
                }
                own => own.unwrap_or(last),
            };
            last
        });
        let line_of: IndexVec<Inst, u32> = line_of.collect();
        let mut end = 0;
        let runs = line_of.chunk_by(|line, next| line <= next).map(|run| {
            end += run.len();
            end - run.len()..end
        });
        let (runs, last_line) = (runs.collect(), line_of.iter().copied().max().unwrap_or(0));
        Self { trace, runs, last_line, line_of, stays: Vec::new(), places_left: MOST_PLACES }
    }

    fn locate(&mut self, value: Value, name: &str, location: &Location) -> Result<(), String> {
        self.spend(location.places().size_hint().0)?;
        let places = location.places().map(|(line, place)| Ok((line, self.stay(value, place)?)));
        let places: Vec<_> =
            places.collect::<Result<_, String>>().map_err(|why| format!("`{name}` {why}"))?;

        match places[..] {
            [] => Err(format!("`{name}` has no place")),
            [(_, stay)] => {
                self.stays.push(stay);
                Ok(())
            }
            _ if !places.is_sorted_by(|a, b| a.0 < b.0) => {
                Err(format!("`{name}` must have its lines in rising order"))
            }
            [.., (line, _)] if line > self.last_line => {
                Err(format!("`{name}` moves at line {line}, which is after the function's last"))
            }
            _ => (0..self.runs.len()).try_for_each(|run| self.follow_lines(run, &places)),
        }
    }

    /// Gives each instruction of a run the place that holds on its line.
    fn follow_lines(&mut self, run: usize, places: &[(u32, Stay)]) -> Result<(), String> {
        let run = self.runs[run].clone();
        let mut at = run.start;
        while at < run.end {
            let inst = Inst::new(at);
            let later = places.partition_point(|&(line, _)| line <= self.line_of[inst]).max(1);
            let stay = places[later - 1].1;
            if self.stays.last().is_none_or(|&last| Stay { from: stay.from, ..last } != stay) {
                self.stays.push(Stay { from: inst.before(), ..stay });
            }
            self.spend(usize::from(run.start > 0))?;
            let next_line = places.get(later).map_or(u32::MAX, |&(line, _)| line);
            at += self.line_of.as_slice()[at..run.end].partition_point(|&line| line < next_line);
        }
        Ok(())
    }

    fn spend(&mut self, places: usize) -> Result<(), String> {
        self.places_left = self.places_left.checked_sub(places).ok_or_else(too_many_places)?;
        Ok(())
    }

    fn stay(&self, value: Value, name: &str) -> Result<Stay, String> {
        let info = self.trace.function.values()[value];
        let registers = match info.pinned() {
            Some(reg) => [reg].into_iter().collect(),
            None => self.trace.machine.allocatable.of_class(info.class),
        };
        let found = places::place(self.trace, registers, name);
        match found.filter(|&(place, _)| place != Place::Memory || info.pinned().is_none()) {
            Some((place, slot)) => Ok(Stay { value, from: Pos(0), place, slot }),
            None => {
                let or =
                    if info.pinned().is_none() { ", a slot such as s0, and spill" } else { "" };
                let (name, registers) = (name.trim(), places::names(self.trace, registers));
                Err(format!("cannot be in `{name}`: its places are {registers}{or}"))
            }
        }
    }
}
