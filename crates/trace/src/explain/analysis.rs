//! Explains loops, liveness, intervals and hints.

use super::{Explanation, WorkList, count};
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Algorithm, Arrange, Block, Link, LinkCause, LinkOutcome, Loop, Range, Value};

const LIVENESS: &[&str] = &[
    "find the loops",
    "repeat until nothing changes:",
    "  for block, last to first:",
    "    out = union of successors' in",
    "    in = use ∪ (out − def)",
];

const INTERVALS: &[&str] = &[
    "for block, last to first:",
    "  open a range for all live out",
    "  walk back: a use opens a range,",
    "    a definition closes it",
    "for each phi, copy and tie:",
    "  hint the later at the earlier",
];

impl State<'_> {
    pub(super) fn explain_loops(self, loops: &[Loop]) -> Explanation {
        let program = self.program();
        if loops.is_empty() {
            let sentence =
                say!("No block can reach itself, so an inserted move costs the same anywhere.");
            return Explanation::new("Loops", say!("There are no loops"), LIVENESS, 0)
                .saying([sentence]);
        }
        let mut headers: Vec<_> = loops.iter().map(|found| found.header).collect();
        headers.arrange();
        let headers = Text::list(headers.into_iter().map(|header| program.block_in_words(header)));
        Explanation::new("Loops", say!("Found {}", count(loops.len(), "loop")), LIVENESS, 0).saying([
            say!("Control comes back to {}.", headers),
            say!("Code counts ten times for each loop around it, so a spill or a reload costs most there."),
        ])
    }

    pub(super) fn explain_liveness(self, block: Block, pass: u32, added: &[Value]) -> Explanation {
        let (program, function) = (self.program(), self.program().function);
        let (live_in, live_out) = (self.live_in(block), self.previous().live_out(block));
        let name = program.block_in_words(block);
        let is_are = |values: &[Value]| if values.len() == 1 { "is" } else { "are" };
        let heading = match added {
            [] if !live_in.is_empty() => say!("Nothing new in {}", name),
            [] => say!("Nothing is live into {}", name),
            _ => say!(
                "{} {} live into {}",
                program.values(added.iter().copied()),
                is_are(added),
                name
            ),
        };
        let operands = function.insts_of(block).flat_map(|inst| function.operands(inst));
        let inputs =
            function.outgoing(block).flat_map(|edge| function.phi_inputs(edge).iter().copied());
        let mut read: Vec<_> =
            operands.filter(|op| !op.is_def()).map(|op| op.value).chain(inputs).collect();
        read.arrange();
        let (used, passing): (Vec<_>, Vec<_>) =
            added.iter().partition(|v| read.binary_search(v).is_ok());
        let mut sentences = Vec::new();
        if pass > 1 {
            sentences.push(say!(
                "Pass {} comes back to this block, since its set may have grown.",
                pass.to_string()
            ));
        }
        if !used.is_empty() {
            sentences.push(say!("The block reads {} before any definition.", program.values(used)));
        }
        if !passing.is_empty() {
            let verb = is_are(&passing);
            sentences.push(say!(
                "{} {} needed after it, and not defined in it.",
                program.values(passing),
                verb
            ));
        }
        if added.is_empty() {
            sentences.push(match live_in[..] {
                [] => say!("Whatever it reads, or leaves for later, it defines itself."),
                _ => {
                    say!("Its set stays as it was, so its predecessors need not be visited for it.")
                }
            });
        }
        let show = |&value: &Value| program.value(value);
        let lists = vec![
            WorkList::new("live in", &live_in, show),
            WorkList::new("live out", &live_out, show),
        ];
        Explanation {
            lists,
            ..Explanation::new("Liveness", heading, LIVENESS, 4).saying(sentences)
        }
    }

    pub(super) fn explain_ranges(self, block: Block, ranges: &[(Value, Range)]) -> Explanation {
        let program = self.program();
        let extent = program.function.extent(block);
        let (defined, holes): (Vec<_>, Vec<_>) =
            ranges.iter().rev().partition(|(_, r)| r.start < extent.end);
        let span = |&(value, range): &(Value, Range)| {
            say!("{} ({}–{})", program.value(value), range.start, range.end)
        };
        let mut sentences = vec![match defined[..] {
            [] => {
                say!("The block defines nothing, so every range that is open here goes on upwards.")
            }
            _ => say!(
                "A range runs from a definition to its last use: {}.",
                Text::list(defined.into_iter().map(span))
            ),
        }];
        let has_earlier = |value| self.replay.span(value).start < extent.end;
        let holes: Vec<_> =
            holes.iter().map(|(value, _)| *value).filter(|&v| has_earlier(v)).collect();
        if !holes.is_empty() {
            sentences.push(say!(
                "The next block needs {}, but no path from this block's end does. That leaves a hole, where the register is free for others.",
                program.values(holes),
            ));
        }
        let lists =
            vec![WorkList::new("open", &self.live_in(block), |&value| program.value(value))];
        let makes_hints = self.replay.algorithm() == Algorithm::LinearScan;
        let lines = if makes_hints { INTERVALS } else { &INTERVALS[..4] };
        let heading = say!("Walk back through {}", program.block_in_words(block));
        Explanation { lists, ..Explanation::new("Intervals", heading, lines, 2).saying(sentences) }
    }

    pub(super) fn explain_link(self, link: Link) -> Explanation {
        let name = |value| self.program().value(value);
        let cause = match link.cause {
            LinkCause::Phi => {
                "{} is a phi with the input {}. In one register, they need no move on that edge."
            }
            LinkCause::Copy => "{} is a copy of {}. In one register, the copy disappears.",
            LinkCause::Tied => {
                "{} is tied to {}: the instruction overwrites that input. In one register, no copy is needed first."
            }
        };
        let mut sentences = vec![say!(cause, name(link.result), name(link.input))];
        let is_direct = |one, other| {
            [one, other] == [link.result, link.input] || [other, one] == [link.result, link.input]
        };
        let chained = |one, other| {
            say!(
                "An interval has only one hint, so the link passes along the chain, to {} and {}.",
                name(one),
                name(other)
            )
        };
        let heading = match link.outcome {
            LinkOutcome::Hinted { from, to } => {
                sentences.extend((!is_direct(from, to)).then(|| chained(from, to)));
                say!("{} would like the register of {}", name(from), name(to))
            }
            LinkOutcome::Overlap { earlier, later } => {
                sentences.extend((!is_direct(earlier, later)).then(|| chained(later, earlier)));
                let start = self.replay.span(later).start;
                sentences.push(say!(
                    "But {} is still live at {}, where {} starts.",
                    name(earlier),
                    start,
                    name(later)
                ));
                say!("{} and {} cannot share", name(link.result), name(link.input))
            }
            LinkOutcome::Chained => {
                sentences.push(say!("Earlier hints lead both to the same interval."));
                say!("{} and {} are linked already", name(link.result), name(link.input))
            }
            LinkOutcome::TooLong => {
                sentences.push(say!("Their chains of hints are too long to be worth following."));
                say!("{} and {} stay unlinked", name(link.result), name(link.input))
            }
        };
        Explanation::new("Hint", heading, INTERVALS, 5).saying(sentences)
    }
}
