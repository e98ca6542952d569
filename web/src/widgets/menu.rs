//! A button that drops a list of choices.

use leptos::prelude::*;
use leptos::{ev, html};

use crate::widgets::icons::Icon;
use crate::widgets::pointer::closest;

/// `items` is drawn afresh on each opening. A click on any [`choice`] in it closes the menu.
pub fn menu(
    class: &'static str,
    name: &'static str,
    label: AnyView,
    items: Callback<(), AnyView>,
) -> AnyView {
    let open = RwSignal::new(false);
    let button = NodeRef::<html::Button>::new();
    let close = move || {
        open.set(false);
        button.get_untracked().map(|button| button.focus());
    };
    let on_key = move |event: ev::KeyboardEvent| {
        if open.get_untracked() {
            // The page's own keys wait until the menu is closed.
            event.stop_propagation();
            if event.key() == "Escape" {
                close();
            }
        }
    };
    let on_click = move |event: ev::MouseEvent| {
        if closest(&event, ".choice, .backdrop").is_some() {
            // Only a keyboard needs the focus back.
            if event.detail() == 0 { close() } else { open.set(false) }
        } else if closest(&event, "button").is_some_and(|pressed| !pressed.is_connected()) {
            // The button has gone with the focus, and Escape must still reach the menu.
            button.get_untracked().map(|button| button.focus());
        }
    };
    let popup = move || {
        view! { <div class="backdrop" /> <div class="popup">{items.run(())}</div> }
    };
    view! {
        <div class=format!("menu {class}") on:keydown=on_key on:click=on_click>
            <button
                class="control"
                title=name
                aria-expanded=move || open.get().to_string()
                node_ref=button
                on:click=move |_| open.set(!open.get_untracked())
            >
                {label}
                {Icon::Down.view()}
            </button>
            {move || open.get().then(popup)}
        </div>
    }
    .into_any()
}

#[derive(Default)]
pub struct Choice {
    pub title: String,
    pub detail: String,
    /// Whether the detail is short enough to stand beside the title.
    pub inline: bool,
    pub current: bool,
}

pub fn choice(choice: Choice, choose: impl Fn() + 'static) -> AnyView {
    fn view(choice: Choice, choose: Box<dyn Fn()>) -> AnyView {
        let class = if choice.inline { "choice inline" } else { "choice" };
        view! {
            <button class=class aria-current=choice.current.to_string() on:click=move |_| choose()>
                <span class="clipped">{choice.title}</span>
                <small>{choice.detail}</small>
            </button>
        }
        .into_any()
    }
    view(choice, Box::new(choose))
}
