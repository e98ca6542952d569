//! One walk from the end of the function to its start: which reads are last ones, and where each
//! result is bound for.

use crate::analysis::{Liveness, Mentions};
use crate::{Block, Constraint, Function, IndexVec, Inst, Operand, Reg, Unobserved, Value};

#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub operand: Operand,
    /// For an input: nothing reads the value after this instruction.
    pub dies: bool,
}

pub(super) struct Deaths {
    /// One for each of the function's operands, and then those that the pass adds.
    pub mentions: Vec<Mention>,
    /// The fixed register that a result reaches through copies and ties that are its only use.
    pub targets: IndexVec<Inst, Option<Reg>>,
    /// A phi or a copy that takes the value.
    pub flows_into: IndexVec<Value, Option<Value>>,
}

#[derive(Clone, Copy, Default)]
struct State {
    is_live: bool,
    target: Option<(Block, Reg)>,
}

impl Deaths {
    pub fn find(function: &Function) -> Self {
        let (mut mentions, mut liveness) = (Mentions::default(), Liveness::default());
        mentions.list(function);
        liveness.start(function, &mentions);
        while liveness.step(function, &mentions, &mut Unobserved) {}
        let mention = |&operand| Mention { operand, dies: false };
        let mut deaths = Self {
            mentions: function.all_operands().iter().map(mention).collect(),
            targets: IndexVec::filled(function.insts().len(), None),
            flows_into: IndexVec::filled(function.values().len(), None),
        };
        // The allocator will refuse the function. Until then, it is safe to say that nothing dies.
        if liveness.has_overflowed() {
            return deaths;
        }
        let mut states = IndexVec::<Value, _>::filled(function.values().len(), State::default());
        for block in function.blocks().rev() {
            liveness.for_each_change(&mentions, block, |value| states[value].is_live ^= true);
            for (phi, input) in function.outgoing(block).flat_map(|edge| function.phi_pairs(edge)) {
                states[input].is_live = true;
                deaths.flows_into[input] = Some(phi);
            }
            function
                .insts_of(block)
                .rev()
                .for_each(|inst| deaths.walk(function, inst, &mut states));
            function.phis(block).iter().for_each(|&phi| states[phi] = State::default());
        }
        deaths
    }

    fn walk(&mut self, function: &Function, inst: Inst, states: &mut IndexVec<Value, State>) {
        let (block, operands) = (function.block_of(inst), function.operands(inst));
        let results = operands.iter().take_while(|operand| operand.is_def()).count();
        for result in &operands[..results] {
            let target = std::mem::take(&mut states[result.value]).target;
            let target = target.filter(|&(within, _)| within == block).map(|(_, reg)| reg);
            self.targets[inst] = function.values()[result.value].pinned().or(target);
        }
        let inputs = &mut self.mentions[function.operand_range(inst)][results..];
        for Mention { operand, dies } in inputs.iter_mut() {
            *dies = !states[operand.value].is_live;
        }
        for &mut Mention { operand, dies } in inputs {
            let target = match operand.constraint {
                Constraint::Tied => self.targets[inst],
                other => other.fixed(),
            };
            let target = target.filter(|_| dies).map(|reg| (block, reg));
            states[operand.value] = State { is_live: true, target };
        }
        if function.is_copy(inst) {
            self.flows_into[operands[1].value].get_or_insert(operands[0].value);
        }
    }
}
