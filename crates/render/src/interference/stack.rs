//! The nodes that wait for a colour: the select stack, or the order of maximum cardinality search.

use regscope_core::Algorithm;
use regscope_trace::State;

use super::Painter;
use crate::{Font, Paint, Rect};

pub const WIDTH: f32 = 112.0;
const CELL: f32 = 25.0;
const TOP: f32 = 40.0;

pub fn is_select_stack(state: State) -> bool {
    matches!(state.replay.algorithm(), Algorithm::ChaitinBriggs | Algorithm::Iterated)
}

pub fn is_used(state: State) -> bool {
    is_select_stack(state) || state.replay.algorithm() == Algorithm::Chordal
}

impl Painter<'_> {
    /// A stack grows upwards and an order downwards. In both, the next to be coloured is on top.
    pub(super) fn stack(&mut self, area: Rect) {
        let (waiting, is_stack) = (&self.graph.waiting, is_select_stack(self.state));
        let room =
            (((area.height - TOP - 20.0) / CELL) as usize).min(self.graph.nodes.len()).max(2);
        let well = Rect::new(area.x + 4.0, TOP - 4.0, WIDTH - 16.0, room as f32 * CELL + 6.0);
        let (title, middle) = (if is_stack { "STACK" } else { "ORDER" }, well.centre().x);
        self.scene
            .text((middle, 20.0), title, Font::sans(11.0).bold().centred())
            .fill(Paint::Muted);
        self.scene.rect(well, 6.0).fill(Paint::Shade);

        let shown = if waiting.len() > room { room - 1 } else { waiting.len() };
        let first_row = if is_stack { room - waiting.len().min(room) } else { 0 };
        let cell = |row: usize| {
            Rect::new(well.x + 4.0, TOP + row as f32 * CELL, well.width - 8.0, CELL - 2.0)
        };
        for (row, &node) in (first_row..).zip(waiting.iter().take(shown)) {
            let (label, value) = (self.label(node), self.value_of(node));
            let fill = if self.current == Some(node) { Paint::Highlight } else { Paint::Paper };
            let body = self.scene.rect(cell(row), 4.0).fill(fill).value(value);
            match self.graph[node].is_potential_spill {
                true => body.dashed(Paint::Cost, 1.4).tooltip("A potential spill"),
                false => body.stroke(Paint::Faint, 1.0),
            };
            self.scene.spans(cell(row).centre(), label, Font::mono(13.0).centred());
        }
        if shown < waiting.len() {
            let more = format!("{} more", waiting.len() - shown);
            self.scene
                .text(cell(room - 1).centre(), more, Font::sans(11.5).centred())
                .fill(Paint::Muted);
        }
    }
}
