//! Chrome's trace-event JSON, which Perfetto opens: a track for each place, a slice for each stay
//! of a value in it, and a flow for each inserted move. Instruction n is at n milliseconds.
//!
//! Two slices of one track must nest or keep apart, or a viewer drops one of them.

use crate::scope::Scope;
use regscope_core::{Class, Edit, Id, Inst, Loc, Point, Pos, Range};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Microseconds from one position to the next.
const TICK: u64 = 500;
const BLOCKS: usize = 1;
const INSTRUCTIONS: usize = 2;
const FIRST_PLACE: usize = 3;

#[derive(Default, Serialize)]
struct Event {
    name: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    cat: &'static str,
    ph: &'static str,
    ts: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<u64>,
    pid: u32,
    tid: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    /// "e" binds a flow's end to the slice around it, and not to the next one.
    #[serde(skip_serializing_if = "Option::is_none")]
    bp: Option<&'static str>,
    #[serde(skip_serializing_if = "Value::is_null")]
    args: Value,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    trace_events: Vec<Event>,
    display_time_unit: &'static str,
}

struct Writer<'a> {
    scope: &'a Scope<'a>,
    tracks: BTreeMap<Loc, usize>,
    events: Vec<Event>,
}

pub(crate) fn write(scope: &Scope) -> Vec<u8> {
    let (function, stretches) = (scope.program().function, scope.stretches());
    let is_shown = |edit: &&Edit| scope.rows.contains(&edit.point.inst(function).index());
    let edits: Vec<_> = scope.state.edits().iter().filter(is_shown).copied().collect();
    let stay = |it: &crate::scope::Stretch| Some((scope.loc(it.piece)?, it.range, it.piece.value));
    let mut stays: Vec<_> = stretches.iter().filter_map(stay).collect();
    stays.retain(|&(loc, ..)| loc != Loc::Constant);
    stays.sort_by_key(|&(loc, range, _)| (loc, range.start, std::cmp::Reverse(range.end)));

    let registers = scope.state.replay.trace().machine.allocatable.of_class(Class::Int);
    let places = (registers.iter().map(Loc::Reg).chain(stays.iter().map(|&(loc, ..)| loc)))
        .chain(edits.iter().flat_map(|edit| [edit.from, edit.to]));
    let tracks = BTreeSet::from_iter(places).into_iter().zip(FIRST_PLACE..).collect();
    let mut writer = Writer { scope, tracks, events: Vec::new() };
    writer.name_tracks();
    writer.program();
    stays.chunk_by(|a, b| a.0 == b.0).for_each(|track| writer.stays(track));
    let moment = |edit: &Edit| (edit.point.inst(function), matches!(edit.point, Point::Edge(_)));
    edits.chunk_by(|a, b| moment(a) == moment(b)).for_each(|together| writer.moves(together));

    let document = Document { trace_events: writer.events, display_time_unit: "ms" };
    let mut bytes = serde_json::to_vec(&document).expect("it has only text, numbers and lists");
    bytes.push(b'\n');
    bytes
}

fn time(pos: Pos) -> u64 {
    u64::from(pos.0) * TICK
}

impl Writer<'_> {
    fn add(&mut self, ph: &'static str, tid: usize, name: impl ToString) -> &mut Event {
        self.events.push_mut(Event { name: name.to_string(), ph, pid: 1, tid, ..Event::default() })
    }

    fn slice(&mut self, track: usize, kind: &'static str, name: impl ToString, range: Range) {
        let event = self.add("X", track, name);
        (event.cat, event.ts) = (kind, time(range.start));
        event.dur = Some(time(range.end) - time(range.start));
    }

    fn name_tracks(&mut self) {
        let program = self.scope.program();
        self.add("M", BLOCKS, "process_name").args = json!({ "name": program.listing.name });
        let places = self.tracks.iter().map(|(&loc, &track)| (track, program.loc_name(loc)));
        let fixed = [(BLOCKS, "blocks".into()), (INSTRUCTIONS, "instructions".into())];
        for (track, name) in fixed.into_iter().chain(places).collect::<Vec<_>>() {
            self.add("M", track, "thread_name").args = json!({ "name": name });
            self.add("M", track, "thread_sort_index").args = json!({ "sort_index": track });
        }
    }

    fn program(&mut self) {
        let (scope, program) = (self.scope, self.scope.program());
        for block in scope.blocks() {
            for range in scope.positions().clip(&[program.function.extent(block)]) {
                self.slice(BLOCKS, "block", program.block(block), range);
            }
        }
        let mut pressure = None;
        for inst in scope.rows.clone().map(Inst::new) {
            let range = Range { start: inst.before(), end: inst.next().before() };
            self.slice(INSTRUCTIONS, "instruction", program.line(inst), range);
            let live = [Class::Int, Class::Float].map(|c| scope.state.replay.pressure(inst, c));
            if pressure.replace(live) != Some(live) {
                let counter = self.add("C", BLOCKS, "pressure");
                counter.ts = time(range.start);
                counter.args = json!({ "int": live[0], "float": live[1] });
            }
        }
    }

    /// Equal values may share a place. The later is then shown from where the earlier ends.
    fn stays(&mut self, track: &[(Loc, Range, regscope_core::Value)]) {
        let mut filled = Pos(0);
        for &(loc, Range { start, end }, value) in track {
            if filled < end {
                let (name, range) =
                    (self.scope.program().value(value), Range { start: start.max(filled), end });
                self.slice(self.tracks[&loc], "value", name, range);
                filled = end;
            }
        }
    }

    /// Each move is a sliver at either end, within one position, and a flow between the two.
    fn moves(&mut self, together: &[Edit]) {
        let (program, point) = (self.scope.program(), together[0].point);
        let inst = point.inst(program.function);
        let read = if point == Point::Before(inst) { inst.before() } else { inst.clobbers() };
        let width = (TICK / together.len() as u64).max(1);
        for (turn, edit) in (0..).zip(together) {
            let ways = [(edit.from, edit.to), (edit.to, edit.from)];
            let start = time(read) + turn * width % TICK;
            for (way, (from, to)) in ways.into_iter().take(1 + usize::from(edit.swap)).enumerate() {
                let (id, name) = (self.events.len(), program.edit(edit));
                // An exchange's two flows share their slivers' time, so each takes a half.
                let width = if edit.swap { (width / 2).max(1) } else { width };
                let start = start + way as u64 * width;
                for (loc, ts, phase) in [(from, start, "s"), (to, start + TICK, "f")] {
                    let sliver = self.add("X", self.tracks[&loc], &name);
                    (sliver.cat, sliver.ts, sliver.dur) = ("move", ts, Some(width));
                    let flow = self.add(phase, self.tracks[&loc], "move");
                    (flow.cat, flow.ts, flow.id) = ("move", ts, Some(id));
                    flow.bp = (phase == "f").then_some("e");
                }
            }
        }
    }
}
