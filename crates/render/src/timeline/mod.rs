//! The timeline: time runs down beside the code, through lanes for values, registers, stack
//! slots and pressure.
//!
//! [`Timeline::new`] fixes the columns once for a whole run, so nothing jumps between steps.
//! Each picture then draws only a window of rows.

mod arrows;
mod bars;
mod fault;
mod header;
mod labels;
mod lanes;
mod layout;
mod legend;
mod operands;
mod places;
mod positions;
mod pressure;
mod rows;
#[cfg(test)]
mod tests;

pub use header::HEIGHT as HEADER_HEIGHT;
pub use layout::Timeline;
pub use legend::legend;

use regscope_core::{Decision, Id, Inst, LinkOutcome, Pos, Range, Value};
use regscope_trace::{Focus, State};

use crate::{Paint, Point, Rect, Scene, Span};

/// One picture in the making.
struct Window<'a> {
    layout: &'a Timeline,
    state: State<'a>,
    rows: std::ops::Range<usize>,
    /// The positions of those rows.
    positions: Range,
    /// The values with a part of their interval, or a hole, in the window.
    values: Vec<Value>,
    scene: Scene,
    /// Names that must not be covered by later bars.
    tags: Vec<(Point, Vec<Span>)>,
}

impl Timeline {
    /// The given rows, one for each instruction, as they are at a step.
    pub fn body(&self, state: State, rows: std::ops::Range<usize>) -> Scene {
        let mut window = Window::new(self, state, rows, self.width());
        window.find_values();
        window.backgrounds();
        window.lane_backgrounds();
        window.program();
        window.pressure();
        window.fixed_intervals();
        window.bars();
        window.uses();
        window.tags();
        window.hints();
        window.moves();
        window.fault();
        window.scene
    }

    /// The code alone, on paper of its own, to lie over lanes that scroll.
    pub fn margin(&self, state: State, rows: std::ops::Range<usize>, width: f32) -> Scene {
        let mut window = Window::new(self, state, rows, width);
        let frame = window.scene.frame;
        window.scene.rect(frame, 0.0).fill(Paint::Paper);
        window.backgrounds();
        window.program();
        window.scene.line((width, frame.y), (width, frame.bottom())).stroke(Paint::Rule, 2.0);
        window.scene
    }

    /// What a view should keep in sight at this step.
    pub fn focus(&self, state: State) -> Option<Rect> {
        if let Some(clash) =
            state.replay.verdict().err().and_then(|fault| fault.clash).filter(|_| state.is_last())
        {
            return Some(Rect::new(0.0, self.row_top(clash.inst.index()), 1.0, self.row_height()));
        }
        let band = self.band(state)?;
        let lanes = match state.focus()? {
            Focus::Block(_) => self.values.extent(),
            Focus::Position(_) => subjects(state)
                .first()
                .and_then(|&v| self.value_x(v, state))
                .map_or(self.values.extent(), |x| (x - 20.0, x + 20.0)),
            Focus::Point(_) => self.extent_of_moves(state).unwrap_or(self.registers.extent()),
        };
        Some(Rect::new(
            lanes.0,
            band.y,
            lanes.1 - lanes.0,
            band.height.min(4.0 * self.row_height()),
        ))
    }

    fn extent_of_moves(&self, state: State) -> Option<(f32, f32)> {
        let ends = match state.decision().filter(|_| !state.is_asking)? {
            Decision::Edit { edit, .. } => vec![edit.from, edit.to],
            Decision::ParallelCopy { moves, .. } => {
                moves.iter().flat_map(|it| [it.from, it.to]).collect()
            }
            _ => return None,
        };
        let lanes = ends.into_iter().filter_map(|loc| self.end_of_arrow(loc));
        lanes.map(|(x, width)| (x - width, x + width)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}

/// The values that a step is about, the main one first.
fn subjects(state: State) -> Vec<Value> {
    match state.decision() {
        _ if state.is_asking => {
            state.asked_piece().iter().map(|&id| state.piece(id).value).collect()
        }
        Some(Decision::Link(link)) => match link.outcome {
            LinkOutcome::Hinted { from, to } => vec![from, to],
            _ => vec![link.result, link.input],
        },
        Some(Decision::Stores(plan)) => vec![plan.value],
        Some(Decision::Home { value, .. }) => vec![*value],
        Some(Decision::Edit { edit, .. }) => edit.value.into_iter().collect(),
        Some(Decision::Scan(scan)) => vec![state.piece(scan.piece).value],
        _ => changed_values(state).collect(),
    }
}

fn changed_values(state: State) -> impl Iterator<Item = Value> {
    state.event().into_iter().flat_map(|event| &event.changes).map(|(_, piece)| piece.value)
}

impl<'a> Window<'a> {
    fn new(
        layout: &'a Timeline,
        state: State<'a>,
        rows: std::ops::Range<usize>,
        width: f32,
    ) -> Self {
        let rows = rows.start.min(layout.rows())..rows.end.min(layout.rows());
        let height = rows.len() as f32 * layout.row_height();
        let scene = Scene::new(Rect::new(0.0, layout.row_top(rows.start), width, height));
        let positions =
            Range { start: Inst::new(rows.start).before(), end: Inst::new(rows.end).before() };
        Window { layout, state, rows, positions, values: Vec::new(), scene, tags: Vec::new() }
    }

    fn insts(&self) -> impl Iterator<Item = Inst> + use<> {
        self.rows.clone().map(Inst::new)
    }

    fn find_values(&mut self) {
        let (replay, known) = (self.state.replay, self.state.intervals_known_from());
        let shown = Range { start: self.positions.start.max(known), end: self.positions.end };
        let values = replay.program().function.values().ids();
        self.values = values
            .filter(|&value| shown.start < shown.end && replay.span(value).overlaps(shown))
            .collect();
    }

    /// Where a range starts or ends: on its instruction's own row, even if a move before that
    /// instruction does the reading or writing.
    fn y_of_end(&self, pos: Pos) -> f32 {
        self.layout
            .y(self.state, if pos == pos.inst().reads() { pos.inst().clobbers() } else { pos })
    }
}
