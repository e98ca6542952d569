//! Reads a lesson: Markdown in which each `##` section is a page, tied to one step of a program's
//! allocation. `docs/teaching.md` describes the form.
//!
//! A page's HTML is safe to show: markup in the lesson is written out as text.

mod prose;
mod setting;

use prose::Prose;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag, TagEnd};
use regscope_trace::Options;
use serde::{Deserialize, Serialize};

const MOST_BYTES: usize = 256 << 10;
/// A fenced block in one of these is the program, and in any other is part of the text.
const LANGUAGES: [&str; 4] = ["tac", "bril", "iloc", "llvm"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    /// At least one.
    pub pages: Vec<Page>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub title: String,
    pub html: String,
    pub program: String,
    pub options: Options,
    pub view: Option<String>,
    /// Words that the step's explanation has: see [`regscope_trace::Replay::find_step`].
    pub cue: Option<String>,
    /// Whether the student is to allocate the program.
    pub is_exercise: bool,
}

impl Lesson {
    /// `glossary` defines the terms that the lesson does not. An error names its line.
    pub fn read(markdown: &str, glossary: &str) -> Result<Self, String> {
        if markdown.len() > MOST_BYTES {
            return Err(format!("a lesson may be at most {} KiB", MOST_BYTES >> 10));
        }
        let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let terms = Parser::new(glossary);
        let look_up = |link: pulldown_cmark::BrokenLink| {
            let term = terms.reference_definitions().get(&link.reference)?;
            Some((term.dest.to_string().into(), term.title.as_ref()?.to_string().into()))
        };
        let extensions = pulldown_cmark::Options::ENABLE_TASKLISTS
            | pulldown_cmark::Options::ENABLE_TABLES
            | pulldown_cmark::Options::ENABLE_SMART_PUNCTUATION;
        let parser = Parser::new_with_broken_link_callback(&markdown, extensions, Some(look_up));
        let (mut events, mut reader) = (parser.into_offset_iter(), Reader::default());
        while let Some((event, range)) = events.next() {
            reader.take(event, &mut events.by_ref().map(|(event, _)| event)).map_err(
                |(below, why)| {
                    format!("line {}: {why}", markdown[..range.start].split('\n').count() + below)
                },
            )?;
        }
        reader.finish()
    }
}

#[derive(Default)]
struct Reader<'a> {
    lesson: Lesson,
    /// What comes before the first `##` is part of the first page.
    page: Page,
    has_page: bool,
    prose: Prose<'a>,
}

impl<'a> Reader<'a> {
    /// An error comes with how many lines below the event's start it is.
    fn take(
        &mut self,
        event: Event<'a>,
        rest: &mut impl Iterator<Item = Event<'a>>,
    ) -> Result<(), (usize, String)> {
        match event {
            Event::Start(Tag::Heading { level: level @ HeadingLevel::H1, .. }) => {
                self.lesson.title = text_until(TagEnd::Heading(level), rest);
            }
            Event::Start(Tag::Heading { level: level @ HeadingLevel::H2, .. }) => {
                if std::mem::replace(&mut self.has_page, true) {
                    self.turn_page();
                }
                self.page.title = text_until(TagEnd::Heading(level), rest);
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) if &*kind == "show" => {
                for (below, line) in (1..).zip(text_until(TagEnd::CodeBlock, rest).lines()) {
                    setting::apply(&mut self.page, line).map_err(|why| (below, why))?;
                }
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind)))
                if LANGUAGES.contains(&&*kind) =>
            {
                self.page.program = text_until(TagEnd::CodeBlock, rest);
            }
            event => self.prose.push(event),
        }
        Ok(())
    }

    /// The next page keeps the program, the options and the view.
    fn turn_page(&mut self) {
        let html = std::mem::take(&mut self.prose).into_html();
        self.lesson.pages.push(Page { html, ..self.page.clone() });
        (self.page.cue, self.page.is_exercise) = (None, false);
    }

    fn finish(mut self) -> Result<Lesson, String> {
        self.turn_page();
        if self.lesson.pages[0].program.trim().is_empty() {
            return Err("its first page has no program: add one in a block fenced as ```tac".into());
        }
        Ok(self.lesson)
    }
}

fn text_until<'a>(end: TagEnd, events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let inside = events.take_while(|event| *event != Event::End(end));
    let texts = inside.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => Some(text.into_string()),
        _ => None,
    });
    texts.collect()
}
