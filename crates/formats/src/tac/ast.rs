//! What every notation parses to. Variables are already numbered, in order of first appearance.

use regscope_ir::{BinaryOp, Cond, Conversion, Op, Span, Type, UnaryOp, Var};
use rustc_hash::FxHashMap;

use super::library::Library;
use crate::cursor::Number;

#[derive(Default)]
pub struct Program<'s> {
    pub routines: Vec<Routine<'s>>,
    pub data: Vec<DataItem<'s>>,
}

pub struct DataItem<'s> {
    pub name: Name<'s>,
    pub size: u32,
    pub values: Vec<Expr<'s>>,
}

#[derive(Clone, Copy, Default)]
pub struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

#[derive(Default)]
pub struct Routine<'s> {
    pub name: Name<'s>,
    pub fragment: bool,
    /// Its header is only `name(a, b)`, which looks like a call.
    pub has_bare_header: bool,
    pub variadic: bool,
    pub params: Vec<Var>,
    pub result: Option<Type>,
    /// At every exit. A `return` may add its own.
    pub live_out: Vec<Var>,
    /// Whether any note says what is live out, even if that is nothing.
    pub says_live_out: bool,
    /// The number that the line after its last would have, if its lines are numbered.
    pub line_after_last: Option<u64>,
    pub variables: Vec<Variable<'s>>,
    pub variable_ids: FxHashMap<&'s str, Var>,
    pub body: Vec<(Statement<'s>, Span)>,
    pub span: Span,
}

pub struct Variable<'s> {
    pub name: &'s str,
    pub declared: Option<Type>,
    /// Written in backticks, so never a physical register.
    pub quoted: bool,
    /// The index in the body of its latest assignment.
    pub assigned_at: Option<usize>,
}

pub enum Statement<'s> {
    Label(&'s str),
    /// A label that begins a block only if something names it.
    LineNumber(&'s str),
    Assign(Var, Expr<'s>),
    Store(Place<'s>, Expr<'s>),
    Phi(Var, Vec<(Option<Name<'s>>, Expr<'s>)>),
    /// Where a `param` stands. It has its value if that must be kept until the call.
    Param(Option<Expr<'s>>),
    Call(Call<'s>),
    Print(Vec<Expr<'s>>),
    /// An operation with no result and at most one argument.
    Effect(Op, Option<Expr<'s>>),
    /// With several targets, a branch that has no condition.
    Goto(Vec<Name<'s>>),
    If {
        test: Test<'s>,
        then: Name<'s>,
        otherwise: Option<Name<'s>>,
    },
    Switch {
        value: Expr<'s>,
        cases: Vec<(i128, Name<'s>)>,
        otherwise: Name<'s>,
    },
    Return {
        value: Option<Expr<'s>>,
        live_out: Vec<Var>,
    },
    /// Begins the body of a structured `if` or `while`.
    Open {
        test: Test<'s>,
        repeats: bool,
    },
    Else,
    Close,
}

/// `None` where a branch is drawn with no condition.
pub type Test<'s> = Option<Expr<'s>>;

#[derive(Clone)]
pub struct Expr<'s> {
    pub kind: Box<ExprKind<'s>>,
    pub span: Span,
    /// The height of the tree, which is limited so that passes over it may recurse.
    pub depth: usize,
}

#[derive(Clone)]
pub enum ExprKind<'s> {
    Number(Number),
    Constant(u64, Type),
    Undef,
    Read,
    /// The value that the `param` at this index in the body has kept.
    Kept(usize, Expr<'s>),
    Variable(Var),
    Symbol(&'s str),
    Unary(UnaryOp, Expr<'s>),
    Not(Expr<'s>),
    Binary(BinaryOp, Expr<'s>, Expr<'s>),
    Compare(Cond, Expr<'s>, Expr<'s>),
    /// `&&` or `||`, as `And` or `Or`.
    Logical(BinaryOp, Expr<'s>, Expr<'s>),
    Select(Expr<'s>, Expr<'s>, Expr<'s>),
    Cast(Conversion, Type, Expr<'s>),
    Load(Place<'s>),
    AddressOf(Place<'s>),
    Call(Call<'s>),
    Alloc(Expr<'s>, u32),
    Alloca {
        size: u32,
        align: u32,
    },
}

/// `mem[base]`, or `base[index]`.
#[derive(Clone)]
pub struct Place<'s> {
    pub base: Expr<'s>,
    pub index: Option<Expr<'s>>,
}

#[derive(Clone)]
pub struct Call<'s> {
    pub callee: Expr<'s>,
    /// Written without the word `call`.
    pub is_bare: bool,
    pub args: Vec<Expr<'s>>,
    pub variadic_from: Option<usize>,
    /// What it takes and gives, if it is the C library's and its result is used.
    pub library: Option<Library>,
}

impl<'s> DataItem<'s> {
    /// Each value with its type, which is eight bytes wide unless a cast says otherwise.
    pub fn typed_values(&self) -> impl Iterator<Item = (Type, &Expr<'s>)> {
        self.values.iter().map(|value| match &*value.kind {
            ExprKind::Cast(Conversion::Value, ty, inner) => (*ty, inner),
            ExprKind::Number(Number::Float(_)) => (Type::F64, value),
            _ => (Type::I64, value),
        })
    }
}

impl<'s> Routine<'s> {
    /// Whether `var` would be free to stand for data of the same name.
    pub fn only_reads(&self, var: Var) -> bool {
        self.variables[var.index()].assigned_at.is_none() && !self.params.contains(&var)
    }

    /// The statements that do something, each with its index in the body.
    pub fn code(&self) -> impl DoubleEndedIterator<Item = (usize, &(Statement<'s>, Span))> {
        use Statement::*;
        let statements = self.body.iter().enumerate();
        statements.filter(|(_, it)| !matches!(it.0, Label(_) | LineNumber(_) | Else | Close))
    }
}

impl<'s> Expr<'s> {
    pub fn new(kind: ExprKind<'s>, span: Span) -> Expr<'s> {
        let depth = 1 + kind.children().iter().map(|child| child.depth).max().unwrap_or(0);
        Expr { kind: Box::new(kind), span, depth }
    }

    pub fn integer(&self) -> Option<i128> {
        if let ExprKind::Number(Number::Integer(n)) = *self.kind { Some(n) } else { None }
    }

    pub fn variable(&self) -> Option<Var> {
        if let ExprKind::Variable(var) = *self.kind { Some(var) } else { None }
    }

    /// Whether it is an operator between two operands, with no brackets round it.
    pub fn is_bare_infix(&self) -> bool {
        use ExprKind::*;
        matches!(&*self.kind, Binary(_, a, _) | Compare(_, a, _) if a.span.start == self.span.start)
    }

    /// Whether its value is always 0 or 1.
    pub fn is_condition(&self) -> bool {
        matches!(*self.kind, ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Not(_))
    }

    /// Whether it may be evaluated even when its value is not wanted.
    pub fn is_harmless(&self) -> bool {
        use BinaryOp::{Div, Rem, UDiv, URem};
        let acts = matches!(
            *self.kind,
            ExprKind::Load(_)
                | ExprKind::Call(_)
                | ExprKind::Alloc(..)
                | ExprKind::Binary(Div | Rem | UDiv | URem, ..)
        );
        !acts && self.kind.children().iter().all(|child| child.is_harmless())
    }
}

pub fn with_parts<'e, 's>(mut pending: Vec<&'e Expr<'s>>) -> impl Iterator<Item = &'e Expr<'s>> {
    std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.kind.children())))
}

impl<'s> ExprKind<'s> {
    pub fn children(&self) -> Vec<&Expr<'s>> {
        use ExprKind::*;
        match self {
            Number(_) | Constant(..) | Undef | Variable(_) | Symbol(_) => Vec::new(),
            Read | Kept(..) | Alloca { .. } => Vec::new(),
            Unary(_, a) | Not(a) | Cast(_, _, a) | Alloc(a, _) => vec![a],
            Binary(_, a, b) | Compare(_, a, b) | Logical(_, a, b) => vec![a, b],
            Select(a, b, c) => vec![a, b, c],
            Load(place) | AddressOf(place) => place.parts().collect(),
            Call(call) => call.parts().collect(),
        }
    }
}

impl<'s> Place<'s> {
    pub fn at(base: Expr<'s>) -> Place<'s> {
        Place { base, index: None }
    }

    fn parts(&self) -> impl Iterator<Item = &Expr<'s>> {
        [&self.base].into_iter().chain(&self.index)
    }
}

impl<'s> Call<'s> {
    fn parts(&self) -> impl Iterator<Item = &Expr<'s>> {
        [&self.callee].into_iter().chain(&self.args)
    }
}

impl<'s> Statement<'s> {
    /// Its outermost expressions.
    pub fn expressions(&self) -> Vec<&Expr<'s>> {
        use Statement::*;
        match self {
            Label(_) | LineNumber(_) | Goto(_) | Else | Close => Vec::new(),
            Assign(_, value) | Switch { value, .. } => vec![value],
            Store(place, value) => place.parts().chain([value]).collect(),
            Phi(_, inputs) => inputs.iter().map(|input| &input.1).collect(),
            Call(call) => call.parts().collect(),
            Print(values) => values.iter().collect(),
            Effect(_, value)
            | Param(value)
            | Return { value, .. }
            | If { test: value, .. }
            | Open { test: value, .. } => value.iter().collect(),
        }
    }

    /// Its expressions at every depth, each before its parts.
    pub fn all_expressions(&self) -> impl Iterator<Item = &Expr<'s>> {
        with_parts(self.expressions())
    }

    pub fn is_return(&self) -> bool {
        matches!(self, Statement::Return { .. })
    }

    /// The labels that it names.
    pub fn targets(&self) -> Vec<Name<'s>> {
        match self {
            Statement::Goto(targets) => targets.clone(),
            Statement::If { then, otherwise, .. } => {
                [*then].into_iter().chain(*otherwise).collect()
            }
            Statement::Switch { cases, otherwise, .. } => {
                [*otherwise].into_iter().chain(cases.iter().map(|case| case.1)).collect()
            }
            Statement::Phi(_, inputs) => inputs.iter().filter_map(|input| input.0).collect(),
            _ => Vec::new(),
        }
    }
}
