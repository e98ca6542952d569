//! Final instructions in AT&T's syntax, as the GNU assembler reads it.

use crate::asm::{ALIGNMENT, Address, Asm, Base, Label, Mnemonic, Place};
use crate::registers::part_name;
use regscope_core::Reg;
use regscope_ir::{Linkage, Module, Symbol, SymbolId};
use std::fmt::Write;

/// The runtime's symbols begin with this.
pub const RUNTIME_PREFIX: &str = "regscope.";

/// The name that the linker sees. Other objects may use it, so it is the program's own, unless no
/// assembler can read that as one symbol. An internal one is made plain.
pub fn link_name(symbol: &Symbol) -> String {
    let Symbol { name, linkage, .. } = symbol;
    let is_unwritable = |c: char| c.is_control() || matches!(c, '"' | '\\' | '@' | '%');
    let start = match name.chars().next() {
        Some('.') if *linkage == Linkage::Internal => ".L",
        Some('.') | None => "_$",
        _ if *linkage != Linkage::Internal && !name.contains(is_unwritable) => return name.clone(),
        Some(first) if first.is_alphabetic() || first == '_' => "",
        _ => "_$",
    };
    start.to_string() + &plain_name(name)
}

/// That name as assembly writes it.
pub fn symbol_name(symbol: &Symbol) -> String {
    let name = link_name(symbol);
    let is_bare = !name.starts_with(|c: char| c.is_numeric() || c == '$')
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.' | '$'));
    if is_bare { name } else { format!("\"{name}\"") }
}

/// Spells each odd character as `$`, its number and `$`.
pub fn plain_name(name: &str) -> String {
    let mut plain = String::new();
    for c in name.chars() {
        match c.is_alphanumeric() || matches!(c, '_' | '.') {
            true => plain.push(c),
            false => plain += &format!("${:x}$", u32::from(c)),
        }
    }
    plain
}

/// Writes lines to `text`, and notes the registers that it names there, in order.
pub struct Printer<'a> {
    pub module: &'a Module,
    pub label: &'a dyn Fn(Label) -> String,
    pub text: String,
    pub registers: Vec<Reg>,
}

fn suffix(place: Place) -> &'static str {
    place.size().map_or("", |size| ["b", "w", "l", "q"][size.min(8).ilog2() as usize])
}

fn mnemonic_text(mnemonic: Mnemonic, [to, from, _]: [Place; 3]) -> String {
    match mnemonic {
        Mnemonic::Movzx => format!("movz{}{}", suffix(from), suffix(to)),
        Mnemonic::Movsx | Mnemonic::Movsxd => format!("movs{}{}", suffix(from), suffix(to)),
        Mnemonic::Cvtsi2ss | Mnemonic::Cvtsi2sd => mnemonic.name() + suffix(from),
        Mnemonic::Cdq => "cltd".into(),
        Mnemonic::Cqo => "cqto".into(),
        _ if mnemonic.is_sized() => mnemonic.name() + suffix(to),
        _ => mnemonic.name(),
    }
}

impl Printer<'_> {
    /// Adds one line, with no line end.
    pub fn line(&mut self, asm: Asm) {
        let label = self.label;
        match asm {
            Asm::Label(name) => self.write(format_args!("{}:", label(name))),
            Asm::Align => self.write(format_args!("  .balign {ALIGNMENT}")),
            Asm::Quad(bits) => self.write(format_args!("  .quad {bits:#x}")),
            Asm::Distance { from, to } => {
                self.write(format_args!("  .quad {} - {}", label(to), label(from)))
            }
            Asm::Inst(mnemonic, places) => {
                self.write(format_args!("  {}", mnemonic_text(mnemonic, places)));
                let is_indirect = matches!(mnemonic, Mnemonic::Jmp | Mnemonic::Call)
                    && places[0].size().is_some();
                let mut separator = if is_indirect { " *" } else { " " };
                for place in places.into_iter().rev().filter(|&place| place != Place::None) {
                    self.text += std::mem::replace(&mut separator, ", ");
                    self.place(place);
                }
            }
        }
    }

    fn place(&mut self, place: Place) {
        match place {
            Place::None => {}
            Place::Reg(reg, size) => self.register(reg, size),
            Place::Memory(address, _) => self.address(address),
            Place::Immediate(number) => self.write(format_args!("${number}")),
            Place::Label(label) => self.text += &(self.label)(label),
            Place::Function(symbol) => self.text += &self.symbol(symbol),
            Place::Routine(name) => self.write(format_args!("{RUNTIME_PREFIX}{name}")),
        }
    }

    fn address(&mut self, Address { base, index, offset }: Address) {
        let near = match base {
            Base::Zero | Base::Reg(_) => None,
            Base::Label(label) => Some((self.label)(label)),
            Base::Symbol(symbol) => Some(self.symbol(symbol)),
            Base::Got(symbol) => Some(self.symbol(symbol) + "@GOTPCREL"),
        };
        match (near, offset) {
            (Some(name), 0) => return self.write(format_args!("{name}(%rip)")),
            (Some(name), _) => return self.write(format_args!("{name}{offset:+}(%rip)")),
            (None, 0) => self.text += "(",
            (None, _) => self.write(format_args!("{offset}(")),
        }
        if let Base::Reg(base) = base {
            self.register(base, 8);
        }
        if let Some((index, scale)) = index {
            self.text += ",";
            self.register(index, 8);
            self.text += ["", ",2", ",4", ",8"][scale.ilog2() as usize];
        }
        self.text += ")";
    }

    fn register(&mut self, reg: Reg, size: u8) {
        self.registers.push(reg);
        self.write(format_args!("%{}", part_name(reg, size.min(8))));
    }

    fn symbol(&self, symbol: SymbolId) -> String {
        symbol_name(self.module.symbol(symbol))
    }

    fn write(&mut self, text: std::fmt::Arguments) {
        self.text.write_fmt(text).expect("a string takes any text");
    }
}
