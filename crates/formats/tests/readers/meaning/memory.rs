use super::assert_two_meanings;
use crate::{assert_prints, assert_refused, assert_same};

const HALF: &str = "0.50000000000000000";

#[test]
fn flat_words_do_not_overlap_however_far_apart_they_are() {
    for size in [1, 2, 4, 8] {
        let fill = format!("k = 0\nL: t = {size} * k\nM[t + 40] = k - 2\nk++\nif k < 3 goto L");
        assert_prints(&[(&format!("{fill}\nprint M[40], M[40 + {size}]"), "-2 -1")]);
    }
}

#[test]
fn words_that_overlap_in_memory_of_bytes_are_refused() {
    assert_two_meanings(
        "p = alloc(2)\n¤",
        "M[p + 4] = 6; M[p] = 5; print M[p + 4]",
        [
            ("`i32(…)`", "M[p + 4] = i32(6); M[p] = i32(5); print i32(M[p + 4])", "6"),
            ("by 8", "M[p + 8] = 6; M[p] = 5; print M[p + 8]", "6"),
        ],
    );
    assert_refused(&[
        ("p = alloc(4); t = 4 * k; q = p + t; *q = 1; print *p", "addresses are 4 apart"),
        ("p = alloc(4); *(p + 1) = 1; print p[1]", "addresses are 1 apart"),
        ("M[0] = 1; M[4] = 2; c: i8 = M[q]; print M[0]", "addresses are 4 apart"),
    ]);
}

#[test]
fn a_float_comes_back_from_memory_as_a_float() {
    assert_prints(&[
        ("M[16] = 0.5; y = M[16]; print y", HALF),
        ("v = alloc(3); k = 1; v[0] = 1; v[k] = 0.25; print v[0] - 2 * v[k]", HALF),
        ("v = alloc(2); q = &v[1]; *q = 0.5; print v[1]", HALF),
        ("data v(16) = 0.25, 0.5\nprint v[1]", HALF),
        ("fn set(v) { v[0] = 0.5 }\nfn main() { w = alloc(1); set(w); print w[0] }", HALF),
        ("m = alloc(1); row = alloc(1); m[0] = row; row[0] = 0.5; print m[0][0]", HALF),
        ("v = alloc(2, 4); v[1] = 0.5; v[0] = 0.25; print v[1]", HALF),
        ("v = alloc(1); v[0] = 1; y: f64 = v[0]; print y / 2, v[0] / 2", &format!("{HALF} 0")),
        ("v = alloc(1); v[0] = 2.5; n: i64 = v[0]; print n", "2"),
    ]);
}

#[test]
fn the_fields_of_a_record_keep_their_own_types() {
    assert_prints(&[
        ("r = alloc(2); n = 7; r[0] = 0.5; r[1] = n; print r[0], r[1]", &format!("{HALF} 7")),
        (
            "r = alloc(4); k = 1; t = k * 16; q = r + t; mem[q] = k; mem[q + 8] = 0.5; print mem[r + 24], mem[r + 16]",
            &format!("{HALF} 1"),
        ),
        ("r = alloc(1); mem[r] = i32(-1); mem[r + 4] = i16(-2); print mem[r], mem[r + 4]", "-1 -2"),
    ]);
    assert_two_meanings(
        "v = alloc(2); j = 0; k = 1; v[j] = 0.5\n¤",
        "v[k] = k; print v[j], v[k]",
        [
            ("`f64(n)`", "v[k] = f64(k); print v[j], v[k]", &format!("{HALF} 1.00000000000000000")),
            ("`i64(…)` or `f64(…)`", "v[k] = k; print f64(v[j]), i64(v[k])", &format!("{HALF} 1")),
        ],
    );
}

#[test]
fn an_array_has_one_size_of_element() {
    assert_prints(&[
        (
            "v = alloc(3); k: i16 = 0\nwhile k < 3: v[k] = k - 1; k++\nprint v[0], v[1], v[2]",
            "-1 0 1",
        ),
        ("v = alloc(2); v[1] = 8; y: i32 = v[1]; print y", "8"),
        ("v = alloc(2, 4); n = -3; v[1] = n; v[0] = 5; print v[0], v[1]", "5 -3"),
        ("v = alloc(2, 1); v[1] = 9; v[0] = 5; print v[0], v[1]", "5 9"),
        ("v = malloc(8); v[1] = i32(4); q = &v[0]; *q = 3; print v[0], v[1]", "3 4"),
        ("data v(8) = i32(3), i32(4)\nprint v[1], mem[v + 4]", "4 4"),
        ("v = alloc(1); v[0] = i32(3); v[1] = i32(4); y: i32 = v[1]; print y", "4"),
    ]);
}

#[test]
fn an_index_that_may_count_bytes_is_refused_where_that_matters() {
    assert_two_meanings(
        "data v(80) = 5, 6, 7\nk = 1; t = 8 * k; print ¤",
        "v[t]",
        [("`mem[a + t]`", "mem[v + t]", "6"), ("in the brackets", "v[8 * k]", "0")],
    );
    assert_prints(&[
        ("v = 64; k = 1; t = 4 * k; v[t] = 3; print v[4]", "3"),
        ("m = alloc(8); k = 1; row = 4 * k; m[row] = 2; m[row + 1] = 3; print m[4], m[5]", "2 3"),
    ]);
}

#[test]
fn load_and_store_take_a_place_as_well_as_an_address() {
    assert_same(
        "live-in: v, k\ny = v[k]; v[1] = y",
        &["live-in: v, k\ny = load v[k]; store y, v[1]"],
    );
    assert_same(
        "live-in: p, y\nmem[p] = y",
        &["live-in: p, y\nstore [p], y", "live-in: p, y\nstore M[p], y"],
    );
}
