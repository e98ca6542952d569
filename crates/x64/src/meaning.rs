//! What each instruction does, as IR, so that the interpreter can run allocated x86-64 code.

use crate::op::{Arg, Call, Callee, Memory, Op, Test};
use regscope_ir::{self as ir, Address, BinaryOp, Inst, Operand, Span, Type, Var};

/// Variables from here on are scratch, since no instruction has so many operands.
const SCRATCH: u32 = 1 << 30;
/// The words of a line wait from here on, until the last one prints them all.
const WORDS: u32 = SCRATCH + 16;
const RESULT: Option<Var> = Some(Var(0));

#[derive(Default)]
struct Steps(Vec<Inst>);

fn operand(index: impl Into<u32>) -> Operand {
    Var(index.into()).into()
}

fn constant(number: i32, ty: Type) -> Operand {
    Operand::Const(ty.unsigned(i64::from(number) as u64))
}

fn address(Memory { base, index, scale, offset }: Memory) -> (Address, Vec<Operand>) {
    let args = [base.map_or(Operand::Const(0), operand)].into_iter().chain(index.map(operand));
    (Address { scale: index.map_or(0, |_| scale), offset }, args.collect())
}

pub fn meaning(op: &Op) -> Vec<Inst> {
    let mut steps = Steps::default();
    let (dest, op, args) = steps.last_of(op);
    steps.push(dest, op, args);
    steps.0
}

type Step = (Option<Var>, ir::Op, Vec<Operand>);

impl Steps {
    /// Adds all the steps but the last, which it gives.
    fn last_of(&mut self, op: &Op) -> Step {
        let (first, second) = (operand(1_u8), operand(2_u8));
        match *op {
            Op::Area { size, align } => {
                (RESULT, ir::Op::Alloca { size, align, volatile: false }, vec![])
            }
            Op::Constant(ty, constant) => (RESULT, ir::Op::Copy(ty), vec![constant]),
            Op::Load(ty, from) => {
                (RESULT, ir::Op::Copy(ty), vec![self.read(Arg::Memory(from), ty)])
            }
            Op::Store(ty, to, value) => store(ty, to, self.read(value, ty)),
            Op::Lea(_, memory) => {
                let (address, args) = address(memory);
                (RESULT, ir::Op::Address(address), args)
            }
            Op::Convert { kind, from, to, source } => {
                (RESULT, ir::Op::Convert { kind, from, to }, vec![self.read(source, from)])
            }
            Op::Truncate(ty) => (RESULT, ir::Op::Copy(ty), vec![first]),
            Op::Unary(op, ty) => (RESULT, ir::Op::Unary(op, ty), vec![first]),
            Op::Binary(op, ty, right) => binary(op, ty, first, self.read(right, ty)),
            Op::Scale(ty, left, by) => {
                binary(BinaryOp::Mul, ty, self.read(left, ty), constant(by, ty))
            }
            Op::Update(op, ty, memory, right) => {
                let args = vec![self.read(Arg::Memory(memory), ty), self.read(right, ty)];
                store(ty, memory, self.compute(ir::Op::Binary(op, ty), args))
            }
            Op::Divide(op, ty) => binary(op, ty, first, second),
            Op::DivideBy(op, ty, by) => binary(op, ty, first, constant(by, ty)),
            Op::Set(test) => (RESULT, ir::Op::Compare(test.cond, test.ty), self.sides(test)),
            Op::Select(test, ty) => {
                let sides = self.sides(test);
                let holds = self.compute(ir::Op::Compare(test.cond, test.ty), sides);
                (RESULT, ir::Op::Select { test: Type::Bool, ty }, vec![holds, second, first])
            }
            Op::Call(ref call) => self.call(call),
            Op::VaStart => (None, ir::Op::VaStart, vec![operand(0_u8)]),
            Op::Fence => (None, ir::Op::Fence, vec![]),
            Op::Nop => (None, ir::Op::Nop, vec![]),
            Op::Jump => (None, ir::Op::Choose, vec![]),
            Op::Branch(test) => (None, ir::Op::Branch(test.cond, test.ty), self.sides(test)),
            Op::Switch(ty, ref cases) => {
                (None, ir::Op::Switch(ty, cases.clone()), vec![operand(0_u8)])
            }
            Op::Return(ty, _) => {
                (None, ir::Op::Return(ty), ty.map(|_| operand(0_u8)).into_iter().collect())
            }
            Op::Unreachable => (None, ir::Op::Unreachable, vec![]),
        }
    }

    fn call(&mut self, Call { callee, signature, keeps_result }: &Call) -> Step {
        let (dest, first) = (RESULT.filter(|_| *keeps_result), u32::from(*keeps_result));
        let end = first + signature.params.len() as u32;
        let call = |callee| {
            let args = [callee].into_iter().chain((first..end).map(operand)).collect();
            (dest, ir::Op::Call(signature.clone().into()), args)
        };
        match callee {
            Callee::Symbol(symbol) => call(Operand::Symbol(*symbol, 0)),
            Callee::Value => call(operand(end)),
            Callee::Runtime(op) => (dest, op.clone(), vec![operand(first)]),
            Callee::Print { word, line } => {
                if let Some(&ty) = signature.params.first() {
                    self.push(Some(Var(WORDS + word)), ir::Op::Copy(ty), vec![operand(0_u8)]);
                }
                let Some(types) = line else { return (None, ir::Op::Nop, vec![]) };
                let words = (WORDS..).take(types.len()).map(operand).collect();
                (None, ir::Op::Print(types.clone()), words)
            }
        }
    }

    fn sides(&mut self, Test { ty, left, right, masks, .. }: Test) -> Vec<Operand> {
        let sides = vec![self.read(left, ty), self.read(right, ty)];
        if !masks {
            return sides;
        }
        vec![self.compute(ir::Op::Binary(BinaryOp::And, ty), sides), Operand::Const(0)]
    }

    fn read(&mut self, arg: Arg, ty: Type) -> Operand {
        match arg {
            Arg::Operand(index) => operand(index),
            Arg::Immediate(number) => constant(number, ty),
            Arg::Memory(memory) => {
                let (address, args) = address(memory);
                self.compute(ir::Op::Load(ty, address), args)
            }
        }
    }

    fn compute(&mut self, op: ir::Op, args: Vec<Operand>) -> Operand {
        let scratch = Var(SCRATCH + self.0.len() as u32);
        self.push(Some(scratch), op, args);
        scratch.into()
    }

    fn push(&mut self, dest: Option<Var>, op: ir::Op, args: Vec<Operand>) {
        self.0.push(Inst { dest, op, args, span: Span::default() });
    }
}

fn binary(op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Step {
    (RESULT, ir::Op::Binary(op, ty), vec![left, right])
}

fn store(ty: Type, to: Memory, value: Operand) -> Step {
    let (address, args) = address(to);
    (None, ir::Op::Store(ty, address), [value].into_iter().chain(args).collect())
}
