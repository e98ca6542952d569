//! Programs that name physical registers, under every allocator.

use crate::support::{agree, case_with, on_x64, read, refusal, using};
use regscope_core::Algorithm;
use regscope_trace::Options;

#[test]
fn other_values_keep_out_of_a_named_register_while_it_is_live() {
    let text = "fn main(a, b) { %r1 = a + b; c = a * b; d = c - a; e = d * b; print e, c, %r1 }";
    for allocator in Algorithm::ALL {
        let case = case_with(text, using(allocator, 3), &["5", "7"]);
        assert_eq!(case.places("%r1"), "r1");
        assert!(!case.spilled().is_empty());
    }
}

#[test]
fn a_named_register_cannot_outlive_a_call_that_clobbers_it() {
    let text = "fn main(a) { %r1 = a; call f(); print %r1 }\nfn f() { }";
    for allocator in Algorithm::ALL {
        let message = refusal(text, &using(allocator, 4));
        assert!(message.starts_with("`call f()` overwrites the register `%r1`"), "{message}");
        case_with(text, Options { caller_saved: Some(1), ..using(allocator, 4) }, &["3"]);
    }
}

#[test]
fn a_register_that_the_machine_lacks_is_refused_by_name() {
    let message = refusal("live-in: r3\nc = r3\nprint c", &using(Algorithm::Iterated, 2));
    assert_eq!(message, "the program names `r3`, but the machine has only r1 to r2");
}

#[test]
fn an_instruction_that_named_registers_leave_no_room_for_is_named() {
    let text = "fn main(a, b) { %r0 = 1; c = a + b; print c, %r0 }";
    for allocator in Algorithm::ALL {
        let message = refusal(text, &using(allocator, 2));
        assert!(
            message.starts_with("`c = a + b` needs more than 2 integer registers"),
            "{message}"
        );
    }
}

#[test]
fn the_x86_of_essentials_runs_on_x86_64() {
    let unit =
        read("movq $1, v\nmovq v, %rcx\naddq $41, v\naddq %rcx, v\nmovq v, %rdi\ncallq print_int");
    for allocator in Algorithm::ALL {
        assert_eq!(agree(&unit, &Options { allocator, ..on_x64(4) }, &[]), "43\n");
    }
}
