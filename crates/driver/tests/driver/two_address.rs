//! Each transformation of the two-address pass: where it is made, and where it must not be.

use crate::support::{agree, on_x64, random_unit, read, with_regs};
use regscope_core::Transformation::{self, *};
use regscope_core::{Algorithm, Allocator, Decision};
use regscope_driver::open_trace;
use regscope_ir::random::Shape;
use regscope_trace::{Options, Replay, Text};

/// What the pass says of `transformation` at the first step of `a`: whether it was made, why, and
/// the code afterwards.
fn outcome(
    text: &str,
    options: &Options,
    transformation: Transformation,
) -> (bool, String, String) {
    let unit = read(text);
    let count = unit.module.functions[0].params.len();
    agree(&unit, options, &["8", "24", "3"][..count]);
    let replay = Replay::new(unit.trace(0, options).unwrap()).unwrap();
    let found = (1..=replay.steps()).map(|step| replay.at(step)).find_map(|state| {
        let Decision::Tie(step) = state.decision()? else { return None };
        (replay.program().value(step.before[0].values[0]).to_string() == "a").then_some(state)
    });
    let explanation = found.unwrap().explanation();
    let after = Text::join(explanation.change.unwrap()[1].clone(), "; ").to_string();
    let rows = explanation.candidates.unwrap().rows;
    let row = rows.iter().find(|row| row.cells[0].to_string() == transformation.title());
    let row = row.unwrap_or_else(|| panic!("{transformation:?} was not tried: {after}"));
    (row.chosen, row.cells[1].to_string(), after)
}

#[track_caller]
fn makes(transformation: Transformation, text: &str, code: &str) -> String {
    let (made, why, after) = outcome(text, &on_x64(14), transformation);
    assert_eq!((made, &*after), (true, code), "{why}");
    let without = Options { switched_off: vec![transformation], ..on_x64(14) };
    assert_eq!(outcome(text, &without, transformation).1, "Switched off");
    why
}

#[track_caller]
fn declines(transformation: Transformation, text: &str, reason: &str) {
    let (made, why, after) = outcome(text, &on_x64(14), transformation);
    assert_eq!((made, &*why), (false, reason), "{after}");
}

#[test]
fn commutes_to_overwrite_the_input_that_dies() {
    makes(Commute, "a = b * c\nprint b, a", "a = c; a = imul a, b");
    declines(Commute, "a = b * c\nprint b, c, a", "c is needed later");
    declines(Commute, "a = b - c\nprint b, a", "Its inputs cannot trade places");
}

#[test]
fn commutes_towards_the_register_that_the_result_is_bound_for() {
    let why = makes(Commute, "fn main(c, b) { a = b * c; print a }", "a = c; a = imul a, b");
    assert_eq!(why, "a is wanted in rdi, and c is likelier to be there");
    declines(
        Commute,
        "fn main(b, c) { a = b * c; print a }",
        "a is wanted in rdi, and b is likelier to be there",
    );
}

#[test]
fn commutes_so_that_a_loop_carries_its_value_in_one_register() {
    let sum = |expression| {
        format!(
            "entry: nop\nloop: s = phi(entry: 0, loop: a)\nt = n * n\na = {expression}\nn = n - 1\nif n > 0 goto loop\nprint a"
        )
    };
    makes(Commute, &sum("t + s"), "a = s; a = add a, t");
    declines(Commute, &sum("s + t"), "a goes on to be s, so they should share a register");
}

#[test]
fn commutes_away_from_an_input_with_other_readers_and_towards_the_younger() {
    let ending = "\nM[0] = a\nprint M[0]";
    makes(Commute, &format!("M[8] = b\na = b * c{ending}"), "a = c; a = imul a, b");
    declines(
        Commute,
        &format!("M[8] = c\na = b * c{ending}"),
        "c has other readers, so it is the worse to overwrite",
    );
    makes(Commute, &format!("b = x * 7\nc = y * 7\na = b * c{ending}"), "a = c; a = imul a, b");
    declines(
        Commute,
        &format!("c = y * 7\nb = x * 7\na = b * c{ending}"),
        "Both inputs die here, and b is the younger",
    );
}

#[test]
fn commutes_a_conditional_move_by_negating_its_condition() {
    makes(Commute, "a = x < 9 ? c : b\nprint b, a", "a = c; cmp x, 9; a = cmovge a, b");
}

#[test]
fn moves_an_instruction_and_its_copies_below_the_last_use() {
    makes(MoveDown, "a = b - c\nM[p] = b\nprint a", "mov [p], b; a = sub b, c");
    makes(MoveDown, "a = b - c\nd = a\nM[p] = b\nprint d", "mov [p], b; a = sub b, c; d = a");
    declines(MoveDown, "a = b - c\nM[a] = b\nprint a", "An instruction in the way also needs a");
    declines(
        MoveDown,
        "a = b - c\nc = 4\nM[p] = b\nprint a, c",
        "An instruction in the way also needs c",
    );
    declines(
        MoveDown,
        "a = b - c\nprint 1\nM[p] = b\nprint a",
        "A call, a division or a branch is in the way",
    );
    declines(MoveDown, "a = b - M[p]\nM[p] = b\nprint a", "a takes too long to compute");
    declines(
        MoveDown,
        "a = b - c\nd = b ^ 1\nprint a, d",
        "The last use of b wants its register too",
    );
}

#[test]
fn moves_down_past_eleven_instructions_and_no_more() {
    let text = |between| format!("a = b - c\n{}M[p] = b\nprint a", "M[p] = 1\n".repeat(between));
    assert!(outcome(&text(10), &on_x64(14), MoveDown).0);
    declines(MoveDown, &text(11), "b outlives the block, or the next 11 instructions");
}

#[test]
fn converts_to_lea_when_that_saves_a_move() {
    for (expression, address) in
        [("b + 8", "b+8"), ("b - 8", "b-8"), ("b << 2", "b*4"), ("b + b", "b+b")]
    {
        makes(Convert, &format!("a = {expression}\nprint a, b"), &format!("a = lea [{address}]"));
    }
    let why = makes(Convert, "fn main(b) { a = b + 1; return a }", "a = lea [b+1]");
    assert_eq!(why, "The input arrives in rdi, but a is wanted in rax");
    declines(Convert, "a = b + 8\nprint a", "b dies here anyway");
    declines(Convert, "a = b << 4\nprint a, b", "It has no three-address form");
    declines(Convert, "a = b - -2147483648\nprint a, b", "It has no three-address form");
}

#[test]
fn sinks_a_converted_instruction_further_than_others_move() {
    let text =
        |between: &str, count| format!("a = b + 8\n{}M[p] = b\nprint a", between.repeat(count));
    let stores = "mov [p], 1; mov [p], 1; mov [p], 1; … 11 more; mov [p], 1; mov [p], b";
    makes(Sink, &text("M[p] = 1\n", 15), &format!("{stores}; a = lea [b+8]"));
    declines(Sink, &text("M[p] = 1\n", 31), "b outlives the block, or the next 31 instructions");
    declines(Sink, &text("M[p] = a\n", 15), "An instruction in the way also needs a");
}

#[test]
fn hoists_the_last_use_above_a_slow_instruction() {
    let text = |first, last| {
        format!(
            "fn main(b: f64, c: f64) {{ p = alloc(1); {first}; a = b / c; {last}; print a, c, d }}"
        )
    };
    makes(Hoist, &text("nop", "d = i64(b)"), "d = cvt.i64.f64 b; a = divsd b, c");
    declines(Hoist, &text("nop", "d = b < a"), "An instruction in the way also needs a");
    declines(Hoist, &text("e = c / c", "d = b < e"), "e takes too long to compute");
    declines(Hoist, &text("d = 1", "mem[p] = b"), "The last use of b cannot move");
}

#[test]
fn unfolds_a_load_so_that_the_loaded_value_is_overwritten() {
    makes(Unfold, "a = b + M[b + 8]\nprint a, b", "tmp5 = mov [b+8]; a = tmp5; a = add a, b");
    declines(Unfold, "a = b - M[p]\nprint a, b", "It has no load that could take the tie");
}

fn two_address(regs: u8) -> Options {
    Options { two_address: true, ..with_regs(regs) }
}

#[test]
fn the_teaching_machine_commutes_and_so_saves_a_move() {
    let text = "a = b * c\nprint b, a";
    assert_eq!(outcome(text, &two_address(2), Commute).2, "a = c; a = a * b");
    let moves = |switched_off| {
        let (unit, options) = (read(text), Options { switched_off, ..two_address(3) });
        unit.allocate(0, &options, &mut Allocator::default()).unwrap().report().figures.moves
    };
    assert_eq!((moves(vec![]), moves(vec![Commute])), (0, 1));
}

#[test]
fn a_result_that_is_also_the_right_input_gets_a_temporary() {
    let unit = read("x = a - x\nx = 5 - x\nprint x, a");
    assert_eq!(agree(&unit, &two_address(2), &["10", "3"]), "12 3\n");
}

#[test]
fn random_programs_keep_their_meaning_under_any_set_of_transformations() {
    for seed in 0..64 {
        let unit = random_unit(seed, &Shape { statements: 10, variables: 5, ..Shape::default() });
        let is_off = |which: &Transformation| seed >> *which as u8 & 1 == 1;
        let switched_off = Vec::from_iter(Transformation::ALL.into_iter().filter(is_off));
        let allocator = Algorithm::ALL[seed as usize % Algorithm::ALL.len()];
        for (machine, ssa) in [(two_address(3), seed % 3 == 0), (on_x64(6), seed % 3 != 0)] {
            let switched_off = switched_off.clone();
            agree(&unit, &Options { allocator, ssa, switched_off, ..machine }, &[]);
        }
    }
}

#[test]
fn a_saved_trace_explains_the_pass_alone() {
    let trace = random_unit(1, &Shape::default()).trace(0, &on_x64(5)).unwrap();
    let (opened, recorded) = (open_trace(&trace.to_json()).unwrap(), Replay::new(trace).unwrap());
    let (_, steps) = recorded.phases()[0].clone();
    for step in steps {
        let explanation = opened.at(step).explanation();
        assert!(explanation.change.iter().flatten().flatten().all(|line| !line.is_empty()));
        assert!(explanation.change.is_some() && opened.at(step).focus_row().is_some());
        assert_eq!(explanation, recorded.at(step).explanation());
    }
}
