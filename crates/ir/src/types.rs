//! The scalar types.

use std::fmt;

/// Every value is 64 bits, of which its type gives meaning to the low [`Type::bytes`].
///
/// The bits above those are unspecified: no operation reads them, so none has to clear them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// One byte that holds 0 or 1. Its only arithmetic is `And`, `Or` and `Xor`.
    Bool,
    I8,
    I16,
    I32,
    I64,
    /// An `I32` that prints as a Unicode character.
    Char,
    /// An `I64` that prints in hexadecimal. The two may stand for each other.
    Ptr,
    F32,
    F64,
}

impl Type {
    pub const ALL: [Type; 9] = {
        use Type::*;
        [Bool, I8, I16, I32, I64, Char, Ptr, F32, F64]
    };

    #[inline]
    pub fn bytes(self) -> u32 {
        match self {
            Type::Bool | Type::I8 => 1,
            Type::I16 => 2,
            Type::I32 | Type::Char | Type::F32 => 4,
            Type::I64 | Type::Ptr | Type::F64 => 8,
        }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// The meaningful bits of `value`, zero-extended.
    #[inline]
    pub fn unsigned(self, value: u64) -> u64 {
        value & (u64::MAX >> (64 - self.bits()))
    }

    /// The meaningful bits of `value`, sign-extended.
    #[inline]
    pub fn signed(self, value: u64) -> i64 {
        let spare = 64 - self.bits();
        (value << spare) as i64 >> spare
    }

    /// The encoding of `number`, if it fits this integer type as either signed or unsigned.
    pub fn integer_bits(self, number: i128) -> Option<u64> {
        let range = -(1 << (self.bits() - 1))..1 << self.bits();
        range.contains(&number).then(|| self.unsigned(number as u64))
    }

    /// The number that `value` encodes in this float type.
    #[inline]
    pub fn float(self, value: u64) -> f64 {
        if self == Type::F32 { f32::from_bits(value as u32).into() } else { f64::from_bits(value) }
    }

    /// The encoding of `number`, rounded to this float type.
    #[inline]
    pub fn float_bits(self, number: f64) -> u64 {
        if self == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
    }

    pub fn name(self) -> &'static str {
        ["bool", "i8", "i16", "i32", "i64", "char", "ptr", "f32", "f64"][self as usize]
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
