//! Takes an address apart: the node that it starts from, a constant offset, and the stride of the
//! part that varies.

use regscope_ir::BinaryOp;
use rustc_hash::FxHashMap;

use super::flows::{Flow, Nodes};
use crate::tac::ast::{Expr, ExprKind, Place, Program};

/// An offset of which nothing is known is taken to be a whole number of words.
pub const WORD: u64 = 8;
/// A counter's multiple is settled once its loop has been gone round, with one more for nesting.
const PASSES: usize = 3;

#[derive(Clone, Copy)]
pub struct Pointer {
    /// `None` for new memory, and for what an unknown function gives.
    pub root: Option<usize>,
    pub offset: i64,
    /// What varies is a multiple of this. It is 0 if nothing does.
    pub stride: u64,
}

pub struct Pointers<'p, 's> {
    program: &'p Program<'s>,
    nodes: &'p Nodes<'s>,
    data_named: FxHashMap<&'s str, usize>,
    /// By node: what all its values are multiples of, if they are made of numbers in the text.
    multiples: Vec<Option<u64>>,
    /// By node: whether it is given a product such as `4 * i`.
    is_scaled: Vec<bool>,
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl<'p, 's> Pointers<'p, 's> {
    pub fn new(program: &'p Program<'s>, nodes: &'p Nodes<'s>, flows: &[Flow]) -> Self {
        let data_named = program.data.iter().map(|item| item.name.text).zip(0..).collect();
        let mut multiples = vec![None; nodes.count()];
        let mut is_scaled = vec![false; nodes.count()];
        for flow in flows {
            multiples[flow.to] = Some(0);
            is_scaled[flow.to] |= is_product(flow.value);
        }
        let mut pointers = Pointers { program, nodes, data_named, multiples, is_scaled };
        for flow in (0..PASSES).flat_map(|_| flows) {
            let both = pointers.multiples[flow.to].zip(pointers.multiple(flow.routine, flow.value));
            pointers.multiples[flow.to] = both.map(|(a, b)| gcd(a, b));
        }
        pointers
    }

    /// The root of an address that is a number.
    pub fn absolute(&self) -> usize {
        self.nodes.count()
    }

    /// The root of an address that was loaded from memory.
    pub fn loaded(&self) -> usize {
        self.absolute() + 1
    }

    /// The root of a data item's address. One past the last item gives the count of roots.
    pub fn data(&self, index: usize) -> usize {
        self.loaded() + 1 + index
    }

    pub fn of(&self, routine: usize, expr: &Expr) -> Pointer {
        let from = |root| Pointer { root, offset: 0, stride: 0 };
        let data = |name: &str| self.data_named.get(name).map(|index| self.data(*index));
        let is_number = |expr| self.multiple(routine, expr).is_some();
        match &*expr.kind {
            ExprKind::Variable(var) => {
                let own = &self.program.routines[routine];
                let data = data(own.variables[var.index()].name).filter(|_| own.only_reads(*var));
                from(data.or(Some(self.nodes.variable(routine, *var))))
            }
            ExprKind::Symbol(name) => from(data(name)),
            ExprKind::Binary(BinaryOp::Add, a, b) if is_offset(a) && !is_number(b) => {
                self.moved(self.of(routine, b), routine, a, 1)
            }
            ExprKind::Binary(BinaryOp::Add, a, b) => self.moved(self.of(routine, a), routine, b, 1),
            ExprKind::Binary(BinaryOp::Sub, a, b) => {
                self.moved(self.of(routine, a), routine, b, -1)
            }
            _ if is_offset(expr) => self.moved(from(Some(self.absolute())), routine, expr, 1),
            ExprKind::AddressOf(place) => self.of_place(routine, place, WORD),
            ExprKind::Cast(_, _, a) | ExprKind::Kept(_, a) | ExprKind::Select(_, a, _) => {
                self.of(routine, a)
            }
            ExprKind::Load(_) => from(Some(self.loaded())),
            ExprKind::Call(call) => from(self.nodes.callee(call).map(|it| self.nodes.result(it))),
            _ => from(None),
        }
    }

    pub fn of_place(&self, routine: usize, place: &Place, element_bytes: u64) -> Pointer {
        let base = self.of(routine, &place.base);
        match &place.index {
            Some(index) if index.integer().is_some() => {
                self.moved(base, routine, index, element_bytes as i64)
            }
            Some(_) => Pointer { stride: gcd(base.stride, element_bytes), ..base },
            None => base,
        }
    }

    /// Whether an index looks like the `t = 4 * i` of the Dragon book, whose `a[t]` counts bytes.
    pub fn may_count_bytes(&self, routine: usize, index: &Expr) -> bool {
        index.variable().is_some_and(|var| self.is_scaled[self.nodes.variable(routine, var)])
            && self.multiple(routine, index).is_some_and(|multiple| multiple % 4 == 0)
    }

    fn moved(&self, pointer: Pointer, routine: usize, by: &Expr, scale: i64) -> Pointer {
        match by.integer() {
            Some(n) => Pointer {
                offset: pointer.offset.wrapping_add((n as i64).wrapping_mul(scale)),
                ..pointer
            },
            None => Pointer {
                stride: gcd(pointer.stride, self.multiple(routine, by).unwrap_or(WORD)),
                ..pointer
            },
        }
    }

    fn multiple(&self, routine: usize, expr: &Expr) -> Option<u64> {
        let of = |expr| self.multiple(routine, expr);
        let literal = |expr: &Expr| u64::try_from(expr.integer()?.unsigned_abs()).ok();
        match &*expr.kind {
            ExprKind::Variable(var) => self.multiples[self.nodes.variable(routine, *var)],
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => Some(gcd(of(a)?, of(b)?)),
            ExprKind::Binary(BinaryOp::Mul, a, b) => match (of(a), of(b)) {
                (Some(a), Some(b)) => a.checked_mul(b),
                _ => literal(a).or(literal(b)),
            },
            ExprKind::Binary(BinaryOp::Shl, a, b) => {
                of(a).unwrap_or(1).checked_mul(1_u64.checked_shl(literal(b)?.try_into().ok()?)?)
            }
            _ => literal(expr),
        }
    }
}

/// A number or a scaled index, and so no pointer.
fn is_offset(expr: &Expr) -> bool {
    matches!(*expr.kind, ExprKind::Number(_)) || is_product(expr)
}

fn is_product(expr: &Expr) -> bool {
    matches!(*expr.kind, ExprKind::Binary(BinaryOp::Mul | BinaryOp::Shl, ..))
}
