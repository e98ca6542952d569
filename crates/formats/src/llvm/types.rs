//! LLVM's types, and how they are laid out in memory on x86-64.

use regscope_ir::{Span, Type};
use rustc_hash::FxHashMap;

use super::scanner::{Kind, Scanner};
use super::{LlvmReader, Result, VECTORS, invalid, unsupported};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Void,
    Int(u32),
    Ptr,
    Float(Type),
    /// An index into `Types::aggregates`.
    Aggregate(usize),
    /// One that has a size, but that no value of ours can hold.
    Other {
        what: &'static str,
        size: u32,
    },
}

pub struct Aggregate {
    size: u64,
    align: u64,
    pub members: Members,
}

pub enum Members {
    Array(Ty, u64),
    /// Each with its offset.
    Struct(Vec<(Ty, u64)>),
}

/// A named type may be used before the line that defines it, so each is parsed when first needed.
enum Named<'s> {
    Unread(Scanner<'s>),
    Read(Ty),
}

pub struct Types<'s> {
    pub aggregates: Vec<Aggregate>,
    named: FxHashMap<&'s str, Named<'s>>,
    /// Of integers wider than 64 bits, which LLVM 18 changed.
    pub wide_alignment: u64,
}

impl Default for Types<'_> {
    fn default() -> Self {
        Types { aggregates: Vec::new(), named: FxHashMap::default(), wide_alignment: 16 }
    }
}

const LARGEST: u64 = 1 << 47;

pub fn scalar(word: &str) -> Option<Ty> {
    Some(match word {
        "ptr" => Ty::Ptr,
        "void" => Ty::Void,
        "float" => Ty::Float(Type::F32),
        "double" => Ty::Float(Type::F64),
        "half" | "bfloat" => Ty::Other { what: "16-bit floats", size: 2 },
        "x86_fp80" | "fp128" | "ppc_fp128" => Ty::Other { what: "`long double`", size: 16 },
        "token" | "metadata" | "x86_mmx" | "x86_amx" => {
            Ty::Other { what: "a type that has no values in memory", size: 1 }
        }
        _ => Ty::Int(word.strip_prefix('i')?.parse().ok().filter(|bits| *bits > 0)?),
    })
}

/// The type of the variables that hold an integer of this many bits.
pub fn container(bits: u32) -> Type {
    match bits {
        1 => Type::Bool,
        2..=8 => Type::I8,
        9..=16 => Type::I16,
        17..=32 => Type::I32,
        _ => Type::I64,
    }
}

/// A type that one variable can hold. An integer narrower than its container is kept zero-extended
/// within it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scalar {
    pub ty: Type,
    pub bits: u32,
}

impl Scalar {
    pub fn whole(ty: Type) -> Scalar {
        Scalar { ty, bits: if ty == Type::Bool { 1 } else { ty.bits() } }
    }

    pub fn of(ty: Ty, span: Span) -> Result<Scalar> {
        match ty {
            Ty::Int(bits @ ..=64) => Ok(Scalar { ty: container(bits), bits }),
            Ty::Ptr => Ok(Scalar::whole(Type::Ptr)),
            Ty::Float(ty) => Ok(Scalar::whole(ty)),
            Ty::Void => invalid(span, "no value has type `void`"),
            Ty::Int(bits) => unsupported(span, format_args!("{bits}-bit integers")),
            Ty::Aggregate(_) => unsupported(span, "a struct or an array as a value"),
            Ty::Other { what, .. } => unsupported(span, what),
        }
    }

    pub fn is_odd(self) -> bool {
        self.bits != self.ty.bits()
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn signed(self, value: u64) -> i64 {
        (value << (64 - self.bits)) as i64 >> (64 - self.bits)
    }
}

impl Types<'_> {
    /// The distance between two of them in an array, and their alignment.
    pub fn layout(&self, ty: Ty) -> (u64, u64) {
        let size = match ty {
            Ty::Aggregate(index) => {
                return (self.aggregates[index].size, self.aggregates[index].align);
            }
            Ty::Int(bits @ 65..) => {
                return (
                    u64::from(bits).div_ceil(8).next_multiple_of(self.wide_alignment),
                    self.wide_alignment,
                );
            }
            Ty::Void => 1,
            Ty::Int(bits) => container(bits).bytes(),
            Ty::Ptr => 8,
            Ty::Float(ty) => ty.bytes(),
            Ty::Other { size, .. } => size,
        };
        (size.into(), size.into())
    }

    pub fn size(&self, ty: Ty) -> u64 {
        self.layout(ty).0
    }

    /// The type and offset of a member. An array's index may be out of its bounds.
    pub fn member(&self, ty: Ty, index: i64) -> Option<(Ty, i64)> {
        let Ty::Aggregate(aggregate) = ty else { return None };
        match &self.aggregates[aggregate].members {
            Members::Array(element, _) => {
                Some((*element, index.wrapping_mul(self.size(*element) as i64)))
            }
            Members::Struct(fields) => {
                fields.get(usize::try_from(index).ok()?).map(|field| (field.0, field.1 as i64))
            }
        }
    }

    pub fn element(&self, ty: Ty) -> Option<Ty> {
        let Ty::Aggregate(aggregate) = ty else { return None };
        if let Members::Array(element, _) = self.aggregates[aggregate].members {
            Some(element)
        } else {
            None
        }
    }

    fn add(&mut self, aggregate: Aggregate, span: Span) -> Result<Ty> {
        if aggregate.size > LARGEST {
            return invalid(span, "this type is larger than the address space");
        }
        self.aggregates.push(aggregate);
        Ok(Ty::Aggregate(self.aggregates.len() - 1))
    }
}

impl LlvmReader<'_> {
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let name = self.scanner.advance();
        self.scanner.expect("=")?;
        if !self.scanner.eat("type") {
            return invalid(
                name.span,
                "an instruction must be inside a function: `define i32 @f() { ... }`",
            );
        }
        self.types.named.insert(name.text, Named::Unread(self.scanner.clone()));
        self.scanner.skip_item();
        self.scanner.skip_trailer();
        Ok(())
    }

    pub(super) fn at_type(&self) -> bool {
        let token = self.scanner.token;
        match token.kind {
            Kind::Word => scalar(token.text).is_some(),
            Kind::Sign => matches!(token.text, "[" | "{" | "<"),
            kind => kind == Kind::Local,
        }
    }

    pub(super) fn scalar_type(&mut self) -> Result<Scalar> {
        let start = self.scanner.token.span;
        let ty = self.ty()?;
        Scalar::of(ty, self.scanner.since(start))
    }

    pub(super) fn ty(&mut self) -> Result<Ty> {
        let token = self.scanner.token;
        let ty = match token.kind {
            Kind::Word if let Some(ty) = scalar(token.text) => {
                self.scanner.advance();
                ty
            }
            Kind::Local => self.nested(Self::named_type)?,
            _ if token.is("opaque") => return unsupported(token.span, "an opaque struct"),
            _ if self.at_type() => self.nested(Self::aggregate_type)?,
            _ => return self.scanner.expected("a type"),
        };
        match self.scanner.token {
            next if next.is("*") => invalid(
                next.span,
                "typed pointers are from before LLVM 15; use a newer clang, or write `ptr`",
            ),
            next if next.is("addrspace") => unsupported(next.span, "address spaces"),
            _ => Ok(ty),
        }
    }

    fn named_type(&mut self) -> Result<Ty> {
        let name = self.scanner.advance();
        let definition = match self.types.named.get(name.text) {
            Some(Named::Read(ty)) => return Ok(*ty),
            Some(Named::Unread(definition)) => definition.clone(),
            None => {
                return unsupported(
                    name.span,
                    format_args!("the type `{}`, which is not defined above", name.text),
                );
            }
        };
        let resume = std::mem::replace(&mut self.scanner, definition);
        let ty = self.ty();
        self.scanner = resume;
        let ty = ty?;
        self.types.named.insert(name.text, Named::Read(ty));
        Ok(ty)
    }

    fn aggregate_type(&mut self) -> Result<Ty> {
        let open = self.scanner.advance();
        if open.is("{") || open.is("<") && self.scanner.eat("{") {
            return self.struct_type(open.is("<"), open.span);
        }
        if self.scanner.token.is("vscale") {
            return unsupported(open.span, VECTORS);
        }
        let count: u64 = self.scanner.number()?;
        self.scanner.expect("x")?;
        let element = self.ty()?;
        self.scanner.expect(if open.is("[") { "]" } else { ">" })?;
        let (size, align) = self.types.layout(element);
        let size = size.saturating_mul(count);
        match u32::try_from(size).ok().and_then(u32::checked_next_power_of_two) {
            _ if open.is("[") => self
                .types
                .add(Aggregate { size, align, members: Members::Array(element, count) }, open.span),
            Some(size) if element != Ty::Int(1) => Ok(Ty::Other { what: VECTORS, size }),
            _ => unsupported(open.span, VECTORS),
        }
    }

    fn struct_type(&mut self, packed: bool, span: Span) -> Result<Ty> {
        let (mut fields, mut size, mut align) = (Vec::new(), 0u64, 1);
        while !self.scanner.eat("}") {
            if !fields.is_empty() {
                self.scanner.expect(",")?;
            }
            let field = self.ty()?;
            let (field_size, field_align) = self.types.layout(field);
            let field_align = if packed { 1 } else { field_align };
            let offset = size.next_multiple_of(field_align);
            fields.push((field, offset));
            (size, align) = ((offset + field_size).min(2 * LARGEST), align.max(field_align));
        }
        if packed {
            self.scanner.expect(">")?;
        }
        self.types.add(
            Aggregate {
                size: size.next_multiple_of(align),
                align,
                members: Members::Struct(fields),
            },
            span,
        )
    }
}
