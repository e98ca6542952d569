//! Final instructions: the one list from which bytes, `.s` text and the page's lines are made.

use regscope_core::{Inst, Reg};
use regscope_ir::SymbolId;

/// One function, from its prologue to the constants and tables that follow its code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    pub lines: Vec<(Asm, Cause)>,
    /// How many there are. The first ones are the blocks'.
    pub labels: u32,
}

/// Why a line is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The prologue, an epilogue, padding or data.
    Frame,
    Inst(Inst),
    /// By its index in the allocation's edits.
    Edit(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asm {
    Label(Label),
    /// Pads to a multiple of [`ALIGNMENT`] bytes.
    Align,
    /// The destination comes first, and unused arguments last.
    Inst(Mnemonic, [Place; 3]),
    Quad(u64),
    /// Eight bytes that say how far it is from one label to another.
    Distance {
        from: Label,
        to: Label,
    },
}

pub const ALIGNMENT: usize = 16;

/// An instruction's argument. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    None,
    Reg(Reg, u8),
    Memory(Address, u8),
    /// Sign-extended from the size of the instruction.
    Immediate(i64),
    Label(Label),
    Function(SymbolId),
    Routine(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    pub index: Option<(Reg, u8)>,
    pub offset: i32,
}

/// All but the first two are relative to the instruction, and take no index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Zero,
    Reg(Reg),
    Label(Label),
    Symbol(SymbolId),
    /// The entry of the global offset table that holds the symbol's address.
    Got(SymbolId),
}

impl Base {
    pub fn plus(self, offset: i32) -> Address {
        Address { base: self, index: None, offset }
    }
}

impl Place {
    pub fn size(self) -> Option<u8> {
        match self {
            Self::Reg(_, size) | Self::Memory(_, size) => Some(size),
            _ => None,
        }
    }

    pub fn resized(self, size: u8) -> Self {
        match self {
            Self::Reg(reg, _) => Self::Reg(reg, size),
            Self::Memory(address, _) => Self::Memory(address, size),
            other => other,
        }
    }

    pub fn is_memory(self) -> bool {
        matches!(self, Self::Memory(..))
    }
}

/// The first ten are in the order of the IR's conditions on integers.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition { E, Ne, L, Le, G, Ge, B, Be, A, Ae, P }

impl Condition {
    pub fn name(self) -> &'static str {
        ["e", "ne", "l", "le", "g", "ge", "b", "be", "a", "ae", "p"][self as usize]
    }
}

macro_rules! mnemonics {
    (sized: $($sized:ident)*; plain: $($plain:ident)*;) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Mnemonic {
            $($sized,)*
            $($plain,)*
            J(Condition),
            Set(Condition),
            Cmov(Condition),
        }

        impl Mnemonic {
            /// As Intel's manual spells it.
            pub fn name(self) -> String {
                match self {
                    $(Self::$sized => stringify!($sized).to_ascii_lowercase(),)*
                    $(Self::$plain => stringify!($plain).to_ascii_lowercase(),)*
                    Self::J(condition) => format!("j{}", condition.name()),
                    Self::Set(condition) => format!("set{}", condition.name()),
                    Self::Cmov(condition) => format!("cmov{}", condition.name()),
                }
            }

            /// Whether AT&T's syntax adds a letter for the size of the destination.
            pub fn is_sized(self) -> bool {
                matches!(self, $(Self::$sized)|*)
            }
        }
    };
}

mnemonics! {
    sized: Mov Lea Xchg Push Pop Add Sub And Or Xor Neg Not Shl Shr Sar Imul Mul Idiv Div Cmp Test;
    plain: Movzx Movsx Movsxd Cdq Cqo Jmp Call Ret Ud2 Mfence
        Movaps Movss Movsd Movd Movq Xorps Addss Addsd Subss Subsd Mulss Mulsd Divss Divsd
        Ucomiss Ucomisd Cvtsi2ss Cvtsi2sd Cvttss2si Cvttsd2si Cvtss2sd Cvtsd2ss;
}
