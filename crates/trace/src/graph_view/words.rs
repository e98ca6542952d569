//! Names for the graph's nodes, and sentences for its edges.

use super::GraphView;
use crate::text::say;
use crate::{State, Text};
use regscope_core::{Arrange, Id, Inst, Interference, MoveId, Node, Place, Point};

impl GraphView<'_> {
    /// "move at 8 (b = a)", or "move on the edge a → b".
    pub fn move_text(&self, id: MoveId) -> Text {
        let program = self.built.program();
        match self.moves[id.index()].point {
            Point::Before(Inst(0)) => "move from where the input arrives".into(),
            Point::Before(inst) => {
                say!("move at {} ({})", inst.before(), program.line(inst).as_code())
            }
            edge => say!("move {}", program.point(edge)),
        }
    }

    /// Why two nodes interfere.
    pub fn edge_text(&self, &Interference(written, live, inst): &Interference) -> Text {
        let line = self.built.rewritten(inst).into_iter().find(|line| line.added_at.is_none());
        let line = line.map(|line| line.text.as_code()).unwrap_or_default();
        let verb = match written.reg() {
            Some(_) => "takes",
            None if self[written].is_temporary => "needs a register for",
            None => "writes",
        };
        say!(
            "{} ({}) {} {} while {} is live.",
            inst.before(),
            line,
            verb,
            self.own_name(written),
            self.own_name(live)
        )
    }

    /// "r0, spilled, r1": where a whole value's pieces are at `state`, each place once.
    pub fn places(&self, state: State, node: Node) -> Text {
        const SHOWN: usize = 3;
        let mut pieces: Vec<_> = state.pieces_of(state.piece(node.piece()).value).collect();
        pieces.arrange_by_key(|(_, piece)| piece.span.start);
        let mut places = Vec::new();
        for (_, piece) in pieces {
            places.extend((!places.contains(&piece.place)).then_some(piece.place));
        }
        let name = |&place: &Place| match place {
            Place::Reg(reg) => state.program().reg(reg),
            Place::Memory => "spilled".into(),
            Place::Undecided => "?".into(),
        };
        let more = places.len().checked_sub(SHOWN + 1).map(|more| format!("+{}", more + 1).into());
        Text::join(places.iter().take(SHOWN).map(name).chain(more), ", ")
    }

    /// The name of a node by itself.
    pub fn own_name(&self, node: Node) -> Text {
        let of_piece = || self.built.piece_name(node.piece());
        node.reg().map_or_else(of_piece, |reg| self.built.program().reg(reg))
    }

    /// `a&e` for a merged node, and `a&b&c&+4` for one with many members.
    pub fn name(&self, node: Node) -> Text {
        const SHOWN: usize = 4;
        let count = self[node].members.len() + 1;
        let shown = if count > SHOWN { SHOWN - 1 } else { count };
        let names = self.members(node).take(shown).map(|member| self.own_name(member));
        Text::join(names.chain((shown < count).then(|| format!("+{}", count - shown).into())), "&")
    }
}
