//! Carries the needs backwards through the allocated code.

use super::needs::{Need, Needs};
use super::{Cause, CheckError, Reader, rules};
use crate::{Allocation, Block, Edge, Edit, Function, IndexVec, Inst, Loc, Machine, Point, Value};
use std::collections::BTreeSet;

type Checked = Result<(), CheckError>;

/// The checker, one block at a time, for callers who must not be held up for long.
pub struct Checker<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
    needs: Needs,
    taken: Vec<Need>,
    at_entry: Vec<Need>,
    blocks: IndexVec<Block, BlockNeeds>,
    pending: BTreeSet<Block>,
    /// The block last visited. Passes run from the last block to the first.
    cursor: Block,
    /// Whether to go on past a destroyed value, and the earliest that has been found so.
    persists: bool,
    earliest: Option<(Inst, CheckError)>,
}

/// Needs do not affect each other, so a later visit carries only the new ones.
#[derive(Clone, Default)]
struct BlockNeeds {
    new_at_exit: Vec<Need>,
    known_at_entry: Vec<(Loc, Value)>,
    is_visited: bool,
}

fn fault(need: Need, cause: Cause) -> Checked {
    Err(CheckError::WrongValue { reader: need.reader, place: need.place, cause })
}

impl<'a> Checker<'a> {
    /// Checks all that needs no dataflow.
    pub fn new(
        function: &'a Function,
        machine: Machine,
        allocation: &'a Allocation,
    ) -> Result<Self, CheckError> {
        rules::check(function, machine, allocation)?;
        Ok(Self {
            function,
            allocation,
            needs: Needs::new(function.values().len()),
            taken: Vec::new(),
            at_entry: Vec::new(),
            blocks: IndexVec::filled(function.blocks().len(), BlockNeeds::default()),
            pending: function.blocks().collect(),
            cursor: Function::ENTRY,
            persists: false,
            earliest: None,
        })
    }

    /// Of several instructions that destroy a value, it will name the first in the text, which is
    /// where a person would start to mend.
    pub fn naming_the_first(self) -> Self {
        Self { persists: true, ..self }
    }

    pub fn finish(mut self) -> Checked {
        while self.step()? {}
        Ok(())
    }

    /// Visits one block. Gives `false` once the allocation is proved right.
    pub fn step(&mut self) -> Result<bool, CheckError> {
        match (self.visit(), self.earliest) {
            (Ok(false) | Err(_), Some((_, error))) => Err(error),
            (outcome, _) => outcome,
        }
    }

    fn visit(&mut self) -> Result<bool, CheckError> {
        let next = self.pending.range(..self.cursor).next_back().or(self.pending.last());
        let Some(&block) = next else { return Ok(false) };
        self.pending.remove(&block);
        self.cursor = block;
        let state = &mut self.blocks[block];
        std::mem::take(&mut state.new_at_exit).into_iter().for_each(|need| self.needs.add(need));
        let is_first_visit = !std::mem::replace(&mut state.is_visited, true);
        self.through_block(block, is_first_visit)?;
        self.at_entry.clear();
        self.needs.drain(&mut self.at_entry);
        self.drop_known_needs(block);
        match self.at_entry.first() {
            Some(&need) if block == Function::ENTRY => fault(need, Cause::NeverWritten)?,
            Some(_) => self
                .function
                .incoming(block)
                .iter()
                .try_for_each(|&edge| self.through_edge(edge))?,
            None => {}
        }
        Ok(true)
    }

    /// Every cycle has a jump backwards, so remembering needs at its target is enough.
    fn drop_known_needs(&mut self, block: Block) {
        let function = self.function;
        if function.incoming(block).iter().any(|&edge| function.source(edge) >= block) {
            let known = &mut self.blocks[block].known_at_entry;
            self.at_entry.retain(|need| known.binary_search(&(need.place, need.value)).is_err());
            known.extend(self.at_entry.iter().map(|need| (need.place, need.value)));
            known.sort_unstable();
        }
    }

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
                self.destroyed(inst, need, Cause::Overwritten { inst, by })?;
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
            Some(&need) => self.destroyed(inst, need, Cause::Clobbered(inst)),
            None => Ok(()),
        }
    }

    fn destroyed(&mut self, inst: Inst, need: Need, cause: Cause) -> Checked {
        let outcome = fault(need, cause);
        if self.earliest.is_none_or(|(other, _)| inst < other) {
            self.earliest = outcome.err().map(|error| (inst, error));
        }
        if self.persists { Ok(()) } else { outcome }
    }

    fn through_edge(&mut self, edge: Edge) -> Checked {
        let (function, source) = (self.function, self.function.source(edge));
        self.pending.insert(source);
        let edits = self.allocation.edits_at(function, Point::Edge(edge));
        if edits.is_empty() && function.phi_inputs(edge).is_empty() {
            self.blocks[source].new_at_exit.extend_from_slice(&self.at_entry);
            return Ok(());
        }
        self.at_entry.iter().for_each(|&need| self.needs.add(need));
        self.rename(function.phi_pairs(edge));
        edits.iter().rev().try_for_each(|edit| self.through_edit(edit))?;
        self.needs.drain(&mut self.blocks[source].new_at_exit);
        Ok(())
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
