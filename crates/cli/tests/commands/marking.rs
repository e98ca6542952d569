//! `regscope check PROGRAM ANSWER` and `regscope exercise`.

use super::Folder;
use serde_json::{Value, json};

fn marked(answer: &str) -> (i32, Value) {
    let folder = Folder::with("sums.tac", "# Sums\nc = a + b\nd = c * a\nprint d\n");
    let outcome = folder.pipe(answer, "check sums.tac - --regs 2 --json");
    (outcome.status, serde_json::from_str(&outcome.out).unwrap())
}

#[test]
fn a_right_answer_passes_with_its_figures() {
    let (status, report) = marked("a -> spill\nb = r1\nc: r1\nd: r0");
    assert_eq!((status, &report["correct"], &report["spilled"]), (0, &json!(true), &json!(["a"])));
    assert_eq!(report["figures"]["spills"], 1);
    assert_eq!(report["allocator_cost"], 0);
}

#[test]
fn a_conflict_names_both_values_and_the_instruction() {
    let message =
        "Instruction 4 (d = c * a) reads a from r0, but 2 (c = a + b) overwrites r0 with c.";
    let report = json!({
        "correct": false, "verdict": "conflict", "message": message,
        "values": ["a", "c"], "place": "r0", "instruction": "c = a + b", "line": 2,
    });
    assert_eq!(marked("a: r0\nb: r1\nc: r0\nd: r0"), (1, report));
}

#[test]
fn an_unfinished_or_unreadable_answer_is_a_verdict_too() {
    let (status, report) = marked("a: r0\nb: r1");
    assert_eq!((status, &report["missing"]), (1, &json!(["c", "d"])));
    let (status, report) = marked("a: r0\nb: r9");
    assert_eq!((status, &report["verdict"], &report["line"]), (1, &json!("malformed"), &json!(2)));
}

#[test]
fn a_program_alone_is_asked_for_its_answer() {
    let outcome = Folder::with("one.tac", "print 1").run("check one.tac");
    assert!(outcome.status == 1 && outcome.err.contains("name an answer"), "{outcome:?}");
}

#[test]
fn an_exercise_is_a_program_that_its_answer_solves() {
    for feature in ["spill", "split", "cycle", "coalesce"] {
        let make = |rest: &str| {
            let line = format!("exercise --feature {feature} --regs 3 {rest}");
            Folder::with("unused", "").run(&line).out
        };
        for text in [make("--seed ada"), make("--seed ada --part question")] {
            let outcome = Folder::with("set.tac", &text)
                .pipe(&make("--seed ada --part answer"), "check set.tac - --regs 3");
            assert!(outcome.out.starts_with("ok: "), "{outcome:?}");
        }
        assert_ne!(make("--seed ada"), make("--seed bob"));
    }
}
