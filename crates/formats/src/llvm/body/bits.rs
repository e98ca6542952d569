//! The integer intrinsics, each as a few plain instructions with no branch.

use regscope_ir::BinaryOp::{Add, And, Div, Mul, Or, Shl, Shr, Sub, UDiv, URem, UShr, Xor};
use regscope_ir::{Cond, Operand, Type};

use super::{Body, Value};
use crate::llvm::types::Scalar;

const ZERO: Operand = Operand::Const(0);

/// Alternating runs of `width` ones and zeros, the ones lowest.
fn stripes(width: u32) -> u64 {
    u64::MAX / ((1 << width) + 1)
}

impl Body<'_, '_> {
    pub(super) fn integer_intrinsic(
        &mut self,
        stem: &str,
        ty: Scalar,
        args: &[Value],
        result: Scalar,
    ) -> Option<Operand> {
        let args: Vec<Operand> = args.iter().map(|arg| arg.0).collect();
        let mut pick = |cond, a, b| {
            let test = self.compare_values(cond, ty, a, b);
            self.select(test, ty.ty, a, b)
        };
        Some(match (stem, &args[..]) {
            ("smin", &[a, b]) => pick(Cond::Lt, a, b),
            ("smax", &[a, b]) => pick(Cond::Gt, a, b),
            ("umin", &[a, b]) => pick(Cond::ULt, a, b),
            ("umax", &[a, b]) => pick(Cond::UGt, a, b),
            ("abs", &[a, _]) => {
                let (negated, is_negative) =
                    (self.operator(Sub, ty, ZERO, a), self.compare_values(Cond::Lt, ty, a, ZERO));
                self.select(is_negative, ty.ty, negated, a)
            }
            ("scmp" | "ucmp", &[a, b]) => {
                let conds =
                    if stem == "scmp" { [Cond::Gt, Cond::Lt] } else { [Cond::UGt, Cond::ULt] };
                let [above, below] = conds.map(|cond| {
                    let holds = self.compare_values(cond, ty, a, b);
                    self.resize(Type::Bool, result.ty, holds)
                });
                self.operator(Sub, result, above, below)
            }

            _ if ty.bits == 1 => return None,
            ("ctpop", &[a]) => self.count_ones(ty.ty, a),
            ("ctlz", &[a, _]) => self.count_leading_zeros(ty, a),
            ("cttz", &[a, _]) => {
                let (below, inverse) =
                    (self.operator(Sub, ty, a, Operand::Const(1)), self.not(ty, a));
                let trailing = self.binary(And, ty.ty, below, inverse);
                self.count_ones(ty.ty, trailing)
            }
            ("bswap" | "bitreverse", &[a]) => {
                let reversed = self.reverse(ty.ty, a, if stem == "bswap" { 8 } else { 1 });
                if !ty.is_odd() {
                    return Some(reversed);
                }
                self.with_constant(UShr, ty.ty, reversed, (ty.ty.bits() - ty.bits).into())
            }
            ("fshl" | "fshr", &[high, low, count]) => {
                self.funnel_shift(ty, [high, low], count, stem == "fshl")
            }
            (_, &[a, b]) => return self.saturating(stem.strip_suffix(".sat")?, ty, a, b),
            _ => return None,
        })
    }

    fn not(&mut self, ty: Scalar, a: Operand) -> Operand {
        self.with_constant(Xor, ty.ty, a, ty.mask())
    }

    /// Adds neighbouring fields in parallel, doubling their width each time.
    fn count_ones(&mut self, ty: Type, mut a: Operand) -> Operand {
        for width in [1, 2, 4] {
            let (low, high) = self.split_stripes(ty, a, width);
            a = self.binary(Add, ty, low, high);
        }
        let total = self.with_constant(Mul, ty, a, u64::MAX / 255);
        self.with_constant(UShr, ty, total, (ty.bits() - 8).into())
    }

    /// The even fields of `width` bits, and the odd ones moved down onto them.
    fn split_stripes(&mut self, ty: Type, a: Operand, width: u32) -> (Operand, Operand) {
        let lowered = self.with_constant(UShr, ty, a, width.into());
        (
            self.with_constant(And, ty, a, stripes(width)),
            self.with_constant(And, ty, lowered, stripes(width)),
        )
    }

    fn count_leading_zeros(&mut self, ty: Scalar, mut a: Operand) -> Operand {
        for step in 0..ty.ty.bits().ilog2() {
            let lowered = self.with_constant(UShr, ty.ty, a, 1 << step);
            a = self.binary(Or, ty.ty, a, lowered);
        }
        let leading = self.not(ty, a);
        self.count_ones(ty.ty, leading)
    }

    /// Reverses the order of the fields of `unit` bits.
    fn reverse(&mut self, ty: Type, mut a: Operand, unit: u32) -> Operand {
        for width in (unit.ilog2()..ty.bits().ilog2()).map(|step| 1 << step) {
            let (low, high) = self.split_stripes(ty, a, width);
            let raised = self.with_constant(Shl, ty, low, width.into());
            a = self.binary(Or, ty, raised, high);
        }
        a
    }

    fn funnel_shift(
        &mut self,
        scalar: Scalar,
        [high, low]: [Operand; 2],
        count: Operand,
        leftwards: bool,
    ) -> Operand {
        let (kept, fed, forward, back) =
            if leftwards { (high, low, Shl, UShr) } else { (low, high, UShr, Shl) };
        let (ty, bits) = (scalar.ty, u64::from(scalar.bits));
        let (kept, fed) = match count {
            Operand::Const(count) if count % bits == 0 => return kept,
            Operand::Const(count) => (
                self.with_constant(forward, ty, kept, count % bits),
                self.with_constant(back, ty, fed, bits - count % bits),
            ),
            _ => {
                let (modulo, by) = if scalar.is_odd() { (URem, bits) } else { (And, bits - 1) };
                let count = self.with_constant(modulo, ty, count, by);
                // In two steps, because a count of zero must shift `fed` out altogether.
                let rest = self.binary(Sub, ty, Operand::Const(bits - 1), count);
                let nudged = self.with_constant(back, ty, fed, 1);
                (self.binary(forward, ty, kept, count), self.binary(back, ty, nudged, rest))
            }
        };
        let joined = self.binary(Or, ty, kept, fed);
        self.normalise(joined, scalar)
    }

    fn saturating(
        &mut self,
        operation: &str,
        ty: Scalar,
        a: Operand,
        b: Operand,
    ) -> Option<Operand> {
        let [result, overflowed] = self.checked(operation, ty, a, b)?;
        let limit = match operation {
            "uadd" => Operand::Const(ty.mask()),
            "usub" => ZERO,
            _ => {
                let sign = self.with_constant(Shr, ty.ty, a, (ty.bits - 1).into());
                self.with_constant(Xor, ty.ty, sign, ty.mask() >> 1)
            }
        };
        Some(self.select(overflowed, ty.ty, limit, result))
    }

    /// The wrapped result of `uadd`, `smul` and so on, and whether it overflowed.
    pub(super) fn checked(
        &mut self,
        operation: &str,
        ty: Scalar,
        a: Operand,
        b: Operand,
    ) -> Option<[Operand; 2]> {
        let ty = Some(ty.ty).filter(|container| !ty.is_odd() && !container.is_float())?;
        let op = [("add", Add), ("sub", Sub), ("mul", Mul)]
            .into_iter()
            .find(|entry| operation.ends_with(entry.0))?
            .1;
        let result = self.binary(op, ty, a, b);
        let overflowed = match (op, operation.starts_with('s')) {
            (Add, false) => self.compare(Cond::ULt, ty, result, a),
            (Sub, false) => self.compare(Cond::ULt, ty, a, b),
            (Add | Sub, true) => {
                let should_fall =
                    self.compare(if op == Add { Cond::Lt } else { Cond::Gt }, ty, b, ZERO);
                let fell = self.compare(Cond::Lt, ty, result, a);
                self.binary(Xor, Type::Bool, should_fall, fell)
            }
            (_, is_signed) => self.product_overflowed(ty, [a, b, result], is_signed),
        };
        Some([result, overflowed])
    }

    /// Divides back, but never by 0, nor by -1, which traps on `MIN`. That misses only `-1 * MIN`,
    /// whose product is negative although both factors are.
    fn product_overflowed(
        &mut self,
        ty: Type,
        [a, b, product]: [Operand; 3],
        is_signed: bool,
    ) -> Operand {
        let divides = if is_signed {
            let successor = self.with_constant(Add, ty, a, 1);
            self.compare(Cond::UGt, ty, successor, Operand::Const(1))
        } else {
            self.compare(Cond::Ne, ty, a, ZERO)
        };
        let divisor = self.select(divides, ty, a, Operand::Const(1));
        let quotient = self.binary(if is_signed { Div } else { UDiv }, ty, product, divisor);
        let differs = self.compare(Cond::Ne, ty, quotient, b);
        let overflowed = self.binary(And, Type::Bool, divides, differs);
        if !is_signed {
            return overflowed;
        }
        let factors = self.binary(And, ty, a, b);
        let all = self.binary(And, ty, factors, product);
        let all_negative = self.compare(Cond::Lt, ty, all, ZERO);
        self.binary(Or, Type::Bool, overflowed, all_negative)
    }
}
