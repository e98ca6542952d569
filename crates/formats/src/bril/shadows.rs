//! Turns Bril's `set` and `get` into phis, where that keeps their meaning.
//!
//! Both arrive as copies, to and from a shadow variable. A `get` becomes a phi if it is its shadow's
//! only one, it stands at the top of its block, and every predecessor sets the shadow from a variable
//! that it does not assign afterwards. Any other stays a copy.

use regscope_ir::{BlockId, Function, Inst, Operand, Phi, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Result, fail};

/// Refuses a `get` that has no `set`. One that nothing leads to may have none, as it has no
/// predecessor to hold one.
pub(super) fn check_gets(function: &Function, first_shadow: usize) -> Result<()> {
    let blocks = function.blocks.iter().zip(function.reachable_blocks());
    let insts = blocks.filter(|(_, is_reached)| *is_reached).flat_map(|(block, _)| &block.insts);
    let is_shadow = |var: &Var| var.index() >= first_shadow;
    let set: FxHashSet<Var> =
        insts.clone().filter_map(|inst| inst.dest).filter(is_shadow).collect();
    for inst in insts {
        if let (Some(dest), Some(shadow)) = (inst.dest, inst.uses().find(is_shadow))
            && !set.contains(&shadow)
        {
            let name = &function.variable(dest).name;
            return fail(
                inst.span,
                format!("this `get` has no value to take: no `set {name} ...` ever runs"),
            );
        }
    }
    Ok(())
}

/// The shadows are the variables from `first_shadow` on.
pub(super) fn make_phis(function: &mut Function, first_shadow: usize) {
    if first_shadow == function.variables.len() {
        return;
    }
    let got = |inst: &Inst| inst.uses().find(|var| var.index() >= first_shadow);
    let mut gets = vec![0; function.variables.len()];
    function
        .blocks
        .iter()
        .flat_map(|block| &block.insts)
        .filter_map(got)
        .for_each(|shadow| gets[shadow.index()] += 1);
    let sources = final_sources(function, first_shadow);

    let mut replaced = vec![false; function.variables.len()];
    for (index, predecessors) in function.predecessors().iter().enumerate().skip(1) {
        let block = &mut function.blocks[index];
        if !block.phis.is_empty() {
            continue;
        }
        for (inst, shadow) in block.insts.iter().map_while(|inst| Some((inst, got(inst)?))) {
            let inputs = predecessors
                .iter()
                .map(|from| Some((*from, (*sources.get(&(*from, shadow))?)?)))
                .collect();
            if let (Some(dest), Some(inputs), 1) = (inst.dest, inputs, gets[shadow.index()]) {
                block.phis.push(Phi { dest, inputs, span: inst.span });
                replaced[shadow.index()] = true;
            }
        }
    }
    for block in &mut function.blocks {
        block.insts.retain(|inst| !inst.uses().chain(inst.dest).any(|var| replaced[var.index()]));
    }
}

/// For each block and each shadow that it sets, the variable that holds the same value at its end.
fn final_sources(
    function: &Function,
    first_shadow: usize,
) -> FxHashMap<(BlockId, Var), Option<Operand>> {
    let mut sources = FxHashMap::default();
    for block in function.block_ids() {
        let mut assigned_below = FxHashSet::default();
        for inst in function.block(block).insts.iter().rev() {
            let Some(dest) = inst.dest else { continue };
            if assigned_below.insert(dest) && dest.index() >= first_shadow {
                sources.insert(
                    (block, dest),
                    inst.uses().find(|var| !assigned_below.contains(var)).map(Operand::Var),
                );
            }
        }
    }
    sources
}
