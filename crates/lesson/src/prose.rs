//! Writes a page's text as HTML, with its terms and questions. Only markup made here gets through:
//! the lesson's own becomes text, and nothing is fetched from elsewhere.

use pulldown_cmark::{CowStr, Event, Tag, TagEnd};

#[derive(Default)]
pub(crate) struct Prose<'a> {
    events: Vec<Event<'a>>,
    /// What each open link must end with.
    link_ends: Vec<Vec<Event<'a>>>,
    open_items: usize,
    reply: Option<Reply>,
    lists: usize,
}

/// One reply to a question: a task-list item, whose lines after the first are its reason.
struct Reply {
    is_right: bool,
    is_in_reason: bool,
}

impl<'a> Prose<'a> {
    pub fn push(&mut self, event: Event<'a>) {
        match event {
            Event::Html(markup) | Event::InlineHtml(markup) => {
                self.events.push(Event::Text(markup))
            }
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => {}
            Event::Start(Tag::Link { dest_url, title, .. }) => self.start_link(dest_url, title),
            Event::End(TagEnd::Link) => {
                self.events.extend(self.link_ends.pop().unwrap_or_default())
            }
            Event::TaskListMarker(is_right) => {
                self.end_reply();
                let class = if is_right { "right" } else { "wrong" };
                self.markup(format!(
                    r#"<details class="{class}" name="question-{}"><summary>"#,
                    self.lists
                ));
                self.reply = Some(Reply { is_right, is_in_reason: false });
            }
            // A paragraph in an item would open before its reply does, and close inside it.
            Event::Start(Tag::Paragraph) if self.open_items > 0 => {}
            Event::End(TagEnd::Paragraph) if self.open_items > 0 => self.push(Event::SoftBreak),
            Event::SoftBreak | Event::HardBreak if self.reply.is_some() => self.start_reason(),
            event => {
                self.note(&event);
                self.events.push(event);
            }
        }
    }

    pub fn into_html(self) -> String {
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, self.events.into_iter());
        html
    }

    fn note(&mut self, event: &Event) {
        match event {
            Event::Start(Tag::List(_)) => self.lists += 1,
            Event::Start(Tag::Item) => self.open_items += 1,
            Event::End(TagEnd::Item) => {
                self.open_items = self.open_items.saturating_sub(1);
                self.end_reply();
            }
            _ => {}
        }
    }

    fn markup(&mut self, html: impl Into<CowStr<'a>>) {
        self.events.push(Event::InlineHtml(html.into()));
    }

    /// A link to `#` is a term, and its title is the definition.
    fn start_link(&mut self, address: CowStr<'a>, title: CowStr<'a>) {
        let end = if &*address == "#" {
            self.markup(r#"<span class="term" tabindex="0">"#);
            let [open, close] = [r#"<span role="tooltip">"#, "</span></span>"]
                .map(|html| Event::InlineHtml(html.into()));
            vec![open, Event::Text(title), close]
        } else if address.starts_with("https://") || address.starts_with("http://") {
            let link_type = pulldown_cmark::LinkType::Inline;
            self.events.push(Event::Start(Tag::Link {
                link_type,
                dest_url: address,
                title,
                id: "".into(),
            }));
            vec![Event::End(TagEnd::Link)]
        } else {
            Vec::new()
        };
        self.link_ends.push(end);
    }

    fn start_reason(&mut self) {
        let Some(reply) = &mut self.reply else { return };
        let html = match (std::mem::replace(&mut reply.is_in_reason, true), reply.is_right) {
            (true, _) => " ",
            (false, true) => "</summary><div><strong>✓ Right.</strong> ",
            (false, false) => "</summary><div><strong>✗ Not quite.</strong> ",
        };
        self.markup(html);
    }

    fn end_reply(&mut self) {
        self.start_reason();
        if self.reply.take().is_some() {
            self.markup("</div></details>");
        }
    }
}
