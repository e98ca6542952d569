//! Parallel copies on their own: every small permutation, random move sets, and exact orders.

use crate::support::execute::{Places, constant};
use fastrand::Rng;
use regscope_core::*;

const INT: ValueInfo = ValueInfo::variable(Class::Int, 8);

fn r(number: u8) -> Loc {
    Loc::Reg(Reg::new(Class::Int, number))
}

fn s(number: u32) -> Loc {
    Loc::Slot(Slot(number))
}

fn machine(regs: u8, exchange: bool) -> Machine {
    let allocatable = RegSet::first_n(Class::Int, regs) | RegSet::first_n(Class::Float, regs);
    let exchangeable = if exchange { allocatable.of_class(Class::Int) } else { RegSet::EMPTY };
    Machine { allocatable, caller_saved: allocatable, exchangeable, ..Machine::default() }
}

/// A place's first content is the value with the number of its cell.
fn moving(to: Loc, from: Loc, info: ValueInfo) -> Move {
    Move { from, to, value: Value(from.cell().unwrap_or(1000) as u32), info }
}

fn resolve(moves: &[Move], machine: Machine, in_use: RegSet) -> Vec<Edit> {
    resolve_with(moves, machine, in_use, &[])
}

/// Orders `moves`, and asserts that they arrive and that all in `in_use` keep their contents.
/// Those of `choices` that are legal in their turn come first.
fn resolve_with(moves: &[Move], machine: Machine, in_use: RegSet, choices: &[Choice]) -> Vec<Edit> {
    let mut allocation = Allocation::default();
    allocation.slots.extend((0..8).map(|slot| SlotInfo { offset: 8 * slot, size: 8 }));
    let mut copy = ParallelCopy::default();
    copy.start(Point::Edge(Edge(0)), moves);
    let obeyed = |&&choice: &&Choice| copy.obey(choice, &machine, &mut allocation, in_use).is_ok();
    let obeyed = choices.iter().filter(obeyed).count();
    while !copy.is_done() {
        copy.step(&machine, &mut allocation, |_| in_use);
        assert!(allocation.edits.len() <= obeyed + 5 * moves.len(), "{moves:?}");
    }
    let all = || machine.allocatable.iter().map(Loc::Reg).chain((0..8).map(s));
    let first = |place: Loc| constant(moving(place, place, INT).value);
    let mut places = Places(all().map(|place| (place, first(place))).collect());
    for edit in &allocation.edits {
        let classes = edit.from.reg().zip(edit.to.reg());
        assert!(classes.is_none_or(|(from, to)| from.class() == to.class()), "{moves:?}");
        assert!(!edit.from.is_memory() || !edit.to.is_memory(), "{moves:?}");
        assert!(!edit.swap || machine.exchangeable.contains(edit.to.reg().unwrap()));
        places.apply(edit);
    }
    for place in all() {
        let intact = match moves.iter().find(|wanted| wanted.to == place) {
            Some(wanted) => places.holds(place, constant(wanted.value), wanted.info.size),
            None if place.reg().is_some_and(|reg| !in_use.contains(reg)) => true,
            None => {
                let source = moves.iter().find(|read| read.from == place);
                places.holds(place, first(place), source.map_or(8, |read| read.info.size))
            }
        };
        assert!(intact, "{place:?} after {moves:?} as {:?}", allocation.edits);
    }
    allocation.edits
}

fn order(moves: &[(Loc, Loc)], machine: Machine, in_use: RegSet) -> Vec<(Loc, Loc, bool)> {
    let info = |from| match from {
        Loc::Constant => ValueInfo { kind: ValueKind::Literal { storable: true }, ..INT },
        _ => INT,
    };
    let moves: Vec<_> = moves.iter().map(|&(to, from)| moving(to, from, info(from))).collect();
    resolve(&moves, machine, in_use).iter().map(|edit| (edit.to, edit.from, edit.swap)).collect()
}

#[test]
fn every_permutation_of_up_to_five_places_resolves() {
    let mut count = 0;
    for size in 1..=5_usize {
        let digits = |code: usize| (0..size as u32).map(move |n| code / size.pow(n) % size);
        let is_permutation =
            |&code: &usize| digits(code).fold(0, |s, d| s | 1 << d) == (1 << size) - 1;
        for code in (0..size.pow(size as u32)).filter(is_permutation) {
            for setting in 0..4 << size {
                let place =
                    |n: usize| if setting >> 2 >> n & 1 == 0 { r(n as u8) } else { s(n as u32) };
                let pairs = digits(code).enumerate().filter(|(to, from)| to != from);
                let moves: Vec<_> =
                    pairs.map(|(to, from)| moving(place(to), place(from), INT)).collect();
                let machine = machine(6, setting & 1 == 0);
                let in_use = RegSet::first_n(Class::Int, if setting & 2 == 0 { 5 } else { 6 });
                resolve(&moves, machine, in_use);
                count += 1;
            }
        }
    }
    assert_eq!(count, 4 * (2 + 2 * 4 + 6 * 8 + 24 * 16 + 120 * 32));
}

#[test]
fn random_move_sets_resolve_with_mixed_widths_classes_and_constants() {
    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let machine = machine(rng.u8(1..5), rng.bool());
        let places = machine.allocatable.iter().map(Loc::Reg).chain((0..rng.u32(..7)).map(s));
        let typed = |place: Loc| {
            let any_class = if rng.bool() { Class::Int } else { Class::Float };
            (
                place,
                ValueInfo::variable(place.reg().map_or(any_class, Reg::class), 1 << rng.u8(..4)),
            )
        };
        let sources: Vec<_> = places.map(typed).collect();
        let mut shuffled = sources.clone();
        rng.shuffle(&mut shuffled);
        let mut moves = Vec::new();
        for (&(to, own), &permuted) in sources.iter().zip(&shuffled) {
            let literal = ValueInfo { kind: ValueKind::Literal { storable: rng.bool() }, ..own };
            let (from, info) = match rng.u8(..8) {
                0 => (Loc::Constant, literal),
                1 | 2 => sources[rng.usize(..sources.len())],
                _ => permuted,
            };
            if from != to && to.reg().is_none_or(|reg| reg.class() == info.class) {
                moves.push(moving(to, from, info));
            }
        }
        let all_in_use = rng.bool();
        let in_use = machine.allocatable.filter(|_| all_in_use || rng.bool());
        resolve(&moves, machine, in_use);
        let fills = sources.iter().map(|&(place, _)| Choice::Fill(place));
        let offered: Vec<_> = fills.chain([Choice::Exchange, Choice::Save]).collect();
        let choices: Vec<_> =
            (0..rng.u8(..40)).map(|_| offered[rng.usize(..offered.len())]).collect();
        resolve_with(&moves, machine, in_use, &choices);
    }
}

#[test]
fn a_fan_out_reads_its_first_copy_and_so_opens_a_cycle() {
    let (machine, none) = (machine(4, true), RegSet::EMPTY);
    assert_eq!(
        order(&[(r(1), r(0)), (r(2), r(0)), (r(0), r(3))], machine, none),
        [(r(1), r(0), false), (r(0), r(3), false), (r(2), r(1), false)]
    );
    assert_eq!(
        order(&[(r(0), r(1)), (r(1), r(0)), (r(2), r(0))], machine, none),
        [(r(2), r(0), false), (r(0), r(1), false), (r(1), r(2), false)]
    );
}

#[test]
fn a_pair_is_exchanged_and_a_longer_cycle_uses_scratch_if_there_is_any() {
    let machine = machine(4, true);
    assert_eq!(order(&[(r(0), r(1)), (r(1), r(0))], machine, RegSet::EMPTY), [(r(0), r(1), true)]);
    let cycle = [(r(0), r(1)), (r(1), r(2)), (r(2), r(0))];
    assert_eq!(
        order(&cycle, machine, RegSet::EMPTY),
        [(r(3), r(0), false), (r(0), r(1), false), (r(1), r(2), false), (r(2), r(3), false)]
    );
    assert_eq!(
        order(&cycle, machine, machine.allocatable),
        [(r(0), r(1), true), (r(1), r(2), true)]
    );
}

#[test]
fn a_constant_waits_so_that_its_register_can_be_scratch() {
    let machine = machine(1, true);
    assert_eq!(
        order(&[(r(0), Loc::Constant), (s(0), s(1))], machine, machine.allocatable),
        [(r(0), s(1), false), (s(0), r(0), false), (r(0), Loc::Constant, false)]
    );
}

#[test]
fn a_borrowed_register_is_parked_once_for_all_moves_between_slots() {
    let machine = machine(1, true);
    let edits = order(&[(s(0), s(1)), (s(2), s(3))], machine, machine.allocatable);
    assert_eq!(edits.len(), 6);
    assert_eq!((edits[0], edits[5]), ((s(8), r(0), false), (r(0), s(8), false)));
}

#[test]
fn an_exchange_is_as_wide_as_its_wider_value_in_either_order() {
    let narrow = ValueInfo::variable(Class::Int, 4);
    for (first, second) in [(narrow, INT), (INT, narrow)] {
        let moves = [moving(r(0), r(1), first), moving(r(1), r(0), second)];
        let edits = resolve(&moves, machine(2, true), RegSet::EMPTY);
        assert_eq!((edits.len(), edits[0].size), (1, 8));
    }
}
