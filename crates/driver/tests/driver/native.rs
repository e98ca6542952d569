//! Machine code that runs from memory: its arithmetic, its output and its failures.

mod checks;

use crate::support::{agree, on_x64, read};
use regscope_driver::{Artefact, Engine, Unit};
use regscope_formats::Language;
use regscope_ir::Diagnostic;

fn agrees(text: &str, args: &[&str]) -> String {
    agree(&read(text), &on_x64(4), args);
    agree(&read(text), &on_x64(14), args)
}

fn failure(text: &str, engine: Engine, args: &[&str]) -> (String, Diagnostic) {
    let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
    let (unit, mut output) = (read(text), Vec::new());
    let error = unit.run(unit.function(None).unwrap(), &on_x64(14), engine, &args, &mut output);
    (String::from_utf8(output).unwrap(), error.unwrap_err())
}

/// A `main` that calls `f` with each of `inputs`, at the type `ty`.
fn applied(ty: &str, inputs: &[String], body: &str) -> String {
    let calls: String = inputs.iter().map(|input| format!("call f({input})\n")).collect();
    format!("fn main() {{\n{calls}}}\nfn f(x: {ty}) {{\n{body}\n}}")
}

#[test]
fn division_by_a_constant_is_exact_at_every_width() {
    for (ty, bits) in [("i8", 8), ("i16", 16), ("i32", 32), ("i64", 64)] {
        let most = i64::MAX >> (64 - bits);
        let inputs = [0, 1, -1, 6, 7, -7, 100, most / 3, most - 1, most, -most, -most - 1];
        let divisors =
            [1, -1, 2, 3, 7, 8, -8, 10, 127, most.min(641), most.min(i32::MAX.into()), most];
        let line = |d| format!("print x / {d}, x % {d}, x udiv {d}, x urem {d}\n");
        let body: String = divisors.map(|d| line(format!("{ty}({d})"))).concat();
        agrees(&applied(ty, &inputs.map(|input| format!("{ty}({input})")), &body), &[]);
    }
}

#[test]
fn the_most_negative_number_divides_by_minus_one() {
    let text = "fn main(a, b, c: i32, d: i32) { print a / b, a % b, c / d, c % d }";
    let output = agrees(text, &["-9223372036854775808", "-1", "-2147483648", "-1"]);
    assert_eq!(output, "-9223372036854775808 0 -2147483648 0\n");
}

#[test]
fn a_switch_finds_its_case_whether_dense_or_sparse() {
    let cases: [&[i64]; 4] = [
        &[3, -1],
        &[1, 2, 3, 5, 8],
        &[-2, -1, 0, 1, 100, 101, 103, 104, 105, 107, 1 << 20, 1 << 30],
        &[100, 101, 103, 104, i64::MIN, i64::MAX - 1, 1 << 40, 0],
    ];
    for (ty, cases) in ["i8", "i16", "i32", "i64"].into_iter().zip(cases) {
        let arms = Vec::from_iter((0..).zip(cases).map(|(n, case)| format!("{case}: L{n}")));
        let blocks: String = (0..cases.len()).map(|n| format!("L{n}: y = y + {n}\n")).collect();
        let body =
            format!("y = 1\nswitch x {{{}}} else other\n{blocks}other: print y", arms.join(", "));
        let near = cases.iter().flat_map(|case| [case.wrapping_sub(1), *case, case + 1]);
        agrees(&applied(ty, &Vec::from_iter(near.map(|x| format!("{ty}({x})"))), &body), &[]);
    }
}

#[test]
fn floats_compare_as_unordered_with_nan() {
    let conditions = ["==", "!=", "<", "<=", ">", ">=", "ult", "ule", "ugt", "uge"];
    let uses = |c| {
        format!("print x {c} 1.0, x {c} 1.0 ? 5 : 6, x {c} 1.0 ? x : 2.5\nif (x {c} 1.0) print 7\n")
    };
    for ty in ["f32", "f64"] {
        let inputs = ["0.5", "1.0", "1.5", "0.0 / 0.0"].map(|input| format!("{ty}({input})"));
        agrees(&applied(ty, &inputs, &conditions.map(uses).concat()), &[]);
    }
}

#[test]
fn every_type_is_read_and_printed_as_the_interpreter_does() {
    let text = "fn main(a: bool, b: char, c: i8, d, e: f32, f: f64, g: ptr) { print a, b, c, d, e, f, g\n print }";
    for args in [
        ["true", "a", "255", "18446744073709551615", "0.1", "-0.0", "255"],
        ["false", "é", "-128", "+7", "inf", "1e10", "0"],
        ["false", "€", "0", "-9223372036854775808", "-inf", "-1e-10", "-1"],
        ["true", "🦀", "1", "0", "NaN", "9999999999.5", "1"],
    ] {
        agrees(text, &args);
    }
}

#[test]
fn failures_have_the_interpreters_message_and_place() {
    for text in [
        "fn main(a) { print 1\n print 5 / a }",
        "fn main(a) { print 1\n x: i8 = i8(5) urem i8(a) }",
        "fn main(a) { print 1\n p = alloc(a) }",
        "fn main(a) { print 1\n unreachable }",
    ] {
        assert_eq!(failure(text, Engine::Native, &["0"]), failure(text, Engine::Source, &["0"]));
    }
}

#[test]
fn a_wild_pointer_is_a_message_after_what_was_printed() {
    let (output, error) =
        failure("fn main(a) { p = alloc(1); print 1; mem[a] = 2 }", Engine::Native, &["8"]);
    assert_eq!((&*output, &*error.message), ("1\n", "the address 0x8 is out of bounds"));
}

#[test]
fn recursion_goes_deep_and_then_fails_with_a_message() {
    let text = "fn main(n) { print f(n) }\nfn f(n) { if (n == 0) return 0\n return n + f(n - 1) }";
    assert_eq!(agree(&read(text), &on_x64(14), &["300000"]), "45000150000\n");
    let large_frames = "fn main(n) { p = alloca(3000000); mem[p] = n; call main(p) }";
    for text in [text, large_frames] {
        assert!(failure(text, Engine::Native, &["-1"]).1.message.contains("nested too deep"));
    }
}

#[test]
fn a_large_frame_holds_its_areas_and_reaches_its_stack_arguments() {
    let text = "fn main() { print f(1, 2, 3, 4, 5, 6, 7, 8) }
        fn f(a, b, c, d, e, g, h, i) {
            p = alloca(100000); q = alloca(16); p[12499] = h; p[0] = a; q[1] = i; print b
            return p[12499] * 100 + q[1] * 10 + p[0] + c + d + e + g }";
    assert_eq!(agrees(text, &[]), "2\n799\n");
}

#[test]
fn flat_memory_has_every_address() {
    assert_eq!(
        agrees(
            "M[a - 4] = b\nM[a + 4000000000] = 3\nprint M[0], M[-4], M[4000000000]",
            &["0", "-2"]
        ),
        "0 -2 3\n"
    );
    let iloc = "//SIM INPUT: -i 1024 20 -22\nloadI 1028 => r0\nload r0 => r1\nadd r1, r1 => r2\nstore r2 => r0\noutput 1028\noutput 1024";
    assert_eq!(agree(&Unit::read(iloc, Language::Iloc).unwrap(), &on_x64(4), &[]), "-44\n20\n");
}

#[test]
fn a_function_may_have_the_name_of_one_that_the_runtime_calls() {
    let text = "fn main() { p = alloc(1); print printf(1), `a \"b\"`(2), calloc(3), `regscope.fail`(4) }
        fn printf(x) { return x }\nfn `a \"b\"`(x) { return x }\nfn calloc(x) { return x }\nfn `regscope.fail`(x) { return x }";
    assert_eq!(agrees(text, &[]), "1 2 3 4\n");
}

#[test]
fn a_missing_function_is_named() {
    let (_, error) = failure("fn main() { call no_such_thing(1) }", Engine::Native, &[]);
    assert!(error.message.contains("`no_such_thing`"), "{error}");
}

#[test]
fn named_registers_are_the_machines_own() {
    let text =
        "movq $1, v\naddq $41, v\nmovq v, %rbx\nmovq %rbx, %rdi\ncallq print_int\nmovq %rbx, %rax";
    assert_eq!(agrees(text, &[]), "42\n");
}

#[test]
fn a_load_is_not_folded_past_a_store_nor_an_address_past_a_change() {
    let text = "fn main(a) { p = alloc(4); mem[p] = a
        v = mem[p]; mem[p] = 9; w = a + v
        q = p + 8; r = p; p = p + 16; mem[q] = 5
        c = a < 4; a = 7; if (c) print r[1]
        print w, r[3] }";
    assert_eq!(agrees(text, &["3"]), "5\n6 0\n");
}

#[test]
fn an_interpreters_dispatch_is_repeated_after_each_case() {
    let arms = Vec::from_iter((0..20).map(|n| format!("{n}: L{n}"))).join(", ");
    let case =
        |n| format!("L{n}: s = s * 3 + {n}; op = {}; if (s % 5 == 0) print s\n goto top\n", n + 3);
    let direct = |n| format!("L{n}: s = s * 3 + {n}; op = {}; goto top\n", n + 1);
    let cases: String = (0..20).map(|n| if n % 7 == 0 { case(n) } else { direct(n) }).collect();
    let text = format!(
        "fn main(op) {{ s = 1\n top: switch op {{{arms}}} else end\n{cases}end: print s }}"
    );
    for start in ["1", "7", "99"] {
        agrees(&text, &[start]);
    }
    let file = read(&text).compile(None, &on_x64(14), Artefact::Assembly).unwrap();
    assert!(String::from_utf8(file).unwrap().matches("jmp *%r11").count() > 16);
}

#[test]
fn a_read_of_an_unassigned_variable_is_reported_under_its_own_name() {
    let text = "fn main(a) {\nif (a) total = 1\nsum = total\nprint a + sum\n}";
    let (_, source) = failure(text, Engine::Source, &["0"]);
    assert_eq!(source.message, "`sum` is read here, but holds no value");
    assert_eq!(failure(text, Engine::Allocated, &["0"]).1, source);
}
