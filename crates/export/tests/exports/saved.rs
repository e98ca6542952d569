//! Saved traces: they export as their programs do, and damaged ones never panic.

use crate::support::*;
use regscope_core::Algorithm;
use regscope_driver::open_trace;
use regscope_export::{Request, export};
use regscope_trace::Options;

#[test]
fn a_saved_trace_exports_to_the_same_bytes_as_its_program() {
    let (mut made, requests) = (0, every_request());
    for replay in random_runs(7) {
        let reopened = open_trace(&replay.trace().to_json()).unwrap();
        for request in &requests {
            for step in [None, Some(replay.steps() / 2)] {
                let request = Request { step, ..request.clone() };
                let bytes = export(&replay, &request);
                assert!(bytes == export(&reopened, &request), "{request:?}");
                made += usize::from(bytes.is_ok());
            }
        }
    }
    assert!(made > 7 * requests.len(), "{made}");
}

#[test]
fn a_damaged_trace_is_refused_or_exported_without_a_panic() {
    let (mut random, requests, mut opened) = (fastrand::Rng::with_seed(1), every_request(), 0);
    for allocator in Algorithm::ALL {
        let json =
            record(ROTATE, &Options { allocator, regs: 3, ..Options::default() }).trace().to_json();
        let digits: Vec<_> =
            json.match_indices(|c: char| c.is_ascii_digit()).map(|it| it.0).collect();
        for _ in 0..60 {
            let (mut damaged, at) = (json.clone(), digits[random.usize(..digits.len())]);
            damaged.replace_range(
                at..=at,
                ["0", "1", "2", "7", "40", "4294967295"][random.usize(..6)],
            );
            let Ok(replay) = open_trace(&damaged) else { continue };
            opened += 1;
            for request in &requests {
                let step = random.bool().then(|| random.usize(..=replay.steps()));
                drop(export(&replay, &Request { step, ..request.clone() }));
            }
        }
    }
    assert!(opened > 100, "{opened}");
}

#[test]
fn a_trace_of_one_function_leaves_the_rest_of_a_large_file_out() {
    let others: String = (0..4000).map(|n| format!("fn f{n}(a) {{\n  return a\n}}\n")).collect();
    let json = with_regs(&format!("{others}{ROTATE}"), 3).trace().to_json();
    assert!(json.len() < 8000, "{}", json.len());
    let reopened = open_trace(&json).unwrap();
    let (trace, [start, end]) =
        (reopened.trace(), reopened.trace().listing.insts[regscope_core::Inst(1)].span);
    assert_eq!(&trace.source.text[start as usize..end as usize], "k = a * b");
    assert_eq!((trace.source.first_line, trace.to_json()), (Some(12_004), json));
}
