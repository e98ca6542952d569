//! Turns stack areas that are only ever loaded and stored whole into ordinary variables.

use crate::{Address, Function, Op, Type, Var};

/// The variable that held an area's address now holds its contents, and its loads and stores are
/// copies. Gives, for each variable, whether that happened to it.
pub(super) fn promote_stack_variables(function: &mut Function) -> Vec<bool> {
    let contents = promotable(function);
    let promoted = |var: Option<Var>| var.is_some_and(|var| contents[var.index()].is_some());
    for block in &mut function.blocks {
        block.insts.retain_mut(|inst| {
            match inst.op {
                Op::Alloca { .. } => return !promoted(inst.dest),
                Op::Load(ty, _) if promoted(inst.args[0].var()) => inst.op = Op::Copy(ty),
                Op::Store(ty, _) if promoted(inst.args[1].var()) => {
                    inst.dest = inst.args.remove(1).var();
                    inst.op = Op::Copy(ty);
                }
                _ => {}
            }
            true
        });
    }
    for (variable, ty) in function.variables.iter_mut().zip(&contents) {
        variable.ty = ty.unwrap_or(variable.ty);
    }
    contents.iter().map(Option::is_some).collect()
}

/// The one type at which each promotable area is accessed.
fn promotable(function: &Function) -> Vec<Option<Type>> {
    let mut sizes = vec![None; function.variables.len()];
    let mut contents = vec![None; function.variables.len()];
    let mut escapes: Vec<bool> = function.variables.iter().map(|v| v.register.is_some()).collect();
    let mut escape = |var: Var| escapes[var.index()] = true;
    function.params.iter().copied().for_each(&mut escape);
    for phi in function.blocks.iter().flat_map(|block| &block.phis) {
        phi.uses().chain([phi.dest]).for_each(&mut escape);
    }
    for inst in function.blocks.iter().flat_map(|block| &block.insts) {
        match (inst.dest, &inst.op) {
            (Some(dest), Op::Alloca { size, volatile: false, .. })
                if sizes[dest.index()].is_none() =>
            {
                sizes[dest.index()] = Some(*size);
            }
            (dest, _) => dest.into_iter().for_each(&mut escape),
        }
        for (index, arg) in inst.args.iter().enumerate() {
            let Some(var) = arg.var() else { continue };
            match (&inst.op, index) {
                (Op::Load(ty, Address { scale: 0, offset: 0 }), 0)
                | (Op::Store(ty, Address { scale: 0, offset: 0 }), 1)
                    if contents[var.index()].get_or_insert(*ty) == ty => {}
                _ => escape(var),
            }
        }
    }
    let whole = |n: usize| contents[n].filter(|ty| !escapes[n] && sizes[n] >= Some(ty.bytes()));
    (0..contents.len()).map(whole).collect()
}
