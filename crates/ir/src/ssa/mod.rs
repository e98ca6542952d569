//! Conversion to pruned SSA, after Cytron and others: place phis at dominance frontiers, rename
//! along the dominator tree, and drop the new phis that nothing reads.
//!
//! Any function will do: it may already have phis, irreducible loops and unreachable blocks. Every
//! instruction stays, even a dead one, except the loads of promoted stack variables. Physical
//! registers keep their names and their many assignments.

mod accesses;
mod dominators;
mod promote;
mod rename;

pub use accesses::live_on_entry;

use crate::{Function, Operand, Phi, Span};
use dominators::Dominators;

/// The first assignment of `x` keeps its variable, and later ones become `x.1`, `x.2` and so on,
/// each with its [`origin`](crate::Variable::origin). If no assignment can reach a read of `x`,
/// then `x` itself stays unassigned, so that the read still fails under that name.
pub fn convert(function: &mut Function) {
    let promoted = promote::promote_stack_variables(function);
    let dominators = Dominators::new(function);
    let source_phis: Vec<usize> = function.blocks.iter().map(|block| block.phis.len()).collect();
    place_phis(function, &dominators);
    let versions = rename::number_versions(function, &dominators, &promoted);
    drop_unread_phis(function, &source_phis, versions.count());
    versions.name(function);
}

fn place_phis(function: &mut Function, dominators: &Dominators) {
    let frontiers = dominators.frontiers();
    let mut has_phi = vec![None; function.blocks.len()];
    let mut source_phis: Vec<_> = function
        .block_ids()
        .flat_map(|block| function.block(block).phis.iter().map(move |phi| (phi.dest, block)))
        .collect();
    source_phis.sort_unstable();

    for accesses in accesses::accesses(function, dominators).chunk_by(|a, b| a.var == b.var) {
        let var = accesses[0].var;
        if function.variable(var).register.is_some() || accesses.iter().all(|access| access.assigns)
        {
            continue;
        }
        let enclosing = accesses::enclosing_block(accesses, dominators);
        let may_be_live =
            |join| enclosing.is_none_or(|top| top != join && dominators.dominates(top, join));
        let mut assigning: Vec<_> =
            accesses.iter().filter(|a| a.assigns).map(|a| a.block).collect();
        while let Some(block) = assigning.pop() {
            for &join in &frontiers[block.index()] {
                if has_phi[join.index()] == Some(var) || !may_be_live(join) {
                    continue;
                }
                has_phi[join.index()] = Some(var);
                assigning.push(join);
                if source_phis.binary_search(&(var, join)).is_err() {
                    let predecessors = dominators.predecessors[join.index()].iter();
                    let inputs = predecessors.map(|from| (*from, Operand::Var(var))).collect();
                    let block = &mut function.blocks[join.index()];
                    let span = Span { end: block.span.start, ..block.span };
                    block.phis.push(Phi { dest: var, inputs, span });
                }
            }
        }
    }
}

/// Removes each placed phi that no instruction or source phi reads, even through other phis.
fn drop_unread_phis(function: &mut Function, source_phis: &[usize], variables: usize) {
    let mut placed = vec![None; variables];
    let mut work = Vec::new();
    for (block, &first_placed) in function.blocks.iter().zip(source_phis) {
        for phi in &block.phis[..first_placed] {
            work.extend(phi.uses().chain([phi.dest]));
        }
        block.phis[first_placed..].iter().for_each(|phi| placed[phi.dest.index()] = Some(phi));
        work.extend(block.insts.iter().flat_map(|inst| inst.uses()));
    }
    let mut is_read = vec![false; variables];
    while let Some(var) = work.pop() {
        if !std::mem::replace(&mut is_read[var.index()], true)
            && let Some(phi) = placed[var.index()]
        {
            work.extend(phi.uses());
        }
    }
    for block in &mut function.blocks {
        block.phis.retain(|phi| is_read[phi.dest.index()]);
    }
}
