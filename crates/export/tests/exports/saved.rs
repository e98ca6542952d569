//! Saved traces: they export as their programs do, and damaged ones never panic.

use crate::support::*;
use regscope_core::Algorithm;
use regscope_driver::open_trace;
use regscope_export::{Request, View, export};
use regscope_trace::{Options, Target};
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[test]
fn a_saved_trace_exports_to_the_same_bytes_as_its_program() {
    let (mut made, requests) = (0, every_request());
    for replay in random_runs(7) {
        let reopened = open_trace(&replay.trace().to_json()).unwrap();
        for request in &requests {
            for step in [None, Some(replay.steps() / 2)] {
                let request = Request { step, ..request.clone() };
                let bytes = export(&replay, &request);
                assert!(bytes == export(&reopened, &request), "{request:?}");
                made += usize::from(bytes.is_ok());
            }
        }
    }
    assert!(made > 7 * requests.len(), "{made}");
}

/// The JSON pointer of every number and every list.
fn parts(json: &Value, path: String, found: &mut Vec<String>) {
    match json {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| parts(it, format!("{path}/{key}"), found))
        }
        Value::Array(items) => {
            (0..).zip(items).for_each(|(n, it)| parts(it, format!("{path}/{n}"), found))
        }
        _ => {}
    }
    found.extend((json.is_number() || json.is_array()).then_some(path));
}

fn damage(part: &mut Value, random: &mut fastrand::Rng) {
    match part.as_array_mut().filter(|items| !items.is_empty()) {
        None => *part = json!([0, 1, 2, 3, 7, 40, 66, u32::MAX - 1, u32::MAX][random.usize(..9)]),
        Some(items) => {
            match (random.usize(..items.len()), random.usize(..items.len()), random.u8(..4)) {
                (one, _, 0) => drop(items.remove(one)),
                (one, other, 1) => items.insert(one, items[other].clone()),
                (one, other, 2) => items.swap(one, other),
                (one, ..) => items.truncate(one),
            }
        }
    }
}

#[test]
fn a_damaged_trace_is_refused_or_exported_without_a_panic() {
    let (mut random, requests, mut opened) = (fastrand::Rng::with_seed(1), every_request(), 0);
    let programs = [(ROTATE, Target::Teaching), (AWKWARD, Target::X86_64)];
    for (allocator, (text, target)) in
        Algorithm::ALL.into_iter().flat_map(|it| programs.map(|program| (it, program)))
    {
        let json = json!(
            record(text, &Options { allocator, target, regs: 4, ..Options::default() }).trace()
        );
        let mut paths = Vec::new();
        parts(&json, String::new(), &mut paths);
        for _ in 0..40 {
            let (mut damaged, path) = (json.clone(), &paths[random.usize(..paths.len())]);
            damage(damaged.pointer_mut(path).unwrap(), &mut random);
            let Ok(replay) = open_trace(&damaged.to_string()) else { continue };
            opened += 1;
            (0..=replay.steps()).for_each(|step| drop(replay.at(step).explanation()));
            for request in &requests {
                let step = random.bool().then(|| random.usize(..=replay.steps()));
                drop(export(&replay, &Request { step, ..request.clone() }));
            }
        }
    }
    assert!(opened > 100, "{opened}");
}

#[test]
fn a_trace_of_one_function_leaves_the_rest_of_a_large_file_out() {
    let others: String = (0..4000).map(|n| format!("fn f{n}(a) {{\n  return a\n}}\n")).collect();
    let json = with_regs(&format!("{others}{ROTATE}"), 3).trace().to_json();
    assert!(json.len() < 8000, "{}", json.len());
    let reopened = open_trace(&json).unwrap();
    let (trace, [start, end]) =
        (reopened.trace(), reopened.trace().listing.insts[regscope_core::Inst(1)].span);
    assert_eq!(&trace.source.text[start as usize..end as usize], "k = a * b");
    assert_eq!((trace.source.first_line, trace.to_json()), (Some(12_004), json));
}

#[test]
fn every_tag_of_version_1_opens_and_is_explained() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/version-1-tags");
    let paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    for path in &paths {
        let replay = open_trace(&std::fs::read_to_string(path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert!(replay.verdict().is_ok(), "{}", path.display());
        for state in (0..=replay.steps()).map(|step| replay.at(step)) {
            assert!(!state.explanation().sentences.is_empty(), "{}", path.display());
            assert!(!state.is_supplied() || state.question().is_some(), "{}", path.display());
        }
    }
    assert_eq!(paths.len(), 25);
}

#[test]
fn every_version_1_trace_opens_explains_and_exports() {
    let mut runs = BTreeSet::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/version-1")).unwrap()
    {
        let path = entry.unwrap().path();
        let replay = open_trace(&std::fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert!(replay.verdict().is_ok() && replay.figures().spills > 0, "{}", path.display());
        assert!((0..=replay.steps()).all(|step| !replay.at(step).explanation().heading.is_empty()));
        for request in every_request().iter().filter(|it| it.view() != View::Copy) {
            assert!(export(&replay, request).is_ok(), "{}: {request:?}", path.display());
        }
        let options = &replay.trace().options;
        runs.insert((options.allocator.name(), options.target as u8));
    }
    assert_eq!(runs.len(), 14, "seven allocators on two machines");
}
