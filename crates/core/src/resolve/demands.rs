//! The moves that fixed, tied and stack operands ask for.
//!
//! An input is moved from its value's own place just before the instruction. A result is moved to
//! its own place just before the next one, which until then finds it where it arrived.

use super::{Move, Placement};
use crate::analysis::Facts;
use crate::{Constraint, Function, Inst, Loc, Operand, Value, range_at};

/// Replaces the operands' own `places` by the demanded ones, and lists the moves between the two.
pub(super) fn meet_demands(
    facts: Facts,
    placement: &Placement,
    places: &mut [Loc],
    moves: &mut Vec<(Inst, Move)>,
) {
    let function = facts.function;
    let mut add = |inst, value, from, to| {
        if let Some(needed) = Move::needed(function, value, from, to) {
            moves.push((inst, needed));
        }
    };
    let mut after_arrivals = Inst(u32::MAX);
    for &inst in &facts.mentions.constrained {
        let (operands, places) =
            (function.operands(inst), &mut places[function.operand_range(inst)]);
        let (mut stack_arguments, mut arrivals) = (0, 0);
        for (index, &operand) in operands.iter().enumerate() {
            let Operand { value, constraint, .. } = operand;
            let demanded = match constraint {
                Constraint::Any | Constraint::Reg => continue,
                Constraint::Tied => places[0],
                Constraint::Fixed(reg) => Loc::Reg(reg),
                Constraint::Stack if operand.is_def() => placement.home(value),
                Constraint::Stack => {
                    stack_arguments += 1;
                    Loc::Outgoing(stack_arguments - 1)
                }
            };
            let own = std::mem::replace(&mut places[index], demanded);
            if operand.is_def() {
                arrivals = index + 1;
            } else if inst == after_arrivals {
                add(
                    inst,
                    value,
                    arrived_in(facts, placement, value, inst).unwrap_or(own),
                    demanded,
                );
            } else {
                add(inst, value, own, demanded);
            }
        }
        for (result, &arrived) in operands[..arrivals].iter().zip(&*places) {
            after_arrivals = inst.next();
            if result.is_moved()
                && let Some(own) =
                    destination_of_arrival(facts, placement, result.value, inst.next())
            {
                add(inst.next(), result.value, arrived, own);
            }
        }
    }
}

/// The demanded place in which the instruction before `inst` has left `value`, if it has.
pub(super) fn arrived_in(
    Facts { function, mentions, .. }: Facts,
    placement: &Placement,
    value: Value,
    inst: Inst,
) -> Option<Loc> {
    let previous = Inst(inst.0 - 1);
    let constraint = if previous == function.label(Function::ENTRY) {
        // The parameters may be too many to search, but each is its value's first mention.
        let first = mentions.uses(value).first();
        first.filter(|first| first.pos.inst() == previous)?.constraint
    } else {
        let mut results = function.operands(previous).iter().take_while(|op| op.is_def());
        results.find(|result| result.value == value)?.constraint
    };
    match constraint {
        Constraint::Fixed(reg) => Some(Loc::Reg(reg)),
        Constraint::Stack => Some(placement.home(value)),
        _ => None,
    }
}

/// Where a result that was left in a fixed place must be moved before `next`, if anywhere.
fn destination_of_arrival(
    facts: Facts,
    placement: &Placement,
    value: Value,
    next: Inst,
) -> Option<Loc> {
    range_at(facts.intervals.ranges(value), next.before())
        .filter(|range| range.end > next.reads())?;
    let own = placement.loc(value, next.before());
    // If its piece ends here, the move to the following piece skips this register.
    let later = placement.parts_after(value, next.before()).first();
    (own.is_memory() || later.is_none_or(|part| part.span.start != next.reads())).then_some(own)
}
