//! CSV: a row for each unbroken stretch of each piece, with its place and the reason for that.

use crate::scope::{Scope, Stretch};
use regscope_core::Pos;

const COLUMNS: [&str; 7] = ["value", "piece", "start", "end", "location", "step", "reason"];

pub(crate) fn write(scope: &Scope) -> Vec<u8> {
    let mut rows = vec![COLUMNS.map(String::from)];
    for piece in scope.stretches().chunk_by(|a, b| a.id == b.id) {
        let Stretch { id, piece: whole, .. } = piece[0];
        let step = scope.state.placed_at(id).map(|step| step.to_string()).unwrap_or_default();
        let reason = as_text(scope.state.reason_for(id).to_string());
        rows.extend(piece.iter().map(|stretch| {
            [
                as_text(scope.program().value(whole.value).to_string()),
                id.0.to_string(),
                position(stretch.range.start),
                position(stretch.range.end),
                as_text(scope.place_name(whole)),
                step.clone(),
                reason.clone(),
            ]
        }));
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row)).expect("all rows are of one length");
    writer.into_inner().expect("writing to memory cannot fail")
}

/// On the scale of the instructions' numbers, which go up in twos.
fn position(pos: Pos) -> String {
    format!("{}{}", pos.0 / 2, if pos.0 % 2 == 1 { ".5" } else { "" })
}

/// A leading apostrophe keeps a spreadsheet from running a cell as a formula.
fn as_text(cell: String) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula || cell.starts_with(['\t', '\r']) { format!("'{cell}") } else { cell }
}
