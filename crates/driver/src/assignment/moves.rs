//! The moves that an answer writes for the loop's back edge, as the machine's own instructions.

use super::places;
use crate::Slip;
use crate::answer::WrittenMove;
use regscope_core::{
    Allocator, Arrange, CopyRule, Decision, Edit, Event, Id, Loc, Point, Stay, Value, check,
    range_at,
};
use regscope_trace::{Given, Trace};
use std::collections::HashMap;

const WORD: u8 = 8;

pub(super) fn read(trace: &Trace, written: &[WrittenMove]) -> Result<Vec<Edit>, Slip> {
    let Some(first) = written.first() else { return Ok(Vec::new()) };

    let edge = trace.program().back_edge().ok_or_else(|| {
        let why = "moves can be given only for a program with one back edge: to move a variable, write `x: r0 then r1 at line 5`";
        Slip::on_line(first.line, why.into())
    })?;
    let registers = trace.listing.registers.keys().copied().collect();
    let place = |name: &str| {
        let found = places::place(trace, registers, name);
        found.and_then(|(place, slot)| place.reg().map(Loc::Reg).or(slot.map(Loc::Slot)))
    };
    let constants: HashMap<_, _> = (trace.function.phi_inputs(edge).iter())
        .filter_map(|&input| Some((trace.listing.values[input].constant.as_deref()?, input)))
        .collect();
    let read = |&WrittenMove { ref to, ref from, swap, line }: &WrittenMove| {
        let unknown = |name| {
            let registers =
                places::names(trace, trace.machine.allocatable.of_class(Default::default()));
            Slip::on_line(
                line,
                format!(
                    "a move cannot use `{name}`: its places are {registers}, and slots such as s0"
                ),
            )
        };
        let value = constants.get(from.as_str()).copied().filter(|_| !swap);
        let source = place(from).or(value.map(|_| Loc::Constant));
        let (from, to) =
            (source.ok_or_else(|| unknown(from))?, place(to).ok_or_else(|| unknown(to))?);
        Ok(Edit { point: Point::Edge(edge), from, to, size: WORD, value, swap })
    };
    written.iter().map(read).collect()
}

/// Puts the answer's own moves in place of those that were worked out, if the result is right. It
/// is then they that are drawn and costed.
pub(super) fn adopt(trace: &mut Trace, given: &Given, allocator: &Allocator) {
    let Some(&Edit { point, .. }) = given.moves.first() else { return };
    let function = &trace.function;
    let is_replaced =
        |it: &&Event| matches!(it.decision, Decision::Edit { edit, .. } if edit.point == point);
    let mut events: Vec<_> = trace.events.iter().filter(|it| !is_replaced(it)).cloned().collect();
    let step = |edit| Event {
        decision: Decision::Edit { edit, rule: CopyRule::Given },
        changes: Vec::new(),
    };
    events.extend(with_values(trace, given, allocator).into_iter().map(step));
    events.arrange_by_key(|event| event.decision.point().map(|point| point.order(function)));
    let mut result = trace.result.clone();
    result.edits = Event::edits(&events).collect();
    let slots = result
        .edits
        .iter()
        .flat_map(|edit| [edit.from, edit.to])
        .chain(result.operands.iter().copied());
    let homes = events.iter().filter_map(|event| match event.decision {
        Decision::Home { home, .. } => Some(home),
        _ => None,
    });
    let count = |place| if let Loc::Slot(slot) = place { slot.index() + 1 } else { 0 };
    let count = slots.chain(homes).map(count).max().unwrap_or(0);
    result.set_whole_slots(count);
    if check(function, trace.machine, &result).is_ok() {
        (trace.events, trace.result) = (events, result);
    }
}

/// The moves, each with the value that it carries.
fn with_values(trace: &Trace, given: &Given, allocator: &Allocator) -> Vec<Edit> {
    let leaving = given.moves[0].point.inst(&trace.function).writes();
    let is_live = |value| allocator.ranges(value).and_then(|all| range_at(all, leaving)).is_some();
    let live = trace.function.values().ids().filter(|&value| is_live(value));
    let stays = live.filter_map(|value| Stay::at(given.stays_of(value), leaving));
    let mut held: HashMap<Loc, Option<Value>> =
        stays.filter_map(|stay| Some((stay.loc()?, Some(stay.value)))).collect();
    let carry = |&edit: &Edit| {
        let value = edit.value.or(held.get(&edit.from).copied().flatten());
        let replaced = held.insert(edit.to, value).flatten();
        held.extend(edit.swap.then_some((edit.from, replaced)));
        Edit { value, ..edit }
    };
    given.moves.iter().map(carry).collect()
}
