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

fn assert_right(
    run: (u64, Algorithm),
    function: &Function,
    machine: Machine,
    allocation: &Allocation,
) {
    assert_eq!(check(function, machine, allocation), Ok(()), "{run:?}");
    let mut rng = Rng::with_seed(run.0);
    assert!((0..3).all(|_| execute::agrees(function, allocation, &mut rng)), "{run:?}");
}

fn settings(rng: &mut Rng) -> Settings {
    let victim = if rng.bool() { Victim::FurthestUse } else { Victim::FewestReferences };
    Settings { copies_interfere: rng.bool(), move_biasing: rng.bool(), victim, pin_hot: rng.bool() }
}

/// Each of the seeds with each allocator.
fn runs(seeds: u64) -> impl Iterator<Item = (u64, Algorithm)> {
    (0..seeds).flat_map(|seed| Algorithm::ALL.map(|algorithm| (seed, algorithm)))
}

#[test]
fn random_functions_pass_the_checker_and_run_as_their_source() {
    let mut allocator = Allocator::default();
    for (seed, algorithm) in runs(3000) {
        let (mut rng, machine, function) = case(seed);
        allocator.start_with(machine, algorithm, settings(&mut rng));
        let failed = |error| panic!("seed {seed}, {algorithm:?}: {error}");
        while allocator.step(&function, None, &mut Unobserved).unwrap_or_else(failed) {}
        assert_right((seed, algorithm), &function, machine, allocator.allocation());
    }
}

#[test]
fn watching_changes_nothing_and_each_step_is_one_event() {
    let mut reused = Allocator::default();
    for (seed, algorithm) in runs(200) {
        let (_, machine, function) = case(seed);
        let (mut watched, mut recorder, mut steps) = (Allocator::default(), Recorder::default(), 0);
        watched.start(machine, algorithm);
        while watched.step(&function, None, &mut recorder).unwrap() {
            steps += 1;
            assert_eq!(recorder.events.len(), steps);
        }
        let unwatched = reused.allocate(&function, machine, algorithm).unwrap();
        assert_eq!(watched.allocation(), unwatched, "seed {seed}, {algorithm:?}");
    }
}

fn any_choice(rng: &mut Rng, machine: Machine, allocator: &Allocator) -> Option<Choice> {
    let reg = rng.choice(machine.allocatable.iter().collect::<Vec<_>>()).unwrap();
    let piece = PieceId(rng.u32(..=allocator.pieces().map_or(0, |all| all.all().len() as u32)));
    Some(match rng.u8(..18) {
        0 => return None,
        1 => Choice::Spill,
        2..=5 => Choice::Register(reg),
        6..=8 => Choice::Next(piece),
        9 => Choice::Freeze(piece),
        10 => Choice::Exchange,
        11 => Choice::Save,
        12 | 13 => Choice::Fill(Loc::Reg(reg)),
        14 | 15 => Choice::Fill(Loc::Slot(Slot(rng.u32(..6)))),
        _ => Choice::Coalesce(MoveId(rng.u32(..12))),
    })
}

#[test]
fn any_legal_choices_end_in_a_right_allocation() {
    let mut allocator = Allocator::default();
    for algorithm in Algorithm::ALL {
        let (mut obeyed, mut refused) = (0, 0);
        for seed in 0..1000 {
            let (mut rng, machine, function) = case(seed);
            allocator.start_with(machine, algorithm, settings(&mut rng));
            loop {
                let choice = any_choice(&mut rng, machine, &allocator);
                match allocator.step(&function, choice, &mut Unobserved) {
                    Ok(true) => obeyed += usize::from(choice.is_some()),
                    Ok(false) => break,
                    Err(Error::Refused(_)) => refused += 1,
                    Err(error) => panic!("seed {seed}, {algorithm:?}: {error}"),
                }
            }
            assert_right((seed, algorithm), &function, machine, allocator.allocation());
        }
        assert!(obeyed > 1000 && refused > 1000, "{algorithm:?}");
    }
}

#[test]
fn a_refused_choice_changes_nothing() {
    for (seed, algorithm) in runs(100) {
        let (mut rng, machine, function) = case(seed);
        let settings = settings(&mut rng);
        let [calm, pestered] = [0, 3].map(|tries| {
            let (mut allocator, mut recorder) = (Allocator::default(), Recorder::default());
            allocator.start_with(machine, algorithm, settings);
            let illegal = [
                Choice::Register(Reg::new(Class::Int, 31)),
                Choice::Next(PieceId(u32::MAX)),
                Choice::Coalesce(MoveId(u32::MAX)),
            ];
            while {
                for &choice in &illegal[..tries] {
                    let outcome = allocator.step(&function, Some(choice), &mut recorder);
                    assert!(matches!(outcome, Err(Error::Refused(_))), "seed {seed}");
                }
                allocator.step(&function, None, &mut recorder).unwrap()
            } {}
            recorder.events
        });
        assert_eq!(calm, pestered, "seed {seed}, {algorithm:?}");
    }
}

#[test]
fn every_round_of_colouring_spills_a_value_that_no_earlier_round_did() {
    for (seed, algorithm) in runs(300).filter(|(_, algorithm)| algorithm.colours()) {
        let (_, machine, function) = case(seed);
        let (mut allocator, mut recorder) = (Allocator::default(), Recorder::default());
        allocator.start(machine, algorithm);
        while allocator.step(&function, None, &mut recorder).unwrap() {}
        let mut spilled = std::collections::BTreeSet::new();
        for event in &recorder.events {
            match &event.decision {
                Decision::Rewrite { value, .. } => assert!(spilled.insert(*value), "seed {seed}"),
                Decision::Colouring(step) => {
                    if let ColouringStep::Build { round, .. } = **step {
                        assert!(round as usize <= spilled.len() + 1, "seed {seed}");
                    }
                }
                _ => {}
            }
        }
    }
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
            assert_right((seed, Algorithm::LinearScan), &function, machine, &allocation);
        } else {
            harmful += 1;
        }
    }
    assert!(harmful > 1500, "only {harmful} corruptions were caught");
}
