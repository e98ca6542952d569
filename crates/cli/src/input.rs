//! Reads a file, and reports its faults with the line that they are on.

use crate::progress;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use regscope_driver::Unit;
use regscope_formats::{Language, MOST_FILE_BYTES};
use regscope_ir::{Diagnostic, Span};
use regscope_trace::{Findings, Replay, Trace, TraceError};
use std::io::{self, Read, Write};
use std::path::Path;

/// A message for standard error. The process then exits with 1.
pub struct Failure(pub String);

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        // A reader such as `head` closes the pipe once it has seen enough.
        if error.kind() == io::ErrorKind::BrokenPipe {
            std::process::exit(0);
        }
        Self(format!("error: cannot write the output: {error}"))
    }
}

pub struct Input {
    name: String,
    pub text: String,
    language: Option<Language>,
    first_line: u32,
}

impl Input {
    pub fn open(path: &Path, language: Option<Language>) -> Result<Self, Failure> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
        let cannot_read =
            |why: &dyn std::fmt::Display| Failure(format!("error: cannot read {name}: {why}"));
        let file: Box<dyn Read> = match is_stdin {
            true => Box::new(io::stdin()),
            false => Box::new(std::fs::File::open(path).map_err(|error| cannot_read(&error))?),
        };
        let expected = path.metadata().map_or(0, |known| known.len().min(MOST_FILE_BYTES as u64));
        let mut bytes = Vec::with_capacity(expected as usize + 1);
        file.take(MOST_FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| cannot_read(&error))?;
        if bytes.len() > MOST_FILE_BYTES {
            return Err(cannot_read(&format!(
                "a file may be at most {} MiB",
                MOST_FILE_BYTES >> 20
            )));
        }
        let by_extension = || Language::from_extension(path.extension()?.to_str()?);
        let text = regscope_formats::decode(&bytes).into_owned();
        Ok(Self { name, text, language: language.or_else(by_extension), first_line: 1 })
    }

    pub fn is_trace(&self) -> bool {
        Trace::is_trace(&self.text)
    }

    pub fn unit(&self) -> Result<Unit, Failure> {
        if self.is_trace() {
            return Err(self
                .complain("this is a saved trace, not a program: give it to `check` or `trace`"));
        }
        let language = self.language.unwrap_or_else(|| Language::recognise(&self.text));
        let unit = progress::during("Reading", || Unit::read(&self.text, language))
            .map_err(|error| self.report(&error))?;
        for note in &unit.module.notes {
            writeln!(io::stderr(), "{}", self.excerpt(Level::NOTE, note))?;
        }
        Ok(unit)
    }

    pub fn replay(&self) -> Result<Replay, Failure> {
        self.checked(progress::during("Reading", || regscope_driver::open_trace(&self.text)))
    }

    /// Fails unless the trace is whole and its allocation passes the checker.
    pub fn checked(&self, replay: Result<Replay, TraceError>) -> Result<Replay, Failure> {
        let replay = replay.map_err(|error| self.complain(error))?;
        if replay.verdict().is_ok() {
            return Ok(replay);
        }
        let source = &replay.trace().source;
        let program = Self {
            name: format!("{} (its program)", self.name),
            text: source.text.clone(),
            language: None,
            first_line: source.first_line.unwrap_or(1),
        };
        Err(program.report_findings("the allocation is wrong", replay.findings()))
    }

    /// Shows the first on its line, and lists the rest.
    pub fn report_findings(&self, verdict: &str, findings: &Findings) -> Failure {
        let (first, others) = findings.all.split_first().expect("something is wrong");
        let line = first.line.and_then(|line| line.checked_sub(self.first_line));
        let line = line.and_then(|line| self.text.split('\n').nth(line as usize)).map(str::trim);
        let span = line.map_or(Span::default(), |line| {
            let start = (line.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
            Span { start, end: start + line.len() as u32 }
        });
        let Failure(mut text) =
            self.report(&Diagnostic::new(span, format!("{verdict}. {}", first.message)));
        text.extend(others.iter().map(|finding| format!("\nalso: {}", finding.message)));
        text.extend(findings.omission().map(|note| format!("\nnote: {note}")));
        Failure(text)
    }

    pub fn complain(&self, message: impl std::fmt::Display) -> Failure {
        Failure(format!("error: {}: {message}", self.name))
    }

    pub fn report(&self, diagnostic: &Diagnostic) -> Failure {
        if diagnostic.span == Span::default() {
            return self.complain(diagnostic);
        }
        Failure(self.excerpt(Level::ERROR, diagnostic))
    }

    fn excerpt(&self, level: Level, diagnostic: &Diagnostic) -> String {
        // A span may be a whole function, and its first line says enough.
        let range = diagnostic.span.range();
        let first_line = self.text[range.clone()].lines().next().unwrap_or_default();
        let marked = AnnotationKind::Primary.span(range.start..range.start + first_line.len());
        let snippet = Snippet::source(&self.text)
            .line_start(self.first_line as usize)
            .path(&self.name)
            .annotation(marked);
        Renderer::plain().render(&[level.primary_title(&diagnostic.message).element(snippet)])
    }
}
