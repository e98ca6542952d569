//! The candidates and the work lists of a step of linear scan.

use super::super::{LONGEST_LIST, Table, WorkList, row};
use crate::Claim::*;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{
    Action, Arrange, Candidate, Obstacle, PieceId, Pos, Reg, RegSet, ScanDecision, Value,
};

impl State<'_> {
    pub(super) fn scan_table(self, scan: &ScanDecision) -> Table {
        let (value, at) = (self.piece(scan.piece).value, self.piece(scan.piece).span.start);
        let holders = self.previous().holders(at);
        let is_take = matches!(scan.action, Action::Take(..));
        let line = |reg: Reg| {
            let holder = holders.iter().find(|(held, _)| *held == reg).map(|&(_, piece)| piece);
            let holds = match holder {
                Some(piece) => self.tell("{piece}", [Occupies { piece, reg, at }]),
                None => self.tell("–", [Empty { regs: RegSet::EMPTY.with(reg), at }]),
            };
            let free = |words, more: RegSet| {
                let claims = [Free { regs: scan.free }, Reserved { reserved: more }];
                say!(words, self.piece_name(scan.piece)).claiming(claims)
            };
            let when = match scan.candidates.iter().find(|candidate| candidate.reg == reg) {
                _ if scan.reserved.contains(reg) && is_take => {
                    free("{} ends, but reserved", scan.reserved)
                }
                _ if scan.free.contains(reg) && is_take => free("{} ends", RegSet::EMPTY),
                _ if scan.free.contains(reg) => free("none while {} lasts", RegSet::EMPTY),
                Some(candidate) if is_take => self.free_until(candidate),
                Some(candidate) => self.next_need(candidate, holder, at),
                None => self.tell("taken", [Full { regs: RegSet::EMPTY.with(reg), at }]),
            };
            row([self.program().reg(reg), holds, when], scan.action.reg() == Some(reg))
        };
        let mut rows: Vec<_> = self.registers_for(value).iter().map(line).collect();
        if let Action::Spill(_) = scan.action {
            let from = at.next();
            let when = match scan.first_use {
                Some(first) => self.use_cell(value, from.min(first), first),
                None => self.no_use_cell(value, from, self.scanned_span(scan).end),
            };
            rows.push(row(["memory".into(), self.piece_name(scan.piece), when], true));
        }
        let columns = vec!["Register", "Holds", if is_take { "Free until" } else { "Next use" }];
        Table { columns, rows }
    }

    fn free_until(self, &Candidate { reg, score: at, obstacle, usable }: &Candidate) -> Text {
        let when = match obstacle.piece() {
            Some(piece) => self.tell("{at} (for {piece})", [Occupies { piece, reg, at }]),
            None => self.tell("{at} (fixed)", [self.fixed_use(reg, at)]),
        };
        say!(if usable { "{}" } else { "{}, too soon" }, when.claiming([FreeUntil { reg, at }]))
    }

    fn next_need(self, candidate: &Candidate, holder: Option<PieceId>, from: Pos) -> Text {
        let &Candidate { reg, score: at, obstacle, usable } = candidate;
        let value = |piece| self.piece(piece).value;
        let when = match (obstacle, holder) {
            (_, Some(piece)) if at == Pos::NEVER => {
                self.no_use_cell(value(piece), from, self.previous().piece(piece).span.end)
            }
            (Obstacle::Active(piece), _) => self.use_cell(value(piece), from, at),
            (Obstacle::NextIteration(piece), _) => {
                let (value, (pos, is_read)) =
                    (value(piece), self.use_earlier_in_loop(value(piece), from));
                let (above, uses) = (pos.inst(), LoopUses { value, above: pos.inst() });
                match is_read {
                    true => self
                        .tell("{above}, next iteration", [uses, ReadAbove { value, from, above }]),
                    false => self.tell("loop's end (for {above})", [uses]),
                }
            }
            _ if at == Pos::NEVER => {
                self.tell("none below", [NeededAfter { reg, sooner: at.previous() }])
            }
            (Obstacle::Inactive(piece), _) => self.tell(
                "{at} (for {piece})",
                [Occupies { piece, reg, at }, NeededAfter { reg, sooner: at.previous() }],
            ),
            (Obstacle::Fixed | Obstacle::None, _) => {
                self.tell("{at} (fixed)", [self.fixed_use(reg, at)])
            }
        };
        say!(if usable { "{}" } else { "{}, cannot be had" }, when)
    }

    fn use_cell(self, value: Value, from: Pos, at: Pos) -> Text {
        match self.replay.next_use(value, at).is_some_and(|next| next.writes) {
            true => {
                self.tell("{at} (a write)", [NextUse { value, from, at }, Writes { at, value }])
            }
            false => self.tell("{at}", [NextUse { value, from, at }]),
        }
    }

    /// For a piece that ends at `until` with no use left.
    fn no_use_cell(self, value: Value, from: Pos, until: Pos) -> Text {
        let none_below = NoUse { value, from, until: Pos::NEVER };
        match self.replay.next_use(value, from) {
            Some(_) => self.tell("none before {until}", [NoUse { value, from, until }]),
            None => match self.read_above(value, from.previous()) {
                Some(read) => self.tell("none below; {above} above", [none_below, read]),
                None => self.tell("none below", [none_below]),
            },
        }
    }

    pub(super) fn scan_work_lists(self) -> Vec<WorkList> {
        let mut lists = self.scan_lists().unwrap_or_default();
        lists.active.arrange_by_key(|&id| self.piece(id).place.reg());
        let turn = |&id: &PieceId| self.next_change(id);
        let shown = LONGEST_LIST.min(lists.unhandled.len());
        if lists.unhandled.len() > shown {
            lists.unhandled.select_nth_unstable_by_key(shown, turn);
        }
        lists.unhandled[..shown].arrange_by_key(turn);
        [("active", lists.active), ("inactive", lists.inactive), ("unhandled", lists.unhandled)]
            .map(|(name, pieces)| WorkList::new(name, &pieces, |&id| self.piece_name(id)))
            .into()
    }
}
