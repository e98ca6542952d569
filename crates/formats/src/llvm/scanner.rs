//! Tokens, made one at a time as the parser asks, because a module may be tens of megabytes.

use regscope_ir::Span;

use super::{Result, invalid};
use crate::Style;
use crate::lexer::{is_blank, is_line_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// `%name`, with its `%`.
    Local,
    /// `@name`, without its `@` or quotes.
    Global,
    /// `name:`, without its colon.
    Label,
    Number,
    /// Without its quotes.
    String,
    /// `!name`, or `#4` and `#dbg_value`.
    Metadata,
    Sign,
    Comment,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub span: Span,
    begins_line: bool,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text && matches!(self.kind, Kind::Word | Kind::Sign)
    }
}

#[derive(Clone)]
pub struct Scanner<'s> {
    source: &'s str,
    at: usize,
    /// The next token.
    pub token: Token<'s>,
    /// Where the one before it ends.
    pub end: u32,
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'$' | b'-')
}

impl<'s> Scanner<'s> {
    pub fn new(source: &'s str) -> Scanner<'s> {
        let mut scanner = Scanner::before(source);
        scanner.advance();
        scanner
    }

    fn before(source: &'s str) -> Scanner<'s> {
        let token = Token { kind: Kind::End, text: "", span: Span::default(), begins_line: true };
        Scanner { source, at: 0, token, end: 0 }
    }

    pub fn advance(&mut self) -> Token<'s> {
        let taken = self.token;
        self.end = taken.span.end;
        self.token = self.scan();
        while self.token.kind == Kind::Comment {
            self.token = self.scan();
        }
        taken
    }

    fn scan(&mut self) -> Token<'s> {
        let begins_line = self.skip_space();
        let start = self.at;
        let (kind, text) = match self.source.as_bytes()[start..] {
            [] => (Kind::End, ""),
            [b';', ..] | [b'`', b'`', b'`', ..] => (Kind::Comment, self.take_line()),
            [b'%', ..] => (Kind::Local, self.name(start + 1)),
            [b'@', ..] => (Kind::Global, self.global_name()),
            [b'!' | b'#', ..] => (Kind::Metadata, self.name(start + 1)),
            [b'"', ..] => match self.name(start) {
                quoted if self.eat_colon() => (Kind::Label, quoted),
                quoted => (Kind::String, quoted[1..].strip_suffix('"').unwrap_or(&quoted[1..])),
            },
            [first, ..] => self.word(first),
        };
        let span = if kind == Kind::End {
            Span::new(self.end as usize, self.end as usize)
        } else {
            Span::new(start, self.at)
        };
        Token { kind, text, span, begins_line: begins_line || kind == Kind::End }
    }

    /// Gives whether it passed the end of a line.
    fn skip_space(&mut self) -> bool {
        let mut passed = false;
        loop {
            match self.source.as_bytes().get(self.at) {
                Some(b' ') => self.at += 1,
                Some(b'!'..=b'~') | None => return passed,
                Some(_) => match self.source[self.at..].chars().next() {
                    Some(c) if is_blank(c) || is_line_end(c) => {
                        passed |= is_line_end(c);
                        self.at += c.len_utf8();
                    }
                    _ => return passed,
                },
            }
        }
    }

    fn take_to(&mut self, end: usize) -> &'s str {
        let start = std::mem::replace(&mut self.at, end);
        &self.source[start..end]
    }

    fn find(&self, from: usize, wanted: impl Fn(u8) -> bool) -> usize {
        let rest = &self.source.as_bytes()[from..];
        from + rest.iter().position(|byte| wanted(*byte)).unwrap_or(rest.len())
    }

    fn take_line(&mut self) -> &'s str {
        self.take_to(self.find(self.at, |byte| matches!(byte, b'\n' | b'\r')))
    }

    /// Up to the end of the name, quoted or not, that begins at `from`.
    fn name(&mut self, from: usize) -> &'s str {
        if self.source.as_bytes().get(from) == Some(&b'"') {
            let close = self.find(from + 1, |byte| matches!(byte, b'"' | b'\n'));
            return self.take_to(close + usize::from(self.source[close..].starts_with('"')));
        }
        let mut end = self.find(from, |byte| !in_name(byte));
        while let Some(letter) = self.source[end..]
            .chars()
            .next()
            .filter(|c| !c.is_ascii() && unicode_ident::is_xid_continue(*c))
        {
            end = self.find(end + letter.len_utf8(), |byte| !in_name(byte));
        }
        self.take_to(end)
    }

    fn global_name(&mut self) -> &'s str {
        self.at += 1;
        let start = self.at;
        let name = self.name(start);
        if name.starts_with('"') {
            return name.trim_matches('"');
        }
        self.at += demangled_tail(&self.source[self.at..]).unwrap_or(0);
        &self.source[start..self.at]
    }

    fn eat_colon(&mut self) -> bool {
        let found = self.source.as_bytes().get(self.at) == Some(&b':');
        self.at += usize::from(found);
        found
    }

    fn word(&mut self, first: u8) -> (Kind, &'s str) {
        let start = self.at;
        let word = self.name(start);
        if word.is_empty() {
            return (Kind::Sign, self.take_to(self.source.ceil_char_boundary(start + 1)));
        }
        if self.eat_colon() {
            return (Kind::Label, word);
        }
        if !first.is_ascii_digit() && first != b'-' {
            return (Kind::Word, word);
        }
        if self.source[self.at..].starts_with('+') {
            self.name(self.at + 1);
        }
        (Kind::Number, &self.source[start..self.at])
    }

    pub fn at_new_line(&self) -> bool {
        self.token.begins_line
    }

    pub fn peek_second(&self) -> Token<'s> {
        let mut ahead = self.clone();
        ahead.advance();
        ahead.token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.token.is(text);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'s>> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let token = self.expect_kind(Kind::Number, "a number")?;
        token.text.parse().or_else(|_| invalid(token.span, "this number is out of range here"))
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        match self.token.kind {
            Kind::End => {
                invalid(self.token.span, format!("expected {what} before the end of the text"))
            }
            _ => invalid(
                self.token.span,
                format!("expected {what}, found `{:.40}`", self.text(self.token.span)),
            ),
        }
    }

    pub fn since(&self, start: Span) -> Span {
        Span { end: self.end.max(start.end), ..start }
    }

    pub fn text(&self, span: Span) -> &'s str {
        &self.source[span.range()]
    }

    /// The line that the next token is on, without looking at its tokens.
    pub fn skip_line(&mut self) -> Result<()> {
        self.take_line();
        self.advance();
        Ok(())
    }

    /// The rest of the present line, unless a `}` there closes the function.
    pub fn skip_trailer(&mut self) {
        while !self.at_new_line() && !self.token.is("}") {
            self.skip_item();
        }
    }

    /// One token, or everything in the brackets that open here.
    pub fn skip_item(&mut self) {
        let mut depth = 0;
        loop {
            let token = self.advance();
            match token.text {
                "(" | "[" | "{" if token.kind == Kind::Sign => depth += 1,
                ")" | "]" | "}" if token.kind == Kind::Sign => depth -= 1,
                _ => {}
            }
            if depth <= 0 || token.kind == Kind::End {
                return;
            }
        }
    }

    /// From `define` to the end of the body.
    pub fn skip_function(&mut self) -> Result<()> {
        let mut is_named = false;
        while !(is_named && self.token.is("{")) {
            if self.token.kind == Kind::End {
                return self.expected("`{`");
            }
            is_named |= self.token.kind == Kind::Global;
            self.skip_item();
        }
        self.skip_item();
        Ok(())
    }
}

/// Compiler Explorer demangles C++ names without quoting them, as in `@Box::grow(int)(ptr %this)`.
/// Gives the length of what belongs to the name: all before the second bracket that opens.
fn demangled_tail(rest: &str) -> Option<usize> {
    const LONGEST: usize = 500;
    if rest.starts_with(',') || rest.starts_with(" =") {
        return None;
    }
    let mut depth = 0;
    for (index, byte) in rest.bytes().enumerate().take(LONGEST) {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => {
                let after = &rest[index + 1..];
                let tail = after.strip_prefix(" const").unwrap_or(after);
                return tail.starts_with('(').then_some(rest.len() - tail.len());
            }
            b')' => depth -= 1,
            b'\n' | b'\r' | b'%' | b'@' | b'"' => return None,
            _ => {}
        }
    }
    None
}

/// The styled parts of any text.
pub fn highlight(text: &str) -> Vec<(Span, Style)> {
    let mut scanner = Scanner::before(text);
    let mut after_label = false;
    let styled = std::iter::from_fn(|| {
        let token = scanner.scan();
        let style = match token.kind {
            Kind::End => return None,
            Kind::Local if after_label => Style::Label,
            Kind::Word if super::types::scalar(token.text).is_some() => Style::Type,
            Kind::Word => Style::Keyword,
            Kind::Local => Style::Variable,
            Kind::Global => Style::Symbol,
            Kind::Label => Style::Label,
            Kind::Number => Style::Number,
            Kind::String => Style::String,
            Kind::Sign => Style::Operator,
            Kind::Metadata | Kind::Comment => Style::Comment,
        };
        after_label = token.is("label");
        Some((token.span, style))
    });
    styled.collect()
}
