//! A table of figures, under the names that every view gives them.

use leptos::prelude::*;
use regscope_core::{EditKind, Figure, Figures};

/// The counts that a table of these allocations has. Few have stack arguments, and for those there
/// is room only once the counts that are nought give way.
pub fn counts_for(allocations: &[Figures]) -> Vec<EditKind> {
    let occurs = |kind| allocations.iter().any(|it| it.get(Figure::Count(kind)) > 0);
    let is_shown = |&kind: &EditKind| match occurs(EditKind::Argument) {
        true => occurs(kind),
        false => kind != EditKind::Argument,
    };
    EditKind::ALL.into_iter().filter(is_shown).collect()
}

/// Each row has a name, and a cell for each column.
pub fn figure_table(
    class: &'static str,
    columns: &[Figure],
    rows: Vec<(&'static str, Vec<String>)>,
) -> AnyView {
    let head =
        columns.iter().map(|it| view! { <th scope="col" title=it.definition()>{it.title()}</th> });
    let row = |(name, cells): (&'static str, Vec<String>)| {
        let cells = cells.into_iter().map(|cell| view! { <td>{cell}</td> });
        view! { <tr><td>{name}</td>{cells.collect_view()}</tr> }
    };
    view! {
        <div class="table figure-table" tabindex="0">
            <table class=class>
                <thead><tr><th />{head.collect_view()}</tr></thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}
