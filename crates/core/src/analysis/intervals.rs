//! Builds each value's interval: the ranges where it is live.
//!
//! One step walks one block from its end to its start. A use opens a range, which stays open
//! until the walk meets the definition. A range never runs on through a definition, so the
//! value is the same all along it.

use super::mentions::Stretch;
use super::{Liveness, Mentions};
use crate::index::Span;
use crate::{Block, Decision, Function, Id, IndexVec, Observer, Pos, Range, Value};

const CLOSED: Pos = Pos(0);

/// Most intervals are a single range, which then needs no list.
#[derive(Clone, Copy, Debug, Default)]
struct Interval {
    span: Range,
    /// Its part of the list of ranges, if it has holes.
    listed: Span,
    holes: u32,
    open_until: Pos,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Intervals {
    of: IndexVec<Value, Interval>,
    listed: Vec<Range>,
    /// All ranges as the walk found them: by the instruction where they start, last first.
    pub found: Vec<(Value, Range)>,
    /// The gaps between them, in the same order. A gap before a new definition may be empty.
    holes: Vec<(Value, Range)>,
    blocks_left: usize,
}

impl Intervals {
    pub fn start(&mut self, function: &Function) {
        self.of.reset(function.values().len(), Interval::default());
        self.listed.clear();
        self.found.clear();
        self.holes.clear();
        self.blocks_left = function.blocks().len();
    }

    /// Walks one block. Gives `false` when all are done.
    #[inline]
    pub fn step<O: Observer>(
        &mut self,
        function: &Function,
        mentions: &Mentions,
        liveness: &Liveness,
        observer: &mut O,
    ) -> bool {
        if self.is_walked() {
            self.list_ranges();
            return false;
        }
        self.blocks_left -= 1;
        let block = Block::new(self.blocks_left);
        let already_found = self.found.len();

        liveness.for_each_change(mentions, block, |value| {
            let block_end = function.extent(block).end;
            match self.of[value].open_until {
                CLOSED => self.of[value].open_until = block_end,
                end => self.close(value, Range { start: block_end, end }),
            }
        });
        let stretches = &mentions.stretches[mentions.stretches_of[block].range()];
        for &Stretch { value, definition, end, .. } in stretches.iter().rev() {
            let end = end.max(self.of[value].open_until);
            match definition {
                Pos::NEVER => self.of[value].open_until = end,
                start => self.close(value, Range { start, end }),
            }
        }
        observer.decided(|| Decision::Ranges { block, ranges: self.found[already_found..].into() });
        true
    }

    pub fn is_walked(&self) -> bool {
        self.blocks_left == 0
    }

    /// From the value's first live position to its last, holes included.
    #[inline]
    pub fn span(&self, value: Value) -> Range {
        self.of[value].span
    }

    pub fn spans(&self) -> impl Iterator<Item = (Value, Range)> {
        self.of.entries().map(|(value, interval)| (value, interval.span))
    }

    #[inline]
    pub fn ranges(&self, value: Value) -> &[Range] {
        match &self.of[value] {
            Interval { span: Range { end: CLOSED, .. }, .. } => &[],
            Interval { holes: 0, span, .. } => std::slice::from_ref(span),
            Interval { listed, .. } => &self.listed[listed.range()],
        }
    }

    #[inline(always)]
    fn close(&mut self, value: Value, range: Range) {
        let interval = &mut self.of[value];
        if interval.span.end == CLOSED {
            interval.span.end = range.end;
        } else {
            interval.holes += 1;
            self.holes.push((value, Range { start: range.end, end: interval.span.start }));
        }
        (interval.span.start, interval.open_until) = (range.start, CLOSED);
        self.found.push((value, range));
    }

    /// Cuts each hole out of the last range that its interval has so far.
    fn list_ranges(&mut self) {
        for (value, hole) in self.holes.drain(..).rev() {
            let Interval { span, listed, holes, .. } = &mut self.of[value];
            if listed.end == 0 {
                *listed = Span::new(self.listed.len(), self.listed.len() + 1);
                self.listed.resize((listed.end + *holes) as usize, *span);
            }
            self.listed[listed.end as usize - 1].end = hole.start;
            self.listed[listed.end as usize].start = hole.end;
            listed.end += 1;
        }
    }
}
