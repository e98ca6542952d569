//! A trace's sentences as HTML, and the plain elements that hold words.

use leptos::prelude::*;
use regscope_render::names::paint_of;
use regscope_trace::{Run, RunKind, Text};

use crate::style::theme;

/// Names are set as code. Values can be pointed at, and places have their colours.
pub fn text(text: Text) -> Vec<AnyView> {
    text.runs.into_iter().map(run).collect()
}

fn run(Run { text, kind }: Run) -> AnyView {
    let (value, colour) = match kind {
        RunKind::Plain => return text.into_any(),
        RunKind::Code => (None, None),
        RunKind::Value(value) => (Some(value.0.to_string()), None),
        RunKind::Loc(loc) => (None, Some(theme().colour(paint_of(loc)).to_string())),
    };
    let class = colour.as_ref().map(|_| "place");
    view! { <code class=class data-value=value style:color=colour>{text}</code> }.into_any()
}

// Not generic, so that the page holds one copy of it.
pub fn button(class: &'static str, label: AnyView, press: Box<dyn Fn()>) -> AnyView {
    view! { <button class=class on:click=move |_| press()>{label}</button> }.into_any()
}

pub fn paragraph(class: &'static str, words: Text) -> AnyView {
    view! { <p class=class>{text(words)}</p> }.into_any()
}

pub fn heading(eyebrow: String, title: Text) -> AnyView {
    view! { <header><p class="eyebrow">{eyebrow}</p><h2>{text(title)}</h2></header> }.into_any()
}
