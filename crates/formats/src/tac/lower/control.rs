//! Jumps, branches, structured statements and returns.

use regscope_ir::{BinaryOp, Cond, Op, Operand, Span, Type, Var};
use rustc_hash::FxHashSet;

use super::value::check_signs;
use super::{Lowering, distinct};
use crate::builder::{Builder, Label};
use crate::tac::ast::{Expr, ExprKind, Name, Statement, Test};
use crate::{Result, fail, suggest};

/// A structured statement that is being lowered.
pub(super) struct Body {
    /// Where a loop goes at the end of its body.
    head: Option<Label>,
    /// What comes after the present body.
    after: Label,
}

impl<'s> Lowering<'_, 's> {
    pub(super) fn control(&mut self, statement: &Statement<'s>) -> Result<()> {
        let labels: Vec<Label> = statement
            .targets()
            .iter()
            .map(|name| self.builder.label(name.text, name.span))
            .collect();
        match statement {
            Statement::Goto(_) => self.builder.terminate(
                if labels.len() == 1 { Op::Jump } else { Op::Choose },
                Vec::new(),
                &labels,
            ),
            Statement::If { test, otherwise: Some(_), .. } => {
                self.test(test, labels[0], labels[1])?
            }
            Statement::If { test, .. } => {
                let next = self.builder.new_label();
                self.test(test, labels[0], next)?;
                self.builder.resume_at(next);
            }
            Statement::Switch { value, cases, .. } => self.switch(value, cases, &labels)?,
            Statement::Return { value, live_out } => {
                let ty = self.builder.function.result.unwrap_or(Type::I64);
                let value = value.as_ref().map(|value| self.value_as(value, ty)).transpose()?;
                self.leave(value, live_out);
            }
            Statement::Open { test, repeats } => {
                let head = repeats.then(|| self.builder.new_label());
                head.into_iter().for_each(|head| self.builder.resume_at(head));
                let (inside, after) = (self.builder.new_label(), self.builder.new_label());
                self.test(test, inside, after)?;
                self.builder.resume_at(inside);
                self.bodies.push(Body { head, after });
            }
            _ => self.end_body(matches!(statement, Statement::Else)),
        }
        Ok(())
    }

    fn end_body(&mut self, else_follows: bool) {
        let Some(Body { head, after }) = self.bodies.pop() else { return };
        let end = else_follows.then(|| self.builder.new_label());
        if let Some(target) = head.or(end).filter(|_| self.builder.is_reached()) {
            self.builder.span.start = self.builder.span.end;
            self.builder.terminate(Op::Jump, Vec::new(), &[target]);
        }
        self.builder.resume_at(after);
        self.bodies.extend(end.map(|after| Body { head: None, after }));
    }

    fn test(&mut self, test: &Test<'s>, yes: Label, no: Label) -> Result<()> {
        match test {
            Some(condition) => self.branch(condition, yes, no)?,
            None => self.builder.terminate(Op::Choose, Vec::new(), &[yes, no]),
        }
        Ok(())
    }

    pub(super) fn branch(&mut self, condition: &Expr<'s>, yes: Label, no: Label) -> Result<()> {
        match &*condition.kind {
            ExprKind::Not(inner) if inner.is_condition() => return self.branch(inner, no, yes),
            ExprKind::Logical(op, left, right) => {
                let second = self.builder.new_label();
                let (left_yes, left_no) =
                    if *op == BinaryOp::And { (second, no) } else { (yes, second) };
                self.branch(left, left_yes, left_no)?;
                self.builder.resume_at(second);
                return self.branch(right, yes, no);
            }
            _ => {}
        }
        let (cond, ty, args) = self.comparison(condition)?;
        self.builder.terminate(Op::Branch(cond, ty), args, &[yes, no]);
        Ok(())
    }

    /// The comparison that holds when `condition` is not zero.
    pub(super) fn comparison(
        &mut self,
        condition: &Expr<'s>,
    ) -> Result<(Cond, Type, Vec<Operand>)> {
        let (cond, tested) = match &*condition.kind {
            ExprKind::Compare(cond, a, b) => {
                let ty = self.rank(a).max(self.rank(b)).or(Type::I64);
                if matches!(cond, Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge) {
                    check_signs([a, b], ty)?;
                }
                return Ok((*cond, ty, vec![self.value_as(a, ty)?, self.value_as(b, ty)?]));
            }
            ExprKind::Not(inner) => (Cond::Eq, inner),
            _ => (Cond::Ne, condition),
        };
        let (value, ty) = self.value(tested, Type::I64)?;
        Ok((cond, ty, vec![value, Operand::Const(0)]))
    }

    fn switch(&mut self, value: &Expr<'s>, cases: &[(i128, Name)], labels: &[Label]) -> Result<()> {
        let ty = self.rank(value).or(Type::I64);
        let value = self.integer_as(value, ty)?;
        let mut seen = FxHashSet::default();
        let case = |(number, label): &(i128, Name)| match ty.integer_bits(*number) {
            Some(bits) if seen.insert(bits) => Ok(bits),
            Some(_) => fail(label.span, format!("there are two cases for {number}")),
            None => fail(label.span, format!("{number} does not fit in {ty}")),
        };
        let cases = cases.iter().map(case).collect::<Result<_>>()?;
        self.builder.terminate(Op::Switch(ty, cases), vec![value], labels);
        Ok(())
    }

    fn leave(&mut self, value: Option<Operand>, live_out: &[Var]) {
        let live_out = distinct(live_out.iter().chain(&self.routine.live_out).copied());
        let op = Op::Return(value.and(self.builder.function.result));
        self.builder.terminate(
            op,
            value.into_iter().chain(live_out.into_iter().map(Operand::Var)).collect(),
            &[],
        );
    }

    /// Returns for the places that slides jump to without writing them: the line after the last,
    /// `exit`, and the `conclusion` of Essentials of Compilation, which returns `%rax`.
    pub(super) fn add_exits(&mut self, targets: &FxHashSet<&'s str>) -> Result<()> {
        let end = Span { start: self.routine.span.end, ..self.routine.span };
        self.builder.span = end;
        let routine = self.routine;
        let next_line =
            routine.line_after_last.and_then(|line| targets.get(line.to_string().as_str()));
        // Beside an `Exit:`, a jump to `exit` is a slip, and is left to be reported as one.
        let is_slip = |name: &str| {
            routine.body.iter().any(|statement| match statement.0 {
                Statement::Label(label) if targets.contains(label) => {
                    label.eq_ignore_ascii_case(name)
                }
                Statement::Label(label) => suggest::closest(name, [label]).is_some(),
                _ => false,
            })
        };
        let is_missing = |builder: &Builder, name| {
            targets.contains(name)
                && !builder.has_placed(name)
                && (Some(&name) == next_line || !is_slip(name))
        };
        for name in next_line.copied().into_iter().chain(["exit", "EXIT"]) {
            if is_missing(&self.builder, name) {
                self.builder.place(name, end)?;
            }
        }
        if self.builder.is_reached() {
            self.leave(None, &[]);
        }
        if is_missing(&self.builder, "conclusion") {
            self.builder.place("conclusion", end)?;
            let rax = self.builder.find_variable("%rax");
            self.builder.function.result =
                self.builder.function.result.or(rax.map(|rax| self.type_of(rax)));
            self.leave(rax.map(Operand::Var), &[]);
        }
        Ok(())
    }
}
