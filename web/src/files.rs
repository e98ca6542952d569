//! Files in and out of the browser.

use js_sys::{Function, Uint8Array};
use regscope_formats::MOST_FILE_BYTES;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File};

use crate::work::{Job, Progress};

/// A file's text, decoded as the command line decodes it, or why it cannot be had.
pub async fn read(file: &File, job: &mut Job) -> Result<String, String> {
    let size = file.size() as usize;
    if size > MOST_FILE_BYTES {
        return Err(format!("a file may be at most {} MiB", MOST_FILE_BYTES >> 20));
    }
    let unreadable = |_| "it is not a readable file";
    let next: Function = settled(chunks_of(file)).await.map_err(unreadable)?.unchecked_into();
    let mut text = String::with_capacity(size);
    while job.breathe(Progress::Reading { done: text.len().min(size), of: size }).await.is_some() {
        let chunk = settled(next.call0(&JsValue::NULL).unwrap_throw().unchecked_into()).await;
        let Ok(bytes) = chunk.map_err(unreadable)?.dyn_into::<Uint8Array>() else { break };
        text += str::from_utf8(&bytes.to_vec()).expect("the browser encoded it");
    }
    Ok(text)
}

#[wasm_bindgen(module = "/scripts/files.js")]
extern "C" {
    #[wasm_bindgen(js_name = chunksOf)]
    fn chunks_of(file: &File) -> js_sys::Promise;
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
