//! Writes instructions in `.tac` notation. The caller spells the operands, so the same code prints
//! source programs, allocated programs and templates.

use crate::{Address, BinaryOp, Cond, Conversion, Function, Inst, Module, Op, Operand, Signature};
use crate::{Definition, Type, UnaryOp};

/// The words that `.tac` gives a meaning, in either case. Most also serve as names where that
/// meaning would make no sense.
#[rustfmt::skip]
pub const RESERVED_WORDS: &[&str] = &[
    "fn", "func", "function", "def", "data", "label", "if", "ifz", "ifnz", "iffalse", "iftrue", "then",
    "else", "elif", "while", "goto", "jump", "jmp", "branch", "switch", "return", "ret", "unreachable",
    "call", "param", "print", "output", "load", "store", "mem", "phi", "alloc", "alloca", "free", "va_start", "fence",
    "nop", "undef", "true", "false", "not", "and", "or", "xor", "mod", "div", "udiv", "urem", "shl", "shr",
    "ult", "ule", "ugt", "uge",
];

/// Beside one of these numbers, `^` may well be meant as a power.
pub const POWER_NUMBERS: std::ops::RangeInclusive<u64> = 2..=10;

/// A part of an instruction that the caller spells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Dest,
    /// An index into [`Inst::args`].
    Arg(usize),
    /// An index into the block's successors. Spell a branch's second as `""` to fall through.
    Successor(usize),
}

/// One line, such as `x = a * b`.
pub fn inst_text(inst: &Inst, successors: usize, spell: impl Fn(Part) -> String) -> String {
    Line { inst, spell: &spell, may_index: true }.text(successors)
}

/// An operand that is read at type `ty`, under its source name.
pub fn operand_text(module: &Module, function: &Function, operand: Operand, ty: Type) -> String {
    match operand {
        Operand::Var(var) => function.variable(var).name.clone(),
        Operand::Const(bits) => constant_text(bits, ty),
        Operand::Symbol(symbol, offset) => match module.symbol(symbol) {
            constant if constant.definition == Definition::Constant => constant.name.clone(),
            symbol => symbol_text(&symbol.name, offset),
        },
        Operand::Undef => "undef".into(),
    }
}

pub(crate) fn symbol_text(name: &str, offset: i32) -> String {
    if offset == 0 { format!("@{name}") } else { format!("(@{name}{})", offset_text(offset)) }
}

pub fn constant_text(bits: u64, ty: Type) -> String {
    match (ty, char::from_u32(bits as u32)) {
        (Type::Bool, _) => (bits != 0).to_string(),
        (Type::Char, Some(c)) if !c.is_control() => format!("'{c}'"),
        (Type::F32, _) => format!("{:?}", f32::from_bits(bits as u32)),
        (Type::F64, _) => format!("{:?}", f64::from_bits(bits)),
        _ => ty.signed(bits).to_string(),
    }
}

fn offset_text(offset: i32) -> String {
    match offset {
        0 => String::new(),
        1.. => format!(" + {offset}"),
        _ => format!(" - {}", offset.unsigned_abs()),
    }
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "udiv", "urem", "&", "|", "^", "<<", ">>", ">>>"][self as usize]
    }
}

impl Cond {
    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">=", "ult", "ule", "ugt", "uge"][self as usize]
    }
}

pub(crate) struct Line<'a> {
    pub inst: &'a Inst,
    pub spell: &'a dyn Fn(Part) -> String,
    /// Whether to write `a[i]`, whose stride a reader takes from all the accesses to `a`.
    pub may_index: bool,
}

impl Line<'_> {
    pub fn text(&self, successors: usize) -> String {
        let Inst { dest, op, .. } = self.inst;
        let body = if op.is_terminator() { self.terminator(successors) } else { self.operation() };
        if dest.is_some() { format!("{} = {body}", (self.spell)(Part::Dest)) } else { body }
    }

    fn resembles_power(&self, ty: Type) -> bool {
        self.inst.args.iter().any(|arg| match *arg {
            Operand::Const(bits) => POWER_NUMBERS.contains(&ty.signed(bits).unsigned_abs()),
            _ => false,
        })
    }

    fn arg(&self, index: usize) -> String {
        (self.spell)(Part::Arg(index))
    }

    fn args_from(&self, first: usize) -> Vec<String> {
        (first..self.inst.args.len()).map(|index| self.arg(index)).collect()
    }

    fn infix(&self, symbol: &str) -> String {
        format!("{} {symbol} {}", self.arg(0), self.arg(1))
    }

    fn operation(&self) -> String {
        match &self.inst.op {
            Op::Copy(_) => self.arg(0),
            Op::Unary(UnaryOp::Neg, _) => format!("-{}", self.arg(0)),
            Op::Unary(UnaryOp::Not, _) => format!("~{}", self.arg(0)),
            Op::Binary(BinaryOp::Xor, ty) if self.resembles_power(*ty) => self.infix("xor"),
            Op::Binary(op, _) => self.infix(op.symbol()),
            Op::Compare(cond, _) => self.infix(cond.symbol()),
            Op::Convert { kind, to, .. } => match kind {
                Conversion::Value | Conversion::Character => format!("{to}({})", self.arg(0)),
                Conversion::ZeroExtend => format!("zext.{to}({})", self.arg(0)),
                Conversion::Bits => format!("bits.{to}({})", self.arg(0)),
            },
            Op::Select { .. } => format!("{} : {}", self.infix("?"), self.arg(2)),
            Op::Address(address) => format!("&{}", self.memory(0, Type::I64, *address)),
            Op::Load(ty, address) => self.memory(0, *ty, *address),
            Op::Store(ty, address) => {
                format!("{} = {}", self.memory(1, *ty, *address), self.arg(0))
            }
            Op::Alloca { size, align, .. } => format!("alloca({size}, {align})"),
            Op::Alloc { item_size } => format!("alloc({}, {item_size})", self.arg(0)),
            Op::Free => format!("free {}", self.arg(0)),
            Op::Call(signature) => self.call(signature),
            Op::VaStart => format!("va_start {}", self.arg(0)),
            Op::Print(_) => format!("print {}", self.args_from(0).join(", ")).trim_end().into(),
            Op::Output(address) => format!("output {address}"),
            Op::Read => "read".into(),
            Op::Fence => "fence".into(),
            Op::Clobber(mask) => format!("clobber {mask:#x}"),
            _ => "nop".into(),
        }
    }

    fn memory(&self, base: usize, ty: Type, Address { scale, offset }: Address) -> String {
        let index = match scale {
            0 => String::new(),
            _ if self.may_index && u32::from(scale) == ty.bytes() && offset == 0 => {
                return format!("{}[{}]", self.arg(base), self.arg(base + 1));
            }
            1 => format!(" + {}", self.arg(base + 1)),
            _ => format!(" + {} * {scale}", self.arg(base + 1)),
        };
        format!("mem[{}{index}{}]", self.arg(base), offset_text(offset))
    }

    fn call(&self, signature: &Signature) -> String {
        let mut args = self.args_from(1);
        if let Some(named) = signature.variadic_from {
            args.insert(named, "...".into());
        }
        let callee = self.arg(0);
        let star = if matches!(self.inst.args[0], Operand::Symbol(_, 0)) { "" } else { "*" };
        format!("call {star}{}({})", callee.strip_prefix('@').unwrap_or(&callee), args.join(", "))
    }

    fn terminator(&self, successors: usize) -> String {
        let target = |index| (self.spell)(Part::Successor(index));
        match &self.inst.op {
            Op::Jump | Op::Choose => {
                format!("goto {}", (0..successors).map(target).collect::<Vec<_>>().join(" or "))
            }
            Op::Branch(cond, ty) => {
                let tests_flag =
                    (*cond, *ty, self.inst.args[1]) == (Cond::Ne, Type::Bool, Operand::Const(0));
                let test = if tests_flag { self.arg(0) } else { self.infix(cond.symbol()) };
                match target(1).as_str() {
                    "" => format!("if {test} goto {}", target(0)),
                    otherwise => format!("if {test} goto {} else goto {otherwise}", target(0)),
                }
            }
            Op::Switch(ty, cases) => {
                let case =
                    |(n, bits): (usize, &u64)| format!("{}: {}", ty.signed(*bits), target(n + 1));
                let cases: Vec<_> = cases.iter().enumerate().map(case).collect();
                format!("switch {} {{{}}} else {}", self.arg(0), cases.join(", "), target(0))
            }
            Op::Return(result) => {
                let value = result.map_or(String::new(), |_| format!(" {}", self.arg(0)));
                match self.args_from(result.iter().len()).join(", ").as_str() {
                    "" => format!("return{value}"),
                    live_out => format!("return{value} [{live_out} live out]"),
                }
            }
            _ => "unreachable".into(),
        }
    }
}
