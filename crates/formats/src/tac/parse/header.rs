//! What surrounds the statements: function headers and data.

use regscope_ir::text::RESERVED_WORDS;

use super::calls::{READS, WRITES};
use super::{Parser, both_readings};
use crate::lexer::{Kind, Token, is_line_end};
use crate::tac::ast::{DataItem, Name, Routine, Statement};
use crate::tac::{ASSIGNMENTS, type_named};
use crate::{Result, fail, suggest};

const HEADER_WORDS: &[&str] = &["fn", "func", "function", "def", "void"];

#[derive(Clone, Copy)]
pub(super) struct Header {
    column: usize,
    is_python: bool,
}

impl<'s> Parser<'s> {
    /// Looks ahead for headers, since a call may come before the function that it calls.
    pub(super) fn find_functions(&mut self) {
        while self.peek().kind != Kind::End {
            if self.at_line_start() || self.previous().is_any(&[";", "}"]) {
                self.line_number();
                if self.at_marked_header() {
                    let name = self.ahead(usize::from(!self.ahead(1).is("(")));
                    self.functions.insert(name.text);
                }
            }
            self.advance();
        }
        self.at = 0;
    }

    /// A marked header, or a bare `f(a)` that opens the file.
    pub(super) fn at_header(&self) -> bool {
        let first = self.peek();
        let opens_file = self.program.routines.is_empty()
            && self.routine.fragment
            && self.routine.body.is_empty();
        self.at_marked_header()
            || opens_file
                && self.after_parameters().is_some_and(|next| next.kind == Kind::LineEnd)
                && suggest::closest(first.text, ["print"]).is_none()
                && !first.is_any(READS)
                && !first.is_any(WRITES)
    }

    /// `fn f(a)`, `int f(int a)`, `f(a) {` or `f(a):`.
    fn at_marked_header(&self) -> bool {
        let (first, second) = (self.peek(), self.ahead(1));
        if first.is_any(HEADER_WORDS) {
            return second.is_name() || second.kind == Kind::Symbol;
        }
        if type_named(&first).is_some() {
            return second.is_name() && self.ahead(2).is("(");
        }
        self.after_parameters().is_some_and(|next| next.is_any(&["{", ":"]))
    }

    /// The token after `f(a, b: i32)`, if that comes next.
    fn after_parameters(&self) -> Option<Token<'s>> {
        if !self.peek().is_name() || !self.ahead(1).is("(") || self.peek().is_any(RESERVED_WORDS) {
            return None;
        }
        let in_list = |token: &&Token| token.is_name() || token.is_any(&[",", ":"]);
        let length = 2 + self.tokens[self.at + 2..].iter().take_while(in_list).count();
        self.ahead(length).is(")").then(|| self.ahead(length + 1))
    }

    pub(super) fn header(&mut self) -> Result<()> {
        self.end_routine()?;
        let (first, column, is_marked) = (self.peek(), self.column(), self.at_marked_header());
        if !self.ahead(1).is("(") {
            self.routine.result = type_named(&self.advance());
        }
        self.routine.name = self.advance().into();
        self.functions.insert(self.routine.name.text);
        self.routine.fragment = false;
        self.routine.span = first.span;
        if self.eat("(") {
            self.parameters()?;
        }
        if self.eat_any(&[":", "->"]) && !self.at_line_end() && !self.eat("void") {
            self.routine.result = Some(self.type_name()?);
        }
        if self.peek().is(";") && (first.is("void") || type_named(&first).is_some()) {
            let message = "leave this declaration out: a function can be called without one";
            return fail(self.since(first.span), message);
        }
        let line_ends =
            self.tokens[self.at..].iter().take_while(|token| token.kind == Kind::LineEnd).count();
        if self.ahead(line_ends).is("{") {
            self.at += line_ends;
            self.open_brace = Some(self.advance().span);
        } else if line_ends > 0 && self.column_of(self.ahead(line_ends)) > column {
            self.indented_under = Some(Header { column, is_python: first.is("def") });
        } else {
            self.routine.has_bare_header = !is_marked && self.ahead(line_ends).kind != Kind::Number;
        }
        Ok(())
    }

    /// An indented function ends at a statement that is not, in Python or after its `return`.
    pub(super) fn end_indented_routine(&mut self) -> Result<()> {
        let Some(header) = self.indented_under.filter(|_| self.at_line_start()) else {
            return Ok(());
        };
        if self.column() > header.column || self.at_live_note() {
            return Ok(());
        }
        let is_label =
            self.ahead(1).is(":") || self.peek().is("label") || self.peek().kind == Kind::Number;
        let has_returned =
            self.bodies.is_empty() && self.routine.body.last().is_some_and(|it| it.0.is_return());
        self.indented_under = None;
        if !is_label && (header.is_python || has_returned) { self.end_routine() } else { Ok(()) }
    }

    /// Without a `return`, nothing shows that the `setup(a)` which opens a file is a header.
    pub(super) fn check_bare_header(&self) -> Result<()> {
        let [routine] = &self.program.routines[..] else { return Ok(()) };
        let Name { text: name, span } = routine.name;
        let is_typed =
            routine.params.iter().any(|it| routine.variables[it.index()].declared.is_some());
        let returns = routine.body.iter().any(|it| it.0.is_return());
        if !routine.has_bare_header || name == "main" || is_typed || returns {
            return Ok(());
        }
        let (header, call) = (
            format!("begin a function, as `fn {name}(…)`"),
            format!("call one, as `call {name}(…)`"),
        );
        both_readings(span, &header, &call, "write the one that you mean")
    }

    /// Unless statements with no number come after the last line that has one.
    fn line_after_last(&self) -> Option<u64> {
        let (index, number, span) =
            self.routine.body.iter().enumerate().rev().find_map(|(index, it)| match it.0 {
                Statement::LineNumber(number) => Some((index, number, it.1)),
                _ => None,
            })?;
        let mut later = self.routine.code().skip_while(|it| it.0 < index).map(|it| it.1.1);
        let (first, last) = (later.next(), later.last());
        let is_on_its_line = |code| !self.text(span.to(code)).contains(is_line_end);
        let is_last = !first.is_some_and(is_on_its_line) || last.is_none_or(is_on_its_line);
        number.parse::<u64>().ok().filter(|_| is_last)?.checked_add(1)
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
        if let Some((_, arg)) = self.pending_args.first() {
            return fail(arg.span, "no `call` takes this `param`");
        }
        self.check_comparison_was_used()?;
        self.check_register_widths(self.routine_start)?;
        self.place_notes()?;
        self.routine.line_after_last = self.line_after_last();
        (self.routine_start, self.indented_under, self.last_action) = (self.at, None, None);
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
