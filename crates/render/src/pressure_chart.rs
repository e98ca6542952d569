//! A chart of how many values are live along a function, against the registers that it has.

use plotters::prelude::*;
use regscope_core::{Class, Id, Inst};
use regscope_trace::{Replay, State, number};
use std::convert::Infallible;
use std::ops::Range;

use crate::chart_backend::{PALETTE, SceneBackend};
use crate::{Paint, Rect, Scene, Theme, chart};

/// The whole function's chart as SVG. `size` is its width and height.
pub fn svg(replay: &Replay, class: Class, size: (u32, u32), theme: Theme) -> String {
    let rows = 0..replay.program().function.insts().len();
    crate::svg::write(&scene(replay.finished(), class, rows, size), theme)
}

/// The chart of some instructions, as far as their intervals are known. A line marks the step.
pub fn scene(state: State, class: Class, rows: Range<usize>, size: (u32, u32)) -> Scene {
    let mut scene = Scene::new(Rect::new(0.0, 0.0, size.0 as f32, size.1 as f32));
    draw(SceneBackend(&mut scene), state, class, rows).expect("drawing a scene cannot fail");
    scene
}

/// The corners of the chart's top edge. Where instructions outnumber `bars`, a bar shows its peak.
fn outline(replay: &Replay, class: Class, rows: Range<usize>, bars: usize) -> Vec<(u32, u32)> {
    let insts: Vec<_> = rows.map(Inst::new).collect();
    let bar = |insts: &[Inst]| {
        let peak = insts.iter().map(|&inst| replay.pressure(inst, class)).max().unwrap_or(0);
        [insts[0], insts[insts.len() - 1].next()].map(|inst| (number(inst.before()), peak))
    };
    insts.chunks(insts.len().div_ceil(bars).max(1)).flat_map(bar).collect()
}

fn draw(
    backend: SceneBackend,
    state: State,
    class: Class,
    rows: Range<usize>,
) -> Result<(), DrawingAreaErrorKind<Infallible>> {
    let colour = |paint| chart::colour(PALETTE, paint);
    let position = |row| number(Inst::new(row).before());
    let (start, end) = (position(rows.start), position(rows.end));
    let registers = state.replay.trace().machine.allocatable.of_class(class).len() as u32;
    let current = state.focus_row().filter(|row| rows.contains(row)).map(position);
    let mut outline = outline(state.replay, class, rows, backend.get_size().0.max(2) as usize / 2);
    let top = outline.iter().map(|&(_, live)| live).fold(registers.max(1), u32::max);
    outline.retain(|&(position, _)| position >= number(state.intervals_known_from()));
    let area = backend.into_drawing_area();
    let mut chart = chart::axes(&area, start..end, top, PALETTE)?;
    let excess = outline.iter().map(|&(position, live)| (position, live.max(registers)));
    let within = outline.iter().map(|&(position, live)| (position, live.min(registers)));
    chart.draw_series(AreaSeries::new(within, 0, colour(Paint::Undecided)))?;
    chart.draw_series(AreaSeries::new(excess, registers, colour(Paint::Cost)))?;
    let limit = [(start, registers), (end, registers)];
    chart.draw_series(DashedLineSeries::new(limit, 4, 3, colour(Paint::Muted).into()))?;
    let marker = current.into_iter().flat_map(|at| [(at + 1, 0), (at + 1, top)]);
    chart.draw_series(LineSeries::new(marker, colour(Paint::Ink).stroke_width(2)))?;
    area.present()
}
