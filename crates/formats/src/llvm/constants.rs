//! Scalar constants and constant expressions, which fold to a number or a symbol plus one.

use regscope_ir::{Definition, Span, SymbolId, Type};

use super::scanner::{Kind, Token};
use super::types::{Scalar, Ty};
use super::{LlvmReader, Result, invalid, unsupported};

/// `plus - minus + bits`
#[derive(Clone, Copy, Default)]
pub struct Constant {
    pub plus: Option<SymbolId>,
    pub minus: Option<SymbolId>,
    pub bits: u64,
}

impl Constant {
    fn number(bits: u64) -> Constant {
        Constant { bits, ..Constant::default() }
    }
}

const EXPRESSIONS: [&str; 10] = [
    "getelementptr",
    "ptrtoint",
    "inttoptr",
    "bitcast",
    "trunc",
    "add",
    "sub",
    "blockaddress",
    "dso_local_equivalent",
    "no_cfi",
];
#[rustfmt::skip]
const OTHER_EXPRESSIONS: [&str; 15] = [
    "icmp", "fcmp", "select", "zext", "sext", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "addrspacecast", "splat", "asm",
];
const LITERALS: [&str; 6] = ["true", "false", "null", "undef", "poison", "zeroinitializer"];

/// Whether a word begins a value, and so is not an attribute.
pub fn begins_value(word: &str) -> bool {
    LITERALS.contains(&word) || EXPRESSIONS.contains(&word) || OTHER_EXPRESSIONS.contains(&word)
}

impl<'s> LlvmReader<'s> {
    pub(super) fn constant(&mut self, ty: Scalar) -> Result<Constant> {
        let token = self.scanner.token;
        let is_keyword = token.kind == Kind::Word && begins_value(token.text);
        if !(is_keyword || matches!(token.kind, Kind::Number | Kind::Global)) {
            return self.scanner.expected("a value");
        }
        self.scanner.advance();
        match token.text {
            _ if token.kind == Kind::Number => literal(token, ty).map(Constant::number),
            _ if token.kind == Kind::Global => self.address_of(token),
            // `undef` and `poison` may be any value. Zero keeps every engine in agreement.
            word if LITERALS.contains(&word) => Ok(Constant::number((word == "true").into())),
            "asm" => unsupported(token.span, "inline assembly"),
            word if OTHER_EXPRESSIONS.contains(&word) => {
                unsupported(token.span, format_args!("`{word}` in a constant expression"))
            }
            _ => self.nested(|reader| reader.expression(token, ty)),
        }
    }

    fn address_of(&mut self, name: Token<'s>) -> Result<Constant> {
        let symbol = self.symbols.id(name.text);
        if self.unsupported_data.contains(&symbol)
            && let Definition::Unsupported(reason) = &self.symbols.module.symbol(symbol).definition
        {
            return unsupported(name.span, format_args!("`{}`, and {reason}", name.text));
        }
        Ok(Constant { plus: Some(symbol), ..Constant::default() })
    }

    fn typed_constant(&mut self) -> Result<(Constant, Scalar)> {
        self.skip_attributes_before_type();
        let ty = self.scalar_type()?;
        Ok((self.constant(ty)?, ty))
    }

    pub(super) fn skip_attributes_before_type(&mut self) {
        while self.scanner.token.kind == Kind::Word && !self.at_type() {
            self.skip_attribute();
        }
    }

    /// A word, with its number or its brackets.
    pub(super) fn skip_attribute(&mut self) {
        let word = self.scanner.advance();
        let is_attached =
            self.scanner.token.is("(") && self.scanner.token.span.start == word.span.end;
        if is_attached || word.is("align") {
            self.scanner.skip_item();
        }
    }

    fn expression(&mut self, opcode: Token, ty: Scalar) -> Result<Constant> {
        if matches!(opcode.text, "dso_local_equivalent" | "no_cfi") {
            return self.constant(ty);
        }
        while self.scanner.token.kind == Kind::Word {
            self.skip_attribute();
        }
        self.scanner.expect("(")?;
        let folded = match opcode.text {
            "blockaddress" => Some(self.block_address()?),
            "getelementptr" => self.constant_address()?,
            "add" | "sub" => self.sum(opcode.is("sub"))?,
            _ => self.cast(ty)?,
        };
        self.scanner.expect(")")?;
        match folded {
            Some(constant) if constant.plus.is_none() => {
                Ok(Constant { bits: constant.bits & ty.mask(), ..constant })
            }
            Some(constant) => Ok(constant),
            None => unsupported(
                self.scanner.since(opcode.span),
                "a constant expression that is not an address plus a number",
            ),
        }
    }

    fn cast(&mut self, to: Scalar) -> Result<Option<Constant>> {
        let (value, _) = self.typed_constant()?;
        self.scanner.expect("to")?;
        self.ty()?;
        let keeps_address = to.bits == 64 && !to.ty.is_float() || value.minus.is_some();
        Ok((value.plus.is_none() || keeps_address).then_some(value))
    }

    fn sum(&mut self, subtracts: bool) -> Result<Option<Constant>> {
        let (a, _) = self.typed_constant()?;
        self.scanner.expect(",")?;
        let (b, _) = self.typed_constant()?;
        let bits =
            if subtracts { a.bits.wrapping_sub(b.bits) } else { a.bits.wrapping_add(b.bits) };
        Ok(match (b.plus, subtracts) {
            _ if a.minus.or(b.minus).is_some() => None,
            (None, _) => Some(Constant { bits, ..a }),
            (_, true) if a.plus == b.plus => Some(Constant::number(bits)),
            (minus, true) => a.plus.map(|_| Constant { minus, bits, ..a }),
            (_, false) => a.plus.is_none().then_some(Constant { bits, ..b }),
        })
    }

    fn constant_address(&mut self) -> Result<Option<Constant>> {
        let mut ty = self.ty()?;
        self.scanner.expect(",")?;
        let (mut address, _) = self.typed_constant()?;
        let mut is_first = true;
        while self.scanner.eat(",") {
            let (index, index_type) = self.typed_constant()?;
            let offset;
            (ty, offset) =
                self.step_into(ty, index_type.signed(index.bits), std::mem::take(&mut is_first))?;
            address.bits = address.bits.wrapping_add_signed(offset);
            if index.plus.is_some() {
                return unsupported(self.scanner.token.span, "an address as a constant index");
            }
        }
        Ok(Some(address))
    }

    /// The type that one index of a `getelementptr` leads to, and the offset that it adds.
    pub(super) fn step_into(&self, ty: Ty, index: i64, is_first: bool) -> Result<(Ty, i64)> {
        let span = Span { start: self.scanner.end, end: self.scanner.end };
        match self.types.member(ty, index) {
            _ if is_first => Ok((ty, index.wrapping_mul(self.types.size(ty) as i64))),
            Some(member) => Ok(member),
            None if let Ty::Other { what, .. } = ty => unsupported(span, what),
            None => invalid(span, "this index selects no member of its type"),
        }
    }

    /// A block's address is a small number, on which `indirectbr` switches.
    fn block_address(&mut self) -> Result<Constant> {
        let function = self.scanner.expect_kind(Kind::Global, "a function")?;
        self.scanner.expect(",")?;
        let block = self.scanner.expect_kind(Kind::Local, "a label")?;
        Ok(Constant::number(self.block_number(function.text, &block.text[1..])))
    }

    pub(super) fn block_number(&mut self, function: &'s str, block: &'s str) -> u64 {
        let numbers = self.block_numbers.entry(function).or_default();
        let next = numbers.len() as u64 + 1;
        *numbers.entry(block).or_insert(next)
    }
}

fn literal(token: Token, ty: Scalar) -> Result<u64> {
    let bits = match token.text.strip_prefix("0x") {
        _ if !ty.ty.is_float() => token
            .text
            .parse()
            .ok()
            .and_then(|n| Type::I64.integer_bits(n))
            .map(|bits| bits & ty.mask()),
        // Even a `float` is written as the bits of a `double`.
        Some(digits) => {
            u64::from_str_radix(digits, 16).ok().map(|bits| ty.ty.float_bits(f64::from_bits(bits)))
        }
        None => token.text.parse().ok().map(|number| ty.ty.float_bits(number)),
    };
    bits.map_or_else(
        || invalid(token.span, format!("this is not a constant of type {}", ty.ty)),
        Ok,
    )
}
