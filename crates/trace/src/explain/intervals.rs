//! Explains how the walk back through a block builds ranges, and why each ends where it does.

use super::{Explanation, WorkList};
use crate::Claim::*;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Algorithm, Block, Function, Pos, Range, Value};

pub(super) const INTERVALS: &[&str] = &[
    "for block, last to first:",
    "  open a range for all live out",
    "  walk back: a use opens a range,",
    "    a definition closes it",
    "for each phi, copy and tie:",
    "  hint the later at the earlier",
];

/// So many ranges that outlast their last use get a sentence each.
const MOST_TOLD_SINGLY: usize = 3;

impl State<'_> {
    pub(super) fn explain_ranges(self, block: Block, ranges: &[(Value, Range)]) -> Explanation {
        let (program, extent) = (self.program(), self.program().function.extent(block));
        let (defined, below): (Vec<_>, Vec<_>) =
            ranges.iter().rev().partition(|(_, range)| range.start < extent.end);
        let mut sentences = self.why_ranges_end(&defined);
        if defined.is_empty() {
            let why = "The block defines nothing, so the walk closes no range in it.";
            sentences.push(self.tell(why, [DefinesNothing { block }]));
        }
        let mut values: Vec<_> = below.iter().map(|&(value, _)| value).collect();
        values.retain(|&value| self.replay.span(value).start < extent.end);
        if !values.is_empty() {
            let why = "The next block needs {values}, but no path from this block's end does. That leaves a hole, where the register is free for others.";
            sentences.push(self.tell(why, [Holes { values, block }]));
        }
        let open = if block == Function::ENTRY { Vec::new() } else { self.live_in(block) };
        let lists = vec![WorkList::new("open", &open, |&value| program.value(value))];
        let makes_hints = self.replay.algorithm() == Algorithm::LinearScan;
        let lines = if makes_hints { INTERVALS } else { &INTERVALS[..4] };
        let heading = self.tell("Walk back through {block}", [Walked { block }]);
        Explanation { lists, ..Explanation::new("Intervals", heading, lines, 2).saying(sentences) }
    }

    fn why_ranges_end(self, defined: &[(Value, Range)]) -> Vec<Text> {
        let [mut used, mut joined, mut unread] = [(); 3].map(|()| Vec::new());
        let mut carried = Vec::new();
        for &(value, range @ Range { start, end }) in defined {
            let span = self.tell("{value} ({start}–{end})", [Spans { value, start, end }]);
            let last = self.replay.mentions_within(value, range).iter().rfind(|it| !it.writes);
            match (self.block_that_carries(value, range), last) {
                (Some(target), _) => carried.push((span, value, range, target, last)),
                (None, Some(last)) if self.is_reached(value, start, last.pos) => {
                    used.push(span.claiming([EndsAtRead { value, start, end }]));
                }
                (None, Some(_)) => joined.push(span.claiming([RunsOn { value, start, end }])),
                (None, None) => unread.push(span.claiming([Unread { value, start, end }])),
            }
        }
        let mut sentences = Vec::new();
        if !used.is_empty() {
            sentences.push(say!(
                "A range runs from a definition to its last use: {}.",
                Text::list(used)
            ));
        }
        let others = carried.split_off(carried.len().min(MOST_TOLD_SINGLY));
        for (span, value, Range { start, end }, target, last) in carried {
            let runs = match last.map(|last| last.pos.inst()) {
                Some(read) if read.next().before() < end => {
                    self.tell("outlasts its use at {read}", [LastRead { value, start, end, read }])
                }
                _ => "runs to the end of a block".into(),
            };
            let because = match self.program().function.extent(target).start < end {
                true => "the jump back to {target} keeps it live",
                false => "{target} still needs it",
            };
            let because = self.tell(because, [Carried { value, end, target }]);
            sentences.push(say!("{} {}: {}.", span, runs, because));
        }
        if !others.is_empty() {
            let spans = others.into_iter().map(|(span, value, Range { end, .. }, target, _)| {
                span.claiming([Carried { value, end, target }])
            });
            sentences.push(say!("A jump also keeps {} live to a block's end.", Text::list(spans)));
        }
        if !joined.is_empty() {
            let why = "Ranges that touch are one, so a range can run on to a use that only another definition reaches: {}.";
            sentences.push(say!(why, Text::list(joined)));
        }
        if !unread.is_empty() {
            let why = "A result that nothing reads still needs a place for a moment: {}.";
            sentences.push(say!(why, Text::list(unread)));
        }
        sentences
    }

    fn is_reached(self, value: Value, definition: Pos, read: Pos) -> bool {
        let there = Range { start: read, end: read.next() };
        self.replay.read_reached(value, definition.next(), there).is_some()
    }

    /// If the range ends with a block, a successor of that block into which the value is live.
    fn block_that_carries(self, value: Value, range: Range) -> Option<Block> {
        let function = self.program().function;
        let last = function.block_at(range.end.previous());
        let edges = function.outgoing(last).filter(|_| function.extent(last).end == range.end);
        edges.map(|edge| function.target(edge)).find(|&target| {
            self.replay.is_live(value, function.extent(target).start)
                && !function.phis(target).contains(&value)
        })
    }
}
