//! What the charts have in common: their colours and their axes.

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordu32;
use plotters::prelude::*;
use std::ops::Range;

use crate::{Paint, Theme};

type Chart<'a, B> = ChartContext<'a, B, Cartesian2d<RangedCoordu32, RangedCoordu32>>;

pub fn colour(theme: Theme, paint: Paint) -> RGBColor {
    let [red, green, blue] = theme.colour(paint).rgb();
    RGBColor(red, green, blue)
}

/// Axes for whole numbers, counting up from zero to `top`.
pub fn axes<B: DrawingBackend>(
    area: &DrawingArea<B, Shift>,
    across: Range<u32>,
    top: u32,
    theme: Theme,
) -> Result<Chart<'_, B>, DrawingAreaErrorKind<B::ErrorType>> {
    let mut chart = ChartBuilder::on(area)
        .margin_top(8)
        .margin_right(16)
        .x_label_area_size(20)
        .y_label_area_size(22 + 8 * top.max(10).ilog10())
        .build_cartesian_2d(across, 0..top)?;
    chart
        .configure_mesh()
        .disable_mesh()
        .x_labels(8)
        .y_labels(4)
        .set_all_tick_mark_size(3)
        .axis_style(colour(theme, Paint::Faint))
        .label_style(("Inter, sans-serif", 13).into_font().color(&colour(theme, Paint::Muted)))
        .draw()?;
    Ok(chart)
}
