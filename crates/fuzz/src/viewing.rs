//! Opens a trace, and asks of it what the page and the command line would.

use crate::one_of;
use fastrand::Rng;
use regscope_core::Id;
use regscope_driver::{Execution, Unit, assembly, open_trace};
use regscope_export::{Format, Request, Style, View, export};
use regscope_trace::{Replay, State, Stored, Trace, TraceReader, allocated_program};
use std::hint::black_box;
use std::sync::Arc;

pub fn try_trace(json: &str, random: &mut Rng) -> bool {
    if Trace::is_trace(json) && random.u8(..8) == 0 {
        let [whole, in_parts] = [Stored::from_json(json), TraceReader::new(json).finish()];
        assert_eq!(format!("{whole:?}"), format!("{in_parts:?}"));
    }
    open_trace(json).map(|replay| look_at(replay, random)).is_ok()
}

pub fn look_at(replay: Replay, random: &mut Rng) {
    let stride = 1 + replay.steps() / 200;
    for step in (random.usize(..stride)..=replay.steps()).step_by(stride) {
        black_box((replay.at(step).explanation(), replay.at(step).question()));
    }
    for _ in 0..4 {
        inspect(replay.at(random.usize(..=replay.steps())));
        let mut requests = std::iter::repeat_with(|| any_request(&replay, random));
        let request = requests.find(|it| it.format != Format::Png && it.check().is_ok());
        black_box(request.map(|request| export(&replay, &request)));
    }
    black_box((replay.figures(), allocated_program(replay.program(), &replay.trace().result)));
    for line in assembly(&replay, None).into_iter().flatten() {
        black_box((line.inst(&replay), line.comment(&replay), line.step(&replay)));
    }
    watch(replay, random);
}

fn inspect(state: State) {
    let insts = state.program().function.insts();
    black_box((state.copy(), state.copy_as_text(), state.scan_lists(), state.register_file()));
    black_box((state.focus(), state.focus_row(), state.asked_piece()));
    black_box(state.liveness_table(0..insts.len()));
    for inst in insts.filter(|inst| inst.index() < 100) {
        black_box(state.rewritten(inst));
    }
    for (piece, _) in state.pieces().take(100) {
        black_box((state.reason_for(piece), state.piece_name(piece), state.next_change(piece)));
    }
}

fn any_request(replay: &Replay, random: &mut Rng) -> Request {
    let numbers = 2 * replay.program().function.insts().len() as u32 + 2;
    Request {
        format: one_of(&Format::NAMED, random).1,
        view: random.bool().then(|| one_of(&View::NAMED, random).1),
        step: random.bool().then(|| random.usize(..=replay.steps() + 1)),
        range: (random.u8(..4) == 0).then(|| (random.u32(..numbers), random.u32(..numbers))),
        style: one_of(&Style::NAMED, random).1,
        across: random.u8(..4) == 0,
        caption: random.u8(..4) == 0,
        scale: None,
    }
}

/// Runs the allocation forwards and backwards, whether it is right or wrong.
fn watch(replay: Replay, random: &mut Rng) -> Option<()> {
    let source = &replay.trace().source;
    let unit = Unit::read(&source.text, source.language.parse().ok()?).ok()?;
    let executable = unit.watchable(Arc::new(replay)).ok()?;
    let args = Vec::from_iter(executable.parameters().into_iter().map(|(_, word)| word));
    let mut execution = Execution::start(Arc::new(executable), &args).ok()?;
    for _ in 0..3 {
        execution.aim(random.u64(..60));
        execution.work(200);
        black_box((execution.contents(), execution.executed(), execution.outcome()));
    }
    Some(())
}
