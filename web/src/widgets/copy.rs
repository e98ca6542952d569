//! A parallel copy: its move graph, and what each place holds after each emitted instruction.

use leptos::prelude::*;
use regscope_render::{copy_graph, svg};
use regscope_trace::{CopyRow, CopyView, Program, Text, count};

use super::table::{Row, table};
use crate::style::theme;

/// A side panel's padding, left and right together.
const PADDING: f32 = 36.0;

pub fn graph(program: Program, copy: &CopyView, panel_width: f32) -> AnyView {
    let width = panel_width - PADDING;
    let graph = svg::write(&copy_graph::scene(program, copy, width), theme());
    let hidden = (copy.hidden_moves > 0).then(|| {
        let remark = format!("Not drawn: {}.", count(copy.hidden_moves, "other move"));
        view! { <p class="muted">{remark}</p> }
    });
    view! {
        <div class="copy-graph" role="img" aria-label="The moves as a graph" inner_html=graph />
        {hidden}
    }
    .into_any()
}

/// `current` is the step whose row is marked.
pub fn contents(program: Program, copy: &CopyView, current: Option<usize>) -> AnyView {
    let places = copy.places.iter().map(|&place| program.loc(place));
    let row = |row: &CopyRow| {
        let emitted =
            row.emitted.map_or("at first".into(), |(edit, _)| program.edit(&edit).as_code());
        let held = row.contents.iter().map(|held| held.map_or("·".into(), |v| program.value(v)));
        Row {
            cells: std::iter::once(emitted).chain(held).collect(),
            current: current == Some(row.step),
            step: Some(row.step),
        }
    };
    let columns = std::iter::once(Text::from("Emitted")).chain(places);
    table("contents", columns.collect(), copy.rows.iter().map(row).collect())
}
