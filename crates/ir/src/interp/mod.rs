//! Runs a module, one instruction at a time.
//!
//! A variable holds 64 bits or is unassigned. Copies and phis pass that on, and any other read of
//! an unassigned variable is an error. The call stack is explicit, and a clone of the interpreter
//! is a snapshot of the run.

mod arguments;
mod arithmetic;
mod calls;
mod format;
mod hooks;
mod libc;
mod memory;

use std::io::Write;

pub use arguments::parse_args;
pub use arithmetic::convert;
pub use format::value_text;

use crate::{
    Address, BlockId, Conversion, Diagnostic, Function, Inst, Module, Op, Operand, Span, Var,
};
use memory::{Memory, Region};

/// Why an instruction failed. The step that ran it adds the place.
type Fault = String;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub steps: u64,
    pub call_depth: usize,
    /// Bytes of heap, data and frames together.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { steps: 2_000_000_000, call_depth: 1_000_000, memory: 512 << 20 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// With the first function's result, or the argument of `exit`.
    Finished(Option<u64>),
}

/// How a program ended, if it did not fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Its first function returned, with these bits if it gave a result.
    Returned(Option<u64>),
    /// It called `exit` with this status.
    Exited(i32),
}

impl Ending {
    /// The result, or the status.
    pub fn bits(self) -> Option<u64> {
        match self {
            Ending::Returned(bits) => bits,
            Ending::Exited(status) => Some((status as u32).into()),
        }
    }
}

/// One call in progress.
#[derive(Clone, Debug)]
pub struct Frame<'m> {
    pub function: &'m Function,
    pub block: BlockId,
    /// The block's instructions from the next to run. In a caller, that is the call itself.
    rest: &'m [Inst],
    /// Where its variables begin in `Interpreter::values`.
    first_value: usize,
    /// Where its areas begin in `Interpreter::areas`.
    first_area: usize,
    variadic_args: u64,
    /// Whether it runs before or after the program, and so was called by no instruction.
    is_hook: bool,
}

impl Frame<'_> {
    /// The index in its block of the next instruction.
    pub fn position(&self) -> usize {
        self.function.block(self.block).insts.len() - self.rest.len()
    }
}

#[derive(Clone, Debug)]
pub struct Interpreter<'m> {
    module: &'m Module,
    limits: Limits,
    steps: u64,
    status: Status,
    hooks: hooks::Hooks,
    frame: Frame<'m>,
    callers: Vec<Frame<'m>>,
    values: Vec<Option<u64>>,
    /// The stack memory of all frames: the instruction that made each area, and its address.
    /// A frame's own are in order of instruction.
    areas: Vec<((BlockId, usize), u64)>,
    memory: Memory,
    symbol_addresses: Vec<u64>,
    phi_buffer: Vec<Option<u64>>,
    argument_buffer: Vec<u64>,
}

impl<'m> Interpreter<'m> {
    /// Stands before the first instruction of `module.functions[function]`, or of a constructor.
    pub fn new(
        module: &'m Module,
        function: usize,
        args: &[u64],
        limits: Limits,
    ) -> Result<Self, Diagnostic> {
        let function = &module.functions[function];
        arguments::check_count(function, args.len())?;
        let at_start = |fault| Diagnostic::new(function.span, fault);
        let (memory, mut symbol_addresses) =
            Memory::load_module(module, limits.memory).map_err(at_start)?;
        for (&param, &arg) in function.params.iter().zip(args) {
            if let Some(symbol) = function.variable(param).constant {
                symbol_addresses[symbol.index()] = arg;
            }
        }
        let mut interpreter = Interpreter {
            module,
            limits,
            steps: 0,
            status: Status::Running,
            hooks: hooks::Hooks::of(module, &symbol_addresses),
            frame: Frame::entering(function, 0, 0),
            callers: Vec::new(),
            values: Vec::new(),
            areas: Vec::new(),
            memory,
            symbol_addresses,
            phi_buffer: Vec::new(),
            argument_buffer: Vec::new(),
        };
        interpreter.receive(args).and_then(|()| interpreter.enter_next_hook()).map_err(at_start)?;
        Ok(interpreter)
    }

    pub fn frame(&self) -> &Frame<'m> {
        &self.frame
    }

    /// The frames below the current one, outermost first.
    pub fn callers(&self) -> &[Frame<'m>] {
        &self.callers
    }

    /// A variable of the current frame, unless it is unassigned.
    #[inline]
    pub fn value(&self, var: Var) -> Option<u64> {
        self.values[self.frame.first_value + var.index()]
    }

    /// Whether the next instruction, which after a fault is the one that failed, lacks an input.
    pub fn reads_unassigned(&self) -> bool {
        self.frame.rest[0].args.iter().any(|&arg| self.peek(arg).is_none())
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Runs to the end, and gives the result or the argument of `exit`.
    pub fn run(&mut self, out: &mut dyn Write) -> Result<Option<u64>, Diagnostic> {
        self.finish(out).map(Ending::bits)
    }

    /// Runs to the end, and says what kind of end it was.
    pub fn finish(&mut self, out: &mut dyn Write) -> Result<Ending, Diagnostic> {
        while self.step(out)? == Status::Running {}
        Ok(self.hooks.ending.expect("only an ending finishes a run"))
    }

    /// Runs one instruction. A jump also runs the phis of the block that it enters.
    #[inline(always)]
    pub fn step(&mut self, out: &mut dyn Write) -> Result<Status, Diagnostic> {
        if self.status == Status::Running {
            let inst = &self.frame.rest[0];
            if self.steps == self.limits.steps {
                return Err(out_of_steps(inst.span, self.steps));
            }
            self.steps += 1;
            self.execute(inst, out).map_err(|fault| Diagnostic::new(inst.span, fault))?;
        }
        Ok(self.status)
    }

    #[inline(always)]
    fn execute(&mut self, inst: &'m Inst, out: &mut dyn Write) -> Result<(), Fault> {
        let arg = |index: usize| self.read(inst.args[index]);
        let result = match inst.op {
            Op::Copy(ty) => self.peek(inst.args[0]).map(|value| ty.unsigned(value)),
            Op::Unary(op, ty) => Some(arithmetic::unary(op, ty, arg(0)?)),
            Op::Binary(op, ty) => {
                Some(arithmetic::binary(op, ty, arg(0)?, arg(1)?).ok_or("division by zero")?)
            }
            Op::Compare(cond, ty) => Some(arithmetic::holds(cond, ty, arg(0)?, arg(1)?).into()),
            Op::Convert { kind: Conversion::Character, .. } => {
                Some(arithmetic::character(arg(0)?)?)
            }
            Op::Convert { kind, from, to } => Some(convert(kind, from, to, arg(0)?)),
            Op::Select { test, ty } => {
                Some(ty.unsigned(arg(if test.unsigned(arg(0)?) != 0 { 1 } else { 2 })?))
            }
            Op::Address(address) => Some(self.address(address, &inst.args)?),
            Op::Load(ty, address) => {
                Some(self.memory.load(self.address(address, &inst.args)?, ty.bytes())?)
            }
            Op::Store(ty, address) => {
                let (value, address) = (arg(0)?, self.address(address, &inst.args[1..])?);
                self.memory.store(address, ty.bytes(), value)?;
                None
            }
            Op::Jump => return self.go(0),
            Op::Branch(cond, ty) => {
                return self.go(usize::from(!arithmetic::holds(cond, ty, arg(0)?, arg(1)?)));
            }
            _ => return self.execute_rare(inst, out),
        };
        self.complete(inst, result);
        Ok(())
    }

    /// Kept apart so that the loop over the common operations stays small.
    #[inline(never)]
    fn execute_rare(&mut self, inst: &'m Inst, out: &mut dyn Write) -> Result<(), Fault> {
        let arg = |index: usize| self.read(inst.args[index]);
        let mut result = None;
        match &inst.op {
            Op::Alloca { size, .. } => result = Some(self.stack_area(*size)?),
            Op::Alloc { item_size } => match arg(0)? as i64 {
                count @ ..=0 => return Err(format!("cannot allocate {count} items")),
                count => {
                    let size = (count as u64).saturating_mul((*item_size).into());
                    let address = *result.insert(self.memory.allocate(size, Region::Heap)?);
                    if self.module.heap_starts_unwritten {
                        self.memory.mark_unwritten(address);
                    }
                }
            },
            Op::Free => self.memory.free(arg(0)?, Region::Heap)?,
            Op::VaStart => self.start_variadic_list(arg(0)?)?,
            Op::Print(types) => {
                let words = types.iter().enumerate().map(|(n, ty)| Ok(value_text(arg(n)?, *ty)));
                let line = words.collect::<Result<Vec<_>, Fault>>()?.join(" ") + "\n";
                emit(out, line.as_bytes())?;
            }
            Op::Output(address) => {
                let word = self.memory.load((*address).into(), 4)? as i32;
                emit(out, format!("{word}\n").as_bytes())?;
            }
            Op::Read => {
                return Err("a run has nothing to `read`: make this variable an input".into());
            }
            Op::Clobber(mask) => {
                let variables = self.values[self.frame.first_value..].iter_mut().take(64);
                variables
                    .enumerate()
                    .filter(|(n, _)| mask >> n & 1 == 1)
                    .for_each(|(_, v)| *v = None);
            }
            Op::Call(signature) => return self.call(inst, signature, out),
            Op::Return(ty) => {
                let result = ty.map(|ty| arg(0).map(|value| ty.unsigned(value))).transpose()?;
                return self.leave(result);
            }
            Op::Choose => {
                return self.go(self.frame.function.block(self.frame.block).successors.len() - 1);
            }
            Op::Switch(ty, cases) => {
                let value = ty.unsigned(arg(0)?);
                return self.go(cases.iter().position(|case| *case == value).map_or(0, |n| n + 1));
            }
            Op::Unreachable => return Err("reached code that is marked unreachable".into()),
            _ => {}
        }
        self.complete(inst, result);
        Ok(())
    }

    #[inline(always)]
    fn complete(&mut self, inst: &Inst, result: Option<u64>) {
        if let Some(dest) = inst.dest {
            self.values[self.frame.first_value + dest.index()] = result;
        }
        self.frame.rest = &self.frame.rest[1..];
    }

    #[inline(always)]
    fn peek(&self, operand: Operand) -> Option<u64> {
        match operand {
            Operand::Var(var) => self.value(var),
            Operand::Const(bits) => Some(bits),
            Operand::Symbol(symbol, offset) => {
                Some(self.symbol_addresses[symbol.index()].wrapping_add_signed(offset.into()))
            }
            Operand::Undef => None,
        }
    }

    #[inline(always)]
    fn read(&self, operand: Operand) -> Result<u64, Fault> {
        self.peek(operand).ok_or_else(|| self.unassigned(operand))
    }

    #[cold]
    fn unassigned(&self, operand: Operand) -> Fault {
        let function = self.frame.function;
        let name = |var| function.variable(function.source_variable(var)).name.as_str();
        format!("`{}` is read here, but holds no value", operand.var().map_or("undef", name))
    }

    #[inline(always)]
    fn address(&self, Address { scale, offset }: Address, args: &[Operand]) -> Result<u64, Fault> {
        let index = if scale == 0 { 0 } else { self.read(args[1])?.wrapping_mul(scale.into()) };
        Ok(self.read(args[0])?.wrapping_add(index).wrapping_add_signed(offset.into()))
    }

    #[inline(always)]
    fn go(&mut self, successor: usize) -> Result<(), Fault> {
        let (function, from) = (self.frame.function, self.frame.block);
        self.frame.block = function.block(from).successors[successor];
        let block = function.block(self.frame.block);
        self.frame.rest = &block.insts;
        if !block.phis.is_empty() {
            let mut inputs = std::mem::take(&mut self.phi_buffer);
            inputs.extend(block.phis.iter().map(|phi| self.peek(phi.input_from(from))));
            for (phi, input) in block.phis.iter().zip(inputs.drain(..)) {
                self.values[self.frame.first_value + phi.dest.index()] = input;
            }
            self.phi_buffer = inputs;
        }
        Ok(())
    }
}

fn emit(out: &mut dyn Write, bytes: &[u8]) -> Result<(), Fault> {
    out.write_all(bytes).map_err(|error| format!("cannot write the output: {error}"))
}

#[cold]
fn out_of_steps(span: Span, steps: u64) -> Diagnostic {
    Diagnostic::new(span, format!("stopped after {steps} steps: the program may never end"))
}
