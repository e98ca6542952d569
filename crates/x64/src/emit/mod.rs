//! From allocated instructions to final ones: places for operands, the allocator's moves, a frame,
//! and jumps only where control cannot fall through.

mod arithmetic;
mod branches;
mod division;
mod frame;
mod layout;
mod moves;
mod switch;

use crate::asm::{Address, Asm, Base, Cause, Code, Label, Mnemonic, Place};
use crate::op::{Arg, Call, Callee, Memory, Op};
use frame::Frame;
use layout::Layout;
use regscope_core::{Allocation, Block, Function, Inst, Loc, Operand};
use regscope_ir::lower::{Kind, Lowered};
use regscope_ir::{self as ir, Definition, Module, Type};
use std::collections::BTreeMap;

/// What a function does where the IR says that a program has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failures {
    /// It calls the runtime, which says what the interpreter would.
    Reported,
    /// It does not look, as C need not.
    Ignored,
}

struct Emitter<'a> {
    module: &'a Module,
    lowered: &'a Lowered<Op>,
    function: &'a Function,
    allocation: &'a Allocation,
    failures: Failures,
    frame: Frame,
    layout: Layout,
    code: Code,
    /// Code that seldom runs, and then the jump tables. Both follow the last block.
    cold: Vec<(Asm, Cause)>,
    tables: Vec<Asm>,
    floats: BTreeMap<u64, Label>,
    /// The code of each switch, for the later copies of a block that is repeated.
    switches: BTreeMap<Inst, Vec<(Asm, Cause)>>,
    /// The block that will be written next.
    following: Option<Block>,
    inst: Inst,
    cause: Cause,
}

/// `allocation` must have passed the checker.
pub fn emit(
    module: &Module,
    source: &ir::Function,
    lowered: &Lowered<Op>,
    allocation: &Allocation,
    failures: Failures,
) -> Code {
    let function = &lowered.function;
    let lines = Vec::with_capacity(function.insts().len() + allocation.edits.len());
    let mut emitter = Emitter {
        module,
        lowered,
        function,
        allocation,
        failures,
        frame: Frame::new(source, lowered, allocation),
        layout: Layout::new(lowered, allocation),
        code: Code { lines, labels: function.blocks().len() as u32 },
        cold: Vec::new(),
        tables: Vec::new(),
        floats: BTreeMap::new(),
        switches: BTreeMap::new(),
        following: None,
        inst: Inst(0),
        cause: Cause::Frame,
    };
    emitter.prologue();
    let order = std::mem::take(&mut emitter.layout.order);
    for (index, &block) in order.iter().enumerate() {
        emitter.following = order.get(index + 1).copied();
        emitter.enter(block);
        emitter.body(block);
    }
    emitter.finish()
}

impl<'a> Emitter<'a> {
    fn body(&mut self, block: Block) {
        self.edits(self.layout.at_top[block].clone());
        for inst in self.function.insts_of(block).skip(1) {
            self.edits(self.layout.before[inst].clone());
            (self.inst, self.cause) = (inst, Cause::Inst(inst));
            if let Kind::Op(op) = &self.lowered.insts[inst].0 {
                self.op(op);
            }
        }
    }

    fn op(&mut self, op: &'a Op) {
        match *op {
            Op::Area { .. } | Op::Truncate(_) | Op::Nop => {}
            Op::Constant(ty, constant) => self.define_constant(ty, constant),
            Op::Load(ty, from) => self.copy(self.operand(0, ty), self.arg(Arg::Memory(from), ty)),
            Op::Store(ty, to, value) => self.store(ty, to, value),
            Op::Lea(ty, memory) => self.lea(ty, memory),
            Op::Convert { kind, from, to, source } => self.convert(kind, from, to, source),
            Op::Unary(op, ty) => self.unary(op, ty),
            Op::Binary(op, ty, right) => self.binary(op, ty, right),
            Op::Scale(ty, left, by) => self.scale(ty, left, by),
            Op::Update(op, ty, memory, right) => self.update(op, ty, memory, right),
            Op::Divide(op, ty) => self.divide(op, ty),
            Op::DivideBy(op, ty, by) => self.divide_by(op, ty, by),
            Op::Set(test) => self.set(test),
            Op::Select(test, ty) => self.select(test, ty),
            Op::Call(ref call) => self.call(call),
            Op::VaStart => self.start_variadic_list(),
            Op::Fence => self.put(Mnemonic::Mfence, []),
            Op::Jump => self.jump(),
            Op::Branch(test) => self.branch(test),
            Op::Switch(ty, ref cases) => self.switch(ty, cases),
            Op::Return(..) => self.epilogue(),
            Op::Unreachable if self.failures == Failures::Reported => self.fail("unreachable_code"),
            Op::Unreachable => self.put(Mnemonic::Ud2, []),
        }
    }

    fn call(&mut self, call: &Call) {
        let callee = match (&call.callee, call.routine()) {
            (_, Some(routine)) => Place::Routine(routine),
            (&Callee::Symbol(symbol), _) => match self.module.symbol(symbol).definition {
                Definition::Function(_) => Place::Function(symbol),
                _ => Place::Memory(Base::Got(symbol).plus(0), 8),
            },
            _ => {
                let index = usize::from(call.keeps_result) + call.signature.params.len();
                self.place(self.allocation.places(self.function, self.inst)[index], 8)
            }
        };
        self.put(Mnemonic::Call, [callee]);
    }

    /// Calls a routine that never returns, with this instruction's place in the source.
    fn fail(&mut self, routine: &'static str) {
        let span = crate::select::packed(self.lowered.insts[self.inst].1);
        self.copy(Place::Reg(crate::registers::RDI, 8), Place::Immediate(span as i64));
        self.put(Mnemonic::Call, [Place::Routine(routine)]);
    }

    fn finish(mut self) -> Code {
        self.code.lines.append(&mut self.cold);
        // Each float takes 16 aligned bytes, since that is what `xorps` reads.
        let floats = self.floats.iter();
        let data = floats.flat_map(|(&bits, &at)| [Asm::Label(at), Asm::Quad(bits), Asm::Quad(0)]);
        let mut data = data.chain(self.tables).peekable();
        let padding = data.peek().map(|_| Asm::Align);
        self.code.lines.extend(padding.into_iter().chain(data).map(|asm| (asm, Cause::Frame)));
        self.code
    }

    fn mention(&self, index: u8) -> (Operand, Loc) {
        let at = self.function.operand_range(self.inst).start + usize::from(index);
        (self.function.all_operands()[at], self.allocation.operands[at])
    }

    /// Where an operand is. A constant with no place is an immediate, whatever its class.
    fn operand(&self, index: u8, ty: Type) -> Place {
        match self.mention(index) {
            (operand, Loc::Constant) => match self.lowered.values[operand.value].constant {
                Some(ir::Operand::Const(bits)) => Place::Immediate(ty.signed(bits)),
                _ => Place::Immediate(0),
            },
            (_, place) => self.place(place, ty.bytes() as u8),
        }
    }

    fn arg(&self, arg: Arg, ty: Type) -> Place {
        match arg {
            Arg::Operand(index) => self.operand(index, ty),
            Arg::Immediate(number) => Place::Immediate(number.into()),
            Arg::Memory(memory) => Place::Memory(self.address(memory), ty.bytes() as u8),
        }
    }

    /// An argument of arithmetic, where a float constant must be read from memory.
    fn input(&mut self, arg: Arg, ty: Type) -> Place {
        match self.arg(arg, ty) {
            Place::Immediate(bits) if ty.is_float() => self.float(bits, ty.bytes() as u8),
            place => place,
        }
    }

    fn address(&self, Memory { base, index, scale, offset }: Memory) -> Address {
        let start = match base.map(|base| self.mention(base)) {
            None => Base::Zero.plus(0),
            Some((_, Loc::Reg(reg))) => Base::Reg(reg).plus(0),
            Some((literal, _)) => match self.lowered.values[literal.value].constant {
                Some(ir::Operand::Symbol(symbol, offset)) => Base::Symbol(symbol).plus(offset),
                _ => self.frame.area(literal.value),
            },
        };
        let index = index.and_then(|index| self.mention(index).1.reg()).map(|reg| (reg, scale));
        Address { index, offset: start.offset + offset, ..start }
    }

    fn float(&mut self, bits: i64, size: u8) -> Place {
        let bits = if size == 4 { (bits as u32).into() } else { bits as u64 };
        let label = self.floats.get(&bits).copied().unwrap_or_else(|| self.new_label());
        self.floats.insert(bits, label);
        Place::Memory(Base::Label(label).plus(0), size)
    }

    fn new_label(&mut self) -> Label {
        self.code.labels += 1;
        Label(self.code.labels - 1)
    }

    fn bind(&mut self, label: Label) {
        self.code.lines.push((Asm::Label(label), self.cause));
    }

    /// Writes code that is set aside, and gives its label.
    fn out_of_line(&mut self, write: impl FnOnce(&mut Self)) -> Label {
        let (label, first) = (self.new_label(), self.code.lines.len());
        self.bind(label);
        write(self);
        self.cold.extend(self.code.lines.drain(first..));
        label
    }

    fn put<const N: usize>(&mut self, mnemonic: Mnemonic, given: [Place; N]) {
        let mut places = [Place::None; 3];
        places[..N].copy_from_slice(&given);
        self.code.lines.push((Asm::Inst(mnemonic, places), self.cause));
    }
}
