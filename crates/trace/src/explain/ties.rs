//! The two-address pass: what was tried for one instruction, and what became of it.

use super::{Explanation, Table, row};
use crate::text::{count, say};
use crate::{State, Text};
use regscope_core::{Attempt, Draft, Ending, Reason, TieStep, Transformation, Value};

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
        let (program, own) = (self.program(), &step.before[0]);
        let [a, b] = [own.values[0], own.values[1]];
        let made = step.attempts.iter().rfind(|attempt| attempt.made);
        let line = made.map_or(PSEUDOCODE.len() - 1, |made| 1 + made.transformation as usize);
        let kind = made.map_or("Two-address", |made| made.transformation.title());
        let premise = match step.attempts.is_empty() {
            true => say!(
                "The instruction overwrites its input {}, which is its result anyway.",
                program.value(a)
            ),
            false => say!(
                "The instruction overwrites its input, so {} must take {}'s register.",
                program.value(a),
                program.value(b)
            ),
        };
        let causes = step.attempts.iter().filter(|attempt| attempt.made);
        let causes = causes.map(|&attempt| say!("{}.", self.reason(attempt, [a, b])));
        let sentences = [premise].into_iter().chain(causes).chain([self.ending(step, a)]);
        let attempt = |&attempt: &Attempt| {
            row([attempt.transformation.title().into(), self.reason(attempt, [a, b])], attempt.made)
        };
        let rows: Vec<_> = step.attempts.iter().map(attempt).collect();
        Explanation {
            change: Some([self.code(&step.before), self.code(&step.after)]),
            candidates: (!rows.is_empty())
                .then(|| Table { columns: vec!["try", "why, or why not"], rows }),
            ..Explanation::new(kind, self.tie_heading(step, made), PSEUDOCODE, line)
                .saying(sentences)
        }
    }

    fn tie_heading(self, step: &TieStep, made: Option<&Attempt>) -> Text {
        let [a, b] = [0, 1].map(|index| self.program().value(step.before[0].values[index]));
        match (made.map(|made| made.transformation), step.ending) {
            (Some(Transformation::Commute), _) => say!("Swap the inputs of {}", a),
            (Some(Transformation::MoveDown), _) => {
                say!("Compute {} after the last use of {}", a, b)
            }
            (Some(Transformation::Convert), _) => say!("Compute {} with three addresses", a),
            (Some(Transformation::Sink), _) => {
                say!("Compute {} with three addresses, and later", a)
            }
            (Some(Transformation::Hoist), _) => say!("Finish with {} before computing {}", b, a),
            (Some(Transformation::Unfold), _) => say!("Load into {}'s register, and keep {}", a, b),
            (None, Ending::NoCopy) => say!("{} changes in place", a),
            (None, _) => say!("{} starts as a copy of {}", a, b),
        }
    }

    fn ending(self, step: &TieStep, a: Value) -> Text {
        let (program, a) = (self.program(), self.program().value(a));
        match step.ending {
            Ending::NoCopy if step.attempts.is_empty() => "It needs no copy.".into(),
            Ending::NoCopy => "This form overwrites no input, so the copy is saved.".into(),
            Ending::Revisit => {
                "In the new order the input dies here, and the instruction gets another turn."
                    .into()
            }
            Ending::Copy { source, dies: true } => say!(
                "{} dies at the copy, so if it shares a register with {} the copy costs nothing.",
                program.value(source),
                a
            ),
            Ending::Copy { source, dies: false }
                if program.function.values()[source].is_literal() =>
            {
                say!("So {} is first set to {}.", a, program.value(source))
            }
            Ending::Copy { source, dies: false } => {
                say!(
                    "{} is needed later and nothing helps, so the copy is a real move.",
                    program.value(source)
                )
            }
            Ending::Tie { source } => say!(
                "A plain copy of {} will not do here, so the allocator makes the move itself if the two end up apart.",
                program.value(source)
            ),
        }
    }

    fn reason(self, Attempt { transformation, made, reason }: Attempt, [a, b]: [Value; 2]) -> Text {
        let program = self.program();
        let (name, a, b) = (|value| program.value(value), program.value(a), program.value(b));
        match reason {
            Reason::SwitchedOff => "Switched off".into(),
            Reason::NoSuchForm => match transformation {
                Transformation::Commute => "Its inputs cannot trade places".into(),
                Transformation::Unfold => "It has no load that could take the tie".into(),
                _ => "It has no three-address form".into(),
            },
            Reason::Survives(value) => say!("{} is needed later", name(value)),
            Reason::Dies(value) if made => {
                say!("{} dies here, and {} is needed later", name(value), b)
            }
            Reason::Dies(value) => say!("{} dies here anyway", name(value)),
            Reason::BetterOrigin { input, target } => say!(
                "{} is wanted in {}, and {} is likelier to be there",
                a,
                program.reg(target),
                name(input)
            ),
            Reason::WrongOrigin { origin, target } => say!(
                "The input arrives in {}, but {} is wanted in {}",
                program.reg(origin),
                a,
                program.reg(target)
            ),
            Reason::ReadEarlier(value) => {
                say!("{} has other readers, so it is the worse to overwrite", name(value))
            }
            Reason::Carried(value) => {
                say!("{} goes on to be {}, so they should share a register", a, name(value))
            }
            Reason::Younger(value) => {
                say!("Both inputs die here, and {} is the younger", name(value))
            }
            Reason::NothingToGain => "Nothing would be gained".into(),
            Reason::LastUse(1) => say!("The next instruction is the last use of {}", b),
            Reason::LastUse(distance) => {
                say!("The last use of {} is {} instructions further on", b, distance.to_string())
            }
            Reason::OutOfReach(reach) => {
                say!("{} outlives the block, or the next {}", b, count(reach.into(), "instruction"))
            }
            Reason::LastUseIsTied => say!("The last use of {} wants its register too", b),
            Reason::Immovable if transformation == Transformation::Hoist => {
                say!("The last use of {} cannot move", b)
            }
            Reason::Immovable => "This instruction cannot move".into(),
            Reason::Slow(value) => say!("{} takes too long to compute", name(value)),
            Reason::Barrier => "A call, a division or a branch is in the way".into(),
            Reason::Depends(value) => say!("An instruction in the way also needs {}", name(value)),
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
