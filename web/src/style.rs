//! Style rules that are made while the page runs.

use std::sync::LazyLock;

use leptos::prelude::*;
use regscope_render::{Paint, Theme};
use wasm_bindgen::prelude::*;
use web_sys::CssStyleSheet;

static THEME: LazyLock<ArcRwSignal<Theme>> = LazyLock::new(|| ArcRwSignal::new(Theme::Light));

/// Whatever asks for it is drawn again when it changes.
pub fn theme() -> Theme {
    THEME.get()
}

pub fn set_theme(theme: Theme) {
    THEME.set(theme);
}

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
    let rule = |selector: &str, theme: Theme| {
        let variables =
            VARIABLES.map(|(name, paint)| format!("--{name}: {};", theme.colour(paint)));
        format!("{selector} {{ {} }}", variables.concat())
    };
    let rules = rule(":root", Theme::Light) + &rule(":root[data-theme=dark]", Theme::Dark);
    new_sheet().replace_sync(&rules).unwrap_throw();
}

/// A sheet on the document. Unlike a `<style>`, it needs no leave from a content security policy.
pub fn new_sheet() -> CssStyleSheet {
    let sheet = CssStyleSheet::new().unwrap_throw();
    document().adopted_style_sheets().push(&sheet);
    sheet
}
