//! Keeps a large picture up to date without rebuilding all of it at each step.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(module = "/scripts/picture.js")]
extern "C" {
    fn redraw(holder: &web_sys::Element, markup: &str);
}

/// Gives the reference for an element that shows the SVG from `draw`.
pub fn picture(draw: impl Fn() -> String + 'static) -> NodeRef<html::Div> {
    let holder = NodeRef::new();
    draw_in(holder, Box::new(draw));
    holder
}

pub fn draw_in(holder: NodeRef<html::Div>, draw: Box<dyn Fn() -> String>) {
    Effect::new(move |_| holder.get().map(|holder| redraw(&holder, &draw())));
}
