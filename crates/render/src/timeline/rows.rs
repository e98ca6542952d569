//! What runs across the rows: backgrounds, the code, and the brackets of loops.

use regscope_core::{Id, Loc, Range};
use regscope_trace::{Text, number};

use super::Window;
use super::layout::{BRACKET_PITCH, CODE_FONT, DEEPEST_BRACKET};
use crate::names::spans;
use crate::text::{break_line, character_count, elide};
use crate::{Font, Paint, Path, Point, Rect};

const SMALLEST_ONE_LINE: f32 = 11.5;

impl Window<'_> {
    pub(super) fn backgrounds(&mut self) {
        let (layout, frame, function) =
            (self.layout, self.scene.frame, self.state.program().function);
        for found in self.state.replay.loops().iter().filter(|found| found.depth == 1) {
            if let Some((top, bottom)) = self.visible(found.extent) {
                self.scene
                    .rect(Rect::new(0.0, top, frame.width, bottom - top), 0.0)
                    .fill(Paint::Shade);
            }
        }
        if let Some(band) = layout.band(self.state).filter(|band| band.overlaps(frame)) {
            self.scene.rect(band, 0.0).fill(Paint::Highlight);
        }
        for inst in self
            .insts()
            .filter(|&inst| inst.0 > 0 && inst == function.label(function.block_of(inst)))
        {
            let y = layout.row_top(inst.index());
            self.scene.line((0.0, y), (frame.width, y)).stroke(Paint::Rule, 1.0);
        }
    }

    pub(super) fn lane_backgrounds(&mut self) {
        let (layout, frame) = (self.layout, self.scene.frame);
        let registers = layout.shown_registers.iter().map(|&reg| Loc::Reg(reg));
        let lanes =
            registers.chain(layout.shown_slots.iter().copied()).filter_map(|loc| layout.lane(loc));
        for (x, width) in lanes.chain(layout.other_memory()) {
            let lane = Rect::new(x - width / 2.0 - 1.0, frame.y, width + 2.0, frame.height);
            self.scene.rect(lane, 0.0).fill(Paint::Faint).opacity(0.13);
        }
    }

    /// The top and bottom of the part of `range` that is in the window.
    fn visible(&self, range: Range) -> Option<(f32, f32)> {
        let part = self.positions.clip(std::slice::from_ref(&range)).next()?;
        Some((
            self.layout.row_top(part.start.inst().index()),
            self.layout.row_top(part.end.inst().index()),
        ))
    }

    pub(super) fn program(&mut self) {
        let (layout, program) = (self.layout, self.state.program());
        for inst in self.insts() {
            let y = layout.row_centre(inst.index());
            let position = number(inst.before()).to_string();
            self.scene
                .text((layout.numbers_right, y), position, Font::sans(11.0).right_aligned())
                .fill(Paint::Muted);
            let is_label = inst == program.function.label(program.function.block_of(inst));
            let (indent, font) = if is_label { (0, CODE_FONT.bold()) } else { (2, CODE_FONT) };
            let at = Point::new(layout.code_left() + CODE_FONT.width(indent), y);
            self.code(at, program.line(inst), font, font.width(layout.code_characters - indent));
        }
        self.loop_brackets();
    }

    /// A line too long for `room` is set smaller, then on two lines, and at last cut short.
    fn code(&mut self, at: Point, line: Text, font: Font, room: f32) {
        let (whole, spans) = (line.to_string(), spans(line));
        let size = (font.size * room / font.width(character_count(&spans))).min(font.size);
        if size >= SMALLEST_ONE_LINE {
            self.scene.spans(at, spans, Font { size, ..font });
            return;
        }
        let font = Font { size: (0.38 * self.layout.row_height()).min(font.size), ..font };
        let fits = (room / font.width(1)) as usize;
        let (first, rest) = break_line(spans, fits);
        let down = Point::new(0.0, if rest.is_empty() { 0.0 } else { 0.6 * font.size });
        self.scene.spans(at - down, first, font).tooltip(&whole);
        let indent = Point::new(font.width(2), 0.0);
        self.scene.spans(at + down + indent, elide(rest, fits - 2), font).tooltip(whole);
    }

    fn loop_brackets(&mut self) {
        let (layout, state, frame) = (self.layout, self.state, self.scene.frame);
        for found in state.replay.loops().iter().filter(|found| found.depth <= DEEPEST_BRACKET) {
            if self.visible(found.extent).is_none() {
                continue;
            }
            let x = 6.0 + (found.depth - 1) as f32 * BRACKET_PITCH;
            let within = |y: f32| y.clamp(frame.y - 20.0, frame.bottom() + 20.0);
            let top =
                within(layout.row_centre(state.program().function.label(found.header).index()));
            let bottom = within(layout.row_centre(found.extent.end.previous().inst().index()));
            let corners =
                [(x + 8.0, bottom), (x, bottom), (x, top), (x + 12.0, top)].map(Point::from);
            self.scene.arrow(Path::rounded(&corners, 3.0)).stroke(Paint::Faint, 1.2);
        }
    }
}
