//! The variables that a function reads before it assigns them. A fragment's are its inputs, and
//! some of those are named constants. Others are slips, and are refused.

use regscope_ir::{
    Definition, Diagnostic, Function, Inst, Op, Operand, Span, Type, Var, live_on_entry,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::distinct;
use crate::symbols::Symbols;
use crate::tac::ast::{Routine, Statement};
use crate::tac::both_readings;
use crate::tac::registers::is_numbered;
use crate::{Result, fail, suggest};

pub(super) fn find(function: &mut Function, routine: &Routine) -> Result<()> {
    let inputs = if routine.fragment { live_on_entry(function)? } else { Vec::new() };
    function.params = distinct(routine.params.iter().copied().chain(inputs));
    Ok(())
}

pub(super) fn check(function: &Function, routine: &Routine) -> Result<()> {
    check_phi_order(function, routine)?;
    if routine.fragment {
        check_fields(function, routine)
    } else {
        check_assigned(function, routine)
    }
}

fn insts(function: &Function) -> impl Iterator<Item = &Inst> {
    function.blocks.iter().flat_map(|block| &block.insts)
}

fn first_read(function: &Function, var: Var) -> Span {
    insts(function)
        .find(|inst| inst.uses().any(|read| read == var))
        .map_or(function.span, |it| it.span)
}

/// The inputs that no `live-in` lists and nothing assigns.
fn unlisted(function: &Function, routine: &Routine) -> impl Iterator<Item = Var> {
    let listed: FxHashSet<Var> = routine.params.iter().copied().collect();
    function.params.iter().copied().filter(move |var| {
        let variable = &routine.variables[var.index()];
        !listed.contains(var)
            && variable.assigned_at.is_none()
            && !variable.quoted
            && function.variable(*var).register.is_none()
    })
}

/// Refuses a read of a variable that nothing gives a first value. A phi may take such a one, as
/// SSA form has it, and so may a copy that is never read.
fn check_assigned(function: &Function, routine: &Routine) -> Result<()> {
    let mut has_value: Vec<bool> =
        function.variables.iter().map(|it| it.register.is_some()).collect();
    let mut is_read = vec![false; has_value.len()];
    let phis = || function.blocks.iter().flat_map(|block| &block.phis);
    let firsts = insts(function)
        .filter_map(|inst| inst.dest.filter(|dest| inst.uses().all(|var| var != *dest)));
    for var in firsts.chain(phis().map(|phi| phi.dest)).chain(routine.params.iter().copied()) {
        has_value[var.index()] = true;
    }
    for var in insts(function).flat_map(Inst::uses).chain(phis().flat_map(|phi| phi.uses())) {
        is_read[var.index()] = true;
    }
    let is_idle = |inst: &Inst| {
        matches!(inst.op, Op::Copy(_)) && inst.dest.is_some_and(|it| !is_read[it.index()])
    };
    let reads = insts(function)
        .filter(|inst| !is_idle(inst))
        .flat_map(|inst| inst.uses().map(|var| (var, inst.span)));
    let mut suspects = reads.filter(|read| !has_value[read.0.index()]).peekable();
    let reachable = if suspects.peek().is_some() { live_on_entry(function)? } else { Vec::new() };
    let Some((var, span)) = suspects.find(|read| reachable.binary_search(&read.0).is_ok()) else {
        return Ok(());
    };
    let (name, own) = (routine.variables[var.index()].name, routine.name.text);
    let others = routine.variables.iter().zip(has_value).filter(|it| it.1 && name.len() > 1);
    let hint = suggest::hint(name, others.map(|it| it.0.name));
    let or_call = match routine.has_bare_header {
        true => format!(" (if the first line is a call and no header, write `call {own}`)"),
        false => String::new(),
    };
    fail(
        span,
        format!(
            "`{name}` is read, but `{own}` never gives it a value: assign it first, or make it a parameter{or_call}{hint}"
        ),
    )
}

/// `p.next` is a name like `t.1`, which is not what someone means who also has a `p`.
fn check_fields(function: &Function, routine: &Routine) -> Result<()> {
    for var in unlisted(function, routine) {
        let name = routine.variables[var.index()].name;
        if let Some((record, field)) = name.split_once('.')
            && field.starts_with(char::is_alphabetic)
            && routine.variable_ids.contains_key(record)
        {
            let remedy = format!(
                "write `mem[{record} + 8]` with the field's offset, or add `live-in: {name}`"
            );
            let load = format!("load a field of `{record}`");
            return both_readings(
                first_read(function, var),
                &load,
                "read a variable of its own",
                &remedy,
            );
        }
    }
    Ok(())
}

/// A phi with no labels takes its predecessors in source order. If that leaves an input without a
/// value, and the opposite order does not, then its writer had another order in mind.
fn check_phi_order(function: &Function, routine: &Routine) -> Result<()> {
    let is_unlabelled = |statement: &Statement| matches!(statement, Statement::Phi(_, inputs) if inputs.iter().all(|it| it.0.is_none()));
    let unlabelled: FxHashSet<u32> =
        routine.body.iter().filter(|it| is_unlabelled(&it.0)).map(|it| it.1.start).collect();
    if unlabelled.is_empty() {
        return Ok(());
    }
    let mut unset: FxHashSet<Var> = live_on_entry(function)?.into_iter().collect();
    unset.retain(|var| routine.variables[var.index()].assigned_at.is_some());
    routine.params.iter().for_each(|param| _ = unset.remove(param));
    let (mut reversed, mut suspects) = (function.clone(), Vec::new());
    for phi in reversed.blocks.iter_mut().flat_map(|block| &mut block.phis) {
        let lacking = phi
            .inputs
            .iter()
            .find_map(|&(from, input)| Some((from, input.var().filter(|it| unset.contains(it))?)));
        if let Some((from, var)) = lacking.filter(|_| unlabelled.contains(&phi.span.start)) {
            suspects.push((phi.span, from, var));
            let values: Vec<Operand> = phi.inputs.iter().rev().map(|input| input.1).collect();
            phi.inputs.iter_mut().zip(values).for_each(|(input, value)| input.1 = value);
        }
    }
    let still_unset = live_on_entry(&reversed)?;
    let Some(&(span, from, var)) =
        suspects.iter().find(|it| still_unset.binary_search(&it.2).is_err())
    else {
        return Ok(());
    };
    let (name, from) = (&function.variable(var).name, &function.block(from).name);
    let in_order = format!("take `{name}` from `{from}`, in source order, before it has a value");
    let remedy = format!("label each input, as in `phi({from}: …, …)`");
    both_readings(span, &in_order, "list its inputs in another order", &remedy)
}

/// Makes constants of the capitalised names that a fragment only reads, such as the `N` of
/// `i < N`, unless capitals are simply how it writes its variables.
pub(super) fn name_constants<'s>(index: usize, routine: &Routine<'s>, symbols: &mut Symbols<'s>) {
    let function = &symbols.module.functions[index];
    let mut needs_place = FxHashSet::default();
    for inst in insts(function) {
        let placed = match inst.op {
            Op::Return(result) => &inst.args[result.iter().len()..],
            Op::Call(_) => &inst.args[..1],
            _ => &[],
        };
        needs_place.extend(placed.iter().filter_map(|arg| arg.var()));
    }
    let is_constant = |var: &Var| {
        let variable = function.variable(*var);
        is_capitalised(&variable.name)
            && !is_numbered(&variable.name, "R")
            && variable.ty == Type::I64
            && !needs_place.contains(var)
    };
    let candidates: Vec<Var> = unlisted(function, routine).filter(is_constant).collect();
    let (Some(&first), true) = (candidates.first(), has_lower_case_variables(routine)) else {
        return;
    };
    let (span, mut constants, mut names) =
        (first_read(function, first), FxHashMap::default(), Vec::new());
    for var in candidates {
        let (name, known) = (routine.variables[var.index()].name, symbols.module.symbols.len());
        let symbol = symbols.id(name);
        if symbol.index() == known {
            symbols.get_mut(name).definition = Definition::Constant;
            symbols.module.functions[index].variables[var.index()].constant = Some(symbol);
            constants.insert(Operand::Var(var), Operand::Symbol(symbol, 0));
            names.push(name);
        }
    }
    for operand in symbols.module.functions[index].operands_mut() {
        *operand = constants.get(operand).copied().unwrap_or(*operand);
    }
    let message = match names[..] {
        [] => return,
        [name] => format!(
            "`{name}` is taken as a named constant, which needs no register; `live-in: {name}` makes it a variable"
        ),
        _ => format!(
            "`{}` are taken as named constants, which need no register; `live-in` makes variables of those that it lists",
            names.join("`, `")
        ),
    };
    symbols.module.notes.push(Diagnostic::new(span, message));
}

fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Where capitalised names are assigned too, they must be outnumbered by more than temporaries.
fn has_lower_case_variables(routine: &Routine) -> bool {
    let variables = routine.variables.iter();
    let capitals =
        variables.clone().filter(|it| it.assigned_at.is_some() && is_capitalised(it.name)).count();
    let lower = variables
        .filter(|it| it.name.trim_start_matches(['%', '_']).starts_with(char::is_lowercase));
    lower.filter(|it| capitals == 0 || !is_numbered(it.name, "t")).count() > capitals
}

/// A `live-in` line that leaves out a variable which is only read may hide a slip of the pen.
pub(super) fn note_on_unlisted(function: &Function, routine: &Routine) -> Option<Diagnostic> {
    let var = unlisted(function, routine).find(|var| function.variable(*var).constant.is_none())?;
    let name = &function.variable(var).name;
    let message = format!(
        "nothing assigns `{name}`, so it is an input too, though `live-in` does not list it"
    );
    (!routine.params.is_empty()).then(|| Diagnostic::new(first_read(function, var), message))
}
