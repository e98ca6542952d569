//! The operands of an expression: literals, variables, memory and casts.

use regscope_ir::{Conversion, Type};

use super::expression::is_infix;
use super::{Parser, both_readings};
use crate::cursor::Number;
use crate::lexer::{Kind, Token};
use crate::tac::ast::{Expr, ExprKind, Place};
use crate::tac::{is_phi, type_named};
use crate::{Result, fail};

impl<'s> Parser<'s> {
    pub(super) fn postfix(&mut self) -> Result<Expr<'s>> {
        let start = self.peek().span;
        let mut expr = if self.eat("(") {
            if let Some(ty) = type_named(&self.peek()).filter(|_| self.at_c_cast()) {
                return fail(self.peek().span, format!("a conversion is written `{ty}(x)`"));
            }
            let inner = self.condition()?;
            self.expect(")")?;
            Expr { span: self.since(start), ..inner }
        } else {
            let kind = self.primary()?;
            self.node(kind, start)?
        };
        while self.peek().is("[") && !self.at_live_note() {
            self.check_for_remark()?;
            let index = Some(self.enclosed()?);
            expr = self.node(ExprKind::Load(Place { base: expr, index }), start)?;
        }
        Ok(expr)
    }

    /// Just inside the bracket of `(int) x`.
    fn at_c_cast(&self) -> bool {
        self.ahead(1).is(")") && !self.is_variable(self.peek().text)
    }

    /// Whether a word that has a meaning of its own is a variable in this program.
    pub(super) fn is_variable(&self, word: &str) -> bool {
        self.survey.assigned.contains(word) || self.routine.variable_ids.contains_key(word)
    }

    /// Whether the next token is followed by an operand, which makes a word such as `load` a keyword.
    pub(super) fn operand_follows(&self) -> bool {
        let next = self.ahead(1);
        let is_value =
            next.is_name() && !is_infix(&next) && !next.is_any(&["goto", "then", "else", "live"]);
        is_value || matches!(next.kind, Kind::Number | Kind::Symbol) || next.is_any(&["(", "["])
    }

    /// An expression in the brackets that open here.
    fn enclosed(&mut self) -> Result<Expr<'s>> {
        let close = if self.advance().is("(") { ")" } else { "]" };
        let inner = self.expression()?;
        self.expect(close).map(|()| inner)
    }

    fn primary(&mut self) -> Result<ExprKind<'s>> {
        let token = self.peek();
        Ok(match token.kind {
            Kind::Number => ExprKind::Number(self.check_number().and_then(|()| self.number())?),
            Kind::Char => ExprKind::Constant(self.character()?.into(), Type::Char),
            Kind::Symbol => ExprKind::Symbol(self.advance().text),
            Kind::Name | Kind::Quoted => self.word(token, self.ahead(1))?,
            _ if token.is("[") => ExprKind::Load(Place::at(self.enclosed()?)),
            _ => return self.expected("a value"),
        })
    }

    fn word(&mut self, word: Token<'s>, next: Token) -> Result<ExprKind<'s>> {
        let is_memory = word.is("mem") && next.is("(")
            || next.is("[") && (word.is("mem") || word.is("m") && word.text == "M");
        if is_memory && self.survey.used_as_variables.contains(word.text) {
            let element = format!("an element of the array in the variable `{}`", word.text);
            return both_readings(
                word.span,
                "mean the memory at an address",
                &element,
                "rename the variable",
            );
        }
        if word.is("call") && (self.operand_follows() || next.is("*") && self.ahead(3).is("(")) {
            return self.call_for_value();
        }
        if let Some(kind) = self.special_word(word)? {
            return Ok(kind);
        }
        if word.is("goto") {
            return self.expected("a value");
        }
        let (is_load, is_applied) =
            (word.is("load") && self.operand_follows(), next.is("(") && !self.note_follows());
        if !(is_memory || is_load || is_applied || word.is_any(&["true", "false", "undef"])) {
            return self.variable().map(ExprKind::Variable);
        }
        self.advance();
        Ok(match () {
            _ if is_memory => ExprKind::Load(Place::at(self.enclosed()?)),
            _ if is_load => {
                self.expression().map(|operand| ExprKind::Load(self.place_of(operand)))?
            }
            _ if word.is("undef") => ExprKind::Undef,
            _ if word.is_any(&["true", "false"]) => {
                ExprKind::Constant(word.is("true").into(), Type::Bool)
            }
            _ if let Some((kind, ty)) = cast(&word) => ExprKind::Cast(kind, ty, self.enclosed()?),
            _ if word.is_any(&["alloc", "alloca"]) => self.allocation(word)?,
            _ if is_phi(&word) => {
                return fail(word.span, "a phi must be the whole right side of an assignment");
            }
            _ => {
                self.at -= 1;
                self.call_for_value()?
            }
        })
    }

    /// `null`, `sizeof(int)`, or the `read` of `x = read`, which would otherwise pass for inputs.
    fn special_word(&mut self, word: Token<'s>) -> Result<Option<ExprKind<'s>>> {
        let is_applied = self.ahead(1).is("(");
        let is_reading = !is_applied && !self.survey.used_as_variables.contains(word.text);
        let number = |n: u32| ExprKind::Number(Number::Integer(n.into()));
        let (kind, length) = match type_named(&self.ahead(2)) {
            Some(ty) if word.is("sizeof") && is_applied && self.ahead(3).is(")") => {
                (number(ty.bytes()), 4)
            }
            _ if word.is_any(&["null", "nil", "nullptr", "none"]) && !is_applied => {
                if self.is_variable(word.text) {
                    return Ok(None);
                }
                (number(0), 1)
            }
            _ if word.is("read") && is_reading => (ExprKind::Read, 1),
            _ if word.is("input") && is_reading && self.survey.mentions(word.text) > 1 => {
                let remedy = "write `x = read`, or add `live-in: input`";
                return both_readings(
                    word.span,
                    "read a new value each time",
                    "copy one variable",
                    remedy,
                );
            }
            _ => return Ok(None),
        };
        self.at += length;
        Ok(Some(kind))
    }

    fn note_follows(&mut self) -> bool {
        self.at += 1;
        let follows = self.at_live_note();
        self.at -= 1;
        follows
    }

    /// `alloc(count, item size)` or `alloca(size, alignment)`. The second is 8 unless given.
    fn allocation(&mut self, word: Token) -> Result<ExprKind<'s>> {
        self.advance();
        let first = self.expression()?;
        let second = if self.eat(",") { self.integer()? } else { 8 };
        self.expect(")")?;
        match first.integer().and_then(|size| u32::try_from(size).ok()) {
            _ if word.is("alloc") => Ok(ExprKind::Alloc(first, second)),
            Some(size) if size < 1 << 30 && u32::is_power_of_two(second) && second <= 16 => {
                Ok(ExprKind::Alloca { size, align: second })
            }
            _ => fail(
                self.since(word.span),
                "`alloca` takes a constant size below 1 GiB, and an alignment of 1, 2, 4, 8 or 16",
            ),
        }
    }
}

/// `i32`, `zext.i64` or `bits.f64`.
fn cast(word: &Token) -> Option<(Conversion, Type)> {
    let (kind, text) = match word.text.split_once('.') {
        Some(("zext", ty)) => (Conversion::ZeroExtend, ty),
        Some(("bits", ty)) => (Conversion::Bits, ty),
        _ => (Conversion::Value, word.text),
    };
    Some((kind, type_named(&Token { text, ..*word })?))
}
