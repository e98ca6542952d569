//! How large a program may be. A short text can stand for a huge one, through many phis in a block
//! with many predecessors or through large arguments, so the size of the text is not enough.

use crate::{Diagnostic, Function, Span};

/// A phi counts once for each edge into its block, since each may need a move.
const MOST_INSTRUCTIONS: usize = 2_000_000;

pub fn check_instruction_count(count: usize, span: Span) -> Result<(), Diagnostic> {
    if count <= MOST_INSTRUCTIONS {
        return Ok(());
    }
    let millions = MOST_INSTRUCTIONS / 1_000_000;
    let message = format!(
        "a program may have at most {millions} million instructions, counting each input of a phi"
    );
    Err(Diagnostic::new(span, message))
}

impl Function {
    /// How many edges lead to each block.
    pub fn incoming_edge_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.blocks.len()];
        let targets = self.blocks.iter().flat_map(|block| &block.successors);
        targets.for_each(|target| counts[target.index()] += 1);
        counts
    }

    /// Its instructions, as [`check_instruction_count`] counts them.
    pub fn weight(&self) -> usize {
        let blocks = self.blocks.iter().zip(self.incoming_edge_counts());
        blocks.map(|(block, edges)| block.insts.len() + block.phis.len() * edges).sum()
    }
}
