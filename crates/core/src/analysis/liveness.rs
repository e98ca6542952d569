//! Finds the values that are live on entry to each block.
//!
//! One step visits one block and applies `in = use ∪ (out − def)`, where `out` is the union of
//! its successors' `in`. Passes run from the last block to the first, skipping blocks whose
//! successors have not changed. A phi's input is a use at the end of the block that supplies it.
//!
//! Only values that cross a block boundary ("globals") take part, 128 at a time, so that each
//! set is one machine word or two. A later batch visits only the blocks where its values live,
//! which keeps time and memory in step with the size of the answer.

use super::Intervals;
use super::stale_blocks::StaleBlocks;
use crate::{Block, Decision, Function, Groups, Id, IndexVec, Observer, Value};

type Bits = u128;
const BATCH: u32 = Bits::BITS;
const NONE: u32 = u32::MAX;

/// One block's sets, for the current batch.
#[derive(Clone, Copy, Debug, Default)]
struct BlockSets {
    used: Bits,
    defined: Bits,
    live_in: Bits,
    live_out: Bits,
}

/// A block's first mention of a global, which decides whether the block uses or defines it.
#[derive(Clone, Copy, Debug)]
struct Mention {
    block: Block,
    bit: u8,
    is_def: bool,
}

#[derive(Clone, Copy, Debug)]
struct Batch(u32);

impl Id for Batch {
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Liveness {
    /// For each block, the values that are live either out of it or into the next block of the
    /// layout, but not both: there a range of their interval starts or ends.
    pub changes: Groups<Block, Value>,
    found_changes: Vec<(Block, Value)>,
    /// What the finished batches found: a block, a batch, and the members live into the block.
    found: Vec<(Block, u32, Bits)>,

    globals: Vec<Value>,
    /// Each value's number among the globals, and the last block seen to mention it.
    numbers: IndexVec<Value, (u32, Block)>,
    first_mentions: Vec<(Block, Value, bool)>,
    found_mentions: Vec<(Batch, Mention)>,
    mentions: Groups<Batch, Mention>,

    batch: u32,
    sets: IndexVec<Block, BlockSets>,
    /// The blocks where something is live in this batch.
    reached: Vec<Block>,
    stale: StaleBlocks,
}

impl Liveness {
    pub fn start(&mut self, function: &Function, intervals: &Intervals) {
        self.globals.clear();
        self.numbers.reset(function.values().len(), (NONE, Block(NONE)));
        self.first_mentions.clear();
        for block in function.blocks() {
            for &(value, mention) in intervals.mentions_in(block) {
                self.note(block, value, mention.is_def);
            }
        }

        self.found_mentions.clear();
        for &(block, value, is_def) in &self.first_mentions {
            let number = self.numbers[value].0;
            if number != NONE {
                let mention = Mention { block, bit: (number % BATCH) as u8, is_def };
                self.found_mentions.push((Batch(number / BATCH), mention));
            }
        }
        self.mentions.fill_reversed(self.batches() as usize, &self.found_mentions);

        self.found.clear();
        self.found_changes.clear();
        self.reached.clear();
        // One more, as the neighbour of the last block.
        self.sets.reset(function.blocks().len() + 1, BlockSets::default());
        self.stale.fill(function.blocks().len());
        self.begin_batch(0);
    }

    /// Visits one block. Gives `false` when nothing is left to change.
    #[inline]
    pub fn step<O: Observer>(&mut self, function: &Function, observer: &mut O) -> bool {
        loop {
            let Some(block) = self.stale.pop() else {
                self.note_changes();
                if self.batch + 1 == self.batches() {
                    self.changes.fill_reversed(function.blocks().len(), &self.found_changes);
                    return false;
                }
                self.put_batch_away();
                self.begin_batch(self.batch + 1);
                continue;
            };
            let added = self.visit(function, block);
            // Past the first batch, a visit that finds nothing is not worth a step of its own.
            if added != 0 || self.batch == 0 {
                observer.decided(|| {
                    let mut added: Vec<_> = members(&self.globals, self.batch, added).collect();
                    added.sort_unstable();
                    Decision::LiveIn { block, pass: self.stale.pass, added }
                });
                return true;
            }
        }
    }

    /// Gives the values that are newly live into the block.
    #[inline]
    fn visit(&mut self, function: &Function, block: Block) -> Bits {
        let successors = function.outgoing(block).map(|edge| function.target(edge));
        let live_out = successors.fold(0, |out, successor| out | self.sets[successor].live_in);
        let sets = &mut self.sets[block];
        let live_in = sets.used | live_out & !sets.defined;
        let added = live_in & !sets.live_in;
        if sets.live_in | sets.live_out == 0 && live_in | live_out != 0 {
            self.reached.push(block);
        }
        (sets.live_in, sets.live_out) = (live_in, live_out);
        if added != 0 {
            function.incoming(block).iter().for_each(|&edge| self.stale.add(function.source(edge)));
        }
        added
    }

    /// What has been found so far. This searches all of it, so it is not for inner loops.
    pub fn live_in(&self, block: Block) -> impl Iterator<Item = Value> {
        let current = (block, self.batch, self.sets[block].live_in);
        let sets = self.found.iter().copied().chain([current]).filter(move |set| set.0 == block);
        sets.flat_map(|(_, batch, bits)| members(&self.globals, batch, bits))
    }

    fn batches(&self) -> u32 {
        (self.globals.len() as u32).div_ceil(BATCH).max(1)
    }

    fn begin_batch(&mut self, batch: u32) {
        self.batch = batch;
        for &Mention { block, bit, is_def } in &self.mentions[Batch(batch)] {
            if is_def {
                self.sets[block].defined |= 1 << bit;
            } else {
                self.sets[block].used |= 1 << bit;
                self.stale.add(block);
            }
        }
    }

    fn note_changes(&mut self) {
        let mut note = |block, bits| {
            let values = members(&self.globals, self.batch, bits);
            values.for_each(|value| self.found_changes.push((block, value)));
        };
        for &block in &self.reached {
            let BlockSets { live_in, live_out, .. } = self.sets[block];
            note(block, live_out ^ self.sets[Block(block.0 + 1)].live_in);
            if let Some(previous) = block.0.checked_sub(1).map(Block)
                && self.sets[previous].live_in | self.sets[previous].live_out == 0
            {
                note(previous, live_in);
            }
        }
    }

    /// Keeps the batch's results, and empties the sets that it touched.
    fn put_batch_away(&mut self) {
        for block in self.reached.drain(..) {
            self.found.push((block, self.batch, std::mem::take(&mut self.sets[block]).live_in));
        }
        for mention in &self.mentions[Batch(self.batch)] {
            self.sets[mention.block].defined = 0;
        }
    }

    #[inline]
    fn note(&mut self, block: Block, value: Value, is_def: bool) {
        let (number, seen_in) = &mut self.numbers[value];
        if std::mem::replace(seen_in, block) == block {
            return;
        }
        if !is_def && *number == NONE {
            *number = self.globals.len() as u32;
            self.globals.push(value);
        }
        self.first_mentions.push((block, value, is_def));
    }
}

#[inline]
fn members(globals: &[Value], batch: u32, mut bits: Bits) -> impl Iterator<Item = Value> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(globals[(batch * BATCH + bit) as usize])
    })
}
