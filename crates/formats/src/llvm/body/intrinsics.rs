//! LLVM's intrinsics, as plain instructions or calls to the C library. `bits` has the integer ones.

use regscope_ir::{Address, BinaryOp, Cond, Conversion, Op, Operand, Type};

use super::memory::pieces;
use super::{Body, Value};
use crate::llvm::scanner::Token;
use crate::llvm::types::{Scalar, Ty, container};
use crate::llvm::{Result, unsupported};

/// Copies and fills of up to this many bytes become loads and stores.
const LARGEST_INLINE: u64 = 32;

/// Each intrinsic, with its function for `double` and for `float`.
#[rustfmt::skip]
const MATH: [[&str; 3]; 19] = [
    ["sqrt", "sqrt", "sqrtf"], ["floor", "floor", "floorf"], ["ceil", "ceil", "ceilf"], ["trunc", "trunc", "truncf"],
    ["round", "round", "roundf"], ["rint", "rint", "rintf"], ["nearbyint", "nearbyint", "nearbyintf"], ["fma", "fma", "fmaf"],
    ["minnum", "fmin", "fminf"], ["maxnum", "fmax", "fmaxf"], ["pow", "pow", "powf"], ["exp", "exp", "expf"],
    ["exp2", "exp2", "exp2f"], ["log", "log", "logf"], ["log2", "log2", "log2f"], ["log10", "log10", "log10f"],
    ["sin", "sin", "sinf"], ["cos", "cos", "cosf"], ["tan", "tan", "tanf"],
];

/// Takes the name without `llvm.`.
pub(super) fn has_no_effect(name: &str) -> bool {
    const PREFIXES: [&str; 9] = [
        "lifetime.",
        "dbg.",
        "assume",
        "va_end",
        "experimental.noalias",
        "prefetch",
        "donothing",
        "invariant.",
        "fake.use",
    ];
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// `umul.with.overflow` from `llvm.umul.with.overflow.i64`.
fn stem(name: &str) -> &str {
    let mut stem = &name["llvm.".len()..];
    while let Some((head, suffix)) = stem.rsplit_once('.')
        && suffix.contains(|c: char| c.is_ascii_digit())
    {
        stem = head;
    }
    stem
}

impl<'s> Body<'_, 's> {
    pub(super) fn intrinsic(
        &mut self,
        name: Token,
        args: &[Value],
        result: Ty,
        dest: Option<Token<'s>>,
    ) -> Result<Option<Value>> {
        let stem = stem(name.text);
        let refusal = || unsupported(name.span, format_args!("`{}`", name.text));
        if result == Ty::Void {
            return if self.effect(stem, args)? { Ok(None) } else { refusal() };
        }
        if let (Some(operation), &[(a, ty), (b, _)], Some(dest)) =
            (stem.strip_suffix(".with.overflow"), args, dest)
        {
            let Some(results) = self.checked(operation, ty, a, b) else { return refusal() };
            for (index, (value, ty)) in (0..).zip(results.into_iter().zip([ty.ty, Type::Bool])) {
                let member = self.pair_member(dest.text, index, ty);
                self.builder.emit(Some(member), Op::Copy(ty), vec![value]);
            }
            return Ok(None);
        }
        let result = Scalar::of(result, name.span)?;
        let value = match (stem, args) {
            ("expect" | "expect.with.probability" | "ssa.copy", [(value, _), ..]) => Some(*value),
            ("is.constant", _) => Some(Operand::Const(0)),
            ("objectsize", [_, (minimum, _), ..]) => {
                Some(Operand::Const(if *minimum == Operand::Const(0) { result.mask() } else { 0 }))
            }
            ("load.relative", &[(table @ Operand::Symbol(symbol, 0), _), offset])
                if self.reader.widened_tables.contains(&symbol) =>
            {
                let args = vec![table, self.sign_extend(offset, Type::I64)];
                Some(self.compute(
                    Op::Load(Type::Ptr, Address { scale: 2, offset: 0 }),
                    args,
                    Type::Ptr,
                ))
            }
            (_, [(_, ty), ..]) if ty.ty.is_float() => self.float_intrinsic(stem, ty.ty, args),
            (_, [(_, ty), ..]) => self.integer_intrinsic(stem, *ty, args, result),
            _ => None,
        };
        value.map_or_else(refusal, |value| Ok(Some((value, result))))
    }

    /// Gives false for an intrinsic that it does not know.
    fn effect(&mut self, stem: &str, args: &[Value]) -> Result<bool> {
        match (stem, args) {
            ("memcpy" | "memcpy.inline", &[(to, _), (from, _), size, _]) => {
                self.copy("memcpy", to, from, size)
            }
            ("memmove", &[(to, _), (from, _), size, _]) => self.copy("memmove", to, from, size),
            ("memset" | "memset.inline", &[(to, _), (byte, _), size, _]) => {
                self.fill(to, byte, size)
            }
            ("va_start" | "va_copy", _) if !self.reader.has_system_v_lists => {
                return unsupported(
                    self.builder.span,
                    "the `va_list` of a system other than x86-64 System V",
                );
            }
            ("va_start", &[(list, _)]) if self.builder.function.variadic => {
                self.builder.emit(None, Op::VaStart, vec![list])
            }
            ("va_copy", &[(to, _), (from, _)]) => {
                self.copy("memcpy", to, from, (Operand::Const(24), Scalar::whole(Type::I64)))
            }
            ("trap" | "debugtrap" | "ubsantrap", _) => self.call_library("abort", &[]),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn copy(&mut self, function: &'static str, to: Operand, from: Operand, (size, ty): Value) {
        if let Operand::Const(size @ ..=LARGEST_INLINE) = size {
            // Every load comes before any store, since the two may overlap.
            let load = |(offset, ty): (u32, Type)| {
                (offset, ty, self.load_bytes(from, offset, ty.bytes(), ty))
            };
            let loaded: Vec<_> = pieces(size as u32).map(load).collect();
            return loaded
                .into_iter()
                .for_each(|(offset, ty, value)| self.store_at(to, offset, ty, value));
        }
        let size = self.resize(ty.ty, Type::I64, size);
        self.call_library(function, &[(to, Type::Ptr), (from, Type::Ptr), (size, Type::I64)]);
    }

    fn fill(&mut self, to: Operand, byte: Operand, (size, ty): Value) {
        if let (Operand::Const(byte), Operand::Const(size @ ..=LARGEST_INLINE)) = (byte, size) {
            let word = u64::from_le_bytes([byte as u8; 8]);
            return pieces(size as u32).for_each(|(offset, ty)| {
                self.store_at(to, offset, ty, Operand::Const(ty.unsigned(word)))
            });
        }
        let (byte, size) =
            (self.resize(Type::I8, Type::I32, byte), self.resize(ty.ty, Type::I64, size));
        self.call_library("memset", &[(to, Type::Ptr), (byte, Type::I32), (size, Type::I64)]);
    }

    fn float_intrinsic(&mut self, stem: &str, ty: Type, args: &[Value]) -> Option<Operand> {
        let args: Vec<Operand> = args.iter().map(|arg| arg.0).collect();
        let (integer, sign) = (container(ty.bits()), 1 << (ty.bits() - 1));
        let mut masked = |x, mask| {
            let bits = self.convert(Conversion::Bits, ty, integer, x);
            self.with_constant(BinaryOp::And, integer, bits, mask)
        };
        let bits = match (stem, &args[..]) {
            ("fabs", &[x]) => masked(x, !sign),
            ("copysign", &[x, y]) => {
                let (size, sign) = (masked(x, !sign), masked(y, sign));
                self.binary(BinaryOp::Or, integer, size, sign)
            }
            ("fmuladd", &[a, b, c]) => {
                let product = self.binary(BinaryOp::Mul, ty, a, b);
                return Some(self.binary(BinaryOp::Add, ty, product, c));
            }
            ("is.fpclass", &[x, Operand::Const(classes)]) => {
                return Some(self.is_of_class(ty, x, classes));
            }
            _ => {
                let [_, double, single] = MATH.iter().find(|entry| entry[0] == stem)?;
                return Some(self.call_math(double, single, ty, &args));
            }
        };
        Some(self.convert(Conversion::Bits, integer, ty, bits))
    }

    /// Each class is a range of encodings; the NaNs are two, one for each sign.
    fn is_of_class(&mut self, ty: Type, x: Operand, classes: u64) -> Operand {
        let (integer, sign, infinity) =
            (container(ty.bits()), 1 << (ty.bits() - 1), ty.float_bits(f64::INFINITY));
        let least_normal = 1 << infinity.trailing_zeros();
        let quiet = infinity + least_normal / 2;
        // The first encoding of each positive range, and the bits that select it and its negative.
        let ranges = [
            (0, 6, 5),
            (1, 7, 4),
            (least_normal, 8, 3),
            (infinity, 9, 2),
            (infinity + 1, 0, 0),
            (quiet, 1, 1),
            (sign, 0, 0),
        ];
        let bits = self.convert(Conversion::Bits, ty, integer, x);
        let mut result = Operand::Const(0);
        for (&(first, positive, negative), &(end, ..)) in ranges.iter().zip(&ranges[1..]) {
            for (_, sign) in [(positive, 0), (negative, sign)]
                .into_iter()
                .filter(|class| classes >> class.0 & 1 == 1)
            {
                let distance = self.with_constant(BinaryOp::Sub, integer, bits, first + sign);
                let is_inside =
                    self.compare(Cond::ULt, integer, distance, Operand::Const(end - first));
                result = self.binary(BinaryOp::Or, Type::Bool, is_inside, result);
            }
        }
        result
    }
}
