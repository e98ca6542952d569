//! Explains the link between two values that would like one register.

use super::Explanation;
use super::intervals::INTERVALS;
use crate::Claim::*;
use crate::State;
use regscope_core::{Link, LinkCause, LinkOutcome};

impl State<'_> {
    pub(super) fn explain_link(self, Link { cause, result, input, outcome }: Link) -> Explanation {
        let mut sentences = vec![match cause {
            LinkCause::Phi => self.tell(
                "{result} is a phi with the input {input}. In one register, they need no move on that edge.",
                [PhiOf { result, input }],
            ),
            LinkCause::Copy => self.tell(
                "{result} is a copy of {input}. In one register, the copy disappears.",
                [CopyOf { result, input }],
            ),
            LinkCause::Tied => self.tell(
                "{result} is tied to {input}: the instruction overwrites that input. In one register, no copy is needed first.",
                [TiedTo { result, input }],
            ),
        }];
        let chained = |one, other| {
            let why = "An interval has only one hint, so the link passes along the chain, to {one} and {other}.";
            let is_direct = [one, other] == [result, input] || [other, one] == [result, input];
            (!is_direct).then(|| self.tell(why, [ChainsReach { result, input, one, other }]))
        };
        let unlinked = |pattern| self.tell(pattern, [NoHint { result, input }]);
        let heading = match outcome {
            LinkOutcome::Hinted { from, to } => {
                sentences.extend(chained(from, to));
                self.tell("{from} would like the register of {to}", [Hints { from, to }])
            }
            LinkOutcome::Overlap { earlier, later } => {
                let passed_on = chained(later, earlier);
                let overlap = [Overlap { earlier, later, at: self.replay.span(later).start }];
                let heading = match passed_on {
                    None => self.tell(
                        "{result} and {input} cannot share",
                        [NoHint { result, input }, overlap[0].clone()],
                    ),
                    Some(_) => unlinked("{result} and {input} stay unlinked"),
                };
                sentences.extend(passed_on);
                sentences.push(
                    self.tell(
                        "But {earlier} is still live at {at}, where {later} starts.",
                        overlap,
                    ),
                );
                // Their contents are equal, so another allocator, or a student, may let them share.
                sentences.extend((cause == LinkCause::Copy).then(|| {
                    "Linear scan never puts two intervals in one register at once, even if they are equal.".into()
                }));
                heading
            }
            LinkOutcome::Chained => {
                let tell = |pattern| self.tell(pattern, [OneChain { result, input }]);
                sentences.push(tell("Earlier hints lead both to the same interval."));
                tell("{result} and {input} are linked already")
            }
            LinkOutcome::TooLong => {
                sentences
                    .push(unlinked("Their chains of hints are too long to be worth following."));
                unlinked("{result} and {input} stay unlinked")
            }
        };
        Explanation::new("Hint", heading, INTERVALS, 5).saying(sentences)
    }
}
