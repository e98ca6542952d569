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
    let message = "a and c cannot share r0: line 2 (c = a + b) writes c, while line 3 (d = c * a) still needs a.";
    let conflict = json!({
        "message": message, "values": ["a", "c"], "place": "r0", "instruction": "c = a + b",
        "line": 2, "next_iteration": false,
    });
    let mut report = json!({
        "correct": false, "verdict": "conflict", "conflicts": [conflict], "cut_short": false,
        "unmet": [], "regs": 2, "goal": null, "task": "Allocate this program to 2 registers.",
    });
    report.as_object_mut().unwrap().extend(conflict.as_object().unwrap().clone());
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
                .pipe(&make("--seed ada --part answer"), "check set.tac -");
            assert!(outcome.out.starts_with("ok: "), "{outcome:?}");
        }
        assert_ne!(make("--seed ada"), make("--seed bob"));
    }
}

const EXERCISE: &str = "b = a\nc = b + 1\nprint a, c\n
# Allocate this program to 2 registers. Spill nothing, and make the copy vanish.\n";

#[test]
fn every_verdict_states_the_task_that_the_exercise_sets() {
    let task = EXERCISE.split("# ").nth(1).unwrap().trim();
    for (answer, verdict) in [
        ("a, b: r0\nc: r1", "correct"),
        ("a, b, c: r0", "conflict"),
        ("a: r0\nb, c: r1", "goal"),
        ("a, b: r0", "missing"),
        ("a, b: r0\nc: r2", "malformed"),
    ] {
        let folder = Folder::with("set.tac", EXERCISE);
        let plain = folder.pipe(answer, "check set.tac -");
        assert!((plain.out + &plain.err).contains(task), "{answer}");
        assert_eq!(plain.status, i32::from(verdict != "correct"));
        let report: Value =
            serde_json::from_str(&folder.pipe(answer, "check set.tac - --json").out).unwrap();
        let stated = json!([report["verdict"], report["regs"], report["goal"], report["task"]]);
        assert_eq!(stated, json!([verdict, 2, "coalesce", task]));
    }
}

#[test]
fn a_flag_that_contradicts_the_exercise_is_refused() {
    let folder = Folder::with("set.tac", EXERCISE);
    std::fs::write(folder.0.path().join("answer"), "a, b: r0\nc: r1").unwrap();
    for flag in ["--regs 3", "--copies-interfere"] {
        let outcome = folder.run(&format!("check set.tac answer {flag}"));
        assert!(outcome.status == 2 && outcome.err.contains(flag), "{outcome:?}");
    }
    assert_eq!(folder.run("check set.tac answer --regs 2").status, 0);
}

#[test]
fn the_status_is_the_verdict_even_if_nobody_reads_it() {
    // So many conflicts that the report outgrows any buffer.
    let names: Vec<_> = (0..40).map(|n| format!("v{n}")).collect();
    let folder = Folder::with("many.tac", &format!("print {}", names.join(", ")));
    for (rest, status) in [("spill", 0), ("r0", 1), ("r9", 1)] {
        std::fs::write(folder.0.path().join("answer"), format!("{}: {rest}", names.join(", ")))
            .unwrap();
        let (_, unread) = std::io::pipe().unwrap();
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_regscope"));
        command.args(["check", "many.tac", "answer", "--json"]).current_dir(folder.0.path());
        assert_eq!(command.stdout(unread).output().unwrap().status.code(), Some(status));
    }
}
