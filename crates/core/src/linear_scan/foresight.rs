//! Two looks along the hints, beyond the current piece, that each save moves on edges.

use super::Current;
use crate::RegSet;
use crate::analysis::Facts;

/// How many claimants in a row are asked what they need.
const CLAIMANTS_ASKED: usize = 4;

impl Current<'_> {
    /// The registers that a claimant could not take over, because an instruction early in its
    /// life keeps them: typically those that a call clobbers.
    #[inline]
    pub(super) fn useless_to_claimants(&self) -> RegSet {
        let (hints, Facts { mentions, intervals, .. }) = (&self.scan.hints.of, self.facts);
        let claimants = std::iter::successors(hints[self.value].claimant, |&v| hints[v].claimant);
        let mut useless = RegSet::EMPTY;
        for range in claimants.take(CLAIMANTS_ASKED).map(|claimant| intervals.ranges(claimant)[0]) {
            // A call has two fixed intervals: its arguments', and then its clobbers'.
            let ahead = mentions.fixed.from(range.start).iter().take(2);
            let met = ahead.take_while(|fixed| fixed.pos < range.end);
            useless = met.fold(useless, |useless, fixed| useless | fixed.regs);
        }
        useless
    }

    /// Whether the piece starts at a phi whose inputs mostly wait in memory, and which is not
    /// read soon. A register would then cost a reload on each of those edges, for nothing.
    #[inline]
    pub(super) fn is_phi_best_left_in_memory(&self) -> bool {
        let (hints, function) = (&self.scan.hints.of, self.facts.function);
        if !hints[self.value].target.is_some_and(|target| hints[target].is_spilled) {
            return false;
        }
        let block = function.block_at(self.position());
        let is_at_start = self.position() == function.extent(block).start;
        if !is_at_start {
            return false;
        }
        let own_loop = self.facts.loops.around(block).next().filter(|found| found.header == block);
        let soon = own_loop.map_or(function.extent(block), |found| found.extent).end;
        let mut near = self.uses().iter().take_while(|mention| mention.pos < soon);
        if near.any(|mention| !mention.is_def() && !mention.is_phi_input()) {
            return false;
        }
        function.phis(block).iter().position(|&phi| phi == self.value).is_some_and(|index| {
            let inputs =
                function.incoming(block).iter().map(|&edge| function.phi_inputs(edge)[index]);
            2 * inputs.filter(|&input| hints[input].is_spilled).count()
                >= function.incoming(block).len()
        })
    }
}
