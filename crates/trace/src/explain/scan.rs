//! Explains a step of linear scan.

use super::{Explanation, Pseudocode, count};
use crate::text::say;
use crate::{State, Text};
use regscope_core::{
    Action, Block, Candidate, Cut, CutCause, EvictRule, HintOutcome, HintSource, HintVerdict,
    Obstacle, PieceId, Place, Pos, Reg, ScanDecision, SpillRule, TakeRule, Value, range_at,
};

const LINEAR_SCAN: &[&str] = &[
    "for current in unhandled:",
    "  retire or park what ended",
    "  if its hint is free: take it",
    "  elif a register is free: take it",
    "  elif one is free up to a use:",
    "    take it; split where it ends",
    "  elif current is needed last:",
    "    spill it until it is needed",
    "  else:",
    "    evict the furthest next use",
    "    split it; requeue its tail",
];

const IDLE_VALUES: &[&str] = &[
    "for each interrupted loop:",
    "  for each value it only moves:",
    "    keep it in memory there",
];

impl State<'_> {
    pub(super) fn explain_scan(self, scan: &ScanDecision) -> Explanation {
        let mut explanation = self.explain_action(scan);
        let is_the_reason = |hint: &&HintVerdict| {
            hint.outcome == HintOutcome::Honoured
                && matches!(scan.action, Action::Take(_, TakeRule::Hinted))
        };
        let hints = scan.hints.iter().filter(|hint| !is_the_reason(hint));
        explanation.notes.extend(hints.map(|&hint| self.hint_note(scan, hint)));
        explanation.notes.extend(scan.cuts.iter().filter_map(|&cut| self.cut_note(cut)));
        if let (Some(claimant), Some(reg)) = (scan.claimant, scan.action.reg()) {
            let (reg, claimant) = (self.program().reg(reg), self.program().value(claimant));
            explanation.notes.push(say!(
                "{} is now reserved for {}, whose hint points here.",
                reg,
                claimant
            ));
        }
        Explanation {
            candidates: Some(self.scan_table(scan)),
            lists: self.scan_work_lists(),
            ..explanation
        }
    }

    pub(super) fn explain_idle(self, value: Value, header: Block) -> Explanation {
        let (name, header) = (|| self.program().value(value), self.program().block(header));
        let why = say!(
            "The loop never uses {}, but other code lies between its blocks, and there {} changed places.",
            name(),
            name()
        );
        let outcome = "Every iteration would move it back, so it waits in memory in all of the loop's blocks.";
        Explanation {
            kind: "Spill",
            heading: say!("Keep {} in memory during the loop at {}", name(), header),
            sentences: vec![why, outcome.into()],
            pseudocode: Pseudocode { lines: IDLE_VALUES, current: Some(2) },
            ..Explanation::default()
        }
    }

    pub(super) fn explain_action(self, scan: &ScanDecision) -> Explanation {
        match scan.action {
            Action::Take(reg, rule) => self.explain_take(scan, reg, rule),
            Action::Evict(reg, rule) => self.explain_evict(scan, reg, rule),
            Action::Spill(rule) => self.explain_spill(scan, rule),
        }
    }

    fn explain_take(self, scan: &ScanDecision, reg: Reg, rule: TakeRule) -> Explanation {
        let (name, register) = (|| self.piece_name(scan.piece), || self.program().reg(reg));
        let span = self.previous().piece(scan.piece).span;
        let lives = say!("{} is live from {} to {}.", name(), span.start, span.end);
        let gets = say!("{} gets {}", name(), register());
        let is_split = scan.cuts.iter().any(|cut| cut.cause == CutCause::RegisterEnds);
        if is_split {
            let blocked = scan.candidates.iter().find(|candidate| candidate.reg == reg);
            let until = blocked.map(|c| self.blocked_from(c.score, c.obstacle)).unwrap_or_default();
            let why = match rule {
                TakeRule::Supplied => {
                    say!("{} was chosen for it, and is free until {}.", register(), until)
                }
                _ => say!(
                    "No register is free for all of that. {} lasts longest: until {}.",
                    register(),
                    until
                ),
            };
            let heading = say!("{} gets {} for a while", name(), register());
            return Explanation::new("Split", heading, LINEAR_SCAN, 5).saying([lives, why]);
        }
        let reserved = Text::list(scan.reserved.iter().map(|reg| self.program().reg(reg)));
        let why = match rule {
            TakeRule::Hinted => {
                let honoured =
                    scan.hints.iter().filter(|hint| hint.outcome == HintOutcome::Honoured);
                let reasons = Text::list(honoured.map(|hint| self.hint_reason(hint.source)));
                let why = say!(
                    "{} is free for all of that, and {}, which saves a move.",
                    register(),
                    reasons
                );
                return Explanation::new("Hint honoured", gets, LINEAR_SCAN, 2)
                    .saying([lives, why]);
            }
            TakeRule::Supplied => {
                say!("{} was chosen for it, and is free for all of that.", register())
            }
            TakeRule::SuitsClaimant => say!(
                "An interval that wants its register next must live across a call or a fixed operand. {} is the first free register that it could keep.",
                register()
            ),
            TakeRule::OnlyReserved => {
                say!(
                    "Every register that is free for all of that is reserved for a later interval, so {} is taken anyway.",
                    register()
                )
            }
            _ if scan.free.len() == 1 => say!("Only {} is free for all of that.", register()),
            _ if scan.reserved.is_empty() => {
                say!("{} is the first register that is free for all of that.", register())
            }
            _ => say!(
                "{} is the first that is free for all of that and not, like {}, reserved for a later interval.",
                register(),
                reserved
            ),
        };
        Explanation::new("Assign", gets, LINEAR_SCAN, 3).saying([lives, why])
    }

    fn explain_evict(self, scan: &ScanDecision, reg: Reg, rule: EvictRule) -> Explanation {
        let (name, register) = (|| self.piece_name(scan.piece), || self.program().reg(reg));
        let changes = self.event().map_or(&[][..], |event| &event.changes);
        let spilled = changes.iter().find(|(_, piece)| {
            piece.place == Place::Memory && piece.value != self.piece(scan.piece).value
        });
        let Some(&(victim, piece)) = spilled else {
            let heading = say!("{} takes over {}", name(), register());
            let why = say!(
                "{} is lent by an interval that is in a hole, and is the register needed last.",
                register()
            );
            return Explanation::new("Split", heading, LINEAR_SCAN, 10)
                .saying([self.none_free(scan), why]);
        };
        let victim = || self.program().value(self.piece(victim).value);
        let candidate = scan.candidates.iter().find(|candidate| candidate.reg == reg);
        let needed = match (rule, candidate) {
            (EvictRule::Supplied, _) | (_, None) => say!("{} was chosen as the victim", victim()),
            (_, Some(Candidate { score: Pos::NEVER, .. })) => {
                say!("Nothing further on reads {} from a register", victim())
            }
            (_, Some(Candidate { obstacle: Obstacle::NextIteration(_), .. })) => {
                say!("{} is not needed until the loop comes round", victim())
            }
            (_, Some(&Candidate { obstacle: Obstacle::Active(_), score, .. })) => {
                say!("{} is needed last (at {})", victim(), score)
            }
            (_, Some(&Candidate { score, .. })) => {
                say!("{}, which holds {}, is needed last (at {})", register(), victim(), score)
            }
        };
        let is_constant = self.program().function.values()[piece.value].is_constant();
        let (heading, fate) = if is_constant {
            ("Drop the constant {} to make room for {}", "It needs no slot: it can be made again.")
        } else {
            ("Spill {} to make room for {}", "")
        };
        let waits = if is_constant { "" } else { " and waits in memory" };
        let why = say!("{}, so it gives up {}{}.", needed, register(), waits);
        Explanation::new("Spill", say!(heading, victim(), name()), LINEAR_SCAN, 9)
            .saying([self.none_free(scan), why])
            .saying(is_constant.then(|| fate.into()))
    }

    fn explain_spill(self, scan: &ScanDecision, rule: SpillRule) -> Explanation {
        let name = || self.piece_name(scan.piece);
        let is_constant =
            self.program().function.values()[self.piece(scan.piece).value].is_constant();
        let heading = say!(
            if is_constant {
                "The constant {} goes without a register"
            } else {
                "{} waits in memory"
            },
            name()
        );
        let furthest = scan.candidates.iter().filter(|c| c.usable).map(|c| c.score).max();
        let sentences = match (rule, scan.first_use, furthest) {
            (SpillRule::Supplied, ..) => {
                vec![say!("Memory was chosen for it, and it needs no register here.")]
            }
            (SpillRule::InputsInMemory, ..) => vec![say!(
                "Most inputs of this phi wait in memory, and nothing reads it soon. In a register it would cost a reload on each of those edges."
            )],
            (SpillRule::Unused, ..) | (_, None, _) => {
                vec![
                    self.none_free(scan),
                    say!("{} would gain nothing from one, so nobody is evicted for it.", name()),
                ]
            }
            (_, Some(first), Some(furthest)) => vec![
                self.none_free(scan),
                say!(
                    "{} is not needed until {}, and every register is needed by {}. So it is the one to spill.",
                    name(),
                    first,
                    furthest
                ),
            ],
            (_, Some(first), None) => {
                vec![say!(
                    "{} is not needed until {}, and no register can be kept for it that long.",
                    name(),
                    first
                )]
            }
        };
        Explanation::new("Spill", heading, LINEAR_SCAN, 7).saying(sentences)
    }

    fn none_free(self, scan: &ScanDecision) -> Text {
        let position = self.piece(scan.piece).span.start;
        let is_live = |id| range_at(self.replay.ranges(self.piece(id).value), position).is_some();
        let held = |c: &&Candidate| c.obstacle.piece().is_some_and(is_live);
        match (scan.candidates.iter().filter(held).count(), scan.candidates.len()) {
            (2, 2) => say!("Both registers are taken at {}.", position),
            (taken, all) if taken == all => {
                say!("All {} are taken at {}.", count(all, "register"), position)
            }
            _ => say!(
                "No register is free from {} up to a use of {}.",
                position,
                self.piece_name(scan.piece)
            ),
        }
    }

    /// "12, where x resumes".
    pub(crate) fn blocked_from(self, pos: Pos, obstacle: Obstacle) -> Text {
        match obstacle.piece() {
            Some(piece) => say!("{}, where {} resumes", pos, self.piece_name(piece)),
            None => say!("{}, where the instruction needs or clobbers it", pos),
        }
    }

    fn hint_reason(self, source: HintSource) -> Text {
        match source {
            HintSource::Arrives => say!("the value arrives in it"),
            HintSource::Earlier => say!("the value had it before"),
            HintSource::Value(target) => say!("its hint {} had it", self.program().value(target)),
            HintSource::Destination => say!("an instruction moves the value to or from there"),
        }
    }

    fn hint_note(self, scan: &ScanDecision, hint: HintVerdict) -> Text {
        let register = || hint.reg.map(|reg| self.program().reg(reg)).unwrap_or_default();
        let why_not = match hint.outcome {
            HintOutcome::Honoured => {
                return say!(
                    "✓ Hint for {} ({}): honoured.",
                    register(),
                    self.hint_reason(hint.source)
                );
            }
            HintOutcome::NoRegister => {
                let HintSource::Value(target) = hint.source else { return Text::default() };
                return say!(
                    "✗ Hint: {} has had no register to pass on.",
                    self.program().value(target)
                );
            }
            HintOutcome::Unavailable => say!("that register is not handed out"),
            HintOutcome::Outranked if matches!(scan.action, Action::Take(_, TakeRule::Hinted)) => {
                say!("a stronger hint came first")
            }
            HintOutcome::Outranked => say!("another place was chosen"),
            HintOutcome::Blocked(_, Obstacle::Active(by)) => {
                say!("{} is in it", self.piece_name(by))
            }
            HintOutcome::Blocked(pos, by) => {
                say!("it is free only until {}", self.blocked_from(pos, by))
            }
        };
        say!("✗ Hint for {} ({}): {}.", register(), self.hint_reason(hint.source), why_not)
    }

    fn cut_note(self, cut: Cut) -> Option<Text> {
        let name = |id: PieceId| self.piece_name(id);
        let at = self.piece(cut.tail).span.start;
        let hoisted = if cut.hoisted {
            ", at the start of the loop, so that no move runs inside it"
        } else {
            ""
        };
        Some(match cut.cause {
            CutCause::Evicted if !cut.hoisted => return None,
            CutCause::Evicted => {
                say!("{} leaves its register at {}{}.", name(cut.head), at, hoisted)
            }
            CutCause::RegisterEnds if self.piece(cut.tail).place == Place::Memory => {
                say!("{} is cut in the middle of {}, and goes on in memory.", name(cut.head), at)
            }
            CutCause::RegisterEnds => {
                say!(
                    "{} is cut at {}{}. The rest, {}, is requeued.",
                    name(cut.head),
                    at,
                    hoisted,
                    name(cut.tail)
                )
            }
            CutCause::Displaced => {
                say!(
                    "{} loses the register from {}, where a hole ends. The rest, {}, is requeued.",
                    name(cut.head),
                    at,
                    name(cut.tail)
                )
            }
            CutCause::LookAhead => say!(
                "{} has too many ranges to decide on at once, so the rest, from {}, is requeued.",
                name(cut.head),
                at
            ),
            CutCause::SecondChance => {
                say!("{} gets a second chance at {}{}.", name(cut.tail), at, hoisted)
            }
        })
    }
}
