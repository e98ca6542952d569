//! Statements that begin with an opcode: the x86 with variables of Essentials of Compilation
//! (`addq $7, x`), and the arrow form of the HotSpot papers (`mul R12, R13 -> R14`).

use regscope_ir::{BinaryOp, Cond, Span, UnaryOp};

use super::Parser;
use super::statement::assign;
use crate::cursor::Number;
use crate::lexer::{Kind, Token};
use crate::tac::ast::{Call, Expr, ExprKind, Place, Statement};
use crate::tac::is_phi;
use crate::tac::registers::ARGUMENT_REGISTERS;
use crate::{Result, fail};

#[derive(Clone, Copy)]
enum Form {
    Move,
    MoveByte,
    Unary(UnaryOp),
    Step(BinaryOp),
    Binary(BinaryOp),
    Compare,
    Call,
    Return,
}

/// An x86 opcode ends in `q`, and updates its last operand.
const OPCODES: &[(&[&str], Form)] = &[
    (&["movq", "movabsq", "mov", "move"], Form::Move),
    (&["movzbq"], Form::MoveByte),
    (&["negq", "neg"], Form::Unary(UnaryOp::Neg)),
    (&["notq"], Form::Unary(UnaryOp::Not)),
    (&["incq"], Form::Step(BinaryOp::Add)),
    (&["decq"], Form::Step(BinaryOp::Sub)),
    (&["addq", "add"], Form::Binary(BinaryOp::Add)),
    (&["subq", "sub"], Form::Binary(BinaryOp::Sub)),
    (&["imulq", "mul"], Form::Binary(BinaryOp::Mul)),
    (&["div"], Form::Binary(BinaryOp::Div)),
    (&["rem"], Form::Binary(BinaryOp::Rem)),
    (&["andq", "and"], Form::Binary(BinaryOp::And)),
    (&["orq", "or"], Form::Binary(BinaryOp::Or)),
    (&["xorq", "xor"], Form::Binary(BinaryOp::Xor)),
    (&["salq", "shlq", "shl"], Form::Binary(BinaryOp::Shl)),
    (&["sarq", "shr"], Form::Binary(BinaryOp::Shr)),
    (&["shrq"], Form::Binary(BinaryOp::UShr)),
    (&["cmpq", "cmp"], Form::Compare),
    (&["callq"], Form::Call),
    (&["retq"], Form::Return),
];

/// Each as the suffix of `j` and `set`, and as the word after `branch`.
const CONDITIONS: [(&str, &str, Cond); 6] = [
    ("e", "equal", Cond::Eq),
    ("ne", "notEqual", Cond::Ne),
    ("l", "lessThan", Cond::Lt),
    ("le", "lessEqual", Cond::Le),
    ("g", "greaterThan", Cond::Gt),
    ("ge", "greaterEqual", Cond::Ge),
];

pub(super) fn opcodes() -> impl Iterator<Item = &'static str> + Clone {
    OPCODES.iter().flat_map(|entry| entry.0.iter().copied())
}

fn suffix_condition(token: &Token, prefix: &str) -> Option<Cond> {
    let (head, suffix) = token.text.split_at_checked(prefix.len())?;
    let entry = CONDITIONS.iter().find(|entry| entry.0.eq_ignore_ascii_case(suffix))?;
    (token.kind == Kind::Name && head.eq_ignore_ascii_case(prefix)).then_some(entry.2)
}

pub fn is_opcode(token: &Token) -> bool {
    opcodes().any(|opcode| token.is(opcode))
        || suffix_condition(token, "j").or(suffix_condition(token, "set")).is_some()
}

type Comparison<'s> = Option<(Expr<'s>, Expr<'s>)>;

impl<'s> Parser<'s> {
    pub(super) fn at_instruction(&self) -> bool {
        let first = self.peek();
        let is_call = self.ahead(1).is("(") && !first.text.ends_with(['q', 'Q']);
        is_opcode(&first) && !is_call
            || is_phi(&first)
            || first.kind == Kind::Dotted
            || self.branch_condition().is_some()
    }

    fn branch_condition(&self) -> Option<Cond> {
        let entry = CONDITIONS
            .iter()
            .find(|entry| self.peek().is("branch") && self.ahead(1).is(entry.1))?;
        Some(entry.2)
    }

    /// `None` for a directive or a comparison, which make no statement of their own.
    pub(super) fn instruction(
        &mut self,
        comparison: Comparison<'s>,
    ) -> Result<Option<Statement<'s>>> {
        let (worded, opcode) = (self.branch_condition(), self.advance());
        if let Some((_, form)) = OPCODES.iter().find(|entry| opcode.is_any(entry.0)) {
            return self.operation(opcode, *form);
        }
        if opcode.kind == Kind::Dotted {
            if !["globl", "global", "text", "align", "p2align"].contains(&opcode.text) {
                return fail(
                    opcode.span,
                    format!("the directive `.{}` is not supported", opcode.text),
                );
            }
            while self.eat_if(|token| !token.ends_line()).is_some() {}
            return Ok(None);
        }
        if is_phi(&opcode) && self.peek().is_any(&["(", "["]) {
            let inputs = self.phi_inputs()?;
            self.expect("->")?;
            return Ok(Some(Statement::Phi(self.declared_variable()?, inputs)));
        }
        let jump = worded.or(suffix_condition(&opcode, "j"));
        let Some(cond) = jump.or(suffix_condition(&opcode, "set")) else {
            return self.expected("`[`");
        };
        let Some((a, b)) = comparison else {
            return fail(
                opcode.span,
                format!("`{}` must come just after a comparison", opcode.text),
            );
        };
        self.unused_comparison = None;
        let test = self.node(ExprKind::Compare(cond, a.clone(), b.clone()), opcode.span)?;
        if jump.is_none() {
            return assign(self.instruction_operand()?, test).map(Some);
        }
        self.at += usize::from(worded.is_some());
        self.comparison = Some((a, b));
        Ok(Some(Statement::If { test: Some(test), then: self.target()?, otherwise: None }))
    }

    fn operation(&mut self, opcode: Token<'s>, form: Form) -> Result<Option<Statement<'s>>> {
        let is_x86 = opcode.text.ends_with(['q', 'Q']) || opcode.is("cmp") && self.survey.is_att;
        let first = match form {
            Form::Call => return self.x86_call(opcode.span).map(Some),
            Form::Return => return Ok(Some(self.x86_return())),
            _ => self.instruction_operand()?,
        };
        let takes_two = matches!(form, Form::Binary(_) | Form::Compare)
            || is_x86 && matches!(form, Form::Move | Form::MoveByte);
        let second = takes_two
            .then(|| self.expect(",").and_then(|()| self.instruction_operand()))
            .transpose()?;
        // AT&T order: the last operand is both the destination and the left side.
        let (left, right) = match second {
            Some(second) if is_x86 => (second, first),
            Some(second) => (first, second),
            None => (first.clone(), first),
        };
        let number = |n| Expr::new(ExprKind::Number(Number::Integer(n)), opcode.span);
        let kind = match form {
            Form::Compare => {
                self.check_comparison_was_used()?;
                self.unused_comparison = Some(self.since(opcode.span));
                self.comparison = Some((left, right));
                return Ok(None);
            }
            Form::MoveByte => ExprKind::Binary(BinaryOp::And, right, number(255)),
            Form::Unary(op) => ExprKind::Unary(op, right),
            Form::Step(op) => ExprKind::Binary(op, right, number(1)),
            Form::Binary(op) => ExprKind::Binary(op, left.clone(), right),
            _ => *right.kind,
        };
        let value = self.node(kind, opcode.span)?;
        if !is_x86 && !self.eat("->") {
            let (typed, remedy) = (opcode.text, "name it after `->`, or write an assignment");
            return fail(
                self.since(opcode.span),
                format!(
                    "the destination of `{typed}` could be its first operand or its last; {remedy}"
                ),
            );
        }
        assign(if is_x86 { left } else { self.instruction_operand()? }, value).map(Some)
    }

    /// A comparison is no instruction by itself, so its reads would be lost.
    pub(super) fn check_comparison_was_used(&self) -> Result<()> {
        let message = "a jump or a `set` must come just after this comparison";
        self.unused_comparison.map_or(Ok(()), |span| fail(span, message))
    }

    /// Whether the last statement but for restored registers put a result in `%rax`.
    pub(super) fn has_set_rax(&self) -> bool {
        let assigned = self.routine.body.iter().rev().map_while(|it| match it.0 {
            Statement::Assign(var, _) => Some(Some(self.routine.variables[var.index()].name)),
            Statement::LineNumber(_) => Some(None),
            _ => None,
        });
        assigned.flatten().take_while(|name| name.starts_with('%')).any(|name| name == "%rax")
    }

    pub(super) fn x86_return(&mut self) -> Statement<'s> {
        Statement::Return { value: Some(self.register("%rax")), live_out: Vec::new() }
    }

    /// `x`, `%rax`, `7`, `$7` or `-8(%rbp)`.
    fn instruction_operand(&mut self) -> Result<Expr<'s>> {
        let start = self.peek().span;
        let is_immediate = self.eat("$");
        let mut operand = if self.peek().is("(") {
            Expr::new(ExprKind::Number(Number::Integer(0)), start)
        } else {
            self.unary()?
        };
        if !is_immediate && operand.integer().is_some() && self.eat("(") {
            let base = Expr::new(ExprKind::Variable(self.variable()?), start);
            self.expect(")")?;
            let address = self.node(ExprKind::Binary(BinaryOp::Add, base, operand), start)?;
            operand = self.node(ExprKind::Load(Place::at(address)), start)?;
        }
        Ok(operand)
    }

    fn register(&mut self, name: &'s str) -> Expr<'s> {
        Expr::new(ExprKind::Variable(self.variable_named(name, false)), self.previous().span)
    }

    /// `callq f` or `callq f, 2`: the arguments are in System V's registers, and the result in `%rax`.
    fn x86_call(&mut self, start: Span) -> Result<Statement<'s>> {
        let name = self.expect_kind(Kind::Name, "a function")?;
        let prints = name.text == "print_int";
        let count = if self.eat(",") { self.integer()? } else { usize::from(prints) };
        let Some(registers) = ARGUMENT_REGISTERS.get(..count) else {
            return fail(self.since(start), "at most six arguments are passed in registers");
        };
        let args = registers.iter().map(|name| self.register(name)).collect();
        let call = Call {
            callee: Expr::new(ExprKind::Symbol(name.text), name.span),
            is_bare: false,
            args,
            variadic_from: None,
            library: None,
        };
        if prints {
            return Ok(Statement::Call(call));
        }
        assign(self.register("%rax"), self.node(ExprKind::Call(call), start)?)
    }
}
