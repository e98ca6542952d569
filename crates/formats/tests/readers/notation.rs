//! Each notation must give the very program that its clean spelling gives.

use regscope_formats::{Language, Style, decode, highlight};

use crate::{assert_refused, assert_same, module, run};

#[test]
fn assignment_signs_and_typographic_operators() {
    assert_same(
        "d = a - b",
        &["d := a-b", "d <- a − b", "d ← a – b;", "d\u{a0}:=\u{a0}a\u{2009}−\u{a0}b", "d<−a-b"],
    );
    assert_same("d = a * b", &["d = a × b", "d = a·b", "d = a ∗ b", "int d = a*b;"]);
    assert_same("d = a % b", &["d = a mod b", "d = a MOD b", "d = a %b", "d=a%b"]);
    assert_same("d = a <= b; e = a != b", &["d = a ≤ b; e = a ≠ b", "d = a <= b\ne = a <> b"]);
    assert_same("a = -1", &["a<-−1", "a =- 1", "a = (-1)"]);
    assert_same("a = 1", &["a<-1", "a = 0x1", "a = +1"]);
}

#[test]
fn updates_in_place() {
    assert_same("x = x + 1", &["x += 1", "x++", "x+=1;"]);
    assert_same("x = x - y", &["x -= y", "x −= y"]);
    assert_same("t1 = mem[p]; t2 = t1 << 2; mem[p] = t2", &["mem[p] <<= 2"]);
}

#[test]
fn nested_expressions_get_visible_temporaries_that_avoid_the_users_names() {
    assert!(module("x = a + b * t1").to_string().contains("t2 = b * t1\n  x = a + t2"));
}

#[test]
fn memory_forms() {
    assert_same(
        "g = mem[j + 12]",
        &[
            "g := M[j+12]",
            "g = MEM[12 + j]",
            "g = *(j + 12)",
            "g = load j + 12",
            "g = [j+12]",
            "g = MEM(j+12)",
            "g = LOAD M[j+12]",
        ],
    );
    assert_same(
        "live-in: f, p\nmem[p] = f",
        &["store f, p", "STORE f -> p", "live in f p\n*p = f", "live-in: f, p\nM[p] := f"],
    );
    assert_same("x = mem[a + i * 8]", &["x = a[i]", "live-in: a, i\nx = mem[8*i + a]"]);
    assert_same("x = mem[a + 24]", &["x = a[3]"]);
}

#[test]
fn branch_forms() {
    assert_same(
        "L: if a < b goto L",
        &[
            "L: if (a < b) goto L;",
            "L:\nIF a<b GOTO L",
            "LABEL L\nif a < b then goto L",
            "L: if a < b then L",
            "L: if a < b go to L",
            "L: if a < b jump L",
        ],
    );
    assert_same(
        "L: if a == 0 goto L",
        &[
            "L: ifz a goto L",
            "L: ifFalse a goto L",
            "L: IfZ a Goto L;",
            "L: if a = 0 goto L",
            "L: if (a = 0) goto L",
            "L: if !a goto L",
            "L: if not a goto L",
        ],
    );
    assert_same("L: if a != 0 goto L", &["L: if a goto L", "L: ifnz a goto L"]);
    assert_same("L: if a < -1 goto L", &["L: if a<-1 goto L"]);
    assert_same(
        "A: if a < b goto A else goto B\nB:",
        &[
            "A: IF a < b THEN A ELSE B\nB:",
            "A: if a < b goto A; else goto B\nB:",
            "A: ifFalse a < b goto B else A\nB:",
        ],
    );
    assert_same(
        "A: goto A or B\nB:",
        &[
            "A: goto A, B\nB:",
            "A: if ? goto A\nB:",
            "A: if (…) goto A\nB:",
            "A: if * goto A\nB:",
            "A: if goto A\nB:",
            "A: branch A, B\nB:",
        ],
    );
}

#[test]
fn line_numbers_are_labels_only_where_something_jumps_to_them() {
    assert_same(
        "a = 1\nb = a",
        &[
            "1: a = 1\n2: b = a",
            "1. a = 1\n2. b = a",
            "(1) a = 1\n(2) b = a",
            "1) a = 1\n2) b = a",
            "1.a = 1\n2 b = a",
        ],
    );
    let clean = "1: i = 0\n2: i = i + 1\n3: if i < 3 goto 2";
    assert_same(
        clean,
        &[
            "(1) i = 0\n(2) i = i + 1\n(3) if i < 3 goto (2)",
            "01. i = 0\n02. i = i + 1\n03. if i < 3 goto 2.",
        ],
    );
    assert_eq!(module(clean).functions[0].blocks.len(), 3);
    assert_eq!(run("1: print 1\n2: goto 4\n3: print 3", &[]), "1");
}

#[test]
fn phi_forms() {
    let with = |phi: &str| format!("A: x = 0\nB: {phi}\nz = y + 1\nif z < 9 goto B");
    let spellings =
        ["y = φ(x, z)", "y ← Φ(A: x, B: z)", "y = phi [x, z]", "y = phi [x, A], [z, B]"].map(with);
    assert_same(&with("y = phi(A: x, B: z)"), &spellings.each_ref().map(String::as_str));
    assert_same(&with("y = phi(x, z)"), &[&with("phi [x, z] -> y")]);
}

#[test]
fn live_notes() {
    let clean = "live-in: k, j\nd = j + k\nreturn [d, k live out]";
    assert_same(
        clean,
        &[
            "live-in: k j\nd := j + k\nlive-out: d k",
            "Live in: {k, j}\nd = j + k\nLIVE OUT = {d, k}",
            "[k, j live in]\nd = j + k\nreturn\n[ d,k live out]",
            "live_in: k, j\nd = j + k\nreturn (d,k live out)",
            "livein k, j\nd = j + k\nreturn live-out: d, k",
            "k and j are live on entry\nd = j + k\n(d and k live on exit)",
            "Assume that k, j are live in.\nd = j + k\nAssume only d, and k are live at exit.",
            "IN = {k, j}\nd = j + k\nOUT = {d, k}",
            "• live in are k and j\n• d = j + k\n  ◦ live-out: d and k",
        ],
    );
    assert_same(
        "fn f(a) {\nlive-out: a\n}",
        &["fn f(a) { live-out: a }", "fn f(a) { live-out: {a} }"],
    );
}

#[test]
fn the_words_of_a_note_never_become_variables() {
    assert_same("p = 1\nlive-out: p", &["p = 1\n(p is live on exit)", "p = 1\nonly p is live out"]);
    assert_same("is = 1; only = 2\nlive-out: only, is", &["is = 1; only = 2\n[only, is live out]"]);
    assert_refused(&[
        (
            "p = 1\n(note that p is live on exit)",
            "2: this sentence has words that may not be variables",
        ),
        ("p = 1\n(p is live on exit from the loop)", "2: this note should end here"),
        ("a = b + c  {b, c}", "1: live sets are worked out for you"),
    ]);
}

#[test]
fn comments_line_ends_and_encodings() {
    let clean = "größe = 1\nprint größe";
    assert_same(
        clean,
        &[
            "\u{feff}größe = 1\r\nprint größe\r\n",
            "```text\ngröße = 1\nprint größe\n```",
            "größe = 1\rprint größe\r",
            "# café\n\n\tgröße = 1 // x = 2\n/* a\nb */\n  print(größe); # done",
            "größe = 1;; print größe\u{200b}",
        ],
    );
    let utf16: Vec<u8> =
        "\u{feff}größe = 1\nprint größe".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_same(clean, &[&decode(&utf16)]);
    assert_eq!(decode(b"a\r\nb\rc"), "a\nb\nc");
    assert_refused(&[(&decode(b"gr\xf6\xdfe = 1"), "1: this is not UTF-8")]);
}

#[test]
fn headers_and_calls() {
    let clean = "fn gcd(a, b) {\n  return a\n}";
    assert_same(
        clean,
        &[
            "gcd(a, b)\nRETURN a",
            "function gcd(a, b)\n{\nreturn a;\n}",
            "def gcd(a, b):\n  return a",
            "int gcd(int a, int b) { return a; }",
            "fn gcd(a: i64,\n b: int) -> i64 { ret a }",
        ],
    );
    assert_same(
        "live-in: a, b\nx = call f(a, b)",
        &["x = f(a, b)", "param a\nparam b\nx = call f, 2", "x := CALL f(a,b)"],
    );
    assert_same("call func1()", &["call func1"]);
}

#[test]
fn mogensens_numbered_lines() {
    let text = "gcd(a, b)\n1: LABEL start\n2: IF a < b THEN next ELSE swap\n3: LABEL swap\n4: t := a\n5: a := b\n6: b := t
      7: LABEL next\n8: z := 0\n9: b := b mod a\n10: IF b = z THEN end ELSE start\n11: LABEL end\n12: RETURN a";
    assert_eq!(run(text, &["84", "36"]), "=> 12");
}

#[test]
fn keywords_serve_as_variables() {
    assert_eq!(
        run(
            "load = 2; store = 3; label = load * store; add = label; data = add; if = data; print if",
            &[]
        ),
        "6"
    );
}

#[test]
fn structured_statements_by_indentation_or_braces() {
    let numbered = "8: t = n * 2\n9: if t > 143:\n10:     r = 1\n11:     if n > 100:\n12:         r = 2\n13: elif t > 9:\n14:     r = 3\n15: else:\n16:     r = 4\n17: print r";
    let braced = "t = n * 2\nif (t > 143) {\n r = 1\n if (n > 100) r = 2;\n} else if (t > 9) {\n r = 3\n}\nelse { r = 4 }\nprint r";
    for text in [numbered, braced] {
        assert_eq!(["80", "101", "5", "0"].map(|n| run(text, &[n])), ["1", "2", "3", "4"]);
    }
    assert_eq!(run("s = 0\nwhile n > 0:\n\ts += n\n\tn--\nreturn s", &["4"]), "=> 10");
    assert_eq!(run("if (n < 0) return 1; \nelse return 2;", &["4"]), "=> 2");
}

const ESSENTIALS: &str = "\t.globl main\nstart:\n movq $1, v\n movq $42, w\n movq v, x\n addq $7, x\n movq x, y\n movq x, z\n addq w, z\n movq y, t.1\n negq t.1\n movq z, %rax\n addq t.1, %rax\n jmp conclusion";

#[test]
fn x86_with_variables() {
    assert_eq!(run(ESSENTIALS, &[]), "=> 42");
    assert_same("x = x - 7; %rax = x; x = -x", &["subq $7, x\nmovq x, %rax\nnegq x"]);
    assert_same("L: if y < x goto L", &["live-in: y, x\nL: cmpq x, y\njl L"]);
    assert_same("live-in: x\nmem[%rbp - 8] = x", &["movq x, -8(%rbp)"]);
    assert_eq!(
        run("movq $5, a\ncmpq $5, a\nsete %al\nmovzbq %al, b\nmovq b, %rdi\ncallq print_int", &[]),
        "1"
    );
}

const WIMMER: &str = "B1:\n16: move 7 -> R10\n18: move 4 -> R11\n20: label B2\n phi [1, R14] -> R12\n phi [R11, R15] -> R13\n22: cmp R13, 1\n24: branch lessThan B4\n26: label B3\n28: mul R12, R13 -> R14\n30: sub R13, 1 -> R15\n32: jump B2\n34: label B4\n36: return R10 + R12";

#[test]
fn the_arrow_form_of_the_hotspot_papers() {
    assert_eq!(run(WIMMER, &[]), "=> 31");
}

const APPEL: &str = "enter: c ← r3\n a ← r1\n b ← r2\n d ← 0\n e ← a\nloop: d ← d + b\n e ← e − 1\n if e>0 goto loop\n r1 ← d\n r3 ← c\n return [ r1,r3 live out]";

#[test]
fn numbered_names_are_physical_only_as_appel_uses_them() {
    let registers = |text: &str| -> Vec<String> {
        module(text).functions[0].variables.iter().filter_map(|v| v.register.clone()).collect()
    };
    assert_eq!(registers(APPEL), ["r3", "r1", "r2"]);
    assert_eq!(registers("%t1 <- %eax + %r2\n%rax <- %t1"), ["rax", "r2"]);
    for ordinary in [
        "r1 = a + b\nreturn r1",
        "area = r1 * r2",
        "r1 = r2",
        "r1 = 5; x = r1",
        "fn f(r1) { a = r1 }",
        WIMMER,
    ] {
        assert!(registers(ordinary).is_empty(), "{ordinary}");
    }
}

#[test]
fn ambiguous_text_gets_both_readings() {
    assert_refused(&[
        ("x = a<-1", "compare, as `a < -1`, or assign, as `a ← 1`"),
        ("x = a < b < c", "`(a < b) < c`, or `a < b && b < c`"),
        ("if (a) if (b) x = 1 else x = 2", "put this in braces"),
        ("L: if a & 1 == 0 goto L", "`(a & 1) == 0`, or `a & (1 == 0)`"),
        ("x = 0 == a | b", "`0 == (a | b)`, or `(0 == a) | b`"),
        ("M = alloc(4)\nx = M[1]", "2: this could mean the memory at an address, or an element"),
        ("ptr = 1\nL: ptr = 2", "give `L` the type `ptr`, or put the label `L`"),
        ("x = a(b + c) + a", "multiply, as `a * (...)`, or call"),
        ("add a, b", "first operand or its last"),
    ]);
}

#[test]
fn slips_get_suggestions() {
    assert_refused(&[
        ("loop: x = 1\ngoto lop", "2: there is no label `lop`; did you mean `loop`?"),
        ("Loop: x = 1\ngoto loop", "did you mean `Loop`?"),
        ("retrun x", "did you mean `return`?"),
        ("L: if x > 0 gtoo L", "did you mean `goto`?"),
        ("x = lod p", "did you mean `load`?"),
        ("x = 1\nprnt(x)", "did you mean `print`?"),
        ("prnt(x)\nx = 1", "did you mean `print`?"),
        ("movq $1, x\nadq $1, x", "did you mean `addq`?"),
    ]);
}

#[test]
fn damaged_notation_never_panics() {
    let structured = "fn f(a) {\n if a > 1:\n  a = a[2] ? 1.5 : 'c'\n elif (a) { a++ } else return [a live out]\n switch a {1: L} else L\nL: }";
    for sample in [APPEL, WIMMER, ESSENTIALS, structured] {
        crate::random::assert_survives_damage(sample, 300);
    }
}

#[test]
fn highlighting_tells_names_apart_by_their_role() {
    use Style::*;
    let styles = |text| {
        highlight(text, Language::recognise(text))
            .into_iter()
            .map(|part| part.1)
            .filter(|style| *style != Operator)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        styles("L: x: f64 = f(1) # c\ngoto L"),
        [Label, Variable, Type, Symbol, Number, Comment, Keyword, Label]
    );
    assert_eq!(
        styles("@f { add: int = add a b; jmp .x; }"),
        [Symbol, Variable, Type, Keyword, Variable, Variable, Keyword, Label]
    );
    assert_eq!(styles("loadI 1 => r1"), [Keyword, Number, Variable]);
}
