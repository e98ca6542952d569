//! Decides whether two values are sure to be equal, and so may share a place.
//!
//! They are if, on every path that leads to the position, copies and phis made them from one
//! value. The search follows the pair backwards. A pair that it meets again round a loop is taken
//! to be equal, since it could only be parted on some other path.

use crate::{Edge, Function, Groups, Pos, Value};
use std::collections::HashMap;

/// Ordinary answers take a few steps for each copy.
const MOST_STEPS: usize = 5_000_000;

/// Two values, and a position where all that is defined there has its new value.
type Pair = ([Value; 2], Pos);

/// The search ran out of steps.
pub(super) struct Exhausted;

pub(super) struct Equality<'a> {
    function: &'a Function,
    /// In order of position. A phi also has its index in its block.
    definitions: Groups<Value, (Pos, Option<u32>)>,
    known: HashMap<Pair, bool>,
    steps_left: usize,
}

impl<'a> Equality<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut all = Vec::new();
        for block in function.blocks() {
            let start = function.extent(block).start;
            all.extend((0..).zip(function.phis(block)).map(|(n, &phi)| (phi, (start, Some(n)))));
            for inst in function.insts_of(block) {
                let results = function.operands(inst).iter().filter(|op| op.is_def());
                all.extend(results.map(|op| (op.value, (op.position(inst), None))));
            }
        }
        let definitions = Groups::collect(function.values().len(), all);
        Self { function, definitions, known: HashMap::new(), steps_left: MOST_STEPS }
    }

    pub fn spend_step(&mut self) -> Result<(), Exhausted> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Exhausted)?;
        Ok(())
    }

    /// The value's last definition up to `pos`, if that is in the same block.
    pub fn definition(&self, value: Value, pos: Pos) -> Option<(Pos, Option<u32>)> {
        let all = &self.definitions[value];
        let last = all[..all.partition_point(|&(at, _)| at <= pos)].last().copied();
        last.filter(|&(at, _)| self.function.block_at(at) == self.function.block_at(pos))
    }

    /// What a value at the start of the edge's target is called at the end of its source.
    pub fn before(&self, edge: Edge, value: Value) -> Value {
        let start = self.function.extent(self.function.target(edge)).start;
        let phi = self.definition(value, start).and_then(|(_, index)| index);
        phi.map_or(value, |index| self.function.phi_inputs(edge)[index as usize])
    }

    pub fn holds(&mut self, values: [Value; 2], pos: Pos) -> Result<bool, Exhausted> {
        // Each pair that is met, with the index of the pair that depends on it.
        let mut met: Vec<(Pair, Option<usize>)> = Vec::new();
        let mut pending = vec![((values, pos), None)];
        while let Some(((values, pos), dependent)) = pending.pop() {
            self.spend_step()?;
            if values[0] == values[1] {
                continue;
            }
            let pair = self.at_last_change(values, pos);
            let known = self.known.get(&pair).copied();
            if known == Some(true) {
                continue;
            }
            let index = Some(met.len());
            met.push((pair, dependent));
            self.known.insert(pair, true);
            let Some(earlier) = known.is_none().then(|| self.sources(pair)).flatten() else {
                // What was only assumed is forgotten, and what depends on this pair fails with it.
                met.iter().for_each(|(pair, _)| _ = self.known.remove(pair));
                let failed = std::iter::successors(index, |&index| met[index].1);
                self.known.extend(failed.map(|index| (met[index].0, false)));
                return Ok(false);
            };
            pending.extend(earlier.into_iter().map(|pair| (pair, index)));
        }
        Ok(true)
    }

    /// The same question, asked where the later of the two is defined or else where the block starts.
    fn at_last_change(&self, [one, other]: [Value; 2], pos: Pos) -> Pair {
        let start = self.function.extent(self.function.block_at(pos)).start;
        let changed = |value| self.definition(value, pos).map_or(start, |(at, _)| at);
        ([one.min(other), one.max(other)], changed(one).max(changed(other)))
    }

    /// The pairs that must be equal for this one to be. `None` if nothing can make it so.
    fn sources(&self, (values, pos): Pair) -> Option<Vec<Pair>> {
        let (function, inst) = (self.function, pos.inst());
        // A literal is made anew wherever it is wanted, so no place is known to hold it.
        if values.iter().any(|&value| function.values()[value].is_literal()) {
            return None;
        }
        if function.is_copy(inst) {
            let [result, input] = [0, 1].map(|index| function.operands(inst)[index].value);
            let renamed = values.map(|value| if value == result { input } else { value });
            return Some(vec![(renamed, inst.before())]);
        }
        let block = function.block_of(inst);
        if pos != inst.before() || block == Function::ENTRY {
            return None;
        }
        let along = |&edge: &Edge| {
            let leaving = function.terminator(function.source(edge)).writes();
            (values.map(|value| self.before(edge, value)), leaving)
        };
        Some(function.incoming(block).iter().map(along).collect())
    }
}
