//! The one walk over the function's operands, in the order that they are read and written.
//!
//! It lists each value's uses and each register's fixed intervals. It also sums up each block as
//! a list of [`Stretch`]es, which is all that liveness and the intervals need to know of it.

use super::{FixedIntervals, reservations};
use crate::index::Span;
use crate::{
    Access, Block, Constraint, Function, IndexVec, Inst, Operand, Pos, Range, RegSet, Value,
};

/// A position that reads or writes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub pos: Pos,
    pub constraint: Constraint,
    access: Access,
}

impl Use {
    #[inline]
    pub fn is_def(&self) -> bool {
        self.access.is_def()
    }

    /// Whether only a register will do.
    #[inline]
    pub fn needs_register(&self) -> bool {
        self.constraint == Constraint::Reg
    }

    #[inline]
    pub fn is_phi_input(&self) -> bool {
        !self.is_def() && !self.needs_register() && self.pos == self.pos.inst().writes()
    }

    /// Whether it pays to be in a register here. A definition that can go anywhere gains nothing.
    #[inline]
    pub fn wants_register(&self) -> bool {
        self.needs_register() || !self.is_def()
    }

    fn anywhere(access: Access, pos: Pos) -> Self {
        Self { pos, constraint: Constraint::Any, access }
    }
}

/// Within one block: a value's definition or first read, and the reads that follow it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stretch {
    pub value: Value,
    pub block: Block,
    /// [`Pos::NEVER`] if the value comes into the block from outside.
    pub definition: Pos,
    pub end: Pos,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Mentions {
    uses: Vec<Use>,
    pub fixed: FixedIntervals,
    /// The instructions with a fixed, tied or stack operand, in order.
    pub constrained: Vec<Inst>,
    /// The values that some block reads before it defines them.
    pub(super) globals: Vec<Value>,
    pub(super) notes: IndexVec<Value, Note>,
    pub(super) stretches: Vec<Stretch>,
    pub(super) stretches_of: IndexVec<Block, Span>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Note {
    uses: Span,
    /// These two count from 1, so that 0 can mean none.
    latest_stretch: u32,
    pub global: u32,
}

impl Mentions {
    pub fn list(&mut self, function: &Function) {
        self.prepare(function);
        for block in function.blocks() {
            let first_stretch = self.stretches.len() as u32;
            let mut walk = BlockWalk { mentions: self, function, block, first_stretch };
            walk.through_block();
            self.stretches_of.push(Span { start: first_stretch, end: self.stretches.len() as u32 });
        }
    }

    fn prepare(&mut self, function: &Function) {
        self.notes.reset(function.values().len(), Note::default());
        // An early or late operand is two uses. To allow for that always is quicker than to ask.
        function.all_operands().iter().for_each(|operand| self.notes[operand.value].uses.end += 2);
        for values in function.all_phis_and_inputs() {
            values.iter().for_each(|&value| self.notes[value].uses.end += 1);
        }
        let room = Span::line_up(self.notes.iter_mut().map(|note| &mut note.uses));
        self.uses.resize(self.uses.len().max(room), Use::anywhere(Access::Use, Pos::NEVER));
        self.stretches.clear();
        self.stretches_of.clear();
        self.fixed.clear();
        self.constrained.clear();
        self.globals.clear();
    }

    /// In order of position. A literal has none.
    #[inline]
    pub fn uses(&self, value: Value) -> &[Use] {
        &self.uses[self.notes[value].uses.range()]
    }

    /// The value's uses from `pos` on.
    #[inline]
    pub fn uses_from(&self, value: Value, pos: Pos) -> &[Use] {
        match self.uses(value) {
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
}

struct BlockWalk<'a> {
    mentions: &'a mut Mentions,
    function: &'a Function,
    block: Block,
    first_stretch: u32,
}

impl BlockWalk<'_> {
    #[inline(always)]
    fn through_block(&mut self) {
        let (function, extent) = (self.function, self.function.extent(self.block));
        for &phi in function.phis(self.block) {
            self.write(phi, Use::anywhere(Access::Def, extent.start));
        }
        for (inst, operands, clobbers) in function.working_insts(self.block) {
            self.through_inst(inst, operands, clobbers);
        }
        // A phi's input is read at the end of the block that supplies it.
        for &input in function.phi_inputs_from(self.block) {
            if !function.values()[input].is_literal() {
                self.read(input, Use::anywhere(Access::Use, extent.end.previous()));
            }
        }
    }

    #[inline(always)]
    fn through_inst(&mut self, inst: Inst, operands: &[Operand], clobbers: RegSet) {
        let (mut reserves, mut is_constrained) = (!clobbers.is_empty(), false);
        // Results are listed first, but written last.
        for &operand in operands.iter().rev() {
            let value = operand.value;
            // The two commonest kinds are spelt out, so that each compiles to a short path.
            match (operand.constraint, operand.access) {
                (Constraint::Reg, Access::Use) => {
                    self.operand(inst, Operand::read(value, Constraint::Reg))
                }
                (Constraint::Reg, Access::Def) => {
                    self.operand(inst, Operand::write(value, Constraint::Reg))
                }
                (constraint, _) => {
                    is_constrained |= operand.is_moved();
                    reserves |= constraint.fixed().is_some();
                    if !self.function.values()[value].is_literal() {
                        self.operand(inst, operand);
                    }
                }
            }
        }
        if is_constrained {
            self.mentions.constrained.push(inst);
        }
        if reserves {
            self.mentions.fixed.extend(reservations(self.function, inst));
        }
    }

    /// An early or late operand holds its register across the instruction, so needs it twice.
    #[inline(always)]
    fn operand(&mut self, inst: Inst, operand: Operand) {
        let Operand { value, access, constraint } = operand;
        let mention = Use { pos: operand.position(inst), constraint, access };
        let also = |pos| Use { pos, constraint, access: Access::Use };
        if access.is_def() {
            self.write(value, mention);
            if access == Access::EarlyDef && mention.needs_register() {
                self.mentions.notes[value].append(&mut self.mentions.uses, also(inst.writes()));
            }
        } else {
            self.read(value, mention);
            if access == Access::LateUse && mention.needs_register() {
                self.read(value, also(inst.reads()));
            }
        }
    }

    /// A value that nobody reads still needs a place, up to the end of its instruction.
    #[inline(always)]
    fn write(&mut self, value: Value, mention: Use) {
        let Mentions { uses, notes, stretches, .. } = self.mentions;
        let (note, end) = (&mut notes[value], mention.pos.inst().next().before());
        note.append(uses, mention);
        note.begin(stretches, Stretch { value, block: self.block, definition: mention.pos, end });
    }

    #[inline(always)]
    fn read(&mut self, value: Value, mention: Use) {
        let Mentions { uses, notes, stretches, globals, .. } = self.mentions;
        let (note, end) = (&mut notes[value], mention.pos.next());
        note.append(uses, mention);
        if note.latest_stretch > self.first_stretch {
            match &mut stretches[note.latest_stretch as usize - 1] {
                stretch if stretch.end <= end => stretch.end = end,
                _ => sort_last(&mut uses[note.uses.range()]),
            }
            return;
        }
        if note.global == 0 {
            globals.push(value);
            note.global = globals.len() as u32;
        }
        note.begin(stretches, Stretch { value, block: self.block, definition: Pos::NEVER, end });
    }
}

impl Note {
    #[inline(always)]
    fn append(&mut self, uses: &mut [Use], mention: Use) {
        uses[self.uses.end as usize] = mention;
        self.uses.end += 1;
    }

    #[inline(always)]
    fn begin(&mut self, stretches: &mut Vec<Stretch>, stretch: Stretch) {
        stretches.push(stretch);
        self.latest_stretch = stretches.len() as u32;
    }
}

/// One instruction may read a value twice, and list the earlier read first.
#[cold]
fn sort_last(uses: &mut [Use]) {
    let last = uses.len() - 1;
    let place = uses[..last].partition_point(|other| other.pos <= uses[last].pos);
    uses[place..].rotate_right(1);
}
