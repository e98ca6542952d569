//! Students' answers, and the exercises that ask for them.

mod conflicts;
mod goals;
mod oracle;
mod traces;

use crate::support::{read, with_regs};
use regscope_driver::{Mark, Unit};
use regscope_formats::Language;
use regscope_trace::{Options, Replay};

const SUMS: &str = "c = a + b\nd = c * a\nprint d\n";

/// The replay of an answer that can be judged.
fn marked(program: &str, options: &Options, answer: &str) -> Box<Replay> {
    match read(program).mark(0, options, answer) {
        Ok(Mark::Drawn(replay)) => replay,
        Ok(Mark::Slip(slip)) => panic!("{slip}\n{program}{answer}"),
        Err(error) => panic!("{error}\n{program}{answer}"),
    }
}

fn messages(replay: &Replay) -> Vec<String> {
    replay.findings().all.iter().map(|finding| finding.message.to_string()).collect()
}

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
        "variable,register\na,r0\n\"b\",\"r1\",\nc;r1\n,,\nd r0",
        "| Name | Register |\n|---|---|\n| a | r0 |\n| r1 | b | c |\n| d | $r0 |",
        "a: r0 [an input]\nb: r1 (r1 is free)\nc:  R1 , d : r0",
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
        ("a: r0\n\nb is first", "line 3: expected a name and a place"),
        ("a: r0\na: r1", "line 2: `a` is given two places"),
        ("{\"a\": \"r0\",\n\"a\": \"r1\"}", "line 2: `a` is given two places"),
        ("{\"a\": \"r0\",\n\"b\": 1}", "line 2: expected a place"),
        ("a: r0\nb: r7", "line 2: `b` cannot be in `r7`"),
        ("a: r0\nq: r1", "line 2: there is no variable `q`"),
        ("a: r0\nb: r1 (spilled later)", "line 2: `(spilled later)` names a place"),
        ("a: r0\nb: r1 [r0 after line 1]", "line 2: `(r0 after line 1)` names a place"),
        ("a: red\nb: blue\nc: blue\nd: red", "line 1: `a` cannot be in `red`"),
        ("a: r1\nb: r2\nc: r2\nd: r1", "line 2: `b` cannot be in `r2`: its places are r0 and r1"),
        ("a: s1\nb: s2\nc: s2\nd: s1", "line 1: `s1` is a stack slot here"),
        ("a: spill\nb: s0\nc: s1\nd: s0", "line 2: `s0` is a stack slot here"),
        ("a, d: r0\nb, c: r1\nr0 = r1", "line 3: moves can be given only for"),
        ("a: r0 then r1", "line 1: expected a place and a line"),
    ] {
        let found = mark(SUMS, 2, answer).unwrap_err();
        assert!(found.starts_with(message), "{answer:?} gave {found}");
    }
}

#[test]
fn a_move_counts_however_it_is_set_off() {
    for a in ["r0 (then r1 at line 2)", "r0, then r1 at line 2", "r0[Then R1 from line 2]"] {
        let fault = mark(SUMS, 3, &format!("a: {a}\nb, c: r1\nd: r0")).unwrap_err();
        assert!(fault.contains("cannot share r1"), "{a}: {fault}");
    }
}

#[test]
fn slots_alone_are_an_answer_once_they_are_spelt_as_slots() {
    assert!(mark(SUMS, 2, "a: slot 0\nb, c: slot1\nd: Slot 0").is_ok());
}

#[test]
fn an_answer_with_too_many_places_is_refused_before_they_are_listed() {
    let names: Vec<_> = (0..1000).map(|n| format!("v{n}")).collect();
    let moves: String = (1..1000).map(|line| format!(" then r0 at line {line}")).collect();
    let fault = mark(SUMS, 2, &format!("{}: r0{moves}", names.join(", "))).unwrap_err();
    assert!(fault.starts_with("line 1: an answer may give at most 500000 places"), "{fault}");
}
