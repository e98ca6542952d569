//! Constants, and the data that is made of them.

use regscope_ir::{Data, Relocation, Span, Type};

use super::memory::split_offset;
use crate::cursor::Number;
use crate::symbols::Symbols;
use crate::tac::ast::{DataItem, Expr, ExprKind};
use crate::{Result, fail};

pub(super) fn number_bits(number: Number, ty: Type, span: Span) -> Result<u64> {
    match number {
        Number::Integer(n) if ty.is_float() => Ok(ty.float_bits(n as f64)),
        Number::Integer(n) if ty == Type::Bool => Ok((n != 0).into()),
        Number::Integer(n) => {
            ty.integer_bits(n).map_or_else(|| fail(span, format!("{n} does not fit in {ty}")), Ok)
        }
        Number::Float(x) if ty.is_float() => Ok(ty.float_bits(x)),
        Number::Float(_) => fail(span, "expected a whole number"),
    }
}

pub(super) fn symbol_plus_offset<'s>(expr: &Expr<'s>) -> Option<(&'s str, i32)> {
    let (base, offset) = split_offset(expr);
    if let ExprKind::Symbol(name) = *base.kind { Some((name, offset)) } else { None }
}

pub(super) fn initialised<'s>(item: &DataItem<'s>, symbols: &mut Symbols<'s>) -> Result<Data> {
    let mut data = Data { size: item.size.into(), align: 8, ..Data::default() };
    for (value, (ty, inner)) in item.values.iter().zip(item.typed_values()) {
        let bits = match *inner.kind {
            ExprKind::Number(number) => number_bits(number, ty, value.span)?,
            _ if let Some((name, addend)) = symbol_plus_offset(value) => {
                let offset = data.bytes.len() as u64;
                data.relocations.push(Relocation {
                    offset,
                    target: symbols.id(name),
                    addend: addend.into(),
                });
                0
            }
            _ => return fail(value.span, "data holds only numbers, and addresses such as `@f`"),
        };
        data.bytes.extend(&bits.to_le_bytes()[..ty.bytes() as usize]);
        if data.bytes.len() as u64 > data.size {
            return fail(
                value.span,
                format!("this does not fit in the {} bytes of `{}`", item.size, item.name.text),
            );
        }
    }
    Ok(data)
}
