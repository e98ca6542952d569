//! A position-independent ELF object.

use super::encode::Target;
use super::{Program, Section};
use crate::asm::ALIGNMENT;
use crate::text::symbol_name;
use object::write::{
    Object, Relocation, SectionId, StandardSection, Symbol, SymbolId, SymbolSection,
};
use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind};
use object::{SymbolFlags, SymbolKind, SymbolScope, elf};
use regscope_ir::{self as ir, Definition, Linkage};
use std::collections::BTreeMap;

impl Program<'_> {
    pub fn object_file(&self) -> Vec<u8> {
        let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
        let declare = |id| (id, file.add_symbol(declaration(self.module.symbol(id))));
        let symbols: BTreeMap<_, _> = self.used().map(declare).collect();
        self.add_code(&mut file, &symbols);
        self.add_data(&mut file, &symbols);
        // Its presence says that the stack need not be executable.
        file.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
        file.write().expect("ELF has all these kinds of section, symbol and relocation")
    }

    fn add_code(&self, file: &mut Object, symbols: &BTreeMap<ir::SymbolId, SymbolId>) {
        let (text, section) = (self.encode(), file.section_id(StandardSection::Text));
        file.set_section_data(section, text.bytes, ALIGNMENT as u64);
        for (function, bytes) in text.functions {
            file.set_symbol_data(
                symbols[&function],
                section,
                bytes.start as u64,
                bytes.len() as u64,
            );
        }
        for relocation in text.relocations {
            let kind = match relocation.target {
                Target::Symbol => elf::R_X86_64_PC32,
                Target::Callee => elf::R_X86_64_PLT32,
                Target::Entry { is_called: true } => elf::R_X86_64_GOTPCRELX,
                Target::Entry { is_called: false } => elf::R_X86_64_REX_GOTPCRELX,
            };
            let (offset, symbol) = (relocation.at as u64, symbols[&relocation.symbol]);
            let flags = RelocationFlags::Elf { r_type: kind };
            relocate(
                file,
                section,
                Relocation { offset, symbol, addend: relocation.addend, flags },
            );
        }
    }

    fn add_data(&self, file: &mut Object, symbols: &BTreeMap<ir::SymbolId, SymbolId>) {
        for (id, data) in self.data() {
            let section = file.section_id(match Section::of(data) {
                Section::ReadOnly => StandardSection::ReadOnlyData,
                Section::Relocated => StandardSection::ReadOnlyDataWithRel,
                Section::Writable => StandardSection::Data,
                Section::Zeroed => StandardSection::UninitializedData,
            });
            let align = data.align.max(1).into();
            if Section::of(data) == Section::Zeroed {
                file.add_symbol_bss(symbols[&id], section, data.size, align);
                continue;
            }
            let mut bytes = data.bytes.clone();
            bytes.resize(data.size as usize, 0);
            let start = file.add_symbol_data(symbols[&id], section, &bytes, align);
            for &ir::Relocation { offset, target, addend } in &data.relocations {
                let flags = RelocationFlags::Elf { r_type: elf::R_X86_64_64 };
                let (offset, symbol) = (start + offset, symbols[&target]);
                relocate(file, section, Relocation { offset, symbol, addend, flags });
            }
        }
    }
}

fn relocate(file: &mut Object, section: SectionId, relocation: Relocation) {
    file.add_relocation(section, relocation).expect("x86-64's relocations carry their addends");
}

fn declaration(symbol: &ir::Symbol) -> Symbol {
    Symbol {
        name: symbol_name(symbol).into_bytes(),
        value: 0,
        size: 0,
        kind: match symbol.definition {
            Definition::Function(_) => SymbolKind::Text,
            Definition::Data(_) => SymbolKind::Data,
            _ => SymbolKind::Unknown,
        },
        scope: match symbol.linkage {
            Linkage::Internal => SymbolScope::Compilation,
            Linkage::Public | Linkage::Weak => SymbolScope::Dynamic,
        },
        weak: symbol.linkage == Linkage::Weak,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::None,
    }
}
