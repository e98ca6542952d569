//! Notes of what is live in and out, as lists or as sentences, and the `return` that may carry one.

use regscope_ir::text::RESERVED_WORDS;
use regscope_ir::{Span, Var};

use super::Parser;
use super::live_out::Note;
use crate::cursor::Cursor;
use crate::lexer::Kind;
use crate::tac::ASSIGNMENTS;
use crate::tac::ast::Statement;
use crate::{Result, fail};

pub(super) const VERBS: &[&str] = &["is", "are"];
const OPENING_WORDS: &[&str] = &["assume", "assuming", "that", "only"];
pub(super) const PUNCTUATION: &[&str] = &[",", "and", "[", "]", "(", ")", "{", "}"];
pub(super) const ADVICE: &str = "say what is live at the end with a line such as `live-out: a, b`";

impl Cursor<'_> {
    /// If the words `live in` or `live out` stand `distance` ahead, however they are joined: how many
    /// tokens they take, and whether it is `out`.
    pub(super) fn live_words(&self, distance: usize) -> Option<(usize, bool)> {
        let first = self.ahead(distance);
        if first.is_any(&["livein", "live_in", "liveout", "live_out"]) {
            return Some((1, first.text.ends_with(['t', 'T'])));
        }
        if first.is_any(&["in", "out"])
            && self.ahead(distance + 1).is("=")
            && self.ahead(distance + 2).is("{")
        {
            return Some((1, first.is("out")));
        }
        let length = 2
            + usize::from(self.ahead(distance + 1).is_any(&["-", "on", "at"]))
            + usize::from(self.ahead(distance + 1).is("at") && self.ahead(distance + 2).is("the"));
        let last = self.ahead(distance + length - 1);
        (first.is("live") && last.is_any(&["in", "out", "entry", "exit", "end"]))
            .then(|| (length, last.is_any(&["out", "exit", "end"])))
    }
}

impl<'s> Parser<'s> {
    /// `live-out: a, b`, `[a, b live out]`, or `a and b are live on exit`.
    pub(super) fn at_live_note(&self) -> bool {
        let listed = |n: &usize| self.ahead(*n).is_name() || self.ahead(*n).is(",");
        let mut later =
            (1..).take_while(listed).filter(|&distance| self.live_words(distance).is_some());
        if self.peek().is_any(&["[", "(", "{"]) {
            return later.next().is_some();
        }
        if let Some((length, _)) = self.live_words(0) {
            return length > 1 || !self.ahead(1).is_any(ASSIGNMENTS) || self.ahead(2).is("{");
        }
        listed(&0)
            && !self.peek().is_any(RESERVED_WORDS)
            && later.any(|distance| distance > 1 && self.ahead(distance - 1).is_any(VERBS))
    }

    /// The variables of a note, and whether they are live out.
    pub(super) fn live_note(&mut self) -> Result<(Vec<Var>, bool)> {
        let (mut variables, mut is_out, mut follows_name) = (Vec::new(), None, false);
        let (start, mut is_run_on, mut is_closed) = (self.peek().span, false, false);
        while !self.at_line_end() && !self.peek().is(";") {
            let has_verb =
                follows_name && self.peek().is_any(VERBS) && self.live_words(1).is_some();
            self.at += usize::from(has_verb);
            let was_name = std::mem::take(&mut follows_name);
            if let Some((length, out)) = self.live_words(0).filter(|_| is_out.is_none()) {
                if has_verb && is_run_on {
                    return fail(
                        self.since(start),
                        format!("this sentence has words that may not be variables: {ADVICE}"),
                    );
                }
                self.at += length;
                if self.ahead(1).is_name() || self.ahead(1).is(":") {
                    self.eat_any(VERBS);
                }
                self.eat_any(&[":", "="]);
                (is_out, is_closed) = (Some(out), !variables.is_empty());
            } else if self.peek().is("}") && !self.line_opened_brace() {
                break;
            } else if self.eat_filler(variables.is_empty() && is_out.is_none()) {
            } else if is_closed {
                return fail(self.peek().span, format!("this note should end here: {ADVICE}"));
            } else if self.peek().is_any(&["none", "nothing", "empty"])
                && !self.is_variable(self.peek().text)
            {
                self.advance();
                follows_name = true;
            } else if self.peek().is_any(&["all", "everything"])
                && self.survey.mentions(self.peek().text) == 1
            {
                return fail(self.peek().span, format!("name each variable: {ADVICE}"));
            } else {
                variables.push(self.declared_variable()?);
                (follows_name, is_run_on) = (true, is_run_on || was_name);
            }
        }
        Ok((variables, is_out == Some(true)))
    }

    /// Passes punctuation, or a word that only opens a sentence.
    fn eat_filler(&mut self, may_open: bool) -> bool {
        let is_next_named = self.ahead(1).is_name()
            && self.live_words(1).is_none()
            && !self.ahead(1).is_any(&["is", "are", "and"]);
        may_open && is_next_named && self.eat_any(OPENING_WORDS)
            || self.eat_any(PUNCTUATION)
            || self.eat_if(|token| token.kind == Kind::Unknown && token.text == ".").is_some()
    }

    /// Whether the nearest brace before this place, on its line, opens a set.
    fn line_opened_brace(&self) -> bool {
        let before = self.tokens[..self.at]
            .iter()
            .rev()
            .take_while(|token| token.is_name() || token.is_any(&[",", "-", ":", "{"]));
        before.into_iter().any(|token| token.is("{") && Some(token.span) != self.open_brace)
    }

    pub(super) fn live_statement(&mut self, start: Span) -> Result<()> {
        let (variables, is_out) = self.live_note()?;
        if !is_out && self.routine.fragment {
            self.routine.params.extend(&variables);
        } else if !is_out && variables.iter().any(|var| var.index() >= self.routine.params.len()) {
            return fail(
                self.since(start),
                "only parameters can be live into a function that has a header",
            );
        }
        let (position, span) = (self.routine.body.len(), self.since(start));
        let names_assigned =
            variables.iter().any(|it| self.routine.variables[it.index()].assigned_at.is_some());
        self.notes.push(Note { variables, is_out, names_assigned, position, span });
        Ok(())
    }

    /// `return`, `return x`, `return x, y` (where `y` is live out), and any of them with a note.
    pub(super) fn return_statement(&mut self) -> Result<Statement<'s>> {
        let (mut value, mut live_out) = (None, Vec::new());
        if !self.at_statement_end() && !self.at_live_note() && !self.peek().is("else") {
            value = Some(self.expression()?);
            while self.eat(",") {
                live_out.push(self.variable()?);
            }
        }
        if self.at_live_note() {
            let start = self.peek().span;
            let (variables, true) = self.live_note()? else {
                return fail(self.since(start), "a note on a `return` must say what is live out");
            };
            live_out.extend(variables);
        }
        self.routine.says_live_out |= !live_out.is_empty();
        Ok(Statement::Return { value, live_out })
    }
}
