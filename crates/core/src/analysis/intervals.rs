//! Builds each value's interval: the ranges where it is live, and the positions that use it.
//!
//! One step walks one block from its end to its start. A use opens a range, which stays open
//! until the walk meets the definition. A range never runs on through a definition, so the
//! value is the same all along it.

use super::{Liveness, Reservation, Use};
use crate::index::Span;
use crate::{
    Block, Decision, Function, Groups, Id, IndexVec, Inst, Observer, Pos, Range, RegSet, Value,
};

const CLOSED: Pos = Pos(0);

#[derive(Clone, Debug, Default)]
pub(crate) struct Intervals {
    pub ranges: Groups<Value, Range>,
    pub uses: Groups<Value, Use>,
    /// In order of position.
    pub reserved: Vec<Reservation>,
    /// Every register that is reserved somewhere.
    pub ever_reserved: RegSet,
    /// The instructions with a fixed, tied or stack operand, in order.
    pub constrained: Vec<Inst>,
    /// All ranges as the walk found them: by the instruction where they start, last first.
    pub found_ranges: Vec<(Value, Range)>,
    pub(super) mentions: Vec<(Value, Use)>,
    pub(super) mention_spans: IndexVec<Block, Span>,
    open_until: IndexVec<Value, Pos>,
    blocks_left: usize,
}

impl Intervals {
    pub fn start(&mut self, function: &Function) {
        self.uses.make_room(Use::default());
        self.found_ranges.clear();
        self.open_until.reset(function.values().len(), CLOSED);
        self.blocks_left = function.blocks().len();
    }

    /// Walks one block. Gives `false` when all are done.
    #[inline]
    pub fn step<O: Observer>(
        &mut self,
        function: &Function,
        liveness: &Liveness,
        observer: &mut O,
    ) -> bool {
        if self.is_walked() {
            self.ranges.fill_reversed(function.values().len(), &self.found_ranges);
            return false;
        }
        self.blocks_left -= 1;
        let block = Block::new(self.blocks_left);
        let extent = function.extent(block);
        let already_found = self.found_ranges.len();

        for &value in &liveness.changes[block] {
            match self.open_until[value] {
                CLOSED => self.open_until[value] = extent.end,
                _ => self.close(value, extent.end, extent.end),
            }
        }
        for index in self.mention_spans[block].range().rev() {
            let (value, mention) = self.mentions[index];
            self.add_use(value, mention);
            if mention.is_def {
                self.close(value, mention.pos, mention.pos.inst().next().before());
            } else {
                self.open_until[value] = self.open_until[value].max(mention.pos.next());
            }
        }
        observer.decided(|| {
            let ranges = self.found_ranges[already_found..].to_vec();
            Decision::Ranges { block, ranges }
        });
        true
    }

    pub fn is_walked(&self) -> bool {
        self.blocks_left == 0
    }

    /// From the value's first live position to its last, holes included.
    #[inline]
    pub fn span(&self, value: Value) -> Range {
        match &self.ranges[value] {
            [] => Range::default(),
            [only] => *only,
            [first, .., last] => Range { start: first.start, end: last.end },
        }
    }

    /// The value's uses from `pos` on.
    #[inline]
    pub fn uses_from(&self, value: Value, pos: Pos) -> &[Use] {
        match &self.uses[value] {
            uses @ [first, ..] if first.pos >= pos => uses,
            uses => &uses[uses.partition_point(|mention| mention.pos < pos)..],
        }
    }

    #[inline]
    pub fn uses_within(&self, value: Value, range: Range) -> &[Use] {
        match self.uses_from(value, range.start) {
            uses @ [.., last] if last.pos < range.end => uses,
            uses => &uses[..uses.partition_point(|mention| mention.pos < range.end)],
        }
    }

    #[inline]
    fn add_use(&mut self, value: Value, mention: Use) {
        let uses = self.uses.prepend(value, mention);
        // One instruction may read a value twice, and list the later read first.
        if uses.get(1).is_some_and(|next| next.pos < mention.pos) {
            let place = uses.iter().skip(1).take_while(|next| next.pos < mention.pos).count();
            uses[..=place].rotate_left(1);
        }
    }

    /// Ends the walk's open range at `start`. A value that nobody reads still needs a place
    /// to be written, so its range reaches `at_least`.
    #[inline]
    fn close(&mut self, value: Value, start: Pos, at_least: Pos) {
        let end = std::mem::replace(&mut self.open_until[value], CLOSED).max(at_least);
        self.found_ranges.push((value, Range { start, end }));
    }
}
