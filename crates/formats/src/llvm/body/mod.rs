//! One function: its header, its blocks, and the values that its instructions name.
//!
//! Most instructions become one of ours. The rest expand to a few, whose intermediate results are
//! temporaries and whose last result takes the source's name. No expansion adds a block.

mod arithmetic;
mod bits;
mod calls;
mod control;
mod emit;
mod intrinsics;
mod memory;
mod passing;

use regscope_ir::{Function, Op, Operand, Span, Type, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::Constant;
use super::scanner::{Kind, Token};
use super::types::{Scalar, Ty};
use super::{LlvmReader, Result, VECTORS, invalid, unsupported};
use crate::builder::{Builder, Label, PhiRule};
use crate::suggest;

/// An operand and its type.
type Value = (Operand, Scalar);

#[rustfmt::skip]
const OPCODES: &[&str] = &[
    "ret", "br", "switch", "indirectbr", "unreachable", "fneg", "add", "fadd", "sub", "fsub", "mul", "fmul", "udiv", "sdiv", "fdiv",
    "urem", "srem", "frem", "shl", "lshr", "ashr", "and", "or", "xor", "extractvalue", "alloca", "load", "store", "fence",
    "getelementptr", "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint",
    "inttoptr", "bitcast", "icmp", "fcmp", "phi", "select", "freeze", "call",
];

fn missing_feature(opcode: &str) -> Option<&'static str> {
    Some(match opcode {
        "invoke" | "resume" | "landingpad" | "catchswitch" | "catchret" | "catchpad"
        | "cleanupret" | "cleanuppad" => "exceptions",
        "extractelement" | "insertelement" | "shufflevector" => VECTORS,
        "insertvalue" => "a struct or an array as a value",
        "cmpxchg" | "atomicrmw" => "atomic updates",
        "callbr" => "inline assembly",
        "addrspacecast" => "address spaces",
        "va_arg" => "the `va_arg` instruction",
        _ => return None,
    })
}

struct Body<'r, 's> {
    reader: &'r mut LlvmReader<'s>,
    name: &'s str,
    builder: Builder<'s>,
    /// The entry block, and the number that LLVM gives it when it has no label.
    entry: (Label, String),
    /// The names that have been used but not yet defined, with the first use of each.
    undefined: FxHashMap<Var, Span>,
    /// The two results of each `with.overflow` intrinsic.
    pairs: FxHashMap<(&'s str, u32), Var>,
    /// The `sret` parameter, which the System V ABI also returns.
    returned_pointer: Option<Var>,
    volatile: FxHashSet<Var>,
}

/// Reads on from just after `define` and its linkage.
pub(super) fn read<'s>(
    reader: &mut LlvmReader<'s>,
    name: &'s str,
    start: Span,
) -> Result<Function> {
    let mut builder = Builder::new(name, start);
    let entry = (builder.new_label(), String::new());
    builder.resume_at(entry.0);
    let (undefined, pairs, volatile) = Default::default();
    let mut body =
        Body { reader, name, builder, entry, undefined, pairs, returned_pointer: None, volatile };
    let params = body.header()?;
    if body.reader.scanner.token.kind == Kind::Label {
        body.block_label()?;
    }
    body.receive(&params)?;
    while !body.reader.scanner.token.is("}") {
        match body.reader.scanner.token.kind {
            Kind::Label => body.block_label()?,
            Kind::Metadata => body.reader.scanner.skip_line()?,
            _ => body.statement()?,
        }
    }
    body.finish(start)
}

impl<'s> Body<'_, 's> {
    fn header(&mut self) -> Result<Vec<passing::Argument>> {
        self.calling_convention()?;
        let (start, result) = (self.reader.scanner.token.span, self.reader.ty()?);
        if result != Ty::Void {
            self.builder.function.result =
                Some(Scalar::of(result, self.reader.scanner.since(start))?.ty);
        }
        self.reader.scanner.expect_kind(Kind::Global, "the function's name")?;
        let params = self.parameters()?;
        self.builder.span = self.reader.scanner.since(self.builder.span);
        let scanner = &mut self.reader.scanner;
        while !scanner.eat("{") {
            match scanner.token {
                word if word.is("personality") => return unsupported(word.span, "exceptions"),
                word if word.is("prefix") || word.is("prologue") => {
                    return unsupported(word.span, "data in its code");
                }
                word if matches!(word.kind, Kind::End | Kind::Local | Kind::Label) => {
                    return scanner.expected("`{`");
                }
                _ => scanner.skip_item(),
            }
        }
        Ok(params)
    }

    fn block_label(&mut self) -> Result<()> {
        let label = self.reader.scanner.token;
        self.check_terminated()?;
        self.reader.scanner.advance();
        Ok(self.builder.place(label.text, label.span)?)
    }

    fn check_terminated(&self) -> Result<()> {
        if self.builder.is_open() {
            self.reader.scanner.expected("a terminator, such as `br` or `ret`")
        } else {
            Ok(())
        }
    }

    fn finish(mut self, start: Span) -> Result<Function> {
        self.check_terminated()?;
        self.reader.scanner.advance();
        if let Some((var, span)) = self.undefined.iter().min_by_key(|entry| entry.1.start) {
            return invalid(
                *span,
                format!("`{}` is never defined", self.builder.function.variable(*var).name),
            );
        }
        self.builder.function.span = self.reader.scanner.since(start);
        let mut function = self.builder.finish(PhiRule::Exact)?;
        if function.calls_setjmp || !self.volatile.is_empty() {
            for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
                if let (Op::Alloca { volatile, .. }, Some(dest)) = (&mut inst.op, inst.dest) {
                    *volatile = function.calls_setjmp || self.volatile.contains(&dest);
                }
            }
        }
        Ok(function)
    }

    fn statement(&mut self) -> Result<()> {
        let scanner = &mut self.reader.scanner;
        let start = scanner.token.span;
        let dest = (scanner.token.kind == Kind::Local).then(|| scanner.advance());
        if dest.is_some() {
            scanner.expect("=")?;
        }
        let opcode = scanner.expect_kind(Kind::Word, "an instruction, a label or `}`")?;
        self.builder.span = start;
        if let (Some(dest), Some(value)) = (dest, self.instruction(opcode, dest)?) {
            self.define(dest, value)?;
        }
        self.builder.check_size()?;
        let scanner = &mut self.reader.scanner;
        if !(scanner.at_new_line() || scanner.token.is(",") || scanner.token.is("}")) {
            return scanner.expected("the end of the instruction");
        }
        scanner.skip_trailer();
        Ok(())
    }

    /// Gives the result, unless there is none or the instruction has defined `dest` itself.
    fn instruction(&mut self, opcode: Token<'s>, dest: Option<Token<'s>>) -> Result<Option<Value>> {
        let value = match opcode.text {
            "load" => self.load()?,
            "getelementptr" => self.element_address()?,
            "icmp" | "fcmp" => self.comparison(opcode.is("fcmp"))?,
            "alloca" => self.stack_area()?,
            "call" | "tail" | "musttail" | "notail" => return self.call(opcode, dest),
            "phi" => {
                return self
                    .phi(dest.map_or_else(|| invalid(opcode.span, "a phi needs a name"), Ok)?)
                    .map(|()| None);
            }
            "store" => return self.store().map(|()| None),
            "fence" => return self.fence().map(|()| None),
            "br" | "ret" | "switch" | "indirectbr" | "unreachable" => {
                return self.terminator(opcode.text).map(|()| None);
            }
            name if OPCODES.contains(&name) => self.arithmetic(opcode)?,
            name if let Some(feature) = missing_feature(name) => {
                return unsupported(opcode.span, feature);
            }
            name => {
                let hint = suggest::hint(name, OPCODES.iter().copied());
                return invalid(opcode.span, format!("there is no instruction `{name}`{hint}"));
            }
        };
        Ok(Some(value))
    }

    /// The text of the present instruction reaches this far.
    fn extend_span(&mut self) {
        self.builder.span.end = self.reader.scanner.end;
    }

    fn define(&mut self, name: Token<'s>, (operand, ty): Value) -> Result<()> {
        let was_computed =
            operand.var().is_some_and(|temporary| self.builder.forget_last_temporary(temporary));
        let var = self.declare(name, ty.ty)?;
        match was_computed {
            true => self.builder.set_last_dest(var),
            false => self.builder.emit(Some(var), Op::Copy(ty.ty), vec![operand]),
        }
        Ok(())
    }

    fn declare(&mut self, name: Token<'s>, ty: Type) -> Result<Var> {
        let (var, is_new) = self.variable(name, ty)?;
        if !is_new && self.undefined.remove(&var).is_none() {
            return invalid(name.span, format!("`{}` is defined twice", name.text));
        }
        Ok(var)
    }

    /// Also gives whether this is the name's first mention.
    fn variable(&mut self, name: Token<'s>, ty: Type) -> Result<(Var, bool)> {
        let known = self.builder.function.variables.len();
        let var = self.builder.variable(name.text, ty);
        match self.builder.function.variable(var).ty {
            earlier if earlier == ty => Ok((var, var.index() == known)),
            earlier => invalid(
                name.span,
                format!("`{}` has type {ty} here, but {earlier} above", name.text),
            ),
        }
    }

    fn operand(&mut self, ty: Scalar) -> Result<Operand> {
        let token = self.reader.scanner.token;
        let operand = if token.kind == Kind::Local {
            self.reader.scanner.advance();
            let (var, is_new) = self.variable(token, ty.ty)?;
            self.undefined.extend(is_new.then_some((var, token.span)));
            var.into()
        } else {
            match self.reader.constant(ty)? {
                Constant { plus: None, bits, .. } => Operand::Const(bits),
                Constant { plus: Some(symbol), minus: None, bits }
                    if let Ok(offset) = i32::try_from(bits as i64) =>
                {
                    Operand::Symbol(symbol, offset)
                }
                _ => {
                    return unsupported(
                        token.span,
                        "a constant expression that is not an address plus a small number",
                    );
                }
            }
        };
        self.extend_span();
        Ok(operand)
    }

    /// A type and an operand, after any flags.
    fn value(&mut self) -> Result<Value> {
        self.reader.skip_attributes_before_type();
        let ty = self.reader.scalar_type()?;
        Ok((self.operand(ty)?, ty))
    }

    fn next_value(&mut self) -> Result<Value> {
        self.reader.scanner.expect(",")?;
        self.value()
    }

    /// Takes a comma, if an operand follows it and not `align` or metadata.
    fn eat_operand_comma(&mut self) -> bool {
        let scanner = &mut self.reader.scanner;
        let is_trailer =
            |next: Token| next.kind == Kind::Metadata || next.is("align") || next.is("addrspace");
        scanner.token.is(",") && !is_trailer(scanner.peek_second()) && scanner.eat(",")
    }
}
