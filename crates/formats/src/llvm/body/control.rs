//! Terminators and phis.

use regscope_ir::{Cond, Op, Operand, Type};
use rustc_hash::FxHashSet;

use super::Body;
use crate::builder::{Label, PendingPhi};
use crate::llvm::scanner::{Kind, Token};
use crate::llvm::{Result, invalid};

impl<'s> Body<'_, 's> {
    pub(super) fn terminator(&mut self, opcode: &str) -> Result<()> {
        let (op, args, targets) = match opcode {
            "br" if self.reader.scanner.token.is("label") => {
                (Op::Jump, Vec::new(), vec![self.target()?.0])
            }
            "br" => {
                let (test, ty) = self.value()?;
                let targets = vec![self.next_target()?, self.next_target()?];
                (Op::Branch(Cond::Ne, ty.ty), vec![test, Operand::Const(0)], targets)
            }
            "ret" => {
                let value = match self.reader.scanner.eat("void") {
                    true => self.returned_pointer.map(|pointer| (pointer.into(), Type::Ptr)),
                    false => Some(self.value().map(|(value, ty)| (value, ty.ty))?),
                };
                let (args, ty) = value.unzip();
                if ty != self.builder.function.result {
                    return invalid(
                        self.builder.span,
                        "this is not the type that the function returns",
                    );
                }
                (Op::Return(ty), args.into_iter().collect(), Vec::new())
            }
            "switch" => self.switch()?,
            "indirectbr" => self.indirect_branch()?,
            _ => (Op::Unreachable, Vec::new(), Vec::new()),
        };
        self.extend_span();
        self.builder.terminate(op, args, &targets);
        Ok(())
    }

    fn block(&mut self) -> Result<(Label, &'s str)> {
        let token = self.reader.scanner.expect_kind(Kind::Local, "a label")?;
        let name = &token.text[1..];
        let is_entry = name == self.entry.1 && !self.builder.has_placed(name);
        Ok((if is_entry { self.entry.0 } else { self.builder.label(name, token.span) }, name))
    }

    fn target(&mut self) -> Result<(Label, &'s str)> {
        self.reader.scanner.expect("label")?;
        self.block()
    }

    fn next_target(&mut self) -> Result<Label> {
        self.reader.scanner.expect(",")?;
        Ok(self.target()?.0)
    }

    fn switch(&mut self) -> Result<(Op, Vec<Operand>, Vec<Label>)> {
        let (value, ty) = self.value()?;
        let (mut cases, mut seen, mut targets) =
            (Vec::new(), FxHashSet::default(), vec![self.next_target()?]);
        self.reader.scanner.expect("[")?;
        while !self.reader.scanner.eat("]") {
            match (self.reader.scanner.token.span, self.value()?) {
                (_, (Operand::Const(bits), case)) if case == ty && seen.insert(bits) => {
                    cases.push(bits)
                }
                (span, _) => {
                    return invalid(
                        span,
                        "each case must be a different constant of the switch's type",
                    );
                }
            }
            targets.push(self.next_target()?);
        }
        Ok((Op::Switch(ty.ty, cases.into()), vec![value], targets))
    }

    /// A switch on the numbers that stand for block addresses. The first target is its default.
    fn indirect_branch(&mut self) -> Result<(Op, Vec<Operand>, Vec<Label>)> {
        let (address, _) = self.value()?;
        self.reader.scanner.expect(",")?;
        self.reader.scanner.expect("[")?;
        let (mut cases, mut seen, mut targets) = (Vec::new(), FxHashSet::default(), Vec::new());
        while !self.reader.scanner.eat("]") {
            let (label, name) = self.target()?;
            if seen.insert(name) {
                cases.push(self.reader.block_number(self.name, name));
                targets.push(label);
            }
            self.reader.scanner.eat(",");
        }
        Ok(match cases.split_first() {
            Some((_, cases)) => (Op::Switch(Type::I64, cases.into()), vec![address], targets),
            None => (Op::Unreachable, Vec::new(), targets),
        })
    }

    pub(super) fn phi(&mut self, name: Token<'s>) -> Result<()> {
        self.reader.skip_attributes_before_type();
        let ty = self.reader.scalar_type()?;
        let (dest, mut inputs) = (self.declare(name, ty.ty)?, Vec::new());
        while inputs.is_empty() || self.eat_operand_comma() {
            self.reader.scanner.expect("[")?;
            let input = self.operand(ty)?;
            self.reader.scanner.expect(",")?;
            inputs.push((Some(self.block()?.0), input));
            self.reader.scanner.expect("]")?;
        }
        self.extend_span();
        Ok(self.builder.phi(PendingPhi { dest, inputs, span: self.builder.span })?)
    }
}
