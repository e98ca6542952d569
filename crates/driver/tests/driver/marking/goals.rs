//! Exercises: the task in their text, their goals, and their own answers.

use super::{marked, messages};
use crate::support::{agree, read, using, with_regs};
use regscope_core::Algorithm;
use regscope_driver::{Exercise, Feature, Mark};
use regscope_trace::{Goal, Task};
use std::collections::BTreeSet;

/// What is wrong with an answer to `code`, set with this goal at three registers.
fn faults(code: &str, goal: Goal, answer: &str) -> Vec<String> {
    let program = format!("{code}\n# {}\n", Task { regs: 3, goal: Some(goal) });
    messages(&marked(&program, &with_regs(8), answer))
}

#[test]
fn a_task_is_read_back_from_its_comment_however_that_is_wrapped() {
    let task = |text: &str| read(&format!("print a\n{text}")).task().map_err(|it| it.message);
    let spills = [None, Some(0), Some(2)].map(Goal::Spill);
    for goal in spills.into_iter().chain([Goal::Split, Goal::Cycle, Goal::Coalesce]) {
        let set = Task { regs: 5, goal: Some(goal) };
        assert_eq!(task(&format!("# {set}")), Ok(Some(set)));
        assert_eq!(
            task(&format!("# Q2: {set}").replace(", ", ",\n#   ").replace('\'', "’")),
            Ok(Some(set))
        );
    }
    assert_eq!(
        task("# allocate this program to two registers"),
        Ok(Some(Task { regs: 2, goal: None }))
    );
    assert_eq!(task("# Allocate this program to taste."), Ok(None));
    assert!(
        task("# Allocate this program to 2 registers.\n# Allocate this program to 3 registers.")
            .is_err()
    );
}

#[test]
fn an_exercise_is_marked_with_its_own_registers() {
    let unit = read("print a\n# Allocate this program to 3 registers. Spill as little as you can.");
    assert!(matches!(unit.mark(0, &with_regs(4), "a: r3"), Ok(Mark::Slip(_))));
    assert!(matches!(unit.mark(0, &with_regs(2), "a: r2"), Ok(Mark::Drawn(_))));
}

#[test]
fn a_limit_on_spills_binds_and_a_wish_does_not() {
    let (code, answer) = ("c = a + b\nprint c", "a, b: spill\nc: r0");
    assert_eq!(
        faults(code, Goal::Spill(Some(1)), answer),
        ["The answer spills a and b, but may spill at most 1 variable."]
    );
    assert!(faults(code, Goal::Spill(None), answer).is_empty());
}

#[test]
fn a_copy_vanishes_only_if_both_its_ends_are_in_one_register() {
    let faults = |answer| faults("b = a + 1\nc = b\nprint c", Goal::Coalesce, answer);
    assert!(faults("a, b, c: r1").is_empty());
    assert_eq!(
        faults("a, b: r0\nc: r1"),
        ["The copy on line 2 (c = b) does not vanish: b is in r0, and c in r1."]
    );
    assert_eq!(faults("a, c: r1\nb: r0 then r1 at line 2").len(), 1);
    assert_eq!(faults("a: r0\nb, c: s0"), ["The answer spills b and c, but may spill nothing."]);
}

#[test]
fn a_split_leaves_one_register_for_memory_and_returns_to_another() {
    let is_met = |a: &str| {
        faults(
            "b = a + 1\nc = b + 1\nd = c + a\nprint d",
            Goal::Split,
            &format!("a: {a}\nb, c, d: r0"),
        )
        .is_empty()
    };
    assert!(is_met("r1 then spill at line 2 then r2 at line 3"));
    assert!(is_met("r1 then s0 at line 1 then r2 at line 3"));
    let others = ["r1", "spill", "r1 then r2 at line 2", "r1 then s0 at line 2 then r1 at line 3"];
    assert!(!others.into_iter().any(is_met));
    assert!(!is_met("r1 then spill at line 2 then r2 at line 4"), "it is dead by then");
}

const TURN: &str = "live-in: a, b
top:
turn:
  x = phi(top: a, turn: y)
  y = phi(top: b, turn: x)
  i = phi(top: 3, turn: j)
  j = i - 1
  if j > 0 goto turn
print x, y";

#[test]
fn the_moves_of_a_cycle_are_marked_in_their_order() {
    let faults =
        |moves: &str| faults(TURN, Goal::Cycle, &format!("a, x: r0\nb, y: r1\ni, j: r2\n{moves}"));
    for moves in [
        "swap r0, r1",
        "xchg(r1, r0)",
        "moves: r0 <-> r1",
        "Moves:\n1. s0 = r0\n2. r0 = r1\n3. r1 = s0 (from the slot)",
        "r0 -> s4; r1 -> r0; s4 -> r1",
        "s0 <- r2, r2 <- r0, r0 <- r1, r1 <- r2, r2 <- s0",
    ] {
        assert_eq!(faults(moves), [""; 0], "{moves}");
    }
    assert!(faults("")[0].contains("moves are missing"));
    assert_eq!(
        faults("r0 = r1\nr1 = r0"),
        ["After the moves, r1 must hold x for y on the next iteration, not y."]
    );
    assert!(
        faults("r2 = r0\nr0 = r1\nr1 = r2")[0].starts_with("After the moves, r2 must hold j for i")
    );
    assert!(
        faults("s0 = r0\ns1 = s0\nr0 = r1\nr1 = s1")[0].starts_with("The machine has no s1 = s0")
    );
}

#[test]
fn it_is_the_answers_own_moves_that_are_drawn_and_costed() {
    let answer = r#"{"a": "r0", "x": "r0", "b": "r1", "y": "r1", "i": "r2", "j": "r2",
        "moves": ["s0 = r0", "r0 = r1", "r1 = s0"]}"#;
    let replay = marked(TURN, &with_regs(3), answer);
    let figures = replay.figures();
    assert_eq!((replay.verdict(), figures.swaps, figures.spills, figures.moves), (Ok(()), 0, 1, 1));
    (0..=replay.steps()).for_each(|step| drop(replay.at(step).explanation()));
}

#[test]
fn every_exercise_is_short_and_accepts_its_own_answer_but_not_one_that_spills_everything() {
    for feature in [Feature::Spill, Feature::Split, Feature::Cycle, Feature::Coalesce] {
        let mut programs = BTreeSet::new();
        for seed in 0..35 {
            let allocator = Algorithm::ALL[seed as usize % 7];
            let options = using(allocator, 2 + seed as u8 % 5);
            let case = format!("{feature:?}, {options:?}, seed {seed}");
            let Some(exercise) = Exercise::generate(seed, feature, &options) else {
                // Poletto's scan spills more to get scratch registers, and not all allocators split.
                let is_beyond_it = match feature {
                    Feature::Spill => allocator == Algorithm::Poletto,
                    Feature::Split => allocator != Algorithm::LinearScan,
                    Feature::Cycle | Feature::Coalesce => false,
                };
                assert!(is_beyond_it, "{case}");
                continue;
            };
            assert_eq!(Exercise::generate(seed, feature, &options).as_ref(), Some(&exercise));
            let Exercise { program, answer, question, .. } = exercise;
            assert!(program.lines().count() <= 24, "{program}");
            let replay = marked(&program, &with_regs(9), &answer);
            assert_eq!(
                (replay.verdict(), replay.trace().task().to_string()),
                (Ok(()), question),
                "{case}"
            );
            let names = answer.lines().filter_map(|line| line.split_once(": "));
            let lazy: String = names.map(|(name, _)| format!("{name}: spill\n")).collect();
            assert!(marked(&program, &options, &lazy).findings().all[0].misses_goal, "{case}");
            agree(&read(&program), &options, &["3", "5"]);
            programs.insert(program);
        }
        assert!(programs.len() >= 25, "{feature:?}: {}", programs.len());
    }
}
