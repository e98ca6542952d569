//! Files in and out of the browser.

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileReader};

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
    let text =
        reader.result().ok().filter(JsValue::is_string).ok_or("it is not a readable file")?;
    // The browser encodes a long text several times faster than `as_string` does.
    let encoded = Blob::new_with_str_sequence(&js_sys::Array::of1(&text)).unwrap_throw();
    let bytes = js_sys::Uint8Array::new(&settled(encoded.array_buffer()).await?).to_vec();
    String::from_utf8(bytes).map_err(|why| why.to_string())
}

#[wasm_bindgen(module = "/scripts/export.js")]
extern "C" {
    pub fn download(name: &str, content: &JsValue);
    #[wasm_bindgen(js_name = exportNow)]
    pub fn export_now(trace: &Blob, name: &str, request: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = exportDialog)]
    pub fn export_dialog(trace: &Blob, name: &str, request: &str);
    #[wasm_bindgen(js_name = stopExporting)]
    pub fn stop_exporting();
}

/// The value that a script's promise gives, or the message of its error.
pub async fn settled(promise: js_sys::Promise) -> Result<JsValue, String> {
    let message = |error: JsValue| error.unchecked_into::<js_sys::Error>().message().into();
    JsFuture::from(promise).await.map_err(message)
}
