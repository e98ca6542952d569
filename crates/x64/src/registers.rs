//! The registers, numbered as the hardware numbers them, and their roles under System V.

use regscope_core::{Class, Constraint, Machine, Reg, RegSet};
use regscope_ir::Type;
use regscope_ir::lower::Arguments;

const fn int(number: u8) -> Reg {
    Reg::new(Class::Int, number)
}

const fn xmm(number: u8) -> Reg {
    Reg::new(Class::Float, number)
}

pub const RAX: Reg = int(0);
pub const RCX: Reg = int(1);
pub const RDX: Reg = int(2);
pub const RSP: Reg = int(4);
pub const RSI: Reg = int(6);
pub const RDI: Reg = int(7);
/// Never handed out. The few instructions that work in it say that they clobber it.
pub const R11: Reg = int(11);
const XMM0: Reg = xmm(0);

pub const INT_ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, int(8), int(9)];
pub const FLOAT_ARGUMENTS: [Reg; 8] =
    [XMM0, xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7)];
const INTS: RegSet = RegSet::first_n(Class::Int, 16);
const FLOATS: RegSet = RegSet::first_n(Class::Float, 16);
/// `rax`, `rcx`, `rdx`, `rsi`, `rdi`, `r8` to `r11`, and every float register.
pub const CALLER_SAVED: RegSet = RegSet(0b1111_1100_0111 | FLOATS.0);

/// A machine with n registers has the first n. Even the smallest has one that calls preserve.
const HANDED_OUT: [u8; 14] = [0, 1, 2, 3, 6, 7, 12, 8, 13, 9, 14, 10, 15, 5];

/// The machine with `regs` integer registers, from 4 to 14, and all sixteen float registers.
pub fn machine(regs: u8) -> Machine {
    let ints: RegSet = HANDED_OUT.into_iter().take(regs.into()).map(int).collect();
    Machine {
        allocatable: ints | FLOATS,
        caller_saved: (ints | FLOATS) & CALLER_SAVED,
        exchangeable: INTS,
        ..Machine::default()
    }
}

pub fn register_name(reg: Reg) -> String {
    part_name(reg, 8)
}

/// The register that a program names. `r0` to `r7` and `f0` to `f15` go by the hardware's numbers.
pub fn find(name: &str) -> Result<Reg, String> {
    let numbered =
        |reg: Reg| format!("{}{}", if reg.class() == Class::Int { 'r' } else { 'f' }, reg.number());
    match (INTS | FLOATS).iter().find(|&reg| name == register_name(reg) || name == numbered(reg)) {
        Some(RSP) => Err(format!("`{name}` is the stack pointer on x86-64")),
        found => found.ok_or_else(|| format!("x86-64 has no register `{name}`")),
    }
}

/// The name of the low `size` bytes of a register.
pub fn part_name(reg: Reg, size: u8) -> String {
    let (number, width) = (usize::from(reg.number()), size.ilog2() as usize);
    if reg.class() == Class::Float {
        return format!("xmm{number}");
    }
    match (["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"].get(number), size) {
        (Some(word), 1) => format!("{}l", word.trim_end_matches('x')),
        (Some(word), _) => format!("{}{word}", ["", "", "e", "r"][width]),
        (None, _) => format!("r{number}{}", ["b", "w", "d", ""][width]),
    }
}

pub fn arguments() -> Arguments<impl Iterator<Item = Reg>> {
    Arguments { int: INT_ARGUMENTS.iter().copied(), float: FLOAT_ARGUMENTS.iter().copied() }
}

pub fn result_register(ty: Type) -> Constraint {
    Constraint::Fixed(if ty.is_float() { XMM0 } else { RAX })
}
