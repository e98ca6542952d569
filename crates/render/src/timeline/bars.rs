//! The bars: each piece in its value's lane, and again in the lane of its register or slot.

use regscope_core::{
    Arrange, Decision, Loc, Piece, PieceId, Place, Pos, Range, Value, range_at, reservations,
};
use regscope_trace::Focus;

use super::{Window, changed_values, subjects};
use crate::names::paint_of;
use crate::{Paint, Rect};

const SHORTEST_BAR: f32 = 9.0;

/// One stretch of a piece with no hole in it.
struct Bar {
    id: PieceId,
    piece: Piece,
    /// The whole range of the value that the bar is part of.
    range: Range,
    part: Range,
}

impl Window<'_> {
    pub(super) fn bars(&mut self) {
        let state = self.state;
        let subjects = subjects(state);
        let changed: Vec<_> = changed_values(state).take(8).collect();
        for value in self.values.clone() {
            let x = self.layout.value_x(value, state);
            let bars = self.bars_of(value);
            self.kept_slot(value);
            self.register_taken_back(value);
            for bar in &bars {
                let is_current = match state.decision() {
                    Some(Decision::Scan(scan)) if !state.is_asking => scan.piece == bar.id,
                    _ => subjects.contains(&value),
                };
                x.into_iter().for_each(|x| self.value_bar(bar, x, is_current));
                self.place_bar(bar, is_current);
            }
            if let Some(x) = x.filter(|_| !bars.is_empty()) {
                bars.iter().for_each(|bar| self.cut(bar, x));
                self.value_name(value, x, subjects.contains(&value) || changed.contains(&value));
            }
        }
    }

    fn bars_of(&self, value: Value) -> Vec<Bar> {
        let known = Range { start: self.state.intervals_known_from(), end: Pos::NEVER };
        let ranges = self.state.replay.ranges(value);
        let mut bars = Vec::new();
        for (id, piece) in
            self.state.pieces_of(value).filter(|(_, p)| p.span.overlaps(self.positions))
        {
            let near = ranges
                [ranges.partition_point(|r| r.end <= self.positions.start.max(piece.span.start))..]
                .iter();
            for &range in
                near.take_while(|range| range.start < self.positions.end.min(piece.span.end))
            {
                let start = range.start.max(piece.span.start).max(known.start);
                let part = Range { start, end: range.end.min(piece.span.end) };
                bars.extend((part.start < part.end).then_some(Bar { id, piece, range, part }));
            }
        }
        bars.arrange_by_key(|bar| bar.part.start);
        bars
    }

    /// The bar's rectangle, cut off a little outside the window.
    fn rect(&self, bar: &Bar, x: f32, width: f32, y_of_end: impl Fn(Pos) -> f32) -> Rect {
        let y = |pos, end| if pos == end { y_of_end(pos) } else { self.layout.y(self.state, pos) };
        let frame = self.scene.frame.grown(8.0);
        let top = y(bar.part.start, bar.range.start).max(frame.y);
        let bottom = y(bar.part.end, bar.range.end).min(frame.bottom());
        Rect::new(x - width / 2.0, top + 0.5, width, (bottom - top - 1.0).max(SHORTEST_BAR))
    }

    fn value_bar(&mut self, bar: &Bar, x: f32, is_current: bool) {
        let rect = self.rect(bar, x, self.layout.value_bar_width(), |pos| self.y_of_end(pos));
        let is_constant = self.state.program().function.values()[bar.piece.value].is_constant();
        let paint = match bar.piece.place {
            Place::Undecided => Paint::Undecided,
            Place::Reg(reg) => paint_of(Loc::Reg(reg)),
            Place::Memory if is_constant => Paint::Paper,
            Place::Memory => Paint::Memory,
        };
        self.draw(bar, rect, paint, is_current);
    }

    /// The same piece in the lane of its register or its slot, where a fixed input takes over
    /// from it just before the instruction.
    fn place_bar(&mut self, bar: &Bar, is_current: bool) {
        let (state, value) = (self.state, bar.piece.value);
        let (loc, paint) = match (bar.piece.place, state.replay.home(value)) {
            (Place::Reg(reg), _) => (Loc::Reg(reg), paint_of(Loc::Reg(reg))),
            (Place::Memory, Some((_, home))) => (home, Paint::Slot),
            _ => return,
        };
        let Some((x, width)) = self.layout.lane(loc) else { return };
        let function = state.program().function;
        let y_of_end = |pos: Pos| {
            let has_fixed_inputs = || !reservations(function, pos.inst())[0].regs.is_empty();
            if pos == pos.inst().reads() && has_fixed_inputs() {
                self.layout.y(state, pos)
            } else {
                self.y_of_end(pos)
            }
        };
        let rect = self.rect(bar, x, width, y_of_end);
        self.draw(bar, rect, paint, is_current);
        self.name_inside(value, rect, Paint::OnColour);
    }

    /// A step can take a register back for rows that it has already passed. Its words say who held
    /// that register, so for this one step the bar's outline stays.
    fn register_taken_back(&mut self, value: Value) -> Option<()> {
        let (state, before) = (self.state, self.state.previous());
        let Focus::Position(now) = state.focus().filter(|_| !state.is_asking)? else { return None };
        let changed = state.event()?.changes.iter().filter(|(_, piece)| piece.value == value);
        let (id, reg) = changed
            .filter(|&&(id, _)| state.cut_at(id) < state.step)
            .find_map(|&(id, _)| Some((id, before.piece(id).place.reg()?)))?;
        let (piece, kept) = (before.piece(id), state.piece(id));
        let start = if kept.place == piece.place { kept.span.end } else { piece.span.start };
        let lost = Range { start, end: now.min(piece.span.end) };
        let (x, width) = self.layout.lane(Loc::Reg(reg)).filter(|_| start.inst() < now.inst())?;
        let tooltip = format!("Before this step, {} was here", state.piece_name(id));
        let parts = lost.clip(state.replay.ranges(value));
        for part in parts.filter(|part| part.overlaps(self.positions)).collect::<Vec<_>>() {
            let range = range_at(state.replay.ranges(value), part.start)?;
            let rect =
                self.rect(&Bar { id, piece, range, part }, x, width, |pos| self.y_of_end(pos));
            let paint = paint_of(Loc::Reg(reg));
            self.scene.rect(rect, 3.0).dashed(paint, 1.2).value(value.0).tooltip(&tooltip);
            self.name_inside(value, rect, paint);
        }
        Some(())
    }

    /// A slot stays reserved while its value is in a register.
    fn kept_slot(&mut self, value: Value) {
        let Some((x, _)) = self.state.home(value).and_then(|home| self.layout.lane(home)) else {
            return;
        };
        let (span, frame) = (self.state.replay.span(value), self.scene.frame);
        let (top, bottom) =
            (self.y_of_end(span.start).max(frame.y), self.y_of_end(span.end).min(frame.bottom()));
        let tooltip = format!("Kept for {}", self.state.program().value(value));
        self.scene
            .line((x, top), (x, bottom))
            .stroke(Paint::Faint, 2.0)
            .value(value.0)
            .tooltip(tooltip);
    }

    fn draw(&mut self, bar: &Bar, rect: Rect, paint: Paint, is_current: bool) {
        let (state, Piece { value, span, place }) = (self.state, bar.piece);
        let place = match (place, state.loc(value, span.start)) {
            (Place::Undecided, _) => "not placed yet".into(),
            (_, Some(Loc::Constant)) => "a constant, made again when needed".into(),
            (_, Some(loc)) => format!("in {}", state.program().loc(loc)),
            (_, None) => "in memory".into(),
        };
        let (from, to) = (regscope_trace::number(span.start), regscope_trace::number(span.end));
        let step = state.placed_at(bar.id).or_else(|| state.next_change(bar.id));
        let item = self
            .scene
            .rect(rect, 3.0)
            .fill(paint)
            .value(value.0)
            .step(step.map(|step| step as u32));
        item.tooltip(format!("{}, {from} to {to}: {place}", state.piece_name(bar.id)));
        if is_current {
            item.stroke(Paint::Ink, 2.0);
        } else if paint == Paint::Paper {
            item.dashed(Paint::Slot, 1.0);
        }
    }

    fn cut(&mut self, bar: &Bar, x: f32) {
        if bar.part.start != bar.piece.span.start
            || bar.part.start == self.state.replay.span(bar.piece.value).start
        {
            return;
        }
        let start = bar.part.start;
        let y = if start == bar.range.start {
            self.y_of_end(start)
        } else {
            self.layout.y(self.state, start)
        };
        let half = self.layout.value_bar_width() / 2.0 + (self.layout.values.pitch / 8.0).min(4.0);
        let step = self.state.cut_at(bar.id) as u32;
        self.scene
            .line((x - half, y), (x + half, y))
            .stroke(Paint::Cost, 2.5)
            .value(bar.piece.value.0)
            .step(step)
            .tooltip("Split");
    }
}
