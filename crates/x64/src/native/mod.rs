//! Whole programs as machine code: an ELF object, an assembly file, or memory that runs.

mod checks;
mod encode;
mod entry;
mod flat_memory;
mod forms;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod jit;
mod object_file;
mod runtime;
mod source_file;

pub use runtime::with_runtime;

use crate::asm::{Address, Asm, Base, Code, Place};
use crate::text::RUNTIME_PREFIX;
use rayon::prelude::*;
use regscope_ir::{Data, Definition, Diagnostic, Hook, Linkage, Module, Span, SymbolId};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// All of a program's data must be within reach of a 32-bit offset from all of its code.
const LARGEST_DATA: u64 = 1 << 30;
/// An object file holds every byte of data that is not both writable and zero.
const LARGEST_STORED_DATA: u64 = 128 << 20;
const CONSTRUCTORS: &str = ".init_array";
const DESTRUCTORS: &str = ".fini_array";

pub struct Program<'a> {
    module: &'a Module,
    functions: BTreeMap<SymbolId, Code>,
    /// The program's own definitions, and whatever else they mention.
    is_used: Vec<bool>,
    routines: BTreeMap<&'a str, SymbolId>,
}

/// Where a symbol's data goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    ReadOnly,
    /// Read-only once its addresses are filled in.
    Relocated,
    Writable,
    Zeroed,
    /// Zeroed, and placed by the linker.
    Common,
}

impl Section {
    fn of(data: &Data, linkage: Linkage) -> Self {
        match (data.read_only, data.relocations.is_empty()) {
            _ if linkage == Linkage::Common => Self::Common,
            (true, true) => Self::ReadOnly,
            (true, false) => Self::Relocated,
            (false, true) if data.bytes.iter().all(|&byte| byte == 0) => Self::Zeroed,
            (false, _) => Self::Writable,
        }
    }
}

fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Span::default(), message.into())
}

impl<'a> Program<'a> {
    /// Has `compile` make each of the module's functions, but only those of the runtime's that
    /// are needed. Several are made at once, and each thread reuses a `Scratch`.
    pub fn new<Scratch: Default>(
        module: &'a Module,
        compile: impl Fn(&mut Scratch, usize) -> Result<Code, Diagnostic> + Sync,
    ) -> Result<Self, Diagnostic> {
        if let Some(target) = &module.foreign_target {
            return Err(refusal(format!(
                "this module is for `{target}`, and machine code is made only for x86-64 Linux: give clang `--target=x86_64-linux-gnu`, or interpret it with `regscope run`"
            )));
        }
        if let Some((name, why)) = module.unsupported().next() {
            return Err(Diagnostic::new(why.span, format!("`{name}` cannot be compiled: {why}")));
        }
        let (mut routines, mut pending) = (BTreeMap::new(), Vec::new());
        for (id, symbol) in (0..).map(SymbolId).zip(&module.symbols) {
            match symbol.name.strip_prefix(RUNTIME_PREFIX) {
                Some(routine) => drop(routines.insert(routine, id)),
                None if !symbol.is_imported() => pending.push(id),
                None => {}
            }
        }
        pending.extend(module.constructors.iter().chain(&module.destructors).map(|it| it.function));
        let is_used = vec![false; module.symbols.len()];
        let mut program = Self { module, functions: BTreeMap::new(), is_used, routines };
        while !pending.is_empty() {
            let functions = program.mark_used(&mut pending);
            let make = |scratch: &mut _, (id, index)| (index, id, compile(scratch, index));
            let queue = functions.into_iter().par_bridge();
            let mut made: Vec<_> = queue.map_init(Scratch::default, make).collect();
            // Of several errors, the first in the text is given.
            made.sort_unstable_by_key(|&(index, ..)| index);
            for (_, id, code) in made {
                let code = code?;
                pending.extend(code.lines.iter().filter_map(|line| program.mention(line.0)));
                program.functions.insert(id, code);
            }
        }
        if program.bytes_of_data(|_| true) > LARGEST_DATA {
            return Err(refusal("a program's data may be at most 1 GiB on x86-64"));
        }
        if program.bytes_of_data(|section| !matches!(section, Section::Zeroed | Section::Common))
            > LARGEST_STORED_DATA
        {
            return Err(refusal(
                "a program's constant and initialised data may be at most 128 MiB",
            ));
        }
        Ok(program)
    }

    fn bytes_of_data(&self, counts: impl Fn(Section) -> bool) -> u64 {
        let counted = self.data().filter(|&(_, _, section)| counts(section));
        let sizes = counted.map(|(_, data, _)| data.size.saturating_add(data.align.into()));
        sizes.fold(0, u64::saturating_add)
    }

    /// Empties `pending`, and gives the functions among it, and among what its data points at,
    /// that were not yet in use. The largest come first, so that the threads finish together.
    fn mark_used(&mut self, pending: &mut Vec<SymbolId>) -> Vec<(SymbolId, usize)> {
        let mut functions = Vec::new();
        while let Some(id) = pending.pop() {
            match &self.module.symbol(id).definition {
                _ if std::mem::replace(&mut self.is_used[id.index()], true) => {}
                _ if self.module.symbol(id).is_imported() => {}
                &Definition::Function(index) => functions.push((id, index)),
                Definition::Data(data) => pending.extend(data.relocations.iter().map(|r| r.target)),
                _ => {}
            }
        }
        let size = |index: usize| self.module.functions[index].instruction_count();
        functions.sort_by_cached_key(|&(_, index)| Reverse(size(index)));
        functions
    }

    /// The symbol that a line refers to. None has two.
    fn mention(&self, asm: Asm) -> Option<SymbolId> {
        let Asm::Inst(_, places) = asm else { return None };
        places.into_iter().find_map(|place| match place {
            Place::Function(symbol) => Some(symbol),
            Place::Routine(name) => Some(self.routines[name]),
            Place::Memory(Address { base: Base::Symbol(symbol) | Base::Got(symbol), .. }, _) => {
                Some(symbol)
            }
            _ => None,
        })
    }

    fn used(&self) -> impl Iterator<Item = SymbolId> {
        (0..).map(SymbolId).zip(&self.is_used).filter(|(_, used)| **used).map(|(id, _)| id)
    }

    fn data(&self) -> impl Iterator<Item = (SymbolId, &'a Data, Section)> {
        self.used().filter_map(|id| {
            let symbol = Some(self.module.symbol(id)).filter(|symbol| !symbol.is_imported())?;
            let Definition::Data(data) = &symbol.definition else { return None };
            Some((id, data, Section::of(data, symbol.linkage)))
        })
    }

    /// Each constructor and destructor, with the section that lists it for the C library. The
    /// linker sorts those by their numbers, and puts the one with no number last.
    fn hooks(&self) -> impl Iterator<Item = (String, SymbolId)> {
        let listed = |section: &'static str| {
            move |&Hook { priority, function }| match priority {
                u16::MAX => (section.to_string(), function),
                _ => (format!("{section}.{priority:05}"), function),
            }
        };
        let constructors = self.module.constructors.iter().map(listed(CONSTRUCTORS));
        constructors.chain(self.module.destructors.iter().map(listed(DESTRUCTORS)))
    }

    #[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
    pub fn run(
        &self,
        _: &[String],
        _: &mut dyn std::io::Write,
    ) -> Result<regscope_ir::interp::Ending, Diagnostic> {
        Err(refusal("machine code runs only on x86-64 Linux: here, use `--engine allocated`"))
    }
}
