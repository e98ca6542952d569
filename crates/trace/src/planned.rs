//! The moves that a value's pieces call for, before the last phase inserts them.

use crate::State;
use regscope_core::{Arrange, Edit, Loc, Piece, Place, Point, Pos, Range, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlannedMove {
    pub edit: Edit,
    /// The step that called for it.
    pub step: usize,
    /// Whether it only marks where the value leaves for memory, its stores being still to place.
    pub is_departure: bool,
}

impl State<'_> {
    /// Where the value changes place within `window`, as control runs down the listing. Once its
    /// stores are placed, they stand for its departures to memory.
    pub fn planned_moves(self, value: Value, window: Range) -> Vec<PlannedMove> {
        let home = self.replay.home(value).map(|(_, home)| home);
        let stores = self.replay.store_plan(value).filter(|&(step, _)| step <= self.step);
        let loc =
            |place: Place| place.reg().map(Loc::Reg).or(home.filter(|_| place == Place::Memory));
        let edit =
            |point, from, to| Edit { point, from, to, size: 0, value: Some(value), swap: false };
        let is_near = |span: Range| span.end >= window.start && span.start <= window.end;
        let mut pieces: Vec<_> = self.pieces_of(value).filter(|(_, it)| is_near(it.span)).collect();
        pieces.arrange_by_key(|(_, piece)| piece.span.start);
        let at_cut = |pair: &[(_, Piece)]| {
            let [(_, before), (id, after)] = *pair else { return None };
            let point = self.point_of_cut(value, after.span.start)?;
            let from = self.source_at(value, point).or(loc(before.place))?;
            let to = loc(after.place).filter(|&to| to != from)?;
            let is_departure = to.is_memory();
            let planned = PlannedMove {
                edit: edit(point, from, to),
                step: self.placed_at(id)?,
                is_departure,
            };
            (!is_departure || stores.is_none()).then_some(planned)
        };
        let mut moves: Vec<_> = pieces.windows(2).filter_map(at_cut).collect();
        if let Some(((step, plan), home)) = stores.zip(home) {
            let function = self.program().function;
            let near = plan.points.iter().filter(|at| window.contains(at.inst(function).before()));
            moves.extend(near.filter_map(|&point| {
                let edit = edit(point, self.source_at(value, point)?, home);
                Some(PlannedMove { edit, step, is_departure: false })
            }));
        }
        moves
    }

    /// Where the move for a cut at `at` goes, if the value comes there from just above.
    fn point_of_cut(self, value: Value, at: Pos) -> Option<Point> {
        let function = self.program().function;
        regscope_core::range_at(self.replay.ranges(value), at).filter(|range| range.start < at)?;
        let (block, above) = (function.block_at(at), function.block_at(at.previous()));
        match block == above {
            true => Some(Point::Before(at.inst())),
            false => function
                .outgoing(above)
                .find(|&edge| function.target(edge) == block)
                .map(Point::Edge),
        }
    }

    /// The register that holds the value just before the moves at `point`.
    fn source_at(self, value: Value, point: Point) -> Option<Loc> {
        let (function, inst) = (self.program().function, point.inst(self.program().function));
        let pos = if let Point::Edge(_) = point { inst.writes() } else { inst.before() };
        let results = function.operands(Pos(pos.0.saturating_sub(1)).inst()).iter();
        let mut arrivals = results.filter(|result| result.is_def() && result.value == value);
        let arrival = arrivals.find_map(|result| result.constraint.fixed()).map(Loc::Reg);
        arrival.or(self.loc(value, pos).filter(|loc| loc.reg().is_some()))
    }
}
