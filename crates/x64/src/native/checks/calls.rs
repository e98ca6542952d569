//! Finds the calls that may leave a variable unassigned, and has caller and callee tell each other.
//!
//! A callee that gives no result says so in the runtime's `no_result`. A call through a pointer may
//! pass too few arguments, and says how many in `passed`. Most programs need neither.

use super::writer::Writer;
use regscope_ir::{Address, BinaryOp, Cond, Definition, Function, Inst, Module, Op, Operand};
use regscope_ir::{SymbolId, Type};
use std::collections::HashSet;

const ZERO: Operand = Operand::Const(0);

#[derive(Default)]
pub struct Calls {
    /// The functions that can return without a result, and whether a pointer may lead to one.
    silent: HashSet<SymbolId>,
    pointer_may_be_silent: bool,
    /// Whether every return must say if it gives a result.
    notes_results: bool,
    /// By index, the functions that a call through a pointer may pass too little.
    short_changed: HashSet<usize>,
}

/// How many arguments it passes, if it is a call through a pointer.
fn passed_indirectly(inst: &Inst) -> Option<usize> {
    let is_indirect = matches!(inst.op, Op::Call(_)) && inst.args[0].var().is_some();
    is_indirect.then(|| inst.args.len() - 1)
}

fn can_return_nothing(function: &Function) -> bool {
    let mut blocks = function.blocks.iter().zip(function.reachable_blocks());
    blocks.any(|(block, is_reached)| {
        is_reached && block.insts.iter().any(|it| it.op == Op::Return(None))
    })
}

impl Calls {
    pub fn of(module: &Module) -> Self {
        let insts = || module.functions.iter().flat_map(super::insts);
        let fewest_passed = insts().filter_map(passed_indirectly).min();
        let pointed_at: HashSet<_> = super::addresses_taken(module).collect();
        let mut calls = Self::default();
        for (id, symbol) in (0..).map(SymbolId).zip(&module.symbols) {
            // The runtime's functions have their symbols, but are not in the module yet.
            let Definition::Function(index) = symbol.definition else { continue };
            let Some(function) = module.functions.get(index) else { continue };
            if can_return_nothing(function) {
                calls.silent.insert(id);
                calls.pointer_may_be_silent |= pointed_at.contains(&id);
                calls.notes_results |= function.result.is_some();
            }
            if pointed_at.contains(&id)
                && fewest_passed.is_some_and(|it| it < function.params.len())
            {
                calls.short_changed.insert(index);
            }
        }
        calls.notes_results |= insts().any(|inst| calls.may_lack_result(inst));
        calls
    }

    pub fn need_notes(&self) -> bool {
        self.notes_results || !self.short_changed.is_empty()
    }

    pub fn may_lack_result(&self, inst: &Inst) -> bool {
        match (&inst.op, inst.dest, inst.args.first()) {
            (Op::Call(_), Some(_), Some(Operand::Symbol(callee, _))) => {
                self.silent.contains(callee)
            }
            (Op::Call(_), Some(_), _) => self.pointer_may_be_silent,
            _ => false,
        }
    }

    pub fn may_lack_arguments(&self, function: usize) -> bool {
        self.short_changed.contains(&function)
    }

    /// At the function's entry: for each of its `count` parameters, 1 if it was passed, or else 0.
    pub fn received(&self, writer: &mut Writer, function: usize, count: usize) -> Vec<Operand> {
        if !self.may_lack_arguments(function) {
            return vec![Operand::Const(1); count];
        }
        // With no note, this wraps round to more than any function takes.
        let note = writer.load(writer.runtime("passed"), 0);
        let passed = writer.binary(BinaryOp::Sub, note, Operand::Const(1));
        write_note(writer, "passed", 0);
        let is_passed =
            |n| writer.compute(Op::Compare(Cond::UGt, Type::I64), vec![passed, Operand::Const(n)]);
        (0..count as u64).map(is_passed).collect()
    }

    /// Writes `inst` with its notes. If it may lack its result, gives what says that it has one.
    pub fn write(&self, writer: &mut Writer, inst: Inst) -> Option<Operand> {
        let may_lack = self.may_lack_result(&inst);
        let passed = passed_indirectly(&inst).filter(|_| !self.short_changed.is_empty());
        match inst.op {
            Op::Return(result) if self.notes_results => {
                write_note(writer, "no_result", result.is_none().into())
            }
            // A function of C's neither writes a note nor clears one.
            _ if may_lack => write_note(writer, "no_result", 0),
            _ => {}
        }
        passed.into_iter().for_each(|count| write_note(writer, "passed", count as u64 + 1));
        writer.push(inst);
        passed.into_iter().for_each(|_| write_note(writer, "passed", 0));
        may_lack.then(|| {
            let lacks = writer.load(writer.runtime("no_result"), 0);
            writer.compute(Op::Compare(Cond::Eq, Type::I64), vec![lacks, ZERO])
        })
    }
}

fn write_note(writer: &mut Writer, name: &str, word: u64) {
    let args = vec![Operand::Const(word), writer.runtime(name)];
    writer.emit(None, Op::Store(Type::I64, Address::default()), args);
}
