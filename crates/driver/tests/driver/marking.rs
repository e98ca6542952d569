//! Students' answers, and the exercises that ask for them.

use crate::support::with_regs;
use regscope_driver::{Engine, Exercise, Feature, Mark, Unit};
use regscope_formats::Language;
use regscope_trace::LandmarkKind;
use std::collections::BTreeSet;

const SUMS: &str = "c = a + b\nd = c * a\nprint d\n";

/// How many stores a right answer takes, or what is wrong with it.
fn mark(program: &str, regs: u8, answer: &str) -> Result<usize, String> {
    let unit = Unit::read(program, Language::Tac).unwrap();
    match unit.mark(0, &with_regs(regs), answer).unwrap() {
        Mark::Slip(slip) => Err(slip.to_string()),
        Mark::Drawn(replay) => match replay.verdict() {
            Ok(()) => Ok(replay.figures().spills),
            Err(fault) => Err(fault.message.to_string()),
        },
    }
}

#[test]
fn an_answer_may_be_written_as_people_write() {
    for answer in [
        "a: r0\nb: r1\nc: r1\nd: r0\n",
        "\u{feff}a = R0\r\n\r\nb -> r1 # mine\r\nc → r1\r\nd => r0 // last",
        "- a: r0\n- b: r1\n* c: r1\n• `d`: `r0`.",
        "a, d: r0; b, c: r1",
        "r0: a, d\nR1 = {b, c} (never live at once)",
        "r0: a, d; r1: b, c",
        "1. a - r0\n2) b – r1\n3. c: r1 (b is dead, so it is free)\n10. d: r0",
        "{a ↦ r0, b ↦ r1, c ↦ r1, d ↦ r0}",
        "a\tr0\rb\tr1\rc\u{a0}:\u{a0}r1\rd in r0\ra: r0",
        r#" {"a": "r0", "b": "r1", "c": "r1", "d": "r0"}"#,
        "```text\ra, d: r0\rb, c: r1\r```\r",
    ] {
        assert_eq!(mark(SUMS, 2, answer), Ok(0), "{answer}");
    }
}

#[test]
fn exactly_the_proper_colourings_are_accepted() {
    for code in 0..81 {
        let [a, b, c, d] = [1, 3, 9, 27].map(|unit| code / unit % 3);
        let answer = format!("a: r{a}\nb: r{b}\nc: r{c}\nd: r{d}");
        assert_eq!(mark(SUMS, 3, &answer).is_ok(), a != b && a != c, "{answer}");
    }
}

#[test]
fn of_several_conflicts_the_first_is_named() {
    let program = "b = a + 1\nc = b + 1\nnext:\nd = c + 1\ne = d + 1\nprint a, d, e";
    let fault = mark(program, 2, "a, b, c: r0\nd, e: r1").unwrap_err();
    assert!(fault.ends_with("(b = a + 1) overwrites r0 with b."), "{fault}");
}

#[test]
fn a_copy_may_share_a_register_with_its_live_source() {
    assert_eq!(mark("b = a\nprint a, b", 2, "a: r0, b: r0"), Ok(0));
}

#[test]
fn a_variable_may_be_spilled_or_split() {
    assert_eq!(mark(SUMS, 3, "a: spill, b: r1, c: r1, d: r0"), Ok(1));
    assert_eq!(mark(SUMS, 3, "a: r0 then r2 at line 2, b: r1, c: r1, d: r0"), Ok(0));
    assert!(mark(SUMS, 3, "a: r0 then r1 at line 2, b: r1, c: r1, d: r0").is_err());
}

#[test]
fn a_place_may_come_first_unless_a_variable_has_its_name() {
    for answer in ["spill a\nr1: b, c\nd: r0", "spilled: a\nr1 b, c\nr0 -> d"] {
        assert_eq!(mark(SUMS, 3, answer), Ok(1), "{answer}");
    }
    assert_eq!(mark("s1 = f2 + 1\nprint s1, f2", 2, "s1: r0\nf2: r1"), Ok(0));
}

#[test]
fn a_slip_is_named_with_its_line() {
    for (answer, message) in [
        ("", "no location is given for "),
        ("a: r0\nb: r1\nc:\nd: r0", "no location is given for c"),
        ("a: r0\n\nb r1", "line 3: expected a name and a place"),
        ("a: r0\na: r1", "line 2: `a` is given two places"),
        ("{\"a\": \"r0\",\n\"a\": \"r1\"}", "line 2: `a` is given two places"),
        ("{\"a\": \"r0\",\n\"b\": 1}", "line 2: expected a place"),
        ("a: r0\nb: r7", "line 2: `b` cannot be in `r7`"),
        ("a: r0\nq: r1", "line 2: there is no variable `q`"),
        ("a: r0 then r1", "line 1: expected a place and a line"),
    ] {
        let found = mark(SUMS, 2, answer).unwrap_err();
        assert!(found.starts_with(message), "{answer:?} gave {found}");
    }
}

#[test]
fn every_exercise_is_short_has_its_feature_and_accepts_its_own_answer() {
    for feature in [Feature::Spill, Feature::Split, Feature::Cycle, Feature::Coalesce] {
        let mut programs = BTreeSet::new();
        for seed in 0..15 {
            let regs = 2 + seed as u8 % 5;
            let (options, case) = (with_regs(regs), format!("{feature:?} {seed}"));
            let exercise = Exercise::generate(seed, feature, &options).expect(&case);
            assert_eq!(Exercise::generate(seed, feature, &options).as_ref(), Some(&exercise));
            let Exercise { program, answer, .. } = exercise;
            assert!(program.lines().count() <= 22, "{program}");
            let unit = Unit::read(&program, Language::Tac).unwrap();
            let Ok(Mark::Drawn(replay)) = unit.mark(0, &options, &answer) else { panic!("{case}") };
            assert_eq!(replay.verdict(), Ok(()), "{case}");
            let has_feature = match feature {
                Feature::Spill => answer.contains("spill"),
                Feature::Split => answer.contains("then spill"),
                Feature::Cycle => replay.finished().count(LandmarkKind::Cycle) > 0,
                Feature::Coalesce => {
                    let is_copy = |line: &str| line.contains('=') && line.split(' ').count() == 3;
                    program.lines().any(is_copy) && replay.figures().cost == 0
                }
            };
            assert!(has_feature, "{case}:\n{program}{answer}");
            let [source, allocated] = [Engine::Source, Engine::Allocated].map(|engine| {
                let (arguments, mut output) = (["3".into(), "5".into()], Vec::new());
                (unit.run(0, &options, engine, &arguments, &mut output).unwrap(), output)
            });
            assert_eq!(source, allocated, "{case}");
            programs.insert(program);
        }
        assert_eq!(programs.len(), 15);
    }
}
