//! CSV, Perfetto and DOT.

use crate::support::*;
use regscope_export::{Format, Request, View};
use regscope_trace::Replay;
use serde_json::Value;
use std::collections::BTreeMap;

type Row = (String, u32, f64, f64, String, Option<usize>, String);

fn rows(replay: &Replay, request: &Request) -> Vec<Row> {
    let csv = text(replay, request);
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_csv_has_each_value_where_its_operands_find_it_and_says_why() {
    for replay in random_runs(21) {
        let (rows, program) = (rows(&replay, &request(Format::Csv)), replay.program());
        assert!(rows.iter().all(|row| row.2 < row.3 && row.5.is_some() && row.6.ends_with('.')));
        for inst in program.function.insts() {
            let places = replay.trace().result.places(program.function, inst);
            for (operand, &place) in program.function.operands(inst).iter().zip(places) {
                if operand.is_moved() || program.function.values()[operand.value].is_constant() {
                    continue;
                }
                let (name, at) = (
                    program.value(operand.value).to_string(),
                    f64::from(operand.position(inst).0) / 2.0,
                );
                let row = rows.iter().find(|row| row.0 == name && (row.2..row.3).contains(&at));
                assert_eq!(row.map(|row| &row.4), Some(&program.loc_name(place)));
            }
        }
    }
}

#[test]
fn the_csv_follows_the_step_and_the_range() {
    let replay = with_regs(ROTATE, 3);
    let early =
        rows(&replay, &Request { step: Some(10), range: Some((4, 6)), ..request(Format::Csv) });
    let seen: Vec<_> = early.iter().map(|row| (&*row.0, row.2, row.3, &*row.4)).collect();
    let whole = |name| (name, 4.0, 8.0, "undecided");
    assert_eq!(
        seen,
        [whole("a"), whole("b"), whole("c"), whole("k"), ("n", 5.5, 8.0, "undecided")]
    );
}

#[test]
fn a_name_in_the_csv_is_never_a_formula() {
    let rows = rows(&with_regs(AWKWARD, 3), &request(Format::Csv));
    for name in AWKWARD_NAMES {
        let cell = if name == "=1+1" { "'=1+1" } else { name };
        assert!(rows.iter().any(|row| row.0 == cell), "{name}");
    }
    assert!(rows.iter().any(|row| row.6.starts_with("'=1+1")));
}

fn events(replay: &Replay) -> Vec<Value> {
    let mut document: Value =
        serde_json::from_str(&text(replay, &request(Format::Perfetto))).unwrap();
    serde_json::from_value(document["traceEvents"].take()).unwrap()
}

#[test]
fn perfettos_slices_nest_and_each_flow_joins_two_of_them() {
    for replay in random_runs(21) {
        let (events, number) =
            (events(&replay), |event: &Value, key: &str| event[key].as_u64().unwrap());
        let of = |phase: &'static str| events.iter().filter(move |event| event["ph"] == phase);
        let mut tracks = BTreeMap::<_, Vec<_>>::new();
        for slice in of("X") {
            let (start, length) = (number(slice, "ts"), number(slice, "dur"));
            tracks.entry(number(slice, "tid")).or_default().push((start, start + length));
        }
        for (&track, slices) in &tracks {
            assert!(of("M").any(|it| it["name"] == "thread_name" && it["tid"] == track));
            let crosses =
                |a: &(u64, u64)| slices.iter().any(|b| a.0 < b.0 && b.0 < a.1 && a.1 < b.1);
            assert!(!slices.iter().any(|slice| slice.0 == slice.1 || crosses(slice)));
        }
        let edits = &replay.trace().result.edits;
        let flows = edits.len() + edits.iter().filter(|edit| edit.swap).count();
        assert_eq!((of("s").count(), of("f").count()), (flows, flows));
        for (start, finish) in of("s").zip(of("f")) {
            assert!(start["id"] == finish["id"] && number(start, "ts") < number(finish, "ts"));
            for end in [start, finish] {
                assert!(
                    tracks[&number(end, "tid")].iter().any(|slice| slice.0 == number(end, "ts"))
                );
            }
        }
    }
}

#[test]
fn perfetto_has_a_slice_under_each_name() {
    let events = events(&with_regs(AWKWARD, 3));
    for name in AWKWARD_NAMES {
        assert!(
            events.iter().any(|event| event["cat"] == "value" && event["name"] == name),
            "{name}"
        );
    }
}

#[test]
fn dot_has_each_interference_once_and_moves_dashed() {
    let dot = text(&with_regs("c = a + b\nd = c\nprint d, a", 3), &request(Format::Dot));
    let id = |name: &str| {
        dot.lines()
            .find(|it| it.contains(&format!("\"{name}\\n")))
            .unwrap()
            .split(' ')
            .nth(2)
            .unwrap()
    };
    let edge = |a, b, style| format!("  {} -- {}{style};", id(a).min(id(b)), id(a).max(id(b)));
    let mut expected = [
        edge("a", "b", ""),
        edge("a", "c", ""),
        edge("a", "d", ""),
        edge("c", "d", " [style=dashed]"),
    ];
    let mut found: Vec<_> = dot.lines().filter(|line| line.contains(" -- ")).collect();
    expected.sort();
    found.sort_unstable();
    assert_eq!(found, expected);
}

#[test]
fn dot_escapes_what_graphviz_would_read() {
    let replay = with_regs(AWKWARD, 3);
    for graph in [View::Interference, View::Cfg] {
        let dot = text(&replay, &view(Format::Dot, graph));
        for name in ["<a&amp;b>", r#"\"q'"#, r"b\\n{}", "变量é", r#"graph "f\"<&amp;\\" {"#] {
            assert!(dot.contains(name), "{name} in {dot}");
        }
    }
}
