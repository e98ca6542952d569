use regscope_ir::interp::{Interpreter, Limits, Status};
use regscope_ir::{Op, Var};

use crate::{assert_prints, execute, module, run};

#[test]
fn corner_cases_give_what_x86_gives() {
    assert_prints(&[
        ("m = 1 << 63; print m / -1, m % -1, -7 / 2, -7 % 2", "-9223372036854775808 0 -3 -1"),
        ("print 1 << 65, i32(1) << 33, i8(1) << 9, i8(-128) >> 9, i8(-128) >>> 7", "2 2 0 -1 1"),
        ("print -1 udiv 2, i8(-1) urem 7, -1 ult 1", "9223372036854775807 3 0"),
        (
            "n = 0.0 / 0.0; print n == n, n != n, n < 1.0, n ult 1.0, i64(n), i32(1e30)",
            "0 1 0 1 -9223372036854775808 0",
        ),
        ("x = 0\nprint 1 / x", "2: division by zero"),
    ]);
}

#[test]
fn floats_print_as_in_bril() {
    assert_prints(&[
        ("print -0.0, 1.0 / 0, -1.0 / 0, 0.0 / 0", "-0.00000000000000000 Infinity -Infinity NaN"),
        (
            "print 9999999999.0, 1e10, 2e-11",
            "9999999999.00000000000000000 1.00000000000000000e+10 1.99999999999999988e-11",
        ),
    ]);
}

#[test]
fn an_unassigned_variable_may_be_copied_but_not_used() {
    assert_prints(&[
        ("fn main() { y = x; print 1 }", "1"),
        ("fn main() { x = undef; y = x\nprint y }", "2: `y` is read here, but holds no value"),
        (
            "fn main() {\nif 1 goto L\nx = 1\nL: print x }",
            "4: `x` is read here, but holds no value",
        ),
    ]);
}

#[test]
fn a_clobber_unassigns_exactly_its_variables() {
    let mut program = module("a = 1; b = 2; nop; print a; print b");
    program.functions[0].blocks[0].insts[2].op = Op::Clobber(0b10);
    assert_eq!(execute(&program, &[]).unwrap_err().message, "`b` is read here, but holds no value");
}

#[test]
fn allocated_memory_is_checked() {
    assert_prints(&[
        ("p = alloc(2)\nx = p[2]", "2: out of bounds: 8 bytes at offset 16 of 16 allocated"),
        (
            "q = alloc(2); p = alloc(2)\nx = p[-1]",
            "2: out of bounds: this address is before the start of its allocation",
        ),
        (
            "p = alloc(2); free p; q = alloc(2)\nx = p[0]",
            "2: this address is out of bounds, or its memory has been freed",
        ),
        ("p = alloc(2)\nfree p + 8", "2: only the start of a heap allocation can be freed"),
        ("p = alloc(0)", "1: cannot allocate 0 items"),
        ("i = 0\nL: p = alloc(1); free p; i++; if i < 1000 goto L\nprint i", "1000"),
    ]);
}

#[test]
fn a_fragment_that_allocates_nothing_has_flat_memory() {
    assert_eq!(run("mem[j + 60] = 7\nprint mem[j + 60], mem[99999]", &["1"]), "7 0");
}

#[test]
fn limits_stop_a_run() {
    assert_prints(&[
        ("L: goto L", "1: stopped after 5000000 steps: the program may never end"),
        ("fn main() { call main() }", "1: calls are nested more than 50000 deep"),
        ("L: p = alloc(1000)\ngoto L", "1: the program needs more than 16 MiB of memory"),
        (
            "p = 0\nL: mem[p] = 1; p += 64\ngoto L",
            "2: the program needs more than 16 MiB of memory",
        ),
        (
            "call mystery(1)",
            "1: the program calls `mystery`, which neither it nor the interpreter defines",
        ),
    ]);
}

#[test]
fn a_clone_resumes_from_the_same_state() {
    let program = module("fn f(a) { return a + 1 }\nfn main() { x = f(4); print x }");
    let mut interpreter = Interpreter::new(&program, 1, &[], Limits::default()).unwrap();
    assert_eq!(interpreter.step(&mut Vec::new()), Ok(Status::Running));
    assert_eq!(
        (interpreter.frame().function.name.as_str(), interpreter.frame().position()),
        ("f", 0)
    );
    assert_eq!((interpreter.value(Var(0)), interpreter.callers().len()), (Some(4), 1));
    for mut copy in [interpreter.clone(), interpreter] {
        let mut printed = Vec::new();
        copy.run(&mut printed).unwrap();
        assert_eq!(printed, b"5\n");
    }
}

#[test]
fn arguments_are_read_by_type() {
    let text = "fn main(a: i8, b: bool, c: char, d: f64) { print a, b, c, d }";
    assert_eq!(run(text, &["-3", "true", "λ", "2"]), "-3 true λ 2.00000000000000000");
    assert_eq!(
        run(text, &["256", "true", "c", "2"]),
        "1: `a` has type i8, which cannot hold `256`"
    );
}
