use super::assert_two_meanings;
use crate::{assert_prints, assert_refused, assert_same};

#[test]
fn a_body_on_the_line_of_its_head_ends_as_in_its_language() {
    assert_prints(&[
        ("j = 1\nif j > 2: print 1; print 2\nprint 3", "3"),
        ("j = 0\nwhile j < 2: print j; j++\nprint 9", "0\n1\n9"),
        ("j = 3\nif j > 2: print 1\nelse: print 2; print 3", "1"),
        ("j = 1\nif (j > 2) print 1; print 2", "2"),
        ("j = 1\nif j > 2: return 1; return 2", "=> 2"),
    ]);
    assert_two_meanings(
        "j := 1\nif j > 2 then ¤",
        "print 1; print 2",
        [("braces", "{ print 1; print 2 }", ""), ("its own line", "print 1\nprint 2", "2")],
    );
}

#[test]
fn indentation_that_is_neither_in_a_body_nor_out_of_it_is_refused() {
    assert_refused(&[(
        "if j > 2:\n\tprint 1\n    print 2",
        "3: this could be inside the indented lines",
    )]);
    assert_two_meanings(
        "j = 0\nwhile j < 2:\n    j++\n    if j == 1 goto next\n    print 7\n¤print j",
        "next:\n    ",
        [("indent the label", "    next:\n    ", "1\n7\n2"), ("do not indent", "next:\n", "1")],
    );
}

#[test]
fn a_jump_leaves_the_code_only_if_it_can_mean_no_place_in_it() {
    assert_refused(&[
        ("goto EXIT\nprint 1\nexit: print 2", "did you mean `exit`?"),
        ("goto exit\nprint 1\n_exit: print 2", "did you mean `_exit`?"),
        ("1: goto 3\n2: print 1\nprint 2", "there is no label `3`"),
    ]);
    assert_prints(&[
        ("goto exit\nnext: print 1", ""),
        ("1: print 1\n2: goto 4\n3: print 2; print 3\nlive-out: none", "1"),
    ]);
}

#[test]
fn assembly_keeps_its_operands_in_order_and_loses_none() {
    assert_prints(&[
        ("movq $1, j\ncmp $5, j\njl L\nprint 0\nL: print 1", "1"),
        ("movq $6, %rax\nret", "=> 6"),
    ]);
    assert_refused(&[("cmpq j, k\nmovq j, m", "1: a jump or a `set` must come just after")]);
}

#[test]
fn a_phi_whose_inputs_are_in_another_order_is_refused() {
    assert_two_meanings(
        "j0 = 5\nL: j1 = ¤\nj2 = j1 - 1\nif j2 > 3 goto L\nprint j1",
        "phi(j2, j0)",
        [
            ("in source order", "phi(j0, j2)", "4"),
            ("`phi(entry: …, …)`", "phi(L: j2, entry: j0)", "4"),
        ],
    );
}

#[test]
fn a_note_of_liveness_is_about_the_exit_that_it_stands_at() {
    assert_same(
        "if j goto L\nreturn [k live out]\nL: return [m live out]",
        &[
            "if j goto L\nreturn\nlive-out: k\nL: return\nlive-out: m",
            "if j goto L\nlive-out: k\nreturn\nL: live-out: m\nreturn",
        ],
    );
    assert_refused(&[
        ("A: j = 1\nlive-out: j\nB: k = j", "2: this could say what is live at the end, or remark"),
        ("A: j = 1\nB: live-in: j\nk = j", "2: this could say what is live on entry, or remark"),
        ("j = 1\nlive-out: all", "name each variable"),
        ("sum = 1\nprint sum\nSum is live on exit", "did you mean `sum`?"),
    ]);
}
