//! Gives every variable, function result and place in memory a type.
//!
//! One that is not declared is a 64-bit integer, unless a float flows into it: by assignment, as an
//! argument, as a result or through memory. Floats spread along those edges until nothing changes.

mod contents;
mod flows;
mod pointers;
mod regions;

use regscope_ir::{Diagnostic, Type, Var};

use super::ast::{Call, Expr, ExprKind, Place, Program};
use super::library::Library;
use super::registers::is_float_register;
use crate::Result;
use crate::cursor::Number;
use contents::Contents;
use flows::Nodes;
use regions::Regions;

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

pub struct Types<'s> {
    nodes: Nodes<'s>,
    /// By node. The cells of memory follow the variables and results.
    ranks: Vec<Rank>,
    declared: Vec<Option<Type>>,
    contents: Contents,
}

impl<'s> Types<'s> {
    pub fn infer(program: &Program<'s>) -> Result<Types<'s>> {
        let nodes = Nodes::number(program);
        let flows = nodes.flows(program);
        let regions = Regions::find(program, &nodes, &flows);
        let mut declared = Vec::new();
        for routine in &program.routines {
            let register_type = |name| is_float_register(name).then_some(Type::F64);
            declared.push(routine.result);
            declared
                .extend(routine.variables.iter().map(|it| it.declared.or(register_type(it.name))));
        }
        declared.resize(nodes.count() + regions.cell_count(), None);
        let ranks = declared.iter().map(|ty| Rank::of(ty.unwrap_or(Type::I64))).collect();
        let contents = Contents::new(&regions);
        let mut types = Types { nodes, ranks, declared, contents };

        let mut readers = vec![Vec::new(); types.ranks.len()];
        let mut work: Vec<_> =
            regions.known_floats().map(|(node, ty)| (node, Rank::of(ty))).collect();
        for flow in flows.iter().copied().chain(regions.flows()) {
            types.sources(flow.routine, flow.value, &mut |source| {
                if let Source::Node(from) = source {
                    readers[from].push(flow.to);
                }
                work.push((flow.to, types.rank_of(&source)));
            });
        }
        while let Some((node, rank)) = work.pop() {
            if types.declared[node].is_none() && rank > types.ranks[node] {
                types.ranks[node] = rank;
                work.extend(readers[node].iter().map(|reader| (*reader, rank)));
            }
        }
        let variables = &mut types.ranks[..types.nodes.count()];
        variables.iter_mut().for_each(|rank| *rank = Rank::of(rank.or(Type::F64)));
        types.contents = Contents::settle(&regions, &types)?;
        Ok(types)
    }

    pub fn variable(&self, routine: usize, var: Var) -> Type {
        self.ranks[self.nodes.variable(routine, var)].or(Type::I64)
    }

    /// Whether its type comes from what flows into it.
    pub fn is_inferred(&self, routine: usize, var: Var) -> bool {
        self.declared[self.nodes.variable(routine, var)].is_none()
    }

    /// If it returns anything.
    pub fn result(&self, routine: usize) -> Type {
        self.ranks[self.nodes.result(routine)].or(Type::I64)
    }

    pub fn callee(&self, call: &Call) -> Option<usize> {
        self.nodes.callee(call)
    }

    pub fn defines(&self, function: &str) -> bool {
        self.nodes.routine_named.contains_key(function)
    }

    pub fn rank(&self, routine: usize, expr: &Expr) -> Rank {
        self.rank_by(routine, expr, |_| true)
    }

    /// Whether it is a float even if every inferred variable in it holds an integer.
    pub fn is_surely_float(&self, routine: usize, expr: &Expr) -> bool {
        let is_sure = |node: usize| {
            self.declared[node].is_some() || !self.nodes.variables(routine).contains(&node)
        };
        self.rank_by(routine, expr, is_sure) >= Rank::Float
    }

    /// The type that a store of `value` asks for. A literal or a loaded integer asks for none.
    pub fn stored(&self, routine: usize, value: &Expr) -> Option<Type> {
        let counts = |node: usize| node < self.nodes.count() || self.ranks[node] > Rank::Float;
        let rank = self.rank_by(routine, value, counts);
        (!matches!(rank, Rank::Open | Rank::Float)).then(|| rank.or(Type::I64))
    }

    /// The type at which `place` is loaded or stored, given the one that the access has by itself.
    pub fn accessed(&self, place: &Place, own: Type, is_written_out: bool) -> Type {
        self.contents.accessed(place, own, is_written_out)
    }

    /// Why the program is unclear, if its memory holds a byte at each address.
    pub fn overlap(&self) -> Option<&Diagnostic> {
        self.contents.overlap.as_ref()
    }

    fn rank_by(&self, routine: usize, expr: &Expr, counts: impl Fn(usize) -> bool) -> Rank {
        let mut rank = Rank::Open;
        self.sources(routine, expr, &mut |source| {
            if !matches!(source, Source::Node(node) if !counts(node)) {
                rank = rank.max(self.rank_of(&source));
            }
        });
        rank
    }

    fn rank_of(&self, source: &Source) -> Rank {
        match *source {
            Source::Fixed(rank) => rank,
            Source::Node(node) => self.ranks[node],
        }
    }

    fn sources(&self, routine: usize, expr: &Expr, found: &mut dyn FnMut(Source)) {
        match &*expr.kind {
            ExprKind::Number(Number::Float(_)) => found(Source::Fixed(Rank::Float)),
            ExprKind::Constant(_, ty) | ExprKind::Cast(_, ty, _) => {
                found(Source::Fixed(Rank::of(*ty)))
            }
            ExprKind::Variable(var) => found(Source::Node(self.nodes.variable(routine, *var))),
            ExprKind::Unary(_, a) | ExprKind::Kept(_, a) => self.sources(routine, a, found),
            ExprKind::Binary(_, a, b) | ExprKind::Select(_, a, b) => {
                self.sources(routine, a, found);
                self.sources(routine, b, found);
            }
            ExprKind::Load(place) if let Some(cell) = self.contents.cell(place) => {
                found(Source::Node(cell))
            }
            ExprKind::Call(call) => match (self.callee(call), call.library) {
                (Some(callee), _) => found(Source::Node(self.nodes.result(callee))),
                (_, Some(Library::Abs)) => self.sources(routine, &call.args[0], found),
                (_, Some(Library::Maths(ty))) => found(Source::Fixed(Rank::of(ty))),
                _ => found(Source::Fixed(Rank::I64)),
            },
            ExprKind::Number(_) | ExprKind::Undef | ExprKind::Read => {}
            _ => found(Source::Fixed(Rank::I64)),
        }
    }
}
