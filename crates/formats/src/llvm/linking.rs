//! What a module says to the linker: its target, how each symbol is bound and spelt, and what runs
//! before and after `main`.

use regscope_ir::{Data, Hook, Linkage, Module, Symbol, Visibility};

use super::globals::unescape;
use super::scanner::{Kind, Scanner};
use super::{LlvmReader, Result, unsupported};

/// An entry of `llvm.global_ctors` is `{ i32 priority, ptr function, ptr data }`.
const ENTRY_BYTES: u64 = 24;
const FUNCTION_OFFSET: u64 = 8;
/// Words of a triple whose x86-64 has other object files, or other conventions, than System V's.
const FOREIGN_SYSTEMS: [&str; 6] = ["windows", "mingw", "cygwin", "uefi", "apple", "darwin"];

impl LlvmReader<'_> {
    pub(super) fn target(&mut self) -> Result<()> {
        self.scanner.advance();
        let is_triple = self.scanner.advance().is("triple");
        self.scanner.expect("=")?;
        let value = self.scanner.expect_kind(Kind::String, "a string")?;
        let has = |wanted: &dyn Fn(&str) -> bool| value.text.split('-').any(wanted);
        let foreign = &mut self.symbols.module.foreign_target;
        if is_triple {
            // Some tools write a triple that names no machine.
            let is_x86_64 = ["x86_64", "amd64"].iter().any(|name| value.text.starts_with(name))
                || value.text.is_empty()
                || value.text.starts_with("unknown");
            let is_ours = is_x86_64 && !FOREIGN_SYSTEMS.iter().any(|it| value.text.contains(it));
            *foreign = (!is_ours).then(|| value.text.into());
            self.has_system_v_lists = is_ours || is_x86_64 && value.text.contains("apple");
            return Ok(());
        }
        if has(&|part| part == "E" || part.starts_with("p:") && !part.starts_with("p:64")) {
            return unsupported(value.span, "a target that is not 64-bit and little-endian");
        }
        self.types.wide_alignment = if value.text.contains("i128:128") { 16 } else { 8 };
        for (mangling, system) in [("m:w", "windows"), ("m:o", "apple")] {
            if has(&|part| part == mangling) {
                foreign.get_or_insert(system.into());
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Binding {
    pub linkage: Linkage,
    visibility: Visibility,
}

impl Binding {
    pub const PLAIN: Binding =
        Binding { linkage: Linkage::Public, visibility: Visibility::Default };

    /// Takes the words with which a definition or a declaration begins.
    pub fn read(scanner: &mut Scanner) -> Binding {
        let mut binding = Binding::PLAIN;
        while scanner.token.kind == Kind::Word {
            match scanner.token.text {
                "private" | "internal" => binding.linkage = Linkage::Internal,
                "weak" | "weak_odr" | "linkonce" | "linkonce_odr" | "extern_weak" => {
                    binding.linkage = Linkage::Weak
                }
                "common" => binding.linkage = Linkage::Common,
                "available_externally" => binding.linkage = Linkage::AvailableExternally,
                "hidden" => binding.visibility = Visibility::Hidden,
                "protected" => binding.visibility = Visibility::Protected,
                "external" | "dso_local" | "dso_preemptable" | "default" => {}
                _ => break,
            }
            scanner.advance();
        }
        binding
    }

    pub fn give_to(self, symbol: &mut Symbol) {
        (symbol.linkage, symbol.visibility) = (self.linkage, self.visibility);
    }
}

/// The module's constructors or destructors, if a global or a section of this name adds to them.
pub(super) fn hooks_named<'m>(module: &'m mut Module, name: &str) -> Option<&'m mut Vec<Hook>> {
    let starts = |names: &[&str]| names.iter().any(|start| name.starts_with(start));
    if starts(&["llvm.global_ctors", ".init_array", ".preinit_array", ".ctors"]) {
        return Some(&mut module.constructors);
    }
    starts(&["llvm.global_dtors", ".fini_array", ".dtors"]).then_some(&mut module.destructors)
}

pub(super) fn listed_hooks(list: &Data) -> impl Iterator<Item = Hook> {
    let functions = list.relocations.iter().filter(|it| it.offset % ENTRY_BYTES == FUNCTION_OFFSET);
    functions.map(|function| {
        let entry = &list.bytes[(function.offset - FUNCTION_OFFSET) as usize..];
        let priority = u32::from_le_bytes(entry.as_chunks().0[0]);
        Hook { priority: priority.try_into().unwrap_or(u16::MAX), function: function.target }
    })
}

pub(super) fn finish(module: &mut Module) {
    module.constructors.sort_by_key(|hook| hook.priority);
    module.destructors.sort_by_key(|hook| hook.priority);
    for symbol in module.symbols.iter_mut().filter(|symbol| symbol.name.contains('\\')) {
        // A first byte of 1 only says that the name is not to be decorated.
        if let Ok(name) = String::from_utf8(unescape(&symbol.name)) {
            symbol.name = name.trim_start_matches('\u{1}').into();
        }
    }
}
