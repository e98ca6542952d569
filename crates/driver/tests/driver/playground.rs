//! The parallel-copy playground.

use crate::support::case;
use regscope_trace::{Method, Playground};

fn order(text: &str, method: Method) -> (String, String) {
    let playground = Playground::read(text).unwrap();
    let ordering = playground.order(method);
    let code = ordering.edits.iter().map(|(edit, _)| playground.program().edit(edit).to_string());
    (code.collect::<Vec<_>>().join("; "), playground.verdict(&ordering).1.to_string())
}

#[test]
fn a_swap_goes_wrong_as_written_and_right_by_exchange_or_scratch() {
    let text = "r0 = r1\nr1 = r0";
    assert_eq!(order(text, Method::Naive).1, "Wrong: r1 ends with B instead of A.");
    assert_eq!(
        order(text, Method::Exchange),
        ("swap r0, r1".into(), "Right, in 1 instruction.".into())
    );
    assert_eq!(order(text, Method::Scratch).0, "tmp = r0; r0 = r1; r1 = tmp");
    let playground = Playground::read(text).unwrap();
    let (_, why) =
        playground.explain(&playground.order(Method::Naive), playground.first_loss().unwrap());
    assert_eq!(why.to_string(), "This destroys A in r0, and r1 has yet to read it there.");
}

#[test]
fn every_notation_reads_as_the_same_moves() {
    let clean = Playground::read("a = b\nb = a\nc = -1");
    for text in [
        "\u{feff}a <- b\r\n\r\nb := a # back\r\nc ← -1\r\n",
        "b -> a, a → b; -1 -> c,",
        "(a, b, c) = (b, a, -1) // at once",
        "%a = %b\n\tb=a;c=-1",
    ] {
        assert_eq!(Playground::read(text), clean, "{text}");
    }
}

#[test]
fn what_is_no_parallel_copy_is_refused_with_its_line() {
    for (text, message) in [
        ("a = b\na = c", "Line 2: a is written twice, and can hold only one value."),
        ("mov a, b", "Line 1: write a move as r0 = r1, or as r1 -> r0."),
        ("a = b + 1", "Line 1: “b + 1” is not a register, a slot such as s0, or a number."),
        ("\n1 = a", "Line 2: 1 is a constant, and nothing can be moved into it."),
        ("a, b = c", "Line 1: the two sides must have as many places as each other."),
        ("a =", "Line 1: a move needs a place on each side."),
        ("s4000000 = a", "There is no s4000000: slots are numbered below 1000."),
    ] {
        assert_eq!(Playground::read(text).unwrap_err(), message);
    }
}

#[test]
fn any_moves_come_right_by_either_method_and_go_wrong_only_after_a_loss() {
    let mut wrong = 0;
    for seed in 0..2000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut places = ["r0", "r1", "r7", "rax", "tmp", "s0", "s1", "s5", "out0"];
        rng.shuffle(&mut places);
        let count = rng.usize(..=places.len());
        let mut source = || if rng.u8(..8) == 0 { "7" } else { places[rng.usize(..count)] };
        let text: String =
            places[..count].iter().map(|to| format!("{to} = {}\n", source())).collect();
        let playground = Playground::read(&text).unwrap();
        for ordering in Method::ALL.map(|method| playground.order(method)) {
            let must_fail = ordering.method == Method::Naive && playground.first_loss().is_some();
            assert_eq!(playground.verdict(&ordering).0, !must_fail, "{text}{ordering:?}");
            wrong += usize::from(must_fail);
            for made in 0..=ordering.edits.len() {
                assert!(!playground.explain(&ordering, made).1.is_empty());
            }
        }
    }
    assert!(wrong > 500);
}

#[test]
fn a_copy_of_a_trace_opens_in_the_playground() {
    let case = case(include_str!("../../../../public/examples/rotate.tac"), 4, &["1", "2", "3"]);
    let text = case.states().find_map(|state| state.copy_as_text()).unwrap();
    assert_eq!(order(&text, Method::Exchange).0, "swap r0, r1; swap r1, r2");
}

#[test]
fn memory_is_copied_through_a_register_by_every_method() {
    for method in Method::ALL {
        let expected = ("tmp = s1; s0 = tmp".into(), "Right, in 2 instructions.".into());
        assert_eq!(order("s0 = s1", method), expected);
    }
}

#[test]
fn a_cycle_through_memory_is_opened_where_it_needs_a_register_anyway() {
    for method in [Method::Exchange, Method::Scratch] {
        let code = order("s0 = s1\ns1 = r0\nr0 = s0", method).0;
        assert_eq!(code, "tmp = s1; s1 = r0; r0 = s0; s0 = tmp");
    }
}

#[test]
fn no_value_has_the_name_of_a_place() {
    for (text, verdict) in [
        ("B = A\nA = B", "Wrong: A ends with a instead of b."),
        ("r1 = A\nA = r1", "Wrong: A ends with B instead of C."),
    ] {
        assert_eq!(order(text, Method::Naive).1, verdict);
    }
}
