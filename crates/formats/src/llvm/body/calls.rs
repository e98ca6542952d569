//! Calls, and the calls to the C library that stand in for some intrinsics.

use regscope_ir::{Op, Operand, Signature, Type};

use super::{Body, Value, intrinsics};
use crate::llvm::scanner::{Kind, Token};
use crate::llvm::types::{Scalar, Ty};
use crate::llvm::{Result, invalid, unsupported};

/// Known by name too, because Compiler Explorer removes the attributes that say so.
const RETURN_TWICE: [&str; 6] =
    ["setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext"];

impl<'s> Body<'_, 's> {
    pub(super) fn call(&mut self, opcode: Token, dest: Option<Token<'s>>) -> Result<Option<Value>> {
        if !opcode.is("call") {
            self.reader.scanner.expect("call")?;
        }
        let is_ours = self.calling_convention()?;
        let (start, result) = (self.reader.scanner.token.span, self.reader.ty()?);
        let variadic_from = self
            .reader
            .scanner
            .token
            .is("(")
            .then(|| self.named_parameters())
            .transpose()?
            .flatten();
        let name = self.reader.scanner.token;
        if let Some(intrinsic) =
            name.text.strip_prefix("llvm.").filter(|_| name.kind == Kind::Global)
        {
            self.reader.scanner.advance();
            if intrinsics::has_no_effect(intrinsic) {
                self.reader.scanner.skip_trailer();
                return Ok(dest.map(|_| (Operand::Const(0), Scalar::whole(Type::Ptr))));
            }
            let args: Vec<Value> =
                self.arguments()?.iter().map(|argument| (argument.operand, argument.ty)).collect();
            self.call_attributes()?;
            return self.intrinsic(name, &args, result, dest);
        }
        let result = (result != Ty::Void).then(|| Scalar::of(result, start)).transpose()?;
        let callee = self.operand(Scalar::whole(Type::Ptr))?;
        let arguments = self.arguments()?;
        self.check_variadic(&arguments, variadic_from.is_some())?;
        self.builder.function.calls_setjmp |=
            self.call_attributes()? || RETURN_TWICE.contains(&name.text);
        if variadic_from > Some(arguments.len()) {
            return invalid(self.builder.span, "this call has fewer arguments than its type names");
        }
        let (mut args, params) = self.passed(&arguments, is_ours);
        args.insert(0, callee);
        let op =
            Op::Call(Signature { params, result: result.map(|ty| ty.ty), variadic_from }.into());
        let Some(ty) = result else {
            self.builder.emit(None, op, args);
            return Ok(None);
        };
        let returned = self.compute(op, args, ty.ty);
        Ok(Some((if ty.bits == 1 { returned } else { self.normalise(returned, ty) }, ty)))
    }

    /// From a function type such as `(ptr, ...)`: how many parameters come before the dots, if any.
    fn named_parameters(&mut self) -> Result<Option<usize>> {
        self.reader.scanner.advance();
        let mut count = 0;
        while !self.reader.scanner.eat(")") {
            if self.reader.scanner.eat("...") {
                return self.reader.scanner.expect(")").map(|()| Some(count));
            }
            self.reader.ty()?;
            self.reader.scanner.eat(",");
            count += 1;
        }
        Ok(None)
    }

    /// Takes what follows the arguments, and gives whether it says that the callee returns twice.
    fn call_attributes(&mut self) -> Result<bool> {
        let (scanner, mut returns_twice) = (&mut self.reader.scanner, false);
        while !scanner.at_new_line() && !scanner.token.is(",") && !scanner.token.is("}") {
            if scanner.token.is("[") {
                return unsupported(scanner.token.span, "operand bundles");
            }
            returns_twice |= scanner.token.is("returns_twice")
                || self.reader.returns_twice.contains(scanner.token.text);
            scanner.skip_item();
        }
        Ok(returns_twice)
    }

    fn library_call(
        &mut self,
        name: &'static str,
        args: &[(Operand, Type)],
        result: Option<Type>,
    ) -> (Op, Vec<Operand>) {
        let signature = Signature {
            params: args.iter().map(|arg| arg.1).collect(),
            result,
            variadic_from: None,
        };
        let callee = Operand::Symbol(self.reader.symbols.id(name), 0);
        (
            Op::Call(signature.into()),
            [callee].into_iter().chain(args.iter().map(|arg| arg.0)).collect(),
        )
    }

    pub(super) fn call_library(&mut self, name: &'static str, args: &[(Operand, Type)]) {
        let (op, args) = self.library_call(name, args, None);
        self.builder.emit(None, op, args);
    }

    pub(super) fn call_math(
        &mut self,
        double: &'static str,
        single: &'static str,
        ty: Type,
        args: &[Operand],
    ) -> Operand {
        let args: Vec<_> = args.iter().map(|arg| (*arg, ty)).collect();
        let (op, args) =
            self.library_call(if ty == Type::F32 { single } else { double }, &args, Some(ty));
        self.compute(op, args, ty)
    }
}
