//! Matches the inputs that the source gives a phi with its block's predecessors.

use regscope_ir::{BlockId, Operand, Phi, Span, Var, check_instruction_count};

use super::{Builder, Label};
use crate::{Result, counted, fail};

pub struct PendingPhi {
    pub dest: Var,
    /// Inputs with no label go to the predecessors in source order.
    pub inputs: Vec<(Option<Label>, Operand)>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PhiRule {
    /// Every predecessor has an input, and every input a predecessor.
    Exact,
    /// A missing input is undefined, and a needless one is ignored.
    Lenient,
}

impl Builder<'_> {
    pub fn phi(&mut self, phi: PendingPhi) -> Result<()> {
        let block = self.current();
        if !self.function.block(block).insts.is_empty() {
            return fail(phi.span, "a phi must come at the top of its block, just after the label");
        }
        self.phis.push((block, phi));
        Ok(())
    }

    /// A label stands for its own block and for the unlabelled ones after it, of which it is `owner`.
    pub(super) fn add_phis(&mut self, owners: &[BlockId], rule: PhiRule) -> Result<()> {
        if self.phis.is_empty() {
            return Ok(());
        }
        let predecessors = self.function.predecessors();
        let mut by_block = vec![Slot::default(); owners.len()];
        let mut last_phi_of = vec![None; self.function.variables.len()];
        let (edges, mut count) = (self.function.incoming_edge_counts(), 0);
        for (block, phi) in std::mem::take(&mut self.phis) {
            count += edges[block.index()];
            check_instruction_count(count, phi.span)?;
            let predecessors = &predecessors[block.index()];
            if block == BlockId::ENTRY {
                return fail(phi.span, "a phi needs predecessors, and nothing jumps to this block");
            }
            if last_phi_of[phi.dest.index()].replace(block) == Some(block) {
                return fail(phi.span, "another phi of this block assigns the same variable");
            }
            let inputs = match phi.inputs.iter().all(|input| input.0.is_none()) {
                true => self.by_position(&phi, predecessors)?,
                false => self.by_label(&phi, predecessors, owners, rule, &mut by_block)?,
            };
            self.function.blocks[block.index()].phis.push(Phi {
                dest: phi.dest,
                inputs,
                span: phi.span,
            });
        }
        Ok(())
    }

    fn by_position(
        &self,
        phi: &PendingPhi,
        predecessors: &[BlockId],
    ) -> Result<Vec<(BlockId, Operand)>> {
        if phi.inputs.len() != predecessors.len() {
            let (has, needs) =
                (counted(phi.inputs.len(), "input"), counted(predecessors.len(), "predecessor"));
            return fail(phi.span, format!("this phi has {has}, but its block has {needs}"));
        }
        Ok(predecessors.iter().zip(&phi.inputs).map(|(from, input)| (*from, input.1)).collect())
    }

    fn by_label(
        &self,
        phi: &PendingPhi,
        predecessors: &[BlockId],
        owners: &[BlockId],
        rule: PhiRule,
        by_block: &mut [Slot],
    ) -> Result<Vec<(BlockId, Operand)>> {
        let problem = |before: &str, block: BlockId, after: &str| {
            fail(phi.span, format!("{before}`{}`{after}", self.function.block(block).name))
        };
        let mut named = Vec::new();
        for (label, operand) in &phi.inputs {
            let Some(label) = label else {
                return fail(phi.span, "give every input of a phi a label, or none of them");
            };
            let block = self.block_of(*label)?;
            if *by_block[block.index()].input.get_or_insert(*operand) != *operand {
                return problem("this phi has two inputs from ", block, "");
            }
            named.push(block);
        }
        let mut inputs = Vec::with_capacity(predecessors.len());
        for &from in predecessors {
            let owner =
                if by_block[from.index()].input.is_some() { from } else { owners[from.index()] };
            let slot = &mut by_block[owner.index()];
            if slot.input.is_none() && rule == PhiRule::Exact {
                return problem("this phi has no input from ", owner, ", which leads here");
            }
            slot.used = slot.input.is_some();
            inputs.push((from, slot.input.unwrap_or(Operand::Undef)));
        }
        if rule == PhiRule::Exact
            && let Some(block) = named.iter().find(|block| !by_block[block.index()].used)
        {
            return problem("this phi has an input from ", *block, ", which does not lead here");
        }
        named.iter().for_each(|block| by_block[block.index()] = Slot::default());
        Ok(inputs)
    }
}

/// What one phi says of one block.
#[derive(Clone, Default)]
struct Slot {
    input: Option<Operand>,
    used: bool,
}
