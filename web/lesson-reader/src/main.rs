//! The lesson reader as a wasm module of its own, so that the page's first load is without a
//! Markdown parser. `scripts/lesson.js` fetches it and calls it.

use regscope_lesson::Lesson;
use wasm_bindgen::prelude::*;

fn main() {}

/// Gives the lesson as JSON.
#[wasm_bindgen]
pub fn read(markdown: &str, glossary: &str) -> Result<String, JsError> {
    let lesson = Lesson::read(markdown, glossary).map_err(|why| JsError::new(&why))?;
    Ok(serde_json::to_string(&lesson)?)
}
