//! The bars: each piece in its value's lane, and again in the lane of its register or slot.

use regscope_core::{
    Constraint, Decision, Id, Loc, Piece, PieceId, Place, Pos, Range, Value, reservations,
};

use super::{Window, changed_values, subjects};
use crate::names::paint_of;
use crate::scene::elide;
use crate::{Font, Paint, Rect, Span};

/// A long bar repeats its name this many rows apart, so that one is always in sight.
const NAME_EVERY: usize = 10;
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
            for bar in &bars {
                let is_current = match state.decision() {
                    Some(Decision::Scan(scan)) if !state.is_asking => scan.piece == bar.id,
                    _ => subjects.contains(&value),
                };
                x.into_iter().for_each(|x| self.value_bar(bar, x, is_current));
                self.place_bar(bar, is_current);
            }
            if let Some(x) = x {
                bars.iter().for_each(|bar| self.cut(bar, x));
                self.value_name(
                    value,
                    &bars,
                    x,
                    subjects.contains(&value) || changed.contains(&value),
                );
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
        bars.sort_by_cached_key(|bar| bar.part.start);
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
        self.name_inside(value, rect);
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

    /// Where a bar from `top` to `bottom` is named: at its top, and then at regular rows.
    fn name_spots(&self, top: f32, bottom: f32) -> Vec<f32> {
        let (layout, clearance) = (self.layout, 4.0 * self.layout.row_height());
        let repeats = self
            .rows
            .clone()
            .filter(|row| row % NAME_EVERY == layout.first_row % NAME_EVERY)
            .map(|row| layout.row_top(row));
        let starts_here = top >= self.scene.frame.y;
        let is_clear = |&y: &f32| {
            (!starts_here || y > top + clearance) && y > top && y < bottom - clearance / 2.0
        };
        starts_here.then_some(top).into_iter().chain(repeats.filter(is_clear)).collect()
    }

    fn name_inside(&mut self, value: Value, rect: Rect) {
        let name = &self.state.program().listing.values[value].name;
        let size = ((rect.width - 3.0) / Font::mono(1.0).width(name.chars().count())).min(12.0);
        let (x, spans) = (rect.centre().x, || vec![Span::new(name)]);
        for y in self.name_spots(rect.y, rect.bottom()) {
            let room = rect.bottom() - y;
            if size >= 9.0 && room >= 12.0 {
                self.scene
                    .spans((x, y + (room / 2.0).min(10.0)), spans(), Font::mono(size).centred())
                    .fill(Paint::OnColour);
            } else if room >= 24.0 {
                let fits = (((room - 5.0) / 6.0) as usize).min(16);
                self.scene
                    .spans((x, y + 4.0), elide(spans(), fits), Font::mono(10.0).downwards())
                    .fill(Paint::OnColour);
            }
        }
    }

    /// In shared lanes the name runs down beside the bar, or appears only when the step is about it.
    fn value_name(&mut self, value: Value, bars: &[Bar], x: f32, is_subject: bool) {
        let (layout, name) = (self.layout, &self.state.program().listing.values[value].name);
        if !layout.value_lanes.is_packed || bars.is_empty() {
            return;
        }
        let beside = x + layout.value_bar_width() / 2.0;
        let spans = || vec![Span::new(name).value(value.0)];
        if layout.names_beside_bars() {
            let span = self.state.replay.span(value);
            let top = self.y_of_end(span.start.max(self.state.intervals_known_from()));
            let bottom = self.y_of_end(span.end) + layout.row_height() - 8.0;
            for y in self.name_spots(top, bottom) {
                let fits = (((bottom - y) / 6.0) as usize).min(16);
                let paint = if is_subject { Paint::Ink } else { Paint::Muted };
                self.scene
                    .spans((beside + 7.0, y), elide(spans(), fits), Font::mono(10.0).downwards())
                    .fill(paint);
            }
        } else if is_subject && let Some(band) = layout.band(self.state) {
            let is_main = subjects(self.state).first() == Some(&value);
            let y = band.y + if is_main { -7.0 } else { band.height + 7.0 };
            self.tags.push(((x, y).into(), elide(spans(), 18)));
        }
    }

    /// A dot wherever an instruction reads a value; hollow if it needs a register there.
    pub(super) fn uses(&mut self) {
        let (layout, state) = (self.layout, self.state);
        let radius = (layout.value_bar_width() / 2.0 - 0.5).clamp(2.5, 4.0);
        for inst in self.insts().filter(|inst| inst.before() >= state.intervals_known_from()) {
            for operand in state.program().function.operands(inst).iter().filter(|op| !op.is_def())
            {
                let is_live = !state.replay.ranges(operand.value).is_empty();
                let Some(x) = layout.value_x(operand.value, state).filter(|_| is_live) else {
                    continue;
                };
                let dot = self
                    .scene
                    .circle((x, layout.row_centre(inst.index())), radius)
                    .value(operand.value.0);
                match operand.constraint {
                    Constraint::Reg => dot
                        .fill(Paint::Paper)
                        .stroke(Paint::Ink, 1.3)
                        .tooltip("Read from a register"),
                    _ => dot
                        .fill(Paint::Ink)
                        .stroke(Paint::Paper, 1.0)
                        .tooltip("Read from a register or from memory"),
                };
            }
        }
        for (at, name) in std::mem::take(&mut self.tags) {
            self.scene.spans(at, name, Font::mono(12.0).bold().centred()).stroke(Paint::Paper, 4.0);
        }
    }

    /// What instructions keep for themselves: a box for a fixed input, a cross for a clobber.
    pub(super) fn fixed_intervals(&mut self) {
        let (layout, program) = (self.layout, self.state.program());
        let known = self.state.intervals_known_from();
        for inst in self.insts().filter(|inst| inst.before() >= known) {
            let (top, centre) = (layout.row_top(inst.index()), layout.row_centre(inst.index()));
            for operand in program.function.operands(inst).iter().filter(|op| !op.is_def()) {
                let Some(loc) = operand.constraint.fixed().map(Loc::Reg) else { continue };
                let Some((x, width)) = layout.lane(loc) else { continue };
                let rect =
                    Rect::new(x - width / 2.0 + 0.75, top + 1.0, width - 1.5, centre - top - 2.5);
                let tooltip = format!(
                    "Fixed: {} must be in {} here",
                    program.value(operand.value),
                    program.loc(loc)
                );
                self.scene
                    .rect(rect, 2.0)
                    .fill(Paint::Paper)
                    .stroke(paint_of(loc), 1.5)
                    .value(operand.value.0)
                    .tooltip(tooltip);
                let name = elide(
                    vec![Span::new(&program.listing.values[operand.value].name)],
                    (width / 5.4) as usize,
                );
                self.scene
                    .spans(rect.centre(), name, Font::mono(9.0).centred())
                    .fill(paint_of(loc));
            }
            for reg in program.function.clobbers(inst).iter() {
                let Some((x, _)) = layout.lane(Loc::Reg(reg)) else { continue };
                for lean in [-4.0, 4.0] {
                    let tooltip = format!("Clobbered: {} loses its content here", program.reg(reg));
                    self.scene
                        .line((x - lean, centre), (x + lean, centre + 8.0))
                        .stroke(Paint::Cost, 1.6)
                        .tooltip(tooltip);
                }
            }
        }
    }
}
