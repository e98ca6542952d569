//! A whole program: its functions, its data and the symbols that name them.

use crate::{Diagnostic, Function, Type};

/// An index into [`Module::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub u32);

impl SymbolId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    /// In source order. Each has a symbol, whose name is the same but for any escapes.
    pub functions: Vec<Function>,
    pub symbols: Vec<Symbol>,
    /// Present when the program uses addresses that it never allocated, as textbooks and ILOC do.
    pub flat_memory: Option<FlatMemory>,
    /// What the reader assumed that the program's writer might not expect.
    pub notes: Vec<Diagnostic>,
    /// Whether it is an error to load what `Alloc` gave before storing to it, as in Bril.
    pub heap_starts_unwritten: bool,
    /// They run before the program, in this order.
    pub constructors: Vec<Hook>,
    /// They run after it, last first.
    pub destructors: Vec<Hook>,
    /// The system that the source was compiled for, if that is not x86-64 with System V's
    /// conventions. Such a module can be interpreted, but not compiled.
    pub foreign_target: Option<String>,
}

/// A function that runs before or after the program. A list of them is in order of priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hook {
    pub priority: u16,
    pub function: SymbolId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub definition: Definition,
}

impl Symbol {
    pub fn new(name: impl Into<String>, linkage: Linkage, definition: Definition) -> Symbol {
        Symbol { name: name.into(), linkage, visibility: Visibility::Default, definition }
    }

    /// Whether a linker must find it in another object.
    pub fn is_imported(&self) -> bool {
        self.definition == Definition::External || self.linkage == Linkage::AvailableExternally
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    Public,
    /// Public, but another object's definition wins; if external, it may be missing.
    Weak,
    /// Zeroed data that is one with any other of its name, at the largest of their sizes.
    Common,
    /// A copy of another object's definition, for use only where nothing is linked.
    AvailableExternally,
}

/// What a shared library does with a symbol that is not internal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Default,
    /// It is not exported.
    Hidden,
    /// It is exported, and cannot be replaced.
    Protected,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    /// An index into [`Module::functions`].
    Function(usize),
    Data(Data),
    /// A function or data that the module only refers to.
    External,
    /// A named constant, whose "address" is its value: see [`crate::Variable::constant`].
    Constant,
    /// Defined in the source with something that the IR cannot express. It must not be compiled.
    Unsupported(Diagnostic),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    pub size: u64,
    pub align: u32,
    pub read_only: bool,
    /// The first bytes, covering at least every relocation. The rest, up to `size`, are zero.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// The eight bytes at `offset` hold the address of `target`, plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub target: SymbolId,
    pub addend: i64,
}

/// Memory in which every address is valid, and zero until written. Only the low 32 bits of an address
/// count, so an `I32` may serve as one. A module that has it has no data and allocates nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FlatMemory {
    /// Addresses, and the bytes stored there before the run.
    pub initial: Vec<(u64, Vec<u8>)>,
    /// Each address holds a word of its own and not a byte, so that it does not matter whether the
    /// program takes words to be 1, 4 or 8 addresses apart. All its accesses are of 8 bytes.
    pub has_words: bool,
}

impl FlatMemory {
    pub fn bytes_per_address(&self) -> u8 {
        if self.has_words { 8 } else { 1 }
    }
}

impl Module {
    pub fn symbol(&self, symbol: SymbolId) -> &Symbol {
        &self.symbols[symbol.index()]
    }

    /// C's `long`, which Windows keeps at 32 bits.
    pub fn c_long(&self) -> Type {
        let is_windows = |target: &str| {
            (target.contains("windows") || target.contains("mingw")) && !target.contains("cygnus")
        };
        if self.foreign_target.as_deref().is_some_and(is_windows) { Type::I32 } else { Type::I64 }
    }

    /// The index in `functions` of the one with this name.
    pub fn find_function(&self, name: &str) -> Option<usize> {
        self.functions.iter().position(|function| function.name == name)
    }

    /// The names of the definitions that could not be read, each with its reason.
    pub fn unsupported(&self) -> impl Iterator<Item = (&str, &Diagnostic)> {
        self.symbols.iter().filter_map(|symbol| match &symbol.definition {
            Definition::Unsupported(reason) => Some((symbol.name.as_str(), reason)),
            _ => None,
        })
    }
}
