use super::assert_two_meanings;
use crate::{assert_prints, assert_refused, assert_same, module, run};

#[test]
fn an_operator_written_as_a_call_is_the_operator() {
    assert_same(
        "%3 = %1 * %2; %4 = -%3; %5 = %4 < 7; %6 = %5 % 2; y = f64(%6); %1 = %1 + 1",
        &[
            "%3 = MUL(%1, %2); %4 = neg(%3); %5 = lt(%4, 7); %6 = mod(%5, 2); y = inttofloat(%6); inc(%1)",
        ],
    );
    assert_prints(&[
        ("print sub(mul(3, 4), add(1, 1))", "10"),
        ("print add(1, 2)\nfn add(a, b) { return 7 }", "7"),
        (
            "print call add(1, 2)",
            "1: the program calls `add`, which neither it nor the interpreter defines",
        ),
    ]);
    assert_refused(&[("j = 1\nadd(t, j, 2)", "2: this could be an operation, or a call")]);
}

#[test]
fn read_assigns_its_variables_and_write_prints() {
    assert_same(
        "j = read\nk = read\nprint j, k",
        &[
            "read(j)\nread(k)\nwrite(j, k)",
            "READLN(j, k);\nWriteLn(j, k);",
            "input(j)\nk := read\nprintln(j, k)",
        ],
    );
    assert!(module("read(j)\nprint j").functions[0].params.is_empty());
    assert_eq!(run("read(j)", &[]), "1: a run has nothing to `read`: make this variable an input");
    assert_eq!(run("j = read\nprint j + read", &["4"]), "8");
    assert_refused(&[("j = input\nk = input", "read a new value each time, or copy one variable")]);
    assert_eq!(run("live-in: input\nj = input\nk = input\nprint j + k", &["4"]), "8");
}

#[test]
fn a_first_line_that_may_be_a_call_is_no_header() {
    assert_refused(&[
        ("setup(j)\nprint j", "as `fn setup(…)`, or call one, as `call setup(…)`"),
        ("fetch(j)\nfetch(k)\nreturn j + k", "write `call fetch`"),
        ("int twice(int j);\nprint twice(2)", "leave this declaration out"),
    ]);
    assert_same(
        "fn show(j)\nprint j",
        &["show(j)\n  print j", "show(j)\n1: print j", "show(j):\nprint j"],
    );
}

#[test]
fn an_indented_function_ends_where_its_indentation_does() {
    assert_prints(&[
        ("def show(j):\n    print j\n\nshow(4)\nshow(5)", "4\n5"),
        ("function twice(j)\n  return 2 * j\nprint twice(4)", "8"),
        ("def main():\n    j = 0\nL:\nj++\nif j < 3 goto L\nprint j", "3"),
    ]);
}

#[test]
fn the_maths_library_takes_and_gives_its_own_types() {
    assert_prints(&[
        ("j = 81; root = sqrt(j); print root", "9.00000000000000000"),
        (
            "print fmax(1, 2.5) + 1, sqrtf(4.0), i64(floor(-0.5))",
            "3.50000000000000000 2.00000000000000000 -1",
        ),
        (
            "j = -6000000000; k: i32 = -4; print abs(j), abs(k), abs(-0.5)",
            "6000000000 4 0.50000000000000000",
        ),
        ("print sqrt(4)\nfn sqrt(j) { return 7 }", "7"),
    ]);
    assert_two_meanings(
        "a = 7; b = 2; print ¤",
        "ceil(a / b)",
        [("`a / b`", "a / b", "3"), ("`i64(ceil(f64(a) / b))`", "i64(ceil(f64(a) / b))", "4")],
    );
}

#[test]
fn a_param_passes_the_value_that_it_had_at_the_time() {
    let minus = "\nfn less(a, b) { return a - b }";
    assert_prints(&[
        (&format!("t = 9; param t; t = 2; param t; y = call less, 2; print y{minus}"), "7"),
        (
            &format!(
                "M[0] = 9; param M[0]; M[0] = 2; param M[0]; y = call less, 2; print y{minus}"
            ),
            "7",
        ),
    ]);
}

fn registers(text: &str) -> String {
    let function = module(text).functions.remove(0);
    function.variables.into_iter().filter_map(|it| it.register).collect::<Vec<_>>().join(" ")
}

#[test]
fn numbered_registers_stay_physical_when_they_are_computed_with() {
    for (text, expected) in [
        ("s = r3\nj = r1\nr1 = j + 5\nr3 = s\nreturn", "r3 r1"),
        ("s = r3\nr2 = r1 * 2\nr1 = r2 + 1\nr3 = s", "r3 r2 r1"),
        ("j = r1\nk = r2\nr1 = j * k\nreturn r1", "r1 r2"),
        ("j = r1 + r2\nr1 = j\nlive-out: r1", "r1 r2"),
        ("r1 = j + 1\ncall f\nk = r1", "r1"),
        ("r3 = r1 + r2\nj = r3\nr4 = j * r3\nlive-out: r4", ""),
        ("r1 = j + k\nlive-out: r1", ""),
        ("r1 = j + k\ncall f\nreturn r1", ""),
    ] {
        assert_eq!(registers(text), expected, "{text}");
    }
    assert_refused(&[(
        "j = r1\nk = j * r2\nprint k",
        "the physical register `%r1`, or a variable `r1`",
    )]);
}

#[test]
fn a_call_reads_the_registers_set_for_it_and_writes_its_result() {
    for (text, call) in [
        ("j = r1\nr1 = j\nr2 = 7\ncall f\nk = r1", "%r1: i64 = call f(%r1, %r2)"),
        ("j = r1\nr2 = j\ncall f\nk = r1", "%r1: i64 = call f(%r1, %r2)"),
        ("r1 = j\ncall f\ncall g\nk = r1", "%r1 = call g()"),
        ("movq j, %rdi\nmovq $2, %rsi\ncallq f\nmovq %rax, k", "%rax = call f(%rdi, %rsi)"),
    ] {
        let listing = module(text).to_string();
        assert!(listing.contains(call), "{listing}");
        assert_eq!(module(&listing).to_string(), listing);
    }
    assert_eq!(run("j = 81\n%r1 = 0 - j\ncall labs\nprint %r1", &[]), "81");
}
