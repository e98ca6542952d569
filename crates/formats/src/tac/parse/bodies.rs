//! Where the body of a structured `if` or `while` ends: by braces, by indentation, or with its line.

use regscope_ir::Span;

use super::survey::ends_statement;
use super::{Parser, both_readings};
use crate::lexer::{Kind, Token, is_line_end};
use crate::tac::ast::Statement;
use crate::{Result, fail};

pub(super) struct Body {
    extent: Extent,
    takes_else: bool,
    /// The column of its `if`, `else` or `while`.
    head: usize,
    /// The index in the routine's body of its first statement.
    first: usize,
}

#[derive(Clone, Copy)]
enum Extent {
    Braced(Span),
    /// No line has been seen yet. The first must begin to the right of the head.
    Awaited,
    /// The rest of the head's own line.
    Inline,
    /// The lines that begin at or after the column of the first. Line numbers may widen meanwhile.
    From(usize),
    /// An `else if`, which ends with the `if` inside it. It has the column of the body around it.
    Chained(usize),
}

impl Body {
    pub(super) fn brace(&self) -> Option<Span> {
        if let Extent::Braced(span) = self.extent { Some(span) } else { None }
    }
}

impl<'s> Parser<'s> {
    /// What follows the head of a structured statement that began at `column`.
    pub(super) fn body(&mut self, column: usize, takes_else: bool) -> Result<()> {
        let first = self.routine.body.len();
        let body = |extent| Body { extent, takes_else, head: column, first };
        let has_colon = self.eat(":");
        self.at += usize::from(!has_colon && self.at_line_end() && self.ahead(1).is("{"));
        if self.eat("{") {
            self.bodies.push(body(Extent::Braced(self.previous().span)));
        } else if self.at_line_end()
            && (has_colon || self.previous().is_any(&[")", "else", "then", "do"]))
        {
            self.bodies.push(body(Extent::Awaited));
        } else if self.at_line_end() {
            return self.expected("`goto`");
        } else if self.peek().is_any(&["if", "while"]) && self.ahead(1).is("(") {
            return fail(self.peek().span, "put this in braces, or indent it on a line of its own");
        } else {
            self.inline_body(has_colon)?;
            let has_else = takes_else && self.eat("else");
            if has_else {
                self.push(Statement::Else, self.previous().span);
                self.simple_statement()?;
            }
            self.bodies.push(Body { takes_else: takes_else && !has_else, ..body(Extent::Inline) });
            return self.end_statement();
        }
        Ok(())
    }

    /// After a colon it is all of the line, as in Python; after a bracket one statement, as in C.
    fn inline_body(&mut self, has_colon: bool) -> Result<()> {
        let is_c = !has_colon && self.previous().is_any(&[")", "else"]);
        self.simple_statement()?;
        while !is_c && self.is_line_continued() {
            if !has_colon {
                let remedy = "put braces round the body, or give this its own line";
                let span = self.ahead(1).span;
                return both_readings(span, "depend on the condition", "come after it", remedy);
            }
            self.advance();
            self.simple_statement()?;
        }
        Ok(())
    }

    /// Whether a `;` leads to a statement that the last one could run on into.
    fn is_line_continued(&self) -> bool {
        let (next, last) = (self.ahead(1), self.routine.body.last().map(|it| &it.0));
        self.peek().is(";")
            && !ends_statement(&next)
            && !next.is_any(&["else", "elif"])
            && !matches!(last, Some(Statement::Goto(_) | Statement::Return { .. }))
    }

    /// Ends the bodies that the next statement is outside. Gives true if it took a `}` or an `else`.
    pub(super) fn close_bodies(&mut self) -> Result<bool> {
        if self.at_line_end() {
            return Ok(false);
        }
        let column = if self.bodies.is_empty() { 0 } else { self.column() };
        let at_brace = self.peek().is("}");
        while let Some(last) = self.bodies.len().checked_sub(1) {
            match self.bodies[last].extent {
                Extent::Awaited if column > self.bodies[last].head => {
                    self.bodies[last].extent = Extent::From(column)
                }
                Extent::Awaited => return self.expected("an indented statement"),
                Extent::Braced(_) if !at_brace => break,
                Extent::From(start) if column >= start && !at_brace => break,
                Extent::Braced(_) => return self.close_brace(),
                _ if self.at_else() && column >= self.margin(last.checked_sub(1)) => {
                    return self.else_branch().map(|()| true);
                }
                Extent::From(start) if !at_brace && !self.at_else() => {
                    self.check_is_outside(&self.bodies[last], start)?;
                    self.close_body();
                }
                _ => self.close_body(),
            }
        }
        if self.at_else() {
            return fail(self.peek().span, "this `else` has no `if`");
        }
        if at_brace {
            if self.open_brace.take().is_none() {
                return fail(self.peek().span, "this `}` has no `{`");
            }
            self.advance();
            self.end_routine()?;
        }
        Ok(at_brace)
    }

    /// For a line that begins left of `start`, the column of `body`, and so would end it.
    fn check_is_outside(&self, body: &Body, start: usize) -> Result<()> {
        let (first, is_label) = (self.peek(), self.ahead(1).is(":"));
        let is_doubtful = if is_label {
            let after = self.tokens[self.at + 2..].iter().find(|it| it.kind != Kind::LineEnd);
            let mut jumps = self.routine.body[body.first..].iter().flat_map(|it| it.0.targets());
            after.is_some_and(|it| it.kind != Kind::End && self.column_of(*it) == start)
                && jumps.any(|target| target.text == first.text)
        } else {
            // Line numbers push a line to the right as they widen.
            self.at_line_start() && self.column() > body.head
        };
        if !is_doubtful {
            return Ok(());
        }
        let remedy = match is_label {
            true => "indent the label too, or do not indent the statement after it",
            false => "line it up with them or with their head, using only spaces or only tabs",
        };
        both_readings(first.span, "be inside the indented lines above", "come after them", remedy)
    }

    fn at_else(&self) -> bool {
        self.peek().is_any(&["else", "elif"])
            && !(self.ahead(1).is(":") && self.survey.jump_targets.contains(self.peek().text))
    }

    /// The column left of which a line is outside the body at this position in the stack.
    fn margin(&self, position: Option<usize>) -> usize {
        match position.map(|position| self.bodies[position].extent) {
            Some(Extent::From(column) | Extent::Chained(column)) => column,
            _ => 0,
        }
    }

    fn close_brace(&mut self) -> Result<bool> {
        self.advance();
        let line_ends =
            self.tokens[self.at..].iter().take_while(|token| token.kind == Kind::LineEnd).count();
        if self.ahead(line_ends).is("else") {
            self.at += line_ends;
            self.else_branch()?;
        } else {
            self.close_body();
        }
        Ok(true)
    }

    fn else_branch(&mut self) -> Result<()> {
        let (column, keyword) = (self.column(), self.peek());
        if !self.bodies.pop().is_some_and(|body| body.takes_else) {
            return fail(keyword.span, "this `else` has no `if`");
        }
        self.at += usize::from(keyword.is("else"));
        self.push(Statement::Else, keyword.span);
        if !self.peek().is_any(&["if", "elif"]) {
            return self.body(column, false);
        }
        let extent = Extent::Chained(self.margin(self.bodies.len().checked_sub(1)));
        let first = self.routine.body.len();
        self.bodies.push(Body { extent, takes_else: false, head: column, first });
        self.conditional()?;
        if let Some(Body { extent: Extent::Awaited, head, .. }) = self.bodies.last_mut() {
            *head = column;
        }
        Ok(())
    }

    fn close_body(&mut self) {
        self.bodies.pop();
        self.push(Statement::Close, self.previous().span);
    }

    pub(super) fn close_indented_bodies(&mut self) {
        while self.bodies.last().is_some_and(|body| body.brace().is_none()) {
            self.close_body();
        }
    }

    pub(super) fn column(&self) -> usize {
        self.column_of(self.peek())
    }

    /// With tabs to multiples of eight. Far along a line, all columns are alike.
    pub(super) fn column_of(&self, token: Token) -> usize {
        const FARTHEST: usize = 2000;
        let before =
            self.source[..token.span.start as usize].chars().rev().take_while(|c| !is_line_end(*c));
        let line: Vec<char> = before.take(FARTHEST).collect();
        line.iter()
            .rev()
            .fold(0, |column, c| if *c == '\t' { column / 8 * 8 + 8 } else { column + 1 })
    }
}
