//! Finds the values that are live on entry to each block.
//!
//! One step visits one block, applies `in = use ∪ (out − def)`, and adds that to the `out` of its
//! predecessors. Passes run from the last block to the first, skipping blocks whose `out` has not
//! grown. A phi's input is a use at the end of the block that supplies it.
//!
//! Only values that cross a block boundary ("globals") take part, 128 at a time, so that each
//! set is one machine word or two. A later batch visits only the blocks where its values live,
//! which keeps time and memory in step with the size of the answer.

use super::Mentions;
use super::stale_blocks::StaleBlocks;
use crate::sort::Arrange;
use crate::{Block, Decision, Function, IndexVec, Observer, Pos, Value};

type Bits = u128;
const BATCH: usize = Bits::BITS as usize;
/// The live-in sets of a function may have this many members in all.
pub(crate) const MOST_MEMBERS: usize = 20_000_000;

/// One block's sets, for the current batch.
#[derive(Clone, Copy, Debug, Default)]
struct BlockSets {
    used: Bits,
    defined: Bits,
    live_in: Bits,
    live_out: Bits,
}

impl BlockSets {
    #[inline]
    fn note(&mut self, Touch { bit, is_def, .. }: Touch) {
        *if is_def { &mut self.defined } else { &mut self.used } |= 1 << bit;
    }
}

/// A block uses or defines one of a batch's values.
#[derive(Clone, Copy, Debug)]
struct Touch {
    block: Block,
    bit: u8,
    is_def: bool,
}

/// What a finished batch found for one block.
#[derive(Clone, Copy, Debug)]
struct Finding {
    live_in: Bits,
    changes: Bits,
    batch: u32,
    /// The block's finding before this one, counted from 1.
    earlier: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Liveness {
    /// One list for the values that are not globals, since that is quicker than leaving them out,
    /// then one for each batch, and perhaps some spare ones.
    touches: Vec<Vec<Touch>>,
    batch: usize,
    sets: IndexVec<Block, BlockSets>,
    /// The blocks that a later batch has touched. The first touches them all.
    reached: Vec<Block>,
    stale: StaleBlocks,
    findings: Vec<Finding>,
    latest_finding: IndexVec<Block, u32>,
    members_found: usize,
}

impl Liveness {
    pub fn start(&mut self, function: &Function, mentions: &Mentions) {
        self.findings.clear();
        self.latest_finding.reset(function.blocks().len(), 0);
        self.reached.clear();
        // One more, as the neighbour of the last block.
        self.sets.reset(function.blocks().len() + 1, BlockSets::default());
        self.stale.fill(function.blocks().len());
        (self.batch, self.members_found) = (0, 0);
        self.touches.iter_mut().for_each(Vec::clear);
        self.touches.resize(self.touches.len().max(mentions.globals.len() / BATCH + 2), Vec::new());
        for stretch in &mentions.stretches {
            let number = mentions.notes[stretch.value].global as usize + BATCH - 1;
            let (bit, is_def) = ((number % BATCH) as u8, stretch.definition != Pos::NEVER);
            self.touches[number / BATCH].push(Touch { block: stretch.block, bit, is_def });
        }
        self.touches[1].iter().for_each(|&touch| self.sets[touch.block].note(touch));
    }

    /// Whether the work was given up, because the answer is too large to hold.
    pub fn has_overflowed(&self) -> bool {
        self.members_found > MOST_MEMBERS
    }

    /// Visits one block. Gives `false` when nothing is left to change.
    #[inline(always)]
    pub fn step<O: Observer>(
        &mut self,
        function: &Function,
        mentions: &Mentions,
        observer: &mut O,
    ) -> bool {
        loop {
            let Some(block) = self.stale.pop() else {
                if (self.batch + 1) * BATCH >= mentions.globals.len() || self.has_overflowed() {
                    return false;
                }
                self.put_batch_away(O::LISTENS);
                self.begin_batch(self.batch + 1);
                continue;
            };
            let added = self.visit(function, block);
            // Past the first batch, a visit that finds nothing is not worth a step of its own.
            if added != 0 || self.batch == 0 {
                observer.decided(|| {
                    let mut added: Vec<_> = members(mentions, self.batch, added).collect();
                    added.arrange();
                    Decision::LiveIn { block, pass: self.stale.pass, added }
                });
                return true;
            }
        }
    }

    /// Gives the values that are newly live into the block.
    #[inline(always)]
    fn visit(&mut self, function: &Function, block: Block) -> Bits {
        let sets = &mut self.sets[block];
        let added = (sets.used | sets.live_out & !sets.defined) & !sets.live_in;
        sets.live_in |= added;
        if added != 0 {
            for &edge in function.incoming(block) {
                let source = function.source(edge);
                let sets = &mut self.sets[source];
                if added & !sets.live_out != 0 {
                    if self.batch > 0 && sets.live_out | sets.used == 0 {
                        self.reached.push(source);
                    }
                    sets.live_out |= added;
                    self.stale.add(source);
                }
            }
        }
        added
    }

    /// What has been found so far.
    pub fn live_in(&self, mentions: &Mentions, block: Block) -> impl Iterator<Item = Value> {
        let finished = self.findings_of(block).map(|found| (found.batch as usize, found.live_in));
        let sets = finished.chain([(self.batch, self.sets[block].live_in)]);
        sets.flat_map(|(batch, bits)| members(mentions, batch, bits))
    }

    /// Visits the values that are live either out of the block or into the next of the layout,
    /// but not both: there a range of their interval starts or ends.
    #[inline(always)]
    pub fn for_each_change(&self, mentions: &Mentions, block: Block, mut visit: impl FnMut(Value)) {
        let mut finished = self.findings_of(block);
        let mut next = Some((self.batch, self.changes(block)));
        while let Some((batch, bits)) = next {
            members(mentions, batch, bits).for_each(&mut visit);
            next = finished.next().map(|found| (found.batch as usize, found.changes));
        }
    }

    #[inline]
    fn changes(&self, block: Block) -> Bits {
        self.sets[block].live_out ^ self.sets[Block(block.0 + 1)].live_in
    }

    #[inline]
    fn findings_of(&self, block: Block) -> impl Iterator<Item = &Finding> {
        let get = |number: u32| self.findings.get((number as usize).wrapping_sub(1));
        std::iter::successors(get(self.latest_finding[block]), move |found| get(found.earlier))
    }

    fn begin_batch(&mut self, batch: usize) {
        self.batch = batch;
        for &touch in &self.touches[batch + 1] {
            let sets = &mut self.sets[touch.block];
            if !touch.is_def && sets.used == 0 {
                self.reached.push(touch.block);
                self.stale.add(touch.block);
            }
            sets.note(touch);
        }
    }

    /// Keeps the batch's results, and empties the sets that it touched.
    fn put_batch_away(&mut self, is_watched: bool) {
        if self.batch == 0 {
            self.reached.extend(self.latest_finding.ids());
        }
        for index in 0..self.reached.len() {
            let block = self.reached[index];
            self.keep(block, is_watched);
            // The block before may have nothing live, and so not be among those reached.
            if let Some(previous) = block.0.checked_sub(1).map(Block)
                && self.batch > 0
                && self.sets[previous].used | self.sets[previous].live_out == 0
            {
                self.keep(previous, is_watched);
            }
        }
        self.reached.drain(..).for_each(|block| self.sets[block] = BlockSets::default());
        self.touches[self.batch + 1].iter().for_each(|touch| self.sets[touch.block].defined = 0);
    }

    /// Unwatched, only the changes and the entry's set are ever asked for, and they are far fewer.
    #[inline]
    fn keep(&mut self, block: Block, is_watched: bool) {
        let (live_in, changes) = (self.sets[block].live_in, self.changes(block));
        self.members_found += live_in.count_ones() as usize;
        let is_wanted = is_watched || block == Function::ENTRY;
        if changes == 0 && (live_in == 0 || !is_wanted) {
            return;
        }
        let earlier = self.latest_finding[block];
        self.findings.push(Finding { live_in, changes, batch: self.batch as u32, earlier });
        self.latest_finding[block] = self.findings.len() as u32;
    }
}

#[inline]
fn members(mentions: &Mentions, batch: usize, mut bits: Bits) -> impl Iterator<Item = Value> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(mentions.globals[batch * BATCH + bit as usize])
    })
}
