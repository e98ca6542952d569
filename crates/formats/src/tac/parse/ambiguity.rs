//! Operators and numbers that mean different things in different languages. Each is refused, with
//! both meanings and a spelling for each, unless what stands round it leaves only one.

use regscope_ir::text::POWER_NUMBERS;
use regscope_ir::{BinaryOp, UnaryOp};

use super::survey::is_hexadecimal;
use super::{Parser, both_readings};
use crate::Result;
use crate::lexer::Kind;
use crate::tac::ast::{Expr, ExprKind};

impl<'s> Parser<'s> {
    /// `a < b < c` and `a & b == c` mean different things in C, Python and mathematics.
    pub(super) fn check_comparison(&self, left: &Expr, sign: &str, right: &Expr) -> Result<()> {
        let (whole_left, whole_right) = (self.text(left.span), self.text(right.span));
        let readings = |first, second| self.two_groupings(left, right, first, second);
        let is_bitwise = |op: &BinaryOp| matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
        match (&*left.kind, &*right.kind) {
            (ExprKind::Compare(_, _, b), _) if left.is_bare_infix() => readings(
                format!("({whole_left}) {sign} {whole_right}"),
                format!("{whole_left} && {} {sign} {whole_right}", self.text(b.span)),
            ),
            (ExprKind::Binary(op, a, b), _) if is_bitwise(op) && left.is_bare_infix() => {
                let (a, op, b) = (self.text(a.span), spelling(*op), self.text(b.span));
                readings(
                    format!("({a} {op} {b}) {sign} {whole_right}"),
                    format!("{a} {op} ({b} {sign} {whole_right})"),
                )
            }
            (_, ExprKind::Binary(op, a, b)) if is_bitwise(op) && right.is_bare_infix() => {
                let (a, op, b) = (self.text(a.span), spelling(*op), self.text(b.span));
                readings(
                    format!("{whole_left} {sign} ({a} {op} {b})"),
                    format!("({whole_left} {sign} {a}) {op} {b}"),
                )
            }
            _ => Ok(()),
        }
    }

    /// In Pascal, `x and 1 = 0` tests a bit.
    pub(super) fn check_word_before_comparison(
        &self,
        left: &Expr,
        op: BinaryOp,
        right: &Expr,
    ) -> Result<()> {
        let ExprKind::Compare(cond, mask, other) = &*right.kind else { return Ok(()) };
        let is_constant = mask.integer().is_some() && other.integer().is_some();
        if left.is_condition() || !right.is_bare_infix() || !is_constant {
            return Ok(());
        }
        let [a, mask, other] = [left, mask, other].map(|expr| self.text(expr.span));
        let (op, cond) = (op.symbol(), cond.symbol());
        let (bitwise, logical) = (
            format!("({a} {op} {mask}) {cond} {other}"),
            format!("{a} {op}{op} {mask} {cond} {other}"),
        );
        self.two_groupings(left, right, bitwise, logical)
    }

    fn two_groupings(
        &self,
        left: &Expr,
        right: &Expr,
        first: String,
        second: String,
    ) -> Result<()> {
        let (first, second) = (format!("mean `{first}`"), format!("`{second}`"));
        both_readings(left.span.to(right.span), &first, &second, "write the one that you mean")
    }

    /// `sign` is the index of a `^`, which is exclusive or in C and a power nearly everywhere else.
    pub(super) fn check_caret(&self, left: &Expr, sign: usize, right: &Expr) -> Result<()> {
        let (before, caret, after) =
            (self.tokens[sign - 1], self.tokens[sign], self.tokens[sign + 1]);
        if self.text(caret.span) != "^" || is_hexadecimal(&before) || is_hexadecimal(&after) {
            return Ok(());
        }
        let (base, exponent) = (nearest_operand(left, 1), nearest_operand(right, 0));
        let number = |expr: &Expr| expr.integer().and_then(|n| u64::try_from(n).ok());
        let has_power_number =
            [base, exponent].into_iter().filter_map(number).any(|n| POWER_NUMBERS.contains(&n));
        let is_tight = self.space_before(caret.span) + self.space_before(after.span) == 0;
        let is_in_arithmetic = [left, right].iter().any(|side| is_bare_arithmetic(side));
        let may_be_power = match self.survey.works_on_bits {
            true => has_power_number && is_tight,
            false => has_power_number || is_tight || is_in_arithmetic,
        };
        if !may_be_power {
            return Ok(());
        }
        let (a, b) = (self.text(base.span), self.text(exponent.span));
        let power = match number(exponent) {
            Some(count @ 2..=4) => format!("`({})`", vec![a; count as usize].join(" * ")),
            _ => format!("`pow({a}, {b})`, which gives a float"),
        };
        let (first, second) =
            (format!("be a power, as {power}"), format!("exclusive or, as `{a} xor {b}`"));
        both_readings(base.span.to(exponent.span), &first, &second, "write the one that you mean")
    }

    /// At a `+` or `-` in a formula, which may be the first half of `++` or `--`.
    pub(super) fn check_doubled_sign(&self, follows_operand: bool) -> Result<()> {
        let (sign, second, operand) = (self.peek(), self.ahead(1), self.ahead(2));
        if !sign.is_any(&["+", "-"]) || !second.is(sign.text) || second.span.start != sign.span.end
        {
            return Ok(());
        }
        let (span, sign) = (sign.span.to(second.span), sign.text);
        let is_clear = match follows_operand {
            // `a--b`, as someone who types no spaces writes `a - -b`.
            true => {
                sign == "-"
                    && self.space_before(span) + self.space_before(operand.span) == 0
                    && (operand.is_name() || operand.kind == Kind::Number)
            }
            false => operand.kind == Kind::Number || operand.is(sign),
        };
        if is_clear {
            return Ok(());
        }
        let comment = if sign == "-" && follows_operand { ", and a comment takes `#`" } else { "" };
        let remedy = format!(
            "`x{sign}{sign}` must be a statement of its own, two signs take a space between them{comment}"
        );
        both_readings(span, "change a variable by one", "be two signs", &remedy)
    }

    /// At a number.
    pub(super) fn check_number(&self) -> Result<()> {
        let (token, remedy) = (self.peek(), "write the one that you mean");
        if let Some(whole) = token.text.strip_suffix('.').filter(|_| self.ahead(1).ends_line()) {
            let (float, stop) =
                (format!("be the float `{whole}.0`"), format!("`{whole}` and a full stop"));
            return both_readings(token.span, &float, &stop, remedy);
        }
        match u64::from_str_radix(token.text, 8) {
            Ok(octal @ 8..) if token.text.starts_with('0') => {
                let decimal = format!("be decimal, as `{}`", token.text.trim_start_matches('0'));
                both_readings(token.span, &decimal, &format!("octal, as `{octal:#x}`"), remedy)
            }
            _ => Ok(()),
        }
    }

    /// An expression whose truth is all that matters, where `and` and `or` join two truths.
    pub(super) fn tested(&self, mut expr: Expr<'s>) -> Result<Expr<'s>> {
        *expr.kind = match *expr.kind {
            ExprKind::Binary(op, a, b) if self.is_word_between(op, &a, &b) => {
                ExprKind::Logical(op, self.tested(a)?, self.tested(b)?)
            }
            ExprKind::Unary(UnaryOp::Not, a) => {
                let a = self.text(a.span);
                let (zero, flipped) = (
                    format!("test for zero, as `!{a}`"),
                    format!("flip every bit, as `~{a} != 0`"),
                );
                return both_readings(expr.span, &zero, &flipped, "write the one that you mean");
            }
            other => other,
        };
        Ok(expr)
    }

    /// With a number on one side, as in `x and 1`, the word can only be meant bitwise.
    fn is_word_between(&self, op: BinaryOp, a: &Expr, b: &Expr) -> bool {
        matches!(op, BinaryOp::And | BinaryOp::Or)
            && a.integer().or(b.integer()).is_none()
            && self.source[a.span.end as usize..b.span.start as usize].contains(char::is_alphabetic)
    }
}

fn spelling(op: BinaryOp) -> &'static str {
    if op == BinaryOp::Xor { "xor" } else { op.symbol() }
}

fn is_bare_arithmetic(expr: &Expr) -> bool {
    use BinaryOp::{Add, Div, Mul, Sub};
    expr.is_bare_infix() && matches!(*expr.kind, ExprKind::Binary(Add | Sub | Mul | Div, ..))
}

/// The operand at the left (0) or right (1) end of a formula.
fn nearest_operand<'e, 's>(mut expr: &'e Expr<'s>, end: usize) -> &'e Expr<'s> {
    loop {
        expr = match &*expr.kind {
            _ if expr.is_bare_infix() => expr.kind.children()[end],
            ExprKind::Unary(_, a) if end == 1 && a.span.end == expr.span.end => a,
            _ => return expr,
        };
    }
}
