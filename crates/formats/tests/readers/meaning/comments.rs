use super::assert_two_meanings;
use crate::{assert_refused, assert_same};

#[test]
fn two_slashes_that_may_divide_are_refused() {
    assert_two_meanings(
        "n = 14; h = n ¤ 4\nprint h",
        "//",
        [("`/`", "/", "3"), ("`#`", "#", "14")],
    );
    for text in [
        "mid = (lo + hi) // 2",
        "mid = lo + (hi - lo)//2  # rounds down",
        "mean = total // count",
        "q = a * b // c",
        "q = a // 2 ** k",
        "q = a // size()",
        "def f(cost, people):\n    return cost // (people + 1)",
        "if (n + 1) // 2 > 3:\n    print n",
        "print n // 10, n",
    ] {
        assert_refused(&[(text, "could divide, or begin a comment")]);
    }
}

#[test]
fn comments_in_each_style_are_passed_over() {
    assert_same(
        "y = x\nz = y + 1",
        &[
            "y = x // copy\nz = y + 1 // increment",
            "y = x // callee-saved\nz = y + 1 // r2",
            "y = x      // x\nz = y + 1  // 2",
            "y = x; // x\nz = y + 1 // 2",
            "// from the slides\ny = x // 1\nz = y + 1 // y + 1",
            "y = x // y = x\nz = y + 1 // 2 cycles",
            "y = x -- backup\nz = y + 1 -- one more",
            "-- first\ny = x\n; y = 7\nz = y + 1",
            "y = x # => 4\nz = y + 1",
        ],
    );
}

#[test]
fn a_remark_is_not_taken_for_more_of_the_statement() {
    assert_two_meanings(
        "j = 5; k = 2; print j ¤ k",
        "--",
        [("`- -`", "- -", "7"), ("`#`", "#", "5")],
    );
    assert_refused(&[
        ("y = x + 1 % increment", "write `mod` for a remainder"),
        ("y = x + 1 — increment", "write `-` to subtract"),
        ("y = x + z    (spilled)", "take out the spaces"),
        ("y = x    [dead]", "take out the spaces"),
        ("addq j, k  ; k = k + j", "another statement, or a comment"),
        ("return #1", "be a number, or begin a comment"),
        ("* j = 1\n* k = j + 2", "a list's bullet"),
    ]);
    assert_same("y = x mod divisor; * p = v [ y ]", &["y = x % divisor\n*p = v[y]"]);
}

#[test]
fn a_comment_that_alone_says_what_is_live_out_is_refused() {
    for text in [
        "j = 1\nk = 2\n# live-out: j, k",
        "// Assume that j and k are live on exit from this block.\nj = 1\nk = 2",
        "j = 1\nk = 2  /* j, k live at the end */",
        "j = 1\nk = 2\n# live out = {j, k}\nreturn",
    ] {
        assert_refused(&[(text, "write `live-out: j, k` outside the comment")]);
    }
    assert_same(
        "j = 1\nk = j",
        &[
            "j = 1\nk = j\n# live-out: j\nlive-out: none",
            "j = 1  # live-out: j\nk = j  # live-out: {}",
            "j = 1  # j is live out\nk = j",
            "j = 1\nk = j  # k is not live out",
            "j = 1\nk = j\nnothing is live on exit",
        ],
    );
    assert_same("k = 1\nreturn k", &["# k is live on exit\nk = 1\nreturn k"]);
}
