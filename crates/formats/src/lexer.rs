//! Tokens for three-address text, ILOC and Bril. Lexing never fails: a character with no meaning
//! becomes an `Unknown` token, which the parser reports.

use regscope_ir::Span;
use regscope_ir::text::RESERVED_WORDS;

use crate::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A name in backticks, which is never a keyword.
    Quoted,
    /// `@name`
    Symbol,
    /// `.name`
    Dotted,
    Number,
    Char,
    String,
    Sign,
    Comment,
    LineEnd,
    Unknown,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    /// Without quotes or a sigil; a typographic sign has its ASCII spelling.
    pub text: &'s str,
    pub span: Span,
}

impl Token<'_> {
    /// Whether it is this sign, or this word in either case.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Name | Kind::Sign) && self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn ends_line(&self) -> bool {
        matches!(self.kind, Kind::LineEnd | Kind::End)
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Quoted)
    }
}

/// Comes along when code is copied from Markdown, and is taken as a comment.
pub const FENCE: &str = "```";

/// These come along from a slide's list. The last is how PowerPoint copies its own.
const BULLETS: [char; 8] = ['•', '◦', '▪', '■', '●', '‣', '▶', '\u{f0b7}'];

/// Longer signs come before their prefixes.
#[rustfmt::skip]
const SIGNS: &[&str] = &[
    ">>>=", ">>>", "<<=", ">>=", "...", ":=", "<-", "->", "=>", "==", "!=", "<>", "<=", ">=", "<<", ">>",
    "&&", "||", "**", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "=", "<", ">", "+", "-", "*", "/", "%",
    "&", "|", "^", "~", "!", "?", ":", ";", ",", "(", ")", "[", "]", "{", "}", "$",
];

/// The ASCII spelling of a character that slides and PDFs use.
fn plain_spelling(c: char) -> Option<&'static str> {
    Some(match c {
        '←' | '⟵' | '⇐' | '≔' => ":=",
        '→' | '⟶' => "->",
        '⇒' | '⟹' => "=>",
        '−' | '–' | '—' | '‐' | '‑' | '‒' => "-",
        '×' | '∗' | '·' | '⋅' | '∙' => "*",
        '÷' | '∕' | '⁄' => "/",
        '≤' | '⩽' | '≦' => "<=",
        '≥' | '⩾' | '≧' => ">=",
        '≠' => "!=",
        '≪' => "<<",
        '≫' => ">>",
        '¬' => "!",
        '∧' => "&&",
        '∨' => "||",
        '⊕' => "^",
        '…' | '⋯' => "...",
        _ => return None,
    })
}

pub fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// White space within a line, with the invisible characters that copying leaves behind.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() && !is_line_end(c)
        || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{1a}')
}

pub struct Lexer<'s> {
    source: &'s str,
    language: Language,
    at: usize,
    /// Whether an operator may come next, which makes `%` one and not the start of a name.
    after_operand: bool,
    first_on_line: bool,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s str, language: Language) -> Lexer<'s> {
        Lexer { source, language, at: 0, after_operand: false, first_on_line: true }
    }

    fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    fn take(&mut self, bytes: usize) -> &'s str {
        self.at += bytes;
        &self.source[self.at - bytes..self.at]
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'s str {
        self.take(self.rest().find(|c| !wanted(c)).unwrap_or(self.rest().len()))
    }

    fn scan(&mut self, first: char) -> (Kind, &'s str) {
        let (rest, is_bril) = (self.rest(), self.language == Language::Bril);
        let second = rest[first.len_utf8()..].chars().next().unwrap_or(' ');
        match first {
            _ if is_line_end(first) => (Kind::LineEnd, self.take(first.len_utf8())),
            '#' | '/' if first == '#' || second == '/' => {
                (Kind::Comment, self.take_while(|c| !is_line_end(c)))
            }
            '-' | ';' if self.language == Language::Tac && self.at_other_comment() => {
                (Kind::Comment, self.take_while(|c| !is_line_end(c)))
            }
            '/' if second == '*' => match rest[2..].find("*/") {
                Some(length) => (Kind::Comment, self.take(length + 4)),
                None => (Kind::Unknown, &self.take(rest.len())[..2]),
            },
            '`' if rest.starts_with(FENCE) => (Kind::Comment, self.take_while(|c| !is_line_end(c))),
            '0'..='9' => (Kind::Number, self.number()),
            '.' if second.is_ascii_digit() => (Kind::Number, self.number()),
            '@' if second == '`' => {
                self.take(1);
                self.delimited(Kind::Symbol, '`')
            }
            '@' | '.' if continues_name(second) || is_bril && second == '%' => {
                self.take(1);
                (if first == '@' { Kind::Symbol } else { Kind::Dotted }, self.name())
            }
            '%' if is_bril || continues_name(second) && self.may_be_register() => {
                (Kind::Name, self.name())
            }
            '`' => self.delimited(Kind::Quoted, '`'),
            '"' => self.delimited(Kind::String, '"'),
            '\'' if rest.starts_with("'''") => (Kind::Char, &self.take(3)[1..2]),
            '\'' if rest.starts_with(r"'\'") && !rest.starts_with(r"'\''") => {
                (Kind::Char, &self.take(3)[1..2])
            }
            '\'' => self.delimited(Kind::Char, '\''),
            _ if unicode_ident::is_xid_start(first) || first == '_' => (Kind::Name, self.name()),
            _ => self.sign(first),
        }
    }

    /// Assembly's `;` at the start of a line, or Ada's `--` standing apart before a word.
    fn at_other_comment(&self) -> bool {
        let Some(after) = self.rest().strip_prefix("--") else {
            return self.first_on_line && self.rest().starts_with(';');
        };
        if self.first_on_line {
            return !after.starts_with(continues_name);
        }
        self.source[..self.at].ends_with(is_blank)
            && after.starts_with(is_blank)
            && after.trim_start_matches(is_blank).starts_with(continues_name)
    }

    /// `a %b` is a remainder, but `movq %rax, b` and `live-out: %eax %edx` name registers.
    fn may_be_register(&self) -> bool {
        let word = || self.rest()[1..].split(|c| !continues_name(c)).next().unwrap_or_default();
        !self.after_operand || crate::tac::x86_register(word()).is_some()
    }

    fn name(&mut self) -> &'s str {
        let (start, is_bril) = (self.at, self.language == Language::Bril);
        self.at += usize::from(self.rest().starts_with('%'));
        loop {
            self.take_while(|c| continues_name(c) || is_bril && matches!(c, '.' | '%'));
            match self.rest().strip_prefix('.') {
                Some(after) if after.starts_with(continues_name) => self.at += 1,
                _ => return &self.source[start..self.at],
            }
        }
    }

    /// Takes the letters that follow too, so that `2x` is one bad number and not two tokens.
    fn number(&mut self) -> &'s str {
        let (start, in_word) = (self.at, |c: char| c.is_ascii_alphanumeric() || c == '_');
        let is_decimal = self.take_while(in_word).bytes().all(|byte| byte.is_ascii_digit());
        if is_decimal && self.rest().starts_with('.') {
            self.take(1);
            self.take_while(|c| c.is_ascii_digit());
            if matches!(self.rest().as_bytes(), [b'e' | b'E', b'+' | b'-' | b'0'..=b'9', ..]) {
                self.take_while(in_word);
            }
        }
        let so_far = &self.source[start..self.at];
        let has_exponent = so_far.ends_with(['e', 'E']) && !so_far.contains(['x', 'X']);
        if has_exponent && matches!(self.rest().as_bytes(), [b'+' | b'-', b'0'..=b'9', ..]) {
            self.take(1);
            self.take_while(in_word);
        }
        &self.source[start..self.at]
    }

    fn delimited(&mut self, kind: Kind, quote: char) -> (Kind, &'s str) {
        let start = self.at;
        self.take(1);
        loop {
            self.take_while(|c| c != quote && !is_line_end(c) && (c != '\\' || quote == '`'));
            let mut next = self.rest().chars();
            match (next.next(), next.next()) {
                (Some('\\'), Some(escaped)) => self.at += 1 + escaped.len_utf8(),
                (Some(c), _) if c == quote => {
                    self.take(1);
                    return (kind, &self.source[start + 1..self.at - 1]);
                }
                _ => return (Kind::Unknown, &self.source[start..=start]),
            }
        }
    }

    fn sign(&mut self, first: char) -> (Kind, &'s str) {
        let rest = self.rest();
        // Bril has no sign longer than a character, and nests `ptr<ptr<int>>`.
        let fits = |sign: &&&str| {
            rest.starts_with(**sign) && (sign.len() == 1 || self.language != Language::Bril)
        };
        if let Some(sign) = SIGNS.iter().filter(|sign| sign.starts_with(first)).find(fits) {
            self.take(sign.len());
            let next = self.rest().chars().next().unwrap_or(' ');
            if *sign == "<" && plain_spelling(next) == Some("-") {
                self.take(next.len_utf8());
                return (Kind::Sign, "<-");
            }
            return (Kind::Sign, sign);
        }
        let typed = self.take(first.len_utf8());
        let Some(plain) = plain_spelling(first) else { return (Kind::Unknown, typed) };
        let joined = |sign: &&&str| {
            sign.strip_prefix(plain).is_some_and(|tail| {
                tail.len() == 1 && matches!(tail, "=" | ">") && self.rest().starts_with(tail)
            })
        };
        match SIGNS.iter().find(joined) {
            Some(sign) => {
                self.take(1);
                (Kind::Sign, sign)
            }
            None => (Kind::Sign, plain),
        }
    }
}

fn continues_name(c: char) -> bool {
    unicode_ident::is_xid_continue(c) && c != '·' || matches!(c, '\'' | '’' | '′' | '₀'..='₉')
}

impl<'s> Iterator for Lexer<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        let is_line_start = self.first_on_line;
        self.take_while(|c| is_blank(c) || is_line_start && BULLETS.contains(&c));
        let start = self.at;
        let (kind, text) = self.scan(self.rest().chars().next()?);
        let token = Token { kind, text, span: Span::new(start, self.at) };
        self.after_operand = self.rest().trim_start_matches(is_blank).starts_with('%')
            && match kind {
                Kind::Name => !self.first_on_line && !token.is_any(RESERVED_WORDS),
                Kind::Number | Kind::Quoted | Kind::Char => !self.first_on_line,
                _ => token.is_any(&[")", "]"]),
            };
        self.first_on_line = kind == Kind::LineEnd;
        Some(token)
    }
}
