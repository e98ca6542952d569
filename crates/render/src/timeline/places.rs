//! Which registers and slots get a lane, going by the steps that are known.

use regscope_core::{Arrange, Class, Id, Loc, Place, Reg, RegSet, Slot, Value, reservations};
use regscope_trace::{Replay, State};

/// The homes of `values`, and any slot that code inserted in `rows` parks a register in; and
/// whether that code touches an argument on the stack.
pub(super) fn stack_to_show(
    known: State,
    values: &[Value],
    rows: &std::ops::Range<usize>,
) -> (Vec<Loc>, bool) {
    let function = known.program().function;
    let edits =
        known.edits().iter().filter(|edit| rows.contains(&edit.point.inst(function).index()));
    let is_spilled = |value| known.pieces_of(value).any(|(_, piece)| piece.place == Place::Memory);
    let homes = values.iter().filter_map(|&value| {
        let (step, home) = known.replay.home(value)?;
        (step <= known.step || is_spilled(value)).then_some(home)
    });
    let written = edits.clone().map(|edit| edit.to).filter(|to| matches!(to, Loc::Slot(_)));
    let mut slots: Vec<_> = written.chain(homes).collect();
    slots.arrange();
    slots.dedup();
    let mut ends = edits.flat_map(|edit| [edit.from, edit.to]);
    let is_argument = |loc| matches!(loc, Loc::Incoming(_) | Loc::Outgoing(_));
    let has_arguments = ends.any(|loc| is_argument(loc) && slots.binary_search(&loc).is_err());
    (slots, has_arguments)
}

/// A few registers are all shown, so that the empty ones can be seen; of many, only those in use.
pub(super) fn registers_to_show(known: State, classes: &[Class]) -> Vec<Reg> {
    let trace = known.replay.trace();
    let changes = trace.events.iter().take(known.step).flat_map(|event| &event.changes);
    let mut used: RegSet = changes.filter_map(|(_, piece)| piece.place.reg()).collect();
    used |= known.edits().iter().filter_map(|edit| edit.to.reg()).collect();
    used |= match known.is_last() {
        true => trace.result.operands.iter().filter_map(|place| place.reg()).collect(),
        false => {
            trace.function.all_operands().iter().filter_map(|it| it.constraint.fixed()).collect()
        }
    };
    let named: RegSet = trace.listing.registers.keys().copied().collect();
    for inst in trace.function.insts() {
        // A narrow clobber, such as a division's, is worth a lane. A call's would show them all.
        let [_, results] = reservations(&trace.function, inst);
        if results.regs.len() <= 2 {
            used |= results.regs & named;
        }
    }
    let usual = trace.machine.allocatable.of_class(classes[0]);
    if usual.len() <= 8 {
        used |= usual;
    }
    used.iter().collect()
}

/// For a blank: every register of the classes in use, and two slots more than pressure calls for.
pub(super) fn places_to_offer(
    replay: &Replay,
    classes: &[Class],
    most_slots: usize,
) -> (Vec<Reg>, Vec<Loc>) {
    let trace = replay.trace();
    let registers = trace.listing.registers.keys().filter(|reg| classes.contains(&reg.class()));
    let excess = |&class: &Class| {
        let pressure = trace.function.insts().map(|inst| replay.pressure(inst, class) as usize);
        pressure.max().unwrap_or(0).saturating_sub(trace.machine.allocatable.of_class(class).len())
    };
    let slots = most_slots.min(2 + classes.iter().map(excess).sum::<usize>());
    (registers.copied().collect(), (0..slots as u32).map(|n| Loc::Slot(Slot(n))).collect())
}
