//! What the local allocator, and Poletto and Sarkar's, are asked.

use super::{Answer, MOST_ANSWERS, Question, no_need_to_spill};
use crate::Claim::*;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{
    Arrange, Choice, Grant, Held, LocalAction, LocalStep, Pieces, PolettoAction, PolettoStep, Pos,
    Reg, RegSet, Value, Victim,
};

impl State<'_> {
    pub(super) fn poletto_question(self, step: &PolettoStep) -> Option<Question> {
        let &PolettoStep::Scan { value, ref active, usable, action, .. } = step else {
            return None;
        };
        let program = self.program();
        let holder = |reg| active.iter().find(|held| held.0 == reg).map(|held| held.1);
        let end = |value| self.replay.span(value).end;
        let room = usable.iter().find(|&reg| holder(reg).is_none());
        let last_end = usable.iter().filter_map(holder).chain([value]).map(end).max();
        let objection = |place: Option<Reg>| {
            if let Some(reg) = place.filter(|&reg| !usable.contains(reg)) {
                let barred = Barred { value, regs: RegSet::EMPTY.with(reg) };
                return Some(self.tell("{regs} cannot be kept for the whole interval.", [barred]));
            }
            let loser = place.map_or(Some(value), holder)?;
            let why = "{value} ends at {end}. The interval that ends last is the one to spill.";
            match room {
                Some(reg) => Some(no_need_to_spill(reg, self.replay.span(value).start)),
                None => (Some(end(loser)) < last_end).then(|| self.lasts(why, loser)),
            }
        };
        let taken = match action {
            PolettoAction::Take(reg) | PolettoAction::Replace(reg) => Some(reg),
            PolettoAction::Spill => None,
        };
        let prompt = say!("Where does {} go?", program.value(value));
        let holder = |reg| holder(reg).map(|value| program.value(value));
        Some(Question {
            givens: vec![self.lasts("{value} lasts from {start} to {end}.", value)],
            ..self.which_place(prompt, value, taken, &holder, &objection)
        })
    }

    pub(super) fn local_question(self, step: &LocalStep) -> Option<Question> {
        match &step.action {
            LocalAction::Pin { value, candidates, .. } => {
                Some(self.which_to_pin(*value, candidates))
            }
            LocalAction::Grant(grant) => Some(self.which_to_grant(step, grant)),
            _ => None,
        }
    }

    fn which_to_pin(self, taken: Value, candidates: &[(Value, u64)]) -> Question {
        let choice = |value| Choice::Next(Pieces::first(value));
        // They are stored best first, which is not the order to ask in.
        let mut offered = candidates[..candidates.len().min(MOST_ANSWERS)].to_vec();
        offered.arrange();
        let answer = |(value, mentions): (Value, u64)| {
            let why = "The mentions of {value} count {weight}, at ten for each loop around. Another has more.";
            let objection = (mentions < candidates[0].1)
                .then(|| self.tell(why, [Mentioned { value, weight: Some(mentions) }]));
            Answer::new(choice(value), self.program().value(value), objection)
        };
        let prompt = say!("Which variable keeps a register in every block?");
        Question::new(prompt, offered.into_iter().map(answer).collect(), choice(taken))
    }

    fn which_to_grant(self, step: &LocalStep, grant: &Grant) -> Question {
        let (program, name) = (self.program(), || self.program().value(grant.value));
        let (value, at) = (grant.value, step.at);
        let held = |reg| match grant.reg == Some(reg) {
            true => grant.victim,
            false => step.file.iter().copied().find(|held| held.reg == reg),
        };
        let most_saved = grant.free.iter().map(|free| free.affinity).max();
        let objection = |place: Option<Reg>| {
            let free = grant.free.iter().find(|free| Some(free.reg) == place);
            match (place, free) {
                (Some(reg), Some(free)) => (Some(free.affinity) < most_saved).then(|| {
                    let why =
                        "{reg} is free, but {value} has more affinity for another free register.";
                    self.tell(why, [Affinity { value, reg, affinity: free.affinity as usize }])
                }),
                (Some(reg), _) if !grant.usable.contains(reg) => {
                    Some(say!("{} is pinned, or this instruction needs it.", program.reg(reg)))
                }
                _ if let Some(free) = grant.free.first() => Some(no_need_to_spill(free.reg, at)),
                (None, _) if grant.best.is_empty() => None,
                (None, _) => {
                    Some(say!("{} is to have a register here, even at a victim's cost.", name()))
                }
                _ if grant.best.is_empty() => {
                    Some(say!("{} needs no register here, so nobody is evicted for it.", name()))
                }
                (Some(reg), _) if grant.best.contains(reg) => None,
                (Some(reg), _) => Some(self.not_the_victim(held(reg)?, at)),
            }
        };
        let given = match grant.is_def {
            true => self.tell("Instruction {at}, {at:code}, writes it.", [Writes { at, value }]),
            false => self.tell("Instruction {at}, {at:code}, reads it.", [Reads { at, value }]),
        };
        let holder = |reg| held(reg).map(|held| program.value(held.value));
        let prompt = say!("Where does {} go?", name());
        Question {
            givens: vec![given],
            ..self.which_place(prompt, grant.value, grant.reg, &holder, &objection)
        }
    }

    fn not_the_victim(self, held: Held, at: Pos) -> Text {
        let value = held.value;
        match (self.replay.trace().options.settings.victim, held.next_use) {
            (Victim::FurthestUse, Some(next)) => self.tell(
                "{value} is needed again at {next}. Another can wait longer.",
                [NextReference { value, at, next }],
            ),
            _ => self.tell(
                "{value} has {references:reference} left in this block, and another value has fewer.",
                [References { value, at, references: held.references as usize }],
            ),
        }
    }
}
