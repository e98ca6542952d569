//! The menus that choose a program, and one of its functions.

use leptos::prelude::*;
use leptos::{ev, html};
use regscope_ir::Module;
use regscope_trace::count;

use crate::app::App;
use crate::state::{EXAMPLES, Example, Program};
use crate::widgets::icons::Icon;
use crate::widgets::menu::{Choice, choice, menu};

/// More than this many functions are reached by searching.
const MOST_LISTED: usize = 100;

pub fn programs(app: App) -> AnyView {
    let label =
        view! { <span class="clipped">{move || app.library.program.read().title.clone()}</span> };
    let items = Callback::new(move |()| {
        let examples: Vec<_> = EXAMPLES.iter().map(|it| example(app, it)).collect();
        let drafts =
            app.library.drafts().into_iter().map(|(key, program)| draft(app, key, program));
        let blank = Choice { title: "New program".into(), ..Choice::default() };
        view! {
            <h3>"Your programs"</h3>
            <ul>{drafts.collect_view()}</ul>
            {choice(blank, move || app.open_blank())}
            <h3>"Examples"</h3>
            <ul>{examples}</ul>
        }
        .into_any()
    });
    menu("programs", "Programs and examples", label.into_any(), items)
}

fn example(app: App, example: &'static Example) -> AnyView {
    let (title, detail) = (example.title.clone(), example.idea.clone());
    let item =
        Choice { title, detail, inline: false, current: example.file == app.library.key.get() };
    let reset = example.is_worked_on().then(|| {
        Icon::Again.button("Forget your choices and arguments", || true, move || app.reset(example))
    });
    view! { <li>{choice(item, move || app.open(&example.file))} {reset}</li> }.into_any()
}

fn draft(app: App, key: String, program: Program) -> AnyView {
    let current = key == app.library.key.get();
    let lines = count(program.text.lines().count(), "line");
    let detail = format!("{}, {lines}", program.language().title());
    let question = format!("Delete {} from this browser?", program.title);
    let doomed = key.clone();
    let delete = move || {
        if window().confirm_with_message(&question) == Ok(true) {
            if current {
                app.open(&EXAMPLES[0].file);
            }
            app.library.delete(&doomed);
        }
    };
    let (renamed, title) = (key.clone(), program.title.clone());
    let rename = move || {
        let typed = window().prompt_with_message_and_default("Name of the program", &title);
        if let Some(title) = typed.ok().flatten().filter(|it| !it.trim().is_empty()) {
            app.library.rename(&renamed, title.trim().into());
        }
    };
    let item = Choice { title: program.title, detail, inline: true, current };
    view! {
        <li>
            {choice(item, move || app.open(&key))}
            {Icon::Rename.button("Rename", || true, rename)}
            {Icon::Delete.button("Delete", || true, delete)}
        </li>
    }
    .into_any()
}

/// Shown only for a program that has several.
pub fn functions(app: App) -> AnyView {
    let has_several = Memo::new(move |_| {
        app.session.unit.get().is_some_and(|unit| entries(&unit.module).nth(1).is_some())
    });
    let picker = move || {
        let name = move || Some(app.session.function.get()).filter(|name| !name.is_empty());
        let label =
            view! { <code class="clipped">{move || name().unwrap_or("none".into())}</code> };
        menu(
            "functions setting",
            "Function",
            label.into_any(),
            Callback::new(move |()| search(app)),
        )
    };
    (move || has_several.get().then(picker)).into_any()
}

/// Each function's name, and its size if it could be read.
fn entries(module: &Module) -> impl Iterator<Item = (&str, Option<usize>)> {
    let read = module.functions.iter().map(|f| (f.name.as_str(), Some(f.instruction_count())));
    read.chain(module.unsupported().map(|(name, _)| (name, None)))
}

fn search(app: App) -> AnyView {
    if app.session.current_unit().is_none() && app.session.problem.read().is_some() {
        return view! { <p class="muted">"Mend the error in the text first."</p> }.into_any();
    }
    let query = RwSignal::new(String::new());
    let input = NodeRef::<html::Input>::new();
    Effect::new(move |_| input.get().map(|input| input.focus()));
    let list = move || {
        let (unit, query) = (app.session.unit.get()?, query.read().to_lowercase());
        let mut found =
            entries(&unit.module).filter(|(name, _)| name.to_lowercase().contains(&query));
        let item = |(name, size): (&str, Option<usize>)| {
            let (title, name) = (name.to_owned(), name.to_owned());
            let current = title == *app.session.function.read();
            let detail = size.map_or("not supported".into(), |size| count(size, "instruction"));
            choice(Choice { title, detail, inline: true, current }, move || {
                if !current {
                    app.configure(|program| program.function = Some(name.clone()));
                }
            })
        };
        let listed: Vec<_> = found.by_ref().take(MOST_LISTED).map(item).collect();
        let remark = match found.count() {
            0 => listed.is_empty().then(|| "No function has that in its name.".to_owned()),
            more => Some(format!("Type to search {more} more.")),
        };
        Some((listed, remark.map(|remark| view! { <p class="muted">{remark}</p> })))
    };
    let choose_first = move |event: ev::KeyboardEvent| {
        let first = input.get().and_then(|input| input.next_element_sibling());
        if let Some(first) = first.filter(|_| event.key() == "Enter") {
            event.prevent_default();
            wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(first).click();
        }
    };
    view! {
        <input
            type="search"
            placeholder="Find a function"
            aria-label="Find a function"
            node_ref=input
            on:input=move |event| query.set(event_target_value(&event))
            on:keydown=choose_first
        />
        {list}
    }
    .into_any()
}
