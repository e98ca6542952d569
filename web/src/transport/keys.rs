//! The keyboard: one table both acts on the keys and lists them.

use leptos::prelude::*;
use leptos::{ev, html};
use regscope_trace::LandmarkKind;

use crate::app::App;
use crate::state::Direction::{self, Back, Forward};
use crate::state::{Command, Tab};
use crate::widgets::icons::Icon;
use crate::widgets::pointer::closest;

struct Binding {
    /// As the browser names them.
    keys: &'static [&'static str],
    meaning: &'static str,
    /// Is given the index of the key that was pressed.
    act: fn(App, usize),
}

const WAYS: [Direction; 2] = [Back, Forward];

const BINDINGS: &[Binding] = &[
    Binding { keys: &[" "], meaning: "Play or pause", act: |app, _| app.command(Command::Toggle) },
    Binding {
        keys: &["ArrowLeft", "ArrowRight"],
        meaning: "Previous or next step",
        act: |app, key| app.command([Command::Back, Command::Forward][key]),
    },
    Binding {
        keys: &["PageUp", "PageDown"],
        meaning: "The same, for a clicker",
        act: |app, key| app.command([Command::Back, Command::Forward][key]),
    },
    Binding {
        keys: &["Home", "End"],
        meaning: "First or last step",
        act: |app, key| app.command([Command::First, Command::Last][key]),
    },
    Binding {
        keys: &["[", "]"],
        meaning: "Previous or next phase",
        act: |app, key| {
            if !app.has_own_steps() {
                app.player.go_to_phase(WAYS[key])
            }
        },
    },
    Binding {
        keys: &["S", "s"],
        meaning: "Previous or next spill",
        act: |app, key| jump(app, LandmarkKind::Spill, WAYS[key]),
    },
    Binding {
        keys: &["X", "x"],
        meaning: "Previous or next split",
        act: |app, key| jump(app, LandmarkKind::Split, WAYS[key]),
    },
    Binding {
        keys: &["C", "c"],
        meaning: "Previous or next cycle",
        act: |app, key| jump(app, LandmarkKind::Cycle, WAYS[key]),
    },
    Binding {
        keys: &["p"],
        meaning: "Start or stop practice",
        act: |app, _| app.toggle_practice(),
    },
    Binding {
        keys: &["-", "+"],
        meaning: "Fewer or more registers",
        act: |app, key| app.add_registers([-1, 1][key]),
    },
    Binding {
        keys: ["1", "2", "3", "4", "5", "6", "7", "8", "9", "0"].split_at(Tab::ALL.len()).0,
        meaning: "Change view",
        act: |app, key| app.tabs().get(key).into_iter().for_each(|&tab| app.tab.set(tab)),
    },
    Binding { keys: &["t"], meaning: "Light or dark theme", act: |app, _| app.room.toggle_theme() },
    Binding { keys: &["l"], meaning: "Large type", act: |app, _| app.room.toggle_large_type() },
];

/// In Run and Copies the allocator's step is out of sight, and must stay where it was left.
fn jump(app: App, kind: LandmarkKind, direction: Direction) {
    if !app.has_own_steps() {
        app.player.go_to_landmark(kind, direction);
    }
}

/// Listens for the keys, and gives the button that lists them.
pub fn keys(app: App) -> AnyView {
    let dialog = NodeRef::<html::Dialog>::new();
    let show = move || drop(dialog.get_untracked().map(|dialog| dialog.show_modal()));
    window_event_listener(ev::keydown, move |event| {
        let key = event.key();
        if is_for_the_browser(&event) {
            return;
        }

        if key == "?" {
            return show();
        }
        for binding in BINDINGS {
            if let Some(index) = binding.keys.iter().position(|&known| known == key) {
                event.prevent_default();
                (binding.act)(app, index);
            }
        }
    });
    let row = |binding: &Binding| {
        let keys = binding.keys.iter().map(|&key| view! { <kbd>{key_cap(key)}</kbd> });
        view! { <dt>{keys.collect_view()}</dt> <dd>{binding.meaning}</dd> }
    };
    view! {
        <button class="control keys-button" title="Keys" aria-label="Keys" on:click=move |_| show()>
            "?"
        </button>
        <dialog node_ref=dialog aria-label="Keys" {leptos::attr::custom::custom_attribute("closedby", "any")}>
            <form method="dialog">
                <h2>"Keys"</h2>
                <button aria-label="Close">{Icon::Close.view()}</button>
            </form>
            <dl>{BINDINGS.iter().map(row).collect_view()}</dl>
        </dialog>
    }
    .into_any()
}

fn is_for_the_browser(event: &ev::KeyboardEvent) -> bool {
    // Many keyboards type brackets with AltGr, which Windows reports as Control and Alt.
    let is_shortcut = event.meta_key() || event.ctrl_key() != event.alt_key();
    let presses_button = event.key() == " " && closest(event, "button, summary").is_some();
    is_shortcut || presses_button || closest(event, "textarea, input, dialog[open]").is_some()
}

fn key_cap(key: &str) -> String {
    match key {
        " " => "Space".into(),
        "ArrowLeft" => "←".into(),
        "ArrowRight" => "→".into(),
        _ if key.bytes().all(|byte| byte.is_ascii_uppercase()) => format!("Shift {key}"),
        _ if key.len() == 1 => key.to_ascii_uppercase(),
        _ => key.into(),
    }
}
