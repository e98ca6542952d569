//! The browser's local storage, which may be full or switched off.

/// No browser takes more than this, and finding that out the long way stalls the page.
pub const MOST_BYTES: usize = 5 << 20;

fn storage() -> Option<web_sys::Storage> {
    leptos::prelude::window().local_storage().ok()?
}

pub fn read(key: &str) -> Option<String> {
    storage()?.get_item(key).ok()?
}

/// Gives whether it was taken.
pub fn write(key: &str, value: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(key, value).is_ok())
}

pub fn remove(key: &str) {
    storage().map(|storage| storage.remove_item(key));
}

pub fn keys() -> Vec<String> {
    let Some(storage) = storage() else { return Vec::new() };
    (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect()
}

/// Such keys sort by age, and two tabs do not make the same one.
pub fn new_key(prefix: &str) -> String {
    format!("{prefix}{}.{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e9) as u32)
}
