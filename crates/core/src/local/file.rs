//! The register file: which value each register holds, and until when.

use super::Held;
use crate::analysis::Facts;
use crate::position::range_at;
use crate::sort::Arrange;
use crate::{
    Access, Constraint, IndexVec, Observer, PerReg, PieceId, Pieces, Place, Pos, Range, Reg,
    RegSet, Value,
};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tenant {
    pub value: Value,
    /// Where it is dead or defined anew, and where it leaves the register at the latest.
    pub dies: Pos,
    leaves: Pos,
    pub is_dirty: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct RegisterFile {
    pub occupied: RegSet,
    pub tenants: PerReg<Tenant>,
    pub released_at: PerReg<Pos>,
    /// The register that each value has, or had last.
    pub last_register: IndexVec<Value, Option<Reg>>,
    /// The piece of each value that the walk has reached.
    cursors: IndexVec<Value, PieceId>,
    /// In order. Each is listed twice among its value's uses, and is only one reference.
    late_reads: Vec<(Value, Pos)>,
}

impl RegisterFile {
    pub fn new(facts: Facts) -> Self {
        let values = facts.function.values();
        let late = |inst| {
            let operands = facts.function.operands(inst).iter();
            let late = operands
                .filter(|op| (op.access, op.constraint) == (Access::LateUse, Constraint::Reg));
            late.map(move |operand| (operand.value, operand.position(inst)))
        };
        let mut late_reads: Vec<_> = facts.function.insts().flat_map(late).collect();
        late_reads.arrange();
        Self {
            late_reads,
            last_register: values.iter().map(|info| info.pinned()).collect(),
            cursors: values.ids().map(Pieces::first).collect(),
            ..Self::default()
        }
    }

    pub fn register_of(&self, value: Value) -> Option<Reg> {
        let holds = |&reg: &Reg| self.occupied.contains(reg) && self.tenants[reg].value == value;
        self.last_register[value].filter(holds)
    }

    /// Puts `value` in `reg` from `pos` until it dies or the block ends.
    pub fn fill(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        (reg, value, is_dirty): (Reg, Value, bool),
        pos: Pos,
        observer: &mut impl Observer,
    ) {
        let dies = range_at(facts.intervals.ranges(value), pos).expect("an operand is live").end;
        let end = facts.function.extent(facts.function.block_at(pos)).end;
        // A phi's input is read after the jump. Everything else is written back before it.
        let feeds_phi = facts.mentions.uses_from(value, end.previous()).first();
        let feeds_phi = feeds_phi.is_some_and(|mention| mention.pos < end);
        let leaves = dies.min(if feeds_phi { end } else { end.previous() });
        self.occupied.insert(reg);
        self.tenants[reg] = Tenant { value, dies, leaves, is_dirty };
        self.last_register[value] = Some(reg);
        rest_in_memory(pieces, value, observer);
        self.carve(facts, pieces, reg, pos, Place::Reg(reg), observer);
    }

    pub fn evict(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        reg: Reg,
        pos: Pos,
        observer: &mut impl Observer,
    ) {
        self.carve(facts, pieces, reg, pos, Place::Memory, observer);
        self.release(reg, pos);
    }

    pub fn release(&mut self, reg: Reg, pos: Pos) {
        self.occupied.remove(reg);
        self.released_at[reg] = pos;
    }

    fn carve(
        &mut self,
        facts: Facts,
        pieces: &mut Pieces,
        reg: Reg,
        start: Pos,
        place: Place,
        observer: &mut impl Observer,
    ) {
        let Tenant { value, leaves: end, .. } = self.tenants[reg];
        let cursor = &mut self.cursors[value];
        *cursor = pieces.carve(*cursor, Range { start, end }, place, facts.intervals, observer);
    }

    /// What an occupied register holds during the instruction at `pos`.
    pub fn held(&self, facts: Facts, reg: Reg, pos: Pos) -> Held {
        let Tenant { value, leaves, is_dirty, .. } = self.tenants[reg];
        let ahead = Range { start: pos.inst().next().before(), end: leaves };
        let uses = facts.mentions.uses_within(value, ahead);
        let next_use = uses.first().map(|mention| mention.pos);
        let late_before = |pos| self.late_reads.partition_point(|&read| read < (value, pos));
        let references =
            uses.len() - late_before(ahead.end).saturating_sub(late_before(ahead.start));
        Held { reg, value, next_use, references: references as u32, is_dirty }
    }

    pub fn describe(&self, facts: Facts, regs: RegSet, pos: Pos) -> Vec<Held> {
        regs.iter().map(|reg| self.held(facts, reg, pos)).collect()
    }
}

/// Wherever the walk does not give a value a register, it is in memory.
pub(super) fn rest_in_memory(pieces: &mut Pieces, value: Value, observer: &mut impl Observer) {
    let first = Pieces::first(value);
    if pieces[first].place == Place::Undecided {
        pieces.assign(first, Place::Memory, observer);
    }
}
