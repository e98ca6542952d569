//! Jumps, branches, and the heads of the structured `if` and `while`.

use super::{Parser, line_label};
use crate::Result;
use crate::lexer::Kind;
use crate::tac::ast::{ExprKind, Name, Statement, Test};

const JUMPS: &[&str] = &["goto", "jump", "jmp"];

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
        let alone = next.ends_line() || next.is_any(&["else", ";", "}"]);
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
        if self.peek().is_any(JUMPS) {
            return Ok(None);
        }
        let condition = self.condition()?;
        self.tested(condition).map(Some)
    }
}
