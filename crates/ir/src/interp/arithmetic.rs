//! The operations on plain values. Each ignores its inputs' upper bits and clears its result's.

use std::cmp::Ordering::{Equal, Greater, Less};

use crate::{BinaryOp, Cond, Conversion, Type, UnaryOp};

#[inline]
pub(super) fn unary(op: UnaryOp, ty: Type, a: u64) -> u64 {
    ty.unsigned(match op {
        UnaryOp::Neg if ty.is_float() => a ^ 1 << (ty.bits() - 1),
        UnaryOp::Neg => a.wrapping_neg(),
        UnaryOp::Not => !a,
    })
}

/// `None` for an integer division by zero.
#[inline(always)]
pub(super) fn binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> Option<u64> {
    if ty.is_float() {
        return Some(float_binary(op, ty, ty.float(a), ty.float(b)));
    }
    let count = || b & if ty.bytes() == 8 { 63 } else { 31 };
    Some(ty.unsigned(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div | BinaryOp::Rem if ty.unsigned(b) == 0 => return None,
        BinaryOp::Div => ty.signed(a).wrapping_div(ty.signed(b)) as u64,
        BinaryOp::Rem => ty.signed(a).wrapping_rem(ty.signed(b)) as u64,
        BinaryOp::UDiv => ty.unsigned(a).checked_div(ty.unsigned(b))?,
        BinaryOp::URem => ty.unsigned(a).checked_rem(ty.unsigned(b))?,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count(),
        BinaryOp::Shr => (ty.signed(a) >> count()) as u64,
        BinaryOp::UShr => ty.unsigned(a) >> count(),
    }))
}

/// `F32` is computed in `f64`, which has enough extra precision that rounding twice is harmless.
#[inline]
fn float_binary(op: BinaryOp, ty: Type, a: f64, b: f64) -> u64 {
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        _ => a / b,
    };
    float_result(ty, result)
}

/// Hosts differ in the NaNs that they make, so every one becomes x86's default NaN.
#[inline]
pub(super) fn float_result(ty: Type, number: f64) -> u64 {
    match (number.is_nan(), ty) {
        (true, Type::F32) => 0xffc0_0000,
        (true, _) => 0xfff8 << 48,
        (false, _) => ty.float_bits(number),
    }
}

#[inline(always)]
pub(super) fn holds(cond: Cond, ty: Type, a: u64, b: u64) -> bool {
    use Cond::*;
    let is_u = matches!(cond, ULt | ULe | UGt | UGe);
    let order = if ty.is_float() {
        match ty.float(a).partial_cmp(&ty.float(b)) {
            Some(order) => order,
            None => return is_u || cond == Ne,
        }
    } else if is_u {
        ty.unsigned(a).cmp(&ty.unsigned(b))
    } else {
        ty.signed(a).cmp(&ty.signed(b))
    };
    match cond {
        Eq => order == Equal,
        Ne => order != Equal,
        Lt | ULt => order == Less,
        Le | ULe => order != Greater,
        Gt | UGt => order == Greater,
        Ge | UGe => order != Less,
    }
}

pub(super) fn character(number: u64) -> Result<u64, super::Fault> {
    let character = u32::try_from(number).ok().and_then(char::from_u32);
    character.map(u64::from).ok_or_else(|| format!("no character has the number {}", number as i64))
}

/// What [`Op::Convert`](crate::Op::Convert) gives; readers use it to convert constants.
pub fn convert(kind: Conversion, from: Type, to: Type, a: u64) -> u64 {
    const TWO_TO_63: f64 = -(i64::MIN as f64);
    to.unsigned(match (kind, from.is_float(), to.is_float()) {
        (Conversion::ZeroExtend | Conversion::Bits, ..) => from.unsigned(a),
        (_, false, false) => from.signed(a) as u64,
        (_, false, true) if to == Type::F32 => (from.signed(a) as f32).to_bits().into(),
        (_, false, true) => (from.signed(a) as f64).to_bits(),
        (_, true, true) => float_result(to, from.float(a)),
        (_, true, false) if from.float(a).abs() < TWO_TO_63 => from.float(a) as i64 as u64,
        (_, true, false) => i64::MIN as u64,
    })
}
