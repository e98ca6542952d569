//! What linear scan is asked: where the current piece goes.

use super::{Question, no_need_to_spill};
use crate::Claim::*;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{
    Action, Candidate, HintSource, HintVerdict, Obstacle, Pos, Range, Reg, RegSet, ScanDecision,
    SpillRule, Value,
};

impl State<'_> {
    pub(super) fn scan_question(self, scan: &ScanDecision) -> Question {
        let (value, start) = (self.piece(scan.piece).value, self.piece(scan.piece).span.start);
        let holders = self.previous().holders(start);
        let holder = |reg| {
            let &(_, piece) = holders.iter().find(|held| held.0 == reg)?;
            Some(self.tell("{piece}", [Occupies { piece, reg, at: start }]))
        };
        let objection = |place: Option<Reg>| match (scan.action, place) {
            (Action::Take(..), Some(reg)) if holder(reg).is_none() => self.not_to_take(scan, reg),
            (Action::Take(reg, _), _) => Some(no_need_to_spill(reg, start)),
            (Action::Spill(SpillRule::InputsInMemory), Some(_)) => {
                Some("In a register, this phi could cost a reload on most edges into it.".into())
            }
            (_, Some(reg)) => self.not_to_evict(scan, reg),
            (Action::Spill(_), None) => None,
            (Action::Evict(reg, _), None) => Some(self.not_to_wait(scan, reg)),
        };
        let hints = scan.hints.iter().filter_map(|hint| self.hint_given(value, hint));
        let inputs = (scan.action == Action::Spill(SpillRule::InputsInMemory))
            .then(|| self.fed_from_memory(value, start));
        let prompt = say!("Where does {} go?", self.piece_name(scan.piece));
        Question {
            givens: [self.scanned_life(scan)].into_iter().chain(inputs).chain(hints).collect(),
            ..self.which_place(prompt, value, scan.action.reg(), &holder, &objection)
        }
    }

    fn hint_given(self, value: Value, hint: &HintVerdict) -> Option<Text> {
        Some(match (hint.source, hint.reg) {
            (HintSource::Value(to), _) => {
                self.tell("Its hint is {to}.", [Hints { from: value, to }])
            }
            (source, reg) => {
                let reason = self.hint_reason(value, source, reg?);
                say!("{} is a hint: {}.", self.program().reg(reg?), reason)
            }
        })
    }

    /// What speaks against an unoccupied register.
    fn not_to_take(self, scan: &ScanDecision, reg: Reg) -> Option<Text> {
        let (name, register) = (self.piece_name(scan.piece), self.program().reg(reg));
        let free = Free { regs: scan.free };
        if scan.free.contains(reg) {
            let hinted = scan.free & scan.hints.iter().filter_map(|hint| hint.reg).collect();
            let taken =
                scan.action.reg().filter(|_| !hinted.is_empty() && !hinted.contains(reg))?;
            let (value, span @ Range { start, end }) =
                (self.piece(scan.piece).value, self.scanned_span(scan));
            let gain = match self.replay.saves_move(value, span, taken) {
                true => self
                    .tell(", and that saves a move", [SavesMove { value, start, end, reg: taken }]),
                false => Text::default(),
            };
            let why = "{} is free, but so is a register that {} has a hint for{}.";
            return Some(say!(why, register, name, gain).claiming([free]));
        }
        let Some(own) = scan.candidates.iter().find(|candidate| candidate.reg == reg) else {
            return Some(say!("{} is taken.", register).claiming([free]));
        };
        let better = match scan.candidates.iter().find(|other| other.score > own.score) {
            _ if !scan.free.is_empty() => {
                say!("Another is free for the whole of {}.", name).claiming([free])
            }
            Some(other) => self.tell(
                "Another stays free for longer.",
                [FreeUntil { reg: other.reg, at: other.score }],
            ),
            None => return None,
        };
        let until = self.blocked_from(reg, own.score, own.obstacle);
        Some(say!("{} is free only until {}. {}", register, until, better))
    }

    /// What speaks against memory, when `reg` can be had.
    fn not_to_wait(self, scan: &ScanDecision, reg: Reg) -> Text {
        let (value, start) = (self.piece(scan.piece).value, self.piece(scan.piece).span.start);
        let at = scan.first_use.unwrap_or(start);
        let needed = NextUse { value, from: start.next().min(at), at };
        match at.inst() == start.inst() {
            true => self.tell("{value} needs a register at {at}, where it starts.", [needed]),
            false => self.tell(
                "{value} is needed at {at}. One of the registers is not needed until later.",
                [needed, NeededAfter { reg, sooner: at }],
            ),
        }
    }

    fn not_to_evict(self, scan: &ScanDecision, reg: Reg) -> Option<Text> {
        let (value, span) = (self.piece(scan.piece).value, self.scanned_span(scan));
        let Some(at) = scan.first_use else {
            let why = "Nothing before {until} needs {value} in a register, so nobody is evicted.";
            return Some(
                self.tell(why, [NoUse { value, from: span.start.next(), until: span.end }]),
            );
        };
        let usable = || scan.candidates.iter().filter(|candidate| candidate.usable);
        let Some(own) = usable().find(|candidate| candidate.reg == reg) else {
            let latest = at.inst().writes();
            let why = "{regs} cannot be kept for {piece} as far as a use.";
            let claims = [
                NeededBy { regs: RegSet::EMPTY.with(reg), latest },
                NoneReachesUse { piece: scan.piece, at: span.start },
            ];
            return Some(self.tell(why, claims));
        };
        let later = match (scan.action, usable().find(|other| other.score > own.score)) {
            (Action::Spill(_), _) if own.score < at => {
                let from = span.start.next();
                self.tell("{value} itself is not needed until {at}.", [NextUse { value, from, at }])
            }
            (_, Some(other)) => self.tell(
                "Another register is needed later than that.",
                [NeededAfter { reg: other.reg, sooner: own.score }],
            ),
            _ => return None,
        };
        Some(say!("{} {}", self.needed_again(own, span.start), later))
    }

    fn needed_again(
        self,
        &Candidate { reg, score: at, obstacle, .. }: &Candidate,
        from: Pos,
    ) -> Text {
        let value = |piece| self.piece(piece).value;
        match obstacle {
            Obstacle::NextIteration(piece) => {
                let (value, above) =
                    (value(piece), self.use_earlier_in_loop(value(piece), from).0.inst());
                let why =
                    "The loop comes round to {value} at {above}, which counts as a use at its end.";
                self.tell(why, [LoopUses { value, above }])
            }
            Obstacle::Active(piece) => self.tell(
                "{value} is needed again at {at}.",
                [NextUse { value: value(piece), from, at }],
            ),
            Obstacle::Inactive(piece) => {
                self.tell("{piece} is needed again at {at}.", [Occupies { piece, reg, at }])
            }
            Obstacle::Fixed | Obstacle::None => self.tell(
                "The program itself needs or clobbers {reg} at {at}.",
                [self.fixed_use(reg, at)],
            ),
        }
    }
}
