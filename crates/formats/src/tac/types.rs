//! Gives every variable and function result a type.
//!
//! One that is not declared is a 64-bit integer, unless a float flows into it: by assignment, as an
//! argument or as a result. Floats spread along those edges until nothing changes.

use regscope_ir::{Type, Var};
use rustc_hash::FxHashMap;

use super::ast::{Call, Expr, ExprKind, Program, Statement};
use super::registers::is_float_register;
use crate::cursor::Number;

/// What an expression says of its own type. Of two operands, the greater decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Whole numbers alone, which take any type.
    Open,
    Bool,
    I8,
    I16,
    Char,
    I32,
    Ptr,
    I64,
    /// A float literal, which takes either float type.
    Float,
    F32,
    F64,
}

const RANKED: [(Rank, Type); 9] = [
    (Rank::Bool, Type::Bool),
    (Rank::I8, Type::I8),
    (Rank::I16, Type::I16),
    (Rank::Char, Type::Char),
    (Rank::I32, Type::I32),
    (Rank::Ptr, Type::Ptr),
    (Rank::I64, Type::I64),
    (Rank::F32, Type::F32),
    (Rank::F64, Type::F64),
];

impl Rank {
    fn of(ty: Type) -> Rank {
        RANKED.iter().find(|entry| entry.1 == ty).map_or(Rank::Open, |entry| entry.0)
    }

    /// The type, given the one that the context would like.
    pub fn or(self, wanted: Type) -> Type {
        match RANKED.iter().find(|entry| entry.0 == self) {
            Some(entry) => entry.1,
            None if self == Rank::Float && !wanted.is_float() => Type::F64,
            None => wanted,
        }
    }
}

/// Something that an expression's type comes from.
enum Source {
    Fixed(Rank),
    Node(usize),
}

/// A node is a variable or a function's result.
pub struct Types<'s> {
    pub routine_named: FxHashMap<&'s str, usize>,
    /// Each routine's result node. Its variables follow.
    first_node: Vec<usize>,
    ranks: Vec<Rank>,
}

impl<'s> Types<'s> {
    pub fn infer(program: &Program<'s>) -> Types<'s> {
        let routine_named =
            program.routines.iter().map(|routine| routine.name.text).zip(0..).collect();
        let (mut first_node, mut declared) = (Vec::new(), Vec::new());
        for routine in &program.routines {
            first_node.push(declared.len());
            declared.push(routine.result);
            let register_type = |name| is_float_register(name).then_some(Type::F64);
            declared.extend(
                routine
                    .variables
                    .iter()
                    .map(|variable| variable.declared.or(register_type(variable.name))),
            );
        }
        let ranks = declared.iter().map(|ty| Rank::of(ty.unwrap_or(Type::I64))).collect();
        let mut types = Types { routine_named, first_node, ranks };

        let mut readers = vec![Vec::new(); declared.len()];
        let mut work = Vec::new();
        types.flows(program, &mut |source, node| match source {
            Source::Fixed(rank) => work.push((node, rank)),
            Source::Node(from) => {
                readers[from].push(node);
                work.push((node, types.ranks[from]));
            }
        });
        while let Some((node, rank)) = work.pop() {
            if declared[node].is_none() && rank > types.ranks[node] {
                types.ranks[node] = rank;
                work.extend(readers[node].iter().map(|reader| (*reader, rank)));
            }
        }
        types.ranks.iter_mut().for_each(|rank| *rank = Rank::of(rank.or(Type::F64)));
        types
    }

    pub fn variable(&self, routine: usize, var: Var) -> Type {
        self.ranks[self.node(routine, var)].or(Type::I64)
    }

    /// If it returns anything.
    pub fn result(&self, routine: usize) -> Type {
        self.ranks[self.first_node[routine]].or(Type::I64)
    }

    pub fn rank(&self, routine: usize, expr: &Expr) -> Rank {
        let mut rank = Rank::Open;
        self.sources(routine, expr, &mut |source| {
            rank = rank.max(match source {
                Source::Fixed(rank) => rank,
                Source::Node(node) => self.ranks[node],
            });
        });
        rank
    }

    pub fn callee(&self, call: &Call) -> Option<usize> {
        let ExprKind::Symbol(name) = *call.callee.kind else { return None };
        self.routine_named.get(name).copied()
    }

    fn node(&self, routine: usize, var: Var) -> usize {
        self.first_node[routine] + 1 + var.index()
    }

    fn sources(&self, routine: usize, expr: &Expr, found: &mut dyn FnMut(Source)) {
        match &*expr.kind {
            ExprKind::Number(Number::Float(_)) => found(Source::Fixed(Rank::Float)),
            ExprKind::Constant(_, ty) | ExprKind::Cast(_, ty, _) => {
                found(Source::Fixed(Rank::of(*ty)))
            }
            ExprKind::Variable(var) => found(Source::Node(self.node(routine, *var))),
            ExprKind::Unary(_, a) => self.sources(routine, a, found),
            ExprKind::Binary(_, a, b) | ExprKind::Select(_, a, b) => {
                self.sources(routine, a, found);
                self.sources(routine, b, found);
            }
            ExprKind::Call(call) if let Some(callee) = self.callee(call) => {
                found(Source::Node(self.first_node[callee]))
            }
            ExprKind::Number(_) | ExprKind::Undef => {}
            _ => found(Source::Fixed(Rank::I64)),
        }
    }

    /// Reports each source with the node that it flows into.
    fn flows(&self, program: &Program, found: &mut dyn FnMut(Source, usize)) {
        for (index, routine) in program.routines.iter().enumerate() {
            let mut flow =
                |expr: &Expr, node| self.sources(index, expr, &mut |source| found(source, node));
            for (statement, _) in &routine.body {
                let mut exprs = statement.expressions();
                let mut calls = Vec::new();
                match statement {
                    Statement::Assign(var, _) | Statement::Phi(var, _) => {
                        exprs.iter().for_each(|expr| flow(expr, self.node(index, *var)))
                    }
                    Statement::Return { value: Some(value), .. } => {
                        flow(value, self.first_node[index])
                    }
                    Statement::Call(call) => calls.push(call),
                    _ => {}
                }
                while let Some(expr) = exprs.pop() {
                    exprs.extend(expr.kind.children());
                    if let ExprKind::Call(call) = &*expr.kind {
                        calls.push(call);
                    }
                }
                for (call, callee) in
                    calls.iter().filter_map(|call| Some((call, self.callee(call)?)))
                {
                    for (arg, param) in call.args.iter().zip(&program.routines[callee].params) {
                        flow(arg, self.node(callee, *param));
                    }
                }
            }
        }
    }
}
