//! A position-independent ELF object.

use super::encode::Target;
use super::{CONSTRUCTORS, Program, Section};
use crate::asm::ALIGNMENT;
use crate::text::link_name;
use object::write::{
    Object, Relocation, SectionId, StandardSection, Symbol, SymbolId, SymbolSection,
};
use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SectionFlags, SectionKind};
use object::{SymbolFlags, SymbolKind, SymbolScope, elf};
use regscope_ir::{self as ir, Definition, Linkage, Visibility};
use std::collections::BTreeMap;

impl Program<'_> {
    pub fn object_file(&self) -> Vec<u8> {
        let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
        let declare = |id| (id, file.add_symbol(declaration(self.module.symbol(id))));
        let symbols: BTreeMap<_, _> = self.used().map(declare).collect();
        self.add_code(&mut file, &symbols);
        self.add_data(&mut file, &symbols);
        self.add_hooks(&mut file, &symbols);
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
        for (id, data, kind) in self.data() {
            let align = data.align.max(1).into();
            let section = file.section_id(match kind {
                Section::ReadOnly => StandardSection::ReadOnlyData,
                Section::Relocated => StandardSection::ReadOnlyDataWithRel,
                Section::Writable => StandardSection::Data,
                Section::Zeroed => StandardSection::UninitializedData,
                Section::Common => {
                    let symbol = file.symbol_mut(symbols[&id]);
                    (symbol.section, symbol.size, symbol.value) =
                        (SymbolSection::Common, data.size, align);
                    continue;
                }
            });
            if kind == Section::Zeroed {
                file.add_symbol_bss(symbols[&id], section, data.size, align);
                continue;
            }
            let mut bytes = data.bytes.clone();
            bytes.resize(data.size as usize, 0);
            let start = file.add_symbol_data(symbols[&id], section, &bytes, align);
            for &ir::Relocation { offset, target, addend } in &data.relocations {
                relocate(file, section, address(start + offset, symbols[&target], addend));
            }
        }
    }

    fn add_hooks(&self, file: &mut Object, symbols: &BTreeMap<ir::SymbolId, SymbolId>) {
        let mut sections = BTreeMap::new();
        for (name, function) in self.hooks() {
            let section = *sections.entry(name).or_insert_with_key(|name| {
                let sh_type = if name.starts_with(CONSTRUCTORS) {
                    elf::SHT_INIT_ARRAY
                } else {
                    elf::SHT_FINI_ARRAY
                };
                let section = file.add_section(Vec::new(), name.clone().into(), SectionKind::Data);
                file.section_mut(section).flags =
                    SectionFlags::Elf { sh_type, sh_flags: elf::SHF_ALLOC | elf::SHF_WRITE };
                section
            });
            let offset = file.append_section_data(section, &[0; 8], 8);
            relocate(file, section, address(offset, symbols[&function], 0));
        }
    }
}

fn address(offset: u64, symbol: SymbolId, addend: i64) -> Relocation {
    Relocation { offset, symbol, addend, flags: RelocationFlags::Elf { r_type: elf::R_X86_64_64 } }
}

fn relocate(file: &mut Object, section: SectionId, relocation: Relocation) {
    file.add_relocation(section, relocation).expect("x86-64's relocations carry their addends");
}

fn declaration(symbol: &ir::Symbol) -> Symbol {
    let (kind, st_type) = match symbol.definition {
        _ if symbol.is_imported() => (SymbolKind::Unknown, elf::STT_NOTYPE),
        Definition::Function(_) => (SymbolKind::Text, elf::STT_FUNC),
        _ => (SymbolKind::Data, elf::STT_OBJECT),
    };
    let (scope, binding) = match symbol.linkage {
        Linkage::Internal => (SymbolScope::Compilation, elf::STB_LOCAL),
        Linkage::Weak => (SymbolScope::Dynamic, elf::STB_WEAK),
        Linkage::Public | Linkage::Common | Linkage::AvailableExternally => {
            (SymbolScope::Dynamic, elf::STB_GLOBAL)
        }
    };
    let visibility = match symbol.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    };
    Symbol {
        name: link_name(symbol).into_bytes(),
        value: 0,
        size: 0,
        kind,
        scope,
        weak: symbol.linkage == Linkage::Weak,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::Elf {
            st_info: elf::SymbolInfo::new(binding, st_type),
            st_other: visibility.into(),
        },
    }
}
