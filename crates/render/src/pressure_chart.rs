//! A chart of how many values are live along a function, against the registers that it has.

use plotters::prelude::*;
use regscope_core::Class;
use regscope_trace::{Replay, number};

use crate::{Paint, Theme, chart};

/// The chart as SVG. `size` is its width and height.
pub fn svg(replay: &Replay, class: Class, size: (u32, u32), theme: Theme) -> String {
    let registers = replay.trace().machine.allocatable.of_class(class).len() as u32;
    let outline = outline(replay, class, size.0.max(2) as usize / 2);
    let mut svg = String::new();
    draw(SVGBackend::with_string(&mut svg, size), &outline, registers, theme)
        .expect("writing to a string cannot fail");
    svg
}

/// The corners of the chart's top edge. Where instructions outnumber `bars`, a bar shows its peak.
fn outline(replay: &Replay, class: Class, bars: usize) -> Vec<(u32, u32)> {
    let insts: Vec<_> = replay.program().function.insts().collect();
    let bar = |insts: &[regscope_core::Inst]| {
        let peak = insts.iter().map(|&inst| replay.pressure(inst, class)).max().unwrap_or(0);
        [insts[0], insts[insts.len() - 1].next()].map(|inst| (number(inst.before()), peak))
    };
    insts.chunks(insts.len().div_ceil(bars).max(1)).flat_map(bar).collect()
}

fn draw(
    backend: SVGBackend,
    outline: &[(u32, u32)],
    registers: u32,
    theme: Theme,
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let colour = |paint| chart::colour(theme, paint);
    let end = outline.last().map_or(1, |&(position, _)| position);
    let top = outline.iter().map(|&(_, live)| live).fold(registers, u32::max);
    let area = backend.into_drawing_area();
    let mut chart = chart::axes(&area, 0..end, top, theme)?;
    let excess = outline.iter().map(|&(position, live)| (position, live.max(registers)));
    let within = outline.iter().map(|&(position, live)| (position, live.min(registers)));
    chart.draw_series(AreaSeries::new(within, 0, colour(Paint::Undecided)))?;
    chart.draw_series(AreaSeries::new(excess, registers, colour(Paint::Cost)))?;
    let limit = [(0, registers), (end, registers)];
    chart.draw_series(DashedLineSeries::new(limit, 4, 3, colour(Paint::Muted).into()))?;
    area.present()
}
