//! The lesser remarks on a step of linear scan: what came of each hint, and each cut.

use crate::Claim::*;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{
    Action, CutCause, EvictRule, HintOutcome, HintSource, HintVerdict, Obstacle, Place, Pos, Reg,
    RegSet, ScanDecision, TakeRule, Value,
};

impl State<'_> {
    pub(super) fn scan_notes(self, scan: &ScanDecision) -> Vec<Text> {
        let is_hinted = matches!(scan.action, Action::Take(_, TakeRule::Hinted));
        let hints =
            scan.hints.iter().filter(|it| !is_hinted || it.outcome != HintOutcome::Honoured);
        let reserved = scan.claimant.zip(scan.action.reg()).map(|(claimant, reg)| {
            let why = "{reg} is now reserved for {claimant}, whose hint points here.";
            self.tell(why, [ReservedFor { reg, claimant }])
        });
        let cuts = scan.cuts.iter().filter_map(|&cut| self.cut_note(cut));
        let hints = hints.filter_map(|&hint| self.hint_note(scan, hint));
        self.tie_note(scan).into_iter().chain(hints).chain(cuts).chain(reserved).collect()
    }

    fn tie_note(self, scan: &ScanDecision) -> Option<Text> {
        let Action::Evict(taken, EvictRule::FurthestUse) = scan.action else { return None };
        let latest = scan.candidates.iter().find(|it| it.reg == taken)?.score;
        let tied =
            scan.candidates.iter().filter(|it| it.usable && it.reg != taken && it.score == latest);
        let regs: RegSet = tied.map(|it| it.reg).collect();
        let why = "{regs} can wait as long. Of such registers a constant's goes first, then a hinted one, and then the lowest.";
        let as_late = regs.iter().map(|reg| NeededAfter { reg, sooner: latest.previous() });
        (!regs.is_empty()).then(|| self.tell(why, [NeededBy { regs, latest }]).claiming(as_late))
    }

    /// Why `value` has a hint for `reg`.
    pub(crate) fn hint_reason(self, value: Value, source: HintSource, reg: Reg) -> Text {
        // A piece that is evicted before its first use is no longer drawn in its register.
        let has =
            |value| self.previous().pieces_of(value).any(|(_, it)| it.place == Place::Reg(reg));
        let hint = |to| Hints { from: value, to };
        match source {
            HintSource::Arrives => self.tell("the value arrives in it", [Arrives { value, reg }]),
            HintSource::Earlier if has(value) => {
                self.tell("the value had it before", [Has { value, reg }])
            }
            HintSource::Earlier => self.tell(
                "the value was given it once, though it lost it unused",
                [OnceHad { value, reg }],
            ),
            HintSource::Value(to) if has(to) => {
                self.tell("its hint {to} had it", [hint(to), Has { value: to, reg }])
            }
            HintSource::Value(to) => self.tell(
                "its hint {to} was given it once, though it lost it unused",
                [hint(to), OnceHad { value: to, reg }],
            ),
            HintSource::Destination if self.is_moved_through(value, reg) => self.tell(
                "an instruction moves the value to or from there",
                [MovedThrough { value, reg }],
            ),
            HintSource::Destination => self.tell(
                "a later value that would like its register is moved to or from there",
                [HeirMovedThrough { value, reg }],
            ),
        }
    }

    fn is_moved_through(self, value: Value, reg: Reg) -> bool {
        let function = self.program().function;
        let is_named = |other: Value| function.values()[other].pinned() == Some(reg);
        let joins = |[one, other]: [Value; 2]| {
            one == value && is_named(other) || other == value && is_named(one)
        };
        let mut phis = function.edges().flat_map(|edge| function.phi_pairs(edge));
        self.replay.mentions(value).iter().any(|mention| {
            mention.constraint.fixed() == Some(reg)
                || self.replay.tie_at(mention.pos.inst()).is_some_and(joins)
        }) || !function.pinned().is_empty() && phis.any(|pair| joins(pair.into()))
    }

    fn hint_note(self, scan: &ScanDecision, hint: HintVerdict) -> Option<Text> {
        let (piece, value) = (scan.piece, self.piece(scan.piece).value);
        let Some(reg) = hint.reg else {
            let HintSource::Value(to) = hint.source else { return None };
            let claims = [Hints { from: value, to }, NeverHad { value: to }];
            return Some(self.tell("✗ Hint: {to} has had no register to pass on.", claims));
        };
        let outcome = match hint.outcome {
            HintOutcome::Honoured => self.tell("honoured", [Gets { piece, reg }]),
            HintOutcome::NoRegister | HintOutcome::Unavailable => {
                self.tell("that register is not handed out", [NotHandedOut { reg }])
            }
            HintOutcome::Outranked if matches!(scan.action, Action::Take(_, TakeRule::Hinted)) => {
                "a stronger hint came first".into()
            }
            HintOutcome::Outranked if self.is_supplied() => {
                self.tell("another place was chosen", [Chosen])
            }
            HintOutcome::Outranked => "the rule for phis came first".into(),
            HintOutcome::Blocked(at, Obstacle::Active(piece)) => {
                self.tell("{piece} is in it", [Occupies { piece, reg, at }])
            }
            HintOutcome::Blocked(at, by) => {
                say!("it is free only until {}", self.blocked_from(reg, at, by))
            }
        };
        let mark = if hint.outcome == HintOutcome::Honoured { "✓" } else { "✗" };
        let (register, reason) =
            (self.program().reg(reg), self.hint_reason(value, hint.source, reg));
        Some(say!("{} Hint for {} ({}): {}.", mark, register, reason, outcome))
    }

    fn cut_note(self, cut: regscope_core::Cut) -> Option<Text> {
        let (head, tail, rest) = (cut.head, cut.tail, self.piece(cut.tail));
        let (value, at) = (rest.value, rest.span.start);
        let hoisted = cut.hoisted.then(|| self.hoisted(value, at)).flatten().unwrap_or_default();
        let tell = |pattern| self.tell(pattern, [Cut { head, tail, at }]);
        let requeued = |pattern| self.tell(pattern, [Cut { head, tail, at }, Requeued { tail }]);
        Some(match cut.cause {
            CutCause::Evicted if !cut.hoisted => return None,
            CutCause::Evicted => say!("{}{}.", tell("{head} leaves its register at {at}"), hoisted),
            CutCause::RegisterEnds if rest.place == Place::Memory => {
                tell("{head} is cut in the middle of {at}, and goes on without a register.")
                    .claiming([self.out_of_register(value, at)])
            }
            CutCause::RegisterEnds => say!(
                "{}{}. {}",
                tell("{head} is cut at {at}"),
                hoisted,
                requeued("The rest, {tail}, is requeued.")
            ),
            CutCause::Displaced => requeued(
                "{head} loses the register from {at}, where a range starts. The rest, {tail}, is requeued.",
            ),
            CutCause::LookAhead => say!(
                "{} has too many ranges to decide on at once, so {}",
                self.piece_name(head),
                requeued("the rest, from {at}, is requeued.")
            ),
            CutCause::SecondChance => {
                say!("{}{}.", requeued("{tail} gets a second chance at {at}"), hoisted)
            }
        })
    }

    /// A cut that was meant for a loop's start lies further on if the value is not live there.
    fn hoisted(self, value: Value, at: Pos) -> Option<Text> {
        let starting = self.replay.loops().iter().filter(|it| it.extent.start == at);
        let extent = starting.map(|it| it.extent).max_by_key(|extent| extent.end)?;
        Some(match self.replay.is_moved_within(value, extent) {
            true => self.tell(", at the start of the loop", [LoopStarts { at }]),
            false => self.tell(
                ", at the start of the loop, so that no move runs inside it",
                [LoopStarts { at }, NoMoveInLoop { value, at }],
            ),
        })
    }
}
