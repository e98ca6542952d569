//! The parallel-copy playground: any moves, made in three ways side by side.

use leptos::prelude::*;
use leptos::{ev, html};
use regscope_trace::{Method, Playground};

use super::{Command, button, heading, paragraph};
use crate::app::App;
use crate::pointer;
use crate::viewport::Viewport;
use crate::views::Tab;
use crate::why::{PADDING, copy_contents, copy_graph};

const STORED: &str = "regscope.moves";
const SAMPLES: [(&str, &str); 5] = [
    ("A cycle", "r0 = r1\nr1 = r2\nr2 = r0\nr3 = 7\n"),
    ("A chain", "r1 = r0\nr2 = r1\nr3 = r2\n"),
    ("A swap", "a, b = b, a\n"),
    ("A fan", "r0 = r1\nr1 = r0\nr2 = r0\n"),
    ("Through memory", "s0 = s1\ns1 = r0\nr0 = s0\n"),
];

#[derive(Clone, Copy)]
pub struct Copies {
    text: RwSignal<String>,
    /// What the student typed last, which a sample or a step's copy never replaces.
    own: RwSignal<Option<String>>,
    /// The last moves that could be read.
    playground: RwSignal<Option<Playground>>,
    problem: RwSignal<Option<String>>,
    /// The method that is drawn, and how many of its instructions are made.
    shown: RwSignal<(Method, usize)>,
}

fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}

impl Copies {
    pub fn restore() -> Copies {
        let own = storage().and_then(|storage| storage.get_item(STORED).ok()?);
        let copies = Copies {
            text: RwSignal::default(),
            own: RwSignal::new(own.clone()),
            playground: RwSignal::default(),
            problem: RwSignal::default(),
            shown: RwSignal::new((Method::Naive, 0)),
        };
        copies.show(own.unwrap_or(SAMPLES[0].1.into()));
        copies
    }

    fn show(self, text: String) {
        let read = Playground::read(&text);
        self.problem.set(read.as_ref().err().cloned());
        if let Ok(playground) = read {
            self.playground.set(Some(playground));
            self.shown.write().1 = 0;
        }
        self.text.set(text);
    }

    fn length(self) -> usize {
        let method = self.shown.get().0;
        self.playground.read().as_ref().map_or(0, |it| it.order(method).edits.len())
    }

    pub fn position(self) -> String {
        let (method, made) = self.shown.get();
        format!("{}: {made} / {}", method.title(), self.length())
    }

    fn goal(self, command: Command) -> usize {
        let (made, all) = (self.shown.get().1, self.length());
        match command {
            Command::First => 0,
            Command::Back => made.saturating_sub(1),
            Command::Toggle | Command::Forward => all.min(made + 1),
            Command::Last => all,
        }
    }

    pub fn can(self, command: Command) -> bool {
        self.goal(command) != self.shown.get().1
    }

    pub fn command(self, command: Command) {
        let goal = self.goal(command);
        self.shown.write().1 = goal;
    }
}

/// Opens a step's moves in the playground, at the instruction that would do harm if any would.
pub fn link(app: App, moves: String) -> AnyView {
    let loss = Playground::read(&moves).ok().and_then(|playground| playground.first_loss());
    let label = match loss {
        Some(_) => "Show the naive order going wrong",
        None => "Open these moves in the playground",
    };
    let open = move || {
        app.course.copies.show(moves.clone());
        app.course.copies.shown.set((Method::Naive, loss.unwrap_or(0)));
        app.tab.set(Tab::Copies);
    };
    view! { <p class="actions">{button("link", label.into_any(), Box::new(open))}</p> }.into_any()
}

pub fn view(app: App) -> AnyView {
    let copies = app.course.copies;
    let on_input = move |event| {
        let text = event_target_value(&event);
        storage().map(|storage| storage.set_item(STORED, &text));
        copies.own.set(Some(text.clone()));
        copies.show(text);
    };
    let sample = move |title: &'static str, text: String| {
        button("pick", title.into_any(), Box::new(move || copies.show(text.clone())))
    };
    let own = move || copies.own.get().filter(|own| *own != *copies.text.read());
    let methods = move || {
        let playground = copies.playground.get()?;
        Some(Method::ALL.map(|method| method_view(copies, &playground, method)))
    };
    let problem = move || copies.problem.get().map(|why| paragraph("verdict wrong", why.into()));
    view! {
        <div class="view" role="tabpanel" aria-label="Copies">
            <div class="playground scroller">
                <div class="moves">
                    <label>
                        <h3>"Moves to make at once"</h3>
                        <textarea rows="6" spellcheck="false" autocapitalize="off" prop:value=move || copies.text.get() on:input=on_input />
                    </label>
                    <div role="alert">{problem}</div>
                    <p class="muted">"One to a line, as r0 = r1 or r1 -> r0. Names such as s0 are stack slots, and numbers are constants."</p>
                    <div class="answers">
                        {SAMPLES.map(|(title, text)| sample(title, text.into()))}
                        {move || own().map(|text| sample("Your own", text))}
                    </div>
                </div>
                <div class="methods" class:outdated=move || copies.problem.read().is_some()>{methods}</div>
            </div>
        </div>
    }
    .into_any()
}

fn method_view(copies: Copies, playground: &Playground, method: Method) -> AnyView {
    let ordering = playground.order(method);
    let (is_right, verdict) = playground.verdict(&ordering);
    let whole = playground.view(&ordering, ordering.edits.len());
    let (shown, made) = copies.shown.get();
    // A row's step is one of this method's, and not one of the allocator's.
    let on_click = move |event: ev::MouseEvent| {
        event.stop_propagation();
        copies.shown.set((method, pointer::number(&event, "data-step").unwrap_or(0)));
    };
    view! {
        <section class:chosen=shown == method on:click=on_click>
            <header>
                <button aria-pressed=(shown == method).to_string()>{method.title()}</button>
                {paragraph(if is_right { "good" } else { "bad" }, verdict)}
            </header>
            {copy_contents(playground.program(), &whole, (shown == method).then_some(made))}
        </section>
    }
    .into_any()
}

pub fn side(app: App) -> AnyView {
    let (copies, panel) = (app.course.copies, NodeRef::<html::Div>::new());
    let viewport = Viewport::new(move || panel.get().map(Into::into));
    let width = Memo::new(move |_| viewport.area.get().width - PADDING);
    let content = move || {
        let (playground, (method, made)) = (copies.playground.get()?, copies.shown.get());
        let ordering = playground.order(method);
        let (title, why) = playground.explain(&ordering, made);
        let graph =
            copy_graph(playground.program(), &playground.view(&ordering, made), width.get());
        Some((heading(method.title().into(), title), paragraph("reason", why), graph))
    };
    view! { <div class="why scroller" node_ref=panel tabindex="0" aria-label="Why this move">{content}</div> }.into_any()
}
