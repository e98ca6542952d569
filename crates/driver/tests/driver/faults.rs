//! Kinds of fault that real allocators have shipped, each provoked by its own shape of program.
//!
//! Each runs under every allocator at several register counts, with and without SSA, on the
//! teaching machine and as x86-64 machine code. Inputs have bits set high and low, so that a move of the wrong width shows.

use crate::support::{agree, case, on_x64, read, with_regs};
use regscope_core::Algorithm;
use regscope_trace::Options;

const WIDE: &str = "81985529216486895";

fn survives(text: &str, args: &[&str]) {
    let unit = read(text);
    for machine in [2, 3, 4, 5, 8].map(with_regs).into_iter().chain([4, 14].map(on_x64)) {
        for (allocator, ssa) in Algorithm::ALL.into_iter().flat_map(|a| [(a, false), (a, true)]) {
            assert!(!agree(&unit, &Options { allocator, ssa, ..machine.clone() }, args).is_empty());
        }
    }
}

#[test]
fn an_exchange_keeps_all_of_its_wider_value() {
    let callees = "fn f(x, y: i32) { print x, y }\nfn g(y: i32, x) { print x, y }";
    for (main, args) in [
        ("(a: i32, b) { call f(b, a) }", ["-7", WIDE]),
        ("(b, a: i32) { call g(a, b) }", [WIDE, "-7"]),
    ] {
        let text = format!("fn main{main}\n{callees}");
        assert_eq!(case(&text, 2, &args).figures.swaps, 1);
        survives(&text, &args);
    }
}

#[test]
fn each_move_of_a_cycle_has_its_own_type() {
    survives(
        "fn main(a: i8, b: i32, c, d: f32, e: f64) { call f(b, c, a, e, d) }
         fn f(b: i32, c, a: i8, e: f64, d: f32) { print a, b, c, d, e }",
        &["-3", "-70000", WIDE, "1.5", "0.1"],
    );
}

#[test]
fn one_source_can_feed_several_destinations() {
    survives("fn main(b, a) { call f(a, a, b) }\nfn f(x, y, z) { print x, y, z }", &["1", WIDE]);
    survives(
        "fn main(a) { entry: nop\n next: x = phi(entry: a); y = phi(entry: a); y = y + 1; print x, y }",
        &[WIDE],
    );
}

/// Six values rotate on a back edge, in more places than most of the machines have registers.
const ROTATION: &str = "fn main(a0, b0, c0, d0, e0, f0) {
    entry: nop
    loop:  a = phi(entry: a0, loop: b); b = phi(entry: b0, loop: c); c = phi(entry: c0, loop: d)
           d = phi(entry: d0, loop: e); e = phi(entry: e0, loop: f); f = phi(entry: f0, loop: a)
           i = phi(entry: 4, loop: j)
           print a
           j = i - 1
           if j > 0 goto loop
    exit:  print a, b, c, d, e, f
}";

#[test]
fn scratch_is_never_a_register_that_the_moves_still_need() {
    survives(ROTATION, &["1", "2", "3", "4", "5", WIDE]);
    let inserted =
        case(ROTATION, 2, &["1", "2", "3", "4", "5", "6"]).replay.trace().result.edits.clone();
    assert!(inserted.iter().any(|edit| edit.value.is_none()), "a register is parked");
}

#[test]
fn a_slot_that_two_values_share_is_one_place() {
    survives(
        "fn main(a, b, c) {
            entry: x = a + 1; y = b + 2; z = c + 3; w = a * b
            next:  p = phi(entry: y); q = phi(entry: x); r = phi(entry: w); s = phi(entry: z)
                   t = a + c
                   print t, p, q, r, s
        }",
        &["3", "5", WIDE],
    );
}

#[test]
fn integers_and_floats_swap_on_one_edge() {
    survives(
        "fn main(a0, b0, u0: f64, v0: f64) {
            entry: nop
            loop:  a = phi(entry: a0, loop: b); b = phi(entry: b0, loop: a)
                   u = phi(entry: u0, loop: v); v = phi(entry: v0, loop: u)
                   i = phi(entry: 3, loop: j)
                   print a, b, u, v
                   j = i - 1
                   if j > 0 goto loop
        }",
        &["1", WIDE, "0.5", "2.25"],
    );
}

#[test]
fn setting_up_one_argument_spoils_no_other() {
    survives(
        "fn main(a, b, c) {
            d = a + 1; e = b + 2; k = 81985529216486895
            call f(e, k, c, 1311768467463790320, a, d, b, k, a, e)
         }
         fn f(a, b, c, d, e, f, g, h, i, j) { print a, b, c, d, e, f, g, h, i, j }",
        &["1", "20", "300"],
    );
}

#[test]
fn both_parts_of_a_split_inactive_interval_are_kept() {
    let text = "fn main(c, v, w) {
        entry:  if c > 0 goto second
        first:  a = w + 1; b = w + 2; d = a * b; e = d + a
                if e > 50 goto shared
                print e, b
                return
        second: b = v + 1; e = b + v
                print v
                goto join
        shared: print e, b
                return
        join:   print v, e, b
    }";
    [["0", "5", "1"], ["0", "5", "9"], ["1", "5", "9"]]
        .iter()
        .for_each(|args| survives(text, args));
}

#[test]
fn a_spilled_phi_input_is_still_reloaded_after_the_join() {
    let text = "fn main(c, x) {
        entry: a = c + 1; b = c + 2; d = a * b
               if d > 10 goto join
        other: y = d + a
        join:  p = phi(entry: x, other: y)
               r = p + x
               print r, b
    }";
    [["0", WIDE], ["9", WIDE]].iter().for_each(|args| survives(text, args));
}

#[test]
fn a_reloaded_value_that_changes_is_stored_again() {
    survives(
        "fn main(n, k) { s = 0\n loop: s = s + k; call f(n, k); n = n - 1; if n > 0 goto loop\n print s }
         fn f(a, b) { }",
        &["4", WIDE],
    );
}

#[test]
fn a_spilled_address_keeps_its_width_beside_narrow_data() {
    survives(
        "fn main(x: i32, y: i32) { p = alloc(2); mem[p] = x; a = x + y; b = a * y; c = a + b\n v: i32 = mem[p]\n print c + v; free p }",
        &["7", "-9"],
    );
    survives(
        "fn main(x: i32) { p = alloc(2); q = alloc(2); r = alloc(2); mem[p] = x; print x\n v: i32 = mem[p]\n print x + v; free q; free r; free p }",
        &["7"],
    );
}

#[test]
fn a_phi_that_nobody_reads_has_a_place() {
    let text = "fn main(c) { entry: if c > 0 goto join\n other: d = c + 1\n join: p = phi(entry: c, other: d); print 1 }";
    survives(text, &["0"]);
}

#[test]
fn splitting_ends_when_calls_take_every_register() {
    let text = "fn main(a, b, c) { x = call f(c, b, a); y = call f(x, a, b); print x + y, a, b, c }
                fn f(a, b, c) { return a - b * c }";
    for regs in [2, 3] {
        assert!(case(text, regs, &["2", "3", "4"]).replay.steps() < 100);
    }
}

#[test]
fn weights_do_not_overflow_in_deep_loops() {
    let open: String = (0..25).map(|n| format!("i{n} = 1\nL{n}: ")).collect();
    let close: String =
        (0..25).rev().map(|n| format!("i{n} = i{n} - 1\nif i{n} > 0 goto L{n}\n")).collect();
    let case = case(&format!("fn main(a) {{\n{open}print a\n{close}}}"), 2, &["1"]);
    assert_eq!(case.replay.loops().iter().map(|found| found.depth).max(), Some(25));
    assert!(case.figures.cost >= 1_000_000_000);
}

#[test]
fn a_surviving_input_and_the_result_can_want_the_same_register() {
    survives("fn main(a) { q = call f(a); print q + a }\nfn f(a) { return a / 3 }", &[WIDE]);
    survives("fn main(a, b) { q = a / b; r = a % b; print q + a, r + b }", &[WIDE, "-77"]);
}

#[test]
fn floats_survive_a_call_that_uses_every_float_register() {
    survives(
        "fn main(a: f64, b: f64) { c = a * b; d = call f(c); print a, b, c, d }
         fn f(x: f64): f64 { p = x + 1.0; q = x + 2.0; r = x + 3.0; s = x + 4.0; return p * q + r * s + x }",
        &["0.5", "3.25"],
    );
}

#[test]
fn a_result_does_not_overwrite_the_right_operand() {
    for op in ["-", "<<", "+"] {
        let body = format!("loop: x = a {op} x; print x; n = n - 1; if n > 0 goto loop");
        survives(&format!("fn main(a, x) {{ n = 3\n {body}\n print a }}"), &[WIDE, "5"]);
    }
}

#[test]
fn a_conditional_move_keeps_what_its_destination_held() {
    let unit = read(
        "fn main(c, a, b, d, e) { r = c ? a : b; a = d < e ? a : r; b = c ? d : b; print r, a, b, c, d, e }",
    );
    for (c, allocator) in Algorithm::ALL.into_iter().flat_map(|a| [("0", a), ("1", a)]) {
        agree(&unit, &Options { allocator, ..on_x64(4) }, &[c, WIDE, "3", c, "1"]);
    }
}

#[test]
fn unreachable_code_may_read_a_variable_that_nothing_assigns() {
    let text =
        "fn main(s) {\ngoto done\ndead: s = never + s\nt = also\nprint gone, t\ndone: print s\n}";
    for allocator in Algorithm::ALL {
        for (machine, ssa) in [(with_regs(2), false), (with_regs(4), true), (on_x64(4), false)] {
            let options = Options { allocator, ssa, ..machine };
            assert_eq!(agree(&read(text), &options, &["7"]), "7\n");
        }
    }
}

#[test]
fn an_instruction_with_many_operands_finds_each_in_its_last_place() {
    let all = Vec::from_iter((0..40).map(|n| format!("v{n}"))).join(", ");
    let values: String = (0..40).map(|n| format!("v{n} = a * {n}\n")).collect();
    survives(
        &format!(
            "fn main(a) {{\n{values}print {all}, v0\ncall f({all})\nprint v7 + v39, {all} }}
             fn f({all}) {{ call g({all})\n print v39 - v0 }}\nfn g({all}) {{ print {all} }}"
        ),
        &[WIDE],
    );
}
