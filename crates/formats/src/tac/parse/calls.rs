//! Calls, and what only looks like one: `mul(a, b)`, `read(x)` and `write(x)` are plain operations
//! unless the program defines a function of that name, or writes `call` before it.

use regscope_ir::{BinaryOp, Cond, Conversion, Span, Type, UnaryOp};

use super::statement::assign;
use super::{Parser, both_readings};
use crate::cursor::Number;
use crate::lexer::{Kind, Token};
use crate::tac::ast::{Call, Expr, ExprKind, Statement, with_parts};
use crate::tac::library::Library;
use crate::{Result, counted, fail};

pub(super) const READS: &[&str] = &["read", "readln", "readint", "read_int", "input", "scanf"];
pub(super) const WRITES: &[&str] = &["write", "writeln", "println"];

#[derive(Clone, Copy)]
enum Operation {
    Binary(BinaryOp),
    Compare(Cond),
    Negate,
    Copy,
    /// Adds or subtracts one.
    Step(BinaryOp),
    ToFloat,
}

const OPERATIONS: &[(&[&str], Operation)] = &[
    (&["add", "addi", "iadd", "plus"], Operation::Binary(BinaryOp::Add)),
    (&["sub", "subi", "isub", "minus"], Operation::Binary(BinaryOp::Sub)),
    (&["mul", "mult", "muli", "imul", "times"], Operation::Binary(BinaryOp::Mul)),
    (&["div", "sdiv", "idiv"], Operation::Binary(BinaryOp::Div)),
    (&["mod", "rem", "srem"], Operation::Binary(BinaryOp::Rem)),
    (&["udiv"], Operation::Binary(BinaryOp::UDiv)),
    (&["urem"], Operation::Binary(BinaryOp::URem)),
    (&["and"], Operation::Binary(BinaryOp::And)),
    (&["or"], Operation::Binary(BinaryOp::Or)),
    (&["xor"], Operation::Binary(BinaryOp::Xor)),
    (&["shl", "sll", "lshift"], Operation::Binary(BinaryOp::Shl)),
    (&["shr", "sar", "sra", "ashr", "rshift"], Operation::Binary(BinaryOp::Shr)),
    (&["lshr", "srl"], Operation::Binary(BinaryOp::UShr)),
    (&["eq"], Operation::Compare(Cond::Eq)),
    (&["ne", "neq"], Operation::Compare(Cond::Ne)),
    (&["lt", "slt"], Operation::Compare(Cond::Lt)),
    (&["le", "leq", "sle"], Operation::Compare(Cond::Le)),
    (&["gt", "sgt"], Operation::Compare(Cond::Gt)),
    (&["ge", "geq", "sge"], Operation::Compare(Cond::Ge)),
    (&["neg", "minus", "uminus"], Operation::Negate),
    (&["copy", "mov", "move", "const"], Operation::Copy),
    (&["inc"], Operation::Step(BinaryOp::Add)),
    (&["dec"], Operation::Step(BinaryOp::Sub)),
    (&["inttofloat", "inttoreal"], Operation::ToFloat),
];

fn operations(word: Token) -> impl Iterator<Item = Operation> {
    OPERATIONS.iter().filter(move |entry| word.is_any(entry.0)).map(|entry| entry.1)
}

/// What the operation called `word` gives, if it takes these arguments.
fn applied<'s>(word: Token, args: &[Expr<'s>]) -> Option<ExprKind<'s>> {
    let one = || Expr::new(ExprKind::Number(Number::Integer(1)), word.span);
    operations(word).find_map(|operation| {
        Some(match (operation, args) {
            (Operation::Binary(op), [a, b]) => ExprKind::Binary(op, a.clone(), b.clone()),
            (Operation::Compare(cond), [a, b]) => ExprKind::Compare(cond, a.clone(), b.clone()),
            (Operation::Negate, [a]) => ExprKind::Unary(UnaryOp::Neg, a.clone()),
            (Operation::Copy, [a]) => *a.kind.clone(),
            (Operation::Step(op), [a]) => ExprKind::Binary(op, a.clone(), one()),
            (Operation::ToFloat, [a]) => ExprKind::Cast(Conversion::Value, Type::F64, a.clone()),
            _ => return None,
        })
    })
}

impl<'s> Parser<'s> {
    /// A call whose result is used.
    pub(super) fn call_for_value(&mut self) -> Result<ExprKind<'s>> {
        let (word, mut call) = (self.peek(), self.call()?);
        match *call.callee.kind {
            ExprKind::Symbol(name) if !self.functions.contains(name) => {
                if let Some(operation) = applied(word, &call.args) {
                    return Ok(operation);
                }
                call.library =
                    Library::find(name, call.args.len()).filter(|_| !self.is_variable(name));
            }
            _ => {}
        }
        Ok(ExprKind::Call(call))
    }

    pub(super) fn call_statement(&mut self) -> Result<Option<Statement<'s>>> {
        let (word, call) = (self.peek(), self.call()?);
        // The C library's `read` and `write` take a file's number, a buffer and a size.
        let is_system_call = call.args.len() == 3 && call.args[0].integer().is_some();
        if self.functions.contains(word.text) || is_system_call || call.args.is_empty() {
            return Ok(Some(Statement::Call(call)));
        }
        if word.is_any(READS) {
            for target in call.args {
                let read = Expr::new(ExprKind::Read, target.span);
                self.push(assign(target, read)?, word.span);
            }
            return Ok(None);
        }
        Ok(Some(match (operations(word).next(), applied(word, &call.args)) {
            _ if word.is_any(WRITES) => Statement::Print(call.args),
            (Some(Operation::Step(_)), Some(value)) => {
                assign(call.args[0].clone(), self.node(value, word.span)?)?
            }
            (Some(_), _) => {
                let name = word.text;
                let remedy =
                    format!("write `x = {name}(…)` with only its inputs, or `call {name}(…)`");
                return both_readings(self.since(word.span), "be an operation", "a call", &remedy);
            }
            (None, _) => Statement::Call(call),
        }))
    }

    /// `f(a)`, `call f(a)`, `call *p(a)`, `call f`, or `call f, 2` after two `param`s.
    fn call(&mut self) -> Result<Call<'s>> {
        let is_bare = !self.eat("call");
        let callee = self.callee()?;
        let mut call =
            Call { callee, is_bare, args: Vec::new(), variadic_from: None, library: None };
        if is_bare {
            self.check_for_remark()?;
        }
        if self.eat("(") {
            while !self.eat(")") {
                match self.eat("...") {
                    true => call.variadic_from = Some(call.args.len()),
                    false => call.args.push(self.expression()?),
                }
                self.separator(")")?;
            }
            return Ok(call);
        }
        let given = self.pending_args.len();
        let count = if self.eat(",") { self.integer()? } else { given };
        if count > given {
            let message = format!(
                "this call takes {}, but only {given} came before it",
                counted(count, "`param`")
            );
            return fail(self.since(call.callee.span), message);
        }
        let params = self.pending_args.split_off(given - count);
        call.args = params.into_iter().map(|(index, arg)| self.argument(index, arg)).collect();
        Ok(call)
    }

    pub(super) fn param(&mut self, start: Span) -> Result<()> {
        let arg = self.expression()?;
        self.pending_args.push((self.routine.body.len(), arg));
        self.push(Statement::Param(None), start);
        Ok(())
    }

    /// The `param` at `index` passes the value that it had there, so it keeps one that has changed.
    fn argument(&mut self, index: usize, arg: Expr<'s>) -> Expr<'s> {
        let is_reassigned = with_parts(vec![&arg])
            .filter_map(Expr::variable)
            .any(|var| self.routine.variables[var.index()].assigned_at > Some(index));
        if !is_reassigned && (arg.is_harmless() || self.last_action < Some(index)) {
            return arg;
        }
        self.routine.body[index].0 = Statement::Param(Some(arg.clone()));
        Expr::new(ExprKind::Kept(index, arg.clone()), arg.span)
    }

    fn callee(&mut self) -> Result<Expr<'s>> {
        let (indirect, token) = (self.eat("*"), self.peek());
        if indirect && !token.is_name() {
            return self.unary();
        }
        if !token.is_name() && token.kind != Kind::Symbol {
            return self.expected("a function");
        }
        let kind = match indirect {
            true => ExprKind::Variable(self.variable()?),
            false => ExprKind::Symbol(self.advance().text),
        };
        Ok(Expr::new(kind, token.span))
    }
}
