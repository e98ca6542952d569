//! LLVM IR text, as clang 15 and later write it for a 64-bit little-endian machine.
//!
//! Text that is not LLVM IR is an error. A definition that is valid but uses something that our IR
//! cannot express exactly becomes [`Definition::Unsupported`], and the rest of the module is read.
//! Declarations, attributes and metadata are not needed, since Compiler Explorer leaves them out.

mod body;
mod constants;
mod globals;
mod linking;
mod scanner;
mod types;

use regscope_ir::{Definition, Diagnostic, Module, Span, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::symbols::Symbols;
use crate::{Language, check_size, fail};
use linking::Binding;
pub use scanner::highlight;
use scanner::{Kind, Scanner};

const VECTORS: &str = "vectors (clang avoids them with `-fno-vectorize -fno-slp-vectorize`)";

/// Why a definition was not read.
enum Stop {
    Invalid(Diagnostic),
    Unsupported(Diagnostic),
}

type Result<T> = std::result::Result<T, Stop>;

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Stop {
        Stop::Invalid(error)
    }
}

fn invalid<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Ok(fail(span, message)?)
}

fn unsupported<T>(span: Span, what: impl std::fmt::Display) -> Result<T> {
    Err(Stop::Unsupported(Diagnostic::new(span, format!("it uses {what}"))))
}

/// Reads a module one definition at a time, so that a page can show progress and stay responsive.
pub struct LlvmReader<'s> {
    scanner: Scanner<'s>,
    types: types::Types<'s>,
    symbols: Symbols<'s>,
    /// By function, the number that stands for each block whose address is taken.
    block_numbers: FxHashMap<&'s str, FxHashMap<&'s str, u64>>,
    /// Tables of 32-bit relative addresses, which are held here as 64-bit absolute ones.
    widened_tables: FxHashSet<SymbolId>,
    unsupported_data: FxHashSet<SymbolId>,
    /// The attribute groups, such as `#4`, that mark a call as returning twice.
    returns_twice: FxHashSet<&'s str>,
    has_system_v_lists: bool,
    data_bytes: u64,
    nesting: usize,
}

impl<'s> LlvmReader<'s> {
    pub fn new(text: &'s str) -> crate::Result<LlvmReader<'s>> {
        check_size(text, Language::Llvm)?;
        let groups = text.rsplit(['\n', '\r']).take_while(|line| !line.starts_with('}'));
        let marked =
            groups.filter(|line| line.starts_with("attributes") && line.contains("returns_twice"));
        Ok(LlvmReader {
            scanner: Scanner::new(text),
            types: types::Types::default(),
            symbols: Symbols::default(),
            block_numbers: FxHashMap::default(),
            widened_tables: FxHashSet::default(),
            unsupported_data: FxHashSet::default(),
            returns_twice: marked.filter_map(|line| line.split_whitespace().nth(1)).collect(),
            has_system_v_lists: true,
            data_bytes: 0,
            nesting: 0,
        })
    }

    /// How many bytes of the text have been read.
    pub fn position(&self) -> usize {
        self.scanner.token.span.start as usize
    }

    /// Reads one function, global or other line. Gives false once there is nothing left.
    pub fn step(&mut self) -> crate::Result<bool> {
        let first = self.scanner.token;
        self.nesting = 0;
        let outcome = match (first.kind, first.text) {
            (Kind::End, _) => return Ok(false),
            (Kind::Global, _) => self.global(),
            (Kind::Local, _) => self.type_definition(),
            (Kind::Word, "define") => self.function(),
            (Kind::Word, "declare") => self.declaration(),
            (Kind::Word, "target") => self.target(),
            (Kind::Word, "module") => unsupported(first.span, "assembly outside any function"),
            (Kind::Metadata, _)
            | (Kind::Word, "source_filename" | "attributes" | "uselistorder") => {
                self.scanner.skip_line()
            }
            (Kind::Word, comdat) if comdat.starts_with('$') => self.scanner.skip_line(),
            _ => self.scanner.expected("a definition, such as `define` or `@name =`"),
        };
        match outcome {
            Ok(()) => Ok(true),
            Err(Stop::Invalid(error)) => Err(error),
            Err(Stop::Unsupported(reason)) => {
                fail(reason.span, format!("this module cannot be read: {reason}"))
            }
        }
    }

    /// Reads whatever is left.
    pub fn finish(mut self) -> crate::Result<Module> {
        while self.step()? {}
        let mut module = self.symbols.module;
        linking::finish(&mut module);
        if module.functions.is_empty() {
            return match module.unsupported().next() {
                Some((name, reason)) => {
                    fail(reason.span, format!("`{name}` is not supported: {reason}"))
                }
                None => fail(Span::default(), "the module defines no functions"),
            };
        }
        Ok(module)
    }

    /// Only its linkage and visibility say anything that its uses do not.
    fn declaration(&mut self) -> Result<()> {
        self.scanner.advance();
        while self.scanner.token.kind == Kind::Metadata {
            self.scanner.advance();
        }
        let binding = Binding::read(&mut self.scanner);
        while !self.scanner.at_new_line() && self.scanner.token.kind != Kind::Global {
            self.scanner.advance();
        }
        let name = self.scanner.expect_kind(Kind::Global, "a function's name")?;
        self.scanner.skip_trailer();
        if binding != Binding::PLAIN {
            binding.give_to(self.symbols.get_mut(name.text));
        }
        Ok(())
    }

    fn function(&mut self) -> Result<()> {
        let start = self.scanner.clone();
        while !matches!(self.scanner.token.kind, Kind::Global | Kind::End) {
            self.scanner.advance();
        }
        let name = self.scanner.expect_kind(Kind::Global, "a function's name")?;
        self.scanner = start.clone();
        let keyword = self.scanner.advance();
        Binding::read(&mut self.scanner).give_to(self.symbols.get_mut(name.text));
        match body::read(self, name.text, keyword.span) {
            Ok(function) => Ok(self.symbols.add_function(name.text, name.span, function)?),
            Err(Stop::Unsupported(reason)) => {
                self.scanner = start;
                self.scanner.skip_function()?;
                Ok(self.symbols.define(name.text, name.span, Definition::Unsupported(reason))?)
            }
            Err(error) => Err(error),
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == crate::MAX_NESTING {
            return Ok(crate::too_deep(self.scanner.token.span)?);
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }
}
