//! A file for the GNU assembler.

use super::{Program, Section};
use crate::asm::{ALIGNMENT, Code, Label};
use crate::text::{Printer, symbol_name};
use regscope_ir::{Data, Linkage, Symbol, SymbolId, Visibility};

const BYTES_IN_A_LINE: usize = 16;

impl Program<'_> {
    pub fn source_file(&self) -> String {
        let mut file = String::from("  .text\n");
        for (&id, code) in &self.functions {
            file += &self.definition(id, "function", ALIGNMENT as u32, &self.function(id, code));
        }
        for (id, data, section) in self.data() {
            file += match section {
                Section::ReadOnly => "\n  .section .rodata",
                Section::Relocated => "\n  .section .data.rel.ro,\"aw\"",
                Section::Writable => "\n  .data",
                Section::Zeroed => "\n  .bss",
                Section::Common => {
                    let symbol = self.module.symbol(id);
                    let (name, align) = (symbol_name(symbol), data.align.max(1));
                    file +=
                        &format!("\n{}  .comm {name}, {}, {align}\n", binding(symbol), data.size);
                    continue;
                }
            };
            file += &self.definition(id, "object", data.align.max(1), &self.contents(data));
        }
        for (section, function) in self.hooks() {
            let name = symbol_name(self.module.symbol(function));
            file += &format!("\n  .section {section},\"aw\"\n  .balign 8\n  .quad {name}\n");
        }
        let symbols = self.used().map(|id| self.module.symbol(id));
        file.extend(symbols.filter(|symbol| symbol.is_imported()).map(binding));
        file + "\n  .section .note.GNU-stack,\"\",@progbits\n"
    }

    fn definition(&self, id: SymbolId, kind: &str, align: u32, body: &str) -> String {
        let symbol = self.module.symbol(id);
        let (name, binding) = (symbol_name(symbol), binding(symbol));
        let heading = format!("\n{binding}  .type {name}, @{kind}\n  .balign {align}\n{name}:\n");
        format!("{heading}{body}  .size {name}, . - {name}\n")
    }

    fn function(&self, id: SymbolId, code: &Code) -> String {
        let label = &|Label(number)| format!(".L{}_{number}", id.0);
        let mut printer =
            Printer { module: self.module, label, text: String::new(), registers: Vec::new() };
        for &(asm, _) in &code.lines {
            printer.line(asm);
            printer.text.push('\n');
        }
        printer.text
    }

    fn contents(&self, data: &Data) -> String {
        let mut relocations = data.relocations.clone();
        relocations.sort_unstable_by_key(|relocation| relocation.offset);
        let (mut text, mut at) = (String::new(), 0);
        for relocation in relocations {
            text += &byte_lines(&data.bytes[at..relocation.offset as usize]);
            let target = symbol_name(self.module.symbol(relocation.target));
            text += &format!("  .quad {target}{:+}\n", relocation.addend);
            at = relocation.offset as usize + 8;
        }
        let end = data.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1).max(at);
        text += &byte_lines(&data.bytes[at..end]);
        match data.size - end as u64 {
            0 => text,
            zeros => format!("{text}  .zero {zeros}\n"),
        }
    }
}

/// The directives that give a symbol its linkage and its visibility.
fn binding(symbol: &Symbol) -> String {
    let linkage = match symbol.linkage {
        Linkage::Weak => Some("weak"),
        Linkage::Public if !symbol.is_imported() => Some("globl"),
        Linkage::Public | Linkage::Internal | Linkage::Common | Linkage::AvailableExternally => {
            None
        }
    };
    let visibility = match symbol.visibility {
        Visibility::Default => None,
        Visibility::Hidden => Some("hidden"),
        Visibility::Protected => Some("protected"),
    };
    let line = |directive| format!("  .{directive} {}\n", symbol_name(symbol));
    linkage.into_iter().chain(visibility).map(line).collect()
}

fn byte_lines(bytes: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        format!("  .byte {}\n", Vec::from_iter(bytes.iter().map(u8::to_string)).join(", "))
    };
    bytes.chunks(BYTES_IN_A_LINE).map(line).collect()
}
