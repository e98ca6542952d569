//! How the page suits its room: the theme, large type, and what a screen reader is told.

use leptos::prelude::*;
use regscope_render::Theme;
use regscope_trace::{State, Text};
use wasm_bindgen::prelude::*;

use crate::app::App;
use crate::icons::Icon;
use crate::menu::{Choice, choice, menu};
use crate::style;

#[wasm_bindgen(module = "/scripts/room.js")]
extern "C" {
    #[wasm_bindgen(js_name = savedTheme)]
    fn saved_theme() -> String;
    #[wasm_bindgen(js_name = chooseTheme)]
    fn choose_theme(theme: &str, show: JsValue);
    #[wasm_bindgen(js_name = keepForOffline)]
    pub fn keep_for_offline();
}

const THEMES: [(&str, &str); 3] =
    [("system", "As the system"), ("light", "Light"), ("dark", "Dark")];

#[derive(Clone, Copy)]
pub struct Room {
    theme: RwSignal<String>,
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

    fn choose(self, theme: &str) {
        let show = |is_dark| style::set_theme(if is_dark { Theme::Dark } else { Theme::Light });
        choose_theme(theme, Closure::<dyn Fn(bool)>::new(show).into_js_value());
        self.theme.set(theme.into());
    }

    pub fn menu(self) -> AnyView {
        let items = Callback::new(move |()| {
            let theme = |(name, title): (&'static str, &str)| {
                let current = *self.theme.read() == name;
                let item = Choice { title: title.into(), current, ..Choice::default() };
                choice(item, move || self.choose(name))
            };
            let large = Choice {
                title: "Large type".into(),
                detail: "For a projector".into(),
                inline: true,
                current: self.presenting.get(),
            };
            let mut items = Vec::from(THEMES.map(theme));
            items.push(choice(large, move || self.toggle_large_type()));
            items.into_any()
        });
        menu("display", "Display", Icon::Contrast.view(), items)
    }
}

/// Has each step read aloud, unless the steps come faster than speech.
pub fn announcer(app: App) -> AnyView {
    let sentence = |state: State| {
        let asked = state.is_asking.then(|| state.replay.at(state.step + 1).question()).flatten();
        if let Some(question) = asked {
            return format!("{} {}", question.prompt, Text::join(question.givens, " "));
        }
        let why = state.explanation();
        format!("Step {}. {}. {}", state.step, why.heading, Text::join(why.sentences, " "))
    };
    let words = move || {
        let is_racing = app.player.playing.get() && app.player.speed.get() > 1;
        if is_racing { None } else { app.player.with_state(sentence) }
    };
    view! { <p class="unseen" aria-live="polite" aria-atomic="true">{words}</p> }.into_any()
}
