//! Loads, stores, addresses and stack areas.

use regscope_ir::{Address, BinaryOp, Op, Operand, Type};

use super::{Body, Value};
use crate::llvm::scanner::Kind;
use crate::llvm::types::{Scalar, container};
use crate::llvm::{Result, invalid, unsupported};

const LARGEST_AREA: u64 = 1 << 30;

/// The fewest accesses that cover exactly `size` bytes: each an offset and a type.
pub(super) fn pieces(size: u32) -> impl Iterator<Item = (u32, Type)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let ty = container(8 << (size - offset).min(8).checked_ilog2()?);
        offset += ty.bytes();
        Some((offset - ty.bytes(), ty))
    })
}

fn at(offset: u32) -> Address {
    Address { scale: 0, offset: offset as i32 }
}

impl Body<'_, '_> {
    /// Gives whether the access is volatile.
    fn access_flags(&mut self) -> bool {
        self.reader.scanner.eat("atomic");
        self.reader.scanner.eat("volatile")
    }

    /// The pointer, and whether the access is sequentially consistent.
    fn accessed(&mut self, is_volatile: bool) -> Result<(Operand, bool)> {
        let (pointer, _) = self.next_value()?;
        self.volatile.extend(pointer.var().filter(|_| is_volatile));
        Ok((pointer, self.ordering()))
    }

    fn ordering(&mut self) -> bool {
        let mut is_total = false;
        while self.reader.scanner.token.kind == Kind::Word && !self.reader.scanner.at_new_line() {
            is_total |= self.reader.scanner.token.is("seq_cst");
            self.reader.skip_attribute();
        }
        is_total
    }

    pub(super) fn load(&mut self) -> Result<Value> {
        let is_volatile = self.access_flags();
        let ty = self.reader.scalar_type()?;
        let (pointer, _) = self.accessed(is_volatile)?;
        let loaded = self.load_bytes(pointer, 0, ty.bits.div_ceil(8), ty.ty);
        Ok((if ty.bits % 8 == 0 { loaded } else { self.normalise(loaded, ty) }, ty))
    }

    /// Zero-extended to `ty`.
    pub(super) fn load_bytes(
        &mut self,
        pointer: Operand,
        start: u32,
        size: u32,
        ty: Type,
    ) -> Operand {
        if size == ty.bytes() {
            return self.compute(Op::Load(ty, at(start)), vec![pointer], ty);
        }
        let mut whole = None;
        for (offset, piece_type) in pieces(size) {
            let piece =
                self.compute(Op::Load(piece_type, at(start + offset)), vec![pointer], piece_type);
            let piece = self.resize(piece_type, ty, piece);
            whole = Some(whole.map_or(piece, |low| {
                let high = self.with_constant(BinaryOp::Shl, ty, piece, 8 * u64::from(offset));
                self.binary(BinaryOp::Or, ty, low, high)
            }));
        }
        whole.unwrap_or(Operand::Const(0))
    }

    pub(super) fn store(&mut self) -> Result<()> {
        let is_volatile = self.access_flags();
        let (value, ty) = self.value()?;
        let (pointer, is_total) = self.accessed(is_volatile)?;
        let size = ty.bits.div_ceil(8);
        if size == ty.ty.bytes() {
            self.store_at(pointer, 0, ty.ty, value);
        } else {
            for (offset, piece_type) in pieces(size) {
                let lowered =
                    self.with_constant(BinaryOp::UShr, ty.ty, value, 8 * u64::from(offset));
                let piece = self.resize(ty.ty, piece_type, lowered);
                self.store_at(pointer, offset, piece_type, piece);
            }
        }
        if is_total {
            self.builder.emit(None, Op::Fence, Vec::new());
        }
        Ok(())
    }

    pub(super) fn store_at(&mut self, pointer: Operand, offset: u32, ty: Type, value: Operand) {
        self.builder.emit(None, Op::Store(ty, at(offset)), vec![value, pointer]);
    }

    /// x86 orders everything else by itself.
    pub(super) fn fence(&mut self) -> Result<()> {
        let op = if self.ordering() { Op::Fence } else { Op::Nop };
        self.extend_span();
        self.builder.emit(None, op, Vec::new());
        Ok(())
    }

    pub(super) fn stack_area(&mut self) -> Result<Value> {
        self.reader.skip_attributes_before_type();
        let ty = self.reader.ty()?;
        let (size, mut align) = self.reader.types.layout(ty);
        self.extend_span();
        let count = if self.eat_operand_comma() { self.value()?.0 } else { Operand::Const(1) };
        if self.reader.scanner.token.is(",") && self.reader.scanner.peek_second().is("align") {
            self.reader.scanner.advance();
            self.reader.scanner.advance();
            align = self.reader.alignment()?.into();
        }
        let span = self.builder.span;
        match count {
            _ if align > 16 => unsupported(span, "stack memory aligned to more than 16 bytes"),
            Operand::Const(count) if size.saturating_mul(count) >= LARGEST_AREA => {
                unsupported(span, "1 GiB or more of stack memory")
            }
            Operand::Const(count) if self.builder.is_in_first_block() => {
                let op = Op::Alloca {
                    size: (size * count) as u32,
                    align: align as u32,
                    volatile: false,
                };
                Ok((self.compute(op, Vec::new(), Type::Ptr), Scalar::whole(Type::Ptr)))
            }
            _ => unsupported(span, "stack memory whose size is not fixed"),
        }
    }

    pub(super) fn element_address(&mut self) -> Result<Value> {
        self.reader.skip_attributes_before_type();
        let mut ty = self.reader.ty()?;
        let (mut base, pointer) = self.next_value()?;
        let (mut indices, mut offset, mut is_first) = (Vec::new(), 0i64, true);
        while self.eat_operand_comma() {
            let index = self.value()?;
            let is_first = std::mem::take(&mut is_first);
            if let Operand::Const(bits) = index.0 {
                let step = self.reader.step_into(ty, index.1.signed(bits), is_first)?;
                (ty, offset) = (step.0, offset.wrapping_add(step.1));
                continue;
            }
            let is_array = is_first || self.reader.types.element(ty).is_some();
            let (element, stride) = self.reader.step_into(ty, 1, is_first)?;
            if !is_array || index.1.ty.is_float() {
                return invalid(
                    self.builder.span,
                    "only an array's index may be a variable, and it must be an integer",
                );
            }
            indices.push((index, stride as u64));
            ty = element;
        }
        if i32::try_from(offset).is_err() {
            indices.push((
                (Operand::Const(std::mem::take(&mut offset) as u64), Scalar::whole(Type::I64)),
                1,
            ));
        }
        if indices.is_empty() {
            base = self.compute(
                Op::Address(Address { scale: 0, offset: offset as i32 }),
                vec![base],
                Type::Ptr,
            );
        }
        for (position, &(index, stride)) in indices.iter().enumerate() {
            let offset = if position + 1 == indices.len() { offset as i32 } else { 0 };
            base = self.indexed(base, index, stride, offset);
        }
        Ok((base, pointer))
    }

    fn indexed(&mut self, base: Operand, index: Value, stride: u64, offset: i32) -> Operand {
        let index = self.sign_extend(index, Type::I64);
        let (index, scale) = match stride {
            1 | 2 | 4 | 8 => (index, stride as u8),
            _ if stride.is_power_of_two() => {
                (self.with_constant(BinaryOp::Shl, Type::I64, index, stride.ilog2().into()), 1)
            }
            _ => (self.with_constant(BinaryOp::Mul, Type::I64, index, stride), 1),
        };
        self.compute(Op::Address(Address { scale, offset }), vec![base, index], Type::Ptr)
    }
}
