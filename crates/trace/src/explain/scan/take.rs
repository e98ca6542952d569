//! Why the current piece takes a register that is free.

use super::{Explanation, Line};
use crate::Claim::*;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{CutCause, HintOutcome, Place, Range, Reg, ScanDecision, TakeRule};

impl State<'_> {
    pub(super) fn explain_take(self, scan: &ScanDecision, reg: Reg, rule: TakeRule) -> Explanation {
        let gets = |pattern| self.tell(pattern, [Gets { piece: scan.piece, reg }]);
        let (kind, heading, line, why) = match rule {
            _ if scan.cuts.iter().any(|cut| cut.cause == CutCause::RegisterEnds) => {
                let heading = "{piece} gets {reg} for a while";
                ("Split", heading, Line::FreeForAWhile, self.why_for_a_while(scan, reg))
            }
            TakeRule::Hinted => {
                ("Hint honoured", "{piece} gets {reg}", Line::Hinted, self.why_hinted(scan, reg))
            }
            _ => ("Assign", "{piece} gets {reg}", Line::Free, self.why_this_one(scan, reg, rule)),
        };
        self.at_line(kind, gets(heading), line).saying([self.scanned_life(scan), why])
    }

    fn why_for_a_while(self, scan: &ScanDecision, reg: Reg) -> Text {
        let blocked = scan.candidates.iter().find(|candidate| candidate.reg == reg);
        let until = blocked.map(|it| self.blocked_from(reg, it.score, it.obstacle));
        let why = match self.is_supplied() {
            true => self.tell(
                "{reg} was chosen for it, and is free until ",
                [Chosen, Gets { piece: scan.piece, reg }],
            ),
            false => self.tell(
                "No register is free for all of that. {reg} lasts longest: until ",
                [Free { regs: Default::default() }, LastsLongest { reg }],
            ),
        };
        say!("{}{}.", why, until.unwrap_or_default())
    }

    fn why_hinted(self, scan: &ScanDecision, reg: Reg) -> Text {
        let (value, span @ Range { start, end }) =
            (self.piece(scan.piece).value, self.scanned_span(scan));
        let honoured = scan.hints.iter().filter(|hint| hint.outcome == HintOutcome::Honoured);
        let reasons = Text::list(honoured.map(|hint| self.hint_reason(value, hint.source, reg)));
        let gain = match self.replay.saves_move(value, span, reg) {
            true => self.tell(", which saves a move.", [SavesMove { value, start, end, reg }]),
            false => {
                let (at, nothing) = (start.inst().before(), SavesNoMove { value, start, end, reg });
                let is_reloaded = self.replay.is_live(value, at)
                    && !self.is_constant(value)
                    && self
                        .pieces_of(value)
                        .any(|(_, it)| it.span.contains(at) && it.place == Place::Memory)
                    && self.replay.mentions_within(value, span).first().is_none_or(|it| !it.writes);
                match is_reloaded {
                    true => self.tell(
                        ". It comes from memory, so any register would do as well.",
                        [nothing, InMemory { value, at }],
                    ),
                    false => self.tell(". As things turn out, no move is saved here.", [nothing]),
                }
            }
        };
        say!("{}, and {}{}", self.free_throughout(scan, reg), reasons, gain)
    }

    fn free_throughout(self, scan: &ScanDecision, reg: Reg) -> Text {
        let claims = [Gets { piece: scan.piece, reg }, Free { regs: scan.free }];
        self.tell("{reg} is free for all of that", claims)
    }

    fn why_this_one(self, scan: &ScanDecision, reg: Reg, rule: TakeRule) -> Text {
        let (gets, free) = (Gets { piece: scan.piece, reg }, Free { regs: scan.free });
        let (reserved, unreserved) = (scan.reserved, scan.free - scan.reserved);
        match rule {
            TakeRule::Supplied => self.tell(
                "{reg} was chosen for it, and is free for all of that.",
                [Chosen, gets, free],
            ),
            TakeRule::SuitsClaimant => {
                let passed = self.replay.trace().machine.cheapest(unreserved).unwrap_or(reg);
                self.tell(
                    "An interval that wants its register next must live across a call or a fixed operand. That would cost it {passed}, so {reg} is taken, which is free too.",
                    [Unkeepable { passed }, gets, free],
                )
            }
            TakeRule::OnlyReserved => self.tell(
                "Every register that is free for all of that is reserved for a later interval, so {reg} is taken anyway.",
                [gets, free, Reserved { reserved: scan.free }],
            ),
            _ if scan.free.len() == 1 => self.tell("Only {regs} is free for all of that.", [free]),
            _ if reserved.is_empty() => {
                let first = self.first_of(reg, scan.free, " register").claiming([free]);
                say!("{} that is free for all of that.", first)
            }
            _ => {
                let but = " that is free for all of that and not, like {reserved}, reserved for a later interval.";
                let but = self.tell(but, [free, Reserved { reserved }]);
                say!("{}{}", self.first_of(reg, unreserved, ""), but)
            }
        }
    }
}
