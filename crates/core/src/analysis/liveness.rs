//! Finds the values that are live on entry to each block.
//!
//! One step visits one block and applies `in = use ∪ (out − def)`, where `out` is the union of
//! its successors' `in`. Passes run from the last block to the first, skipping blocks whose
//! successors have not changed. A phi's input is a use at the end of the block that supplies it.
//! Only values that cross a block boundary ("globals") take up a bit in the sets.

use super::sparse_set::{Accumulator, Word};
use crate::index::Span;
use crate::{Block, Decision, Function, Id, IndexVec, Observer, Value};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
struct BlockSets {
    /// Globals read before any definition in the block, in `used`.
    uses: Span,
    /// Globals defined in the block, in `defined`.
    defs: Span,
    /// In `words`.
    live_in: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Liveness {
    globals: Vec<Value>,
    bit_of: IndexVec<Value, u32>,
    /// The last block seen to read or define each value.
    seen_in: IndexVec<Value, u32>,
    sets: IndexVec<Block, BlockSets>,
    used: Vec<u32>,
    defined: Vec<u32>,
    words: Vec<Word>,
    set: Accumulator,
    /// One bit for each block that must be visited again.
    stale: Vec<u64>,
    /// This pass has dealt with every block from here on.
    cursor: usize,
    pass: u32,
}

impl Liveness {
    pub fn start(&mut self, function: &Function) {
        let blocks = function.blocks().len();
        self.globals.clear();
        self.bit_of.reset(function.values().len(), NONE);
        self.seen_in.reset(function.values().len(), NONE);
        self.sets.clear();
        self.used.clear();
        self.defined.clear();
        self.words.clear();
        for block in function.blocks() {
            self.summarise(function, block);
        }
        self.keep_global_defs();
        self.set.reset(self.globals.len());
        self.stale.clear();
        self.stale.resize(blocks.div_ceil(64), u64::MAX);
        self.stale[(blocks - 1) / 64] >>= blocks.wrapping_neg() % 64;
        (self.cursor, self.pass) = (blocks, 1);
    }

    /// Visits one block. Gives `false` when nothing is left to change.
    #[inline]
    pub fn step<O: Observer>(&mut self, function: &Function, observer: &mut O) -> bool {
        let Some(block) = self.next_stale_block() else { return false };
        let BlockSets { uses, defs, live_in: old } = self.sets[block];
        self.accumulate_live_out(function, block);
        self.defined[defs.range()].iter().for_each(|&bit| self.set.remove(Word::single(bit)));
        self.used[uses.range()].iter().for_each(|&bit| self.set.add(Word::single(bit)));

        // Sets only grow, so the block has changed if anything remains without the old set.
        self.words[old.range()].iter().for_each(|&word| self.set.remove(word));
        let start = self.words.len();
        self.words.extend(self.set.drain());
        let added = Span::new(start, self.words.len());
        observer.decided(|| {
            let mut added: Vec<_> = self.values_in(added).collect();
            added.sort_unstable();
            Decision::LiveIn { block, pass: self.pass, added }
        });
        if self.words.len() > start {
            self.grow(block, added);
            for &edge in function.incoming(block) {
                let source = function.source(edge).index();
                self.stale[source / 64] |= 1 << (source % 64);
            }
        }
        true
    }

    pub fn live_in(&self, block: Block) -> impl Iterator<Item = Value> {
        self.values_in(self.sets[block].live_in)
    }

    #[inline]
    pub fn is_live_in(&self, block: Block, value: Value) -> bool {
        let words = &self.words[self.sets[block].live_in.range()];
        let bit = self.bit_of[value];
        bit != NONE && words.iter().any(|word| word.intersects(Word::single(bit)))
    }

    /// Calls `visit` with each value that is live either out of `block` or into the next block
    /// of the layout, but not both: there a range of its interval starts or ends.
    #[inline]
    pub fn for_each_change(&mut self, function: &Function, block: Block, visit: impl FnMut(Value)) {
        self.accumulate_live_out(function, block);
        if let Some(next) = self.sets.get(block.index() + 1) {
            self.words[next.live_in.range()].iter().for_each(|&word| self.set.toggle(word));
        }
        let globals = &self.globals;
        self.set.drain().flat_map(Word::members).map(|bit| globals[bit as usize]).for_each(visit);
    }

    fn values_in(&self, words: Span) -> impl Iterator<Item = Value> {
        let bits = self.words[words.range()].iter().flat_map(|word| word.members());
        bits.map(|bit| self.globals[bit as usize])
    }

    #[inline]
    fn accumulate_live_out(&mut self, function: &Function, block: Block) {
        for edge in function.outgoing(block) {
            let live_in = self.sets[function.target(edge)].live_in;
            self.words[live_in.range()].iter().for_each(|&word| self.set.add(word));
        }
    }

    /// Joins `added`, which ends `words`, to the block's set.
    fn grow(&mut self, block: Block, added: Span) {
        let old = self.sets[block].live_in;
        if !old.range().is_empty() {
            self.words[old.range()].iter().for_each(|&word| self.set.add(word));
            self.words.drain(added.range()).for_each(|word| self.set.add(word));
            self.words.extend(self.set.drain());
        }
        let new = Span::new(added.start as usize, self.words.len());
        if new.range().len() == old.range().len() {
            self.words.copy_within(new.range(), old.start as usize);
            self.words.truncate(new.start as usize);
        } else {
            self.sets[block].live_in = new;
        }
    }

    #[inline]
    fn next_stale_block(&mut self) -> Option<Block> {
        let block = self.last_stale_before(self.cursor).or_else(|| {
            self.pass += 1;
            self.last_stale_before(self.sets.len())
        })?;
        self.stale[block / 64] &= !(1 << (block % 64));
        self.cursor = block;
        Some(Block::new(block))
    }

    #[inline]
    fn last_stale_before(&self, limit: usize) -> Option<usize> {
        let last = limit.checked_sub(1)?;
        let mut index = last / 64;
        let mut bits = self.stale[index] & u64::MAX >> (63 - last % 64);
        while bits == 0 {
            index = index.checked_sub(1)?;
            bits = self.stale[index];
        }
        Some(index * 64 + bits.ilog2() as usize)
    }

    /// Lists the block's uses as bits, and for now its definitions as values.
    fn summarise(&mut self, function: &Function, block: Block) {
        let (first_use, first_def) = (self.used.len(), self.defined.len());
        function.phis(block).iter().for_each(|&phi| self.note_def(block, phi));
        for inst in function.insts_of(block) {
            let operands = function.operands(inst);
            for operand in operands.iter().filter(|operand| !operand.is_def()) {
                self.note_use(function, block, operand.value);
            }
            for operand in operands.iter().filter(|operand| operand.is_def()) {
                self.note_def(block, operand.value);
            }
        }
        for edge in function.outgoing(block) {
            function.phi_inputs(edge).iter().for_each(|&v| self.note_use(function, block, v));
        }
        self.sets.push(BlockSets {
            uses: Span::new(first_use, self.used.len()),
            defs: Span::new(first_def, self.defined.len()),
            live_in: Span::default(),
        });
    }

    #[inline]
    fn note_def(&mut self, block: Block, value: Value) {
        self.seen_in[value] = block.0;
        self.defined.push(value.0);
    }

    #[inline]
    fn note_use(&mut self, function: &Function, block: Block, value: Value) {
        if self.seen_in[value] == block.0 || function.values()[value].is_literal() {
            return;
        }
        self.seen_in[value] = block.0;
        if self.bit_of[value] == NONE {
            self.bit_of[value] = self.globals.len() as u32;
            self.globals.push(value);
        }
        self.used.push(self.bit_of[value]);
    }

    /// Now that all globals are known, turns the listed definitions into bits.
    fn keep_global_defs(&mut self) {
        let mut kept = 0;
        for sets in self.sets.iter_mut() {
            let start = kept;
            for index in sets.defs.range() {
                let bit = self.bit_of[Value(self.defined[index])];
                self.defined[kept] = bit;
                kept += usize::from(bit != NONE);
            }
            sets.defs = Span::new(start, kept);
        }
    }
}
