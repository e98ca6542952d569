//! Assignments, stores, phis and the statements that begin with a keyword.

use regscope_ir::text::RESERVED_WORDS;
use regscope_ir::{BinaryOp, Op};

use super::Parser;
use super::expression::binary_operator;
use super::notes::ADVICE;
use crate::cursor::Number;
use crate::lexer::Kind;
use crate::tac::ast::{Expr, ExprKind, Name, Place, Statement};
use crate::tac::{ASSIGNMENTS, is_phi, type_named};
use crate::{Result, fail};

impl<'s> Parser<'s> {
    pub(super) fn statement(&mut self) -> Result<()> {
        let first = self.peek();
        if self.at_live_note() {
            self.live_statement(first.span)?;
        } else if first.is_any(&["if", "ifz", "ifnz", "iffalse", "iftrue", "while"])
            && !self.at_assignment()
        {
            self.comparison = None;
            return self.conditional();
        } else {
            self.simple_statement()?;
        }
        self.end_statement()
    }

    pub(super) fn end_statement(&mut self) -> Result<()> {
        match self.peek() {
            _ if self.at_statement_end() => Ok(()),
            set if set.is("{") && self.ahead(2).is_any(&[",", "}"]) => fail(
                set.span,
                format!("live sets are worked out for you: leave this one out, and {ADVICE}"),
            ),
            _ => self.expected("the end of the statement"),
        }
    }

    /// One that holds no other statement.
    pub(super) fn simple_statement(&mut self) -> Result<()> {
        let start = self.peek().span;
        let comparison = self.comparison.take();
        let statement = match () {
            _ if self.at_assignment() => Some(self.assignment()?),
            _ if self.at_instruction() => {
                let statement = self.instruction(comparison)?;
                self.check_for_assembly_comment().map(|()| statement)?
            }
            _ => self.keyword_statement()?,
        };
        statement.into_iter().for_each(|statement| self.push(statement, start));
        Ok(())
    }

    fn at_assignment(&self) -> bool {
        let (first, second) = (self.peek(), self.ahead(1));
        let steps = second.is_any(&["+", "-"])
            && self.ahead(2).is(second.text)
            && !first.is_any(RESERVED_WORDS);
        let indexes =
            second.is("[") && (first.is("mem") || !first.is_any(RESERVED_WORDS) && !is_phi(&first));
        let declares = second.is(":")
            || type_named(&first).is_some()
                && second.is_name()
                && self.ahead(2).is_any(ASSIGNMENTS);
        first.is_any(&["*", "[", "("])
            || first.kind == Kind::Symbol
            || first.is("mem") && second.is("(")
            || first.is_name()
                && (second.is_any(ASSIGNMENTS)
                    || compound(second.text).is_some()
                    || second.is(",")
                    || steps
                    || indexes
                    || declares)
    }

    fn assignment(&mut self) -> Result<Statement<'s>> {
        let start = self.peek().span;
        let target = match self.peek().is_name() && !self.ahead(1).is_any(&["[", "("]) {
            true => Expr::new(ExprKind::Variable(self.declared_variable()?), start),
            false => self.unary()?,
        };
        let sign = self.peek();
        let value = if self.eat_any(ASSIGNMENTS) {
            if let Some(var) = target.variable()
                && is_phi(&self.peek())
                && self.ahead(1).is_any(&["(", "["])
            {
                self.advance();
                return Ok(Statement::Phi(var, self.phi_inputs()?));
            }
            self.expression()?
        } else if sign.is(",") {
            return fail(
                start.to(sign.span),
                "an instruction has one result here; write an assignment for each",
            );
        } else {
            let (op, operand) = self.update()?;
            self.node(ExprKind::Binary(op, target.clone(), operand), start)?
        };
        assign(target, value)
    }

    /// `+= x` or `++`, and their like.
    fn update(&mut self) -> Result<(BinaryOp, Expr<'s>)> {
        let sign = self.peek();
        if let Some(op) = compound(sign.text).filter(|_| sign.kind == Kind::Sign) {
            self.advance();
            return Ok((op, self.expression()?));
        }
        match binary_operator(sign.text) {
            Some(op @ (BinaryOp::Add | BinaryOp::Sub)) if self.ahead(1).is(sign.text) => {
                self.at += 2;
                Ok((op, Expr::new(ExprKind::Number(Number::Integer(1)), sign.span)))
            }
            _ => self.expected("`=`"),
        }
    }

    /// `(a: x, b: y)`, `(x, y)`, `[x, y]`, or LLVM's `[x, a], [y, b]`.
    pub(super) fn phi_inputs(&mut self) -> Result<Vec<(Option<Name<'s>>, Expr<'s>)>> {
        let close = if self.advance().is("(") { ")" } else { "]" };
        let mut inputs = Vec::new();
        let line = self.tokens[self.at..].iter().take_while(|token| token.kind != Kind::LineEnd);
        if close == "]" && line.take_while(|token| !token.is(";")).any(|token| token.is("[")) {
            loop {
                let value = self.expression()?;
                self.expect(",")?;
                inputs.push((Some(self.target()?), value));
                self.expect("]")?;
                if !self.eat(",") {
                    return Ok(inputs);
                }
                self.expect("[")?;
            }
        }
        while !self.eat(close) {
            let label = self.ahead(1).is(":").then(|| self.target()).transpose()?;
            self.eat(":");
            inputs.push((label, self.expression()?));
            self.separator(close)?;
        }
        Ok(inputs)
    }

    fn keyword_statement(&mut self) -> Result<Option<Statement<'s>>> {
        let first = self.peek();
        if first.is("call")
            || first.is_name() && self.ahead(1).is("(") && !first.is_any(RESERVED_WORDS)
        {
            return self.call_statement();
        }
        let word = self.expect_kind(Kind::Name, "a statement")?;
        Ok(Some(match word.text.to_ascii_lowercase().as_str() {
            "goto" | "jump" | "jmp" | "branch" => self.goto()?,
            "go" if self.eat("to") => self.goto()?,
            "switch" => self.switch()?,
            "ret" if self.at_statement_end() && self.has_set_rax() => self.x86_return(),
            "return" | "ret" => self.return_statement()?,
            "print" => Statement::Print(self.printed()?),
            "store" => self.store()?,
            "param" => return self.param(word.span).map(|()| None),
            "free" => Statement::Effect(Op::Free, Some(self.expression()?)),
            "va_start" => Statement::Effect(Op::VaStart, Some(self.expression()?)),
            "output" => Statement::Effect(Op::Output(self.integer()?), None),
            "fence" => Statement::Effect(Op::Fence, None),
            "nop" | "skip" => Statement::Effect(Op::Nop, None),
            "unreachable" => Statement::Effect(Op::Unreachable, None),
            _ => return self.expected(&format!("`=` or `:` after `{}`", word.text)),
        }))
    }

    /// `store x, p` or `store x -> p`. In `store [p], x` the brackets show which is the address.
    fn store(&mut self) -> Result<Statement<'s>> {
        let first = self.expression()?;
        let has_arrow = self.eat_any(&["->", "=>"]);
        if !has_arrow {
            self.expect(",")?;
        }
        let second = self.expression()?;
        Ok(match !has_arrow && self.is_place(&first) && !self.is_place(&second) {
            true => Statement::Store(self.place_of(first), second),
            false => Statement::Store(self.place_of(second), first),
        })
    }

    fn is_place(&self, operand: &Expr) -> bool {
        matches!(*operand.kind, ExprKind::Load(_)) && !self.text(operand.span).starts_with('(')
    }

    /// The operand of a `load` or `store` is an address, or else the place itself.
    pub(super) fn place_of(&self, operand: Expr<'s>) -> Place<'s> {
        let is_place = self.is_place(&operand);
        match *operand.kind {
            ExprKind::Load(place) if is_place => place,
            _ => Place::at(operand),
        }
    }

    /// `print a, b`, `print a b` or `print(a, b)`.
    fn printed(&mut self) -> Result<Vec<Expr<'s>>> {
        let start = self.at;
        if self.eat("(") {
            let values = if self.peek().is(")") { Vec::new() } else { self.expressions()? };
            if self.eat(")") && self.at_statement_end() {
                return Ok(values);
            }
            self.at = start;
        }
        let mut values = Vec::new();
        while !self.at_statement_end() && !self.peek().is("else") {
            values.extend(self.expressions()?);
        }
        Ok(values)
    }
}

/// The operator of `+=` and its like.
fn compound(sign: &str) -> Option<BinaryOp> {
    binary_operator(sign.strip_suffix('=')?)
}

pub(super) fn assign<'s>(target: Expr<'s>, value: Expr<'s>) -> Result<Statement<'s>> {
    match *target.kind {
        ExprKind::Variable(var) => Ok(Statement::Assign(var, value)),
        ExprKind::Load(place) => Ok(Statement::Store(place, value)),
        _ => fail(target.span, "only a variable or a place in memory can be assigned"),
    }
}
