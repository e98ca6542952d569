//! The lines of a listing.

use leptos::prelude::*;
use regscope_core::EditKind;
use regscope_trace::{AllocatedLine, Origin, State, Text, number};

use super::words::text;

pub const LINE_HEIGHT: f32 = 25.0;

/// The class of a line that `step` made.
pub fn time_of(state: State, step: Option<usize>, is_current: bool) -> &'static str {
    match step {
        _ if is_current => "current",
        Some(step) if step > state.step => "future",
        _ => "",
    }
}

pub fn class_and_margin(origin: Origin) -> (&'static str, String) {
    let position = |inst: regscope_core::Inst| number(inst.before()).to_string();
    match origin {
        Origin::Label(inst) => ("label", position(inst)),
        Origin::Inst(inst) => ("", position(inst)),
        Origin::Removed(inst) => ("removed", position(inst)),
        Origin::EdgeLabel(_) => ("label inserted", "+".into()),
        Origin::Inserted(_, EditKind::Spill | EditKind::Reload) => ("inserted memory", "+".into()),
        Origin::EdgeJump(_) | Origin::Inserted(..) => ("inserted", "+".into()),
    }
}

/// The class and the margin of a line of an allocated program.
pub fn marks_of(line: &AllocatedLine) -> (String, String) {
    let (class, margin) = class_and_margin(line.origin);
    (format!("{class}{}", if line.has_operand_in_memory { " in-memory" } else { "" }), margin)
}

/// A line of a listing. `step` is the one that inserted it.
pub fn listed(
    class: String,
    margin: String,
    code: Text,
    comment: Text,
    step: Option<usize>,
) -> AnyView {
    view! {
        <li
            class=class
            data-step=step.map(|step| step.to_string())
            title=step.map(|step| format!("Inserted at step {step}"))
        >
            <span class="number">{margin}</span>
            <span class="code">{text(code)}</span>
            <span class="comment">{text(comment)}</span>
        </li>
    }
    .into_any()
}
