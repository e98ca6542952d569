//! The two-address pass: what was tried for one instruction, and what became of it.

use super::{Explanation, Table, row};
use crate::Claim::*;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Attempt, Draft, Ending, Inst, Point, Reason, TieStep, Transformation, Value};

const PSEUDOCODE: &[&str] = &[
    "for each a = b op c, a tied to b:",
    "  commute, if c is better to lose",
    "  or move it below b's last use",
    "  or convert it to three addresses",
    "    and sink it below b's last use",
    "  or hoist b's last use above it",
    "  or unfold its load, and commute",
    "  if still tied: a = b; a = a op c",
];

/// Of a longer stretch of code, the middle is left out.
const LINES_AT_EACH_END: usize = 3;

impl State<'_> {
    pub(super) fn explain_tie(self, step: &TieStep) -> Explanation {
        let [result, input] = [0, 1].map(|index| step.before[0].values[index]);
        let made = step.attempts.iter().rfind(|attempt| attempt.made).map(|it| it.transformation);
        let line = made.map_or(PSEUDOCODE.len() - 1, |made| 1 + made as usize);
        let kind = made.map_or("Two-address", Transformation::title);
        let overwrites = |pattern| self.tell(pattern, [Overwrites { result, input }]);
        let premise = overwrites(match () {
            _ if step.attempts.is_empty() => {
                "The instruction overwrites its input {result}, which is its result anyway."
            }
            _ if self.is_literal(input) => {
                "The instruction overwrites its input, so {input} must first be put in {result}'s register."
            }
            _ => "The instruction overwrites its input, so {result} must take {input}'s register.",
        });
        let heading = match made {
            Some(Transformation::Commute) => "Swap the inputs of {result}",
            Some(Transformation::MoveDown) => "Compute {result} after the last use of {input}",
            Some(Transformation::Convert) => "Compute {result} with three addresses",
            Some(Transformation::Sink) => "Compute {result} with three addresses, and later",
            Some(Transformation::Hoist) => "Finish with {input} before computing {result}",
            Some(Transformation::Unfold) => "Load into {result}'s register, and keep {input}",
            None if step.ending == Ending::NoCopy => "{result} changes in place",
            None => "{result} starts as a copy of {input}",
        };
        let heading =
            overwrites(heading).claiming(made.map(|transformation| Made { transformation }));
        let causes = step.attempts.iter().filter(|attempt| attempt.made);
        let causes = causes.map(|&attempt| say!("{}.", self.reason(step, attempt)));
        let sentences = [premise].into_iter().chain(causes).chain([self.ending(step, made)]);
        let attempt = |&attempt: &Attempt| {
            row([attempt.transformation.title().into(), self.reason(step, attempt)], attempt.made)
        };
        let rows: Vec<_> = step.attempts.iter().map(attempt).collect();
        Explanation {
            change: Some([self.code(&step.before), self.code(&step.after)]),
            candidates: (!rows.is_empty())
                .then(|| Table { columns: vec!["try", "why, or why not"], rows }),
            ..Explanation::new(kind, heading, PSEUDOCODE, line).saying(sentences)
        }
    }

    fn is_literal(self, value: Value) -> bool {
        self.program().function.values()[value].is_literal()
    }

    /// Where the step's instruction stands once the pass is over.
    fn final_row(self, step: &TieStep) -> Inst {
        self.replay.trace().listing.draft(&step.before[0]).map_or(Inst(0), |draft| draft.row)
    }

    fn ending(self, step: &TieStep, made: Option<Transformation>) -> Text {
        let [result, input] = [0, 1].map(|index| step.before[0].values[index]);
        let copy = Inst(self.final_row(step).0.saturating_sub(1));
        match step.ending {
            Ending::NoCopy => self.tell(
                match made {
                    None => "It needs no copy.",
                    Some(Transformation::Commute) => "Now the input that it overwrites is {result} itself, so the copy is saved.",
                    Some(_) => "This form overwrites no input, so the copy is saved.",
                },
                [NotCopied { result }],
            ),
            Ending::Revisit => self.tell(
                "In the new order the input dies here, and the instruction gets another turn.",
                [NotCopied { result }, NeededLater { value: input }],
            ),
            Ending::Copy { source, .. } if self.is_literal(source) => {
                self.tell("So {result} is first set to {source}.", [CopiedFirst { result, source }])
            }
            Ending::Copy { source, dies: true } => self.tell(
                "{source} dies at the copy, so if it shares a register with {result} the copy costs nothing.",
                [CopiedFirst { result, source }, DiesHere { value: source }],
            ),
            Ending::Copy { source, dies: false } => {
                let claims = [CopiedFirst { result, source }, NeededLater { value: source }];
                let place = self.replay.trace().result.places(self.program().function, copy).first();
                let edits = self.replay.edits_at(Point::Before(copy));
                match edits.iter().any(|edit| Some(&edit.to) == place) {
                    true => self
                        .tell("{source} is needed later and nothing helps, so the copy is a real move.", claims)
                        .claiming([CopyRemains { result }]),
                    false => self.tell("{source} is needed later and nothing helps, so it must be kept somewhere else.", claims),
                }
            }
            Ending::Tie { source } => self.tell(
                "A plain copy of {input} will not do here, so the allocator makes the move itself if the two end up apart.",
                [TiedTo { result, input: source }, NotCopied { result }],
            ),
        }
    }

    fn reason(self, step: &TieStep, Attempt { transformation, made, reason }: Attempt) -> Text {
        let [result, tied] = [0, 1].map(|index| step.before[0].values[index]);
        // The pass tries to move an instruction down exactly when its tied input outlives it.
        let has_tried_motion =
            step.attempts.iter().any(|it| it.transformation == Transformation::MoveDown);
        let survives =
            |value| has_tried_motion || self.replay.is_live(value, self.final_row(step).writes());
        // It also keeps clear of a value that dies, if that frees no register.
        let why_kept = |value| match survives(value) {
            true => self.tell("{value} is needed later", [NeededLater { value }]),
            false => {
                self.tell("{value} is a copy of a value that lives on", [CopyOfLive { value }])
            }
        };
        match reason {
            Reason::SwitchedOff => "Switched off".into(),
            Reason::NoSuchForm => match transformation {
                Transformation::Commute => "Its inputs cannot trade places".into(),
                Transformation::Unfold => "It has no load that could take the tie".into(),
                _ => "It has no three-address form".into(),
            },
            _ if !made && self.is_literal(tied) => self.tell(
                "{value} is a constant, with no register to give up",
                [Constant { value: tied }],
            ),
            Reason::Survives(value) if transformation == Transformation::Convert => why_kept(value),
            Reason::Survives(value) => {
                self.tell("{value} is needed later", [NeededLater { value }])
            }
            Reason::Dies(value) if made => {
                say!(
                    "{}, and {}",
                    self.tell("{value} dies here", [DiesHere { value }]),
                    why_kept(tied)
                )
            }
            Reason::Dies(value) => self.tell("{value} dies here anyway", [DiesHere { value }]),
            Reason::BetterOrigin { input: value, target } => self.tell(
                "{result} is wanted in {target}, and {value} is likelier to be there",
                [WantedIn { result, target }, DiesHere { value }],
            ),
            Reason::WrongOrigin { origin, target } => self.tell(
                "The input arrives in {origin}, but {result} is wanted in {target}",
                [ComesFrom { origin }, WantedIn { result, target }],
            ),
            Reason::ReadEarlier(value) => self.tell(
                "{value} has other readers, so it is the worse to overwrite",
                [ReadEarlier { value }],
            ),
            Reason::Carried(value) if value == result => self.tell(
                "{result} is an input too, so it can change in place",
                [Becomes { result, value }],
            ),
            Reason::Carried(value) => self.tell(
                "{result} goes on to be {value}, so they should share a register",
                [Becomes { result, value }],
            ),
            Reason::Younger(value) if !survives(tied) => self.tell(
                "Both inputs die here, and {value} is the younger",
                [Younger { value }, DiesHere { value }, DiesHere { value: tied }],
            ),
            Reason::Younger(value) => {
                self.tell("{value} is the younger of the two inputs", [Younger { value }])
            }
            Reason::NothingToGain => "Nothing would be gained".into(),
            Reason::LastUse(distance) => self.tell(
                match distance {
                    1 => "The next instruction is the last use of {value}",
                    _ => "The last use of {value} is {distance} instructions further on",
                },
                [LastUse { value: tied, distance: distance.into() }],
            ),
            Reason::OutOfReach(reach) => self.tell(
                "{value} outlives the block, or the next {reach:instruction}",
                [OutOfReach { value: tied, reach: reach.into() }],
            ),
            Reason::LastUseIsTied => self.tell(
                "The last use of {value} wants its register too",
                [LastUseIsTied { value: tied }],
            ),
            Reason::Immovable if transformation == Transformation::Hoist => {
                self.tell("The last use of {value} cannot move", [MentionedAhead { value: tied }])
            }
            Reason::Immovable => "This instruction cannot move".into(),
            Reason::Slow(value) => self.tell("{value} takes too long to compute", [Slow { value }]),
            Reason::Barrier => "A call, a division or a branch is in the way".into(),
            Reason::Depends(value) => self
                .tell("An instruction in the way also needs {value}", [MentionedAhead { value }]),
        }
    }

    fn code(self, drafts: &[Draft]) -> Vec<Text> {
        let mut lines: Vec<_> = drafts.iter().map(|draft| self.program().draft(draft)).collect();
        if let hidden @ 2.. = lines.len().saturating_sub(2 * LINES_AT_EACH_END) {
            lines.splice(
                LINES_AT_EACH_END..LINES_AT_EACH_END + hidden,
                [format!("… {hidden} more").into()],
            );
        }
        lines
    }
}
