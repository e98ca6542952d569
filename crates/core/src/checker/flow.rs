//! Carries the needs backwards through the allocated code.

use super::needs::{Need, Needs};
use super::{Cause, CheckError, Reader};
use crate::{Allocation, Block, Edge, Edit, Function, IndexVec, Inst, Loc, Point, Value};
use std::collections::BTreeSet;

type Checked = Result<(), CheckError>;

struct Flow<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
    needs: Needs,
    taken: Vec<Need>,
}

pub(super) fn check(function: &Function, allocation: &Allocation) -> Checked {
    let needs = Needs::new(function.values().len());
    let mut flow = Flow { function, allocation, needs, taken: Vec::new() };
    let blocks = function.blocks().len();
    // Needs do not affect each other, so a later visit carries only the new ones.
    let mut new_at_exit = IndexVec::<Block, Vec<Need>>::filled(blocks, Vec::new());
    let mut known_at_entry = IndexVec::<Block, Vec<(Loc, Value)>>::filled(blocks, Vec::new());
    let mut is_visited = IndexVec::<Block, bool>::filled(blocks, false);
    let mut pending: BTreeSet<Block> = function.blocks().collect();
    let mut at_entry = Vec::new();

    let mut cursor = Function::ENTRY;
    while let Some(&block) = pending.range(..cursor).next_back().or(pending.last()) {
        pending.remove(&block);
        cursor = block;
        std::mem::take(&mut new_at_exit[block]).into_iter().for_each(|need| flow.needs.add(need));
        flow.through_block(block, !std::mem::replace(&mut is_visited[block], true))?;
        at_entry.clear();
        flow.needs.drain(&mut at_entry);

        let known = &mut known_at_entry[block];
        at_entry.retain(|need| known.binary_search(&(need.place, need.value)).is_err());
        let Some(&first) = at_entry.first() else { continue };
        if block == Function::ENTRY {
            return fault(first, Cause::NeverWritten);
        }
        // Every cycle has a jump backwards, so remembering needs at its target is enough.
        if function.incoming(block).iter().any(|&edge| function.source(edge) >= block) {
            known.extend(at_entry.iter().map(|need| (need.place, need.value)));
            known.sort_unstable();
        }
        for &edge in function.incoming(block) {
            at_entry.iter().for_each(|&need| flow.needs.add(need));
            flow.through_edge(edge)?;
            flow.needs.drain(&mut new_at_exit[function.source(edge)]);
            pending.insert(function.source(edge));
        }
    }
    Ok(())
}

fn fault(need: Need, cause: Cause) -> Checked {
    Err(CheckError::WrongValue { reader: need.reader, place: need.place, cause })
}

impl Flow<'_> {
    fn through_block(&mut self, block: Block, add_inputs: bool) -> Checked {
        let (function, allocation) = (self.function, self.allocation);
        let end = allocation.edit_range(function, Point::Before(function.terminator(block))).end;
        let mut edits = allocation.edits[..end].iter().rev().peekable();
        for inst in function.insts_of(block).rev() {
            self.through_results(inst)?;
            let operands = function.operands(inst).iter().zip(allocation.places(function, inst));
            for (operand, &place) in operands.filter(|(op, _)| add_inputs && !op.is_def()) {
                let value = operand.value;
                self.needs.add(Need { place, value, reader: Reader { inst, value, place } });
            }
            while let Some(edit) = edits.next_if(|edit| edit.point == Point::Before(inst)) {
                self.through_edit(edit)?;
            }
        }
        Ok(())
    }

    fn through_results(&mut self, inst: Inst) -> Checked {
        let operands = self.function.operands(inst);
        if self.function.is_copy(inst) {
            self.rename([(operands[0].value, operands[1].value)].into_iter());
            return Ok(());
        }
        let results = operands.iter().zip(self.allocation.places(self.function, inst));
        let results = results.filter(|(op, _)| op.is_def()).map(|(op, &at)| (op.value, at));
        for (by, at) in results.clone() {
            if let Some(&need) = self.needs.at(at).iter().find(|need| need.value != by) {
                return fault(need, Cause::Overwritten { inst, by });
            }
        }
        for (value, at) in results {
            self.needs.take_value(value, &mut self.taken);
            if let Some(need) = self.taken.drain(..).find(|need| need.place != at) {
                return fault(need, Cause::DefinedElsewhere { inst, at });
            }
        }
        let passed = self.allocation.places(self.function, inst).iter().copied();
        let passed = passed.filter(|place| matches!(place, Loc::Outgoing(_)));
        let mut lost = self.function.clobbers(inst).iter().map(Loc::Reg).chain(passed);
        match lost.find_map(|place| self.needs.at(place).first()) {
            Some(&need) => fault(need, Cause::Clobbered(inst)),
            None => Ok(()),
        }
    }

    fn through_edge(&mut self, edge: Edge) -> Checked {
        self.rename(self.function.phi_pairs(edge));
        let edits = self.allocation.edits_at(self.function, Point::Edge(edge));
        edits.iter().rev().try_for_each(|edit| self.through_edit(edit))
    }

    /// Each result is its input under a new name. They all change names at once.
    fn rename(&mut self, results_and_inputs: impl Iterator<Item = (Value, Value)>) {
        for (result, input) in results_and_inputs {
            let first = self.taken.len();
            self.needs.take_value(result, &mut self.taken);
            self.taken[first..].iter_mut().for_each(|need| need.value = input);
        }
        self.taken.drain(..).for_each(|need| self.needs.add(need));
    }

    fn through_edit(&mut self, edit: &Edit) -> Checked {
        self.needs.take_place(edit.to, &mut self.taken);
        if edit.swap {
            self.needs.take_place(edit.from, &mut self.taken);
        }
        for need in self.taken.drain(..) {
            if self.function.values()[need.value].size > edit.size {
                return fault(need, Cause::Truncated(edit.point));
            }
            if edit.from == Loc::Constant && edit.value != Some(need.value) {
                return fault(need, Cause::WrongConstant(edit.point));
            }
            let place = if need.place == edit.to { edit.from } else { edit.to };
            self.needs.add(Need { place, ..need });
        }
        Ok(())
    }
}
