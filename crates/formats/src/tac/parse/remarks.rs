//! Refuses a comment that may be meant as code, and code that may be meant as a comment.

use super::expression::is_infix;
use super::survey::ends_operand;
use super::{Parser, both_readings};
use crate::lexer::{Kind, Lexer, Token};
use crate::tac::{ASSIGNMENTS, BEFORE_LABEL};
use crate::{Language, Result};

const TESTS: &[&str] = &["if", "elif", "while"];

/// What is said of a copy, and is unlikely to be the name of a divisor.
#[rustfmt::skip]
const REMARKS_ON_COPIES: &[&str] = &[
    "copy", "move", "mov", "alias", "rename", "coalesce", "coalesced", "save", "restore", "backup", "swap",
    "spill", "reload", "load", "store", "init", "result", "argument", "parameter", "dead", "live",
    "unused", "temp", "temporary", "note", "comment",
];

#[derive(PartialEq)]
enum Reading {
    /// Nobody could mean it as code, so its sign opens a comment throughout the text.
    Prose,
    Comment,
    Either,
}

impl<'s> Parser<'s> {
    pub(super) fn check_comments(&self) -> Result<()> {
        for (sign, meaning, spelling) in [
            ("//", "divide", "`/` to divide (integers round towards zero)"),
            ("--", "subtract a negated value", "`- -` to subtract"),
        ] {
            let comments = self.comments.iter().filter(|it| it.0.text.starts_with(sign));
            let readings: Vec<_> =
                comments.map(|&(it, next)| (it, self.reading(it, next))).collect();
            if readings.iter().all(|it| it.1 != Reading::Prose)
                && let Some((comment, _)) = readings.iter().find(|it| it.1 == Reading::Either)
            {
                let remedy = format!("write {spelling}, or `#` for a comment");
                return both_readings(comment.span, meaning, "begin a comment", &remedy);
            }
        }
        let is_immediate = |(comment, next): &&(Token, usize)| {
            matches!(comment.text.as_bytes(), [b'#', b'0'..=b'9', ..])
                && self.tokens[next.saturating_sub(1)].is_any(&["return", "ret", "print"])
        };
        self.comments.iter().find(is_immediate).map_or(Ok(()), |(comment, _)| {
            let remedy = "leave out the `#`, or put a space after it";
            both_readings(comment.span, "be a number", "begin a comment", remedy)
        })
    }

    /// Of a `//` or `--` comment that stands before the token `next`.
    fn reading(&self, comment: Token<'s>, next: usize) -> Reading {
        let (line, text) = (self.line_before(next), &comment.text[2..]);
        let has = |words| line.iter().any(|token| token.is_any(words));
        let assigns = line.iter().any(assigns_or_compares);
        let is_in_formula = line.last().is_some_and(ends_operand)
            && (assigns || has(TESTS) || has(&["return", "print", "("]))
            && !has(BEFORE_LABEL);
        let words = Lexer::new(text, Language::Tac).take_while(|token| {
            let ends_test = has(TESTS) && token.is_any(&[":", "{", "goto", "then"]);
            token.kind != Kind::Comment && !token.is(";") && !ends_test
        });
        let words: Vec<Token> = if is_in_formula { words.collect() } else { Vec::new() };
        if !is_formula(&words, !assigns || has(&["("])) {
            return Reading::Prose;
        }
        let is_set_apart = self.space_before(comment.span) > words[0].span.start.max(1) as usize;
        let is_copy = comment.text.starts_with('/')
            && match line.iter().rposition(|token| token.is_any(ASSIGNMENTS)) {
                Some(sign) if sign + 2 == line.len() => line[sign + 1].is_name(),
                sign => sign.is_some_and(|sign| line[sign + 1].is("(")),
            };
        let may_be_variable = |(index, word): (usize, &Token)| {
            let after = words.get(index + 1);
            let is_hyphenated =
                after.is_some_and(|it| it.is("-") && it.span.start == word.span.end);
            !word.is_name()
                || is_infix(word)
                || after.is_some_and(|it| it.is("("))
                || self.survey.mentions(word.text) > 0
                || word.text.len() == 1
                || is_copy && !is_hyphenated && !word.is_any(REMARKS_ON_COPIES)
        };
        let may_be_code = !is_set_apart && words.iter().enumerate().all(may_be_variable);
        if may_be_code { Reading::Either } else { Reading::Comment }
    }

    /// At an operator or an opening bracket that follows an operand: `% note`, `— note`, `(note)`.
    pub(super) fn check_for_remark(&self) -> Result<()> {
        let (sign, word) = (self.peek(), self.ahead(1));
        let is_last_word = || {
            word.text.len() > 2 && self.survey.mentions(word.text) == 1 && self.ahead(2).ends_line()
        };
        let is_set_apart = || self.space_before(sign.span) > self.space_before(word.span).max(1);
        let follows_operation = || {
            self.previous().kind == Kind::Number
                && is_infix(&self.tokens[self.at.saturating_sub(2)])
        };
        let may_be_remark = match self.text(sign.span) {
            "(" | "[" => is_set_apart(),
            "%" => is_last_word() && (is_set_apart() || follows_operation()),
            "—" => is_last_word(),
            _ => false,
        };
        if !may_be_remark {
            return Ok(());
        }
        let code = match sign.text {
            "%" => "write `mod` for a remainder",
            "-" => "write `-` to subtract",
            _ => "take out the spaces before it",
        };
        let remedy = format!("{code}, or put `#` before a comment");
        both_readings(sign.span, "be part of the statement", "begin a comment", &remedy)
    }

    /// After an instruction such as `addq w, z`, where `; z = z + w` says what it does.
    pub(super) fn check_for_assembly_comment(&self) -> Result<()> {
        if !(self.peek().is(";") && self.ahead(1).is_name() && assigns_or_compares(&self.ahead(2)))
        {
            return Ok(());
        }
        let remedy = "give a statement its own line, or write `#` for a comment";
        both_readings(self.peek().span, "begin another statement", "a comment", remedy)
    }

    /// A list pasted from Markdown, in which `* a = 1` is no store.
    pub(super) fn check_for_bullets(&self) -> Result<()> {
        let lines = self.tokens.split(Token::ends_line).filter(|line| !line.is_empty());
        let is_bulleted = |line: &&[Token]| matches!(line, [star, next, ..] if star.is("*") && self.space_before(next.span) > 0);
        let bulleted: Vec<_> = lines.clone().filter(is_bulleted).collect();
        if bulleted.len() < 2 || 2 * bulleted.len() <= lines.count() {
            return Ok(());
        }
        let remedy = "write `*p = x` with no space, or take the bullets out";
        both_readings(bulleted[0][0].span, "store through a pointer", "be a list's bullet", remedy)
    }
}

fn assigns_or_compares(token: &Token) -> bool {
    token.is_any(ASSIGNMENTS) || token.kind == Kind::Sign && token.text.ends_with('=')
}

/// Whether operands and operators alternate, as they would after a division sign.
fn is_formula(words: &[Token], may_list: bool) -> bool {
    let (mut wants_operand, mut depth) = (true, 0);
    for word in words {
        let is_number = word.kind == Kind::Number && !word.text.ends_with(char::is_alphabetic);
        depth += i32::from(word.is("(")) - i32::from(word.is(")"));
        wants_operand = match wants_operand {
            true if word.is_name() || is_number => false,
            true if word.is_any(&["(", "-"]) => true,
            _ if word.is_any(&[")", "]"]) => false,
            false if is_infix(word) || word.is_any(&["(", "[", "**"]) => true,
            false if word.is(",") && (may_list || depth > 0) => true,
            _ => return false,
        };
    }
    !wants_operand
}
