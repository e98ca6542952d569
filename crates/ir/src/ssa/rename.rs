//! Gives each assignment a version of its own, and each read the version that reaches it.
//!
//! Versions are numbered first and named later, so that dropped phis leave no gaps in the names.

use std::collections::HashSet;

use super::dominators::Dominators;
use crate::{BlockId, Function, Op, Operand, Var};

/// Version `n` stands in the function as the variable `sources + n`.
pub(super) struct Versions {
    sources: usize,
    origins: Vec<Var>,
    /// Source variables that are no version's to take: parameters, and those read unassigned.
    reserved: Vec<bool>,
}

struct Renamer<'a> {
    versions: Versions,
    promoted: &'a [bool],
    physical: Vec<bool>,
    /// What each source variable stands for here.
    current: Vec<Operand>,
    /// The earlier contents of `current`, with the block that replaced each.
    undo: Vec<(BlockId, Var, Operand)>,
}

pub(super) fn number_versions(
    function: &mut Function,
    dominators: &Dominators,
    promoted: &[bool],
) -> Versions {
    let mut renamer = Renamer::new(function, promoted);
    let mut phi_reads = vec![Vec::new(); function.blocks.len()];
    for (join, block) in function.blocks.iter().enumerate() {
        for (index, phi) in block.phis.iter().enumerate() {
            for (input, (from, _)) in phi.inputs.iter().enumerate() {
                phi_reads[from.index()].push((join, index, input));
            }
        }
    }
    let unreachable = function.block_ids().filter(|block| !dominators.is_reachable(*block));
    for block in dominators.preorder.iter().copied().chain(unreachable) {
        while let Some((_, var, earlier)) =
            renamer.undo.pop_if(|entry| !dominators.dominates(entry.0, block))
        {
            renamer.current[var.index()] = earlier;
        }
        renamer.rename_block(function, block, dominators.is_reachable(block));
        for &(join, phi, input) in &phi_reads[block.index()] {
            let input = &mut function.blocks[join].phis[phi].inputs[input].1;
            *input = input.var().map_or(*input, |var| renamer.current[var.index()]);
        }
    }
    renamer.versions
}

impl<'a> Renamer<'a> {
    fn new(function: &Function, promoted: &'a [bool]) -> Renamer<'a> {
        let physical: Vec<bool> = function.variables.iter().map(|v| v.register.is_some()).collect();
        let mut reserved = physical.clone();
        function.params.iter().for_each(|param| reserved[param.index()] = true);
        // C may copy and mask stack memory that it never wrote, so that must not read as unassigned.
        let initial = |n: usize| match (reserved[n], promoted[n]) {
            (true, _) => Operand::Var(Var(n as u32)),
            (_, true) => Operand::Const(0),
            _ => Operand::Undef,
        };
        let current = (0..reserved.len()).map(initial).collect();
        let versions = Versions { sources: reserved.len(), origins: Vec::new(), reserved };
        Renamer { versions, promoted, physical, current, undo: Vec::new() }
    }

    fn rename_block(&mut self, function: &mut Function, id: BlockId, reachable: bool) {
        let block = &mut function.blocks[id.index()];
        for phi in &mut block.phis {
            phi.dest = self.assign(id, phi.dest);
        }
        block.insts.retain_mut(|inst| {
            let was_load =
                matches!(inst.op, Op::Copy(_)) && inst.uses().any(|var| self.promoted[var.index()]);
            for arg in &mut inst.args {
                let Some(var) = arg.var() else { continue };
                match self.current[var.index()] {
                    Operand::Undef => self.versions.reserved[var.index()] |= reachable,
                    version => *arg = version,
                }
            }
            if was_load && let Some(dest) = inst.dest.filter(|dest| !self.physical[dest.index()]) {
                self.bind(id, dest, inst.args[0]);
                return false;
            }
            inst.dest = inst.dest.map(|dest| self.assign(id, dest));
            true
        });
    }

    fn assign(&mut self, block: BlockId, var: Var) -> Var {
        if self.physical[var.index()] {
            return var;
        }
        let version = Var(self.versions.count() as u32);
        self.versions.origins.push(var);
        self.bind(block, var, version.into());
        version
    }

    fn bind(&mut self, block: BlockId, var: Var, value: Operand) {
        self.undo.push((block, var, std::mem::replace(&mut self.current[var.index()], value)));
    }
}

impl Versions {
    /// Source variables and versions together.
    pub fn count(&self) -> usize {
        self.sources + self.origins.len()
    }

    /// Makes a variable of each version that is still assigned, in source order.
    pub fn name(mut self, function: &mut Function) {
        let taken: HashSet<&str> = function
            .variables
            .iter()
            .map(|v| v.name.as_str())
            .filter(|name| name.contains('.'))
            .collect();
        let mut added = Vec::new();
        let mut suffixes = vec![0; self.sources];
        let mut named: Vec<Var> = (0..self.count() as u32).map(Var).collect();
        for block in &mut function.blocks {
            let phis = block.phis.iter_mut().map(|phi| &mut phi.dest);
            for dest in phis.chain(block.insts.iter_mut().filter_map(|inst| inst.dest.as_mut())) {
                let Some(version) = dest.index().checked_sub(self.sources) else { continue };
                let mut var = self.origins[version];
                if std::mem::replace(&mut self.reserved[var.index()], true) {
                    let mut variable = function.variables[var.index()].clone();
                    variable.origin.get_or_insert(var);
                    variable.name = next_name(&variable.name, &mut suffixes[var.index()], &taken);
                    var = Var((self.sources + added.len()) as u32);
                    added.push(variable);
                }
                named[dest.index()] = var;
                *dest = var;
            }
        }
        function.variables.append(&mut added);
        for block in &mut function.blocks {
            let inputs =
                block.phis.iter_mut().flat_map(|phi| &mut phi.inputs).map(|input| &mut input.1);
            for operand in inputs.chain(block.insts.iter_mut().flat_map(|inst| &mut inst.args)) {
                if let Operand::Var(var) = operand {
                    *var = named[var.index()];
                }
            }
        }
    }
}

fn next_name(stem: &str, suffix: &mut u32, taken: &HashSet<&str>) -> String {
    loop {
        *suffix += 1;
        let name = format!("{stem}.{suffix}");
        if !taken.contains(name.as_str()) {
            return name;
        }
    }
}
