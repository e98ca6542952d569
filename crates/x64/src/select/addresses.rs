//! Addressing modes, and the instructions that store through them.

use super::Selector;
use crate::op::{Arg, Memory, Op, immediate};
use regscope_core::{Constraint, Value};
use regscope_ir::{self as ir, Address, BinaryOp, Linkage, Operand, Type};

/// How many instructions one address may absorb into its base.
const LONGEST_CHAIN: usize = 4;
/// An offset from a symbol or an area must leave room for the distance to it.
const NEAR: u32 = 1 << 24;

/// An address whose parts are still the IR's operands.
#[derive(Clone, Copy)]
struct Sum {
    base: Operand,
    index: Option<(Operand, u8)>,
    offset: i32,
}

impl Sum {
    fn new(Address { scale, offset }: Address, args: &[Operand]) -> Self {
        let sum = Self { base: args[0], index: (scale > 0).then(|| (args[1], scale)), offset };
        let constant = sum.index.and_then(|(index, _)| immediate(index, Type::I64));
        constant.and_then(|n| sum.with_index_plus(None, n)).unwrap_or(sum)
    }

    /// What `inst` computes, if an address can say it.
    fn of(inst: &ir::Inst) -> Option<Self> {
        match inst.op {
            ir::Op::Address(address) => Some(Self::new(address, &inst.args)),
            ir::Op::Binary(BinaryOp::Add, Type::I64 | Type::Ptr) => {
                Some(Self::new(Address { scale: 1, offset: 0 }, &inst.args))
            }
            _ => None,
        }
    }

    /// The same address, given that its index is `index + constant`.
    fn with_index_plus(self, index: Option<Operand>, constant: i32) -> Option<Self> {
        let scale = self.index?.1;
        let offset = constant.checked_mul(scale.into())?.checked_add(self.offset)?;
        Some(Self { index: index.map(|index| (index, scale)), offset, ..self })
    }
}

/// The factor by which `inst` multiplies its first argument, if an address can apply it.
pub(super) fn scale_of(inst: &ir::Inst, ty: Type) -> Option<u8> {
    let (&ir::Op::Binary(op, own), &[_, Operand::Const(by)]) = (&inst.op, &inst.args[..]) else {
        return None;
    };
    match (op, by) {
        _ if own.is_float() || own.bytes() != ty.bytes() => None,
        (BinaryOp::Shl, 1..=3) => Some(1 << by),
        (BinaryOp::Mul, 2 | 4 | 8) => Some(by as u8),
        _ => None,
    }
}

impl Selector<'_> {
    pub(super) fn memory(&mut self, address: Address, args: &[Operand]) -> Memory {
        let mut sum = Sum::new(address, args);
        for _ in 0..LONGEST_CHAIN {
            let Some(wider) = self.absorb_base(sum) else { break };
            sum = wider;
        }
        for _ in 0..2 {
            sum = self.absorb_index(sum).unwrap_or(sum);
        }
        let is_direct = match sum.base {
            Operand::Symbol(symbol, offset) => {
                let is_ours = self.module.symbol(symbol).linkage == Linkage::Internal;
                is_ours && sum.index.is_none() && offset.unsigned_abs() < NEAR
            }
            base => self.is_area(base),
        };
        let base = if is_direct && sum.offset.unsigned_abs() < NEAR {
            let literal = self.lowering.value(sum.base, Type::Ptr);
            self.add(literal, Constraint::Any)
        } else {
            self.in_register(sum.base, Type::Ptr)
        };
        let index = sum.index.map(|(index, _)| self.in_register(index, Type::I64));
        let scale = sum.index.map_or(1, |(_, scale)| scale);
        Memory { base: Some(base), index, scale, offset: sum.offset }
    }

    fn is_area(&self, operand: Operand) -> bool {
        operand.var().is_some_and(|var| self.lowering.info(Value(var.0)).is_literal())
    }

    /// An index is taken only from this block, lest two values be live all the way instead of one.
    fn absorb_base(&mut self, sum: Sum) -> Option<Sum> {
        let inst = self.facts.producer(sum.base)?;
        let inner = Sum::of(inst)?;
        let has_room = inner.index.is_none()
            || sum.index.is_none() && self.facts.local_producer(sum.base).is_some();
        let is_free = self.is_area(inner.base) && inner.index.is_none();
        let offset = sum.offset.checked_add(inner.offset)?;
        (has_room && (is_free || self.facts.is_only_an_address(sum.base.var()?))).then(|| {
            self.facts.absorb(inst);
            Sum { base: inner.base, index: sum.index.or(inner.index), offset }
        })
    }

    fn absorb_index(&mut self, sum: Sum) -> Option<Sum> {
        let (index, scale) = sum.index?;
        let inst = self.facts.private_producer(index)?;
        let wider = match (scale_of(inst, Type::I64), Sum::of(inst)) {
            (Some(by), _) if by * scale <= 8 => {
                Sum { index: Some((inst.args[0], by * scale)), ..sum }
            }
            (_, Some(Sum { base, index: None, offset })) => {
                sum.with_index_plus(Some(base), offset)?
            }
            _ => return None,
        };
        self.facts.absorb(inst);
        Some(wider)
    }

    pub(super) fn lea(&mut self, dest: Value, ty: Type, address: Address, args: &[Operand]) {
        self.result(dest);
        let memory = self.memory(address, args);
        self.finish(Op::Lea(ty, memory));
    }

    pub(super) fn store(&mut self, ty: Type, address: Address, args: &[Operand]) {
        let update = self.absorb_update(ty, address, args);
        let to = self.memory(address, &args[1..]);
        let op = match (update, immediate(args[0], ty)) {
            (Some((op, by)), _) => Op::Update(op, ty, to, self.register_or_immediate(by, ty)),
            (_, Some(bits)) => Op::Store(ty, to, Arg::Immediate(bits)),
            _ => Op::Store(ty, to, Arg::Operand(self.in_register(args[0], ty))),
        };
        self.finish(op);
    }

    /// For a store of `old op x` where `old` came from: the operation, and `x`.
    fn absorb_update(
        &mut self,
        ty: Type,
        address: Address,
        args: &[Operand],
    ) -> Option<(BinaryOp, Operand)> {
        use BinaryOp::{Add, And, Or, Sub, Xor};
        let change = self.facts.private_producer(args[0]).filter(|_| !ty.is_float())?;
        let ir::Op::Binary(op @ (Add | Sub | And | Or | Xor), own) = change.op else { return None };
        let (side, load) = (0..=usize::from(op.is_commutative())).find_map(|side| {
            let load = self.facts.movable_load(change.args[side])?;
            (own == ty && load.op == ir::Op::Load(ty, address) && load.args == args[1..])
                .then_some((side, load))
        })?;
        self.facts.absorb(change);
        self.facts.absorb(load);
        self.facts.share_address(load);
        Some((op, change.args[1 - side]))
    }
}
