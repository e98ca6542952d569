//! A variable has one type, so a float assigned to it anywhere makes it a float everywhere. That
//! suits `sum = 0` before a loop. Where only an integer can reach a division or a `print`, it would
//! change the result, and is refused.

use regscope_ir::{BinaryOp, Function, Op, Var, ssa};
use rustc_hash::FxHashSet;

use crate::Result;
use crate::tac::ast::{Expr, ExprKind, Routine, Statement};
use crate::tac::both_readings;
use crate::tac::types::{Rank, Types};

pub(super) fn check(
    function: &Function,
    routine: &Routine,
    index: usize,
    types: &Types,
) -> Result<()> {
    let is_inferred =
        |var: Var| var.index() >= routine.variables.len() || types.is_inferred(index, var);
    let takes_integer = |statement: &Statement| match statement {
        Statement::Assign(var, value) => {
            is_inferred(*var)
                && function.variable(*var).ty.is_float()
                && types.rank(index, value) < Rank::Float
        }
        _ => false,
    };
    if !routine.body.iter().any(|it| takes_integer(&it.0)) {
        return Ok(());
    }
    let statements_with = |wanted: &dyn Fn(&Expr) -> bool| -> FxHashSet<u32> {
        let found = routine.body.iter().filter(|it| it.0.all_expressions().any(wanted));
        found.map(|it| it.1.start).collect()
    };
    let with_floats = statements_with(&|expr| types.is_surely_float(index, expr));
    let with_open_divisions = statements_with(&|expr| {
        matches!(*expr.kind, ExprKind::Binary(BinaryOp::Div, ..))
            && !types.is_surely_float(index, expr)
    });

    let mut function = function.clone();
    ssa::convert(&mut function)?;
    let is_float = |var: &Var| function.variable(*var).ty.is_float();
    let insts = || function.blocks.iter().flat_map(|block| &block.insts);
    let (mut floats, mut integers) = (function.params.clone(), Vec::new());
    let mut readers = vec![Vec::new(); function.variables.len()];
    let phis = function.blocks.iter().flat_map(|block| &block.phis);
    let phis = phis.map(|phi| (phi.dest, Vec::from_iter(phi.uses()), phi.span, false));
    let results = insts().filter_map(|inst| {
        let is_foreign = matches!(inst.op, Op::Load(..) | Op::Call(_) | Op::Read);
        Some((inst.dest?, inst.uses().collect(), inst.span, is_foreign))
    });
    for (dest, mut reads, span, is_foreign) in phis.chain(results).filter(|it| is_float(&it.0)) {
        reads.retain(is_float);
        reads.iter().for_each(|read| readers[read.index()].push(dest));
        if is_foreign
            || with_floats.contains(&span.start)
            || !is_inferred(function.source_variable(dest))
        {
            floats.push(dest);
        } else if reads.is_empty() {
            integers.push(dest);
        }
    }
    let (floats, integers) = (reached(floats, &readers), reached(integers, &readers));

    let is_integer = |var: &Var| integers.contains(var) && !floats.contains(var);
    let misread = insts().find_map(|inst| {
        let shows = match inst.op {
            Op::Print(_) => true,
            Op::Binary(BinaryOp::Div, _) => {
                with_open_divisions.contains(&inst.span.start)
                    && inst.uses().all(|var| !floats.contains(&var))
            }
            _ => false,
        };
        let doubtful = inst.uses().filter(|var| shows && is_integer(var));
        let var = doubtful.min_by_key(|var| function.variable(*var).is_temporary)?;
        Some((inst.span, &function.variable(function.source_variable(var)).name))
    });
    misread.map_or(Ok(()), |(span, name)| {
        let integer = format!("take `{name}` as the integer that it holds here");
        let remedy = format!("give the float a variable of its own, or declare `{name}: f64`");
        both_readings(span, &integer, "as the float that it is elsewhere", &remedy)
    })
}

fn reached(mut pending: Vec<Var>, readers: &[Vec<Var>]) -> FxHashSet<Var> {
    let mut seen = FxHashSet::default();
    while let Some(var) = pending.pop() {
        if seen.insert(var) {
            pending.extend(&readers[var.index()]);
        }
    }
    seen
}
