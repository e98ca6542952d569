//! A table of a trace's words.

use leptos::prelude::*;
use regscope_trace::Text;

use super::words::text;

pub struct Row {
    pub cells: Vec<Text>,
    pub current: bool,
    /// Where a click goes.
    pub step: Option<usize>,
}

pub fn table(class: &'static str, columns: Vec<Text>, rows: Vec<Row>) -> AnyView {
    let head = columns.into_iter().map(|column| view! { <th scope="col">{text(column)}</th> });
    let row = |Row { cells, current, step }| {
        let cells = cells.into_iter().map(|cell| view! { <td>{text(cell)}</td> });
        let step = step.map(|step| step.to_string());
        view! { <tr class=current.then_some("current") data-step=step>{cells.collect_view()}</tr> }
    };
    view! {
        <div class="table">
            <table class=class>
                <thead><tr>{head.collect_view()}</tr></thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}
