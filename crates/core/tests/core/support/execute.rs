//! Runs a function and its allocation side by side along random paths, comparing every input.

use fastrand::Rng;
use regscope_core::*;
use std::collections::HashMap;

/// Registers and memory. A place that is missing holds garbage.
#[derive(Default)]
pub struct Places(pub HashMap<Loc, u64>);

pub fn low_bytes(bits: u64, size: u8) -> u64 {
    bits & u64::MAX >> (64 - 8 * size)
}

pub fn constant(value: Value) -> u64 {
    Rng::with_seed(value.0.into()).u64(..)
}

impl Places {
    pub fn apply(&mut self, edit: &Edit) {
        let moved = match edit.from {
            Loc::Constant => edit.value.map(constant),
            from => self.0.get(&from).copied(),
        };
        let replaced = self.set(edit.to, moved, edit.size);
        if edit.swap {
            self.set(edit.from, replaced, edit.size);
        }
    }

    fn set(&mut self, place: Loc, bits: Option<u64>, size: u8) -> Option<u64> {
        match bits {
            Some(bits) => self.0.insert(place, low_bytes(bits, size)),
            None => self.0.remove(&place),
        }
    }

    pub fn holds(&self, place: Loc, bits: u64, size: u8) -> bool {
        self.0.get(&place).is_some_and(|&held| low_bytes(held ^ bits, size) == 0)
    }
}

/// Whether every input read on one random path had the value that the program gives it.
pub fn agrees(function: &Function, allocation: &Allocation, rng: &mut Rng) -> bool {
    let mut source: IndexVec<Value, u64> = function.values().ids().map(constant).collect();
    let mut places = Places::default();
    let mut block = Function::ENTRY;
    for _ in 0..40 {
        for inst in function.insts_of(block) {
            allocation.edits_at(function, Point::Before(inst)).iter().for_each(|e| places.apply(e));
            let operands = function.operands(inst).iter().zip(allocation.places(function, inst));
            let mut inputs =
                operands.clone().filter(|(op, at)| !op.is_def() && **at != Loc::Constant);
            let size = |value| function.values()[value].size;
            if !inputs.all(|(op, &at)| places.holds(at, source[op.value], size(op.value))) {
                return false;
            }
            for reg in function.clobbers(inst).iter() {
                places.0.remove(&Loc::Reg(reg));
            }
            for (&Operand { value, .. }, &at) in operands.filter(|(op, _)| op.is_def()) {
                if function.is_copy(inst) {
                    source[value] = source[function.operands(inst)[1].value];
                } else if !function.values()[value].is_constant() {
                    source[value] = rng.u64(..);
                }
                places.0.insert(at, source[value]);
            }
        }
        let Some(edge) = rng.choice(function.outgoing(block)) else { break };
        allocation.edits_at(function, Point::Edge(edge)).iter().for_each(|edit| places.apply(edit));
        let assigned: Vec<_> = function.phi_pairs(edge).map(|(phi, v)| (phi, source[v])).collect();
        assigned.into_iter().for_each(|(phi, bits)| source[phi] = bits);
        block = function.target(edge);
    }
    true
}
