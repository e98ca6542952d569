//! Carries the needs backwards through the allocated code.

use super::needs::{Need, Needs, Whereabouts};
use super::{Cause, CheckError, Reader, rules};
use crate::{Allocation, Block, Edge, Edit, Function, IndexVec, Inst, Loc, Machine, Point, Value};
use std::collections::BTreeSet;
use std::mem::{replace, take};

type Checked = Result<(), CheckError>;

/// Usual functions are done long before each block has had this many visits.
const VISITS_BEFORE_GUESSING: usize = 8;

/// A need passes one phi in each trip round a loop, so a chain of n phis takes n trips. To guess
/// that each move's source holds the value that the move names starts all those needs at once.
/// More needs can only find more faults: a proof with them stands, but a fault may be the guess's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guessing {
    After(usize),
    Now,
    Never,
}

/// The checker, one block at a time, for callers who must not be held up for long.
pub struct Checker<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
    needs: Needs,
    whereabouts: Whereabouts,
    taken: Vec<Need>,
    blocks: IndexVec<Block, BlockState<'a>>,
    edits_on: IndexVec<Edge, &'a [Edit]>,
    pending: BTreeSet<Block>,
    /// The block last visited. Passes run from the last block to the first.
    cursor: Block,
    guessing: Guessing,
}

/// Needs do not affect each other, so a later visit carries only the new ones.
#[derive(Clone, Default)]
struct BlockState<'a> {
    edits: &'a [Edit],
    new_at_exit: Needs,
    known_at_entry: Needs,
    is_visited: bool,
}

impl<'a> Checker<'a> {
    /// Checks all that needs no dataflow.
    pub fn new(
        function: &'a Function,
        machine: Machine,
        allocation: &'a Allocation,
    ) -> Result<Self, CheckError> {
        rules::check(function, machine, allocation)?;
        let visits = VISITS_BEFORE_GUESSING * function.blocks().len();
        Ok(Self::begin(function, allocation, Guessing::After(visits)))
    }

    fn begin(function: &'a Function, allocation: &'a Allocation, guessing: Guessing) -> Self {
        let mut blocks = IndexVec::filled(function.blocks().len(), BlockState::default());
        let mut edits_on = IndexVec::filled(function.edges().len(), &[][..]);
        let home = |edit: &Edit| match edit.point {
            Point::Before(inst) => Ok(function.block_of(inst)),
            Point::Edge(edge) => Err(edge),
        };
        for edits in allocation.edits.chunk_by(|one, next| home(one) == home(next)) {
            match home(&edits[0]) {
                Ok(block) => blocks[block].edits = edits,
                Err(edge) => edits_on[edge] = edits,
            }
        }
        Self {
            function,
            allocation,
            needs: Needs::default(),
            whereabouts: Whereabouts::new(function.values().len()),
            taken: Vec::new(),
            blocks,
            edits_on,
            pending: function.blocks().collect(),
            cursor: Function::ENTRY,
            guessing,
        }
    }

    pub fn finish(mut self) -> Checked {
        while self.step()? {}
        Ok(())
    }

    /// Visits one block. Gives `false` once the allocation is proved right.
    pub fn step(&mut self) -> Result<bool, CheckError> {
        if let Guessing::After(visits) = self.guessing {
            self.guessing = visits.checked_sub(1).map_or(Guessing::Now, Guessing::After);
        }
        match self.visit() {
            Err(_) if self.guessing == Guessing::Now => {
                *self = Self::begin(self.function, self.allocation, Guessing::Never);
                Ok(true)
            }
            outcome => outcome,
        }
    }

    fn visit(&mut self) -> Result<bool, CheckError> {
        let next = self.pending.range(..self.cursor).next_back().or(self.pending.last());
        let Some(&block) = next else { return Ok(false) };
        self.pending.remove(&block);
        self.cursor = block;
        self.needs = take(&mut self.blocks[block].new_at_exit);
        self.through_block(block)?;
        self.drop_known_needs(block);
        let Some(need) = self.needs.first() else { return Ok(true) };
        if block == Function::ENTRY {
            return Err(self.fault(need, Cause::NeverWritten));
        }
        if let Some((&last, others)) = self.function.incoming(block).split_last() {
            for &edge in others {
                let at_entry = self.needs.clone();
                self.through_edge(edge)?;
                self.needs = at_entry;
            }
            self.through_edge(last)?;
        }
        Ok(true)
    }

    /// Every cycle has a jump backwards, so remembering needs at its target is enough.
    fn drop_known_needs(&mut self, block: Block) {
        let function = self.function;
        if function.incoming(block).iter().any(|&edge| function.source(edge) >= block) {
            let (known, all) = (&mut self.blocks[block].known_at_entry, self.needs.clone());
            self.needs.subtract(known);
            known.unite(&all);
        }
    }

    fn through_block(&mut self, block: Block) -> Checked {
        let (function, allocation) = (self.function, self.allocation);
        let is_first_visit = !replace(&mut self.blocks[block].is_visited, true);
        let mut edits = self.blocks[block].edits.iter().rev().peekable();
        for inst in function.insts_of(block).rev() {
            let places = allocation.places(function, inst);
            self.through_results(inst, places)?;
            for (index, (operand, place)) in (0..).zip(function.operands(inst).iter().zip(places)) {
                if is_first_visit && !operand.is_def() {
                    self.need(*place, operand.value, (inst, index));
                }
            }
            while let Some(edit) = edits.next_if(|edit| edit.point == Point::Before(inst)) {
                self.through_edit(edit)?;
            }
        }
        Ok(())
    }

    fn through_results(&mut self, inst: Inst, places: &[Loc]) -> Checked {
        let operands = self.function.operands(inst);
        if self.function.is_copy(inst) {
            self.rename([(operands[0].value, operands[1].value)].into_iter());
            return Ok(());
        }
        let results = operands.iter().zip(places).take_while(|(operand, _)| operand.is_def());
        let results = results.map(|(operand, &at)| (operand.value, at));
        for (by, at) in results.clone() {
            if let Some(&need) = self.needs.at(at).iter().find(|need| need.value != by) {
                return Err(self.fault(need, Cause::Overwritten { inst, by }));
            }
        }
        for (value, at) in results {
            self.needs.take_value(value, &self.whereabouts, &mut self.taken);
            let astray = self.taken.drain(..).find(|need| Some(need.cell as usize) != at.cell());
            if let Some(need) = astray {
                return Err(self.fault(need, Cause::DefinedElsewhere { inst, at }));
            }
        }
        let clobbers = self.function.clobbers(inst);
        let exposed = if clobbers.is_empty() { &[] } else { self.needs.in_registers() };
        let is_clobbered = |need: &&Need| need.place().reg().is_some_and(|r| clobbers.contains(r));
        let mut passed = places.iter().filter(|place| matches!(place, Loc::Outgoing(_)));
        let lost = exposed.iter().find(is_clobbered);
        match lost.or_else(|| passed.find_map(|&place| self.needs.at(place).first())) {
            Some(&need) => Err(self.fault(need, Cause::Clobbered(inst))),
            None => Ok(()),
        }
    }

    /// Hands the needs on to the edge's source.
    fn through_edge(&mut self, edge: Edge) -> Checked {
        let source = self.function.source(edge);
        self.pending.insert(source);
        self.rename(self.function.phi_pairs(edge));
        self.edits_on[edge].iter().rev().try_for_each(|edit| self.through_edit(edit))?;
        let at_exit = &mut self.blocks[source].new_at_exit;
        let earlier = replace(at_exit, take(&mut self.needs));
        at_exit.unite(&earlier);
        Ok(())
    }

    /// Each result is its input under a new name. They all change names at once.
    fn rename(&mut self, results_and_inputs: impl Iterator<Item = (Value, Value)>) {
        for (result, input) in results_and_inputs {
            let first = self.taken.len();
            self.needs.take_value(result, &self.whereabouts, &mut self.taken);
            self.taken[first..].iter_mut().for_each(|need| need.value = input);
        }
        self.taken.drain(..).for_each(|need| self.needs.add(need, &mut self.whereabouts));
    }

    fn through_edit(&mut self, edit: &Edit) -> Checked {
        self.needs.take_place(edit.to, &mut self.taken);
        if edit.swap {
            self.needs.take_place(edit.from, &mut self.taken);
        }
        while let Some(need) = self.taken.pop() {
            if self.function.values()[need.value].size > edit.size {
                return Err(self.fault(need, Cause::Truncated(edit.point)));
            }
            if edit.from == Loc::Constant && edit.value != Some(need.value) {
                return Err(self.fault(need, Cause::WrongConstant(edit.point)));
            }
            let is_arrival = Some(need.cell as usize) == edit.to.cell();
            self.need(if is_arrival { edit.from } else { edit.to }, need.value, need.reader);
        }
        if let (Guessing::Now, Some(value)) = (self.guessing, edit.value) {
            self.need(edit.from, value, Default::default());
        }
        Ok(())
    }

    /// A constant that is made where it is read needs no place.
    fn need(&mut self, place: Loc, value: Value, reader: (Inst, u32)) {
        if let Some(cell) = place.cell() {
            self.needs.add(Need { cell: cell as u32, value, reader }, &mut self.whereabouts);
        }
    }

    fn fault(&self, need: Need, cause: Cause) -> CheckError {
        if self.guessing == Guessing::Now {
            return CheckError::Shape("a guess may have been wrong");
        }
        let (inst, index) = (need.reader.0, need.reader.1 as usize);
        let value = self.function.operands(inst)[index].value;
        let place = self.allocation.places(self.function, inst)[index];
        CheckError::WrongValue { reader: Reader { inst, value, place }, place: need.place(), cause }
    }
}
