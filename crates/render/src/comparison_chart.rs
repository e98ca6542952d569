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

pub struct Comparison<'a> {
    pub lines: &'a [Line],
    /// The line that is drawn heavier, on top.
    pub marked: usize,
    /// A run that lies on no line, since choices were made for its allocator. It is drawn as a ring.
    pub chosen: Option<(u32, u64)>,
    pub registers: RangeInclusive<u32>,
}

pub fn svg(comparison: Comparison, size: (u32, u32), theme: Theme) -> String {
    let mut svg = String::new();
    draw(SVGBackend::with_string(&mut svg, size), comparison, theme)
        .expect("writing to a string cannot fail");
    svg
}

fn draw(
    backend: SVGBackend,
    Comparison { lines, marked, chosen, registers }: Comparison,
    theme: Theme,
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let height = |count: u64| count.min(u32::MAX.into()) as u32;
    let top =
        lines.iter().flatten().chain(&chosen).map(|&(_, count)| height(count)).fold(1, u32::max);
    let area = backend.into_drawing_area();
    let mut chart = axes(&area, *registers.start()..*registers.end(), top, theme)?;
    for index in (0..lines.len()).filter(|&index| index != marked).chain([marked]) {
        let width = if index == marked { 4 } else { 2 };
        let style = colour(theme, paint(index)).stroke_width(width);
        let points =
            lines.get(index).into_iter().flatten().map(|&(regs, count)| (regs, height(count)));
        chart.draw_series(LineSeries::new(points, style))?;
    }
    let ink = colour(theme, Paint::Ink).stroke_width(2);
    chart.draw_series(chosen.map(|(regs, count)| Circle::new((regs, height(count)), 5, ink)))?;
    area.present()
}
