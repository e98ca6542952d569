//! Fits an address into one instruction's base, scaled index and offset, as far as it goes.

use regscope_ir::{Address, BinaryOp, Operand, Type};

use super::Lowering;
use crate::Result;
use crate::tac::ast::{Expr, ExprKind, Place};

impl<'s> Lowering<'_, 's> {
    /// The address of a `ty` at `place`. An array's elements are the size of `ty`.
    pub(super) fn address(
        &mut self,
        place: &Place<'s>,
        ty: Type,
    ) -> Result<(Address, Vec<Operand>)> {
        let (base, index, offset) = match &place.index {
            Some(index) => match small(index).and_then(|n| n.checked_mul(ty.bytes() as i32)) {
                Some(offset) => (&place.base, None, offset),
                None => (&place.base, Some((index, ty.bytes() as u8)), 0),
            },
            None => {
                let (sum, offset) = split_offset(&place.base);
                match &*sum.kind {
                    ExprKind::Binary(BinaryOp::Add, a, b) if scaled(a).1 > 1 => {
                        (b, Some(scaled(a)), offset)
                    }
                    ExprKind::Binary(BinaryOp::Add, a, b) => (a, Some(scaled(b)), offset),
                    _ => (sum, None, offset),
                }
            }
        };
        let mut args = vec![self.integer_as(base, Type::Ptr)?];
        args.extend(index.map(|(index, _)| self.integer_as(index, Type::I64)).transpose()?);
        Ok((Address { scale: index.map_or(0, |index| index.1), offset }, args))
    }
}

fn small(expr: &Expr) -> Option<i32> {
    i32::try_from(expr.integer()?).ok().filter(|n| *n != i32::MIN)
}

pub(super) fn split_offset<'e, 's>(expr: &'e Expr<'s>) -> (&'e Expr<'s>, i32) {
    match &*expr.kind {
        ExprKind::Binary(BinaryOp::Add, rest, n) if let Some(n) = small(n) => (rest, n),
        ExprKind::Binary(BinaryOp::Add, n, rest) if let Some(n) = small(n) => (rest, n),
        ExprKind::Binary(BinaryOp::Sub, rest, n) if let Some(n) = small(n) => (rest, -n),
        _ => (expr, 0),
    }
}

fn scaled<'e, 's>(expr: &'e Expr<'s>) -> (&'e Expr<'s>, u8) {
    let scale = |n: &Expr| small(n).filter(|n| matches!(n, 1 | 2 | 4 | 8)).map(|n| n as u8);
    match &*expr.kind {
        ExprKind::Binary(BinaryOp::Mul, index, n) if let Some(n) = scale(n) => (index, n),
        ExprKind::Binary(BinaryOp::Mul, n, index) if let Some(n) = scale(n) => (index, n),
        _ => (expr, 1),
    }
}
