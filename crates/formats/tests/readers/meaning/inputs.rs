use crate::{assert_prints, assert_refused, module, run};

fn constants(text: &str) -> String {
    let function = module(text).functions.remove(0);
    let named = function.variables.into_iter().filter(|variable| variable.constant.is_some());
    named.map(|variable| variable.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_capitalised_name_that_is_only_read_is_a_constant_among_lower_case_variables() {
    for (text, expected) in [
        ("L: k = k + Step\nif k < MAX_K goto L", "Step MAX_K"),
        ("t1 = V[k]", "V"),
        ("S = 0; j = k + S; print j < N", "N"),
        ("live-in: N\nk = N + Q", "Q"),
        ("k = N + 1\nlive-out: N", ""),
        ("k = N + 1\nN = k", ""),
        ("C = A + B\nprint C", ""),
        ("t1 = A + B; t2 = t1 * 2; X = t2", ""),
        ("k = R1 + `N`", ""),
        ("fn f(N) { k = N }", ""),
    ] {
        assert_eq!(constants(text), expected, "{text}");
    }
}

#[test]
fn a_named_constant_is_announced_and_keeps_its_turn_among_the_arguments() {
    let text = "d = j - BASE\nprint d, k, BASE";
    assert_eq!(run(text, &["10", "3", "5"]), "7 5 3");
    let notes = module(text).notes;
    assert!(
        notes.len() == 1 && notes[0].message.starts_with("`BASE` is taken as a named constant")
    );
    assert_eq!(&text[notes[0].span.range()], "d = j - BASE");
}

#[test]
fn an_input_that_live_in_leaves_out_is_announced() {
    assert!(module("live-in: width\narea = width * hieght").notes[0].message.contains("`hieght`"));
    assert!(module("area = width * height").notes.is_empty());
}

#[test]
fn a_function_cannot_read_what_it_never_gives_a_value() {
    assert_refused(&[
        ("fn f(total) {\n return totl + 1\n}", "2: `totl` is read, but `f` never gives it a value"),
        ("fn f(total) { return totl + 1 }", "did you mean `total`?"),
        ("fn f(n) {\nL: sum += n\nn--\nif n goto L\nreturn sum }", "2: `sum` is read"),
        ("fn f() { j = k; print j }", "`k` is read"),
        ("limit = 3\nprint f(1)\nfn f(j) { return j < limit }", "3: `limit` is read"),
    ]);
    assert_prints(&[
        ("fn main() { goto L\nprint j\nL: print 1 }", "1"),
        ("fn main() {\nA: k = 2\nB: j = phi(A: j0, B: k)\nk--\nif k goto B\nprint j }", "1"),
    ]);
}

#[test]
fn a_field_is_not_taken_for_an_input() {
    assert_refused(&[("L: node = node.next\nif node goto L", "load a field of `node`")]);
    assert_eq!(run("live-in: k, k.start\nk.next = k + k.start\nprint k.next", &["1", "2"]), "3");
}
