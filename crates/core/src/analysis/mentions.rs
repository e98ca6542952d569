//! Lists every read and write of a value, block by block, in the order that they happen.
//!
//! Operands, phis and phi inputs all become the same kind of entry here, so liveness and the
//! intervals are two plain walks over one flat list.

use super::Intervals;
use crate::index::Span;
use crate::{Access, Block, Constraint, Function, Inst, Operand, Pos, Reg, RegSet, Value};

/// A position that reads or writes a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Use {
    pub pos: Pos,
    pub is_def: bool,
    /// Whether only a register will do.
    pub needs_register: bool,
    /// The register that the value arrives in, or is moved to.
    pub fixed: Option<Reg>,
}

impl Use {
    #[inline]
    pub fn is_phi_input(&self) -> bool {
        !self.is_def && !self.needs_register && self.pos == self.pos.inst().writes()
    }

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
    let (mut inputs, mut results) = (RegSet::EMPTY, function.clobbers(inst));
    for operand in function.operands(inst) {
        if let Constraint::Fixed(reg) = operand.constraint {
            if operand.is_def() { results.insert(reg) } else { inputs.insert(reg) }
        }
    }
    [
        Reservation { pos: inst.reads(), regs: inputs },
        Reservation { pos: inst.clobbers(), regs: results },
    ]
}

impl Intervals {
    pub fn list_mentions(&mut self, function: &Function) {
        self.mentions.clear();
        self.mention_spans.clear();
        self.uses.clear(function.values().len());
        self.reserved.clear();
        self.ever_reserved = RegSet::EMPTY;
        self.constrained.clear();
        for block in function.blocks() {
            let (first, extent) = (self.mentions.len(), function.extent(block));
            for &phi in function.phis(block) {
                self.mention(phi, Use { pos: extent.start, is_def: true, ..Use::default() });
            }
            function.insts_of(block).for_each(|inst| self.list_inst(function, inst));
            // A phi's input is read at the end of the block that supplies it.
            for &input in function.phi_inputs_from(block) {
                if !function.values()[input].is_literal() {
                    self.mention(input, Use { pos: extent.end.previous(), ..Use::default() });
                }
            }
            self.mention_spans.push(Span::new(first, self.mentions.len()));
        }
    }

    #[inline]
    pub fn mentions_in(&self, block: Block) -> &[(Value, Use)] {
        &self.mentions[self.mention_spans[block].range()]
    }

    #[inline]
    fn list_inst(&mut self, function: &Function, inst: Inst) {
        let (mut is_moved, mut is_fixed) = (false, !function.clobbers(inst).is_empty());
        // Results are listed first, but written last.
        for &operand in function.operands(inst).iter().rev() {
            let Operand { value, access, constraint } = operand;
            let (is_def, needs_register) = (operand.is_def(), constraint == Constraint::Reg);
            let fixed = constraint.fixed();
            (is_moved, is_fixed) = (is_moved | operand.is_moved(), is_fixed | fixed.is_some());
            if !needs_register && function.values()[value].is_literal() {
                continue;
            }
            let mention = Use { pos: operand.position(inst), is_def, needs_register, fixed };
            self.mention(value, mention);
            // These hold their register across the instruction, so they need it at both ends.
            if matches!(access, Access::EarlyDef | Access::LateUse) && needs_register {
                let pos = if is_def { inst.writes() } else { inst.reads() };
                self.mention(value, Use { pos, is_def: false, ..mention });
            }
        }
        if is_moved {
            self.constrained.push(inst);
        }
        if is_fixed {
            for reservation in
                reservations(function, inst).into_iter().filter(|it| !it.regs.is_empty())
            {
                self.ever_reserved |= reservation.regs;
                self.reserved.push(reservation);
            }
        }
    }

    #[inline]
    fn mention(&mut self, value: Value, mention: Use) {
        self.uses.count(value);
        self.mentions.push((value, mention));
    }
}
