//! Operators, with C's precedence. Where languages disagree on it, brackets are required.

use regscope_ir::{BinaryOp, Cond, Span, UnaryOp};

use super::{Parser, both_readings};
use crate::lexer::{Kind, Token};
use crate::tac::ast::{Expr, ExprKind, Place};
use crate::{MAX_NESTING, Result, fail, too_deep};

#[derive(Clone, Copy)]
enum Infix {
    Binary(BinaryOp),
    Compare(Cond),
    Logical(BinaryOp),
    /// `and` or `or`: logical beside a condition or in a test, and bitwise elsewhere.
    Word(BinaryOp),
}

const COMPARISON: u8 = 3;

/// Each operator's spellings and precedence.
const INFIX: &[(&[&str], u8, Infix)] = &[
    (&["||"], 1, Infix::Logical(BinaryOp::Or)),
    (&["or"], 1, Infix::Word(BinaryOp::Or)),
    (&["&&"], 2, Infix::Logical(BinaryOp::And)),
    (&["and"], 2, Infix::Word(BinaryOp::And)),
    (&["=="], COMPARISON, Infix::Compare(Cond::Eq)),
    (&["!=", "<>"], COMPARISON, Infix::Compare(Cond::Ne)),
    (&["<"], COMPARISON, Infix::Compare(Cond::Lt)),
    (&["<="], COMPARISON, Infix::Compare(Cond::Le)),
    (&[">"], COMPARISON, Infix::Compare(Cond::Gt)),
    (&[">="], COMPARISON, Infix::Compare(Cond::Ge)),
    (&["ult"], COMPARISON, Infix::Compare(Cond::ULt)),
    (&["ule"], COMPARISON, Infix::Compare(Cond::ULe)),
    (&["ugt"], COMPARISON, Infix::Compare(Cond::UGt)),
    (&["uge"], COMPARISON, Infix::Compare(Cond::UGe)),
    (&["|"], 4, Infix::Binary(BinaryOp::Or)),
    (&["^", "xor"], 5, Infix::Binary(BinaryOp::Xor)),
    (&["&"], 6, Infix::Binary(BinaryOp::And)),
    (&["<<", "shl"], 7, Infix::Binary(BinaryOp::Shl)),
    (&[">>", "shr"], 7, Infix::Binary(BinaryOp::Shr)),
    (&[">>>"], 7, Infix::Binary(BinaryOp::UShr)),
    (&["+"], 8, Infix::Binary(BinaryOp::Add)),
    (&["-"], 8, Infix::Binary(BinaryOp::Sub)),
    (&["*"], 9, Infix::Binary(BinaryOp::Mul)),
    (&["/", "div"], 9, Infix::Binary(BinaryOp::Div)),
    (&["%", "mod"], 9, Infix::Binary(BinaryOp::Rem)),
    (&["udiv"], 9, Infix::Binary(BinaryOp::UDiv)),
    (&["urem"], 9, Infix::Binary(BinaryOp::URem)),
];

fn infix(spelling: &str) -> Option<(u8, Infix)> {
    let entry = INFIX
        .iter()
        .find(|entry| entry.0.iter().any(|known| known.eq_ignore_ascii_case(spelling)))?;
    Some((entry.1, entry.2))
}

pub(super) fn binary_operator(spelling: &str) -> Option<BinaryOp> {
    if let (_, Infix::Binary(op)) = infix(spelling)? { Some(op) } else { None }
}

pub(super) fn is_infix(token: &Token) -> bool {
    token.is(token.text) && infix(token.text).is_some()
}

impl<'s> Parser<'s> {
    pub(super) fn expression(&mut self) -> Result<Expr<'s>> {
        self.selection(false)
    }

    /// An expression in which `=` compares, since nothing can be assigned there.
    pub(super) fn condition(&mut self) -> Result<Expr<'s>> {
        self.selection(true)
    }

    pub(super) fn expressions(&mut self) -> Result<Vec<Expr<'s>>> {
        let mut list = vec![self.expression()?];
        while self.eat(",") {
            list.push(self.expression()?);
        }
        Ok(list)
    }

    pub(super) fn node(&self, kind: ExprKind<'s>, start: Span) -> Result<Expr<'s>> {
        let expr = Expr::new(kind, self.since(start));
        if expr.depth > MAX_NESTING { too_deep(expr.span) } else { Ok(expr) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr<'s>>) -> Result<Expr<'s>> {
        if self.nesting == MAX_NESTING {
            return too_deep(self.peek().span);
        }
        self.nesting += 1;
        let expr = parse(self);
        self.nesting -= 1;
        expr
    }

    fn selection(&mut self, in_condition: bool) -> Result<Expr<'s>> {
        let start = self.peek().span;
        let test = self.operators(1, in_condition)?;
        if !self.eat("?") {
            return Ok(test);
        }
        let chosen = self.nested(Self::expression)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::expression)?;
        self.node(ExprKind::Select(self.tested(test)?, chosen, otherwise), start)
    }

    fn operators(&mut self, weakest: u8, in_condition: bool) -> Result<Expr<'s>> {
        let start = self.peek().span;
        let mut left = if weakest <= COMPARISON && self.peek().is("not") && self.operand_follows() {
            self.advance();
            let operand = self.nested(|parser| parser.operators(COMPARISON, in_condition))?;
            self.node(ExprKind::Not(self.tested(operand)?), start)?
        } else {
            self.unary()?
        };
        while let Some((precedence, operator)) =
            self.next_operator(in_condition)?.filter(|next| next.0 >= weakest)
        {
            self.check_doubled_sign(true)?;
            self.check_for_remark()?;
            let (index, sign) = (self.at, self.advance());
            if sign.is("<-") {
                // The minus belongs to the right side.
                self.at = index;
                self.tokens[index] = Token {
                    text: "-",
                    span: Span { start: sign.span.start + 1, ..sign.span },
                    ..sign
                };
            }
            let right = self.operators(precedence + 1, in_condition)?;
            let kind = match operator {
                Infix::Word(op) if left.is_condition() || right.is_condition() => {
                    self.check_word_before_comparison(&left, op, &right)?;
                    ExprKind::Logical(op, self.tested(left)?, self.tested(right)?)
                }
                Infix::Binary(op) | Infix::Word(op) => {
                    self.check_caret(&left, index, &right)?;
                    ExprKind::Binary(op, left, right)
                }
                Infix::Logical(op) => {
                    ExprKind::Logical(op, self.tested(left)?, self.tested(right)?)
                }
                Infix::Compare(cond) => {
                    self.check_comparison(&left, cond.symbol(), &right)?;
                    ExprKind::Compare(cond, left, right)
                }
            };
            left = self.node(kind, start)?;
        }
        Ok(left)
    }

    fn next_operator(&self, in_condition: bool) -> Result<Option<(u8, Infix)>> {
        let token = self.peek();
        Ok(match token.text {
            _ if !matches!(token.kind, Kind::Sign | Kind::Name) => None,
            "=" if in_condition => infix("=="),
            "<-" if in_condition => infix("<"),
            "<-" => {
                let (left, right) =
                    (self.text(self.previous().span), self.text(self.ahead(1).span).trim());
                let (compare, assign) = (
                    format!("compare, as `{left} < -{right}`"),
                    format!("assign, as `{left} ← {right}`"),
                );
                return both_readings(
                    self.previous().span.to(token.span),
                    &compare,
                    &assign,
                    "put a space after `<`, or give the assignment its own line",
                );
            }
            "**" => {
                return fail(
                    token.span,
                    "there is no power operator; write the multiplications out",
                );
            }
            spelling => infix(spelling),
        })
    }

    pub(super) fn unary(&mut self) -> Result<Expr<'s>> {
        self.nested(|parser| {
            parser.check_doubled_sign(false)?;
            let Some(sign) = parser.eat_if(|token| token.is_any(&["-", "+", "~", "!", "*", "&"]))
            else {
                return parser.postfix();
            };
            let operand = parser.unary()?;
            let kind = match (sign.text, &*operand.kind) {
                ("+", _) => return Ok(operand),
                ("-", ExprKind::Number(number)) => ExprKind::Number(number.negated()),
                ("-", _) => ExprKind::Unary(UnaryOp::Neg, operand),
                ("~", _) if !operand.is_condition() => ExprKind::Unary(UnaryOp::Not, operand),
                ("!" | "~", _) => ExprKind::Not(parser.tested(operand)?),
                ("*", _) => ExprKind::Load(Place::at(operand)),
                (_, ExprKind::Load(place)) => ExprKind::AddressOf(place.clone()),
                _ => {
                    return fail(
                        parser.since(sign.span),
                        "a variable has no address; `alloca(8)` gives memory that has one",
                    );
                }
            };
            parser.node(kind, sign.span)
        })
    }
}
