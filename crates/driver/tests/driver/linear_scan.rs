//! The behaviour of linear scan and its spill code, one idea to a test.

use crate::support::{Case, agree, case, read, with_regs};
use regscope_core::{
    Action, Choice, Class, Decision, HintOutcome, Obstacle, Reg, SpillRule, TakeRule,
};
use regscope_trace::{Options, number};

fn r(number: u8) -> Reg {
    Reg::new(Class::Int, number)
}

fn ranges(case: &Case, name: &str) -> Vec<(u32, u32)> {
    let ranges = case.replay.ranges(case.value(name)).iter();
    ranges.map(|range| (number(range.start), number(range.end))).collect()
}

fn hint(case: &Case, name: &str) -> Option<String> {
    case.replay.hint(case.value(name)).map(|hint| case.replay.program().value(hint.to).to_string())
}

/// Figure 3 of Wimmer and Franz, "Linear Scan Register Allocation on SSA Form" (CGO 2010).
/// The padding puts B2 at position 20, as in the paper.
const WIMMER: &str = "fn main(i10, i11) {
    B1: nop; nop; nop; nop; nop; nop; nop; nop
    B2: i12 = phi(B1: 1, B3: i14)
        i13 = phi(B1: i11, B3: i15)
        less = i13 < 1
        if less goto B4
    B3: i14 = i12 * i13
        i15 = i13 - 1
        goto B2
    B4: print i10, i12
}";

#[test]
fn wimmer_and_franz_example_has_the_published_intervals_and_no_moves() {
    let case = case(WIMMER, 4, &["7", "5"]);
    assert_eq!(ranges(&case, "i10"), [(0, 36)]);
    assert_eq!(ranges(&case, "i11"), [(0, 20)]);
    assert_eq!(ranges(&case, "i12"), [(20, 28), (34, 36)]);
    assert_eq!(ranges(&case, "i13"), [(20, 30)]);
    assert_eq!(ranges(&case, "i14"), [(28, 34)]);
    assert_eq!(ranges(&case, "i15"), [(30, 34)]);
    let hints = ["i13", "i15", "i14"].map(|name| hint(&case, name).unwrap());
    assert_eq!(hints, ["i11", "i13", "i12"]);
    assert_eq!(case.inserted(), ["r2 = 1 on the edge B1 → B2"]);
}

const DIAMOND: &str = "fn main(c) {
    entry: if c > 0 goto right
    left:  a = c + 1
           goto join
    right: b = c + 2
    join:  p = phi(left: a, right: b)
           print p
}";

#[test]
fn a_second_link_is_chained_to_the_first() {
    let case = case(DIAMOND, 3, &["1"]);
    assert_eq!([hint(&case, "p").unwrap(), hint(&case, "b").unwrap()], ["a", "a"]);
    assert_eq!(case.figures.cost, 0);
}

#[test]
fn a_register_is_reserved_for_the_interval_that_will_claim_it() {
    let text = "fn main(c) {
        entry: if c > 0 goto other
        left:  a = c + 1
               goto join
        other: t = c + 2
               print t
               return
        join:  p = phi(left: a)
               print p
    }";
    let case = case(text, 3, &["0"]);
    assert_eq!(case.turn_of("a").1.claimant, Some(case.value("p")));
    assert_eq!(case.turn_of("t").1.action, Action::Take(r(1), TakeRule::FirstFree));
    assert_eq!(case.turn_of("p").1.action, Action::Take(r(0), TakeRule::Hinted));
}

#[test]
fn among_intervals_that_start_together_the_hinted_go_first() {
    let text = "fn main(a) {
        entry: nop
        next:  p = phi(entry: 5)
               q = phi(entry: a)
               print p, q
    }";
    let case = case(text, 2, &["1"]);
    assert!(case.turn_of("q").0.step < case.turn_of("p").0.step);
    assert_eq!(case.figures.moves, 0);
}

#[test]
fn a_hint_that_is_not_honoured_says_why() {
    let text = "fn main(a) { b = a; call f(); print b }\nfn f() { }";
    let case = case(text, 2, &["1"]);
    let (state, scan) = case.turn_of("b");
    assert!(matches!(scan.hints[0].outcome, HintOutcome::Blocked(_, Obstacle::Fixed)));
    assert_eq!(
        state.explanation().notes[0].to_string(),
        "✗ Hint for r0 (its hint a had it): it is free only until 4, where the instruction needs or clobbers it."
    );
}

#[test]
fn the_value_needed_last_is_evicted() {
    let text = "fn main(p) { a = p + 1; b = p + 2; c = b + 3; d = c + b; e = d + a; print e }";
    let case = case(text, 2, &["1"]);
    assert_eq!(case.turn_of("c").0.explanation().heading.to_string(), "Spill a to make room for c");
    assert_eq!((case.figures.spills, case.figures.reloads), (1, 1));
}

#[test]
fn a_value_in_a_hole_lends_its_register() {
    let text = "fn main(a) { x = a + 1; print x; y = a + 2; print y; x = a + 3; print x, a }";
    let case = case(text, 2, &["1"]);
    let (state, scan) = case.turn_of("y");
    assert_eq!(scan.action.reg(), Some(r(1)));
    assert_eq!(state.scan_lists().unwrap().inactive.len(), 1);
    assert_eq!(case.figures.cost, 0);
}

#[test]
fn spills_and_reloads_stay_out_of_a_loop_that_does_not_need_them() {
    let text = "fn main(n) {
        entry: before = n * 3
               inside = n * 5
               t = before + n
               print t
        loop:  u = n + inside
               print u
               n = n - 1
               if n > 0 goto loop
        exit:  r = before + 1
               print r
    }";
    let case = case(text, 3, &["3"]);
    assert!(case.figures.spills > 0);
    assert!(case.figures.cost < 10, "{:?}", case.inserted());
}

#[test]
fn an_evicted_constant_is_made_again_and_never_stored() {
    let text = "fn main(a) { k = 1000; b = a + 1; c = a + b; d = c + k; print d }";
    let case = case(text, 2, &["1"]);
    assert_eq!(case.inserted(), ["r1 = 1000 before 8"]);
    assert_eq!(case.figures.slots, 0);
}

#[test]
fn a_value_that_is_already_in_its_slot_is_not_stored_again() {
    let text = "fn main(a, k) {
        b = a + 1; c = a + b; d = c + k
        e = d + 1; f = d + e; g = f + k
        print g
    }";
    let figures = case(text, 2, &["1", "2"]).figures;
    assert_eq!((figures.spills, figures.reloads), (1, 2));
}

#[test]
fn a_slot_is_reused_once_released_but_only_at_its_own_size() {
    let program = |ty: &str| {
        format!(
            "fn main(a) {{
                x = a + 1; b = a + 2; c = a + b; d = c + x
                y: {ty} = {ty}(d); e = d + 2; f = d + e; z = i64(y); g = f + z
                print g
            }}"
        )
    };
    let (same, narrow) = (case(&program("ptr"), 2, &["1"]), case(&program("i32"), 2, &["1"]));
    assert_eq!((same.figures.spills, same.figures.slots), (2, 1));
    assert_eq!((narrow.figures.spills, narrow.figures.slots), (2, 2));
    assert!(
        same.states().any(|s| matches!(s.decision(), Some(Decision::Home { after: Some(_), .. })))
    );
}

#[test]
fn irreducible_loops_critical_edges_and_unreachable_blocks_are_allocated() {
    let text = "fn main(n, k) {
        entry: s = 0
               if n > 3 goto b
        a:     s = s + k
               n = n - 1
               if n < 0 goto done
        b:     s = s * 3
               n = n - 1
               if n > 0 goto a
               goto done
        dead:  s = never + s
               goto a
        done:  print s, n, k
    }";
    for args in [["2", "5"], ["7", "5"]] {
        assert_eq!(case(text, 2, &args).replay.loops().len(), 1);
    }
}

#[test]
fn an_instruction_that_cannot_fit_is_named() {
    let unit = read("x = c ? a : b\nprint x");
    let error = unit.trace(0, &with_regs(2)).unwrap_err();
    assert_eq!(error.message, "`x = c ? a : b` needs more than 2 integer registers at once");
    assert_eq!(&unit.text[error.span.range()], "x = c ? a : b");
}

#[test]
fn a_supplied_choice_is_obeyed_or_refused_with_its_reason() {
    let text = "fn main(p) { a = p + 1; b = p + 2; c = b + 3; d = c + b; e = d + a; print e }";
    let step = case(text, 2, &["1"]).turn_of("c").0.step;
    let choosing = |choice| Options { choices: vec![(step, choice)], ..with_regs(2) };
    let (unit, other_victim) = (read(text), choosing(Choice::Register(r(0))));
    agree(&unit, &other_victim, &["1"]);
    let trace = unit.trace(0, &other_victim).unwrap();
    assert!(trace.result.spilled.iter().any(|&value| trace.listing.values[value].name == "b"));
    let refusal = unit.trace(0, &choosing(Choice::Spill)).unwrap_err().message;
    assert!(refusal.contains("c must be in a register for"), "{refusal}");
}

#[test]
fn a_phi_of_spilled_inputs_stays_in_their_slot() {
    let text = "fn main(a, k) {
        entry: b = a + 1; c = a + b
               if c > 5 goto join
        other: print c
        join:  p = phi(entry: k, other: k)
               d = c + 1; e = c + d
        last:  r = e + p
               print r
    }";
    let case = case(text, 2, &["1", "2"]);
    assert_eq!(case.turn_of("p").1.action, Action::Spill(SpillRule::InputsInMemory));
    assert_eq!((case.figures.spills, case.figures.reloads, case.figures.slots), (1, 1, 1));
    assert!(case.states().any(|state| state.explanation().heading.to_string() == "p shares s0"));
}

#[test]
fn a_value_takes_a_register_that_its_claimant_can_keep_across_a_call() {
    let text =
        "fn main() { entry: a = 1 + 2\n next: p = phi(entry: a); call f(); print p }\nfn f() { }";
    let case = case(text, 2, &[]);
    assert_eq!(case.turn_of("a").1.action, Action::Take(r(1), TakeRule::SuitsClaimant));
    assert_eq!(case.figures.cost, 0);
}

#[test]
fn a_variable_with_very_many_ranges_is_decided_a_stretch_at_a_time() {
    let text = format!("fn main(a) {{\n{}}}", "x = a + 1; print x\n".repeat(300));
    let case = case(&text, 2, &["1"]);
    assert_eq!(case.replay.at(case.replay.steps()).pieces_of(case.value("x")).count(), 3);
    assert_eq!(case.figures.cost, 0);
}

#[test]
fn more_live_values_than_one_batch_of_liveness_holds_are_all_kept() {
    let each = |line: fn(usize) -> String| (0..300).map(line).collect::<String>();
    let (define, print) =
        (each(|n| format!("v{n} = a + {n}\n")), each(|n| format!("print v{n}\n")));
    let case = case(
        &format!("fn main(a) {{\n{define}loop: a = a - 1; if a > 0 goto loop\n{print}}}"),
        4,
        &["2"],
    );
    assert_eq!(case.replay.at(case.replay.steps()).live_in(regscope_core::Block(1)).len(), 301);
}

/// `found` lies between the loop's blocks, and is short of registers. The loop never uses `k`.
const INTERRUPTED_LOOP: &str = "fn main(k, n) {
    top:   if n == 3 goto found
           goto again
    found: print k
           a = n + 1; b = n + 2; c = a * b; d = c + n
           print d
           return k
    again: n = n - 1
           goto top
    }";

#[test]
fn a_value_that_a_loop_never_uses_is_not_moved_in_it() {
    let case = case(INTERRUPTED_LOOP, 3, &["7", "5"]);
    assert_eq!(case.headings("Spill").last().unwrap(), "Keep k in memory during the loop at top");
    let function = &case.replay.trace().function;
    let loops = regscope_core::Loops::of(function);
    let edits = &case.replay.trace().result.edits;
    assert!(
        edits.iter().all(|edit| loops.weight(function, edit.point) == 1),
        "{:?}",
        case.inserted()
    );
}

#[test]
fn a_function_with_too_much_live_is_refused() {
    let lines = |line: fn(usize) -> String| String::from_iter((0..5000).map(line));
    let (defined, read) =
        (lines(|n| format!("x{n} = a + {n}\n")), lines(|n| format!("print x{n}\n")));
    let text = defined + &lines(|n| format!("L{n}: if a > 0 goto L{n}\n")) + &read;
    for options in [with_regs(4), crate::support::on_x64(4)] {
        let refusal =
            crate::support::read(&text).allocate(0, &options, &mut Default::default()).err();
        assert!(refusal.unwrap().message.contains("more than 20 million live values"));
    }
}

#[test]
fn a_join_with_thousands_of_ways_in_gets_one_phi_for_each_variable() {
    let cases = Vec::from_iter((0..3000).map(|n| format!("{n}: C{n}"))).join(", ");
    let bodies =
        String::from_iter((0..3000).map(|n| format!("C{n}: a = a + {n}; b = b - 1; goto top\n")));
    let text =
        format!("fn main(a, b) {{\ntop: switch b {{{cases}}} else done\n{bodies}done: print a\n}}");
    assert_eq!(agree(&read(&text), &Options { ssa: true, ..with_regs(4) }, &["0", "4"]), "10\n");
}
