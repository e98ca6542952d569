//! Where a position, a value or a place lies, once the columns are laid out.

use regscope_core::{Id, Loc, Point, Pos, Value};
use regscope_trace::{Focus, State};

use super::{Timeline, subjects};
use crate::Rect;

impl Timeline {
    pub(super) fn row_top(&self, row: usize) -> f32 {
        row as f32 * self.row_height()
    }

    pub(super) fn row_centre(&self, row: usize) -> f32 {
        self.row_top(row) + self.row_height() / 2.0
    }

    /// Inserted code runs between two rows; everything else happens in the middle of one.
    pub(super) fn y(&self, state: State, pos: Pos) -> f32 {
        let (function, inst) = (state.program().function, pos.inst());
        if pos.is_mid_instruction() {
            self.row_centre(inst.index())
        } else if pos == inst.before()
            && inst.index() < self.rows()
            && inst != function.label(function.block_of(inst))
        {
            self.row_top(inst.index()) - 0.15 * self.row_height()
        } else {
            self.row_top(inst.index())
        }
    }

    pub(super) fn y_of_point(&self, state: State, point: Point) -> f32 {
        match point {
            Point::Before(inst) => self.row_top(inst.index()),
            Point::Edge(_) => self.row_top(point.inst(state.program().function).index() + 1),
        }
    }

    /// The strip that a step highlights.
    pub(super) fn band(&self, state: State) -> Option<Rect> {
        let function = state.program().function;
        let (top, height) = match state.focus()? {
            // To mark the only block would colour the whole picture, and say nothing.
            Focus::Block(_) if function.blocks().len() == 1 => (self.row_top(0), self.row_height()),
            Focus::Block(block) => (
                self.row_top(function.label(block).index()),
                function.insts_of(block).len() as f32 * self.row_height(),
            ),
            Focus::Position(pos) => (self.row_top(pos.inst().index()), self.row_height()),
            Focus::Point(point) => (self.y_of_point(state, point) - 8.0, 16.0),
        };
        Some(Rect::new(0.0, top, self.width(), height))
    }

    /// The middle of the value's bar. The last lane may be a spare one, for the step's subject.
    pub(super) fn value_x(&self, value: Value, state: State) -> Option<f32> {
        let spare = || (subjects(state).first() == Some(&value)).then_some(self.value_lanes.count);
        let lane = self.value_lanes.lane_of[value].or_else(spare)?;
        // A packed lane keeps its right side for the name.
        Some(self.values.centre(lane) - if self.names_beside_bars() { 5.0 } else { 0.0 })
    }

    pub(super) fn names_beside_bars(&self) -> bool {
        self.value_lanes.is_packed && self.values.pitch >= 19.0
    }

    pub(super) fn value_bar_width(&self) -> f32 {
        let free = self.values.pitch - if self.names_beside_bars() { 12.0 } else { 3.0 };
        free.min(14.0)
    }

    /// The middle and the width of the bars of a register or a slot.
    pub(super) fn lane(&self, loc: Loc) -> Option<(f32, f32)> {
        let (lanes, lane) = match loc {
            Loc::Reg(reg) => (self.registers, self.shown_registers.binary_search(&reg)),
            _ => (self.slots, self.shown_slots.binary_search(&loc)),
        };
        Some(lanes.bar(lane.ok()?))
    }

    /// The lane of all memory that has none of its own.
    pub(super) fn other_memory(&self) -> Option<(f32, f32)> {
        self.has_other_memory.then(|| self.slots.bar(self.shown_slots.len()))
    }

    /// Where an arrow from or to `loc` ends. A constant is nowhere.
    pub(super) fn end_of_arrow(&self, loc: Loc) -> Option<(f32, f32)> {
        let is_memory = !matches!(loc, Loc::Reg(_) | Loc::Constant);
        self.lane(loc).or(self.other_memory().filter(|_| is_memory))
    }
}
