//! What comes of a decision in the end. A later step can undo what an earlier one hoped for, so a
//! sentence promises a saved move, or names a store, only after looking here.

use crate::Replay;
use crate::uses::Mention;
use regscope_core::{
    Arrange, Constraint, Edge, Edit, Groups, Inst, Loc, Piece, Place, Point, Pos, Range, Reg, Value,
};

impl Replay {
    /// Where the value is at `pos` once all is decided, if it is live there.
    pub(crate) fn final_place(&self, value: Value, pos: Pos) -> Option<Place> {
        let sorted = || {
            let mut pieces: Vec<_> =
                self.finished().pieces().map(|(_, it)| (it.value, it)).collect();
            pieces.arrange_by_key(|(_, piece)| piece.span.start);
            Groups::collect(self.trace().function.values().len(), pieces)
        };
        let pieces: &[Piece] = &self.final_pieces.get_or_init(sorted)[value];
        let piece = pieces.get(pieces.partition_point(|piece| piece.span.end <= pos))?;
        (piece.span.contains(pos) && self.is_live(value, pos)).then_some(piece.place)
    }

    pub(crate) fn edits_at(&self, point: Point) -> &[Edit] {
        self.trace().result.edits_at(&self.trace().function, point)
    }

    /// Whether being in `reg` during `span` spares the value a move: something brings it there,
    /// or wants it there, that would otherwise have to copy it.
    pub(crate) fn saves_move(&self, value: Value, span: Range, reg: Reg) -> bool {
        let function = &self.trace().function;
        let has = |value, pos| self.final_place(value, pos) == Some(Place::Reg(reg));
        // A move with both its ends in the span would be saved in any register.
        let vanishes = |(to, arriving), (from, leaving)| {
            let is_own = |other, pos| other == value && span.contains(pos);
            is_own(to, arriving) != is_own(from, leaving) && has(to, arriving) && has(from, leaving)
        };
        let mentions = self.mentions_within(value, span);
        let at_operand = |&Mention { pos, writes, constraint }: &Mention| {
            let inst = pos.inst();
            match (constraint.fixed(), self.tie_at(inst)) {
                (Some(fixed), _) => {
                    fixed == reg && has(value, pos) && (!writes || has(value, inst.next().reads()))
                }
                (None, Some([to, from])) => vanishes((to, inst.reads()), (from, inst.before())),
                (None, None) => false,
            }
        };
        let on_edge = |edge| {
            let leaving = function.extent(function.source(edge)).end.previous();
            let arriving = function.extent(function.target(edge)).start;
            let is_phi = function.phis(function.target(edge)).contains(&value);
            let mut pairs = function.phi_pairs(edge).chain((!is_phi).then_some((value, value)));
            pairs.any(|(to, from)| vanishes((to, arriving), (from, leaving)))
        };
        let first = span.start.inst();
        let is_defined = mentions.first().is_some_and(|it| it.writes && it.pos <= first.reads());
        let at_cut = !is_defined && vanishes((value, first.reads()), (value, first.before()));
        at_cut || mentions.iter().any(at_operand) || self.edges_around(value, span).any(on_edge)
    }

    /// The result and the input of a copy or a two-address instruction.
    pub(crate) fn tie_at(&self, inst: Inst) -> Option<[Value; 2]> {
        let operands = self.trace().function.operands(inst);
        let input = operands.iter().find(|operand| operand.constraint == Constraint::Tied)?;
        Some([operands[0].value, input.value])
    }

    /// The edges into and out of the blocks where the value is live during `span`.
    fn edges_around(&self, value: Value, span: Range) -> impl Iterator<Item = Edge> {
        let function = &self.trace().function;
        let blocks = span.clip(self.ranges(value)).flat_map(|range| {
            function.block_at(range.start).0..=function.block_at(range.end.previous()).0
        });
        blocks.map(regscope_core::Block).flat_map(|block| {
            function.incoming(block).iter().copied().chain(function.outgoing(block))
        })
    }

    /// The definitions that put the value straight into its slot, and so take a store.
    pub(crate) fn direct_stores(&self, value: Value) -> Vec<Pos> {
        let (function, home) = (&self.trace().function, self.home(value).map(|(_, home)| home));
        let is_filled = |point| self.edits_at(point).iter().any(|edit| Some(edit.to) == home);
        let definitions = self.mentions(value).iter().filter(|mention| {
            mention.writes && self.final_place(value, mention.pos) == Some(Place::Memory)
        });
        let stored = definitions.filter(|mention| match (mention.pos.inst(), mention.constraint) {
            (label, _) if mention.pos == label.before() => {
                let mut edges = function.incoming(function.block_of(label)).iter();
                edges.any(|&edge| is_filled(Point::Edge(edge)))
            }
            (inst, _) if function.is_copy(inst) => {
                let input = function.operands(inst)[1].value;
                let is_there =
                    input == value && self.final_place(value, inst.before()) == Some(Place::Memory);
                !is_there && is_filled(Point::Before(inst))
            }
            (inst, Constraint::Fixed(_)) => {
                self.is_live(value, inst.next().before()) && is_filled(Point::Before(inst.next()))
            }
            (_, constraint) => constraint != Constraint::Stack,
        });
        stored.map(|mention| mention.pos).collect()
    }

    /// Whether the value is stored in its slot before `inst` or, if that ends its block, on an
    /// edge from there.
    pub(crate) fn is_stored_at(&self, value: Value, inst: Inst) -> bool {
        let (function, home) = (&self.trace().function, self.home(value).map(|(_, home)| home));
        let block = function.block_of(inst);
        let edges = function.outgoing(block).filter(|_| inst == function.terminator(block));
        let mut edits =
            edges.map(Point::Edge).chain([Point::Before(inst)]).flat_map(|at| self.edits_at(at));
        edits.any(|edit| edit.value == Some(value) && Some::<Loc>(edit.to) == home)
    }

    /// Whether an inserted instruction moves the value at a point that lies wholly within `extent`.
    pub(crate) fn is_moved_within(&self, value: Value, extent: Range) -> bool {
        let (function, edits) = (&self.trace().function, &self.trace().result.edits);
        let row = |edit: &Edit| edit.point.inst(function).before();
        let later = edits[edits.partition_point(|edit| row(edit) < extent.start)..].iter();
        later.take_while(|edit| row(edit) < extent.end).any(|edit| {
            let stays_inside = match edit.point {
                Point::Before(_) => true,
                Point::Edge(edge) => extent.contains(function.extent(function.target(edge)).start),
            };
            // An exchange names only one of the two values that it moves.
            stays_inside && (edit.value == Some(value) || edit.swap)
        })
    }
}
