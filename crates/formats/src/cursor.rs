//! A parser's place in the tokens, with the literals and messages that the parsers share.

use regscope_ir::Span;

use crate::lexer::{Kind, Lexer, Token, is_blank};
use crate::{Language, Result, fail};

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn negated(self) -> Number {
        match self {
            Number::Integer(n) => Number::Integer(-n),
            Number::Float(x) => Number::Float(-x),
        }
    }
}

pub struct Cursor<'s> {
    pub source: &'s str,
    /// Without comments, and ending in one `End`.
    pub tokens: Vec<Token<'s>>,
    /// Each with the index of the token that follows it.
    pub comments: Vec<(Token<'s>, usize)>,
    pub at: usize,
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s str, language: Language) -> Cursor<'s> {
        let (mut tokens, mut comments) = (Vec::new(), Vec::new());
        for token in Lexer::new(source, language) {
            match token.kind {
                Kind::Comment => comments.push((token, tokens.len())),
                Kind::LineEnd if language == Language::Bril => {}
                _ => tokens.push(token),
            }
        }
        let end = source.trim_end().len();
        tokens.push(Token { kind: Kind::End, text: "", span: Span::new(end, end) });
        Cursor { source, tokens, comments, at: 0 }
    }

    pub fn ahead(&self, distance: usize) -> Token<'s> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token<'s> {
        self.ahead(0)
    }

    pub fn previous(&self) -> Token<'s> {
        self.tokens[self.at.saturating_sub(1)]
    }

    pub fn advance(&mut self) -> Token<'s> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    pub fn eat_if(&mut self, wanted: impl Fn(&Token) -> bool) -> Option<Token<'s>> {
        wanted(&self.peek()).then(|| self.advance())
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.eat_any(&[text])
    }

    pub fn eat_any(&mut self, texts: &[&str]) -> bool {
        self.eat_if(|token| token.is_any(texts)).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'s>> {
        self.eat_if(|token| token.kind == kind).map_or_else(|| self.expected(what), Ok)
    }

    pub fn at_line_end(&self) -> bool {
        self.peek().ends_line()
    }

    pub fn at_line_start(&self) -> bool {
        self.at == 0 || self.previous().kind == Kind::LineEnd
    }

    /// The tokens from the start of the line up to `end`.
    pub fn line_before(&self, end: usize) -> &[Token<'s>] {
        self.tokens[..end].rsplit(Token::ends_line).next().unwrap_or_default()
    }

    /// The columns of white space before a place in the text. A tab counts as several.
    pub fn space_before(&self, span: Span) -> usize {
        let space = self.source[..span.start as usize].chars().rev().take_while(|c| is_blank(*c));
        space.map(|c| if c == '\t' { 4 } else { 1 }).sum()
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    pub fn text(&self, span: Span) -> &'s str {
        &self.source[span.range()]
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            self.separator(close)?;
        }
        Ok(items)
    }

    /// What follows an item of a list: a comma, after which the line may break, or else `close`.
    pub fn separator(&mut self, close: &str) -> Result<()> {
        if self.eat(",") {
            while self.eat_if(|token| token.kind == Kind::LineEnd).is_some() {}
        } else if !self.peek().is(close) {
            return self.expected(&format!("`,` or `{close}`"));
        }
        Ok(())
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let token = self.peek();
        let end_of_code = Span { start: self.previous().span.end, ..self.previous().span };
        match (token.kind, token.text) {
            (Kind::LineEnd, _) => {
                fail(end_of_code, format!("expected {what} before the end of the line"))
            }
            (Kind::End, _) => {
                fail(token.span, format!("expected {what} before the end of the text"))
            }
            (Kind::Unknown, "\u{fffd}" | "\0") => {
                fail(token.span, "this is not UTF-8 text; save the file as UTF-8")
            }
            (Kind::Unknown, "/*" | "\"" | "'" | "`") => {
                fail(token.span, format!("this {} is never closed", token.text))
            }
            (Kind::Unknown, text) => fail(
                token.span,
                format!("the character `{}` has no meaning here", text.escape_debug()),
            ),
            _ => fail(token.span, format!("expected {what}, found `{}`", self.text(token.span))),
        }
    }

    /// With an optional sign.
    pub fn number(&mut self) -> Result<Number> {
        let negative =
            self.eat_if(|token| token.is_any(&["-", "+"])).is_some_and(|sign| sign.is("-"));
        let token = self.expect_kind(Kind::Number, "a number")?;
        let number = parse_number(&token)?;
        Ok(if negative { number.negated() } else { number })
    }

    /// A whole number that fits `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = self.peek().span;
        let Number::Integer(number) = self.number()? else {
            return fail(self.since(start), "expected a whole number");
        };
        T::try_from(number)
            .or_else(|_| fail(self.since(start), format!("{number} is out of range here")))
    }

    pub fn character(&mut self) -> Result<char> {
        let token = self.expect_kind(Kind::Char, "a character")?;
        parse_character(token.text)
            .map_or_else(|| fail(token.span, "expected one character between the quotes"), Ok)
    }
}

fn parse_number(token: &Token) -> Result<Number> {
    let text = token.text.replace('_', "").to_ascii_lowercase();
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (text.as_str(), 10),
    };
    match (i128::from_str_radix(digits, radix), text.parse()) {
        (Ok(integer), _) => Ok(Number::Integer(integer)),
        (_, Ok(float)) if text.contains(['.', 'e']) => Ok(Number::Float(float)),
        (_, Ok(_)) => fail(token.span, "this number is too large"),
        _ => fail(
            token.span,
            format!("`{}` is not a number, and a name cannot begin with a digit", token.text),
        ),
    }
}

/// One character, or an escape such as `\n`.
pub fn parse_character(text: &str) -> Option<char> {
    const ESCAPES: &str = "0\0a\x07b\x08t\tn\nv\x0bf\x0cr\r\\\\''";
    match text.as_bytes() {
        [b'\\', letter] => {
            ESCAPES.as_bytes().chunks(2).find(|pair| pair[0] == *letter).map(|pair| pair[1].into())
        }
        _ => text.parse().ok(),
    }
}
