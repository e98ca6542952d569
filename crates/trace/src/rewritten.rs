//! The program as a textbook rewrites it after spilling: loads, stores and new temporaries.
//!
//! The allocators only cut intervals. This reads the same program back from the pieces.

use crate::text::say;
use crate::{State, Text};
use regscope_core::{Inst, Operand, PieceId, Place, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RewrittenLine {
    pub text: Text,
    /// For a load or a store, the step that added it.
    pub added_at: Option<usize>,
}

impl State<'_> {
    /// The step that rewrote a spilled value, if it has been by now.
    pub fn rewritten_at(self, value: Value) -> Option<usize> {
        self.replay.rewritten_at[value].filter(|&step| step <= self.step)
    }

    /// The instruction, between the loads and stores that spilling has given it so far.
    pub fn rewritten(self, inst: Inst) -> Vec<RewrittenLine> {
        let (program, function) = (self.program(), self.program().function);
        let operands = function.operands(inst);
        let name = |index: usize| match self.temporary(operands[index], inst) {
            Some(temporary) => self.piece_name(temporary),
            None if self.rewritten_at(operands[index].value).is_some() => {
                self.cell(operands[index].value)
            }
            None => program.value(operands[index].value),
        };
        let text = match inst == function.label(function.block_of(inst)) {
            true => program.line(inst),
            false => program.spell(inst, name, |edge| program.block(function.target(edge))),
        };
        let added = |&operand: &Operand| {
            let (temporary, cell) =
                (self.piece_name(self.temporary(operand, inst)?), self.cell(operand.value));
            let (to, from) = if operand.is_def() { (cell, temporary) } else { (temporary, cell) };
            Some(RewrittenLine {
                text: say!("{} = {}", to, from),
                added_at: self.rewritten_at(operand.value),
            })
        };
        let is_stored = |op: &&Operand| {
            let is_read = self.replay.is_live(op.value, inst.next().before());
            op.is_def() && is_read && !function.values()[op.value].is_constant()
        };
        let loads = operands.iter().filter(|op| !op.is_def() && !op.is_moved()).filter_map(added);
        let mut lines: Vec<_> = loads.collect();
        lines.dedup();
        lines.push(RewrittenLine { text, added_at: None });
        lines.extend(operands.iter().filter(is_stored).filter_map(added));
        lines
    }

    fn temporary(self, operand: Operand, inst: Inst) -> Option<PieceId> {
        self.rewritten_at(operand.value)?;
        let mut pieces = self.pieces_of(operand.value);
        let (id, piece) = pieces.find(|(_, piece)| piece.span.contains(operand.position(inst)))?;
        (piece.place != Place::Memory).then_some(id)
    }

    /// Where a spilled value waits. A constant is simply written out.
    fn cell(self, value: Value) -> Text {
        match &self.program().listing.values[value].constant {
            Some(constant) => constant.as_str().into(),
            None => say!("M[{}]", self.program().value(value)),
        }
    }
}
