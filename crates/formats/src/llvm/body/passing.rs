//! Parameters and arguments, with the attributes that change how System V passes them.
//!
//! A `byval` struct travels on the stack. Our calls have only scalars, so the integer registers are
//! filled up with dummies, and the struct's words follow as further arguments: the same layout.

use regscope_ir::{Conversion, Op, Operand, Type};

use super::Body;
use crate::llvm::constants::begins_value;
use crate::llvm::scanner::Kind;
use crate::llvm::types::Scalar;
use crate::llvm::{Result, unsupported};

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;
const LARGEST_BY_VALUE: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub operand: Operand,
    pub ty: Scalar,
    extension: Option<Conversion>,
    /// The size of the struct that this points to, if it is the struct that is passed.
    by_value: Option<u32>,
    is_result: bool,
}

/// What is passed at one position.
#[derive(Clone, Copy)]
enum Slot {
    Whole(Argument),
    Dummy,
    /// The bytes of a struct from an offset.
    Word {
        of: Argument,
        offset: u32,
        size: u32,
    },
}

fn slots(arguments: &[Argument]) -> Vec<Slot> {
    if arguments.iter().all(|argument| argument.by_value.is_none()) {
        return arguments.iter().copied().map(Slot::Whole).collect();
    }
    let (mut integers, mut floats, mut stack) = (Vec::new(), Vec::new(), Vec::new());
    for &of in arguments {
        match (of.by_value, of.ty.ty.is_float()) {
            (Some(size), _) => stack.extend((0..size).step_by(8).map(|offset| Slot::Word {
                of,
                offset,
                size: (size - offset).min(8),
            })),
            (_, false) if integers.len() < INTEGER_REGISTERS => integers.push(Slot::Whole(of)),
            (_, true) if floats.len() < FLOAT_REGISTERS => floats.push(Slot::Whole(of)),
            _ => stack.push(Slot::Whole(of)),
        }
    }
    integers.resize(INTEGER_REGISTERS, Slot::Dummy);
    [integers, floats, stack].concat()
}

impl Body<'_, '_> {
    /// Takes the words before a function's result type, and gives whether they include `fastcc`.
    pub(super) fn calling_convention(&mut self) -> Result<bool> {
        let mut is_fast = false;
        while self.reader.scanner.token.kind == Kind::Word && !self.reader.at_type() {
            let word = self.reader.scanner.token;
            if (word.text.ends_with("cc") || word.text.starts_with("cc"))
                && !matches!(word.text, "ccc" | "fastcc" | "coldcc" | "x86_64_sysvcc")
            {
                return unsupported(
                    word.span,
                    format_args!("the calling convention `{}`", word.text),
                );
            }
            is_fast |= word.is("fastcc");
            self.reader.skip_attribute();
        }
        Ok(is_fast)
    }

    /// A type and its attributes. The operand is still to be read.
    fn argument_head(&mut self) -> Result<Argument> {
        let ty = self.reader.scalar_type()?;
        let mut argument = Argument {
            operand: Operand::Const(0),
            ty,
            extension: None,
            by_value: None,
            is_result: false,
        };
        while self.reader.scanner.token.kind == Kind::Word
            && !begins_value(self.reader.scanner.token.text)
        {
            let word = self.reader.scanner.token;
            match word.text {
                "zeroext" => argument.extension = Some(Conversion::ZeroExtend),
                "signext" => argument.extension = Some(Conversion::Value),
                "sret" => argument.is_result = true,
                "byval" => {
                    argument.by_value = Some(self.struct_size()?);
                    continue;
                }
                "align"
                    if argument.by_value.is_some()
                        && !matches!(
                            self.reader.scanner.peek_second().text,
                            "1" | "2" | "4" | "8"
                        ) =>
                {
                    return unsupported(
                        word.span,
                        "a struct passed by value that is aligned to more than 8 bytes",
                    );
                }
                "inalloca" | "preallocated" | "inreg" | "nest" | "swiftself" | "swifterror"
                | "swiftasync" => {
                    return unsupported(word.span, format_args!("the attribute `{}`", word.text));
                }
                _ => {}
            }
            self.reader.skip_attribute();
        }
        Ok(argument)
    }

    fn struct_size(&mut self) -> Result<u32> {
        let word = self.reader.scanner.advance();
        self.reader.scanner.expect("(")?;
        let ty = self.reader.ty()?;
        self.reader.scanner.expect(")")?;
        match self.reader.types.size(ty) {
            size @ 1..=LARGEST_BY_VALUE => Ok(size as u32),
            size => {
                unsupported(word.span, format_args!("a struct of {size} bytes passed by value"))
            }
        }
    }

    pub(super) fn parameters(&mut self) -> Result<Vec<Argument>> {
        let (mut params, mut numbered) = (Vec::new(), 0);
        self.reader.scanner.expect("(")?;
        while !self.reader.scanner.eat(")") {
            if !params.is_empty() {
                self.reader.scanner.expect(",")?;
            }
            if self.reader.scanner.eat("...") {
                self.builder.function.variadic = true;
                continue;
            }
            let head = self.argument_head()?;
            let name = self.reader.scanner.expect_kind(Kind::Local, "the parameter's name")?;
            numbered =
                name.text[1..].parse::<u32>().map_or(numbered, |number| u64::from(number) + 1);
            let var = self.declare(name, head.ty.ty)?;
            if head.is_result {
                self.returned_pointer = Some(var);
                self.builder.function.result = Some(Type::Ptr);
            }
            params.push(Argument { operand: var.into(), ..head });
        }
        self.entry.1 = numbered.to_string();
        Ok(params)
    }

    /// Sets the function's parameters, and emits what makes them into the values that the source names.
    pub(super) fn receive(&mut self, params: &[Argument]) -> Result<()> {
        self.check_variadic(params, self.builder.function.variadic)?;
        for param in params {
            if let Some(size) = param.by_value {
                let op = Op::Alloca { size: size.next_multiple_of(8), align: 8, volatile: false };
                self.builder.emit(param.operand.var(), op, Vec::new());
            }
        }
        for slot in slots(params) {
            let var = match slot {
                Slot::Whole(Argument { operand, ty, .. }) if !ty.is_odd() || ty.bits == 1 => {
                    operand.var()
                }
                Slot::Whole(param) => {
                    let raw = self.builder.temporary("arg", param.ty.ty);
                    let op = Op::Binary(regscope_ir::BinaryOp::And, param.ty.ty);
                    self.builder.emit(
                        param.operand.var(),
                        op,
                        vec![raw.into(), Operand::Const(param.ty.mask())],
                    );
                    Some(raw)
                }
                Slot::Dummy => Some(self.builder.temporary("unused", Type::I64)),
                Slot::Word { of, offset, .. } => {
                    let word = self.builder.temporary("arg", Type::I64);
                    self.store_at(of.operand, offset, Type::I64, word.into());
                    Some(word)
                }
            };
            self.builder.function.params.extend(var);
        }
        Ok(())
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        self.reader.scanner.expect("(")?;
        while !self.reader.scanner.eat(")") {
            if !arguments.is_empty() {
                self.reader.scanner.expect(",")?;
            }
            let head = self.argument_head()?;
            arguments.push(Argument { operand: self.operand(head.ty)?, ..head });
        }
        self.extend_span();
        Ok(arguments)
    }

    pub(super) fn check_variadic(&self, arguments: &[Argument], is_variadic: bool) -> Result<()> {
        if is_variadic && arguments.iter().any(|argument| argument.by_value.is_some()) {
            return unsupported(
                self.builder.span,
                "a struct passed by value to a variadic function",
            );
        }
        Ok(())
    }

    /// What a call passes. Code from clang relies on its caller to extend narrow integers to 32
    /// bits, but ours does not, so a callee that is known to be ours is spared that.
    pub(super) fn passed(
        &mut self,
        arguments: &[Argument],
        callee_is_ours: bool,
    ) -> (Vec<Operand>, Vec<Type>) {
        let pass = |slot| match slot {
            Slot::Whole(Argument { operand, ty, extension, .. }) => match extension
                .filter(|_| ty.bits < 32 && !callee_is_ours)
            {
                None => (operand, ty.ty),
                Some(Conversion::Value) => (self.sign_extend((operand, ty), Type::I32), Type::I32),
                Some(_) => (self.resize(ty.ty, Type::I32, operand), Type::I32),
            },
            Slot::Dummy => (Operand::Const(0), Type::I64),
            Slot::Word { of, offset, size } => {
                (self.load_bytes(of.operand, offset, size, Type::I64), Type::I64)
            }
        };
        slots(arguments).into_iter().map(pass).unzip()
    }
}
