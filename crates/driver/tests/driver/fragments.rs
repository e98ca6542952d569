//! What the reader makes of a textbook's fragment, through every allocator and engine.

use crate::support::{agree, case_with, on_x64, read, using};
use regscope_core::Algorithm;
use regscope_driver::Engine;
use regscope_trace::Options;

#[test]
fn a_named_constant_takes_no_register_and_is_given_to_a_run() {
    let text =
        "k = 0\nL: sum = sum + k\nk = k + STEP\nif k < LAST goto L\ncopy = LAST\nprint sum, copy";
    let args = ["100", "2", "7"];
    assert!(case_with(text, using(Algorithm::Iterated, 2), &args).spilled().is_empty());
    let listed = format!("live-in: sum, STEP, LAST\n{text}");
    assert!(!case_with(&listed, using(Algorithm::Iterated, 2), &args).spilled().is_empty());
    for allocator in Algorithm::ALL {
        for options in [using(allocator, 2), Options { allocator, ..on_x64(4) }] {
            for (ssa, two_address) in [(false, false), (true, true)] {
                let options = Options { ssa, two_address, ..options.clone() };
                assert_eq!(agree(&read(text), &options, &args), "112 7\n");
            }
        }
    }
}

#[test]
fn a_read_clobbers_nothing_and_stops_a_run_in_every_engine() {
    let unit = read("read(a)\nread(b)\nread(c)\nwrite(a, b, c)");
    assert!(unit.trace(0, &using(Algorithm::ChaitinBriggs, 3)).unwrap().result.spilled.is_empty());
    let native = cfg!(all(target_arch = "x86_64", target_os = "linux")).then_some(Engine::Native);
    for engine in [Engine::Source, Engine::Allocated].into_iter().chain(native) {
        let fault = unit.run(0, &on_x64(4), engine, &[], &mut Vec::new()).unwrap_err();
        assert!(fault.message.contains("nothing to `read`"), "{engine:?}: {fault}");
        assert_eq!(&unit.text[fault.span.range()], "read(a)");
    }
}

#[test]
fn a_call_among_precoloured_registers_passes_its_values_in_them() {
    let text = "s = r3\nn = r1\nr1 = n - 50\ncall labs\ngap = r1\nr1 = gap + n\nr3 = s\nsum = r1\nprint sum\nlive-out: r1, r3";
    for allocator in Algorithm::ALL {
        assert_eq!(agree(&read(text), &using(allocator, 4), &["0", "8"]), "50\n");
    }
    assert_eq!(
        case_with(text, using(Algorithm::Iterated, 5), &["0", "8"]).places("r1 r3"),
        "r1 r3"
    );
}

#[test]
fn memory_and_the_maths_library_agree_natively() {
    for (text, output) in [
        ("M[8] = -1; M[12] = 2; M[13] = 3; print M[8], M[12], M[13]", "-1 2 3\n"),
        ("M[8] = i16(258); c: i8 = M[9]; print c", "1\n"),
        (
            "v = alloc(2); v[1] = sqrt(abs(-0.25)); print v[1], abs(-7000000000)",
            "0.50000000000000000 7000000000\n",
        ),
        ("data a(2) = i8(1)\ndata b(2) = i8(2)\nprint strcmp(a, b) < 0", "1\n"),
    ] {
        assert_eq!(agree(&read(text), &on_x64(4), &[]), output);
    }
}
