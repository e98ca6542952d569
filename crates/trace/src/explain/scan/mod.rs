//! Explains a step of linear scan.

mod notes;
mod spill;
mod table;
mod take;

use super::{Explanation, Pseudocode};
use crate::Claim::*;
use crate::{Claim, State, Text};
use regscope_core::{
    Action, Block, CutCause, Obstacle, PieceId, Pos, Range, Reg, ScanDecision, Value, range_at,
};

const LINEAR_SCAN: &[&str] = &[
    "for current in unhandled:",
    "  retire or park what ended",
    "  if it is a phi, fed from memory",
    "    and not read soon: spill it",
    "  elif its hint is free: take it",
    "  elif a register is free: take it",
    "  elif one is free up to a use:",
    "    take it; split where it ends",
    "  elif current is needed last:",
    "    spill it until it is needed",
    "  else:",
    "    evict the furthest next use",
    "    split it; requeue its tail",
];

/// The lines of the pseudocode at which a step can decide.
#[derive(Clone, Copy)]
enum Line {
    PhiInMemory = 3,
    Hinted = 4,
    Free = 5,
    FreeForAWhile = 7,
    Spill = 9,
    Evict = 11,
    Displace = 12,
}

const IDLE_VALUES: &[&str] = &[
    "for each interrupted loop:",
    "  for each value it only moves:",
    "    keep it in memory there",
];

impl State<'_> {
    pub(super) fn explain_scan(self, scan: &ScanDecision) -> Explanation {
        Explanation {
            notes: self.scan_notes(scan),
            candidates: Some(self.scan_table(scan)),
            lists: self.scan_work_lists(),
            ..self.explain_action(scan)
        }
    }

    pub(super) fn explain_action(self, scan: &ScanDecision) -> Explanation {
        match scan.action {
            Action::Take(reg, rule) => self.explain_take(scan, reg, rule),
            Action::Evict(reg, _) => self.explain_evict(scan, reg),
            Action::Spill(rule) => self.explain_spill(scan, rule),
        }
    }

    /// The rule's line is not marked where a choice has overruled it.
    fn at_line(self, kind: &'static str, heading: Text, line: Line) -> Explanation {
        let current = (!self.is_supplied()).then_some(line as usize);
        let pseudocode = Pseudocode { lines: LINEAR_SCAN, current };
        Explanation { kind, heading, pseudocode, ..Explanation::default() }
    }

    pub(super) fn explain_idle(self, value: Value, header: Block) -> Explanation {
        let why = "The loop never uses {value}, but other code lies between its blocks, and there {value} changed places.";
        let (heading, outcome) = match self.is_constant(value) {
            true => (
                "Drop the constant {value} during the loop at {header}",
                "An iteration could have to move it back, so it has no register in any of the loop's blocks.",
            ),
            false => (
                "Keep {value} in memory during the loop at {header}",
                "An iteration could have to move it back, so it waits in memory in all of the loop's blocks.",
            ),
        };
        let sits_out = |pattern| self.tell(pattern, [SitsOut { value, header }]);
        Explanation::new("Spill", sits_out(heading), IDLE_VALUES, 2)
            .saying([self.tell(why, [Idles { value, header }]), sits_out(outcome)])
    }

    /// The part of the current piece that the step decides for.
    pub(crate) fn scanned_span(self, scan: &ScanDecision) -> Range {
        let piece = self.previous().piece(scan.piece);
        let left = scan.cuts.iter().find(|cut| cut.cause == CutCause::LookAhead);
        let end = left.map_or(piece.span.end, |cut| self.piece(cut.tail).span.start);
        let last = Range { end, ..piece.span }.clip(self.replay.ranges(piece.value)).last();
        Range { end: last.map_or(end, |last| last.end), ..piece.span }
    }

    /// "x is live from 2 to 12."
    pub(crate) fn scanned_life(self, scan: &ScanDecision) -> Text {
        let (piece, span @ Range { start, end }) = (scan.piece, self.scanned_span(scan));
        let ranges: Vec<_> = span.clip(self.replay.ranges(self.piece(piece).value)).collect();
        let holes = ranges.windows(2).filter(|two| two[0].end.inst() < two[1].start.inst()).count();
        let pattern = match holes {
            _ if start.inst() == end.inst() => "{piece} is live only at {start}.",
            0 => "{piece} is live from {start} to {end}.",
            _ => "{piece} is live from {start} to {end}, apart from {holes:hole}.",
        };
        self.tell(pattern, [Lives { piece, start, end, holes }])
    }

    /// "12, where x resumes": the end of the time for which `reg` is free.
    pub(crate) fn blocked_from(self, reg: Reg, at: Pos, obstacle: Obstacle) -> Text {
        let (pattern, cause) = match (obstacle.piece(), self.fixed_use(reg, at)) {
            (Some(piece), _) => {
                let ranges = self.replay.ranges(self.piece(piece).value);
                match range_at(ranges, at).is_some_and(|range| range.start == at) {
                    true => ("{at}, where {piece} resumes", Occupies { piece, reg, at }),
                    false => ("{at}, where {piece} has it again", Occupies { piece, reg, at }),
                }
            }
            (None, cause @ Named { .. }) => ("{at}, where the program itself uses it", cause),
            (None, cause) => ("{at}, where the instruction needs or clobbers it", cause),
        };
        self.tell(pattern, [FreeUntil { reg, at }, cause])
    }

    /// What keeps a register to itself at `at`: the program's name for it, or the instruction.
    pub(crate) fn fixed_use(self, reg: Reg, at: Pos) -> Claim {
        let mut named = self.program().function.pinned().iter();
        match named.any(|&(value, pinned)| pinned == reg && self.replay.is_live(value, at)) {
            true => Named { at, reg },
            false => Takes { at, reg },
        }
    }

    /// The pieces that are in a register at `pos`.
    pub(crate) fn holders(self, pos: Pos) -> Vec<(Reg, PieceId)> {
        let values = self.program().function.values().ids();
        let live = values.filter(|&value| self.replay.is_live(value, pos));
        let here =
            live.flat_map(|value| self.pieces_of(value)).filter(|(_, p)| p.span.contains(pos));
        here.filter_map(|(id, piece)| Some((piece.place.reg()?, id))).collect()
    }
}
