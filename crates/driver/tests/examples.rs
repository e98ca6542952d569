//! Each example on the page promises one idea. These tests hold it to that promise.

use std::path::Path;

use regscope_core::{
    Action, CopyRule, Decision, EditKind, HintOutcome, Loc, Loops, ScanDecision, Value,
};
use regscope_driver::{Engine, Unit};
use regscope_formats::Language;
use regscope_trace::{LandmarkKind, Options, Replay};

#[derive(serde::Deserialize)]
struct Entry {
    file: String,
    options: Options,
}

fn read(file: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../public/examples");
    std::fs::read_to_string(folder.join(file)).unwrap()
}

fn index() -> Vec<Entry> {
    serde_json::from_str(&read("index.json")).unwrap()
}

fn unit(file: &str) -> Unit {
    let text = read(file);
    Unit::read(&text, Language::recognise(&text)).unwrap()
}

fn example(file: &str) -> Replay {
    let entry = index().into_iter().find(|entry| entry.file == file).unwrap();
    let unit = unit(file);
    Replay::new(unit.trace(unit.function(None).unwrap(), &entry.options).unwrap()).unwrap()
}

fn value(replay: &Replay, name: &str) -> Value {
    replay.program().listing.values.entries().find(|(_, text)| text.name == name).unwrap().0
}

fn first_place(replay: &Replay, name: &str) -> Loc {
    let value = value(replay, name);
    replay.at(replay.steps()).loc(value, replay.span(value).start).unwrap()
}

fn spilled(replay: &Replay) -> Vec<String> {
    replay.trace().result.spilled.iter().map(|&v| replay.program().value(v).to_string()).collect()
}

fn inserted(replay: &Replay) -> Vec<EditKind> {
    replay.trace().result.edits.iter().map(|edit| edit.kind()).collect()
}

fn scans(replay: &Replay) -> impl Iterator<Item = &ScanDecision> {
    replay.trace().events.iter().filter_map(|event| match &event.decision {
        Decision::Scan(scan) => Some(&**scan),
        _ => None,
    })
}

fn honoured_hints(replay: &Replay) -> usize {
    let hints = replay.program().function.values().ids().filter_map(|value| replay.hint(value));
    hints.filter(|hint| matches!(hint.verdict, Some((_, HintOutcome::Honoured)))).count()
}

#[test]
fn every_example_is_checked_and_runs_as_its_source_does() {
    for Entry { file, options } in index() {
        assert_eq!(example(&file).verdict(), Ok(()), "{file}");
        let unit = unit(&file);
        let main = unit.function(None).unwrap();
        let arguments = ["12", "18", "4"].map(String::from);
        let arguments = &arguments[..unit.module.functions[main].params.len()];
        let [source, allocated] = [Engine::Source, Engine::Allocated].map(|engine| {
            let mut output = Vec::new();
            (unit.run(main, &options, engine, arguments, &mut output).unwrap(), output)
        });
        assert_eq!(source, allocated, "{file}");
    }
}

#[test]
fn the_opening_example_has_a_spill_hints_and_a_cycle_of_three() {
    let replay = example(&index()[0].file);
    assert_eq!(spilled(&replay), ["k"]);
    assert_eq!(honoured_hints(&replay), 5);
    let cycle = replay.landmarks().iter().find(|mark| mark.kind == LandmarkKind::Cycle).unwrap();
    assert_eq!(replay.at(cycle.step).copy().unwrap().moves.len(), 3);
    let exchange = replay.at(cycle.step + 1).decision();
    assert!(matches!(exchange, Some(Decision::Edit { rule: CopyRule::Exchange, .. })));
}

#[test]
fn seven_values_share_two_registers_with_no_code_inserted() {
    let replay = example("reuse.tac");
    assert_eq!((scans(&replay).count(), replay.trace().options.regs), (7, 2));
    assert_eq!(inserted(&replay), []);
}

#[test]
fn the_victim_is_the_value_that_is_needed_last() {
    let replay = example("furthest.tac");
    assert_eq!(scans(&replay).filter(|scan| matches!(scan.action, Action::Evict(..))).count(), 1);
    assert_eq!(spilled(&replay), ["last"]);
}

#[test]
fn a_register_is_lent_during_a_hole() {
    let replay = example("hole.tac");
    assert_eq!(replay.ranges(value(&replay, "keep")).len(), 2);
    assert_eq!(first_place(&replay, "square"), first_place(&replay, "keep"));
    assert_eq!(inserted(&replay), []);
}

#[test]
fn hints_remove_every_copy() {
    let replay = example("hints.tac");
    assert!(honoured_hints(&replay) >= 4);
    assert_eq!(inserted(&replay), []);
}

#[test]
fn a_split_is_hoisted_out_of_the_loop() {
    let replay = example("hoist.tac");
    assert_eq!(spilled(&replay), ["bonus"]);
    assert!(scans(&replay).flat_map(|scan| &scan.cuts).any(|cut| cut.hoisted));
    let (function, edits) = (replay.program().function, &replay.trace().result.edits);
    assert!(edits.iter().all(|edit| Loops::of(function).weight(function, edit.point) == 1));
}

#[test]
fn an_evicted_constant_is_made_again_and_never_stored() {
    let replay = example("constant.tac");
    assert_eq!((inserted(&replay), replay.figures().slots), (vec![EditKind::Constant], 0));
}

#[test]
fn two_spilled_values_share_a_slot() {
    let replay = example("slots.tac");
    assert_eq!(spilled(&replay), ["first", "second"]);
    assert_eq!(replay.figures().slots, 1);
}

#[test]
fn arguments_trade_places_and_a_survivor_avoids_the_clobbers() {
    let replay = example("call.tac");
    assert_eq!(inserted(&replay), [EditKind::Swap]);
    let survivor = first_place(&replay, "product").reg().unwrap();
    assert!(!replay.trace().machine.caller_saved.contains(survivor));
}

#[test]
fn reassigned_variables_become_phis() {
    let replay = example("gcd.bril");
    let function = replay.program().function;
    assert_eq!(function.blocks().map(|block| function.phis(block).len()).sum::<usize>(), 2);
}
