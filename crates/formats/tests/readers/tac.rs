use regscope_ir::Function;

use crate::{assert_prints, assert_refused, module, run};

fn inputs(function: &Function) -> Vec<&str> {
    function.params.iter().map(|param| function.variable(*param).name.as_str()).collect()
}

#[test]
fn a_fragments_inputs_come_in_order_of_first_appearance() {
    assert_eq!(inputs(&module("a = c + b\nb = a + d\nprint b").functions[0]), ["c", "b", "d"]);
    assert_eq!(run("x = b - a\nreturn x", &["5", "3"]), "=> 2");
    assert_eq!(run("x = b - a", &["5"]), "1: `main` takes 2 arguments (b, a), but was given 1");
}

#[test]
fn the_entry_block_has_no_predecessors() {
    let function = module("top: x = x - 1\nif x > 0 goto top").functions.remove(0);
    assert!(function.predecessors()[0].is_empty());
    assert_eq!(
        function.blocks.iter().map(|block| block.name.as_str()).collect::<Vec<_>>(),
        ["entry", "top", "top.1"]
    );
}

#[test]
fn each_instruction_spans_its_statement() {
    let text = "1: x = mem[p + 8];  # load\n2: if x < 3 goto 1";
    let function = module(text).functions.remove(0);
    let spans: Vec<&str> =
        function.blocks[1].insts.iter().map(|inst| &text[inst.span.range()]).collect();
    assert_eq!(spans, ["x = mem[p + 8]", "if x < 3 goto 1"]);
}

#[test]
fn a_label_in_a_phi_covers_the_blocks_that_follow_it() {
    let text = "i = 0\nloop: k = phi(entry: i, loop: j)\nif k == 3 goto exit\nprint k\nj = k + 1\ngoto loop";
    assert_eq!(run(text, &[]), "0\n1\n2");
}

#[test]
fn floats_are_inferred_along_assignments_arguments_and_results() {
    assert_prints(&[
        ("s = 0; i = 1; s = s + i * 0.5; print i, s", "1 0.50000000000000000"),
        (
            "fn half(x) { return x / 2 }\nfn main() { y = half(3.0); print y }",
            "1.50000000000000000",
        ),
        ("x: f32 = 0.1; y = x * 2.0; print y, i64(y * 10)", "0.20000000298023224 2"),
        ("print 7 / 2, 7 / 2.0", "3 3.50000000000000000"),
    ]);
}

#[test]
fn narrow_types_wrap_and_widen_by_sign() {
    assert_prints(&[
        ("a: i8 = 127; a += 1; b = a; print a, b, zext.i64(a)", "-128 -128 128"),
        ("a: i8 = 100; s = 100; s = s + a; print s", "200"),
        ("p = alloc(1); mem[p] = i16(-2); x: i8 = mem[p + 1]; print x, i32(mem[p])", "-1 65534"),
        ("f: bool = 7; c: char = 'é'; print f, !f, c", "true 0 é"),
    ]);
}

#[test]
fn conditions_evaluate_only_what_they_need() {
    assert_prints(&[
        ("d = 0; x = d != 0 && 6 / d > 1; print x, d == 0 || 1 / d", "0 1"),
        ("d = 0; print d ? 6 / d : -1, d ? 1 : 2", "-1 2"),
        ("print 6 and 3, 1 < 2 and 2 < 3", "2 1"),
    ]);
}

#[test]
fn data_switches_and_indirect_calls() {
    let text = "data table(24) = 5, @twice\nfn twice(x) { return 2 * x }\nfn main() {\n f = table[1]\n x = call *f(table[0])\n switch x {10: ten} else other\nother: return 0\nten: return table[2] + 1\n}";
    assert_eq!(run(text, &[]), "=> 1");
}

#[test]
fn mistakes_are_named_with_their_line() {
    assert_refused(&[
        ("", "the program is empty"),
        ("x = 1\ny = x +", "2: expected a value"),
        ("x = 2y", "`2y` is not a number"),
        ("x = a b", "expected the end of the statement, found `b`"),
        ("x = a § b", "the character `§`"),
        ("L: x = 1\nL: y = 2", "2: the label `L` is defined twice"),
        ("x: i8 = 300", "300 does not fit in i8"),
        ("x = 1.5 % 2", "takes integers"),
        ("x: i8 = 1\nx: i16 = 2", "2: `x` has type i16 here, but i8 above"),
        ("fn f(a) {\n return a", "1: this `{` is never closed"),
        ("fn f(a) { return a }\nfn main() { x = f(1, 2) }", "2: `f` takes 1 argument, not 2"),
        ("fn f() { }\nfn main() { x = f() }", "`f` returns no value"),
        ("fn f() { }\nfn f() { }", "2: `f` is defined twice"),
        ("A: x = 1\nB: y = 2\nz = phi(A: x)", "3: a phi must come at the top"),
        ("A: x = 1\nB: y = phi(A: x)\ngoto B", "no input from `B`"),
        ("A: x = 1\nB: y = phi(A: x, B: y)", "input from `B`, which does not lead here"),
        ("A: x = 1\nB: y = phi(x, x)", "2 inputs, but its block has 1 predecessor"),
        ("%eax,%edx <- a", "one result"),
    ]);
}

#[test]
fn size_past_the_limit_is_refused() {
    assert_refused(&[(&"x = 1\n".repeat(3 << 20), "at most 16 MiB")]);
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for deep in [
        "(".repeat(100_000),
        "-".repeat(100_000),
        "a + ".repeat(100_000),
        "a ? b : ".repeat(100_000),
        "not ".repeat(100_000),
    ] {
        assert_refused(&[(&format!("x = {deep}1"), "nested more than 200 deep")]);
    }
    assert_eq!(run(&format!("return {}1{}", "-(".repeat(90), ")".repeat(90)), &[]), "=> 1");
}
