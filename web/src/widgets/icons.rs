//! Icons, as inline SVG paths on a 16-pixel square.

use leptos::prelude::*;

#[derive(Clone, Copy)]
pub enum Icon {
    Start,
    End,
    Left,
    Right,
    Down,
    Play,
    Pause,
    Minus,
    Plus,
    Open,
    Download,
    Delete,
    Rename,
    Close,
    Link,
    Outwards,
    Contrast,
    Book,
    Again,
}

impl Icon {
    pub fn view(self) -> AnyView {
        let path = match self {
            Icon::Start => "M4 3.5v9M12 3.5 7.5 8 12 12.5",
            Icon::End => "M12 3.5v9M4 3.5 8.5 8 4 12.5",
            Icon::Left => "M10 3.5 5.5 8 10 12.5",
            Icon::Right => "M6 3.5 10.5 8 6 12.5",
            Icon::Down => "m4.5 6.5 3.5 3.5 3.5-3.5",
            Icon::Play => "M4.5 3.5v9l7.5-4.5z",
            Icon::Pause => "M4.5 3.5h1v9h-1zm6 0h1v9h-1z",
            Icon::Minus => "M4 8h8",
            Icon::Plus => "M4 8h8M8 4v8",
            Icon::Open => "M2 3.5h4l1.5 2H14v7.5H2z",
            Icon::Download => "M8 2.5V10M5 7l3 3 3-3M3 13.5h10",
            Icon::Delete => "M3 4.5h10M6.5 2.5h3M4.5 4.5l.5 9h6l.5-9",
            Icon::Rename => "m3 13 .5-3L11 2.5 13.5 5 6 12.5zM9.5 4 12 6.5",
            Icon::Close => "m4 4 8 8m0-8-8 8",
            Icon::Link => {
                "m6 10 4-4M7 4l1-1a3.5 3.5 0 0 1 5 5l-1 1M9 12l-1 1a3.5 3.5 0 0 1-5-5l1-1"
            }
            Icon::Outwards => "M6.5 3H3v10h10V9.5M9.5 2.5h4v4m0-4L8 8",
            Icon::Contrast => "M8 2a6 6 0 0 0 0 12A6 6 0 0 0 8 2v12M9.5 3v10M11 4v8m1.5-7v6",
            Icon::Again => "M3.5 6A5 5 0 1 1 3.2 9.5M3 2.5V6h3.5",
            Icon::Book => {
                "M8 4.5C6.5 3 4 3 2 3v9.5c2 0 4.5 0 6 1.5 1.5-1.5 4-1.5 6-1.5V3c-2 0-4.5 0-6 1.5V14"
            }
        };
        let class = if matches!(self, Icon::Play | Icon::Pause) { "icon solid" } else { "icon" };
        view! { <svg class=class viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }
            .into_any()
    }

    /// A button that shows only this icon. `name` is its tooltip, and what a screen reader says.
    pub fn button(
        self,
        name: &'static str,
        enabled: impl Fn() -> bool + Send + Sync + 'static,
        press: impl Fn() + 'static,
    ) -> AnyView {
        self.boxed_button(name, Signal::derive(enabled), Box::new(press))
    }

    // Not generic, so that the page holds one copy of it.
    fn boxed_button(
        self,
        name: &'static str,
        enabled: Signal<bool>,
        press: Box<dyn Fn()>,
    ) -> AnyView {
        view! {
            <button title=name aria-label=name disabled=move || !enabled.get() on:click=move |_| press()>
                {self.view()}
            </button>
        }
        .into_any()
    }
}
