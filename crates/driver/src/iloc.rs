//! Writes an allocated ILOC block as ILOC, in the form that Rice's COMP 412 asks for.
//!
//! ILOC can store only through a register, so a block that spills is allocated again with one
//! register fewer, and the last register holds the addresses of the spills.

use crate::Unit;
use regscope_core::{Allocator, Reg};
use regscope_formats::{Language, iloc_opcode};
use regscope_ir::{Diagnostic, Function, Inst, Op, Operand, Span, Var};
use regscope_trace::{Options, Target};

/// Where the course's convention puts spills. A block must keep its own data below.
const FIRST_SPILL_ADDRESS: usize = 32768;
const WORD_BYTES: usize = 4;

impl Unit {
    pub fn allocated_iloc(&self, options: &Options) -> Result<String, Diagnostic> {
        let refuse = |why: &str| Err(Diagnostic::new(Span::default(), why));
        if self.language != Language::Iloc || options.target != Target::Teaching {
            return refuse("only ILOC, on the teaching machine, can be printed as ILOC");
        }
        let simulation = |regs| {
            let options = Options { regs, ..options.clone() };
            self.allocate(0, &options, &mut Allocator::default()).map(|done| done.simulation())
        };
        let mut block = simulation(options.regs)?;
        let last = options.regs - 1;
        if code(&block).any(|inst| inst.dest.is_some_and(|dest| !is_register(dest))) {
            if last < 2 {
                return refuse("this block spills, which takes 3 registers: one holds the address");
            }
            block = simulation(last)?;
        }
        let mut writer =
            Writer { lines: self.simulator_input(), address_register: Var(last.into()) };
        code(&block).for_each(|inst| writer.inst(inst));
        Ok(writer.lines.iter().flat_map(|line| [line, "\n"]).collect())
    }

    fn simulator_input(&self) -> Vec<String> {
        let header = |(address, bytes): &(u64, Vec<u8>)| {
            let words =
                bytes.as_chunks().0.iter().map(|word| format!(" {}", i32::from_le_bytes(*word)));
            format!("//SIM INPUT: -i {address}{}", words.collect::<String>())
        };
        self.module.flat_memory.iter().flat_map(|memory| &memory.initial).map(header).collect()
    }
}

/// Without the copies that bring in the registers that the block never sets.
fn code(block: &Function) -> impl Iterator<Item = &Inst> {
    block.blocks[0].insts.iter().skip(block.params.len())
}

/// In a simulation, any other variable is a place on the stack.
fn is_register(var: Var) -> bool {
    var.index() < Reg::COUNT
}

struct Writer {
    lines: Vec<String>,
    address_register: Var,
}

impl Writer {
    fn inst(&mut self, inst: &Inst) {
        let reads: Vec<u32> = inst.uses().map(|var| var.0).collect();
        self.lines.push(match (&inst.op, inst.dest, &reads[..]) {
            (Op::Copy(_), Some(dest), _) => return self.copy(inst.args[0], dest),
            (Op::Binary(op, _), Some(Var(dest)), [a, b]) => {
                format!("{} r{a}, r{b} => r{dest}", iloc_opcode(*op))
            }
            (Op::Load(..), Some(Var(dest)), [address]) => format!("load r{address} => r{dest}"),
            (Op::Store(..), _, [value, address]) => format!("store r{value} => r{address}"),
            (Op::Output(address), ..) => format!("output {address}"),
            (Op::Nop, ..) => "nop".into(),
            _ => return,
        });
    }

    fn copy(&mut self, from: Operand, to: Var) {
        if !is_register(to) {
            return self.spill(from, address_of(to));
        }
        let to = to.0;
        match from {
            Operand::Const(bits) => self.lines.push(format!("loadI {} => r{to}", bits as i32)),
            Operand::Var(from) if from.0 == to => {}
            Operand::Var(from) if is_register(from) => {
                self.lines.push(format!("loadI 0 => r{to}"));
                self.lines.push(format!("add r{}, r{to} => r{to} // move", from.0));
            }
            Operand::Var(from) => self.reload(address_of(from), to),
            _ => {}
        }
    }

    fn reload(&mut self, address: usize, to: u32) {
        self.lines.push(format!("loadI {address} => r{to}"));
        self.lines.push(format!("load r{to} => r{to} // reload"));
    }

    fn spill(&mut self, from: Operand, address: usize) {
        if let Some(Var(from)) = from.var().filter(|var| is_register(*var)) {
            let pointer = self.address_register.0;
            self.lines.push(format!("loadI {address} => r{pointer}"));
            self.lines.push(format!("store r{from} => r{pointer} // spill"));
            return;
        }
        // The value needs a register on its way, so the first is borrowed.
        let borrowed = Var(0);
        self.spill(borrowed.into(), FIRST_SPILL_ADDRESS);
        self.copy(from, borrowed);
        self.spill(borrowed.into(), address);
        self.reload(FIRST_SPILL_ADDRESS, borrowed.0);
    }
}

/// The first word is kept for a borrowed register.
fn address_of(place: Var) -> usize {
    FIRST_SPILL_ADDRESS + WORD_BYTES * (1 + place.index() - Reg::COUNT)
}
