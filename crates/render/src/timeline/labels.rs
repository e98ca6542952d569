//! The values' names, on their bars and beside them.

use regscope_core::Value;

use super::{Window, subjects};
use crate::text::elide;
use crate::{Font, Paint, Rect, Span};

/// A long bar repeats its name this many rows apart, so that one is always in sight.
const NAME_EVERY: usize = 10;

impl Window<'_> {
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

    pub(super) fn name_inside(&mut self, value: Value, rect: Rect, ink: Paint) {
        let name = &self.state.program().listing.values[value].name;
        let size = ((rect.width - 3.0) / Font::mono(1.0).width(name.chars().count())).min(12.0);
        let (x, spans) = (rect.centre().x, || vec![Span::new(name)]);
        for y in self.name_spots(rect.y, rect.bottom()) {
            let room = rect.bottom() - y;
            if size >= 9.0 && room >= 12.0 {
                self.scene
                    .spans((x, y + (room / 2.0).min(10.0)), spans(), Font::mono(size).centred())
                    .fill(ink);
            } else if room >= 24.0 {
                let fits = (((room - 5.0) / 6.0) as usize).min(16);
                self.scene
                    .spans((x, y + 4.0), elide(spans(), fits), Font::mono(10.0).downwards())
                    .fill(ink);
            }
        }
    }

    /// In shared lanes the name runs down beside the bar, or appears only when the step is about it.
    pub(super) fn value_name(&mut self, value: Value, x: f32, is_subject: bool) {
        let (layout, name) = (self.layout, &self.state.program().listing.values[value].name);
        if !layout.value_lanes.is_packed {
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

    pub(super) fn tags(&mut self) {
        for (at, name) in std::mem::take(&mut self.tags) {
            self.scene.spans(at, name, Font::mono(12.0).bold().centred()).stroke(Paint::Paper, 4.0);
        }
    }
}
