//! The arrows: hints between values, and moves between registers and slots.

use regscope_core::{Arrange, Decision, Edit, EditKind, HintOutcome, Loc, Move, Value};
use regscope_trace::{Hint, Phase, PlannedMove};

use super::Window;
use crate::geometry::rank;
use crate::{Font, Paint, Path};

/// A hint that reaches further than this many rows is drawn only on its own steps.
const LONGEST_HINT: f32 = 8.0;

/// A move to draw: an inserted instruction, or one that a split will call for.
struct Arrow {
    edit: Edit,
    y: f32,
    step: usize,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// A value leaves for memory, and its stores are still to be placed.
    Departure,
    Planned,
    Inserted,
}

impl Window<'_> {
    pub(super) fn hints(&mut self) {
        let state = self.state;
        let made = self.values.clone().into_iter().filter_map(|value| state.replay.hint(value));
        made.filter(|hint| hint.made_at <= state.step).for_each(|hint| self.hint(hint));
    }

    fn hint(&mut self, hint: Hint) {
        let (layout, state) = (self.layout, self.state);
        let Some((from_x, to_x)) =
            layout.value_x(hint.to, state).zip(layout.value_x(hint.from, state))
        else {
            return;
        };
        let start = state.replay.span(hint.from).start;
        let earlier = state.replay.ranges(hint.to).iter().take_while(|range| range.start <= start);
        let Some(given_up) = earlier.last().map(|range| range.end.min(start)) else { return };
        let (from_y, to_y) = (self.y_of_end(given_up), self.y_of_end(start) + 5.0);
        let verdict = hint.verdict.filter(|&(step, _)| step <= state.step);
        let step = verdict.map_or(hint.made_at, |(step, _)| step);
        let is_current = step == state.step;
        if to_y < self.scene.frame.y
            || to_y - from_y > LONGEST_HINT * layout.row_height() && !is_current
        {
            return;
        }
        let (mark, paint, words) = match verdict {
            None => ("", Paint::Hint, "not weighed yet"),
            Some((_, HintOutcome::Honoured)) => ("✓", Paint::Good, "honoured"),
            Some(_) => ("✗", Paint::Cost, "not honoured"),
        };
        let name = |value: Value| state.program().value(value);
        let tooltip = format!(
            "Hint: {} would like the register of {} ({words})",
            name(hint.from),
            name(hint.to)
        );
        let side = if to_x >= from_x { 1.0 } else { -1.0 };
        let tip = (to_x - side * (layout.value_bar_width() / 2.0), to_y);
        let sag = -side * ((to_x - from_x).abs() / 6.0).clamp(5.0, 16.0);
        let (width, opacity) = if is_current { (1.8, 1.0) } else { (1.1, 0.8) };
        let arrow =
            self.scene.arrow(Path::arc((from_x, from_y), tip, sag)).dashed(Paint::Hint, width);
        arrow.opacity(opacity).value(hint.from.0).step(step as u32).tooltip(tooltip);
        if !mark.is_empty() {
            self.scene
                .text((to_x, to_y - 12.0), mark, Font::sans(11.0).bold().centred())
                .fill(paint)
                .stroke(Paint::Paper, 3.0);
        }
    }

    pub(super) fn moves(&mut self) {
        let (layout, state, function) = (self.layout, self.state, self.state.program().function);
        let row = |edit: &Edit| edit.point.inst(function).before();
        let edits = state.edits();
        let first = edits.partition_point(|edit| row(edit).0 + 4 < self.positions.start.0);
        let steps = &state.replay.edit_steps()[first..];
        let inserted = edits[first..]
            .iter()
            .zip(steps)
            .take_while(|(edit, _)| row(edit) <= self.positions.end);
        let inserted = inserted.map(|(&edit, &step)| Arrow {
            edit,
            y: layout.y_of_point(state, edit.point),
            step,
            stage: Stage::Inserted,
        });
        let mut arrows: Vec<_> = inserted.collect();
        // Once the copies reach a point, its real instructions replace the ones foreseen.
        let reached = match (state.phase(), state.focus_row()) {
            _ if state.is_last() => f32::MAX,
            (Some(Phase::Copies), Some(row)) => layout.row_top(row),
            _ => f32::MIN,
        };
        arrows.extend(
            self.values
                .clone()
                .into_iter()
                .flat_map(|value| self.foreseen(value))
                .filter(|arrow| arrow.y > reached),
        );
        arrows.extend(self.announced());
        // Arrows to the right bow upwards, so they go above those to the left.
        let goes_left = |arrow: &Arrow| arrow.edit.to < arrow.edit.from;
        arrows.arrange_by_key(goes_left);
        arrows.arrange_by_key(|arrow| rank(arrow.y));
        for together in arrows.chunk_by(|a, b| a.y == b.y) {
            let spread = (layout.row_height() * 0.7 / together.len() as f32).min(6.0);
            let is_current = |arrow: &Arrow| arrow.step == state.step;
            let named = together.iter().position(is_current);
            let named = named.filter(|&first| !together[first + 1..].iter().any(is_current));
            let named = named.or((together.len() == 1 && layout.row_height() >= 36.0).then_some(0));
            for (index, arrow) in together.iter().enumerate() {
                let offset = (index as f32 - (together.len() - 1) as f32 / 2.0) * spread;
                self.arrow(arrow, arrow.y + offset, named == Some(index));
            }
        }
    }

    /// What a parallel copy must do, on the step that announces it.
    fn announced(&self) -> Vec<Arrow> {
        let Some(&Decision::ParallelCopy { point, ref moves }) = self.state.decision() else {
            return Vec::new();
        };
        let (y, step) = (self.layout.y_of_point(self.state, point), self.state.step);
        let arrow = |&Move { from, to, value, .. }: &Move| {
            let edit = Edit { point, from, to, size: 0, value: Some(value), swap: false };
            Arrow { edit, y, step, stage: Stage::Planned }
        };
        moves.iter().map(arrow).collect()
    }

    fn foreseen(&self, value: Value) -> Vec<Arrow> {
        let arrow = |PlannedMove { edit, step, is_departure }| {
            let stage = if is_departure { Stage::Departure } else { Stage::Planned };
            Arrow { edit, y: self.layout.y_of_point(self.state, edit.point), step, stage }
        };
        self.state.planned_moves(value, self.positions).into_iter().map(arrow).collect()
    }

    /// Where an arrow starts and ends. Between two places that share a lane there is none.
    fn ends(&self, edit: &Edit) -> Option<(f32, f32)> {
        let (to, to_width) = self.layout.end_of_arrow(edit.to)?;
        if edit.from == Loc::Constant {
            return Some((to - to_width / 2.0, to));
        }
        let (from, from_width) = self.layout.end_of_arrow(edit.from).filter(|&(x, _)| x != to)?;
        // Off the middle of each bar, to leave its name clear. Registers lie too close for that.
        let reach = match edit.kind() {
            EditKind::Swap => 0.0,
            EditKind::Move => 0.1,
            _ => 0.35,
        };
        let side = reach * (to - from).signum();
        Some((from + side * from_width, to - side * to_width))
    }

    fn arrow(&mut self, arrow: &Arrow, y: f32, is_named: bool) {
        let (layout, state, edit) = (self.layout, self.state, arrow.edit);
        let Some((from_x, to_x)) = self.ends(&edit) else { return };
        let (word, paint) = match edit.kind() {
            EditKind::Spill => ("spill", Paint::Cost),
            EditKind::Reload => ("reload", Paint::Cost),
            EditKind::Move => ("move", Paint::Ink),
            EditKind::Swap => ("swap", Paint::Ink),
            EditKind::Constant => ("constant", Paint::Ink),
            EditKind::Argument => ("argument", Paint::Ink),
        };
        let program = state.program();
        let tooltip = match arrow.stage {
            Stage::Inserted => {
                format!("{} ({word} {})", program.edit(&edit), program.point(edit.point))
            }
            Stage::Planned => format!("A {word} that is called for here"),
            Stage::Departure => "It leaves for memory here. A later step places its stores.".into(),
        };
        let is_current = arrow.step == state.step;
        let is_provisional = arrow.stage != Stage::Inserted && state.phase() == Some(Phase::Copies);
        let opacity = match (is_current, is_provisional) {
            (true, _) => 1.0,
            (false, true) => 0.35,
            // In a dense picture the current arrow must stand out.
            (false, false) => (layout.row_height() / 48.0).max(0.55),
        };
        let width = if is_current { 1.9 } else { 1.4 };
        let bulge = ((to_x - from_x).abs() / 4.0).clamp(5.0, layout.row_height() * 0.3);
        let ways = [(from_x, to_x), (to_x, from_x)].into_iter().take(1 + usize::from(edit.swap));
        for (from_x, to_x) in ways {
            let y = y + if edit.swap { 3.0 * (from_x - to_x).signum() } else { 0.0 };
            // A constant comes from no lane, so it drops in from above.
            let path = match edit.from {
                Loc::Constant => Path::new((from_x, y - 14.0)).line_to((to_x, y + 2.0)),
                _ => Path::arc((from_x, y), (to_x, y), bulge),
            };
            if is_current || edit.swap {
                self.scene.arrow(path.clone()).stroke(Paint::Paper, width + 1.6).opacity(0.75);
            }
            let item = self.scene.arrow(path).stroke(paint, width).opacity(opacity);
            item.value(edit.value.map(|value| value.0)).step(arrow.step as u32).tooltip(&tooltip);
        }
        if is_named {
            // Always above, since the bar that an arrow leads to has its name just below.
            let rise = if edit.swap {
                bulge + 3.0
            } else if edit.from == Loc::Constant {
                12.0
            } else if to_x > from_x {
                bulge
            } else {
                0.0
            };
            let at = ((from_x + to_x) / 2.0, y - rise - 9.0);
            self.scene
                .text(at, word, Font::sans(11.0).bold().centred())
                .fill(paint)
                .stroke(Paint::Paper, 3.0);
        }
    }
}
