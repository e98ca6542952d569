//! Numbers every variable and function result of a program, and lists what flows into each.

use std::ops::Range;

use regscope_ir::Var;
use rustc_hash::FxHashMap;

use crate::tac::ast::{Call, Expr, ExprKind, Program, Statement};

pub struct Nodes<'s> {
    pub routine_named: FxHashMap<&'s str, usize>,
    /// Each routine's result, which its variables follow; and then the count.
    first: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Flow<'p, 's> {
    /// The routine in which `value` stands.
    pub routine: usize,
    pub value: &'p Expr<'s>,
    pub to: usize,
}

impl<'s> Nodes<'s> {
    pub fn number(program: &Program<'s>) -> Nodes<'s> {
        let routine_named = program.routines.iter().map(|it| it.name.text).zip(0..).collect();
        let mut first = vec![0];
        for routine in &program.routines {
            first.push(first[first.len() - 1] + 1 + routine.variables.len());
        }
        Nodes { routine_named, first }
    }

    pub fn count(&self) -> usize {
        self.first[self.first.len() - 1]
    }

    pub fn result(&self, routine: usize) -> usize {
        self.first[routine]
    }

    pub fn variables(&self, routine: usize) -> Range<usize> {
        self.first[routine] + 1..self.first[routine + 1]
    }

    pub fn variable(&self, routine: usize, var: Var) -> usize {
        self.variables(routine).start + var.index()
    }

    pub fn callee(&self, call: &Call) -> Option<usize> {
        let ExprKind::Symbol(name) = *call.callee.kind else { return None };
        self.routine_named.get(name).copied()
    }

    /// Assignments, results and arguments, in the order of the text.
    pub fn flows<'p>(&self, program: &'p Program<'s>) -> Vec<Flow<'p, 's>> {
        let mut flows = Vec::new();
        for (index, routine) in program.routines.iter().enumerate() {
            let mut flow = |value, to| flows.push(Flow { routine: index, value, to });
            for (statement, _) in &routine.body {
                let mut calls = Vec::new();
                match statement {
                    Statement::Assign(var, _) | Statement::Phi(var, _) => {
                        let to = self.variable(index, *var);
                        statement.expressions().into_iter().for_each(|value| flow(value, to));
                    }
                    Statement::Return { value: Some(value), .. } => flow(value, self.result(index)),
                    Statement::Call(call) => calls.push(call),
                    _ => {}
                }
                for expr in statement.all_expressions() {
                    if let ExprKind::Call(call) = &*expr.kind {
                        calls.push(call);
                    }
                }
                for (call, callee) in calls.iter().filter_map(|it| Some((it, self.callee(it)?))) {
                    for (arg, param) in call.args.iter().zip(&program.routines[callee].params) {
                        flow(arg, self.variable(callee, *param));
                    }
                }
            }
        }
        flows
    }
}
