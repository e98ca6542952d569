//! What the two-address pass may do with each instruction, and what the instruction then becomes.

use crate::op::{Arg, Memory, Op, Test};
use regscope_core::{Form, Properties};
use regscope_ir::{BinaryOp, Conversion, Type};

const LOAD_LATENCY: u8 = 4;

impl Op {
    pub(crate) fn two_address_properties(&self) -> Properties {
        let computing = |inputs: &[Arg], latency| {
            let loads = inputs.iter().any(|arg| matches!(arg, Arg::Memory(_)));
            let latency = if loads { latency + LOAD_LATENCY } else { latency };
            Properties { movable: !loads, latency, ..Properties::default() }
        };
        let testing = |test: Test| computing(&[test.left, test.right], 1);
        match *self {
            Op::Binary(op, ty, right) => Properties {
                commutable: op.is_commutative() && matches!(right, Arg::Operand(_)),
                has_three_address_form: as_address(op, ty, right).is_some(),
                has_folded_load: op.is_commutative() && matches!(right, Arg::Memory(_)),
                ..computing(&[right], op.latency(ty))
            },
            Op::Select(test, _) => Properties { commutable: true, ..testing(test) },
            Op::Set(test) => testing(test),
            Op::Lea(..) | Op::Unary(..) | Op::Truncate(_) => computing(&[], 1),
            Op::Scale(ty, left, _) => computing(&[left], BinaryOp::Mul.latency(ty)),
            Op::Convert { kind: Conversion::Character, .. } => Properties::default(),
            Op::Convert { from, to, source, .. } => {
                computing(&[source], if from.is_float() || to.is_float() { 4 } else { 1 })
            }
            Op::Load(_, from) => computing(&[Arg::Memory(from)], 0),
            Op::Divide(op, ty) | Op::DivideBy(op, ty, _) => {
                Properties { latency: op.latency(ty), ..Properties::default() }
            }
            _ => Properties::default(),
        }
    }

    pub(crate) fn two_address_form(&self, form: Form) -> Self {
        match (form, self) {
            (Form::Commuted, &Op::Select(test, ty)) => Op::Select(test.negated(), ty),
            (Form::ThreeAddress, &Op::Binary(op, ty, right)) => {
                as_address(op, ty, right).map_or(self.clone(), |address| Op::Lea(ty, address))
            }
            (Form::Load, &Op::Binary(_, ty, Arg::Memory(from))) => {
                let [base, index] = [from.base, from.index].map(|part| part.map(|n| n - 1));
                Op::Load(ty, Memory { base, index, ..from })
            }
            (Form::Unfolded, &Op::Binary(op, ty, _)) => Op::Binary(op, ty, Arg::Operand(2)),
            _ => self.clone(),
        }
    }
}

/// The address that `lea` would compute the same result from.
fn as_address(op: BinaryOp, ty: Type, right: Arg) -> Option<Memory> {
    let left = Memory { base: Some(1), index: None, scale: 1, offset: 0 };
    Some(match (op, right) {
        _ if ty.is_float() => return None,
        (BinaryOp::Add, Arg::Operand(index)) => Memory { index: Some(index), ..left },
        (BinaryOp::Add, Arg::Immediate(offset)) => Memory { offset, ..left },
        (BinaryOp::Sub, Arg::Immediate(less)) => Memory { offset: less.checked_neg()?, ..left },
        (BinaryOp::Shl, Arg::Immediate(1)) => Memory { index: Some(1), ..left },
        (BinaryOp::Shl, Arg::Immediate(count @ 2..=3)) => {
            Memory { base: None, index: Some(1), scale: 1 << count, offset: 0 }
        }
        _ => return None,
    })
}
