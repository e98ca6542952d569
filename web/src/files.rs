//! Files in and out of the browser.

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileReader};

/// A file's text, decoded as the command line decodes it, or why it cannot be had.
pub async fn read(file: &File, most_bytes: usize) -> Result<String, String> {
    if file.size() > most_bytes as f64 {
        return Err(format!("a file may be at most {} MiB", most_bytes >> 20));
    }
    // Unlike `File::text`, a reader honours a UTF-16 byte-order mark.
    let reader = FileReader::new().unwrap_throw();
    let finished = js_sys::Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    reader.read_as_text(file).unwrap_throw();
    JsFuture::from(finished).await.unwrap_throw();
    reader.result().unwrap_throw().as_string().ok_or_else(|| "it is not a readable file".into())
}

#[wasm_bindgen(module = "/scripts/export.js")]
extern "C" {
    pub fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = exportNow)]
    pub fn export_now(trace: &str, name: &str, request: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = exportDialog)]
    pub fn export_dialog(trace: &str, name: &str, request: &str) -> js_sys::Promise;
}
