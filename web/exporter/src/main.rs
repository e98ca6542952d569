//! The exporters as a wasm module of their own, so that the page's first load is without them.
//! `scripts/export.js` fetches it and calls it. A request is a [`Request`] as JSON.

use regscope_export::Request;
use regscope_trace::{Replay, Stored};
use std::io::Write;
use wasm_bindgen::prelude::*;

fn main() {}

#[wasm_bindgen]
pub struct Exporter(Replay);

#[wasm_bindgen]
impl Exporter {
    #[wasm_bindgen(constructor)]
    pub fn new(trace: &str) -> Result<Exporter, JsError> {
        match Stored::from_json(trace)? {
            Stored::Full(trace) => Ok(Exporter(Replay::new(*trace)?)),
            Stored::Brief(_) => Err(JsError::new("this trace has no steps")),
        }
    }

    pub fn file(&self, request: &str) -> Result<Vec<u8>, JsError> {
        Ok(regscope_export::export(&self.0, &serde_json::from_str(request)?)?)
    }

    /// Each frame as a pair of its number and its bytes.
    pub fn frames(
        &self,
        request: &str,
        first: usize,
        last: usize,
    ) -> Result<Vec<JsValue>, JsError> {
        let request: Request = serde_json::from_str(request)?;
        let pair = |frame: regscope_export::Frame| {
            js_sys::Array::of2(&frame.number.into(), &js_sys::Uint8Array::from(&*frame.bytes))
                .into()
        };
        let frames = regscope_export::frames(&self.0, &request, first..=last)?;
        Ok(frames.map(|frame| frame.map(pair)).collect::<Result<_, _>>()?)
    }
}

#[wasm_bindgen]
pub fn extension(format: &str) -> Result<String, JsError> {
    let format: regscope_export::Format = serde_json::from_value(format.into())?;
    Ok(format.extension().into())
}

#[wasm_bindgen(js_name = checkPixels)]
pub fn check_pixels(width: f32, height: f32) -> Result<(), JsError> {
    Ok(regscope_export::check_pixels(width, height)?)
}

#[wasm_bindgen]
pub fn zip(names: Vec<String>, contents: Vec<js_sys::Uint8Array>) -> Result<Vec<u8>, JsError> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, content) in names.iter().zip(contents) {
        let (mut entry, config) = archive.new_file(name.as_str()).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(&content.to_vec())?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor)?;
    }
    Ok(archive.finish()?)
}
