//! The Export menu. The exporters are a second wasm module, which `scripts/export.js` fetches.

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::json;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use crate::app::App;
use crate::files::{download, export_dialog, export_now};
use crate::icons::Icon;
use crate::menu::{Choice, choice, menu};
use crate::views::Tab;

/// A title, a detail, and a format. With no format, the dialog asks.
type Entry = (&'static str, &'static str, Option<&'static str>);

const FIGURES: [Entry; 5] = [
    ("SVG", "for the web and slides", Some("svg")),
    ("PNG", "at twice the size", Some("png")),
    ("TikZ", "for LaTeX", Some("tikz")),
    ("DOT", "a graph, for Graphviz", Some("dot")),
    ("More options…", "view, range, style, frames", None),
];

const DATA: [Entry; 4] = [
    ("Trace", "JSON, to open here again", Some("json")),
    ("CSV", "pieces, places and reasons", Some("csv")),
    ("Perfetto", "a track for each register", Some("perfetto")),
    ("c1visualizer", "blocks and intervals", Some("c1")),
];

pub fn export_menu(app: App) -> AnyView {
    let label = view! { {Icon::Download.view()} <span class="roomy">"Export"</span> };
    let item = |title: &str, detail: &str| Choice {
        title: title.into(),
        detail: detail.into(),
        inline: true,
        current: false,
    };
    let items = Callback::new(move |()| {
        let mut items = Vec::new();
        if app.session.replay().is_some() && !app.session.is_stale() {
            for (heading, entries) in
                [("This view and step", &FIGURES[..]), ("The whole run", &DATA)]
            {
                items.push(view! { <h3>{heading}</h3> }.into_any());
                items.extend(entries.iter().map(|&(title, detail, format)| {
                    choice(item(title, detail), move || export(app, format))
                }));
            }
        }
        items
            .push(choice(item("Program", "the text in the editor"), move || download_program(app)));
        items.into_any()
    });
    menu("export", "Export", label.into_any(), items)
}

fn export(app: App, format: Option<&str>) {
    let Some(replay) = app.session.replay() else { return };
    let (name, trace) = (&replay.trace().listing.name, replay.trace().to_json());
    let view = match app.tab.get() {
        Tab::Flow | Tab::Liveness => "cfg",
        Tab::Interference => "interference",
        _ if format == Some("dot") => "interference",
        _ => "timeline",
    };
    let step = Some(app.player.step()).filter(|&step| step < replay.steps());
    let figure = json!({ "format": format, "view": view, "step": step }).to_string();
    let done = match format {
        Some("json") => return download(&format!("{name}.trace.json"), &trace),
        Some("csv" | "perfetto" | "c1") => {
            export_now(&trace, name, &json!({ "format": format }).to_string())
        }
        Some(_) => export_now(&trace, name, &figure),
        None => export_dialog(&trace, name, &figure),
    };
    spawn_local(async move {
        let why = JsFuture::from(done).await.err().map(JsCast::unchecked_into::<js_sys::Error>);
        app.refusal.set(why.map(|why| format!("Cannot export: {}.", String::from(why.message()))));
    });
}

pub fn download_program(app: App) {
    let program = app.library.program.read();
    let stem = program.title.split('.').next().unwrap_or_default();
    let name = format!("{stem}.{}", program.language().extension());
    download(&name, &program.text);
}
