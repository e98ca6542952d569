//! Files in and out of the browser.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileReader, Url};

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

pub fn download(name: &str, bytes: &[u8]) {
    let parts = js_sys::Array::of1(&js_sys::Uint8Array::from(bytes));
    let blob = Blob::new_with_u8_array_sequence(&parts).unwrap_throw();
    let address = Url::create_object_url_with_blob(&blob).unwrap_throw();
    let link: web_sys::HtmlAnchorElement =
        document().create_element("a").unwrap_throw().unchecked_into();
    link.set_href(&address);
    link.set_download(name);
    link.click();
    // The browser reads the address some time after the click.
    set_timeout(move || Url::revoke_object_url(&address).unwrap_throw(), Duration::from_secs(60));
}
