//! Writes an allocated ILOC block as ILOC, in the form that Rice's COMP 412 asks for.
//!
//! ILOC can store only through a register, so a block that spills is allocated again with one
//! register fewer, and the last register holds the addresses of the spills. Those are the first
//! words from 32768 that the block does not use itself.

use crate::Unit;
use regscope_core::{Allocator, Reg};
use regscope_formats::{Language, iloc_opcode};
use regscope_ir::interp::{Interpreter, Limits};
use regscope_ir::{Diagnostic, Function, Inst, Op, Operand, Span, Var};
use regscope_trace::{Options, Target};
use std::collections::HashSet;

/// Where the course's convention puts spills.
const FIRST_SPILL_ADDRESS: u32 = 32768;
const WORD_BYTES: u32 = 4;
/// Lent to a value on its way from one place in memory to another.
const BORROWED: Var = Var(0);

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
        let mut writer = Writer {
            lines: self.simulator_input(),
            address_register: Var(last.into()),
            spill_addresses: self.free_words(block.variables.len() - Reg::COUNT + 1)?,
            is_borrowed_in_use: false,
        };
        block.blocks[0].insts[..block.params.len()].iter().for_each(|it| writer.input(&block, it));
        code(&block).for_each(|inst| writer.inst(inst));
        Ok(writer.lines.iter().flat_map(|line| [line, "\n"]).collect())
    }

    /// The addresses of `count` words for spills. A block has no branches, so one run finds all
    /// that it touches. A register that it never sets is zero there, as in the course's simulator.
    fn free_words(&self, count: usize) -> Result<Vec<u32>, Diagnostic> {
        let mut used = HashSet::new();
        let mut touch = |address: u32| {
            used.extend([address, address.wrapping_add(WORD_BYTES - 1)].map(|at| at / WORD_BYTES))
        };
        for (start, bytes) in self.module.flat_memory.iter().flat_map(|memory| &memory.initial) {
            (*start..)
                .take(bytes.len())
                .step_by(WORD_BYTES as usize)
                .for_each(|at| touch(at as u32));
        }
        let source = &self.module.functions[0];
        let inputs = vec![0; source.params.len()];
        let mut run = Interpreter::new(&self.module, 0, &inputs, Limits::default())?;
        for inst in &source.blocks[0].insts {
            match (&inst.op, inst.uses().last().and_then(|var| run.value(var))) {
                (Op::Load(..) | Op::Store(..), Some(address)) => touch(address as u32),
                (Op::Output(address), _) => touch(*address),
                _ => {}
            }
            run.step(&mut std::io::sink())?;
        }
        let free = (FIRST_SPILL_ADDRESS / WORD_BYTES..).filter(|word| !used.contains(word));
        Ok(free.take(count).map(|word| word * WORD_BYTES).collect())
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
    /// The first is kept for the borrowed register, and the others are the slots'.
    spill_addresses: Vec<u32>,
    /// Until it has been written there is nothing in it to keep, and to store it is an error.
    is_borrowed_in_use: bool,
}

impl Writer {
    /// Says where the block now expects a register that its source reads and never sets.
    fn input(&mut self, block: &Function, arrival: &Inst) {
        let (Some(place), Some(input)) = (arrival.dest, arrival.uses().next()) else { return };
        self.is_borrowed_in_use |= place == BORROWED;
        let place = match is_register(place) {
            true => format!("in r{}", place.0),
            false => format!("at address {}", self.address_of(place)),
        };
        let name = &block.variable(input).name;
        self.lines.push(format!(
            "// The source reads {name} before setting it. Here that value is {place}."
        ));
    }

    fn inst(&mut self, inst: &Inst) {
        self.is_borrowed_in_use |= inst.dest == Some(BORROWED);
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
            return self.spill(from, self.address_of(to));
        }
        let to = to.0;
        match from {
            Operand::Const(bits) => self.lines.push(format!("loadI {} => r{to}", bits as i32)),
            Operand::Var(from) if from.0 == to => {}
            Operand::Var(from) if is_register(from) => {
                self.lines.push(format!("loadI 0 => r{to}"));
                self.lines.push(format!("add r{}, r{to} => r{to} // move", from.0));
            }
            Operand::Var(from) => self.reload(self.address_of(from), to),
            _ => {}
        }
    }

    fn reload(&mut self, address: u32, to: u32) {
        self.lines.push(format!("loadI {address} => r{to}"));
        self.lines.push(format!("load r{to} => r{to} // reload"));
    }

    fn spill(&mut self, from: Operand, address: u32) {
        if let Some(Var(from)) = from.var().filter(|var| is_register(*var)) {
            let pointer = self.address_register.0;
            self.lines.push(format!("loadI {address} => r{pointer}"));
            self.lines.push(format!("store r{from} => r{pointer} // spill"));
            return;
        }
        let kept = self.is_borrowed_in_use.then_some(self.spill_addresses[0]);
        kept.into_iter().for_each(|kept| self.spill(BORROWED.into(), kept));
        self.copy(from, BORROWED);
        self.spill(BORROWED.into(), address);
        kept.into_iter().for_each(|kept| self.reload(kept, BORROWED.0));
    }

    fn address_of(&self, place: Var) -> u32 {
        self.spill_addresses[1 + place.index() - Reg::COUNT]
    }
}
