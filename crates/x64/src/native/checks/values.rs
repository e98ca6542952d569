//! Stops a program that reads a variable which holds no value, or makes a character of a number
//! that is none.
//!
//! Each variable that may be unassigned gets a flag, which says whether it has a value now. Copies
//! and phis pass the flags on with the values, and any other reader tests them.

use super::calls::Calls;
use super::writer::{Writer, rewrite};
use super::{Routines, insts};
use crate::text::RUNTIME_PREFIX;
use regscope_ir::live_on_entry;
use regscope_ir::{BinaryOp, BlockId, Cond, Conversion, Data, Definition, Diagnostic};
use regscope_ir::{Function, Inst, Linkage, Module, Op, Operand, Phi, Symbol, SymbolId, Type, Var};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

const FLAG: Type = Type::I64;
const NO: Operand = Operand::Const(0);
const YES: Operand = Operand::Const(1);

pub fn check_values(module: &mut Module, routines: &Routines) -> Result<(), Diagnostic> {
    let calls = Calls::of(module);
    for (index, function) in module.functions.iter_mut().enumerate() {
        let doubtful = maybe_unassigned(function, index, &calls)?;
        if doubtful.is_empty() && !calls.need_notes() && !insts(function).any(makes_character) {
            continue;
        }
        let flag = |var| (var, Flag::new(function, var, &mut module.symbols));
        let flags = Flags(doubtful.into_iter().map(flag).collect());
        flags.add_phis(function);
        let params = function.params.clone();
        rewrite(function, routines, |writer, block, insts| {
            if block == BlockId::ENTRY {
                let received = calls.received(writer, index, params.len());
                let received: HashMap<_, _> = params.iter().zip(received).collect();
                flags
                    .0
                    .iter()
                    .for_each(|(var, flag)| flag.set(writer, *received.get(var).unwrap_or(&NO)));
            }
            insts.into_iter().for_each(|inst| flags.check(writer, inst, &calls));
        });
    }
    Ok(())
}

fn makes_character(inst: &Inst) -> bool {
    matches!(inst.op, Op::Convert { kind: Conversion::Character, .. })
}

/// Those that are read before any assignment, or are given nothing, and all their copies.
fn maybe_unassigned(
    function: &Function,
    index: usize,
    calls: &Calls,
) -> Result<BTreeSet<Var>, Diagnostic> {
    let params: HashSet<_> = function.params.iter().collect();
    let mut pending = live_on_entry(function)?;
    pending.retain(|var| !params.contains(var) || calls.may_lack_arguments(index));
    pending.extend(insts(function).filter(|it| calls.may_lack_result(it)).filter_map(|it| it.dest));

    let copies = insts(function).filter(|inst| matches!(inst.op, Op::Copy(_)));
    let copies = copies.filter_map(|inst| Some((inst.args[0], inst.dest?)));
    let phis = function.blocks.iter().flat_map(|block| &block.phis);
    let phis = phis.flat_map(|phi| phi.inputs.iter().map(|&(_, input)| (input, phi.dest)));
    let mut copied_to = HashMap::<Operand, Vec<Var>>::new();
    copies.chain(phis).for_each(|(from, to)| copied_to.entry(from).or_default().push(to));

    pending.extend(copied_to.remove(&Operand::Undef).unwrap_or_default());
    let mut found = BTreeSet::new();
    while let Some(var) = pending.pop() {
        found.insert(var);
        pending.extend(copied_to.remove(&var.into()).unwrap_or_default());
    }
    Ok(found)
}

struct Flag {
    is_assigned: Var,
    /// The variable's name as a C string, for the message.
    name: SymbolId,
}

impl Flag {
    fn new(function: &mut Function, var: Var, symbols: &mut Vec<Symbol>) -> Self {
        let name = function.variable(var).name.clone();
        let (size, bytes) = (name.len() as u64 + 1, name.clone().into_bytes());
        let text = Definition::Data(Data { size, bytes, read_only: true, ..Data::default() });
        let id = SymbolId(symbols.len() as u32);
        symbols.push(Symbol::new(format!("{RUNTIME_PREFIX}name{}", id.0), Linkage::Internal, text));
        Self { is_assigned: function.add_variable(format!("{name}.assigned"), FLAG), name: id }
    }

    fn set(&self, writer: &mut Writer, to: Operand) {
        writer.emit(Some(self.is_assigned), Op::Copy(FLAG), vec![to]);
    }
}

struct Flags(BTreeMap<Var, Flag>);

impl Flags {
    fn of(&self, var: Option<Var>) -> Option<&Flag> {
        self.0.get(&var?)
    }

    fn is_assigned(&self, operand: Operand) -> Operand {
        let always = if operand == Operand::Undef { NO } else { YES };
        self.of(operand.var()).map_or(always, |flag| flag.is_assigned.into())
    }

    fn add_phis(&self, function: &mut Function) {
        let of_flags = |phi: &Phi| {
            let dest = self.of(Some(phi.dest))?.is_assigned;
            let inputs = phi.inputs.iter().map(|&(from, input)| (from, self.is_assigned(input)));
            Some(Phi { dest, inputs: inputs.collect(), span: phi.span })
        };
        for block in &mut function.blocks {
            block.phis.extend(Vec::from_iter(block.phis.iter().filter_map(of_flags)));
        }
    }

    fn check(&self, writer: &mut Writer, inst: Inst, calls: &Calls) {
        writer.span = inst.span;
        self.check_reads(writer, &inst);
        if makes_character(&inst) {
            check_character(writer, inst.args[0]);
        }
        let assigned = if let Op::Copy(_) = inst.op { self.is_assigned(inst.args[0]) } else { YES };
        let flag = self.of(inst.dest);
        let assigned = calls.write(writer, inst).unwrap_or(assigned);
        flag.into_iter().for_each(|flag| flag.set(writer, assigned));
    }

    fn check_reads(&self, writer: &mut Writer, inst: &Inst) {
        let reads = match inst.op {
            Op::Copy(_) => 0,
            Op::Return(result) => result.iter().len(),
            _ => inst.args.len(),
        };
        for (index, arg) in inst.args[..reads].iter().enumerate() {
            let Some(&Flag { is_assigned, name }) = self.of(arg.var()) else { continue };
            let mut is_fine = is_assigned.into();
            // Only the side that is chosen is read.
            if let (Op::Select { test, .. }, 1..) = (&inst.op, index) {
                let mut args = vec![inst.args[0], YES, YES];
                args[index] = is_fine;
                is_fine = writer.compute(Op::Select { test: *test, ty: FLAG }, args);
            }
            writer.require(
                (is_fine, Cond::Ne, FLAG, NO),
                "unassigned",
                &[Operand::Symbol(name, 0)],
            );
        }
    }
}

/// A character's number is at most 0x10ffff, and not one of the 0x800 surrogates from 0xd800.
fn check_character(writer: &mut Writer, number: Operand) {
    let from_surrogates = writer.binary(BinaryOp::Sub, number, Operand::Const(0xd800));
    for (a, cond, b) in [(number, Cond::ULe, char::MAX.into()), (from_surrogates, Cond::UGe, 0x800)]
    {
        writer.require((a, cond, Type::I64, Operand::Const(b)), "no_character", &[number]);
    }
}
