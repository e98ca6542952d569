//! Parses a file line by line: headers, data, line numbers and labels here, and statements in the
//! modules below. A keyword is one only where a variable of that name would make no sense.

mod ambiguity;
mod assembly;
mod bodies;
mod calls;
mod control;
mod expression;
mod header;
mod live_out;
mod notes;
mod primary;
mod remarks;
mod statement;
mod survey;
mod widths;

use std::ops::{Deref, DerefMut};

use regscope_ir::text::RESERVED_WORDS;
use regscope_ir::{Diagnostic, Span, Type, Var};
use rustc_hash::FxHashSet;

use super::ast::{Expr, Name, Program, Routine, Statement, Variable};
use super::{ASSIGNMENTS, both_readings, type_named, x86_register};
use crate::cursor::Cursor;
use crate::lexer::{Kind, Token};
use crate::{Language, Result, fail, suggest};
pub use assembly::is_opcode;
use survey::Survey;

pub fn program(text: &str) -> Result<Program<'_>> {
    let mut parser = Parser::new(text);
    parser.check_comments()?;
    parser.check_for_bullets()?;
    while parser.peek().kind != Kind::End {
        if parser.eat_if(|token| token.kind == Kind::LineEnd || token.is(";")).is_none() {
            let first = parser.at;
            parser.item().map_err(|error| parser.with_suggestion(first, error))?;
        }
    }
    parser.end_routine()?;
    if parser.program.routines.is_empty() {
        return fail(Span::default(), "the program is empty");
    }
    parser.check_commented_note()?;
    parser.check_bare_header()?;
    Ok(parser.program)
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    program: Program<'s>,
    survey: Survey<'s>,
    /// The names of the functions that the program defines.
    functions: FxHashSet<&'s str>,
    routine: Routine<'s>,
    /// The routine's first token.
    routine_start: usize,
    /// The routine's header, if the lines after it are indented and have no braces.
    indented_under: Option<header::Header>,
    notes: Vec<live_out::Note>,
    /// The `{` of the routine's header, until its `}`.
    open_brace: Option<Span>,
    /// The structured statements that the next line is inside.
    bodies: Vec<bodies::Body>,
    /// Set by `param`, for the next `call`. Each has its index in the body.
    pending_args: Vec<(usize, Expr<'s>)>,
    /// The index in the body of the latest statement that could change a `param`'s value.
    last_action: Option<usize>,
    /// Set by `cmp`, for the conditional instructions just after it.
    comparison: Option<(Expr<'s>, Expr<'s>)>,
    unused_comparison: Option<Span>,
    nesting: usize,
}

impl<'s> Deref for Parser<'s> {
    type Target = Cursor<'s>;

    fn deref(&self) -> &Cursor<'s> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'s> From<Token<'s>> for Name<'s> {
    fn from(token: Token<'s>) -> Name<'s> {
        Name { text: token.text, span: token.span }
    }
}

impl<'s> Parser<'s> {
    fn new(text: &'s str) -> Parser<'s> {
        let cursor = Cursor::new(text, Language::Tac);
        let mut parser = Parser {
            survey: Survey::of(&cursor.tokens),
            cursor,
            program: Program::default(),
            functions: FxHashSet::default(),
            routine: Routine { fragment: true, ..Routine::default() },
            routine_start: 0,
            indented_under: None,
            notes: Vec::new(),
            open_brace: None,
            bodies: Vec::new(),
            pending_args: Vec::new(),
            last_action: None,
            comparison: None,
            unused_comparison: None,
            nesting: 0,
        };
        parser.find_functions();
        parser
    }

    fn item(&mut self) -> Result<()> {
        self.end_indented_routine()?;
        let number = self.line_number();
        if self.at_header() {
            return self.header();
        }
        if self.peek().is("data") && self.ahead(1).is_name() {
            return self.data();
        }
        if self.close_bodies()? {
            return Ok(());
        }
        if let Some(number) = number {
            self.push(Statement::LineNumber(number.text), number.span);
        }
        while let Some(label) = self.label()? {
            self.comparison = None;
            self.push(Statement::Label(label.text), label.span);
        }
        if self.at_statement_end() { Ok(()) } else { self.statement() }
    }

    /// `1:`, `1.`, `1)`, `(1)`, or a number alone before a name.
    fn line_number(&mut self) -> Option<Name<'s>> {
        let bracketed = usize::from(self.peek().is("("));
        let (token, after) = (self.ahead(bracketed), self.ahead(bracketed + 1));
        let text = line_label(&token)?;
        let closed = after.is_any(&[":", ")"]);
        if !(closed
            || bracketed == 0
                && (after.is_name() || after.kind == Kind::LineEnd || token.text.ends_with('.')))
        {
            return None;
        }
        self.at += bracketed + 1 + usize::from(closed);
        if bracketed == 1 {
            self.eat(":");
        }
        Some(Name { text, span: token.span })
    }

    fn label(&mut self) -> Result<Option<Name<'s>>> {
        let (name, next) = (self.peek(), self.ahead(1));
        if name.is("label") && (next.is_name() || matches!(next.kind, Kind::Number | Kind::Dotted))
        {
            self.advance();
            let label = self.target()?;
            self.eat(":");
            return Ok(Some(label));
        }
        if !(name.is_name() || name.kind == Kind::Dotted)
            || !next.is(":")
            || self.at_live_note()
            || self.at_declaration()?
        {
            return Ok(None);
        }
        self.at += 2;
        Ok(Some(name.into()))
    }

    /// Whether `x: ptr = ...` declares `x`, and is not the label `x` on an assignment to `ptr`.
    fn at_declaration(&self) -> Result<bool> {
        let (name, ty) = (self.peek(), self.ahead(2));
        if type_named(&ty).is_none()
            || !self.ahead(3).is_any(ASSIGNMENTS)
            || self.survey.jump_targets.contains(name.text)
        {
            return Ok(false);
        }
        if self.survey.used_as_variables.contains(ty.text) {
            let (name, span, ty) = (name.text, name.span.to(ty.span), ty.text);
            return both_readings(
                span,
                &format!("give `{name}` the type `{ty}`"),
                &format!("put the label `{name}` on an assignment to the variable `{ty}`"),
                "rename the variable, or put the label on a line of its own",
            );
        }
        Ok(true)
    }

    fn at_statement_end(&self) -> bool {
        survey::ends_statement(&self.peek())
    }

    fn push(&mut self, statement: Statement<'s>, start: Span) {
        if let Statement::Assign(var, _) | Statement::Phi(var, _) = statement {
            self.routine.variables[var.index()].assigned_at = Some(self.routine.body.len());
        }
        if !matches!(statement, Statement::Param(_) | Statement::LineNumber(_)) {
            self.last_action = Some(self.routine.body.len());
        }
        let span = self.since(start);
        self.routine.body.push((statement, span));
    }

    fn variable(&mut self) -> Result<Var> {
        let Some(token) = self.eat_if(|token| token.is_name()) else {
            return self.expected("a variable");
        };
        Ok(self.variable_named(token.text, token.kind == Kind::Quoted))
    }

    fn variable_named(&mut self, name: &'s str, quoted: bool) -> Var {
        let name =
            name.strip_prefix('%').and_then(x86_register).filter(|_| !quoted).unwrap_or(name);
        let variables = &mut self.routine.variables;
        *self.routine.variable_ids.entry(name).or_insert_with(|| {
            variables.push(Variable { name, declared: None, quoted, assigned_at: None });
            Var(variables.len() as u32 - 1)
        })
    }

    /// `x`, `x: i32` or `int x`.
    fn declared_variable(&mut self) -> Result<Var> {
        let start = self.peek().span;
        let mut ty = type_named(&self.peek()).filter(|_| self.ahead(1).is_name());
        self.at += usize::from(ty.is_some());
        let var = self.variable()?;
        if ty.is_none() && self.eat(":") {
            ty = Some(self.type_name()?);
        }
        let span = self.since(start);
        let variable = &mut self.routine.variables[var.index()];
        match (ty, variable.declared) {
            (Some(ty), Some(earlier)) if ty != earlier => {
                return fail(
                    span,
                    format!("`{}` has type {ty} here, but {earlier} above", variable.name),
                );
            }
            _ => variable.declared = variable.declared.or(ty),
        }
        Ok(var)
    }

    fn type_name(&mut self) -> Result<Type> {
        let Some(ty) = type_named(&self.peek()) else {
            return self.expected(&format!("a type ({})", Type::ALL.map(Type::name).join(", ")));
        };
        self.advance();
        Ok(ty)
    }

    /// A statement that fails at or just after a word that is nearly a keyword has probably misspelt it.
    fn with_suggestion(&self, first: usize, error: Diagnostic) -> Diagnostic {
        let keywords = || RESERVED_WORDS.iter().copied().chain(assembly::opcodes());
        let mut suspects =
            self.tokens[first.max(self.at.saturating_sub(1))..=self.at].iter().filter(|token| {
                token.kind == Kind::Name
                    && token.text.len() > 2
                    && !keywords().any(|word| token.is(word))
            });
        let near =
            suspects.find_map(|token| Some((token, suggest::closest(token.text, keywords())?)));
        match near.filter(|_| error.message.starts_with("expected")) {
            Some((token, word)) => Diagnostic::new(
                token.span,
                format!("`{}` makes no sense here; did you mean `{word}`?", token.text),
            ),
            None => error,
        }
    }
}

/// The label that a number stands for: its digits without leading zeros.
fn line_label<'s>(token: &Token<'s>) -> Option<&'s str> {
    let digits = token.text.strip_suffix('.').unwrap_or(token.text);
    let is_number = token.kind == Kind::Number && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| &digits[digits.len() - digits.trim_start_matches('0').len().max(1)..])
}
