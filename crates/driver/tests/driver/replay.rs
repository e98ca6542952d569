//! A trace, saved and opened again, gives the allocator's own state at every step.

use crate::support::{random_unit, with_regs};
use regscope_core::{
    Algorithm, Allocator, ColouringStep, Decision, Edit, Function, Piece, PieceId, ScanLists,
    Settings, Value,
};
use regscope_driver::open_trace;
use regscope_ir::random::Shape;
use regscope_trace::{
    Options, Replay, State, Stored, Trace, TraceError, TraceReader, allocated_program,
};

#[derive(Debug, PartialEq)]
struct Snapshot {
    /// Without the entry, where the picture has the parameters live and the allocator defines them.
    live_in: Vec<Vec<Value>>,
    pieces: Option<Vec<(PieceId, Piece)>>,
    lists: Option<ScanLists>,
    edits: Vec<Edit>,
}

fn of_allocator(allocator: &Allocator, function: &Function) -> Snapshot {
    let live_in = |block| {
        let mut values: Vec<_> = allocator.live_in(block).collect();
        values.sort();
        values
    };
    let is_live = |(_, piece): &(PieceId, Piece)| piece.span.start < piece.span.end;
    Snapshot {
        live_in: function.blocks().skip(1).map(live_in).collect(),
        pieces: allocator
            .pieces()
            .map(|it| it.all().entries().map(|(id, &p)| (id, p)).filter(is_live).collect()),
        lists: allocator.scan_lists(),
        edits: allocator.allocation().edits.clone(),
    }
}

fn of_state(state: State) -> Snapshot {
    let mut pieces: Vec<_> = state.pieces().collect();
    pieces.sort_by_key(|&(id, _)| id);
    let is_early = matches!(
        state.decision(),
        None | Some(Decision::Loops(_) | Decision::LiveIn { .. } | Decision::Ranges { .. })
    );
    Snapshot {
        live_in: state.program().function.blocks().skip(1).map(|it| state.live_in(it)).collect(),
        pieces: (!is_early).then_some(pieces),
        lists: state.scan_lists(),
        edits: state.edits().to_vec(),
    }
}

fn small() -> Shape {
    Shape { blocks: 5, statements: 3, variables: 6, ..Shape::default() }
}

/// Each seed with the next of the allocators.
fn runs(seeds: u64) -> impl Iterator<Item = (u64, Options)> {
    (0..seeds).zip(Algorithm::ALL.into_iter().cycle()).map(|(seed, allocator)| {
        let settings = Settings { pin_hot: seed % 3 == 0, ..Settings::default() };
        (seed, Options { allocator, settings, ssa: seed % 2 == 0, ..with_regs(3) })
    })
}

#[test]
fn replay_gives_the_allocators_state_forwards_and_backwards() {
    for (seed, options) in runs(21) {
        let unit = random_unit(seed, &small());
        let function = unit.lower(0, &options).unwrap().lowered.function;
        let mut recording = unit.record(0, &options).unwrap();
        let mut snapshots = vec![of_allocator(recording.allocator(), &function)];
        while recording.step().unwrap() {
            snapshots.push(of_allocator(recording.allocator(), &function));
        }
        let own = recording.allocator().clone();
        let trace = recording.finish().unwrap();
        let replay = open_trace(&trace.to_json()).unwrap();
        assert_eq!(*replay.trace(), trace);
        assert!(
            function.values().ids().all(|value| own.ranges(value) == Some(replay.ranges(value)))
        );
        for step in (0..snapshots.len()).chain((0..snapshots.len()).rev()) {
            assert_eq!(of_state(replay.at(step)), snapshots[step], "seed {seed}, step {step}");
        }
    }
}

/// Asks for all that a view can ask for.
fn show(replay: &Replay) {
    allocated_program(replay.program(), &replay.trace().result);
    for state in (0..=replay.steps()).map(|step| replay.at(step)) {
        let explanation = state.explanation();
        assert!(!explanation.heading.is_empty() && !explanation.sentences.is_empty());
        assert!(state.focus_row().is_none_or(|row| row < replay.program().function.insts().len()));
        state.copy();
        state.question();
        state.focus_row().map(|row| state.rewritten(regscope_core::Inst(row as u32)));
    }
}

#[test]
fn every_step_is_explained_and_every_copy_ends_with_all_its_moves_made() {
    for (seed, options) in runs(28) {
        let replay = Replay::new(random_unit(seed, &small()).trace(0, &options).unwrap()).unwrap();
        show(&replay);
        for step in 1..=replay.steps() {
            let Some(copy) = replay.at(step).copy() else { continue };
            let goes_on = step < replay.steps()
                && replay.at(step + 1).copy().is_some_and(|next| next.point == copy.point);
            assert!(
                goes_on || copy.moves.iter().all(|&(_, made)| made),
                "seed {seed}, step {step}"
            );
        }
    }
}

#[test]
fn a_trace_with_any_number_changed_is_refused_or_shown_without_a_panic() {
    Algorithm::ALL.into_iter().for_each(damage_a_trace);
}

fn damage_a_trace(allocator: Algorithm) {
    let shape = Shape { blocks: 3, statements: 1, variables: 4, max_params: 3, ..Shape::default() };
    let mut trace =
        random_unit(1, &shape).trace(0, &Options { allocator, ssa: true, ..with_regs(3) }).unwrap();
    trace.source.text = " ".repeat(trace.source.text.len());
    let json = trace.to_json();
    let digits: Vec<_> =
        json.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
    let mut rng = fastrand::Rng::with_seed(0);
    let mut refused = 0;
    for _ in 0..600 {
        let (mut damaged, at) = (json.clone(), digits[rng.usize(..digits.len())]);
        damaged.replace_range(at..=at, ["0", "1", "7", "99", "4294967295"][rng.usize(..5)]);
        drop(open_trace(&damaged));
        // That refuses nearly all, and the views must stand whatever merely refers to nothing absent.
        match Stored::from_json(&damaged) {
            Ok(Stored::Full(trace)) if let Ok(replay) = Replay::new((*trace).clone()) => {
                show(&replay)
            }
            _ => refused += 1,
        }
    }
    assert!((100..600).contains(&refused), "{refused}");
}

#[test]
fn a_newer_or_truncated_trace_says_so() {
    let json = random_unit(0, &small()).trace(0, &with_regs(3)).unwrap().to_json();
    let newer = open_trace(r#"{"version": 99, "anything": []}"#);
    assert!(matches!(newer, Err(TraceError::Newer(99))));
    assert!(Trace::is_trace(&json[..json.len() / 2]));
    assert!(matches!(open_trace(&json[..json.len() / 2]), Err(TraceError::Malformed(_))));
}

#[test]
fn the_replayed_graph_has_the_degrees_that_the_allocator_saw() {
    let mut compared = 0;
    for (seed, options) in runs(70).filter(|(_, it)| it.allocator.colours()) {
        let replay = Replay::new(random_unit(seed, &small()).trace(0, &options).unwrap()).unwrap();
        for state in (1..=replay.steps()).map(|step| replay.at(step)) {
            if let Some(&ColouringStep::Simplify { node, degree }) = state.colouring() {
                let graph = state.previous().graph().unwrap();
                assert_eq!(
                    (graph.degree(node), graph.open_moves_of(node).count()),
                    (degree as usize, 0)
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 500);
}

#[test]
fn a_trace_in_parts_is_the_same_json_and_reads_back_the_same() {
    let unit = random_unit(3, &Shape::default());
    for allocator in Algorithm::ALL {
        let trace = unit.trace(0, &Options { allocator, ..with_regs(4) }).unwrap();
        assert_eq!(trace.to_json(), serde_json::to_string(&trace).unwrap() + "\n");
        let pretty = serde_json::to_string_pretty(&serde_json::to_value(&trace).unwrap()).unwrap();
        for json in [trace.to_json(), pretty] {
            let mut reader = TraceReader::new(&json);
            while reader.step() {}
            assert!(json[reader.position()..].trim_start().starts_with(']'), "all steps are read");
            assert!(matches!(reader.finish(), Ok(Stored::Full(read)) if *read == trace));
        }
    }
}

#[test]
fn a_damaged_trace_gets_the_same_answer_whole_and_in_parts() {
    let options = Options { allocator: Algorithm::Dsatur, ..with_regs(2) };
    let json = crate::support::read("c = a + b\nreturn c").trace(0, &options).unwrap().to_json();
    for at in 0..json.len() {
        for damage in ["", ",", "]", "2"] {
            let json = [&json[..at], damage, &json[at + 1..]].concat();
            let [whole, parts] = [Stored::from_json(&json), TraceReader::new(&json).finish()];
            assert_eq!(format!("{parts:?}"), format!("{whole:?}"), "{json}");
        }
    }
}

#[test]
fn a_sentence_calls_a_numbered_block_a_block() {
    let text = "define i32 @f(i32 %0) {\n  br label %2\n2:\n  ret i32 %0\n}";
    let unit = regscope_driver::Unit::read(text, regscope_formats::Language::Llvm).unwrap();
    let replay = Replay::new(unit.trace(0, &with_regs(2)).unwrap()).unwrap();
    assert!(replay.find_step("is live into block 2").is_some());
    assert!(replay.find_step("Walk back through block 2").is_some());
}
