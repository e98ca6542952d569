//! The Export menu.

use leptos::prelude::*;

use crate::app::App;
use crate::state::Tab;
use crate::widgets::icons::Icon;
use crate::widgets::menu::{Choice, choice, menu};

/// A title, a detail, and a format. With no format, the dialog asks.
type Entry = (&'static str, &'static str, Option<&'static str>);

const FIGURES: [Entry; 5] = [
    ("SVG", "for the web and slides", Some("svg")),
    ("PNG", "at twice the size", Some("png")),
    ("TikZ", "for LaTeX", Some("tikz")),
    ("DOT", "the graph, for Graphviz", Some("dot")),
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
            let (tab, (_, figure)) = (app.tab.get(), app.figure());
            let entry = |&(title, detail, format): &Entry| {
                let is_another = format == Some("dot") && figure == Tab::Timeline.title();
                let detail = if is_another { "Interference, for Graphviz" } else { detail };
                choice(item(title, detail), move || app.export(format))
            };
            if tab != Tab::Edit && tab.title() != figure {
                let words = format!("{} cannot be saved as a picture.", tab.title());
                items.push(view! { <p class="muted">{words}</p> }.into_any());
            }
            let heading = format!("{figure} at step {}", app.player.step());
            for (heading, entries) in [(heading, &FIGURES[..]), ("The whole run".into(), &DATA)] {
                items.push(view! { <h3>{heading}</h3> }.into_any());
                items.extend(entries.iter().map(entry));
            }
        }
        items.push(choice(item("Program", "the text in the editor"), move || {
            app.library.program.read().download()
        }));
        items.into_any()
    });
    menu("export", "Export", label.into_any(), items)
}
