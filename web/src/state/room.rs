//! How the page suits its room: the theme, large type, and whether it is in a frame.

use leptos::prelude::*;
use regscope_render::Theme;
use wasm_bindgen::prelude::*;

use crate::style;

#[wasm_bindgen(module = "/scripts/room.js")]
extern "C" {
    #[wasm_bindgen(js_name = savedTheme)]
    fn saved_theme() -> String;
    #[wasm_bindgen(js_name = chooseTheme)]
    fn choose_theme(theme: &str, show: JsValue);
    #[wasm_bindgen(js_name = keepForOffline)]
    pub fn keep_for_offline();
    #[wasm_bindgen(js_name = isEmbedded)]
    pub fn is_embedded() -> bool;
}

pub const THEMES: [(&str, &str); 3] =
    [("system", "As the system"), ("light", "Light"), ("dark", "Dark")];

#[derive(Clone, Copy)]
pub struct Room {
    pub theme: RwSignal<String>,
    pub presenting: RwSignal<bool>,
}

impl Room {
    pub fn restore() -> Room {
        let room = Room { theme: RwSignal::default(), presenting: RwSignal::new(false) };
        room.choose(&saved_theme());
        room
    }

    pub fn toggle_theme(self) {
        self.choose(if style::theme() == Theme::Dark { "light" } else { "dark" });
    }

    pub fn toggle_large_type(self) {
        self.presenting.set(!self.presenting.get());
    }

    pub fn choose(self, theme: &str) {
        let show = |is_dark| style::set_theme(if is_dark { Theme::Dark } else { Theme::Light });
        choose_theme(theme, Closure::<dyn Fn(bool)>::new(show).into_js_value());
        self.theme.set(theme.into());
    }
}
