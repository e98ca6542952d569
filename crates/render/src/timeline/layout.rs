//! Chooses the columns, and how wide they are.

use regscope_core::{Arrange, Class, Id, Inst, Loc, Range, Reg, Value};
use regscope_trace::{Replay, State};

use super::lanes::ValueLanes;
use super::places::{places_to_offer, registers_to_show, stack_to_show};
use crate::Font;

pub(super) const CODE_FONT: Font = Font::mono(13.0);
const MARGIN: f32 = 14.0;
const GROUP_GAP: f32 = 22.0;
const PRESSURE_WIDTH: f32 = 76.0;
/// A view this narrow is a phone's, and is short too.
const NARROW: f32 = 500.0;
/// A picture takes the first of these with which it fits its view.
const ON_SCREEN: [Limits; 4] = [
    Limits { lanes: 56, named_lanes: 18, slots: 16, tightest: 0 },
    Limits { lanes: 22, named_lanes: 0, slots: 12, tightest: 0 },
    Limits { lanes: 14, named_lanes: 0, slots: 8, tightest: 0 },
    Limits { lanes: 10, named_lanes: 0, slots: 4, tightest: 0 },
];
const ON_PAPER: Limits = Limits { lanes: 240, named_lanes: 18, slots: 200, tightest: 8 };
/// Loops deeper than this share a bracket's column.
pub(super) const DEEPEST_BRACKET: u32 = 4;
pub(super) const BRACKET_PITCH: f32 = 7.0;

/// Past so many lanes for values, or for slots, a picture is of no use, and shows only a sample.
#[derive(Clone, Copy)]
struct Limits {
    lanes: usize,
    /// Up to this many shared lanes keep room for their values' names.
    named_lanes: usize,
    slots: usize,
    /// The least room, in twentieths. On paper no pointer can stand in for a name.
    tightest: u8,
}

/// A group of equally wide lanes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lanes {
    pub left: f32,
    pub pitch: f32,
    pub count: usize,
}

impl Lanes {
    pub fn centre(self, lane: usize) -> f32 {
        self.left + (lane as f32 + 0.5) * self.pitch
    }

    /// The middle and the width of a lane's bars.
    pub fn bar(self, lane: usize) -> (f32, f32) {
        (self.centre(lane), (self.pitch * 0.8).floor().min(self.pitch - 4.0))
    }

    pub fn extent(self) -> (f32, f32) {
        (self.left, self.left + self.count as f32 * self.pitch)
    }
}

#[derive(Clone, Debug)]
pub struct Timeline {
    rows: usize,
    /// The first row that is laid out.
    pub(super) first_row: usize,
    row_height: f32,
    width: f32,
    /// The right edge of the position numbers.
    pub(super) numbers_right: f32,
    pub(super) code_characters: usize,
    pub(super) value_lanes: ValueLanes,
    pub(super) values: Lanes,
    pub(super) registers: Lanes,
    pub(super) slots: Lanes,
    pub(super) pressure: Lanes,
    pub(super) shown_registers: Vec<Reg>,
    pub(super) shown_slots: Vec<Loc>,
    pub(super) hidden_slots: usize,
    /// Whether one more lane stands for the hidden slots, and for arguments on the stack.
    pub(super) has_other_memory: bool,
    /// Whether later steps may put more on the stack.
    pub(super) is_partial: bool,
    pub(super) classes: Vec<Class>,
}

impl Timeline {
    /// Lays out a run, narrowing the lanes to fit `available` width as far as they stay legible.
    /// Only what is `known` gets a lane, so an early state gives nothing away.
    pub fn new(known: State, available: f32) -> Self {
        let rows = 0..known.program().function.insts().len();
        let lay_out = |most| Self::lay_out(known, rows.clone(), available, most);
        let fullest = lay_out(ON_SCREEN[0]);
        let may_shrink = fullest.width > available && fullest.value_lanes.is_packed;
        let mut sparer = ON_SCREEN[1..].iter().filter(|_| may_shrink).map(|&most| lay_out(most));
        let timeline = sparer.find(|timeline| timeline.width <= available).unwrap_or(fullest);
        Self { width: timeline.width.max(available), ..timeline }
    }

    /// Lays out some rows for a figure, with lanes only for what appears in them.
    pub fn of_rows(replay: &Replay, rows: std::ops::Range<usize>, available: f32) -> Self {
        Self::lay_out(replay.finished(), rows, available, ON_PAPER)
    }

    /// As [`Self::of_rows`], with lanes that any solution could be drawn in by hand.
    pub fn blank(replay: &Replay, rows: std::ops::Range<usize>, available: f32) -> Self {
        let mut timeline = Self::of_rows(replay, rows.clone(), available);
        (timeline.shown_registers, timeline.shown_slots) =
            places_to_offer(replay, &timeline.classes, ON_PAPER.slots);
        timeline.fit(replay, rows, available, ON_PAPER)
    }

    fn lay_out(known: State, shown: std::ops::Range<usize>, available: f32, most: Limits) -> Self {
        let (replay, function) = (known.replay, known.program().function);
        let rows = function.insts().len();
        let [start, end] = [shown.start, shown.end].map(|row| Inst::new(row).before());
        let is_shown = |&value: &Value| replay.span(value).overlaps(Range { start, end });
        let values: Vec<_> = function.values().ids().filter(is_shown).collect();
        let is_used =
            |&class: &Class| function.insts().any(|inst| replay.pressure(inst, class) > 0);
        let mut classes: Vec<_> = [Class::Int, Class::Float].into_iter().filter(is_used).collect();
        if classes.is_empty() {
            classes.push(Class::Int);
        }
        let (mut shown_slots, has_arguments) = stack_to_show(known, &values, &shown);
        let room = if shown_slots.len() > most.slots { most.slots / 2 } else { shown_slots.len() };
        let hidden_slots = shown_slots.drain(room..).count();
        let depth =
            replay.loops().iter().map(|found| found.depth).max().unwrap_or(0).min(DEEPEST_BRACKET);
        let digits = (2 * rows).to_string().len().max(2);
        let tallest = if available < NARROW { 30.0 } else { 48.0 };
        let timeline = Self {
            rows,
            first_row: shown.start,
            row_height: (540.0 / shown.len() as f32).floor().clamp(28.0, tallest),
            width: 0.0,
            numbers_right: MARGIN
                + depth as f32 * BRACKET_PITCH
                + Font::mono(11.0).width(digits)
                + 6.0,
            code_characters: 0,
            value_lanes: ValueLanes::new(replay, values, most.lanes),
            values: Lanes::default(),
            registers: Lanes::default(),
            slots: Lanes::default(),
            pressure: Lanes::default(),
            shown_registers: registers_to_show(known, &classes),
            shown_slots,
            hidden_slots,
            has_other_memory: hidden_slots > 0 || has_arguments,
            is_partial: !known.is_last(),
            classes,
        };
        timeline.fit(replay, shown, available, most)
    }

    /// Narrows the columns until they fit, or can be no narrower.
    fn fit(
        mut self,
        replay: &Replay,
        shown: std::ops::Range<usize>,
        available: f32,
        most: Limits,
    ) -> Self {
        let widest_usual = if available < NARROW { 18 } else { 30 };
        // A sample is enough to size the column, since a longer line is only cut short.
        let sample = shown.clone().step_by(shown.len() / 300 + 1).map(Inst::new);
        let mut lengths: Vec<_> = sample
            .map(|inst| replay.program().line(inst).to_string().chars().count() + 2)
            .collect();
        lengths.arrange();
        let (usual, longest) = (
            lengths[lengths.len() * 4 / 5].clamp(16, widest_usual),
            lengths[lengths.len() - 1].clamp(16, 52),
        );
        for room in (most.tightest..=20).rev().map(|twentieths| twentieths as f32 / 20.0) {
            self.place_columns(
                replay,
                most,
                room,
                usual + (room * (longest - usual) as f32) as usize,
            );
            if self.width <= available {
                break;
            }
        }
        self
    }

    /// `room` runs from 0, where lanes are as narrow as they can be, to 1.
    fn place_columns(&mut self, replay: &Replay, most: Limits, room: f32, code_characters: usize) {
        let between = |narrow: f32, wide: f32| (narrow + room * (wide - narrow)).floor();
        let program = replay.program();
        let longest = |names: &mut dyn Iterator<Item = usize>| names.max().unwrap_or(1);
        let value_name = longest(
            &mut program
                .function
                .values()
                .ids()
                .filter(|&v| self.value_lanes.lane_of[v].is_some())
                .map(|v| program.listing.values[v].name.chars().count()),
        );
        let value_pitch = match self.value_lanes.is_packed {
            // Names are worth their width, unless the lanes are too many to take in anyway.
            true if self.value_lanes.count <= most.named_lanes => between(19.0, 34.0),
            true => between(9.0, 34.0),
            false => between(18.0, (CODE_FONT.width(value_name) + 10.0).clamp(32.0, 56.0)),
        };
        self.code_characters = code_characters;
        let mut left = self.code_left() + CODE_FONT.width(code_characters) + 10.0;
        let mut group = |count: usize, pitch: f32, title_width: f32, gap: f32| {
            let lanes = Lanes { left, pitch, count };
            left += (count as f32 * pitch).max(title_width) + between(12.0, gap);
            lanes
        };
        self.values = group(
            self.value_lanes.count + usize::from(self.value_lanes.left_out > 0),
            value_pitch,
            50.0,
            GROUP_GAP,
        );
        // The gap after the registers holds the words "spill" and "reload".
        self.registers =
            group(self.shown_registers.len(), between(19.0, 42.0), 70.0, 2.0 * GROUP_GAP);
        let slots = self.shown_slots.len() + usize::from(self.has_other_memory);
        self.slots = group(slots, between(17.0, 42.0), 42.0, GROUP_GAP);
        self.pressure = group(1, PRESSURE_WIDTH, 0.0, 0.0);
        self.width = self.pressure.extent().1 + MARGIN;
    }

    pub fn width(&self) -> f32 {
        self.width
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn row_height(&self) -> f32 {
        self.row_height
    }

    pub(super) fn code_left(&self) -> f32 {
        self.numbers_right + 10.0
    }

    /// The width of the code, if the lanes are too wide for the view and must scroll beneath it.
    pub fn pinned_width(&self, available: f32) -> Option<f32> {
        let width = self.values.left - 4.0;
        (self.width > available && width < 0.65 * available).then_some(width)
    }
}
