//! The Bril operations whose types are fixed.

use regscope_ir::Type::{Bool, Char, F64, I64};
use regscope_ir::{BinaryOp, Cond, Conversion, Op, Type};

/// Those that `lower` treats one by one.
pub(super) const SPECIAL: [&str; 18] = [
    "const", "id", "not", "jmp", "br", "call", "ret", "print", "nop", "alloc", "free", "store",
    "load", "ptradd", "set", "get", "undef", "phi",
];

const fn convert(kind: Conversion, from: Type, to: Type) -> Op {
    Op::Convert { kind, from, to }
}

pub(super) static PLAIN: [(&str, Op); 29] = [
    ("add", Op::Binary(BinaryOp::Add, I64)),
    ("sub", Op::Binary(BinaryOp::Sub, I64)),
    ("mul", Op::Binary(BinaryOp::Mul, I64)),
    ("div", Op::Binary(BinaryOp::Div, I64)),
    ("eq", Op::Compare(Cond::Eq, I64)),
    ("lt", Op::Compare(Cond::Lt, I64)),
    ("le", Op::Compare(Cond::Le, I64)),
    ("gt", Op::Compare(Cond::Gt, I64)),
    ("ge", Op::Compare(Cond::Ge, I64)),
    ("and", Op::Binary(BinaryOp::And, Bool)),
    ("or", Op::Binary(BinaryOp::Or, Bool)),
    ("fadd", Op::Binary(BinaryOp::Add, F64)),
    ("fsub", Op::Binary(BinaryOp::Sub, F64)),
    ("fmul", Op::Binary(BinaryOp::Mul, F64)),
    ("fdiv", Op::Binary(BinaryOp::Div, F64)),
    ("feq", Op::Compare(Cond::Eq, F64)),
    ("flt", Op::Compare(Cond::Lt, F64)),
    ("fle", Op::Compare(Cond::Le, F64)),
    ("fgt", Op::Compare(Cond::Gt, F64)),
    ("fge", Op::Compare(Cond::Ge, F64)),
    ("ceq", Op::Compare(Cond::Eq, Char)),
    ("clt", Op::Compare(Cond::Lt, Char)),
    ("cle", Op::Compare(Cond::Le, Char)),
    ("cgt", Op::Compare(Cond::Gt, Char)),
    ("cge", Op::Compare(Cond::Ge, Char)),
    ("char2int", convert(Conversion::ZeroExtend, Char, I64)),
    ("int2char", convert(Conversion::Character, I64, Char)),
    ("float2bits", convert(Conversion::Bits, F64, I64)),
    ("bits2float", convert(Conversion::Bits, I64, F64)),
];

/// The operation, how many arguments it takes, and the type of its result.
pub(super) fn plain(name: &str) -> Option<(&'static Op, usize, Type)> {
    let op = &PLAIN.iter().find(|entry| entry.0 == name)?.1;
    Some(match op {
        Op::Convert { to, .. } => (op, 1, *to),
        Op::Binary(_, ty) => (op, 2, *ty),
        _ => (op, 2, Bool),
    })
}
