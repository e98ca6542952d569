//! How each instruction is written before it has registers: `a = add b, [p + 8]`.

use crate::op::{Arg, Call, Callee, Memory, Op, Test};
use regscope_ir::lower::{constant_template, escape_braces};
use regscope_ir::{BinaryOp, Conversion, Module, Type, UnaryOp};
use std::fmt::{self, Display, Formatter};

impl Op {
    pub(crate) fn text(
        &self,
        module: &Module,
        edges: usize,
        last_edge_falls_through: bool,
    ) -> String {
        match *self {
            Op::Area { size, .. } => format!("{{0}} = frame area of {size}"),
            Op::Constant(ty, constant) => {
                format!("{{0}} = {}", constant_template(module, constant, ty))
            }
            Op::Load(ty, from) => format!("{{0}} = {} {from}", typed("mov", ty)),
            Op::Store(ty, to, value) => format!("{} {to}, {value}", typed("mov", ty)),
            Op::Lea(ty, memory) => format!("{{0}} = {} {memory}", typed("lea", ty)),
            Op::Convert { kind, from, to, source } => {
                format!("{{0}} = {}.{from} {source}", conversion(kind, from, to))
            }
            Op::Truncate(ty) => format!("{{0}} = {ty}({{1}})"),
            Op::Unary(UnaryOp::Neg, ty) => format!("{{0}} = {} {{1}}", typed("neg", ty)),
            Op::Unary(UnaryOp::Not, ty) => format!("{{0}} = {} {{1}}", typed("not", ty)),
            Op::Binary(op, ty, right) => format!("{{0}} = {} {{1}}, {right}", arithmetic(op, ty)),
            Op::Scale(ty, left, by) => format!("{{0}} = {} {left}, {by}", typed("imul", ty)),
            Op::Update(op, ty, memory, right) => {
                format!("{} {memory}, {right}", arithmetic(op, ty))
            }
            Op::Divide(op, ty) => format!("{{0}} = {} {{1}}, {{2}}", arithmetic(op, ty)),
            Op::DivideBy(op, ty, by) => format!("{{0}} = {} {{1}}, {by}", arithmetic(op, ty)),
            Op::Set(test) => format!("{test}; {{0}} = set{}", test.condition().name()),
            Op::Select(test, _) => {
                format!("{test}; {{0}} = cmov{} {{1}}, {{2}}", test.condition().name())
            }
            Op::Call(ref call) => call_template(call, module),
            Op::VaStart => "va_start {0}".into(),
            Op::Fence => "mfence".into(),
            Op::Nop => "nop".into(),
            Op::Jump => format!("jmp {}", join((0..edges).map(|n| format!("{{e{n}}}")), " or ")),
            Op::Branch(test) if last_edge_falls_through => {
                format!("{test}; j{} {{e0}}", test.condition().name())
            }
            Op::Branch(test) => format!("{test}; j{} {{e0}} else {{e1}}", test.condition().name()),
            Op::Switch(ty, ref cases) => {
                let cases = (1..).zip(cases).map(|(n, &c)| format!("{}: {{e{n}}}", ty.signed(c)));
                format!("switch {{0}} {{{{{}}}}} else {{e0}}", join(cases, ", "))
            }
            Op::Return(_, count) => format!("ret {}", operands(0..count)).trim_end().into(),
            Op::Unreachable => "ud2".into(),
        }
    }
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

fn operands(numbers: std::ops::Range<usize>) -> String {
    join(numbers.map(|n| format!("{{{n}}}")), ", ")
}

fn call_template(call: &Call, module: &Module) -> String {
    let first = usize::from(call.keeps_result);
    let end = first + call.signature.params.len();
    let (callee, shown) = match (&call.callee, call.routine()) {
        // A routine's later arguments are constants that say nothing about the program.
        (_, Some(routine)) => (routine.into(), end.min(first + 1)),
        (Callee::Symbol(symbol), _) => (escape_braces(&module.symbol(*symbol).name), end),
        _ => (format!("*{{{end}}}"), end),
    };
    let result = if call.keeps_result { "{0} = " } else { "" };
    format!("{result}call {callee}({})", operands(first..shown))
}

fn typed(mnemonic: &str, ty: Type) -> String {
    match ty {
        Type::I64 | Type::Ptr => mnemonic.into(),
        Type::F32 => format!("{mnemonic}ss"),
        Type::F64 => format!("{mnemonic}sd"),
        _ => format!("{mnemonic}.{ty}"),
    }
}

fn arithmetic(op: BinaryOp, ty: Type) -> String {
    const NAMES: [&str; 13] = [
        "add", "sub", "imul", "idiv", "irem", "div", "rem", "and", "or", "xor", "shl", "sar", "shr",
    ];
    let name = NAMES[op as usize];
    typed(if ty.is_float() { name.trim_start_matches('i') } else { name }, ty)
}

fn conversion(kind: Conversion, from: Type, to: Type) -> String {
    match kind {
        Conversion::Bits => "movq".into(),
        Conversion::ZeroExtend => "movzx".into(),
        Conversion::Value if from.is_float() || to.is_float() => format!("cvt.{to}"),
        Conversion::Value => "movsx".into(),
        Conversion::Character => "mov.char".into(),
    }
}

impl Display for Test {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mnemonic = match (self.masks, self.ty.is_float()) {
            (true, _) => "test",
            (_, true) => "ucomi",
            _ => "cmp",
        };
        write!(f, "{} {}, {}", typed(mnemonic, self.ty), self.left, self.right)
    }
}

impl Display for Arg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Arg::Operand(index) => write!(f, "{{{index}}}"),
            Arg::Immediate(number) => write!(f, "{number}"),
            Arg::Memory(memory) => write!(f, "{memory}"),
        }
    }
}

impl Display for Memory {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let scale = if self.scale > 1 { format!("*{}", self.scale) } else { String::new() };
        let base = self.base.map(|base| format!("{{{base}}}"));
        let index = self.index.map(|index| format!("{{{index}}}{scale}"));
        write!(f, "[{}", join(base.into_iter().chain(index), "+"))?;
        if self.offset == 0 { write!(f, "]") } else { write!(f, "{:+}]", self.offset) }
    }
}
