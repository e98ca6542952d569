//! Allocations that someone else made: by name, by line, or as a bare result.

use crate::support::{random_unit, with_regs};
use regscope_core::{Loc, Place};
use regscope_driver::open_trace;
use regscope_ir::random::Shape;
use regscope_trace::{Location, Locations, Options, Replay};
use serde_json::{Value, json};

const SUMS: &str = "c = a + b\nd = c * a\ne = d - b\nprint e\n";

fn open(text: &str, regs: u8, locations: Value) -> Result<Replay, String> {
    let source = json!({"language": "tac", "text": text});
    let trace =
        json!({"version": 1, "source": source, "options": {"regs": regs}, "locations": locations});
    open_trace(&trace.to_string()).map_err(|error| error.to_string())
}

fn verdict(text: &str, regs: u8, locations: Value) -> Result<(usize, usize), String> {
    let replay = open(text, regs, locations)?;
    replay.verdict().map_err(|fault| fault.message.to_string())?;
    Ok((replay.figures().spills, replay.figures().reloads))
}

#[test]
fn a_right_assignment_passes_with_no_inserted_code() {
    let locations = json!({"a": "r0", "b": "R1", "c": "r2", "d": "r0", "e": "r0"});
    assert_eq!(verdict(SUMS, 3, locations), Ok((0, 0)));
}

#[test]
fn a_conflict_names_both_values_and_the_instruction() {
    let locations = json!({"a": "r0", "b": "r1", "c": "r0", "d": "r0", "e": "r0"});
    let fault = "a and c cannot share r0: line 1 (c = a + b) writes c, while line 2 (d = c * a) still needs a.";
    assert_eq!(verdict(SUMS, 3, locations), Err(fault.into()));
}

#[test]
fn a_spilled_value_borrows_a_register_where_it_needs_one() {
    let locations = json!({"a": "r0", "b": "spill", "c": "r1", "d": "r0", "e": "r0"});
    assert_eq!(verdict(SUMS, 2, locations), Ok((1, 2)));
}

#[test]
fn a_value_can_move_at_a_line() {
    let b = json!([[1, "r1"], [2, "s3"], [3, "r1"]]);
    let locations = json!({"a": "r0", "b": b, "c": [[1, "r1"]], "d": "r0", "e": "r0"});
    // At line 2 it is too late: line 1 has overwritten b.
    assert!(
        verdict(SUMS, 2, locations).unwrap_err().starts_with("b and c cannot share r1: line 1")
    );
    let locations = json!({"a": "r0", "b": b, "c": "r2", "d": "r0", "e": "r0"});
    let replay = open(SUMS, 3, locations).unwrap();
    let code =
        replay.trace().result.edits.iter().map(|edit| replay.program().edit(edit).to_string());
    assert_eq!(code.collect::<Vec<_>>(), ["s3 = r1", "r1 = s3"]);
    assert_eq!(replay.verdict(), Ok(()));
}

#[test]
fn two_live_values_cannot_share_a_slot() {
    let locations = json!({"a": "s0", "b": "s0", "c": "r0", "d": "r0", "e": "r0"});
    assert!(verdict(SUMS, 3, locations).unwrap_err().contains("s0"));
}

#[test]
fn temporaries_need_no_location() {
    assert_eq!(verdict("x = a * a + a\nprint x", 2, json!({"a": "r1", "x": "r1"})), Ok((0, 0)));
}

#[test]
fn a_slip_in_the_locations_is_named() {
    let fault = |locations| verdict("total = a + 1\nprint total", 2, locations).unwrap_err();
    assert!(fault(json!({"a": "r0"})).ends_with("no location is given for total"));
    assert!(fault(json!({"a": "r0", "totl": "r0"})).ends_with("did you mean `total`?"));
    assert!(fault(json!({"a": "r2", "total": "r0"})).contains("`a` cannot be in `r2`"));
    assert!(fault(json!({"a": "f0", "total": "r0"})).contains("its places are r0 and r1"));
    assert!(fault(json!({"a": [[1, "r0"], [9, "r1"]]})).contains("line 9"));
    assert!(fault(json!({"a": 3})).contains("expected a place"));
}

/// Each variable's place in a trace, or `spill` if it is not in one register throughout.
fn locations_in(replay: &Replay) -> Locations {
    let (state, program) = (replay.at(replay.steps()), replay.program());
    let variables = program.function.values().entries().filter(|(_, info)| !info.is_literal());
    let named = variables.filter(|(v, _)| {
        program.listing.values[*v].constant.as_ref() != Some(&program.listing.values[*v].name)
    });
    let located = named.map(|(value, _)| {
        let place = match *state.pieces_of(value).map(|(_, p)| p.place).collect::<Vec<_>>() {
            [Place::Reg(reg)] => program.loc_name(Loc::Reg(reg)),
            _ => "spill".into(),
        };
        (program.value(value).to_string(), Location::Throughout(place))
    });
    located.collect()
}

#[test]
fn every_assignment_without_a_conflict_passes_and_no_other_panics() {
    let mut refused = 0;
    for seed in 0..60 {
        let unit = random_unit(seed, &Shape { two_inputs: true, ..Shape::default() });
        let options =
            Options { ssa: seed % 2 == 0, ..with_regs([2, 3, 4, 8, 3][seed as usize % 5]) };
        let main = unit.function(None).unwrap();
        let mut locations =
            locations_in(&Replay::new(unit.trace(main, &options).unwrap()).unwrap());
        locations.retain(|name, _| {
            let code = unit.lower(main, &options).unwrap();
            code.source.variables.iter().any(|variable| variable.name == *name)
        });
        let replay = |locations: &_| Replay::new(unit.assign(main, &options, locations).unwrap());
        let right = replay(&locations).unwrap();
        assert_eq!(right.verdict().map_err(|f| f.message.to_string()), Ok(()), "seed {seed}");

        let mut random = fastrand::Rng::with_seed(seed);
        for location in locations.values_mut() {
            let Location::Throughout(old) = location.clone() else { unreachable!() };
            let other = if old.starts_with('r') { "r1" } else { "s0" }.to_string();
            match random.u8(..4) {
                0 => *location = Location::Throughout(other),
                1 => {
                    *location = Location::FromLines(vec![
                        (0, old),
                        (last_line(&unit.text, &mut random), other),
                    ])
                }
                _ => {}
            }
        }
        let wrong = replay(&locations).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        (0..=wrong.steps()).for_each(|step| drop(wrong.at(step).explanation()));
        refused += usize::from(wrong.verdict().is_err());
    }
    assert!(refused > 40, "{refused}");
}

/// Some line before the end of `main`.
fn last_line(text: &str, random: &mut fastrand::Rng) -> u32 {
    let lines = text.lines().enumerate().skip_while(|(_, line)| !line.starts_with("fn main"));
    random.u32(1..=lines.take_while(|(_, line)| *line != "}").last().unwrap().0 as u32)
}

#[test]
fn a_trace_with_a_result_and_no_events_is_drawn_and_checked() {
    for seed in 0..30 {
        let unit = random_unit(seed, &Shape::default());
        let trace = unit.trace(unit.function(None).unwrap(), &with_regs(3)).unwrap();
        let mut json: Value = serde_json::from_str(&trace.to_json()).unwrap();
        json["events"] = json!([]);
        let replay = open_trace(&json.to_string()).unwrap();
        assert_eq!((replay.verdict(), &replay.trace().result), (Ok(()), &trace.result));
        assert!(replay.at(replay.steps()).pieces().all(|(_, p)| p.place != Place::Undecided));

        let operands = json["result"]["operands"].as_array_mut().unwrap();
        operands.iter_mut().filter(|place| **place == 1).for_each(|place| *place = json!(0));
        assert!(open_trace(&json.to_string()).unwrap().verdict().is_err());
    }
}

#[test]
fn locations_on_x86_64_are_its_register_names_and_a_call_clobbers_them() {
    let text = "fn f(a, b) {\n  c = a - b\n  call f(c, c)\n  return c * a\n}";
    let verdict = |a: &str| {
        let (source, options) =
            (json!({"language": "tac", "text": text}), json!({"target": "x86-64", "regs": 14}));
        let locations = json!({"a": a, "b": "%rsi", "c": "r12"});
        let trace =
            json!({"version": 1, "source": source, "options": options, "locations": locations});
        open_trace(&trace.to_string()).unwrap().verdict().map_err(|fault| fault.message.to_string())
    };
    assert_eq!((verdict("rbx"), verdict("spill")), (Ok(()), Ok(())));
    assert!(verdict("rcx").unwrap_err().contains("clobbers rcx"));
}
