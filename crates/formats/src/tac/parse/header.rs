//! What surrounds the statements: function headers and data.

use regscope_ir::text::RESERVED_WORDS;

use super::Parser;
use crate::lexer::{Kind, Token};
use crate::tac::ast::{DataItem, Name, Routine};
use crate::tac::{ASSIGNMENTS, type_named};
use crate::{Result, fail, suggest};

const HEADER_WORDS: &[&str] = &["fn", "func", "function", "def", "void"];

impl<'s> Parser<'s> {
    /// `fn f(a)`, `int f(int a)`, or a bare `f(a)` that opens the file or a brace.
    pub(super) fn at_header(&self) -> bool {
        let (first, second) = (self.peek(), self.ahead(1));
        if first.is_any(HEADER_WORDS) {
            return second.is_name() || second.kind == Kind::Symbol;
        }
        if type_named(&first).is_some() {
            return second.is_name() && self.ahead(2).is("(");
        }
        if !first.is_name() || !second.is("(") || first.is_any(RESERVED_WORDS) {
            return false;
        }
        let in_list = |token: &Token| token.is_name() || token.is_any(&[",", ":"]);
        let length =
            2 + self.tokens[self.at + 2..].iter().take_while(|token| in_list(token)).count();
        let opens_file = self.program.routines.is_empty()
            && self.routine.fragment
            && self.routine.body.is_empty();
        let opens_file = opens_file && suggest::closest(first.text, ["print"]).is_none();
        let next = self.ahead(length + 1);
        self.ahead(length).is(")")
            && (next.is_any(&["{", ":"]) || opens_file && next.kind == Kind::LineEnd)
    }

    pub(super) fn header(&mut self) -> Result<()> {
        self.end_routine()?;
        let first = self.peek();
        if !self.ahead(1).is("(") {
            self.routine.result = type_named(&self.advance());
        }
        self.routine.name = self.advance().into();
        self.routine.fragment = false;
        self.routine.span = first.span;
        if self.eat("(") {
            self.parameters()?;
        }
        if self.eat_any(&[":", "->"]) && !self.at_line_end() && !self.eat("void") {
            self.routine.result = Some(self.type_name()?);
        }
        let line_ends =
            self.tokens[self.at..].iter().take_while(|token| token.kind == Kind::LineEnd).count();
        if self.ahead(line_ends).is("{") {
            self.at += line_ends;
            self.open_brace = Some(self.advance().span);
        }
        Ok(())
    }

    fn parameters(&mut self) -> Result<()> {
        self.eat("void");
        while !self.eat(")") {
            if self.eat("...") {
                self.routine.variadic = true;
                return self.expect(")");
            }
            let (span, known) = (self.peek().span, self.routine.variables.len());
            let param = self.declared_variable()?;
            if param.index() < known {
                return fail(self.since(span), "there are two parameters of this name");
            }
            self.routine.params.push(param);
            self.separator(")")?;
        }
        Ok(())
    }

    /// Files the routine that has been read so far, and begins an empty one.
    pub(super) fn end_routine(&mut self) -> Result<()> {
        self.close_indented_bodies();
        if let Some(brace) = self.bodies.last().and_then(|body| body.brace()).or(self.open_brace) {
            return fail(brace, "this `{` is never closed");
        }
        if let Some(arg) = self.pending_args.first() {
            return fail(arg.span, "no `call` takes this `param`");
        }
        let mut routine =
            std::mem::replace(&mut self.routine, Routine { fragment: true, ..Routine::default() });
        let last = self.tokens[..self.at].iter().rfind(|token| token.kind != Kind::LineEnd);
        if routine.fragment {
            let Some((_, first)) = routine.body.first() else { return Ok(()) };
            routine.name = Name { text: "main", span: *first };
            routine.span = *first;
        }
        routine.span = routine.span.to(last.map_or(routine.span, |token| token.span));
        self.program.routines.push(routine);
        Ok(())
    }

    /// `data table(64) = 1, 2, @f`
    pub(super) fn data(&mut self) -> Result<()> {
        self.advance();
        let name = self.advance().into();
        self.expect("(")?;
        let size = self.integer()?;
        self.expect(")")?;
        let values = if self.eat_any(ASSIGNMENTS) { self.expressions()? } else { Vec::new() };
        self.program.data.push(DataItem { name, size, values });
        self.end_statement()
    }
}
