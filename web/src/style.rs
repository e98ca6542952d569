//! Style rules that are made while the page runs.

use leptos::prelude::*;
use regscope_render::{Paint, Theme};
use wasm_bindgen::prelude::*;
use web_sys::CssStyleSheet;

pub const THEME: Theme = Theme::Light;

/// The paints that the style sheets use by name, so that the page and its pictures agree.
const VARIABLES: [(&str, Paint); 14] = [
    ("ink", Paint::Ink),
    ("muted", Paint::Muted),
    ("faint", Paint::Faint),
    ("rule", Paint::Rule),
    ("paper", Paint::Paper),
    ("shade", Paint::Shade),
    ("highlight", Paint::Highlight),
    ("accent", Paint::Accent),
    ("hint", Paint::Hint),
    ("cost", Paint::Cost),
    ("good", Paint::Good),
    ("slot", Paint::Slot),
    ("memory", Paint::Memory),
    ("undecided", Paint::Undecided),
];

pub fn define_colours() {
    let variables = VARIABLES.map(|(name, paint)| format!("--{name}: {};", THEME.colour(paint)));
    new_sheet().replace_sync(&format!(":root {{ {} }}", variables.concat())).unwrap_throw();
}

/// A sheet on the document. Unlike a `<style>`, it needs no leave from a content security policy.
pub fn new_sheet() -> CssStyleSheet {
    let sheet = CssStyleSheet::new().unwrap_throw();
    document().adopted_style_sheets().push(&sheet);
    sheet
}
