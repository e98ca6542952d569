//! The operations and their exact meaning, on which the interpreter and native code must agree.
//!
//! An operation carries its own types, and reads only the low bytes of each argument that
//! [`Op::arg_type`] gives. Where languages leave a result undefined, it is what x86-64 gives.

use crate::Type;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    /// `[a]`. Keeps the type's bytes. The one operation that may read an unassigned variable, and
    /// then its result is unassigned too. Loading a constant or a symbol is a copy.
    Copy(Type),
    /// `[a]`
    Unary(UnaryOp, Type),
    /// `[a, b]`
    Binary(BinaryOp, Type),
    /// `[a, b]`. Gives 0 or 1 in all 64 bits, so the destination may have any integer type.
    Compare(Cond, Type),
    /// `[a]`
    Convert { kind: Conversion, from: Type, to: Type },
    /// `[c, a, b]`: `a` if the integer `c`, of type `test`, is not zero, or else `b`.
    Select { test: Type, ty: Type },
    /// `[base, index?]`: the address itself.
    Address(Address),
    /// `[base, index?]`. Little-endian, with any alignment. May be volatile, so it must happen once.
    Load(Type, Address),
    /// `[value, base, index?]`
    Store(Type, Address),
    /// `[]`: the address of this instruction's own area in the frame, the same each time it runs
    /// within one call. `align` is at most 16. A `volatile` area is never promoted to a variable.
    Alloca { size: u32, align: u32, volatile: bool },
    /// `[count]`: zeroed heap memory for `count` items, as from `calloc`. An error unless `count > 0`.
    Alloc { item_size: u32 },
    /// `[pointer]`
    Free,
    /// `[callee, arguments...]`. A direct call's callee is a symbol. The result may be dropped.
    Call(Box<Signature>),
    /// `[list]`: fills in the 24-byte System V `va_list` at that address.
    VaStart,
    /// `[values...]`, separated by spaces and followed by a newline, in Bril's formats.
    Print(Box<[Type]>),
    /// `[]`: prints the `I32` at this address of flat memory, using no register, as ILOC does.
    Output(u32),
    /// `[]`: a value from outside, as a textbook's `read(x)` gives. It is no call, and clobbers
    /// nothing. A run has no input to read, so it is an error to reach.
    Read,
    /// `[]`: a full memory barrier.
    Fence,
    /// `[]`
    Nop,
    /// `[]`: variable `n` becomes unassigned for each bit `n` of the mask. No reader produces it;
    /// it lets the interpreter run allocated code, where a call destroys registers.
    Clobber(u64),

    /// `[]`, with one successor.
    Jump,
    /// `[a, b]`: to the first successor if the condition holds, or else to the second.
    Branch(Cond, Type),
    /// `[]`: a branch drawn with no condition. Analyses see every successor; a run takes the last.
    Choose,
    /// `[a]`: to successor `n + 1` if `a` equals case `n`, or else to successor 0. The cases are
    /// distinct and zero-extended.
    Switch(Type, Box<[u64]>),
    /// `[result?, live_out...]`. The live-out variables are kept alive up to here, and not read.
    Return(Option<Type>),
    /// `[]`: an error to reach.
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// Wraps on integers, and flips the sign bit of floats.
    Neg,
    /// Flips every bit of an integer. A `Bool` is negated by `Xor` with 1.
    Not,
}

/// Integers wrap. Floats have `Add`, `Sub`, `Mul` and `Div`, as in IEEE 754; the sign and payload
/// of a NaN that they produce are unspecified.
///
/// Integer division by zero is an error. `MIN / -1` is `MIN` and `MIN % -1` is 0, as Bril requires.
/// A shift count is taken modulo 64 for 64-bit types, and modulo 32 for all narrower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// Signed, truncating.
    Div,
    /// Signed, with the sign of the dividend.
    Rem,
    UDiv,
    URem,
    And,
    Or,
    Xor,
    Shl,
    /// Shifts in copies of the sign bit.
    Shr,
    /// Shifts in zeros.
    UShr,
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor)
    }

    /// Whether it is an error for some inputs.
    pub fn can_fail(self, ty: Type) -> bool {
        use BinaryOp::*;
        matches!(self, Div | Rem | UDiv | URem) && !ty.is_float()
    }

    /// Roughly how many cycles it takes.
    pub fn latency(self, ty: Type) -> u8 {
        match self {
            Self::Div | Self::Rem | Self::UDiv | Self::URem => 14,
            _ if self == Self::Mul || ty.is_float() => 3,
            _ => 1,
        }
    }
}

/// On integers `U` means unsigned. On floats it means "or unordered": if either side is NaN, `Ne`
/// and the `U` conditions hold, and the others do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cond {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    ULt,
    ULe,
    UGt,
    UGe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// Between any two types, taking integers as signed: sign-extends, truncates or rounds to
    /// nearest. A float becomes an integer by truncating to `I64` (`i64::MIN` for NaN or overflow)
    /// and keeping the low bytes. The target is never `Bool`.
    Value,
    /// From an integer to a wider one.
    ZeroExtend,
    /// Between an integer and a float of the same size.
    Bits,
    /// From `I64` to `Char`. An error unless the number is a Unicode scalar value.
    Character,
}

/// `base + index * scale + offset`, in 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address {
    /// 1, 2, 4 or 8; or 0 when there is no index argument.
    pub scale: u8,
    pub offset: i32,
}

/// The types at one call. Where the C ABI wants a narrow value extended, the reader has done it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// One for each argument, the variadic ones included.
    pub params: Vec<Type>,
    pub result: Option<Type>,
    /// For a variadic callee, how many of `params` it names.
    pub variadic_from: Option<usize>,
}

impl Op {
    pub fn is_terminator(&self) -> bool {
        use Op::*;
        matches!(self, Jump | Branch(..) | Choose | Switch(..) | Return(_) | Unreachable)
    }

    /// Whether it is arithmetic that is an error for some inputs.
    pub fn can_fail(&self) -> bool {
        match *self {
            Op::Binary(op, ty) => op.can_fail(ty),
            Op::Convert { kind, .. } => kind == Conversion::Character,
            _ => false,
        }
    }

    /// The type at which argument `index` is read. Live-out variables are not read, and give `I64`.
    pub fn arg_type(&self, index: usize) -> Type {
        use Op::*;
        match (self, index) {
            (Copy(ty) | Unary(_, ty) | Binary(_, ty) | Compare(_, ty) | Branch(_, ty), _) => *ty,
            (Convert { from: ty, .. } | Select { test: ty, .. } | Switch(ty, _), 0) => *ty,
            (Store(ty, _) | Return(Some(ty)), 0) | (Select { ty, .. }, _) => *ty,
            (Address(_) | Load(..) | Free | VaStart | Call(_), 0) | (Store(..), 1) => Type::Ptr,
            (Call(signature), _) => signature.params[index - 1],
            (Print(types), _) => types[index],
            _ => Type::I64,
        }
    }
}
