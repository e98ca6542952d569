//! Properties of the allocator and the checker on random functions.

use crate::support::{execute, generate};
use fastrand::Rng;
use regscope_core::*;

fn case(seed: u64) -> (Rng, Machine, Function) {
    let mut rng = Rng::with_seed(seed);
    let regs = [2, 2, 3, 4, 8][rng.usize(..5)];
    let machine = generate::machine(&mut rng, regs);
    let function = generate::function(&mut rng, machine);
    (rng, machine, function)
}

fn assert_right(seed: u64, function: &Function, machine: Machine, allocation: &Allocation) {
    assert_eq!(check(function, machine, allocation), Ok(()), "seed {seed}");
    let mut rng = Rng::with_seed(seed);
    assert!((0..3).all(|_| execute::agrees(function, allocation, &mut rng)), "seed {seed}");
}

#[test]
fn random_functions_pass_the_checker_and_run_as_their_source() {
    let mut allocator = Allocator::default();
    for seed in 0..4000 {
        let (_, machine, function) = case(seed);
        let allocation = allocator.allocate(&function, machine, Algorithm::LinearScan);
        let allocation = allocation.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_right(seed, &function, machine, allocation);
    }
}

#[test]
fn watching_changes_nothing_and_each_step_is_one_event() {
    let mut reused = Allocator::default();
    for seed in 0..300 {
        let (_, machine, function) = case(seed);
        let (mut watched, mut recorder, mut steps) = (Allocator::default(), Recorder::default(), 0);
        watched.start(machine, Algorithm::LinearScan);
        while watched.step(&function, None, &mut recorder).unwrap() {
            steps += 1;
            assert_eq!(recorder.events.len(), steps);
        }
        let unwatched = reused.allocate(&function, machine, Algorithm::LinearScan).unwrap();
        assert_eq!(watched.allocation(), unwatched, "seed {seed}");
    }
}

#[test]
fn any_legal_choices_end_in_a_right_allocation() {
    let (mut allocator, mut obeyed, mut refused) = (Allocator::default(), 0, 0);
    for seed in 0..1500 {
        let (mut rng, machine, function) = case(seed);
        allocator.start(machine, Algorithm::LinearScan);
        loop {
            let reg = rng.choice(machine.allocatable.iter().collect::<Vec<_>>()).unwrap();
            let choice = [None, Some(Choice::Spill), Some(Choice::Register(reg))][rng.usize(..3)];
            match allocator.step(&function, choice, &mut Unobserved) {
                Ok(true) => obeyed += usize::from(choice.is_some()),
                Ok(false) => break,
                Err(Error::Refused(_)) => refused += 1,
                Err(error) => panic!("seed {seed}: {error}"),
            }
        }
        assert_right(seed, &function, machine, allocator.allocation());
    }
    assert!(obeyed > 1000 && refused > 1000);
}

fn corrupt(allocation: &mut Allocation, machine: Machine, rng: &mut Rng) {
    let reg = Loc::Reg(rng.choice(machine.allocatable.iter().collect::<Vec<_>>()).unwrap());
    let slot = Loc::Slot(Slot(rng.u32(..=allocation.slots.len() as u32)));
    let place = if rng.bool() { reg } else { slot };
    let Some(edit) = rng.choice(0..allocation.edits.len()).filter(|_| rng.u8(..4) > 0) else {
        let operand = rng.usize(..allocation.operands.len());
        return allocation.operands[operand] = place;
    };
    match rng.u8(..5) {
        0 => drop(allocation.edits.remove(edit)),
        1 => allocation.edits[edit].from = place,
        2 => allocation.edits[edit].to = place,
        3 => allocation.edits[edit].size = 1,
        _ => allocation.edits.swap(edit, edit.saturating_sub(1)),
    }
}

#[test]
fn the_checker_accepts_no_corruption_that_changes_what_runs() {
    let (mut allocator, mut harmful) = (Allocator::default(), 0);
    for seed in 0..3000 {
        let (mut rng, machine, function) = case(seed);
        let mut allocation =
            allocator.allocate(&function, machine, Algorithm::LinearScan).unwrap().clone();
        corrupt(&mut allocation, machine, &mut rng);
        if check(&function, machine, &allocation).is_ok() {
            assert_right(seed, &function, machine, &allocation);
        } else {
            harmful += 1;
        }
    }
    assert!(harmful > 1500, "only {harmful} corruptions were caught");
}
