//! Claims about stores, slots and inserted instructions, held to the result.

use super::facts::{Run, Step, Values};
use regscope_core::{
    Class, Constraint, CopyRule, Decision, Edit, Loc, Move, Place, Point, Pos, RegSet, Value,
};
use regscope_trace::Claim::{self, *};
use std::collections::{BTreeMap, BTreeSet};

/// Where the result writes the value's slot for it: the points of its own stores, and the
/// definitions that go straight there.
fn writes_to_slot(run: &Run, value: Value) -> (BTreeSet<Point>, BTreeSet<Pos>) {
    let (mut points, mut direct, home) = (BTreeSet::new(), BTreeSet::new(), run.home(value));
    let (links, result) = (run.links(), &run.replay.trace().result);
    let mut definitions =
        run.flow.of(value, Pos(0), Pos::NEVER).filter(|it| it.writes).collect::<Vec<_>>();
    definitions.retain(|it| run.last.place(value, it.pos) == Some(Place::Memory));
    for edit in result.edits.iter().filter(|edit| Some(edit.to) == home) {
        let [leaving, arriving] = run.sides(edit.point);
        let mut fed =
            links.iter().filter(|it| it.0 == edit.point && run.final_loc(it.1, arriving) == home);
        let arrival = definitions
            .iter()
            .find(|it| it.pos.next() == leaving && it.constraint.fixed().is_some());
        // A copy of a value onto itself, just as it arrives, adds no store to the arrival's.
        let fed = fed.find(|it| Some(it.2) == edit.value && (it.1 != it.2 || arrival.is_none()));
        match (fed, arrival) {
            (Some(&(_, result, _)), _) => direct.extend((result == value).then_some(arriving)),
            _ if edit.value != Some(value) => {}
            (None, Some(arrival)) => _ = direct.insert(arrival.pos),
            (None, None) => _ = points.insert(edit.point),
        }
    }
    let is_operand = |pos: Pos| pos != pos.inst().before() && !run.function.is_copy(pos.inst());
    direct.extend(
        definitions
            .iter()
            .filter(|it| it.constraint == Constraint::Any && is_operand(it.pos))
            .map(|it| it.pos),
    );
    (points, direct)
}

fn are_joined(run: &Run, one: Value, other: Value) -> bool {
    let phis: Vec<_> =
        run.links().into_iter().filter(|it| matches!(it.0, Point::Edge(_))).collect();
    let mut family = Values::from([one]);
    while let Some(&(_, phi, input)) =
        phis.iter().find(|it| family.contains(&it.1) != family.contains(&it.2))
    {
        family.extend([phi, input]);
    }
    family.contains(&other)
}

pub fn about_stores_and_slots(step: &Step, claim: &Claim) -> Option<bool> {
    let (run, function, span) = (step.run, step.run.function, |value| step.run.replay.span(value));
    let weigh = |points: &[Point]| {
        points.iter().map(|&point| run.loops.weight(function, point)).sum::<u64>()
    };
    let housed =
        |slot| function.values().ids().filter(move |&it| step.before.state.home(it) == Some(slot));
    Some(match *claim {
        Stored { value, ref points, ref direct } => {
            writes_to_slot(run, value)
                == (points.iter().copied().collect(), direct.iter().copied().collect())
        }
        AfterDefinitions { value, ref points } => points.iter().all(|&point| {
            let inst = point.inst(function);
            matches!(point, Point::Before(_))
                && run.flow.of(value, Pos(inst.before().0 - 4), inst.before()).any(|it| it.writes)
        }),
        AtDepartures { value, ref points } => points.iter().all(|&point| {
            let [leaving, arriving] = run.sides(point);
            let during = if let Point::Before(inst) = point { inst.writes() } else { arriving };
            run.last.place(value, leaving) != Some(Place::Memory)
                && (arriving.0..=during.0)
                    .any(|pos| run.last.place(value, Pos(pos)) == Some(Place::Memory))
        }),
        Weighs { ref points, weight } => weight == Some(weigh(points)),
        OtherWeighs { ref points, other } => other >= Some(weigh(points)),
        Home { value, slot, size } => {
            let is_sized = |slot| run.replay.trace().result.slots[slot].size as usize == size;
            step.after.state.home(value) == Some(slot)
                && !matches!(slot, Loc::Slot(slot) if !is_sized(slot))
        }
        Shares { value, relative } => {
            run.home(value) == run.home(relative)
                && are_joined(run, value, relative)
                && !run.live_within(value, span(value)).any(|pos| run.is_live(relative, pos))
        }
        Released { tenant, slot, at } => {
            let Some(&Decision::Home { value, .. }) = step.after.state.decision() else {
                return None;
            };
            run.home(tenant) == Some(slot)
                && at <= span(value).start
                && housed(slot).map(|it| span(it).end).max() == Some(at)
        }
        NoSlotFree { value } => {
            let size = function.values()[value].size;
            let earlier = function.values().ids().filter(|&it| function.values()[it].size == size);
            let mut slots = earlier
                .filter_map(|it| step.before.state.home(it))
                .filter(|it| matches!(it, Loc::Slot(_)));
            slots.all(|slot| {
                let mut spilled = run.replay.trace().result.spilled.iter().copied();
                spilled.any(|other| {
                    other != value
                        && span(other).end > span(value).start
                        && housed(slot).any(|it| it == other || are_joined(run, it, other))
                })
            })
        }
        _ => return None,
    })
}

/// A parallel copy just before a step, followed through the instructions so far.
struct Copying {
    point: Point,
    /// Each move that is left, with the places that hold its value.
    left: Vec<(Move, BTreeSet<Loc>)>,
    filled: BTreeSet<Loc>,
    /// The registers whose contents have been put aside in the frame.
    borrowed: BTreeSet<Loc>,
}

impl Copying {
    fn new(step: &Step) -> Option<Self> {
        let events = &step.run.replay.trace().events[..step.after.state.step];
        let point = match events.last()?.decision {
            Decision::ParallelCopy { point, .. }
            | Decision::Edit { edit: Edit { point, .. }, .. } => point,
            _ => return None,
        };
        let mut copying =
            Self { point, left: Vec::new(), filled: BTreeSet::new(), borrowed: BTreeSet::new() };
        for (index, event) in events.iter().enumerate() {
            match &event.decision {
                Decision::ParallelCopy { point: at, moves } if *at == point => {
                    copying.left = moves.iter().map(|&it| (it, [it.from].into())).collect();
                }
                Decision::Edit { edit, rule }
                    if edit.point == point && index + 1 < events.len() =>
                {
                    copying.make(edit);
                    if *rule == CopyRule::Park {
                        copying.filled.remove(&edit.from);
                        copying.borrowed.insert(edit.from);
                    } else if matches!(rule, CopyRule::Ready | CopyRule::Restore) {
                        copying.borrowed.remove(&edit.to);
                    }
                }
                _ => {}
            }
        }
        Some(copying)
    }

    fn make(&mut self, edit: &Edit) {
        for (wanted, places) in &mut self.left {
            let is_copied = places.contains(&edit.from)
                && (edit.from != Loc::Constant || edit.value == Some(wanted.value));
            let was_there = places.remove(&edit.to);
            if edit.swap {
                places.remove(&edit.from);
                places.extend(was_there.then_some(edit.from));
            }
            places.extend(is_copied.then_some(edit.to));
        }
        let (made, left) = std::mem::take(&mut self.left)
            .into_iter()
            .partition(|(it, places)| places.contains(&it.to));
        self.left = left;
        self.filled.extend(Vec::into_iter(made).map(|(it, _): (Move, _)| it.to));
    }

    fn is_needed(&self, place: Loc) -> bool {
        self.left.iter().any(|(_, places)| places.iter().eq([&place]))
    }

    fn is_spare(&self, run: &Run, place: Loc) -> bool {
        let arriving = run.sides(self.point)[1];
        let is_kept = place.reg().is_some_and(|reg| {
            run.last.holder(reg, arriving).is_some() || run.takes(reg, arriving)
        });
        let is_wanted = self.left.iter().any(|(it, _)| it.to == place);
        let is_source = self.left.iter().any(|(_, places)| places.contains(&place));
        (!is_kept || is_wanted || self.borrowed.contains(&place))
            && (!is_source || !self.is_needed(place))
    }

    fn cycle_length(&self, start: Loc) -> Option<usize> {
        let sources: BTreeMap<_, _> =
            self.left.iter().map(|(it, places)| (it.to, places)).collect();
        let mut frontier = BTreeSet::from([start]);
        (1..=self.left.len()).find(|_| {
            frontier = frontier
                .iter()
                .filter_map(|to| sources.get(to))
                .flat_map(|it| it.iter().copied())
                .collect();
            frontier.contains(&start)
        })
    }
}

pub fn about_copies(step: &Step, claim: &Claim) -> Option<bool> {
    let (run, function, copying) = (step.run, step.run.function, Copying::new(step)?);
    let [leaving, arriving] = run.sides(copying.point);
    let moves = || copying.left.iter().map(|&(wanted, _)| wanted);
    let takes = |inst, value, place| {
        let mut operands =
            function.operands(inst).iter().zip(run.replay.trace().result.places(function, inst));
        operands
            .find(|&(it, &at)| it.value == value && !it.is_def() && at == place)
            .map(|it| it.0.constraint)
    };
    Some(match *claim {
        Moves { point, moves: count } => point == copying.point && count == moves().count(),
        Cycle { ref values } => {
            let on_cycle = moves().filter(|it| copying.cycle_length(it.to) == Some(values.len()));
            let members: Values = on_cycle.map(|it| it.value).collect();
            values.iter().all(|value| members.contains(value))
        }
        Ordered => moves().any(|it| copying.is_needed(it.to)),
        Unordered => !moves().any(|it| copying.is_needed(it.to)),
        ToMemory { value } => {
            moves().any(|it| it.value == value && it.to.is_memory())
                && run.edits_at(copying.point).count() > 1
        }
        Storable { value } => run
            .edits_at(copying.point)
            .map(|it| (it.value, it.from))
            .eq([(Some(value), Loc::Constant)]),
        Settled { ref inputs, ref phis } => inputs.iter().zip(phis).all(|(&input, &phi)| {
            let place = run.final_loc(phi, arriving);
            run.links().contains(&(copying.point, phi, input))
                && place.is_some()
                && place == run.final_loc(input, leaving)
        }),
        Inserts { edit } => step.after.state.edits().last() == Some(&edit),
        Unneeded { place } => !copying.is_needed(place),
        Borrowed { place } => copying.borrowed.contains(&place),
        Spare { place } => copying.is_spare(run, place),
        NoSpare { class } => !spare_registers(run, &copying, class),
        OnPair { place } => copying.cycle_length(place) == Some(2),
        OnCycle { place } => copying.cycle_length(place).is_some(),
        LivesIn { value, place } => {
            let during =
                if let Point::Before(inst) = copying.point { inst.writes() } else { arriving };
            (arriving.0..=during.0).any(|pos| run.final_loc(value, Pos(pos)) == Some(place))
        }
        Demands { inst, value, place } => {
            matches!(takes(inst, value, place), Some(Constraint::Fixed(_) | Constraint::Stack))
        }
        ReadsFrom { inst, value, place } => takes(inst, value, place).is_some(),
        Enters { block } => arriving == function.extent(block).start,
        LeavesLater { value } => {
            run.last.place(value, arriving).and_then(Place::reg).is_some()
                && run.last.of(value).any(|it| it.place == Place::Memory)
        }
        _ => return None,
    })
}

/// Whether a register holds neither a source of a move that is left, nor anything for later.
fn spare_registers(run: &Run, copying: &Copying, class: Class) -> bool {
    let all: RegSet = run.replay.trace().machine.allocatable.of_class(class);
    all.iter().map(Loc::Reg).any(|place| {
        let is_source = copying.left.iter().any(|(_, places)| places.contains(&place));
        !is_source && !copying.filled.contains(&place) && copying.is_spare(run, place)
    })
}
