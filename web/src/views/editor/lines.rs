//! Finds the lines of a text, and draws one with its colours and its error.

use std::ops::Range;

use leptos::prelude::*;
use regscope_core::Arrange;
use regscope_formats::{Language, Style, highlight};
use regscope_ir::Diagnostic;

/// Past this many bytes a line is left plain: it is minified JSON, and far out of view.
const COLOURED_BYTES: usize = 1000;

#[derive(PartialEq)]
pub struct LineIndex {
    starts: Vec<usize>,
    length: usize,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let later = text.match_indices('\n').map(|(end, _)| end + 1);
        LineIndex { starts: std::iter::once(0).chain(later).collect(), length: text.len() }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// The end of the text, for a line past the last.
    pub fn start(&self, line: usize) -> usize {
        self.starts.get(line).copied().unwrap_or(self.length)
    }

    pub fn line_of(&self, byte: usize) -> usize {
        self.starts.partition_point(|&start| start <= byte) - 1
    }

    pub fn view(
        &self,
        text: &str,
        line: usize,
        language: Language,
        problem: Option<&Diagnostic>,
    ) -> AnyView {
        let start = self.start(line);
        let text = without_line_end(&text[start..self.start(line + 1)]);
        let problem = problem.filter(|problem| self.line_of(problem.span.start as usize) == line);
        let fault = problem.map(|problem| {
            let within =
                |byte: u32| text.floor_char_boundary((byte as usize).saturating_sub(start));
            within(problem.span.start)..within(problem.span.end)
        });
        let class = if problem.is_some() { "source-line faulty" } else { "source-line" };
        view! {
            <div class=class>
                <span class="number">{(line + 1).to_string()}</span>
                <span class="text">{tokens(text, language, fault)}</span>
            </div>
        }
        .into_any()
    }
}

pub fn without_line_end(line: &str) -> &str {
    line.strip_suffix('\n').unwrap_or(line)
}

fn tokens(line: &str, language: Language, fault: Option<Range<usize>>) -> Vec<AnyView> {
    let gap = fault.as_ref().filter(|fault| fault.is_empty()).map(|fault| fault.start);
    let fault = fault.unwrap_or_default();
    let styles = highlight(&line[..line.floor_char_boundary(COLOURED_BYTES)], language);
    let mut cuts = vec![0, fault.start, fault.end, line.len()];
    cuts.extend(styles.iter().flat_map(|(span, _)| [span.start as usize, span.end as usize]));
    cuts.arrange();
    cuts.dedup();
    let token = |cut: &[usize]| {
        let style = styles.iter().find(|(span, _)| span.range().contains(&cut[0]));
        let colour = style.map_or("", |&(_, style)| class_of(style));
        let class = format!("{colour}{}", if fault.contains(&cut[0]) { " fault" } else { "" });
        view! { <span class=class>{line[cut[0]..cut[1]].to_owned()}</span> }.into_any()
    };
    let mut tokens: Vec<_> = cuts.windows(2).map(token).collect();
    if let Some(index) = cuts.iter().position(|&cut| Some(cut) == gap) {
        tokens.insert(index, view! { <span class="gap" /> }.into_any());
    }
    tokens
}

fn class_of(style: Style) -> &'static str {
    match style {
        Style::Keyword => "token-keyword",
        Style::Type => "token-type",
        Style::Label | Style::Symbol => "token-label",
        Style::Number | Style::String => "token-number",
        Style::Comment => "token-comment",
        Style::Variable | Style::Operator => "",
    }
}
