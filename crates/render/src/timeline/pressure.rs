//! How many values are live at each instruction, against the number of registers.

use regscope_core::{Class, Id};
use regscope_trace::State;

use super::{Timeline, Window};
use crate::{Font, Paint, Rect};

/// The share of the lane that stands for the registers; the rest shows the excess.
const WITHIN_LIMIT: f32 = 0.55;
/// Up to this many registers, each live value is a pip of its own.
const MOST_PIPS: u32 = 5;

impl Timeline {
    /// The number of registers of a class, and where the lane marks it.
    pub(super) fn pressure_limit(&self, state: State, class: Class) -> (u32, f32) {
        let limit = state.replay.trace().machine.allocatable.of_class(class).len() as u32;
        (limit.max(1), self.pressure.left + self.pressure.pitch * WITHIN_LIMIT)
    }
}

impl Window<'_> {
    pub(super) fn pressure(&mut self) {
        let (layout, frame) = (self.layout, self.scene.frame);
        let known = self.state.intervals_known_from();
        let height = if layout.classes.len() == 1 { 14.0 } else { 9.0 };
        for inst in self.insts().filter(|inst| inst.before() >= known) {
            let top = layout.row_centre(inst.index())
                - (height + 1.0) * layout.classes.len() as f32 / 2.0;
            for (index, &class) in layout.classes.iter().enumerate() {
                let live = self.state.replay.pressure(inst, class);
                self.gauge(class, live, top + index as f32 * (height + 1.0), height);
            }
        }
        let (_, x) = layout.pressure_limit(self.state, Class::Int);
        self.scene.line((x, frame.y), (x, frame.bottom())).dashed(Paint::Muted, 1.0);
    }

    fn gauge(&mut self, class: Class, live: u32, top: f32, height: f32) {
        let (left, right) = self.layout.pressure.extent();
        let (limit, limit_x) = self.layout.pressure_limit(self.state, class);
        let unit = (limit_x - left) / limit as f32;
        let kind = if class == Class::Int { "integer" } else { "float" };
        let tooltip = format!("{live} {kind} values are live, for {limit} registers");
        // Room is left for the number, which replaces an excess too long to draw.
        let fits = limit + ((right - limit_x - 18.0) / unit).max(1.0) as u32;
        let drawn = live.min(fits);
        let parts: Vec<_> = match limit <= MOST_PIPS {
            true => (0..drawn).map(|n| (n, n + 1)).collect(),
            false => vec![(0, drawn.min(limit)), (limit, drawn)],
        };
        for (from, to) in parts.into_iter().filter(|(from, to)| from < to) {
            let part = Rect::new(
                left + from as f32 * unit + 1.0,
                top,
                (to - from) as f32 * unit - 2.0,
                height,
            );
            let (paint, opacity) =
                if from < limit { (Paint::Faint, 0.6) } else { (Paint::Cost, 1.0) };
            let part = Rect { width: part.width.max(2.0), ..part };
            self.scene.rect(part, 2.0).fill(paint).opacity(opacity).tooltip(&tooltip);
        }
        if live > drawn {
            let at = (left + drawn as f32 * unit + 2.0, top + height / 2.0);
            self.scene.text(at, live.to_string(), Font::sans(10.0).bold()).fill(Paint::Cost);
        }
    }
}
