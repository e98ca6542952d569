//! A decision put as a question: what could be chosen, and what the rule says against each answer.
//!
//! A question tells nothing of its own answer but [`Question::taken`] and the objections. Some
//! answers are illegal: only the allocator knows which, and `refusal` words what it says.

mod colouring;
mod copy;
mod refusal;
mod scan;
mod textbook;

use crate::text::say;
use crate::{Claim, Focus, Phase, State, Text};
use regscope_core::{
    Choice, ColouringStep, Decision, LocalAction, PieceId, Pieces, PolettoStep, Pos, Reg, RegSet,
    Value,
};

/// A question offers about this many nodes, or moves.
const MOST_ANSWERS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub prompt: Text,
    /// What the answer depends on, and a picture may not show.
    pub givens: Vec<Text>,
    pub answers: Vec<Answer>,
    /// How many further answers there are, which would be too many to offer.
    pub left_out: usize,
    /// What this run did.
    pub taken: Choice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub choice: Choice,
    pub label: Text,
    pub detail: Text,
    /// Why the algorithm would not choose this, however it broke its ties. It is judged against
    /// the allocator's own decision, so it says little at a step that was supplied.
    pub objection: Option<Text>,
}

impl Answer {
    fn new(choice: Choice, label: Text, objection: Option<Text>) -> Self {
        Self { choice, label, detail: Text::default(), objection }
    }
}

impl Question {
    fn new(prompt: Text, answers: Vec<Answer>, taken: Choice) -> Self {
        Self { prompt, givens: Vec::new(), answers, left_out: 0, taken }
    }

    pub fn answer(&self, choice: Choice) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.choice == choice)
    }
}

impl State<'_> {
    /// Whether this step's decision was made for the allocator.
    pub fn is_supplied(self) -> bool {
        self.replay.trace().options.choice_at(self.step).is_some()
    }

    /// The question that this step answered, if there was anything to choose from.
    pub fn question(self) -> Option<Question> {
        let mut question = match self.decision()? {
            Decision::Scan(scan) => self.scan_question(scan),
            Decision::Poletto(step) => self.poletto_question(step)?,
            Decision::Local(step) => self.local_question(step)?,
            Decision::Colouring(step) => self.colouring_question(step)?,
            Decision::Edit { edit, rule } if !self.is_given() => self.copy_question(edit, *rule)?,
            _ => return None,
        };
        let supplied = self.replay.trace().options.choice_at(self.step);
        question.taken = supplied.unwrap_or(question.taken);
        // A rule's last resorts, such as seizing a colour, are right because it took them.
        let own = question.answers.iter_mut().find(|answer| answer.choice == question.taken)?;
        own.objection = None;
        (question.answers.len() > 1).then_some(question)
    }

    /// Whether the allocation is someone else's, which no allocator here could carry on.
    fn is_given(self) -> bool {
        let phases = self.replay.phases().iter().filter(|(phase, _)| *phase == Phase::Allocate);
        let mut first = phases.filter_map(|(_, steps)| self.replay.at(*steps.start()).decision());
        first.any(|decision| matches!(decision, Decision::Given { .. }))
    }

    /// The piece that a place is being asked for, if that is what is asked.
    pub fn asked_piece(self) -> Option<PieceId> {
        match self.replay.at(self.step + 1).decision().filter(|_| self.is_asking)? {
            Decision::Scan(scan) => Some(scan.piece),
            Decision::Poletto(step) if let PolettoStep::Scan { value, .. } = **step => {
                Some(Pieces::first(value))
            }
            Decision::Local(step) if let LocalAction::Grant(grant) = &step.action => {
                Some(Pieces::first(grant.value))
            }
            Decision::Colouring(step) if let ColouringStep::Select { node, .. } = **step => {
                Some(node.piece())
            }
            _ => None,
        }
    }

    /// The next step's focus, unless that would tell which node or variable it takes.
    pub(crate) fn focus_of_question(self) -> Option<Focus> {
        let next = self.replay.at(self.step + 1);
        next.focus().filter(|_| self.asked_piece().is_some() || next.phase() == Some(Phase::Copies))
    }

    /// Offers `value` each register of its class, and memory, which is `None`.
    fn which_place(
        self,
        prompt: Text,
        value: Value,
        taken: Option<Reg>,
        holder: &dyn Fn(Reg) -> Option<Text>,
        objection: &dyn Fn(Option<Reg>) -> Option<Text>,
    ) -> Question {
        let choice = |place: Option<Reg>| place.map_or(Choice::Spill, Choice::Register);
        let answer = |place: Option<Reg>| {
            let label = place.map_or("memory".into(), |reg| self.program().reg(reg));
            let detail = place.and_then(holder).map(|name| say!("evict {}", name));
            let answer = Answer::new(choice(place), label, objection(place));
            Answer { detail: detail.unwrap_or_default(), ..answer }
        };
        let class = self.program().function.values()[value].class;
        let regs = self.replay.trace().machine.allocatable.of_class(class);
        let answers = regs.iter().map(Some).chain([None]).map(answer).collect();
        Question::new(prompt, answers, choice(taken))
    }
}

/// The objection to a victim, or to memory, while `reg` is empty.
fn no_need_to_spill(reg: Reg, at: Pos) -> Text {
    let empty = Claim::Empty { regs: RegSet::EMPTY.with(reg), at };
    say!("A register is free, so nothing has to go to memory.").claiming([empty])
}

/// The items with the highest score, in their order.
fn all_best<T: Copy, K: Ord + Copy>(
    items: impl Iterator<Item = T>,
    score: impl Fn(T) -> K,
) -> Vec<T> {
    let scored: Vec<_> = items.map(|item| (item, score(item))).collect();
    let best = scored.iter().map(|&(_, score)| score).max();
    scored.into_iter().filter(|&(_, score)| Some(score) == best).map(|(item, _)| item).collect()
}
