//! Spilling a value for its whole life, as the textbook allocators do.
//!
//! The function is never rewritten. The value's interval goes to memory, except for a tiny piece
//! at each instruction that needs it in a register: the book's new *temporary*. Temporaries of
//! different instructions never overlap, so they need only as many registers as one instruction.

use crate::analysis::Facts;
use crate::position::range_at;
use crate::sort::Arrange;
use crate::{Decision, Error, IndexVec, Observer, Pieces, Place, Point, Range, Reg, RegSet, Value};

/// How often each value is guessed to be read or written: ten times for each loop around.
pub(crate) fn weighted_mentions(Facts { function, loops, .. }: Facts) -> IndexVec<Value, u64> {
    let mut counts = IndexVec::filled(function.values().len(), 0);
    for block in function.blocks() {
        let weight = loops.weight(function, Point::Before(function.label(block)));
        let operands = function.insts_of(block).flat_map(|inst| function.operands(inst));
        let inputs = function.outgoing(block).flat_map(|edge| function.phi_inputs(edge));
        for &value in operands.map(|op| &op.value).chain(inputs).chain(function.phis(block)) {
            counts[value] += weight;
        }
    }
    counts
}

/// Where a spilled value must be in a register, in order. A result stays until it is stored.
pub(crate) fn temporaries(facts: Facts<'_>, value: Value) -> impl Iterator<Item = Range> {
    let mut needs =
        facts.mentions.uses(value).iter().filter(|use_| use_.needs_register()).peekable();
    std::iter::from_fn(move || {
        let first = needs.next()?;
        let inst = first.pos.inst();
        let mut last = first.pos;
        while let Some(again) = needs.next_if(|next| next.pos.inst() == inst && !next.is_def()) {
            last = again.pos;
        }
        let live = range_at(facts.intervals.ranges(value), first.pos)?;
        let end = if first.is_def() { inst.next().reads().min(live.end) } else { last.next() };
        Some(Range { start: first.pos, end })
    })
}

/// Sends an uncut value to memory, and gives each of its temporaries the place that `place` says.
pub(crate) fn rewrite<O: Observer>(
    facts: Facts,
    pieces: &mut Pieces,
    value: Value,
    place: impl Fn(Range) -> Place,
    observer: &mut O,
) {
    let (mut cursor, mut made) = (Pieces::first(value), Vec::new());
    pieces.assign(cursor, Place::Memory, observer);
    for range in temporaries(facts, value) {
        cursor = pieces.carve(cursor, range, place(range), facts.intervals, observer);
        made.extend(O::LISTENS.then_some(cursor));
    }
    observer.decided(|| Decision::Rewrite { value, temporaries: made });
}

/// The registers that instructions and named registers take somewhere in a short range.
pub(crate) fn reserved_within(facts: Facts, range: Range) -> RegSet {
    let ahead = facts.mentions.fixed.from(range.start).iter();
    let within = ahead.take_while(|fixed| fixed.pos < range.end);
    within.fold(RegSet::EMPTY, |all, fixed| all | fixed.regs)
}

/// A register for one temporary.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loan {
    pub value: Value,
    pub range: Range,
    pub reg: Reg,
}

/// Finds a register among `scratch` for each temporary of `values`, adding to `scratch` where
/// it falls short.
pub(crate) fn lend(
    facts: Facts,
    values: impl Iterator<Item = Value>,
    scratch: &mut RegSet,
) -> Result<Vec<Loan>, Error> {
    let class = |value| facts.function.values()[value].class;
    let mut wanted = Vec::new();
    for value in values {
        let regs = facts.machine.allocatable.of_class(class(value));
        let allowed = |range| (value, range, regs - reserved_within(facts, range));
        wanted.extend(temporaries(facts, value).map(allowed));
    }
    // Within an instruction, whoever has least to choose from goes first.
    wanted.arrange_by_key(|&(_, range, allowed)| (range.start.inst(), allowed.len()));
    let mut loans: Vec<Loan> = Vec::with_capacity(wanted.len());
    for (value, range, allowed) in wanted {
        let inst = range.start.inst();
        let here = loans.iter().rev().take_while(|loan| loan.range.start.inst() == inst);
        let lent = here.filter(|loan| loan.range.overlaps(range)).map(|loan| loan.reg);
        let free = allowed - lent.collect();
        let unreserved = free - facts.mentions.fixed.ever;
        let reg = (free & *scratch).first().or(unreserved.iter().last()).or(free.iter().last());
        let reg = reg.ok_or(Error::TooFewRegisters { inst, class: class(value) })?;
        scratch.insert(reg);
        loans.push(Loan { value, range, reg });
    }
    Ok(loans)
}
