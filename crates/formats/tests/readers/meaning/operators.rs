use super::assert_two_meanings;
use crate::{assert_prints, assert_refused, assert_same, module};

#[test]
fn a_caret_that_may_be_a_power_is_refused() {
    assert_two_meanings(
        "r = 5; print 100 / ¤",
        "r^2",
        [("`(r * r)`", "(r * r)", "4"), ("`r xor 2`", "r xor 2", "22")],
    );
    assert_two_meanings(
        "r = 5; print -¤",
        "r ^ 3",
        [("`(r * r * r)`", "(r * r * r)", "-125"), ("`r xor 3`", "r xor 3", "-8")],
    );
    assert_two_meanings(
        "k = 3; print ¤",
        "2 ^ k",
        [("`pow(2, k)`", "pow(2, k)", "8.00000000000000000"), ("`2 xor k`", "2 xor k", "1")],
    );
    for text in [
        "y = x^n",
        "y = c * x ^ n",
        "y = (p + q) ^ 2",
        "m = z & 1; y = x^2",
        "y = x ^ 2; z = y << 3",
    ] {
        assert_refused(&[(text, "be a power")]);
    }
}

#[test]
fn a_caret_is_exclusive_or_where_no_power_is_likely() {
    assert_prints(&[
        ("p = 6; q = 3; print p ^ q, p ^ 1, p ^ -1, p ^ 255, p ⊕ 2", "5 7 -7 249 4"),
        ("p = 6; print p^0x2", "4"),
        ("p = 6 | 1; print p ^ 5", "2"),
        ("p = 6; p ^= 2; print p", "4"),
        ("p = 6; q = p & 3; print p ^ 2, p^q, p * 31 ^ q", "4 4 184"),
    ]);
}

#[test]
fn exclusive_or_is_printed_so_that_it_reads_back() {
    for n in -12..40 {
        let listing = module(&format!("y = x xor {n}; z = {n} xor y")).to_string();
        assert_eq!(module(&listing).to_string(), listing);
    }
}

#[test]
fn a_step_inside_a_formula_is_not_taken_for_two_signs() {
    for text in
        ["y = ++k", "y = --k", "y = k++ + 1", "y = k-- - j", "y = v[--k]", "y = j + k --note"]
    {
        assert_refused(&[(text, "change a variable by one, or be two signs")]);
    }
    assert_prints(&[("j = 5; k = 2; k --; print j--k, j - -k, - -k, --7", "6 6 1 7")]);
}

#[test]
fn and_and_or_join_truths_in_a_test_or_beside_a_comparison() {
    assert_prints(&[
        ("k = 4; if k > 1 and k: print 1", "1"),
        ("j = 2; k = 4; if j and k: print 1", "1"),
        ("j = 2; k = 4; print not (j and k), (j and k) ? 7 : 8, j > 9 or k", "0 7 1"),
        ("j = 0; if j and 8 / j: print 1\nprint 2", "2"),
        ("j = 6; k = 3; print j and k, j or k", "2 7"),
        ("j = 6; if j and 1: print 1\nif (j and 2) = 2: print 2", "2"),
        ("j = 6; print ~(j < 7), ~j", "0 -7"),
    ]);
    assert_two_meanings(
        "j = 6; if ¤: print 1",
        "j and 1 = 0",
        [("`(j & 1) == 0`", "(j & 1) == 0", "1"), ("`j && 1 == 0`", "j && 1 == 0", "")],
    );
    assert_two_meanings(
        "done = 1; if ¤: print 1",
        "~done",
        [("`!done`", "!done", ""), ("`~done != 0`", "~done != 0", "1")],
    );
}

#[test]
fn numbers_with_two_values_are_refused() {
    assert_two_meanings("print ¤", "017", [("`17`", "17", "17"), ("`0xf`", "0xf", "15")]);
    assert_two_meanings(
        "print 1 + ¤",
        "4.",
        [("`4.0`", "4.0", "5.00000000000000000"), ("`4`", "4", "5")],
    );
    assert_two_meanings(
        "c: i8 = 9; print c < ¤",
        "200",
        [("`i64(200)`", "i64(200)", "1"), ("`-56`", "-56", "0")],
    );
    assert_two_meanings(
        "h: f64 = ¤; print h",
        "9 / 2",
        [
            ("`i64(…)`", "i64(9 / 2)", "4.00000000000000000"),
            ("`.0`", "9.0 / 2", "4.50000000000000000"),
        ],
    );
    assert_prints(&[(
        "c: i8 = 200; print 007, 09, c == 200, 8 / 2 * 0.5",
        "7 9 1 2.00000000000000000",
    )]);
}

#[test]
fn an_integer_is_not_divided_or_printed_as_the_float_that_its_variable_holds_elsewhere() {
    for text in [
        "w = 9; half = w / 2; w = 0.25; return half",
        "w = 0.25; print w; w = 9; return w / 2 + 0.5",
        "w = j + k; twice = w * 2; w = 0.25; print twice",
        "w = 0\nL: print w\nw++\nif w < 3 goto L\nw = 0.25",
    ] {
        assert_refused(&[(text, "as the integer that it holds here")]);
    }
    assert_prints(&[
        ("w: f64 = 9; print w / 2; w = 0.25", "4.50000000000000000"),
        ("w = 9; print w / 2.0; w = 0.25", "4.50000000000000000"),
        ("s = 0; k = 0\nwhile k < 2: s += 0.5; k++\nprint s / k", "0.50000000000000000"),
    ]);
}

#[test]
fn words_of_c_are_not_taken_for_inputs() {
    assert_same(
        "e = p == 0; n = 8",
        &["e = p == null; n = sizeof(long)", "e = p == NULL; n = sizeof(f64)"],
    );
    assert_prints(&[("nil = 4; print nil", "4")]);
    assert_refused(&[("y = (double) -x", "a conversion is written `f64(x)`")]);
}

#[test]
fn a_register_is_read_by_the_name_that_it_was_written_under() {
    assert_two_meanings(
        "%rcx = 0x500000007\nprint ¤",
        "%ecx",
        [("`%rcx`", "%rcx", "21474836487"), ("`i32(%rcx)`", "i32(%rcx)", "7")],
    );
    assert_refused(&[
        ("movq $300, %rbx\nmovq %bl, y", "2: this could be all that `%rbx` was given"),
        ("%eax = -1\ny = %rax", "`i32(%eax)`"),
        ("%rdx = 70000\ny = %dx", "`i16(%rdx)`"),
    ]);
    assert_prints(&[("%eax <- 3\n%edx <- %eax + 1\nprint %edx\nlive-out: %rax", "4")]);
}
