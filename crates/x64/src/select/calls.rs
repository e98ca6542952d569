//! Calls and returns under System V. Printing and the heap are calls to the runtime.

use super::Selector;
use crate::op::{Call, Callee, Op};
use crate::registers::{self, CALLER_SAVED, FLOAT_ARGUMENTS, RAX, result_register};
use regscope_core::{self as core, Constraint, Value};
use regscope_ir::{self as ir, Conversion, Definition, Operand, Signature, Span, Type};

/// A span in one word, for the runtime to say where a program failed.
pub fn packed(span: Span) -> u64 {
    u64::from(span.start) | u64::from(span.end) << 32
}

fn signature(params: &[Type], result: Option<Type>) -> Signature {
    Signature { params: params.to_vec(), result, variadic_from: None }
}

impl Selector<'_> {
    pub(super) fn call(&mut self, dest: Option<Value>, signature: &Signature, args: &[Operand]) {
        let (callee, is_ours) = match args[0] {
            Operand::Symbol(symbol, 0) => {
                let definition = &self.module.symbol(symbol).definition;
                (Callee::Symbol(symbol), matches!(definition, Definition::Function(_)))
            }
            _ => (Callee::Value, false),
        };
        // Other compilers' code counts on narrow arguments being extended to 32 bits.
        let extend = |(&arg, &ty): (&Operand, &Type)| match ty.bytes() {
            1 | 2 if !is_ours => (self.widened(arg, Conversion::Value, ty, Type::I32), Type::I32),
            _ => (arg, ty),
        };
        let passed: Vec<_> = args[1..].iter().zip(&signature.params).map(extend).collect();
        self.pass(dest, passed);
        if callee == Callee::Value {
            self.register_or_slot(args[0], Type::Ptr);
        }
        if signature.variadic_from.is_some() {
            let floats = signature.params.iter().filter(|ty| ty.is_float()).count();
            let in_registers = Operand::Const(floats.min(FLOAT_ARGUMENTS.len()) as u64);
            let in_registers = self.value(in_registers, Type::I32);
            self.add(in_registers, Constraint::Fixed(RAX));
        }
        self.finish_call(dest, callee, signature.clone());
    }

    pub(super) fn call_runtime(&mut self, dest: Option<Value>, op: &ir::Op, args: &[Operand]) {
        let args = match *op {
            ir::Op::Alloc { item_size } => {
                vec![args[0], Operand::Const(item_size.into()), Operand::Const(packed(self.span))]
            }
            ir::Op::Output(address) => vec![Operand::Const(address.into())],
            ir::Op::Read => vec![Operand::Const(packed(self.span))],
            _ => args.to_vec(),
        };
        let signature = signature(&vec![Type::I64; args.len()], dest.map(|_| Type::Ptr));
        self.pass(dest, args.into_iter().map(|arg| (arg, Type::I64)));
        self.finish_call(dest, Callee::Runtime(op.clone()), signature);
    }

    /// One call for each word, which is passed the character to put after it.
    pub(super) fn print(&mut self, types: &[Type], args: &[Operand]) {
        let printed = |&ty: &Type| match ty {
            Type::I8 | Type::I16 | Type::I32 => Type::I64,
            Type::F32 => Type::F64,
            _ => ty,
        };
        let mut line = Some(types.iter().map(printed).collect());
        for (word, (&arg, narrow)) in args.iter().zip(types).enumerate() {
            let (ty, line) = (printed(narrow), line.take_if(|_| word + 1 == args.len()));
            let arg = self.widened(arg, Conversion::Value, *narrow, ty);
            let after = Operand::Const(if line.is_some() { b'\n' } else { b' ' }.into());
            self.pass(None, [(arg, ty), (after, Type::I32)]);
            let callee = Callee::Print { word: word as u32, line };
            self.finish_call(None, callee, signature(&[ty, Type::I32], None));
        }
        if line.is_some() {
            self.finish_call(None, Callee::Print { word: 0, line }, signature(&[], None));
        }
    }

    fn pass(&mut self, dest: Option<Value>, args: impl IntoIterator<Item = (Operand, Type)>) {
        if let Some(dest) = dest {
            let place = result_register(self.lowering.type_of(dest));
            self.pending.push(core::Operand::write(dest, place));
        }
        let mut places = registers::arguments();
        for (arg, ty) in args {
            let value = self.value(arg, ty);
            self.add(value, places.next(ty));
        }
    }

    fn finish_call(&mut self, dest: Option<Value>, callee: Callee, signature: Signature) {
        let call = Call { callee, signature, keeps_result: dest.is_some() };
        self.finish_clobbering(Op::Call(call.into()), CALLER_SAVED);
    }

    pub(super) fn leave(&mut self, result: Option<Type>, args: &[Operand]) {
        for (index, &arg) in args.iter().enumerate() {
            let ty = result.filter(|_| index == 0);
            // A fragment has no caller, so its result is simply live at the end.
            let place = ty.filter(|_| !self.function.fragment).map(result_register);
            let value = self.lowering.value(arg, ty.unwrap_or(Type::I64));
            self.add(value, place.unwrap_or(Constraint::Any));
        }
        self.finish(Op::Return(result, args.len()));
    }
}
