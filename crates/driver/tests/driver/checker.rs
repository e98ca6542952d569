//! The checker rejects each kind of wrong allocation, and says what is wrong.

use crate::support::{agree, case, read, with_regs};
use regscope_core::{Allocation, Allocator, Checker, Class, Loc, Point, Reg, Slot, Value, check};
use regscope_ir::interp::{Interpreter, Limits};

/// Has a spill, a reload, an exchange on an edge, a constant and a call.
const PROGRAM: &str = "fn main(a, b) {
    entry: k = a * b
           n = 10
    loop:  x = phi(entry: a, loop: y); y = phi(entry: b, loop: x); i = phi(entry: n, loop: j)
           j = i - 1
           if j > 0 goto loop
    exit:  r = x + k
           call f(5)
           print r
}
fn f(a) { }";

fn r(number: u8) -> Loc {
    Loc::Reg(Reg::new(Class::Int, number))
}

fn verdict(text: &str, regs: u8, args: &[&str], corrupt: impl Fn(&mut Allocation)) -> String {
    let mut trace = case(text, regs, args).replay.trace().clone();
    corrupt(&mut trace.result);
    trace.program().check(trace.machine, &trace.result).unwrap_err().message.to_string()
}

#[test]
fn each_corruption_is_rejected_for_its_own_reason() {
    type Corruption = fn(&mut Allocation);
    let corruptions: [(Corruption, &str); 14] = [
        (|it| it.edits.retain(|edit| edit.to != Loc::Slot(Slot(0))), "never reaches s0"),
        (|it| it.edits.retain(|edit| edit.from != Loc::Slot(Slot(0))), "overwrites r2 with j"),
        (|it| it.edits.retain(|edit| !edit.swap), "overwrites r"),
        (|it| it.edits.iter_mut().for_each(|edit| edit.swap = false), "overwrites r"),
        (|it| it.edits[0].size = 4, "too narrow"),
        (|it| it.edits[0].from = r(0), "never reaches r0"),
        (|it| it.edits[0].from = Loc::Slot(Slot(0)), "from memory to memory"),
        (|it| it.edits[0].to = Loc::Slot(Slot(9)), "no such place"),
        (|it| it.edits.reverse(), "out of order"),
        (|it| it.edits.last_mut().unwrap().value = Some(Value(3)), "another constant"),
        (|it| it.operands[0] = r(2), "fixed elsewhere"),
        (|it| it.operands[3] = Loc::Slot(Slot(0)), "needs one of the machine's registers"),
        (|it| it.operands[2] = Loc::Reg(Reg::new(Class::Float, 0)), "another class"),
        (|it| it.operands.truncate(3), "another number of operands"),
    ];
    for (corrupt, reason) in corruptions {
        let message = verdict(PROGRAM, 3, &["3", "4"], corrupt);
        assert!(message.contains(reason), "{message} does not say: {reason}");
    }
}

const ACROSS_A_CALL: &str = "fn main() { x = 1 + 2; call f(); print x }\nfn f() { }";

#[test]
fn a_value_left_in_a_clobbered_register_is_rejected() {
    assert_eq!(
        verdict(ACROSS_A_CALL, 2, &[], |it| it.operands.fill(r(0))),
        "Instruction 6 (print x) reads x from r0, but 4 (call f()) clobbers r0."
    );
}

#[test]
fn the_simulation_poisons_a_clobbered_register() {
    let unit = read(ACROSS_A_CALL);
    let mut allocated = unit.allocate(0, &with_regs(2), &mut Allocator::default()).unwrap();
    allocated.allocation.operands.fill(r(0));
    let mut module = unit.module.clone();
    module.functions[0] = allocated.simulation();
    let error = Interpreter::new(&module, 0, &[], Limits::default()).unwrap().run(&mut Vec::new());
    assert_eq!(error.unwrap_err().message, "`r0` is read here, but holds no value");
}

#[test]
fn blocks_after_an_entry_that_only_jumps_are_checked() {
    let text = "fn main() { entry: goto next\n next: a = 1 + 2; b = a + 3; print a, b }";
    assert!(verdict(text, 2, &[], |it| it.operands.fill(r(0))).contains("overwrites r0 with b"));
}

#[test]
fn a_move_on_only_one_of_two_paths_is_rejected() {
    let text = "fn main(c) { entry: if c > 0 goto join\n other: nop\n join: p = phi(entry: 1, other: 2); print p }";
    let message = verdict(text, 2, &["1"], |it| {
        it.edits.retain(|edit| edit.point != Point::Edge(regscope_core::Edge(0)))
    });
    assert!(message.contains("reads p"), "{message}");
}

/// Each phi takes the next one's value, and only the first is read.
fn chain_of_phis(length: usize) -> String {
    let phi = |n| format!("x{n} = phi(entry: {n}, loop: x{})\n", (n + 1) % length);
    let phis: String = (0..length).map(phi).collect();
    format!("fn main(n) {{\nentry: nop\nloop:\n{phis}print x0\nif x0 < n goto loop\n}}")
}

#[test]
fn a_long_chain_of_phis_is_proved_in_a_few_trips_and_each_link_counts() {
    let unit = read(&chain_of_phis(150));
    agree(&unit, &with_regs(4), &["140"]);
    let allocated = unit.allocate(0, &with_regs(4), &mut Allocator::default()).unwrap();
    let (function, machine) = (&allocated.code.lowered.function, allocated.code.machine);
    let mut checker = Checker::new(function, machine, &allocated.allocation).unwrap();
    let visits = std::iter::from_fn(|| checker.step().unwrap().then_some(())).count();
    assert!(visits < 50, "{visits} visits");

    for lost in (0..allocated.allocation.edits.len()).step_by(23) {
        let mut wrong = allocated.allocation.clone();
        wrong.edits.remove(lost);
        assert!(check(function, machine, &wrong).is_err(), "edit {lost} was not missed");
    }
    let mut misnamed = allocated.allocation.clone();
    let moves = misnamed.edits.iter_mut().filter(|edit| edit.from != Loc::Constant);
    moves.for_each(|edit| edit.value = Some(Value(0)));
    assert_eq!(check(function, machine, &misnamed), Ok(()));
}

#[test]
fn a_store_to_the_wrong_slot_is_found_through_deeply_nested_loops() {
    let open = (0..60).map(|n| format!("i{n} = b\nL{n}:\n"));
    let close = (0..60).rev().map(|n| format!("i{n} = i{n} - 1\nif i{n} > 0 goto L{n}\n"));
    let unit = read(&format!("fn main(b) {{\n{}print b\n}}", String::from_iter(open.chain(close))));
    agree(&unit, &with_regs(3), &["1"]);
    let allocated = unit.allocate(0, &with_regs(3), &mut Allocator::default()).unwrap();
    let (function, machine) = (&allocated.code.lowered.function, allocated.code.machine);
    assert!(allocated.allocation.slots.len() > 50);
    for slot in allocated.allocation.slots.ids().map(Loc::Slot) {
        let mut wrong = allocated.allocation.clone();
        let stores = wrong.edits.iter_mut().filter(|edit| edit.to == slot);
        stores.for_each(|edit| edit.to = Loc::Slot(Slot(u32::from(slot == Loc::Slot(Slot(0))))));
        assert!(check(function, machine, &wrong).is_err(), "{slot} was not missed");
    }
}

#[test]
fn a_wrong_operand_does_not_hide_an_impossible_move() {
    let mut trace = case(PROGRAM, 3, &["3", "4"]).replay.trace().clone();
    trace.result.operands[0] = r(2);
    trace.result.edits[0].value = Some(Value(999));
    for events in [trace.events.clone(), Vec::new()] {
        let json = regscope_trace::Trace { events, ..trace.clone() }.to_json();
        let error = regscope_driver::open_trace(&json).unwrap_err().to_string();
        assert!(error.ends_with("it moves an unknown value"), "{error}");
    }
}
