//! Moves of every kind, and constants. Flags are never live here, so `xor` may make a zero.

use super::Emitter;
use crate::asm::{Asm, Base, Cause, Mnemonic::*, Place};
use crate::op::{Arg, Memory};
use regscope_core::{Class, Edit, Loc};
use regscope_ir::{Conversion, Linkage, Operand, SymbolId, Type};
use std::ops::Range;

/// The farthest from a symbol that one instruction reaches, wherever the linker puts it.
const NEAR: u32 = 1 << 24;

fn is_float(place: Place) -> bool {
    matches!(place, Place::Reg(reg, _) if reg.class() == Class::Float)
}

impl Emitter<'_> {
    pub(super) fn edits(&mut self, indices: Range<usize>) {
        let cause = self.cause;
        for index in indices {
            self.cause = Cause::Edit(index);
            self.edit(self.allocation.edits[index]);
        }
        self.cause = cause;
    }

    fn edit(&mut self, Edit { from, to, size, value, swap, .. }: Edit) {
        let (target, source) = (self.place(to, size), self.place(from, size));
        match value.filter(|_| from == Loc::Constant) {
            _ if swap => self.put(Xchg, [target, source].map(|reg| reg.resized(size.max(4)))),
            None => self.copy(target, source),
            Some(value) => match self.lowered.values[value].constant {
                Some(constant) => self.constant(target, self.lowered.values[value].ty, constant),
                None => self.put(Lea, [target, Place::Memory(self.frame.area(value), 8)]),
            },
        }
    }

    /// A constant that has no register yet is made when it gets one.
    pub(super) fn define_constant(&mut self, ty: Type, constant: Operand) {
        let (result, place) = self.mention(0);
        if place != Loc::Constant {
            let to = self.place(place, self.function.values()[result.value].size);
            self.constant(to, ty, constant);
        }
    }

    fn constant(&mut self, to: Place, ty: Type, constant: Operand) {
        match constant {
            Operand::Const(bits) => self.copy(to, Place::Immediate(ty.signed(bits))),
            Operand::Symbol(symbol, offset) => self.symbol_address(to.resized(8), symbol, offset),
            Operand::Undef | Operand::Var(_) => {}
        }
    }

    /// Another object may define or move any symbol that is not internal.
    fn symbol_address(&mut self, to: Place, symbol: SymbolId, offset: i32) {
        let (mnemonic, address) = match self.module.symbol(symbol).linkage {
            Linkage::Internal if offset.unsigned_abs() < NEAR => {
                (Lea, Base::Symbol(symbol).plus(offset))
            }
            Linkage::Internal => (Lea, Base::Symbol(symbol).plus(0)),
            _ => (Mov, Base::Got(symbol).plus(0)),
        };
        self.put(mnemonic, [to, Place::Memory(address, 8)]);
        if address.offset != offset {
            self.put(Add, [to, Place::Immediate(offset.into())]);
        }
    }

    /// Copies as many bytes as `to` has. A register is written whole, so that it waits for nothing.
    pub(super) fn copy(&mut self, to: Place, from: Place) {
        let size = to.size().unwrap_or(8);
        let (whole, move_float) = (to.resized(size.max(4)), if size == 4 { Movss } else { Movsd });
        match (to, from) {
            (Place::Memory(..), _) => {
                self.put(if is_float(from) { move_float } else { Mov }, [to, from])
            }
            (_, Place::Immediate(0)) if is_float(to) => self.put(Xorps, [to, to]),
            (_, Place::Immediate(bits)) if is_float(to) => {
                let from = self.float(bits, size);
                self.put(move_float, [to, from]);
            }
            (_, Place::Reg(..)) if is_float(to) => self.put(Movaps, [to, from]),
            _ if is_float(to) => self.put(move_float, [to, from]),
            (_, Place::Immediate(0)) => self.put(Xor, [to.resized(4); 2]),
            (_, Place::Immediate(number @ 0..=0xffff_ffff)) => {
                self.put(Mov, [to.resized(4), Place::Immediate((number as i32).into())])
            }
            (_, Place::Memory(..)) if size < 4 => self.put(Movzx, [whole, from]),
            _ => self.put(Mov, [whole, from.resized(size.max(4))]),
        }
    }

    /// Writing the low half of a register clears its high half.
    fn just_wrote(&self, low_half: Place) -> bool {
        let Some(&(Asm::Inst(mnemonic, [to, from, _]), _)) = self.code.lines.last() else {
            return false;
        };
        let is_shift = matches!((mnemonic, from), (Shl | Shr | Sar, Place::Immediate(1..)));
        let writes = is_shift || matches!(mnemonic, Mov | Movzx | Lea | Add | Sub | And | Or | Xor);
        writes && to == low_half && to.size() == Some(4)
    }

    pub(super) fn store(&mut self, ty: Type, to: Memory, value: Arg) {
        self.copy(self.arg(Arg::Memory(to), ty), self.arg(value, ty));
    }

    pub(super) fn convert(&mut self, kind: Conversion, from: Type, to: Type, source: Arg) {
        let (result, source) = (self.operand(0, to), self.input(source, from));
        let whole = result.resized(to.bytes().max(4) as u8);
        let by_size = |ty: Type, single, double| if ty.bytes() == 4 { single } else { double };
        match (kind, from.is_float(), to.is_float()) {
            (Conversion::Character, ..) => self.copy(result, source.resized(4)),
            (Conversion::Bits, ..) if source.is_memory() => self.copy(result, source),
            (Conversion::Bits, ..) => self.put(by_size(to, Movd, Movq), [result, source]),
            (Conversion::ZeroExtend, ..)
                if result.resized(4) == source && self.just_wrote(source) => {}
            (Conversion::ZeroExtend, ..) => {
                self.put(by_size(from, Mov, Movzx), [result.resized(4), source])
            }
            (_, false, false) => self.put(by_size(from, Movsxd, Movsx), [whole, source]),
            (_, true, false) => {
                self.put(by_size(from, Cvttss2si, Cvttsd2si), [result.resized(8), source])
            }
            (_, true, true) => self.put(by_size(from, Cvtss2sd, Cvtsd2ss), [result, source]),
            (_, false, true) => {
                // The conversion keeps the register's upper part, so it would wait for it.
                self.put(Xorps, [result, result]);
                self.put(by_size(to, Cvtsi2ss, Cvtsi2sd), [result, source]);
            }
        }
    }
}
