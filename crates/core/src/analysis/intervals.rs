//! Builds each value's interval: the ranges where it is live, and the positions that use it.
//!
//! One step walks one block from its end to its start. A use opens a range, which stays open
//! until the walk meets the definition. A range never runs on through a definition, so the
//! value is the same all along it.

use super::Liveness;
use crate::{
    Access, Block, Constraint, Decision, Function, Groups, Id, IndexVec, Inst, Observer, Operand,
    Pos, Range, Reg, RegSet, Value,
};

/// A position that reads or writes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub pos: Pos,
    pub is_def: bool,
    /// Whether only a register will do.
    pub needs_register: bool,
    /// The register that the value arrives in, or is moved to.
    pub fixed: Option<Reg>,
}

impl Use {
    /// Whether it pays to be in a register here. A definition that can go anywhere gains nothing.
    #[inline]
    pub fn wants_register(&self) -> bool {
        self.needs_register || !self.is_def
    }
}

/// Registers that an instruction keeps for itself at one position: their fixed intervals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reservation {
    pub pos: Pos,
    pub regs: RegSet,
}

/// What `inst` reserves for its fixed inputs, then for its clobbers and fixed results.
#[inline]
pub fn reservations(function: &Function, inst: Inst) -> [Reservation; 2] {
    let mut inputs = Reservation { pos: inst.reads(), regs: RegSet::EMPTY };
    let mut results = Reservation { pos: inst.clobbers(), regs: function.clobbers(inst) };
    for operand in function.operands(inst) {
        if let Constraint::Fixed(reg) = operand.constraint {
            if operand.is_def() { &mut results } else { &mut inputs }.regs.insert(reg);
        }
    }
    [inputs, results]
}

const CLOSED: Pos = Pos(0);

#[derive(Clone, Debug, Default)]
pub(crate) struct Intervals {
    pub ranges: Groups<Value, Range>,
    pub uses: Groups<Value, Use>,
    /// In order of position.
    pub reserved: Vec<Reservation>,
    /// Every register that is reserved somewhere.
    pub ever_reserved: RegSet,
    /// The instructions with a clobber, or a fixed, tied, early or late operand, last first.
    pub constrained: Vec<Inst>,
    /// All ranges as the walk found them: by the instruction where they start, last first.
    pub found_ranges: Vec<(Value, Range)>,
    found_uses: Vec<(Value, Use)>,
    open_until: IndexVec<Value, Pos>,
    blocks_left: usize,
}

impl Intervals {
    pub fn start(&mut self, function: &Function) {
        self.reserved.clear();
        self.ever_reserved = RegSet::EMPTY;
        self.constrained.clear();
        self.found_ranges.clear();
        self.found_uses.clear();
        self.open_until.reset(function.values().len(), CLOSED);
        self.blocks_left = function.blocks().len();
    }

    /// Walks one block. Gives `false` when all are done.
    #[inline]
    pub fn step<O: Observer>(
        &mut self,
        function: &Function,
        liveness: &Liveness,
        observer: &mut O,
    ) -> bool {
        if self.is_walked() {
            self.ranges.fill_reversed(function.values().len(), &self.found_ranges);
            self.uses.fill_reversed(function.values().len(), &self.found_uses);
            self.reserved.reverse();
            return false;
        }
        self.blocks_left -= 1;
        let block = Block::new(self.blocks_left);
        let extent = function.extent(block);
        let already_found = self.found_ranges.len();

        for &value in &liveness.changes[block] {
            match self.open_until[value] {
                CLOSED => self.open_until[value] = extent.end,
                _ => self.close(value, extent.end, extent.end),
            }
        }
        let last = extent.end.previous();
        for edge in function.outgoing(block) {
            for &input in function.phi_inputs(edge) {
                let read = Use { pos: last, is_def: false, needs_register: false, fixed: None };
                self.read(function, input, read, extent.end);
            }
        }
        for inst in function.insts_of(block).rev() {
            self.walk_inst(function, inst);
        }
        for &phi in function.phis(block) {
            let write = Use { pos: extent.start, is_def: true, needs_register: false, fixed: None };
            self.found_uses.push((phi, write));
            self.close(phi, extent.start, function.label(block).next().before());
        }
        observer.decided(|| {
            let ranges = self.found_ranges[already_found..].to_vec();
            Decision::Ranges { block, ranges }
        });
        true
    }

    pub fn is_walked(&self) -> bool {
        self.blocks_left == 0
    }

    /// From the value's first live position to its last, holes included.
    #[inline]
    pub fn span(&self, value: Value) -> Range {
        match &self.ranges[value] {
            [] => Range::default(),
            [only] => *only,
            [first, .., last] => Range { start: first.start, end: last.end },
        }
    }

    /// The value's uses from `pos` on.
    #[inline]
    pub fn uses_from(&self, value: Value, pos: Pos) -> &[Use] {
        match &self.uses[value] {
            uses @ [first, ..] if first.pos >= pos => uses,
            uses => &uses[uses.partition_point(|mention| mention.pos < pos)..],
        }
    }

    #[inline]
    pub fn uses_within(&self, value: Value, range: Range) -> &[Use] {
        match self.uses_from(value, range.start) {
            uses @ [.., last] if last.pos < range.end => uses,
            uses => &uses[..uses.partition_point(|mention| mention.pos < range.end)],
        }
    }

    #[inline]
    fn walk_inst(&mut self, function: &Function, inst: Inst) {
        let operands = function.operands(inst);
        let first_use = self.found_uses.len();
        let mut is_plain = function.clobbers(inst).is_empty();
        for &operand in operands {
            let mention = mention(inst, operand);
            if mention.is_def {
                self.found_uses.push((operand.value, mention));
                self.close(operand.value, mention.pos, inst.next().before());
            } else {
                self.read(function, operand.value, mention, mention.pos.next());
            }
            is_plain &= matches!(operand.access, Access::Def | Access::Use) && !operand.is_moved();
        }
        if !is_plain {
            self.walk_constraints(function, inst, first_use);
        }
    }

    /// Notes what an instruction with fixed, tied, early or late operands asks for besides.
    fn walk_constraints(&mut self, function: &Function, inst: Inst, first_use: usize) {
        let operands = function.operands(inst);
        for &operand in operands.iter().filter(|op| op.constraint == Constraint::Reg) {
            // These hold their register across the instruction, so they need it at both ends.
            let pos = match operand.access {
                Access::EarlyDef => inst.writes(),
                Access::LateUse => inst.reads(),
                Access::Use | Access::Def => continue,
            };
            let other_end = Use { pos, is_def: false, ..mention(inst, operand) };
            self.found_uses.push((operand.value, other_end));
        }
        let uses = &mut self.found_uses[first_use..];
        if !uses.is_sorted_by(|later, earlier| later.1.pos >= earlier.1.pos) {
            uses.sort_by_key(|(_, mention)| std::cmp::Reverse(mention.pos));
        }
        self.constrained.push(inst);
        for reservation in reservations(function, inst).into_iter().rev() {
            if !reservation.regs.is_empty() {
                self.ever_reserved |= reservation.regs;
                self.reserved.push(reservation);
            }
        }
    }

    #[inline]
    fn read(&mut self, function: &Function, value: Value, read: Use, live_until: Pos) {
        if !function.values()[value].is_literal() {
            self.open_until[value] = self.open_until[value].max(live_until);
            self.found_uses.push((value, read));
        }
    }

    /// Ends the walk's open range at `start`. A value that nobody reads still needs a place
    /// to be written, so its range reaches `at_least`.
    #[inline]
    fn close(&mut self, value: Value, start: Pos, at_least: Pos) {
        let end = std::mem::replace(&mut self.open_until[value], CLOSED).max(at_least);
        self.found_ranges.push((value, Range { start, end }));
    }
}

#[inline]
fn mention(inst: Inst, operand: Operand) -> Use {
    Use {
        pos: operand.position(inst),
        is_def: operand.is_def(),
        needs_register: operand.constraint == Constraint::Reg,
        fixed: operand.constraint.fixed(),
    }
}
