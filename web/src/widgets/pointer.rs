//! What the pointer does in every view alike.
//!
//! Any element may carry `data-value`, and is then marked while the pointer is on that value
//! anywhere, or `data-step`, and then goes to that step when clicked.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

use crate::style;

/// The nearest element that matches `selector`, from the event's target outwards.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// The number in the nearest `attribute`.
pub fn number(event: &Event, attribute: &str) -> Option<usize> {
    closest(event, &format!("[{attribute}]"))?.get_attribute(attribute)?.parse().ok()
}

/// Marks the value under the pointer. One style rule does it, so no view is drawn again.
pub fn mark_values() {
    let sheet = style::new_sheet();
    let marked = std::cell::Cell::new(None);
    window_event_listener(leptos::ev::pointerover, move |event| {
        let value = number(&event, "data-value");
        if marked.replace(value) != value {
            sheet.replace_sync(&value.map(marking).unwrap_or_default()).unwrap_throw();
        }
    });
}

/// The style rule that marks a value in every view.
fn marking(value: usize) -> String {
    format!(
        "[data-value='{value}'] {{ --mark: var(--marked); --mark-width: 7px; \
         --mark-outline: var(--marked-outline) }}"
    )
}

/// Keeps a value marked in the main view.
pub fn mark_in_view(value: impl Fn() -> Option<usize> + Send + Sync + 'static) {
    let (sheet, value) = (style::new_sheet(), Memo::new(move |_| value()));
    Effect::new(move |_| {
        let rule = value.get().map(|value| format!("main > section {}", marking(value)));
        sheet.replace_sync(&rule.unwrap_or_default()).unwrap_throw();
    });
}
