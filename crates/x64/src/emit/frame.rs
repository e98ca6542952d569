//! The stack frame. There is no frame pointer, and `rsp` stays put between prologue and epilogue.
//!
//! From `rsp` up: outgoing arguments, spill slots, areas, the argument registers of a variadic
//! function, callee-saved registers, the return address, incoming arguments.

use super::Emitter;
use crate::asm::{Address, Base, Cause, Condition, Mnemonic, Place};
use crate::op::Op;
use crate::registers::{self, CALLER_SAVED, FLOAT_ARGUMENTS, INT_ARGUMENTS, R11, RSP};
use regscope_core::{Allocation, Class, Constraint, Loc, RegSet, Value};
use regscope_ir::lower::{Kind, Lowered};
use regscope_ir::{self as ir, Type};
use std::collections::BTreeMap;

const WORD: u32 = 8;
const STACK_ALIGNMENT: u32 = 16;
/// A larger frame is touched page by page, so that it cannot step over the stack's guard.
const PAGE: u32 = 4096;
/// System V's register save area has the integer arguments, then 16 bytes for each float.
const SAVED_INTS: u32 = WORD * INT_ARGUMENTS.len() as u32;
const SAVE_AREA: u32 = SAVED_INTS + 16 * FLOAT_ARGUMENTS.len() as u32;
const STACK_POINTER: Place = Place::Reg(RSP, 8);

pub struct Frame {
    slots: u32,
    areas: BTreeMap<Value, u32>,
    variadic: Option<Variadic>,
    /// Up to the callee-saved registers.
    size: u32,
    saved: RegSet,
}

#[derive(Clone, Copy)]
struct Variadic {
    save_area: u32,
    /// How many named parameters are in integer registers, in float registers and on the stack.
    named: [u32; 3],
}

fn at(offset: u32) -> Address {
    Base::Reg(RSP).plus(offset as i32)
}

impl Frame {
    pub fn new(source: &ir::Function, lowered: &Lowered<Op>, allocation: &Allocation) -> Self {
        let written = allocation.edits.iter().flat_map(|edit| [edit.to, edit.from]);
        let (mut used, mut outgoing) = (RegSet::EMPTY, 0);
        for place in allocation.operands.iter().copied().chain(written) {
            match place {
                Loc::Reg(reg) => used.insert(reg),
                Loc::Outgoing(n) => outgoing = outgoing.max(WORD * (n + 1)),
                _ => {}
            }
        }
        let (mut size, mut areas) = (outgoing + allocation.frame_size(), BTreeMap::new());
        let mut reserve = |bytes, align: u32| {
            size = size.next_multiple_of(align.max(1)) + bytes;
            size - bytes
        };
        let mut needs_alignment = source.variadic;
        for (inst, (kind, _)) in lowered.insts.entries() {
            let Kind::Op(op) = kind else { continue };
            if let Op::Area { size, align } = *op {
                areas.insert(lowered.function.operands(inst)[0].value, reserve(size, align));
            }
            needs_alignment |=
                matches!(op, Op::Area { .. } | Op::Call(_) | Op::Divide(..) | Op::Unreachable);
        }
        let variadic = (source.variadic)
            .then(|| Variadic { save_area: reserve(SAVE_AREA, 16), named: count_named(source) });
        let saved = used - CALLER_SAVED;
        let above = WORD * (saved.len() as u32 + 1);
        let alignment = if needs_alignment { STACK_ALIGNMENT } else { WORD };
        let size = (size + above).next_multiple_of(alignment) - above;
        Self { slots: outgoing, areas, variadic, size, saved }
    }

    pub fn area(&self, literal: Value) -> Address {
        at(self.areas[&literal])
    }

    fn incoming(&self, n: u32) -> Address {
        at(self.size + WORD * (self.saved.len() as u32 + 1 + n))
    }
}

fn count_named(source: &ir::Function) -> [u32; 3] {
    let (mut places, mut counts) = (registers::arguments(), [0; 3]);
    for &param in &source.params {
        match places.next(source.variable(param).ty) {
            Constraint::Fixed(reg) => counts[usize::from(reg.class() == Class::Float)] += 1,
            _ => counts[2] += 1,
        }
    }
    counts
}

impl Emitter<'_> {
    pub(super) fn place(&self, place: Loc, size: u8) -> Place {
        let address = match place {
            Loc::Reg(reg) => return Place::Reg(reg, size),
            Loc::Constant => return Place::None,
            Loc::Slot(slot) => at(self.frame.slots + self.allocation.slots[slot].offset),
            Loc::Incoming(n) => self.frame.incoming(n),
            Loc::Outgoing(n) => at(WORD * n),
        };
        Place::Memory(address, size)
    }

    pub(super) fn prologue(&mut self) {
        self.frame.saved.iter().for_each(|reg| self.put(Mnemonic::Push, [Place::Reg(reg, 8)]));
        let size = self.frame.size;
        let probed = if size > PAGE { size - size % PAGE } else { 0 };
        if probed > 0 {
            let (again, bottom) = (self.new_label(), Place::Reg(R11, 8));
            self.put(Mnemonic::Lea, [bottom, Place::Memory(at(probed.wrapping_neg()), 8)]);
            self.bind(again);
            self.move_stack(Mnemonic::Sub, PAGE);
            self.put(Mnemonic::Mov, [Place::Memory(at(0), 1), Place::Immediate(0)]);
            self.put(Mnemonic::Cmp, [STACK_POINTER, bottom]);
            self.put(Mnemonic::J(Condition::Ne), [Place::Label(again)]);
        }
        self.move_stack(Mnemonic::Sub, size - probed);
        let Some(Variadic { save_area, .. }) = self.frame.variadic else { return };
        let ints = INT_ARGUMENTS.into_iter().zip((0..).step_by(8));
        for (reg, offset) in ints.chain(FLOAT_ARGUMENTS.into_iter().zip((SAVED_INTS..).step_by(16)))
        {
            self.copy(Place::Memory(at(save_area + offset), 8), Place::Reg(reg, 8));
        }
    }

    pub(super) fn epilogue(&mut self) {
        self.cause = Cause::Frame;
        self.move_stack(Mnemonic::Add, self.frame.size);
        for reg in Vec::from_iter(self.frame.saved.iter()).into_iter().rev() {
            self.put(Mnemonic::Pop, [Place::Reg(reg, 8)]);
        }
        self.cause = Cause::Inst(self.inst);
        self.put(Mnemonic::Ret, []);
    }

    fn move_stack(&mut self, direction: Mnemonic, bytes: u32) {
        if bytes > 0 {
            self.put(direction, [STACK_POINTER, Place::Immediate(bytes.into())]);
        }
    }

    /// In a function that is not variadic, the list is left as it is.
    pub(super) fn start_variadic_list(&mut self) {
        let (Some(Variadic { save_area, named: [ints, floats, stacked] }), Place::Reg(list, _)) =
            (self.frame.variadic, self.operand(0, Type::Ptr))
        else {
            return;
        };
        let field = |offset, size| Place::Memory(Base::Reg(list).plus(offset), size);
        self.copy(field(0, 4), Place::Immediate((WORD * ints).into()));
        self.copy(field(4, 4), Place::Immediate((SAVED_INTS + 16 * floats).into()));
        for (offset, address) in [(8, self.frame.incoming(stacked)), (16, at(save_area))] {
            self.put(Mnemonic::Lea, [Place::Reg(R11, 8), Place::Memory(address, 8)]);
            self.copy(field(offset, 8), Place::Reg(R11, 8));
        }
    }
}
