//! The blocks that liveness must visit again, handed out in passes from the last to the first.

use crate::{Block, Id};

#[derive(Clone, Debug, Default)]
pub(super) struct StaleBlocks {
    /// A bit for each block.
    words: Vec<u64>,
    /// This pass has dealt with every block from here on.
    cursor: usize,
    /// One past the last block that was added behind the cursor, and so waits for the next pass.
    next_pass_from: usize,
    count: usize,
    pub pass: u32,
}

impl StaleBlocks {
    /// Makes all the blocks stale.
    pub fn fill(&mut self, blocks: usize) {
        self.words.clear();
        self.words.resize(blocks.div_ceil(64), u64::MAX);
        self.words[(blocks - 1) / 64] >>= blocks.wrapping_neg() % 64;
        (self.cursor, self.next_pass_from, self.count, self.pass) = (blocks, 0, blocks, 1);
    }

    #[inline]
    pub fn add(&mut self, block: Block) {
        let (word, bit) = (&mut self.words[block.index() / 64], 1 << (block.index() % 64));
        self.count += usize::from(*word & bit == 0);
        *word |= bit;
        if block.index() >= self.cursor {
            self.next_pass_from = self.next_pass_from.max(block.index() + 1);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Block> {
        let Some(count) = self.count.checked_sub(1) else {
            self.cursor = 0;
            return None;
        };
        let block = self.last_before(self.cursor).or_else(|| {
            self.pass += 1;
            let limit = std::mem::take(&mut self.next_pass_from);
            self.last_before(limit)
        })?;
        self.words[block / 64] &= !(1 << (block % 64));
        (self.cursor, self.count) = (block, count);
        Some(Block::new(block))
    }

    #[inline]
    fn last_before(&self, limit: usize) -> Option<usize> {
        let last = limit.checked_sub(1)?;
        let mut index = last / 64;
        let mut bits = self.words[index] & u64::MAX >> (63 - last % 64);
        while bits == 0 {
            index = index.checked_sub(1)?;
            bits = self.words[index];
        }
        Some(index * 64 + bits.ilog2() as usize)
    }
}
