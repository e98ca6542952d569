//! The editor: a see-through text area over a highlighted copy of the lines in view.
//!
//! The browser does the editing, so selection, undo and input methods are its own. It lays out
//! all of a text area on each keystroke, so a very long text is edited one part at a time.

mod lines;

use std::ops::Range;

use leptos::prelude::*;
use leptos::{ev, html};
use regscope_ir::Diagnostic;
use regscope_render::Rect;
use wasm_bindgen::prelude::*;

use crate::app::App;
use crate::widgets::icons::Icon;
use crate::widgets::viewport::{Viewport, px};
use lines::LineIndex;

const LINE_HEIGHT: f32 = 22.0;
const PART_LINES: usize = 2000;

/// The part of the text that the text area holds, in terms that editing it does not change.
#[derive(Clone, Copy, Default)]
struct Part {
    first_line: usize,
    bytes_before: usize,
    bytes_after: usize,
}

impl Part {
    fn bytes(self, text: &str) -> Range<usize> {
        self.bytes_before..text.len() - self.bytes_after
    }
}

#[derive(Clone, Copy)]
struct Editor {
    app: App,
    area: NodeRef<html::Textarea>,
    viewport: Viewport,
    index: Memo<LineIndex>,
    part: RwSignal<Part>,
}

pub fn editor(app: App) -> AnyView {
    let area = NodeRef::<html::Textarea>::new();
    let viewport = Viewport::new(Box::new(move || area.get().map(Into::into)));
    let index = Memo::new(move |_| {
        app.library.text_changed.track();
        LineIndex::new(&app.library.program.read_untracked().text)
    });
    let editor = Editor { app, area, viewport, index, part: RwSignal::default() };
    Effect::new(move || {
        app.opened.track();
        untrack(|| editor.show_part(0));
    });
    let rows = Memo::new(move |_| viewport.rows(LINE_HEIGHT));
    let top = move || rows.get().start as f32 * LINE_HEIGHT - viewport.area.get().y;
    view! {
        <div class="editor">
            <div
                class="source-lines"
                aria-hidden="true"
                style:translate=move || format!("0 {}", px(top()))
                style=("--scrolled", move || px(-viewport.area.get().x))
            >
                {move || editor.lines(rows.get())}
            </div>
            <textarea
                node_ref=area
                aria-label="Program"
                placeholder="Type or paste a program, or drop a file here."
                readonly=move || app.is_exercise()
                wrap="off"
                spellcheck="false"
                autocapitalize="off"
                autocomplete="off"
                on:input=move |_| editor.take_text()
                on:paste=move |event| editor.paste(&event)
            />
        </div>
        {move || editor.notices()}
        <div class="status">
            {move || editor.extent()}
            <span class="language">{move || app.library.program.read().language().title()}</span>
        </div>
    }
    .into_any()
}

impl Editor {
    fn element(self) -> web_sys::HtmlTextAreaElement {
        self.area.get_untracked().unwrap_throw()
    }

    /// Fills the text area with the part that holds `line`.
    fn show_part(self, line: usize) {
        let (program, index) = (self.app.library.program.read(), self.index.read());
        let first_line = line - line % PART_LINES;
        let bytes_after = program.text.len() - index.start(first_line + PART_LINES);
        let part = Part { first_line, bytes_before: index.start(first_line), bytes_after };
        // The last line end stays outside, so that typing cannot join this part to the next.
        let shown = &program.text[part.bytes(&program.text)];
        let kept = if bytes_after > 0 { lines::without_line_end(shown) } else { shown };
        self.element().set_value(kept);
        self.element().set_selection_range(0, 0).unwrap_throw();
        self.part.set(Part { bytes_after: bytes_after + shown.len() - kept.len(), ..part });
        self.viewport.reveal(Rect::default());
    }

    fn take_text(self) {
        let (typed, part) = (self.element().value(), self.part.get_untracked());
        self.app.edit(|text| text.replace_range(part.bytes(text), &typed));
    }

    /// Splits a long paste into parts before the browser spends seconds laying it out.
    fn paste(self, event: &ev::ClipboardEvent) {
        let pasted = event.clipboard_data().and_then(|data| data.get_data("text").ok());
        let pasted = pasted.filter(|_| !self.app.is_exercise());
        if let Some(pasted) = pasted.filter(|text| text.lines().nth(PART_LINES).is_some()) {
            event.prevent_default();
            self.app.library.keep_copy();
            self.element().set_range_text(&pasted).unwrap_throw();
            self.take_text();
            self.show_part(self.part.get_untracked().first_line);
        }
    }

    /// The lines of the whole text that the text area holds.
    fn shown_lines(self) -> Range<usize> {
        let (index, part) = (self.index.read(), self.part.get());
        part.first_line..index.line_of(index.length().saturating_sub(part.bytes_after)) + 1
    }

    fn lines(self, rows: Range<usize>) -> Vec<AnyView> {
        let (program, index) = (self.app.library.program.read(), self.index.read());
        let (shown, language) = (self.shown_lines(), program.language());
        let problem = self.app.session.problem.read();
        let in_view = shown.start + rows.start..shown.end.min(shown.start + rows.end);
        in_view.map(|line| index.view(&program.text, line, language, problem.as_ref())).collect()
    }

    /// What is wrong with the text, or else what the reader assumed about it.
    fn notices(self) -> Vec<AnyView> {
        if let Some(problem) = self.app.session.problem.get() {
            return vec![self.notice(problem, "notice error", "alert")];
        }
        let notes = self.app.session.unit.get().map(|unit| unit.module.notes.clone());
        notes.into_iter().flatten().map(|note| self.notice(note, "notice", "status")).collect()
    }

    fn notice(self, notice: Diagnostic, class: &'static str, role: &'static str) -> AnyView {
        let line = self.index.read().line_of(notice.span.start as usize);
        let view = view! {
            <p class=class role=role>
                {notice.message}
                <button on:click=move |_| self.go_to(line)>{format!("Line {}", line + 1)}</button>
            </p>
        };
        view.into_any()
    }

    fn go_to(self, line: usize) {
        if !self.shown_lines().contains(&line) {
            self.show_part(line);
        }
        let part = self.part.get_untracked();
        let before = part.bytes_before..self.index.read().start(line);
        let before = &self.app.library.program.read().text[before];
        let caret = before.encode_utf16().count() as u32;
        self.element().set_selection_range(caret, caret).unwrap_throw();
        self.element().focus().unwrap_throw();
        let top = (line - part.first_line) as f32 * LINE_HEIGHT;
        self.viewport.reveal(Rect::new(0.0, top, 0.0, 2.0 * LINE_HEIGHT));
    }

    /// How long the text is, with buttons to the other parts if there are any.
    fn extent(self) -> AnyView {
        let (Range { start, end }, count) = (self.shown_lines(), self.index.read().count());
        if end - start >= count {
            return view! { <span>{regscope_trace::count(count, "line")}</span> }.into_any();
        }
        let next = (start + PART_LINES).min(count - 1);
        view! {
            <span class="control group">
                {Icon::Left.button("Earlier lines", move || start > 0, move || self.show_part(start - 1))}
                {Icon::Right.button("Later lines", move || end < count, move || self.show_part(next))}
            </span>
            <span>{format!("Editing lines {} to {end} of {count}", start + 1)}</span>
        }
        .into_any()
    }
}
