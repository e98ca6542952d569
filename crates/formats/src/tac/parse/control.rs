//! Jumps, branches, and the structured `if` and `while`, whose bodies are indented or in braces.

use regscope_ir::Span;

use super::{Parser, line_label};
use crate::lexer::{Kind, is_line_end};
use crate::tac::ast::{ExprKind, Name, Statement, Test};
use crate::{Result, fail};

const JUMPS: &[&str] = &["goto", "jump", "jmp"];

pub(super) struct Body {
    extent: Extent,
    takes_else: bool,
}

#[derive(Clone, Copy)]
enum Extent {
    Braced(Span),
    /// No line has been seen yet. The first must begin to the right of this column.
    Beyond(usize),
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
    /// A label, or a line number as `3` or `(3)`.
    pub(super) fn target(&mut self) -> Result<Name<'s>> {
        let bracketed = self.eat("(");
        let token = self.peek();
        let name = (token.is_name() || token.kind == Kind::Dotted).then_some(token.text);
        let Some(text) = name.or(line_label(&token)) else { return self.expected("a label") };
        self.advance();
        if bracketed {
            self.expect(")")?;
        }
        Ok(Name { text, span: token.span })
    }

    pub(super) fn goto(&mut self) -> Result<Statement<'s>> {
        let mut targets = vec![self.target()?];
        while self.eat_any(&["or", ",", "|"]) {
            targets.push(self.target()?);
        }
        Ok(Statement::Goto(targets))
    }

    /// `switch x {1: a, 2: b} else c`
    pub(super) fn switch(&mut self) -> Result<Statement<'s>> {
        let value = self.expression()?;
        self.expect("{")?;
        let mut cases = Vec::new();
        while !self.eat("}") {
            let case = self.integer()?;
            self.expect(":")?;
            cases.push((case, self.target()?));
            self.separator("}")?;
        }
        self.expect("else")?;
        self.eat_any(JUMPS);
        Ok(Statement::Switch { value, cases, otherwise: self.target()? })
    }

    /// Any statement that begins with `if`, one of its variants, or `while`.
    pub(super) fn conditional(&mut self) -> Result<()> {
        let (column, keyword) = (self.column(), self.advance());
        let mut test = self.test()?;
        if keyword.is_any(&["ifz", "iffalse"]) {
            test = test.map(|test| self.node(ExprKind::Not(test), keyword.span)).transpose()?;
        }
        let repeats = keyword.is("while");
        self.eat(",");
        let said_then = self.eat_any(&["then", "do"]);
        if !repeats && (self.eat_jump() || said_then && self.at_bare_target()) {
            let then = self.target()?;
            self.at += usize::from(self.peek().is_any(&[";", ","]) && self.ahead(1).is("else"));
            let otherwise = self.eat("else").then(|| {
                self.eat_jump();
                self.target()
            });
            self.push(
                Statement::If { test, then, otherwise: otherwise.transpose()? },
                keyword.span,
            );
            return self.end_statement();
        }
        self.push(Statement::Open { test, repeats }, keyword.span);
        self.body(column, !repeats)
    }

    fn eat_jump(&mut self) -> bool {
        let split = self.peek().is("go") && self.ahead(1).is("to");
        self.at += 2 * usize::from(split);
        split || self.eat_any(JUMPS)
    }

    fn at_bare_target(&self) -> bool {
        let next = self.ahead(1);
        let alone =
            matches!(next.kind, Kind::LineEnd | Kind::End) || next.is_any(&["else", ";", "}"]);
        alone && !self.peek().is_any(&["return", "ret", "nop", "unreachable"])
            || self.peek().is("(")
    }

    /// A condition, or `?`, `*`, `...` or nothing in place of one.
    fn test(&mut self) -> Result<Test<'s>> {
        let bracketed = usize::from(self.peek().is("("));
        let (first, next) = (self.ahead(bracketed), self.ahead(bracketed + 1));
        let is_blank = first.is_any(&["?", "..."])
            || first.is("*") && (next.is_any(JUMPS) || next.is_any(&[")", "then", ":", "{"]));
        if is_blank && (bracketed == 0 || next.is(")")) {
            self.at += 1 + 2 * bracketed;
            return Ok(None);
        }
        if self.peek().is_any(JUMPS) { Ok(None) } else { self.condition().map(Some) }
    }

    /// What follows the head of a structured statement that began at `column`.
    fn body(&mut self, column: usize, takes_else: bool) -> Result<()> {
        let has_colon = self.eat(":");
        self.at += usize::from(!has_colon && self.at_line_end() && self.ahead(1).is("{"));
        if self.eat("{") {
            self.bodies.push(Body { extent: Extent::Braced(self.previous().span), takes_else });
        } else if self.at_line_end()
            && (has_colon || self.previous().is_any(&[")", "else", "then", "do"]))
        {
            self.bodies.push(Body { extent: Extent::Beyond(column), takes_else });
        } else if self.at_line_end() {
            return self.expected("`goto`");
        } else if self.peek().is_any(&["if", "while"]) && self.ahead(1).is("(") {
            return fail(self.peek().span, "put this in braces, or indent it on a line of its own");
        } else {
            self.simple_statement()?;
            let has_else = takes_else && self.eat("else");
            if has_else {
                self.push(Statement::Else, self.previous().span);
                self.simple_statement()?;
            }
            // No line begins this far right, so the body ends unless an `else` follows.
            self.bodies.push(Body {
                extent: Extent::From(usize::MAX),
                takes_else: takes_else && !has_else,
            });
            return self.end_statement();
        }
        Ok(())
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
                Extent::Beyond(head) if column > head => {
                    self.bodies[last].extent = Extent::From(column)
                }
                Extent::Beyond(_) => return self.expected("an indented statement"),
                Extent::Braced(_) if !at_brace => break,
                Extent::From(start) if column >= start && !at_brace => break,
                Extent::Braced(_) => return self.close_brace(),
                _ if self.at_else() && column >= self.margin(last.checked_sub(1)) => {
                    return self.else_branch().map(|()| true);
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

    fn at_else(&self) -> bool {
        self.peek().is_any(&["else", "elif"])
            && !(self.ahead(1).is(":") && self.jump_targets.contains(self.peek().text))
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
        self.bodies.push(Body { extent, takes_else: false });
        self.conditional()?;
        if let Some(Body { extent: Extent::Beyond(head), .. }) = self.bodies.last_mut() {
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

    /// Of the next token, with tabs to multiples of eight. Far along a line, all columns are alike.
    fn column(&self) -> usize {
        const FARTHEST: usize = 2000;
        let before = self.source[..self.peek().span.start as usize]
            .chars()
            .rev()
            .take_while(|c| !is_line_end(*c));
        let line: Vec<char> = before.take(FARTHEST).collect();
        line.iter()
            .rev()
            .fold(0, |column, c| if *c == '\t' { column / 8 * 8 + 8 } else { column + 1 })
    }
}
