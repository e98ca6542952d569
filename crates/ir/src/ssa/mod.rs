//! Conversion to pruned SSA, after Cytron and others: place phis at dominance frontiers, rename
//! along the dominator tree, and drop the new phis that nothing reads.
//!
//! Any function will do: it may already have phis, irreducible loops and unreachable blocks. Every
//! instruction stays, even a dead one, except the loads of promoted stack variables. Physical
//! registers keep their names and their many assignments.

mod accesses;
mod dominators;
mod frontiers;
mod promote;
mod rename;

use std::cmp::Reverse;

use crate::{BlockId, Diagnostic, Function, Operand, Phi, Span, Var, check_instruction_count};
use accesses::{Access, accesses, enclosing_block};
use dominators::Dominators;
use frontiers::Frontiers;
use regscope_core::Arrange;

/// The first assignment of `x` keeps its variable, and later ones become `x.1`, `x.2` and so on,
/// each with its [`origin`](crate::Variable::origin). If no assignment can reach a read of `x`,
/// then `x` itself stays unassigned, so that the read still fails under that name.
///
/// Fails only if the phis would make the function too large.
pub fn convert(function: &mut Function) -> Result<(), Diagnostic> {
    let promoted = promote::promote_stack_variables(function);
    let dominators = Dominators::new(function);
    number(function, &dominators, &promoted)?.name(function);
    Ok(())
}

/// The variables that some path reads before assigning them, parameters included, in index order.
pub fn live_on_entry(function: &Function) -> Result<Vec<Var>, Diagnostic> {
    let dominators = Dominators::new(function);
    let accesses = accesses(function, &dominators);
    let open: Vec<&[Access]> =
        by_variable(&accesses).filter(|own| enclosing_block(own, &dominators).is_none()).collect();
    let mut live: Vec<Var> = open.iter().map(|own| own[0].var).collect();
    if open.iter().copied().flatten().all(|access| !access.assigns) {
        return Ok(live);
    }
    // Make them all parameters: the live ones are those that are still read in SSA form.
    let mut copy = Function { params: live.clone(), ..function.clone() };
    copy.variables.iter_mut().for_each(|variable| variable.register = None);
    let versions = number(&mut copy, &dominators, &vec![false; function.variables.len()])?;
    let mut is_read = vec![false; versions.count()];
    for block in dominators.preorder.iter().map(|block| copy.block(*block)) {
        let inputs = block
            .phis
            .iter()
            .flat_map(|phi| &phi.inputs)
            .filter(|input| dominators.is_reachable(input.0));
        let reads = inputs
            .filter_map(|input| input.1.var())
            .chain(block.insts.iter().flat_map(|inst| inst.uses()));
        reads.for_each(|var| is_read[var.index()] = true);
    }
    live.retain(|var| is_read[var.index()]);
    Ok(live)
}

fn by_variable(accesses: &[Access]) -> impl Iterator<Item = &[Access]> {
    accesses.chunk_by(|a, b| a.var == b.var)
}

/// All of the conversion except naming the versions.
fn number(
    function: &mut Function,
    dominators: &Dominators,
    promoted: &[bool],
) -> Result<rename::Versions, Diagnostic> {
    let source_phis: Vec<usize> = function.blocks.iter().map(|block| block.phis.len()).collect();
    for (join, var) in phi_places(function, dominators)? {
        let inputs = dominators.predecessors[join.index()]
            .iter()
            .map(|from| (*from, Operand::Var(var)))
            .collect();
        let block = &mut function.blocks[join.index()];
        let span = Span { end: block.span.start, ..block.span };
        block.phis.push(Phi { dest: var, inputs, span });
    }
    let versions = rename::number_versions(function, dominators, promoted);
    drop_unread_phis(function, &source_phis, versions.count());
    Ok(versions)
}

/// Where versions of a variable meet, and the source has no phi for it.
fn phi_places(
    function: &Function,
    dominators: &Dominators,
) -> Result<Vec<(BlockId, Var)>, Diagnostic> {
    let accesses = accesses(function, dominators);
    let mut variables: Vec<(BlockId, &[Access])> = by_variable(&accesses)
        .filter(|own| {
            function.variable(own[0].var).register.is_none()
                && own.iter().any(|access| !access.assigns)
        })
        .map(|own| (enclosing_block(own, dominators).unwrap_or(BlockId::ENTRY), own))
        .filter(|(top, own)| own.iter().any(|access| access.assigns && access.block != *top))
        .collect();
    variables.arrange_by_key(|(top, _)| Reverse(dominators.depth(*top)));

    let mut frontiers = Frontiers::new(function, dominators);
    let (edges, mut places, mut inputs) = (function.incoming_edge_counts(), Vec::new(), 0);
    for (top, own) in variables {
        let assigning =
            own.iter().filter(|access| access.assigns).map(|access| access.block).collect();
        let mut joins = frontiers.iterated(assigning, top);
        joins.arrange();
        joins.dedup();
        for join in joins {
            inputs += edges[join.index()];
            places.push((join, own[0].var));
        }
        check_instruction_count(inputs, function.span).map_err(|why| {
            Diagnostic::new(why.span, format!("this function is too large in SSA form: {why}"))
        })?;
    }
    let phis_of = |block| function.block(block).phis.iter().map(move |phi| (block, phi.dest));
    let mut in_source: Vec<_> = function.block_ids().flat_map(phis_of).collect();
    in_source.arrange();
    places.arrange();
    places.retain(|place| in_source.binary_search(place).is_err());
    Ok(places)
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
