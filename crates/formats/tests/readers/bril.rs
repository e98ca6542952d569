use crate::{assert_prints, assert_refused, module, run};

const TEXT: &str = "# squares\n@square(x: float): float { y: float = fmul x x; ret y; }
@main {
  n: int = const 2; p: ptr<ptr<float>> = alloc n; q: ptr<float> = alloc n;
  h: float = const .5; s: float = call @square h;
  store p q; store q s; r: ptr<float> = load p; v.1: float = load r;
  c: char = const ';'; k: int = char2int c; big: bool = gt k n; small: bool = not big;
  br small .skip .show;
.show: print v.1 c k small;
.skip: free p; free q;
}";

const JSON: &str = r#"{"functions": [{"name": "main", "args": [{"name": "n", "type": "int"}], "instrs": [
  {"op": "alloc", "dest": "p", "type": {"ptr": "float"}, "args": ["n"]},
  {"op": "const", "dest": "x", "type": "float", "value": 3, "pos": {"row": 1, "col": 1}},
  {"op": "jmp", "labels": ["é"]}, {"label": "\u00e9"},
  {"op": "print", "args": ["x", "n"]}]}]}"#;

#[test]
fn text_with_every_extension_runs() {
    assert_prints(&[
        (TEXT, "0.25000000000000000 ; 59 false"),
        (
            "@main { x: float = const -2; b: int = float2bits x; y = bits2float b; print b y; }",
            "-4611686018427387904 -2.00000000000000000",
        ),
        (
            "@main { a: char = const '#'; b: char = const '\\t'; c: char = const '''; print a b c; }",
            "# \t '",
        ),
    ]);
}

#[test]
fn json_gives_the_same_program_as_text() {
    let text =
        "@main(n: int) { p: ptr<float> = alloc n; x: float = const 3.0; jmp .é; .é: print x n; }";
    assert_eq!(module(JSON).to_string(), module(text).to_string());
    assert_eq!(
        module(&format!("\u{feff}{}", JSON.replace('\n', "\r\n"))).to_string(),
        module(text).to_string()
    );
}

fn phi_count(text: &str) -> usize {
    module(text).functions[0].blocks.iter().map(|block| block.phis.len()).sum()
}

#[test]
fn set_and_get_become_phis_that_swap() {
    let text = "@main { a: int = const 1; b: int = const 2; set x a; set y b;
      .top: x: int = get; y: int = get; print x y; again: bool = lt x y; set x y; set y x; br again .top .end; .end: }";
    assert_eq!((run(text, &[]).as_str(), phi_count(text)), ("1 2\n2 1", 2));
}

#[test]
fn a_get_stays_a_copy_where_a_phi_would_differ() {
    let overwritten =
        "@main { a: int = const 1; set x a; a: int = const 2; .next: x: int = get; print x; }";
    let set_earlier =
        "@main { a: int = const 1; set x a; .middle: nop; .next: x: int = get; print x; }";
    for text in [overwritten, set_earlier] {
        assert_eq!((run(text, &[]).as_str(), phi_count(text)), ("1", 0));
    }
}

#[test]
fn the_older_phi_instruction_is_read() {
    assert_prints(&[(
        "@main { .a: x: int = const 4; jmp .c; .b: jmp .c; .c: y: int = phi x __undefined .a .b; print y; }",
        "4",
    )]);
}

#[test]
fn mistakes_are_named_with_their_line() {
    assert_refused(&[
        ("@main {\n x: int = const 1\n y: int = id x;\n}", "2: expected `;`"),
        (
            "@main { x: int = const 1;\n y: int = ad x x; }",
            "2: there is no operation `ad`; did you mean `add`?",
        ),
        (
            "@main { x: bool = const true; y: int = add x x; }",
            "`x` has type bool, but `add` needs int here",
        ),
        (
            "@main { x: int = const 1; y: int = lt x x; }",
            "this gives bool, but its destination has type int",
        ),
        ("@main { x: int = const 1; y: int = add x; }", "`add` takes 2 arguments here, not 1"),
        ("@main { x: int = const 1; y: int = add x 1; }", "must be a variable"),
        ("@main { x: int = const 1.5; }", "not a constant of type int"),
        ("@main { count: int = const 1; print cuont; }", "did you mean `count`?"),
        ("@main { .loop: jmp .lop; }", "did you mean `loop`?"),
        ("@main { call @mian; }", "did you mean `main`?"),
        ("@main { x: flaot = const 1; }", "did you mean `float`?"),
        ("@f: int { ret; }", "`ret` takes 1 argument here, not 0"),
        (
            "{\"functions\": [{\"name\": \"f\", \"instrs\": [\n{\"op\": 3}]}]}",
            "2: this is not Bril's JSON",
        ),
        ("{\"version\": 1}", "missing field `functions`"),
    ]);
}

#[test]
fn damaged_programs_never_panic() {
    crate::random::assert_survives_damage(TEXT, 500);
    crate::random::assert_survives_damage(JSON, 300);
}

#[test]
fn json_may_be_pasted_with_its_fence() {
    let json = r#"{"functions": [{"name": "main", "instrs": [
        {"op": "const", "dest": "x", "type": "int", "value": 7}, {"op": "print", "args": ["x"]}]}]}"#;
    assert_prints(&[(&format!("```json\n{json}\n```\n"), "7")]);
    assert_refused(&[("```json\n{\n]\n```", "3: this is not Bril's JSON")]);
}

#[test]
fn a_get_that_can_run_needs_a_set_that_can() {
    assert_refused(&[
        ("@main {\n x: int = get;\n}", "2: this `get` has no value to take: no `set x ...`"),
        ("@main { a: int = const 1; jmp .b; .a: set x a;\n.b: x: int = get; }", "2: this `get`"),
    ]);
    assert_prints(&[("@main { ret; .dead: x: int = get; print x; }", "")]);
}
