//! Global variables and their initialisers.

use regscope_ir::{Data, Definition, Hook, Linkage, Relocation, Span, SymbolId};

use super::constants::Constant;
use super::linking::{Binding, hooks_named, listed_hooks};
use super::scanner::Kind;
use super::types::{Members, Scalar, Ty};
use super::{LlvmReader, Result, Stop, invalid, unsupported};

const MAX_DATA_BYTES: u64 = 128 << 20;

/// A global's data while it is being filled in.
struct Image {
    symbol: SymbolId,
    data: Data,
    /// Each the 32-bit distance from the global's start to its target.
    relative: Vec<Relocation>,
}

impl LlvmReader<'_> {
    pub(super) fn global(&mut self) -> Result<()> {
        let name = self.scanner.advance();
        if matches!(name.text, "llvm.used" | "llvm.compiler.used" | "llvm.global.annotations") {
            return self.scanner.skip_line();
        }
        self.scanner.expect("=")?;
        let (symbol, start) = (self.symbols.id(name.text), self.scanner.clone());
        let definition = match self.global_definition(symbol) {
            Err(Stop::Unsupported(reason)) => {
                self.scanner = start;
                self.scanner.skip_line()?;
                self.unsupported_data.insert(symbol);
                Definition::Unsupported(reason)
            }
            read => read?,
        };
        let is_list = name.text.starts_with("llvm.");
        match (&definition, hooks_named(&mut self.symbols.module, name.text).filter(|_| is_list)) {
            (Definition::Data(list), Some(hooks)) => {
                hooks.extend(listed_hooks(list));
                return Ok(());
            }
            (_, Some(_)) => self.stop_runs_at(name.text, symbol),
            (_, None) => {}
        }
        Ok(self.symbols.define(name.text, name.span, definition)?)
    }

    /// If `list` names what runs before or after `main`, no run may pass over this unread part of it.
    fn stop_runs_at(&mut self, list: &str, unsupported: SymbolId) {
        if let Some(hooks) = hooks_named(&mut self.symbols.module, list) {
            hooks.push(Hook { priority: 0, function: unsupported });
        }
    }

    fn global_definition(&mut self, symbol: SymbolId) -> Result<Definition> {
        let is_external = matches!(self.scanner.token.text, "external" | "extern_weak");
        let binding = Binding::read(&mut self.scanner);
        binding.give_to(&mut self.symbols.module.symbols[symbol.index()]);
        let read_only = loop {
            let word = self.scanner.expect_kind(Kind::Word, "`global` or `constant`")?;
            match word.text {
                "global" | "constant" => break word.is("constant"),
                "thread_local" => return unsupported(word.span, "thread-local storage"),
                "alias" | "ifunc" | "addrspace" => {
                    return unsupported(word.span, format_args!("`{}`", word.text));
                }
                _ => {}
            }
        };
        if is_external {
            self.scanner.skip_trailer();
            return Ok(Definition::External);
        }
        let (start, ty) = (self.scanner.token.span, self.ty()?);
        let (size, align) = self.types.layout(ty);
        let data = Data { size, align: align as u32, read_only, ..Data::default() };
        let mut image = Image { symbol, data, relative: Vec::new() };
        self.initialiser(ty, 0, &mut image)?;
        while self.scanner.eat(",") {
            match self.scanner.advance() {
                word if word.is("align") => image.data.align = self.alignment()?,
                word if word.is("section") => {
                    self.stop_runs_at(self.scanner.token.text, symbol);
                    return unsupported(word.span, "a section of its own");
                }
                _ => {
                    while !self.scanner.at_new_line() && !self.scanner.token.is(",") {
                        self.scanner.skip_item();
                    }
                }
            }
        }
        self.scanner.skip_trailer();
        self.widen_table(&mut image, binding.linkage, start)?;
        Ok(Definition::Data(image.data))
    }

    pub(super) fn alignment(&mut self) -> Result<u32> {
        let (span, align) = (self.scanner.token.span, self.scanner.number::<u32>()?);
        if align.is_power_of_two() {
            Ok(align)
        } else {
            invalid(span, "an alignment must be a power of two")
        }
    }

    /// A switch's table of relative addresses becomes one of absolute addresses, twice the size.
    fn widen_table(&mut self, image: &mut Image, linkage: Linkage, span: Span) -> Result<()> {
        let data = &mut image.data;
        if image.relative.is_empty() {
            return Ok(());
        }
        if linkage != Linkage::Internal || data.size != 4 * image.relative.len() as u64 {
            return unsupported(span, "relative addresses");
        }
        data.relocations = image
            .relative
            .iter()
            .map(|entry| Relocation { offset: 2 * entry.offset, ..*entry })
            .collect();
        (data.size, data.align) = (2 * data.size, 8);
        data.bytes = vec![0; data.size as usize];
        self.widened_tables.insert(image.symbol);
        Ok(())
    }

    fn initialiser(&mut self, ty: Ty, offset: u64, image: &mut Image) -> Result<()> {
        let start = self.scanner.token.span;
        if self.scanner.eat("zeroinitializer")
            || self.scanner.eat("undef")
            || self.scanner.eat("poison")
        {
            return Ok(());
        }
        if let Ty::Aggregate(index) = ty {
            return self.nested(|reader| reader.aggregate(index, offset, image));
        }
        let ty = Scalar::of(ty, start)?;
        let Constant { plus, minus, bits } = self.constant(ty)?;
        let relocation = |target| Relocation { offset, target, addend: bits as i64 };
        match (plus, minus) {
            (None, _) => {}
            (Some(target), None) if ty.bits == 64 => {
                image.data.relocations.push(relocation(target))
            }
            (Some(target), Some(base)) if ty.bits == 32 && base == image.symbol => {
                image.relative.push(relocation(target))
            }
            _ => return unsupported(self.scanner.since(start), "the difference of two addresses"),
        }
        let bits = if plus.is_some() { 0 } else { bits };
        self.write(&bits.to_le_bytes()[..ty.ty.bytes() as usize], offset, image, start)
    }

    fn aggregate(&mut self, index: usize, offset: u64, image: &mut Image) -> Result<()> {
        let (start, ty) = (self.scanner.token.span, Ty::Aggregate(index));
        if self.scanner.eat("c") {
            let bytes = unescape(self.scanner.expect_kind(Kind::String, "a string")?.text);
            if bytes.len() as u64 != self.types.size(ty) {
                let message = format!(
                    "this string has {} bytes, but its type has {}",
                    bytes.len(),
                    self.types.size(ty)
                );
                return invalid(self.scanner.since(start), message);
            }
            return self.write(&bytes, offset, image, start);
        }
        let (count, open, close) = match &self.types.aggregates[index].members {
            Members::Array(_, count) => (*count, "[", "]"),
            Members::Struct(fields) => (fields.len() as u64, "{", "}"),
        };
        let packed = self.scanner.eat("<");
        self.scanner.expect(open)?;
        for position in 0..count {
            if position > 0 {
                self.scanner.expect(",")?;
            }
            self.ty()?;
            let (member, at) = self.step_into(ty, position as i64, false)?;
            self.initialiser(member, offset + at as u64, image)?;
        }
        self.scanner.expect(close)?;
        if packed { self.scanner.expect(">") } else { Ok(()) }
    }

    fn write(&mut self, bytes: &[u8], offset: u64, image: &mut Image, span: Span) -> Result<()> {
        let held = &mut image.data.bytes;
        let added = (offset + bytes.len() as u64).saturating_sub(held.len() as u64);
        if self.data_bytes + added > MAX_DATA_BYTES {
            return unsupported(
                span,
                format_args!("more than {} MiB of initialised data", MAX_DATA_BYTES >> 20),
            );
        }
        self.data_bytes += added;
        held.resize(offset as usize, 0);
        held.extend(bytes);
        Ok(())
    }
}

/// A backslash comes before two hexadecimal digits, or before another backslash.
pub(super) fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let code = escaped.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        rest = if code.is_some() {
            &escaped[2..]
        } else {
            escaped.strip_prefix('\\').unwrap_or(escaped)
        };
    }
    bytes.extend(rest.as_bytes());
    bytes
}
