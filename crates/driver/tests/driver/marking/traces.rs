//! A saved trace keeps its verdict, and must not be at odds with itself.

use super::{marked, messages};
use crate::support::{on_x64, random_unit, read, with_regs};
use regscope_core::Algorithm;
use regscope_driver::open_trace;
use regscope_ir::random::Shape;
use regscope_trace::Options;
use serde_json::{Value, json};

const PROGRAM: &str = "w = p * q\nv = w - p\nprint v, q\n";

/// Why the program's trace is refused, once it has been changed.
fn refusal(options: &Options, change: impl FnOnce(&mut Value)) -> String {
    let mut json =
        serde_json::from_str(&read(PROGRAM).trace(0, options).unwrap().to_json()).unwrap();
    change(&mut json);
    open_trace(&json.to_string()).err().map_or("it opens".into(), |error| error.to_string())
}

#[test]
fn a_trace_at_odds_with_itself_is_refused() {
    let source = |old, new| json!(PROGRAM.replace::<&str>(old, new));
    for (path, value, why) in [
        ("/options/regs", json!(4), "ask for 4 registers, and its machine has 3"),
        ("/options/allocator", json!("dsatur"), "not one that its options lead to"),
        ("/machine/caller_saved", json!("0"), "machine is not the one"),
        ("/listing/registers/0", json!("r2"), "misnames the register r0"),
        ("/listing/values/1", json!("z"), "where line 1 of its source has `w = p * q`"),
        ("/listing/name", json!("other"), "no function `other`"),
        ("/listing/insts/2/0", json!("{0} = {1} + {2}"), "has `v = w + p` where line 2"),
        ("/source/text", source("w - p", "p - w"), "has `v = w - p` where line 2"),
        ("/source/text", source("v, q", "v, p"), "has `print v, q` where line 3"),
        ("/source/text", source("v, q\n", "v, q\nprint w\n"), "line 4 of its source is not in"),
        ("/function/blocks/0/insts/1/2", json!(0), "disagree on where `p` is live"),
        ("/result/operands/2", json!(0), "its result has `w` in r0"),
        ("/events/3/scan/action/take/0", json!(2), "step 4 chooses one place"),
    ] {
        let found = refusal(&with_regs(3), |json| *json.pointer_mut(path).expect(path) = value);
        assert!(found.contains(why), "{path}: {found}");
    }
    let found = refusal(&on_x64(4), |json| json["source"]["text"] = source("w - p", "w - q"));
    assert!(found.contains("where line 2 of its source has `v = w - q`"), "{found}");
}

#[test]
fn a_trace_opens_even_if_its_source_can_no_longer_be_read() {
    for (seed, allocator) in (0..42).zip(Algorithm::ALL.into_iter().cycle()) {
        let unit = random_unit(seed, &Shape { two_inputs: true, ..Shape::default() });
        let machine = if seed % 3 == 0 { on_x64(5) } else { with_regs(3) };
        let options =
            Options { allocator, ssa: seed % 2 == 0, two_address: seed % 3 == 1, ..machine };
        let mut trace = unit.trace(unit.function(None).unwrap(), &options).unwrap();
        trace.source.text += "\n) no reader takes this (";
        let replay =
            open_trace(&trace.to_json()).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        assert_eq!(replay.verdict(), Ok(()));
    }
}

#[test]
fn a_trace_opens_if_its_source_is_now_read_otherwise() {
    // As if an earlier reader had made another instruction of the same words.
    let mut trace = read("y = x ^ z\nprint y").trace(0, &with_regs(2)).unwrap();
    trace.source.text = "y = x % z\nprint y".into();
    assert!(open_trace(&trace.to_json()).is_ok());
}

#[test]
fn the_trace_of_an_answer_keeps_its_verdict() {
    let program =
        format!("{PROGRAM}# Allocate this program to 2 registers. Spill at most 1 variable.");
    for (answer, faults) in
        [("p, v: r0\nq: r1\nw: s0", 0), ("p, w: s0\nq: r1\nv: r0", 2), ("p, q, w: spill\nv: r0", 1)]
    {
        let replay = marked(&program, &with_regs(2), answer);
        let opened = open_trace(&replay.trace().to_json()).unwrap();
        assert_eq!((messages(&opened), messages(&replay).len()), (messages(&replay), faults));
    }
}
