//! What linear scan is asked: where the current piece goes.

use super::{Question, no_need_to_spill};
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Action, HintSource, HintVerdict, Obstacle, Pos, Reg, ScanDecision, SpillRule};

impl State<'_> {
    pub(super) fn scan_question(self, scan: &ScanDecision) -> Question {
        let piece = self.previous().piece(scan.piece);
        let holders = self.previous().holders(piece.span.start);
        let holder = |reg| Some(self.piece_name(holders.iter().find(|held| held.0 == reg)?.1));
        let objection = |place: Option<Reg>| match (scan.action, place) {
            (Action::Take(..), Some(reg)) if holder(reg).is_none() => self.not_to_take(scan, reg),
            (Action::Take(..), _) => Some(no_need_to_spill()),
            (Action::Spill(SpillRule::InputsInMemory), Some(_)) => {
                Some(say!("In a register, this phi would cost a reload on most edges into it."))
            }
            (_, Some(reg)) => self.not_to_evict(scan, reg),
            (Action::Spill(_), None) => None,
            (Action::Evict(..), None) => Some(say!(
                "{} is needed at {}. One of the registers is not needed until later.",
                self.piece_name(scan.piece),
                scan.first_use.unwrap_or(piece.span.start)
            )),
        };
        let name = || self.piece_name(scan.piece);
        let lives = say!("{} is live from {} to {}.", name(), piece.span.start, piece.span.end);
        let hints = scan.hints.iter().map(|hint| self.hint_given(hint));
        let inputs = (scan.action == Action::Spill(SpillRule::InputsInMemory)).then(|| {
            say!("It is a phi that is not read soon, and most of its inputs are in memory.")
        });
        let prompt = say!("Where does {} go?", name());
        Question {
            givens: [lives].into_iter().chain(inputs).chain(hints).collect(),
            ..self.which_place(prompt, piece.value, scan.action.reg(), &holder, &objection)
        }
    }

    fn hint_given(self, hint: &HintVerdict) -> Text {
        let reg = || hint.reg.map(|reg| self.program().reg(reg)).unwrap_or_default();
        match hint.source {
            HintSource::Arrives => say!("It arrives in {}, which is a hint.", reg()),
            HintSource::Earlier => say!("The register that it had before is a hint."),
            HintSource::Value(target) => say!("Its hint is {}.", self.program().value(target)),
            HintSource::Destination => {
                say!("An instruction moves it to or from {}, which is a hint.", reg())
            }
        }
    }

    /// What speaks against an unoccupied register.
    fn not_to_take(self, scan: &ScanDecision, reg: Reg) -> Option<Text> {
        let (name, register) = (self.piece_name(scan.piece), self.program().reg(reg));
        if scan.free.contains(reg) {
            let hinted = scan.hints.iter().filter_map(|hint| hint.reg);
            let hinted = scan.free & hinted.collect();
            let why =
                "{} is free, but so is a register that {} has a hint for, and that saves a move.";
            return (!hinted.is_empty() && !hinted.contains(reg))
                .then(|| say!(why, register, name));
        }
        let Some(own) = scan.candidates.iter().find(|candidate| candidate.reg == reg) else {
            return Some(say!("{} is taken.", register));
        };
        let better = match scan.candidates.iter().any(|other| other.score > own.score) {
            _ if !scan.free.is_empty() => say!("Another is free for the whole of {}.", name),
            true => say!("Another stays free for longer."),
            false => return None,
        };
        let until = self.blocked_from(own.score, own.obstacle);
        Some(say!("{} is free only until {}. {}", register, until, better))
    }

    fn not_to_evict(self, scan: &ScanDecision, reg: Reg) -> Option<Text> {
        let (name, register) = (self.piece_name(scan.piece), self.program().reg(reg));
        let Some(first_use) = scan.first_use else {
            return Some(say!(
                "{} would gain nothing from a register, so nobody is evicted.",
                name
            ));
        };
        let usable = || scan.candidates.iter().filter(|candidate| candidate.usable);
        let Some(own) = usable().find(|candidate| candidate.reg == reg) else {
            return Some(say!("{} cannot be kept for {} as far as a use.", register, name));
        };
        let later = match scan.action {
            Action::Spill(_) if own.score < first_use => {
                say!("{} itself is not needed until {}.", name, first_use)
            }
            _ if usable().any(|other| other.score > own.score) => {
                say!("Another register is needed later than that.")
            }
            _ => return None,
        };
        Some(say!("{} {}", self.needed_again(register, own.score, own.obstacle), later))
    }

    fn needed_again(self, register: Text, at: Pos, by: Obstacle) -> Text {
        match (by, by.piece().map(|piece| self.piece_name(piece))) {
            (Obstacle::NextIteration(_), Some(name)) => {
                say!("{} is needed again when the loop comes round.", name)
            }
            (_, Some(name)) => say!("{} is needed again at {}.", name, at),
            (_, None) => say!("Instruction {} needs or clobbers {}.", at, register),
        }
    }
}
