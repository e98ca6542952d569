//! Which reachable blocks assign each variable, and which read the value that it has on entering.

use super::dominators::Dominators;
use crate::{BlockId, Function, Var};
use regscope_core::Arrange;

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub var: Var,
    pub block: BlockId,
    pub assigns: bool,
}

/// Sorted by variable, then with dominators first. A phi reads at the end of its predecessor.
pub(super) fn accesses(function: &Function, dominators: &Dominators) -> Vec<Access> {
    let mut read_by_phis = vec![Vec::new(); function.blocks.len()];
    for (from, input) in
        function.blocks.iter().flat_map(|block| &block.phis).flat_map(|phi| &phi.inputs)
    {
        read_by_phis[from.index()].extend(input.var());
    }
    let mut accesses = Vec::new();
    let mut latest: Vec<Option<Access>> = vec![None; function.variables.len()];
    for &block in &dominators.preorder {
        let mut note = |var: Var, assigns: bool| {
            let known = latest[var.index()]
                .is_some_and(|last| last.block == block && (last.assigns || !assigns));
            if !known {
                latest[var.index()] = Some(Access { var, block, assigns });
                accesses.push(Access { var, block, assigns });
            }
        };
        function.block(block).phis.iter().for_each(|phi| note(phi.dest, true));
        for inst in &function.block(block).insts {
            inst.uses().for_each(|var| note(var, false));
            inst.dest.into_iter().for_each(|var| note(var, true));
        }
        read_by_phis[block.index()].iter().for_each(|var| note(*var, false));
    }
    accesses.arrange_by_key(|access| access.var);
    accesses
}

/// A block that assigns the variable before, and dominates, all its other accesses. The variable is
/// dead everywhere else, which settles most variables without a search.
pub(super) fn enclosing_block(accesses: &[Access], dominators: &Dominators) -> Option<BlockId> {
    let first = accesses[0];
    let encloses = || accesses.iter().all(|access| dominators.dominates(first.block, access.block));
    (first.assigns && encloses()).then_some(first.block)
}
