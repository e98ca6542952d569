//! Why a piece goes to memory: the current one, or a victim that makes room for it.
//!
//! The scan looks for uses only down the listing, but control also jumps up it. So where a value
//! is read higher up, the sentences say that too.

use super::{Explanation, Line};
use crate::Claim::*;
use crate::text::say;
use crate::{Claim, State, Text};
use regscope_core::{
    Candidate, Obstacle, PieceId, Place, Pos, Range, Reg, RegSet, ScanDecision, SpillRule, Value,
};

impl State<'_> {
    pub(super) fn explain_evict(self, scan: &ScanDecision, reg: Reg) -> Explanation {
        let (piece, at) = (scan.piece, self.piece(scan.piece).span.start);
        let candidate = scan.candidates.iter().find(|candidate| candidate.reg == reg);
        let candidate = candidate.filter(|_| !self.is_supplied());
        let none_free = candidate.map(|_| self.none_free(scan));
        let Some(victim) = self.victim(scan) else {
            let heading = self.tell("{piece} takes over {reg}", [Gets { piece, reg }]);
            let why = match candidate {
                Some(candidate) => self.tell(
                    "{reg} is lent by an interval that is in a hole, and is the register needed last.",
                    [Gets { piece, reg }, Empty { regs: RegSet::EMPTY.with(reg), at }, self.needed_last(scan, candidate)],
                ),
                None => self.tell("{reg} was chosen for it.", [Chosen, Gets { piece, reg }]),
            };
            return self.at_line("Split", heading, Line::Displace).saying(none_free).saying([why]);
        };
        let (value, start) = (self.piece(victim).value, self.previous().piece(victim).span.start);
        let needed = match candidate {
            Some(candidate) => self.why_victim_can_wait(scan, victim, candidate),
            None => {
                self.tell("{value} was chosen as the victim", [Chosen, Holds { reg, value, at }])
            }
        };
        let (heading, fate) = match self.is_constant(value) {
            true => (
                "Drop the constant {value} to make room for {piece}",
                ", so it gives up {reg}. It needs no slot: it can be made again.",
            ),
            false => (
                "Spill {value} to make room for {piece}",
                ", so it gives up {reg} and waits in memory.",
            ),
        };
        let tell = |pattern| {
            let gone = self.out_of_register(value, at);
            self.tell(pattern, [Holds { reg, value, at }, gone, Gets { piece, reg }])
        };
        let from_the_start = (self.piece(victim).place == Place::Memory && start < at).then(|| {
            self.tell(
                "It has not been used since it got {reg} at {from}, so it goes without from there on.",
                [NoUse { value, from: start, until: at }, self.out_of_register(value, start), Holds { reg, value, at: start }],
            )
        });
        let is_above_told =
            matches!(candidate.map(|it| it.obstacle), Some(Obstacle::NextIteration(_)));
        let above =
            candidate.filter(|_| !is_above_told).and_then(|_| self.also_read_above(value, at));
        self.at_line("Spill", tell(heading), Line::Evict)
            .saying(none_free)
            .saying([say!("{}{}", needed, tell(fate))])
            .saying(from_the_start)
            .saying(above)
    }

    /// The piece that was in the current one's register.
    fn victim(self, scan: &ScanDecision) -> Option<PieceId> {
        let (current, before) = (self.piece(scan.piece), self.previous());
        let changed = self.event()?.changes.iter().map(|&(id, _)| id);
        changed.filter(|&id| self.cut_at(id) < self.step && id != scan.piece).find(|&id| {
            let (piece, at) = (before.piece(id), current.span.start);
            piece.span.contains(at) && self.replay.is_live(piece.value, at)
        })
    }

    fn needed_last(self, scan: &ScanDecision, chosen: &Candidate) -> Claim {
        let others = scan.candidates.iter().filter(|other| other.reg != chosen.reg);
        let needed = others.filter(|other| other.score < Pos::NEVER || chosen.score < Pos::NEVER);
        NeededBy { regs: needed.map(|other| other.reg).collect(), latest: chosen.score }
    }

    fn why_victim_can_wait(self, scan: &ScanDecision, victim: PieceId, chosen: &Candidate) -> Text {
        let (value, from) = (self.piece(victim).value, self.piece(scan.piece).span.start);
        let (&Candidate { reg, score: at, .. }, last) = (chosen, self.needed_last(scan, chosen));
        match chosen.obstacle {
            _ if at == Pos::NEVER => {
                self.no_use_ahead(value, from, self.previous().piece(victim).span.end)
            }
            Obstacle::NextIteration(_) => self.use_in_next_iteration(value, from).claiming([last]),
            Obstacle::Active(_) => match self.replay.next_use(value, from) {
                Some(next) if next.writes => self.tell(
                    "{value} is needed last (at {at}, which writes it)",
                    [NextUse { value, from, at }, Writes { at, value }, last],
                ),
                _ => self
                    .tell("{value} is needed last (at {at})", [NextUse { value, from, at }, last]),
            },
            _ => self.tell(
                "{reg}, which holds {value}, is needed last (at {latest})",
                [Holds { reg, value, at: from }, NeededAfter { reg, sooner: at.previous() }, last],
            ),
        }
    }

    /// Of a piece that ends at `end`, with no use left.
    fn no_use_ahead(self, value: Value, from: Pos, end: Pos) -> Text {
        match self.replay.next_use(value, from) {
            Some(_) => self.tell(
                "Nothing reads {value} before {until}, where its piece ends",
                [NoUse { value, from, until: end }],
            ),
            None => self.tell(
                "Nothing further down reads {value}",
                [NoUse { value, from, until: Pos::NEVER }],
            ),
        }
    }

    /// The use that the scan counts as one at the end of the loop around `from`, and whether it
    /// reads what the value holds now.
    pub(crate) fn use_earlier_in_loop(self, value: Value, from: Pos) -> (Pos, bool) {
        let around = self.replay.loops().iter().filter(|it| it.extent.contains(from));
        let earlier = |start| Range { start, end: from };
        let mut starts: Vec<_> = around.map(|it| it.extent.start).collect();
        starts.sort_unstable();
        let used = starts.into_iter().rev().find_map(|start| {
            let mentions = self.replay.mentions_within(value, earlier(start)).iter();
            Some((start, mentions.copied().find(|it| it.wants_register())?.pos))
        });
        let (start, first) = used.unwrap_or((from, from));
        self.replay
            .read_reached(value, from, earlier(start))
            .map_or((first, false), |at| (at, true))
    }

    fn use_in_next_iteration(self, value: Value, from: Pos) -> Text {
        let (pos, is_read) = self.use_earlier_in_loop(value, from);
        let (above, uses) = (pos.inst(), LoopUses { value, above: pos.inst() });
        match is_read {
            true => self.tell(
                "Inside the loop, {value} is not needed until the loop comes round",
                [uses, ReadAbove { value, from, above }],
            ),
            false => self.tell(
                "The rest of the loop does not need {value} (the scan counts instruction {above} again, at the loop's end)",
                [uses],
            ),
        }
    }

    pub(super) fn read_above(self, value: Value, from: Pos) -> Option<Claim> {
        let higher = Range { start: Pos(0), end: from.inst().before() };
        let above = self.replay.read_reached(value, from, higher)?.inst();
        Some(ReadAbove { value, from, above })
    }

    fn also_read_above(self, value: Value, from: Pos) -> Option<Text> {
        let why = "A jump can bring {value} to the read at {above}, but the scan looks only down the listing.";
        Some(self.tell(why, [self.read_above(value, from)?]))
    }

    pub(super) fn explain_spill(self, scan: &ScanDecision, rule: SpillRule) -> Explanation {
        let (piece, value, span) =
            (scan.piece, self.piece(scan.piece).value, self.scanned_span(scan));
        let heading = match self.is_constant(value) {
            true => say!("The constant {} goes without a register", self.piece_name(piece)),
            false => say!("{} waits in memory", self.piece_name(piece)),
        };
        let gone = self.out_of_register(value, span.start);
        let (line, sentences) = match rule {
            SpillRule::Supplied => {
                let why = "That was chosen for it, and it needs no register here.";
                (Line::Spill, vec![self.tell(why, [Chosen, gone.clone()])])
            }
            SpillRule::InputsInMemory => (
                Line::PhiInMemory,
                vec![say!(
                    "{} In a register it could cost a reload on each of those edges.",
                    self.fed_from_memory(value, span.start)
                )],
            ),
            SpillRule::Unused | SpillRule::UsedLast => {
                let why = [self.none_free(scan), self.why_current_can_wait(scan)];
                (
                    Line::Spill,
                    why.into_iter().chain(self.also_read_above(value, span.start)).collect(),
                )
            }
        };
        self.at_line("Spill", heading.claiming([gone]), line).saying(sentences)
    }

    pub(crate) fn fed_from_memory(self, phi: Value, start: Pos) -> Text {
        let function = self.program().function;
        let edges = function.incoming(function.block_at(start)).iter();
        let inputs = edges.filter_map(|&edge| function.phi_pairs(edge).find(|pair| pair.0 == phi));
        let is_in_memory = |&input: &Value| {
            let pieces = self.previous().pieces_of(input).map(|(_, piece)| piece);
            let latest =
                pieces.filter(|it| it.place != Place::Undecided).max_by_key(|it| it.span.start);
            latest.is_some_and(|piece| piece.place == Place::Memory)
        };
        let inputs = crate::state::sorted(inputs.map(|(_, input)| input).filter(is_in_memory));
        let why = "This phi is not read soon, and on at least half of its edges it takes an input that has left its register: {inputs}.";
        self.tell(why, [InputsInMemory { phi, inputs }])
    }

    fn why_current_can_wait(self, scan: &ScanDecision) -> Text {
        let (value, span) = (self.piece(scan.piece).value, self.scanned_span(scan));
        // An instruction that can read the slot right at the start is no reason for a reload.
        let from = span.start.next();
        let Some(at) = scan.first_use else {
            let why =
                "Nothing before {until} needs {value} in a register, so nobody is evicted for it.";
            return self.tell(why, [NoUse { value, from, until: span.end }]);
        };
        let regs = scan.candidates.iter().map(|candidate| candidate.reg).collect();
        let latest = scan.candidates.iter().map(|candidate| candidate.score).max().unwrap_or(at);
        let why = match latest.inst() == at.inst() {
            true => {
                "{value} is not needed until {at}, and every register is needed by then. So it is the one to spill."
            }
            false => {
                "{value} is not needed until {at}, and every register is needed by {latest}. So it is the one to spill."
            }
        };
        self.tell(why, [NextUse { value, from, at }, NeededBy { regs, latest }])
    }

    fn none_free(self, scan: &ScanDecision) -> Text {
        let (piece, value, at) =
            (scan.piece, self.piece(scan.piece).value, self.piece(scan.piece).span.start);
        let is_held = |it: &Candidate| {
            matches!(it.obstacle, Obstacle::Active(_) | Obstacle::NextIteration(_))
        };
        let k = scan.candidates.len();
        match scan.candidates.iter().all(is_held) {
            true if k == 2 => {
                self.tell("Both registers are taken at {at}.", [AllTaken { value, at, k }])
            }
            true => self.tell("All {k:register} are taken at {at}.", [AllTaken { value, at, k }]),
            false if scan.first_use.is_none() => {
                say!("No register is free for all of {}.", self.piece_name(piece))
                    .claiming([Free { regs: RegSet::EMPTY }])
            }
            false => self.tell(
                "No register is free from {at} up to a use of {piece}.",
                [NoneReachesUse { piece, at }],
            ),
        }
    }
}
