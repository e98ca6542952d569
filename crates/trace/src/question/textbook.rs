//! What the local allocator, and Poletto and Sarkar's, are asked.

use super::{Answer, MOST_ANSWERS, Question, no_need_to_spill};
use crate::text::{count, say};
use crate::{State, Text};
use regscope_core::{
    Arrange, Choice, Grant, Held, LocalAction, LocalStep, Pieces, PolettoAction, PolettoStep, Reg,
    Value, Victim,
};

impl State<'_> {
    pub(super) fn poletto_question(self, step: &PolettoStep) -> Option<Question> {
        let &PolettoStep::Scan { value, ref active, usable, action, .. } = step else {
            return None;
        };
        let program = self.program();
        let holder = |reg| active.iter().find(|held| held.0 == reg).map(|held| held.1);
        let end = |value| self.replay.span(value).end;
        let has_room = usable.iter().any(|reg| holder(reg).is_none());
        let last_end = usable.iter().filter_map(holder).chain([value]).map(end).max();
        let objection = |place: Option<Reg>| {
            if let Some(reg) = place.filter(|&reg| !usable.contains(reg)) {
                return Some(say!("{} cannot be kept for the whole interval.", program.reg(reg)));
            }
            let loser = place.map_or(Some(value), holder)?;
            let why = "{} ends at {}. The interval that ends last is the one to spill.";
            match has_room {
                true => Some(no_need_to_spill()),
                false => (Some(end(loser)) < last_end)
                    .then(|| say!(why, program.value(loser), end(loser))),
            }
        };
        let taken = match action {
            PolettoAction::Take(reg) | PolettoAction::Replace(reg) => Some(reg),
            PolettoAction::Spill => None,
        };
        let (name, start) = (|| program.value(value), self.replay.span(value).start);
        let holder = |reg| holder(reg).map(|value| program.value(value));
        Some(Question {
            givens: vec![say!("{} is live from {} to {}.", name(), start, end(value))],
            ..self.which_place(say!("Where does {} go?", name()), value, taken, &holder, &objection)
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
            let name = || self.program().value(value);
            let why = "{} is mentioned {}, counting ten for each loop around. Another has more.";
            let objection = (mentions < candidates[0].1)
                .then(|| say!(why, name(), count(mentions as usize, "time")));
            Answer::new(choice(value), name(), objection)
        };
        let prompt = say!("Which variable keeps a register in every block?");
        Question::new(prompt, offered.into_iter().map(answer).collect(), choice(taken))
    }

    fn which_to_grant(self, step: &LocalStep, grant: &Grant) -> Question {
        let (program, name) = (self.program(), || self.program().value(grant.value));
        let held = |reg| match grant.reg == Some(reg) {
            true => grant.victim,
            false => step.file.iter().copied().find(|held| held.reg == reg),
        };
        let most_saved = grant.free.iter().map(|free| free.affinity).max();
        let objection = |place: Option<Reg>| {
            let free = grant.free.iter().find(|free| Some(free.reg) == place);
            match (place, free) {
                (Some(reg), Some(free)) => (Some(free.affinity) < most_saved).then(|| {
                    let why = "{} is free, but in another free register {} would save a move.";
                    say!(why, program.reg(reg), name())
                }),
                (Some(reg), _) if !grant.usable.contains(reg) => {
                    Some(say!("This instruction cannot do without {}.", program.reg(reg)))
                }
                _ if most_saved.is_some() => Some(no_need_to_spill()),
                (None, _) if grant.best.is_empty() => None,
                (None, _) => Some(say!("{} needs a register here.", name())),
                _ if grant.best.is_empty() => {
                    Some(say!("{} needs no register here, so nobody is evicted for it.", name()))
                }
                (Some(reg), _) if grant.best.contains(reg) => None,
                (Some(reg), _) => Some(self.not_the_victim(held(reg)?)),
            }
        };
        let verb = if grant.is_def { "writes" } else { "reads" };
        let line = program.line(step.at.inst()).as_code();
        let holder = |reg| held(reg).map(|held| program.value(held.value));
        let prompt = say!("Where does {} go?", name());
        Question {
            givens: vec![say!("Instruction {}, {}, {} it.", step.at, line, verb)],
            ..self.which_place(prompt, grant.value, grant.reg, &holder, &objection)
        }
    }

    fn not_the_victim(self, held: Held) -> Text {
        let name = self.program().value(held.value);
        match (self.replay.trace().options.settings.victim, held.next_use) {
            (Victim::FewestReferences, _) => {
                say!("Another value has fewer references left in this block than {}.", name)
            }
            (_, Some(at)) => say!("{} is needed again at {}. Another can wait longer.", name, at),
            (_, None) => say!("This instruction reads {}. Another value can wait longer.", name),
        }
    }
}
