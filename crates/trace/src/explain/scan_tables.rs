//! The candidates and the work lists of a step of linear scan.

use super::{Row, Table, WorkList};
use crate::text::say;
use crate::{State, Text};
use regscope_core::{
    Action, Arrange, Candidate, Obstacle, PieceId, Pos, Reg, ScanDecision, range_at,
};

impl State<'_> {
    /// The pieces that are in a register at `pos`.
    pub(crate) fn holders(self, pos: Pos) -> Vec<(Reg, PieceId)> {
        let values = self.program().function.values().ids();
        let live = values.filter(|&value| range_at(self.replay.ranges(value), pos).is_some());
        let here =
            live.flat_map(|value| self.pieces_of(value)).filter(|(_, p)| p.span.contains(pos));
        here.filter_map(|(id, piece)| Some((piece.place.reg()?, id))).collect()
    }

    pub(super) fn scan_table(self, scan: &ScanDecision) -> Table {
        let piece = self.piece(scan.piece);
        let holders = self.previous().holders(piece.span.start);
        let class = self.program().function.values()[piece.value].class;
        let is_take = matches!(scan.action, Action::Take(..));
        let row = |reg: Reg| {
            let holder =
                holders.iter().find(|(held, _)| *held == reg).map(|&(_, id)| self.piece_name(id));
            let candidate = scan.candidates.iter().find(|candidate| candidate.reg == reg);
            let score = match candidate {
                Some(candidate) => self.score(candidate, is_take),
                None if scan.reserved.contains(reg) => {
                    say!("{} ends, but reserved", self.piece_name(scan.piece))
                }
                None if scan.free.contains(reg) => say!("{} ends", self.piece_name(scan.piece)),
                None => say!("taken"),
            };
            let cells = vec![self.program().reg(reg), holder.unwrap_or("–".into()), score];
            Row { cells, chosen: scan.action.reg() == Some(reg) }
        };
        let mut rows: Vec<_> =
            self.replay.trace().machine.allocatable.of_class(class).iter().map(row).collect();
        if let Action::Spill(_) = scan.action {
            let first_use = scan.first_use.map_or("never".into(), Text::from);
            rows.push(Row {
                cells: vec!["memory".into(), self.piece_name(scan.piece), first_use],
                chosen: true,
            });
        }
        Table {
            columns: vec!["Register", "Holds", if is_take { "Free until" } else { "Next use" }],
            rows,
        }
    }

    fn score(self, candidate: &Candidate, is_take: bool) -> Text {
        let &Candidate { score, obstacle, usable, .. } = candidate;
        let when = match obstacle {
            _ if score == Pos::NEVER => say!("never"),
            Obstacle::NextIteration(_) => say!("next iteration"),
            Obstacle::Fixed => say!("{} (fixed)", score),
            Obstacle::Inactive(by) => say!("{} (for {})", score, self.piece_name(by)),
            Obstacle::Active(_) | Obstacle::None => score.into(),
        };
        match (usable, is_take) {
            (true, _) => when,
            (false, true) => say!("{}, too soon", when),
            (false, false) => say!("{}, cannot be had", when),
        }
    }

    pub(super) fn scan_work_lists(self) -> Vec<WorkList> {
        let mut lists = self.scan_lists().unwrap_or_default();
        lists.active.arrange_by_key(|&id| self.piece(id).place.reg());
        let turn = |&id: &PieceId| self.next_change(id);
        let shown = super::LONGEST_LIST.min(lists.unhandled.len());
        if lists.unhandled.len() > shown {
            lists.unhandled.select_nth_unstable_by_key(shown, turn);
        }
        lists.unhandled[..shown].arrange_by_key(turn);
        [("active", lists.active), ("inactive", lists.inactive), ("unhandled", lists.unhandled)]
            .map(|(name, pieces)| WorkList::new(name, &pieces, |&id| self.piece_name(id)))
            .into()
    }
}
