//! The blocks' live sets, as far as they are known at a step.
//!
//! To the allocators, the entry's label defines the parameters. To a textbook they are live into
//! the entry, and that is how they are shown.

use crate::state::sorted;
use crate::{Replay, State};
use regscope_core::{Block, Decision, Function, Groups, IndexVec, Inst, Value};

impl Replay {
    pub(crate) fn index_liveness(&mut self) {
        let (function, mut live_in, mut visits) = (&self.trace().function, Vec::new(), Vec::new());
        for (step, event) in (1..).zip(&self.trace().events) {
            if let Decision::LiveIn { block, added, .. } = &event.decision {
                live_in.extend(added.iter().map(|&value| (*block, (step, value))));
                visits.push((*block, step));
            }
        }
        let blocks = function.blocks().len();
        let visits = Groups::collect(blocks, visits);
        let parameters = self.live_parameters(&live_in, &visits[Function::ENTRY]);
        live_in.extend(parameters.into_iter().map(|found| (Function::ENTRY, found)));
        (self.live_in, self.visits) = (Groups::collect(blocks, live_in), visits);
    }

    /// Each parameter that is read, with the visit to the entry that finds it so.
    fn live_parameters(
        &self,
        live_in: &[(Block, (usize, Value))],
        visits: &[usize],
    ) -> Vec<(usize, Value)> {
        let function = &self.trace().function;
        let mut needed_from = IndexVec::filled(function.values().len(), usize::MAX);
        let mut is_next = IndexVec::filled(function.blocks().len(), false);
        function.outgoing(Function::ENTRY).for_each(|edge| is_next[function.target(edge)] = true);
        for &(_, (step, value)) in live_in.iter().rev().filter(|(block, _)| is_next[*block]) {
            needed_from[value] = step;
        }
        let operands = function.insts_of(Function::ENTRY).flat_map(|inst| function.operands(inst));
        let inputs = operands.filter(|operand| !operand.is_def()).map(|operand| &operand.value);
        inputs.chain(function.phi_inputs_from(Function::ENTRY)).for_each(|&it| needed_from[it] = 0);

        let parameters = function.operands(Inst(0)).iter().map(|parameter| parameter.value);
        let found =
            parameters.filter(|&value| self.is_live(value, Inst(1).before())).map(|value| {
                let visit = visits.iter().find(|&&step| step > needed_from[value]);
                (visit.copied().unwrap_or(needed_from[value]), value)
            });
        found.collect()
    }
}

impl State<'_> {
    pub fn live_in(self, block: Block) -> Vec<Value> {
        let known = self.replay.live_in[block].iter().filter(|(step, _)| *step <= self.step);
        sorted(known.map(|&(_, value)| value))
    }

    /// What is live into a successor, or is an input of a successor's phi. Until the search ends,
    /// that is as the latest visit to the block found it.
    pub fn live_out(self, block: Block) -> Vec<Value> {
        let function = self.program().function;
        let is_searching = self.step + 1 < *self.replay.walk.start();
        let known = match self.replay.visits[block].iter().rfind(|&&step| step <= self.step) {
            Some(&visit) if is_searching => self.replay.at(visit - 1),
            None if is_searching => return Vec::new(),
            _ => self,
        };
        let along = |edge| {
            let inputs = function.phi_inputs(edge).iter().copied();
            let inputs = inputs.filter(|&input| !function.values()[input].is_literal());
            inputs.chain(known.live_in(function.target(edge)))
        };
        sorted(function.outgoing(block).flat_map(along))
    }
}
