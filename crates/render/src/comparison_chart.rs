//! A chart of one count against the number of registers, with a line for each allocator.

use plotters::prelude::*;
use std::ops::RangeInclusive;

use crate::chart::{axes, colour};
use crate::{Paint, Theme};

/// One allocator's count at each number of registers that it could do with.
pub type Line = Vec<(u32, u64)>;

/// The colour of a line: a register's, but for the one that is too like the first.
pub fn paint(line: usize) -> Paint {
    Paint::Register(line as u8 + u8::from(line >= 6))
}

/// The chart as SVG. The line `marked` is drawn heavier, on top.
pub fn svg(
    lines: &[Line],
    marked: usize,
    registers: RangeInclusive<u32>,
    size: (u32, u32),
    theme: Theme,
) -> String {
    let mut svg = String::new();
    draw(SVGBackend::with_string(&mut svg, size), lines, marked, registers, theme)
        .expect("writing to a string cannot fail");
    svg
}

fn draw(
    backend: SVGBackend,
    lines: &[Line],
    marked: usize,
    registers: RangeInclusive<u32>,
    theme: Theme,
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let height = |count: u64| count.min(u32::MAX.into()) as u32;
    let top = lines.iter().flatten().map(|&(_, count)| height(count)).fold(1, u32::max);
    let area = backend.into_drawing_area();
    let mut chart = axes(&area, *registers.start()..*registers.end(), top, theme)?;
    for index in (0..lines.len()).filter(|&index| index != marked).chain([marked]) {
        let width = if index == marked { 4 } else { 2 };
        let style = colour(theme, paint(index)).stroke_width(width);
        let points =
            lines.get(index).into_iter().flatten().map(|&(regs, count)| (regs, height(count)));
        chart.draw_series(LineSeries::new(points, style))?;
    }
    area.present()
}
