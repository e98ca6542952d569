//! Machine instructions as the allocator sees them: with numbered operands, not yet with places.
//!
//! Operand 0 is the result, if there is one. In a two-address instruction, operand 1 is tied to it.
//! A comparison and the instruction that reads its flags are one `Op`, so flags are never live
//! where the allocator inserts code.

use crate::asm::Condition;
use regscope_core::{Form, Properties};
use regscope_ir::lower::MachineOp;
use regscope_ir::{self as ir, BinaryOp, Cond, Conversion, Signature, Type, UnaryOp};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    /// Sets aside part of the frame. Operand 0 is the literal that stands for its address.
    Area {
        size: u32,
        align: u32,
    },
    Constant(Type, ir::Operand),
    Load(Type, Memory),
    Store(Type, Memory, Arg),
    Lea(Type, Memory),
    Convert {
        kind: Conversion,
        from: Type,
        to: Type,
        source: Arg,
    },
    /// Two-address, and no code: the result is the low bytes of its input.
    Truncate(Type),
    /// Two-address.
    Unary(UnaryOp, Type),
    /// Two-address. A shift's count is an immediate, or is in `rcx`.
    Binary(BinaryOp, Type, Arg),
    /// `imul`, which has three addresses when one is an immediate.
    Scale(Type, Arg, i32),
    /// Reads, changes and writes memory.
    Update(BinaryOp, Type, Memory, Arg),
    /// Operand 1, in `rax`, by operand 2.
    Divide(BinaryOp, Type),
    /// Operand 1 by a constant of at least 2, through a multiplication in `rax` and `rdx`.
    DivideBy(BinaryOp, Type, i32),
    Set(Test),
    /// Two-address: takes operand 2 if the test holds.
    Select(Test, Type),
    /// The result comes first, if it is kept; then the arguments; then a callee that is a value.
    Call(Box<Call>),
    VaStart,
    Fence,
    Nop,

    /// To the last successor.
    Jump,
    Branch(Test),
    Switch(Type, Box<[u64]>),
    /// With this many operands: the result, then the values that are live out.
    Return(Option<Type>, usize),
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Operand(u8),
    Immediate(i32),
    Memory(Memory),
}

/// `base + index * scale + offset`. The base may be a literal: a symbol or an area of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub base: Option<u8>,
    pub index: Option<u8>,
    pub scale: u8,
    pub offset: i32,
}

/// On floats the condition is one that `ucomisd` answers: never `Lt`, `Le`, `UGt` or `UGe`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub cond: Cond,
    pub ty: Type,
    pub left: Arg,
    pub right: Arg,
    /// Compares `left & right` with zero, rather than `left` with `right`.
    pub masks: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: Callee,
    pub signature: Signature,
    pub keeps_result: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Callee {
    Symbol(ir::SymbolId),
    Value,
    /// The runtime's routine for this `Alloc`, `Free` or `Output`.
    Runtime(ir::Op),
    /// The runtime prints word number `word` of a line. The last word knows the whole line's types.
    Print {
        word: u32,
        line: Option<Box<[Type]>>,
    },
}

impl MachineOp for Op {
    fn meaning(&self) -> Vec<ir::Inst> {
        crate::meaning::meaning(self)
    }

    fn template(&self, module: &ir::Module, edges: usize, last_edge_falls_through: bool) -> String {
        self.text(module, edges, last_edge_falls_through)
    }

    fn properties(&self) -> Properties {
        self.two_address_properties()
    }

    fn in_form(&self, form: Form) -> Self {
        self.two_address_form(form)
    }
}

impl Call {
    /// The name of the runtime's routine, unless this calls the program's own.
    pub fn routine(&self) -> Option<&'static str> {
        Some(match (&self.callee, &self.signature.params[..]) {
            (Callee::Symbol(_) | Callee::Value, _) => return None,
            (Callee::Runtime(ir::Op::Free), _) => "release",
            (Callee::Runtime(ir::Op::Output(_)), _) => "output_word",
            (Callee::Runtime(ir::Op::Read), _) => "read_value",
            (Callee::Runtime(_), _) => "allocate",
            (Callee::Print { .. }, []) => "print_newline",
            (Callee::Print { .. }, [Type::Bool, ..]) => "print_bool",
            (Callee::Print { .. }, [Type::Char, ..]) => "print_char",
            (Callee::Print { .. }, [Type::Ptr, ..]) => "print_pointer",
            (Callee::Print { .. }, [Type::F64, ..]) => "print_float",
            (Callee::Print { .. }, _) => "print_int",
        })
    }
}

impl Test {
    pub fn negated(self) -> Self {
        use Cond::*;
        let cond = match (self.cond, self.ty.is_float()) {
            (Eq, _) => Ne,
            (Ne, _) => Eq,
            (Lt, _) | (ULt, true) => Ge,
            (Le, _) | (ULe, true) => Gt,
            (Gt, false) => Le,
            (Ge, false) => Lt,
            (ULt, false) => UGe,
            (ULe, false) => UGt,
            (UGt, _) | (Gt, true) => ULe,
            (UGe, _) | (Ge, true) => ULt,
        };
        Self { cond, ..self }
    }

    /// What the flags say when it holds.
    pub fn condition(self) -> Condition {
        use Condition::*;
        match (self.cond, self.ty.is_float()) {
            (Cond::Gt, true) => A,
            (Cond::Ge, true) => Ae,
            (cond, _) => [E, Ne, L, Le, G, Ge, B, Be, A, Ae][cond as usize],
        }
    }
}

/// The constant as an instruction's 32-bit immediate, which the processor sign-extends.
pub fn immediate(operand: ir::Operand, ty: Type) -> Option<i32> {
    match operand {
        ir::Operand::Const(bits) => ty.signed(bits).try_into().ok(),
        ir::Operand::Undef => Some(0),
        _ => None,
    }
}
