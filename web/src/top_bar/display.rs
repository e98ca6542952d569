//! The menu of themes and large type.

use leptos::prelude::*;

use crate::state::{Room, THEMES};
use crate::widgets::icons::Icon;
use crate::widgets::menu::{Choice, choice, menu};

pub fn display_menu(room: Room) -> AnyView {
    let items = Callback::new(move |()| {
        let theme = |(name, title): (&'static str, &str)| {
            let current = *room.theme.read() == name;
            let item = Choice { title: title.into(), current, ..Choice::default() };
            choice(item, move || room.choose(name))
        };
        let large = Choice {
            title: "Large type".into(),
            detail: "For a projector".into(),
            inline: true,
            current: room.presenting.get(),
        };
        let mut items = Vec::from(THEMES.map(theme));
        items.push(choice(large, move || room.toggle_large_type()));
        items.into_any()
    });
    menu("display", "Display", Icon::Contrast.view(), items)
}
