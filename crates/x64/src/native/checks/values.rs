//! Stops a program that reads a variable which holds no value, or makes a character of a number
//! that is none.
//!
//! Each variable that may be unassigned gets a flag, which says whether it has a value now. Copies
//! and phis pass the flags on with the values, and any other reader tests them. A call leaves its
//! destination unassigned if the callee gives no result, which the callee notes in `no_result`.

use super::Routines;
use super::writer::{Writer, rewrite};
use crate::text::RUNTIME_PREFIX;
use regscope_ir::live_on_entry;
use regscope_ir::{Address, BinaryOp, BlockId, Cond, Conversion, Data, Definition, Diagnostic};
use regscope_ir::{Function, Inst, Linkage, Module, Op, Operand, Phi, Symbol, SymbolId, Type, Var};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

const FLAG: Type = Type::I64;
const NO: Operand = Operand::Const(0);
const YES: Operand = Operand::Const(1);

pub fn check_values(module: &mut Module, routines: &Routines) -> Result<(), Diagnostic> {
    let results = Results::of(module);
    for function in &mut module.functions {
        let doubtful = maybe_unassigned(function, &results)?;
        if doubtful.is_empty() && !results.are_noted && !insts(function).any(makes_character) {
            continue;
        }
        let flag = |var| (var, Flag::new(function, var, &mut module.symbols));
        let flags = Flags(doubtful.into_iter().map(flag).collect());
        flags.add_phis(function);
        let params: HashSet<Var> = function.params.iter().copied().collect();
        rewrite(function, routines, |writer, block, insts| {
            for (var, flag) in flags.0.iter().filter(|_| block == BlockId::ENTRY) {
                flag.set(writer, Operand::Const(params.contains(var).into()));
            }
            insts.into_iter().for_each(|inst| flags.check(writer, inst, &results));
        });
    }
    Ok(())
}

fn insts(function: &Function) -> impl Iterator<Item = &Inst> {
    function.blocks.iter().flat_map(|block| &block.insts)
}

fn makes_character(inst: &Inst) -> bool {
    matches!(inst.op, Op::Convert { kind: Conversion::Character, .. })
}

/// Which calls may come back with no result.
struct Results {
    /// The functions that can return without one, and whether a pointer may lead to one of them.
    silent: HashSet<SymbolId>,
    through_pointers: bool,
    /// Whether every return must say if it gives one.
    are_noted: bool,
}

impl Results {
    fn of(module: &Module) -> Self {
        let mut results =
            Self { silent: HashSet::new(), through_pointers: false, are_noted: false };
        for (id, symbol) in (0..).map(SymbolId).zip(&module.symbols) {
            // The runtime's functions have their symbols, but are not in the module yet.
            let Definition::Function(index) = symbol.definition else { continue };
            let Some(function) = module.functions.get(index) else { continue };
            let mut blocks = function.blocks.iter().zip(function.reachable_blocks());
            let is_silent = |inst: &Inst| inst.op == Op::Return(None);
            if blocks.any(|(block, is_reached)| is_reached && block.insts.iter().any(is_silent)) {
                results.silent.insert(id);
                results.through_pointers |= function.name != "main";
                results.are_noted |= function.result.is_some();
            }
        }
        results.are_noted |= module.functions.iter().flat_map(insts).any(|it| results.may_lack(it));
        results
    }

    fn may_lack(&self, inst: &Inst) -> bool {
        match (&inst.op, inst.dest, inst.args.first()) {
            (Op::Call(_), Some(_), Some(Operand::Symbol(callee, _))) => {
                self.silent.contains(callee)
            }
            (Op::Call(_), Some(_), _) => self.through_pointers,
            _ => false,
        }
    }
}

/// Those that are read before any assignment, or are given nothing, and all their copies.
fn maybe_unassigned(function: &Function, results: &Results) -> Result<BTreeSet<Var>, Diagnostic> {
    let params: HashSet<_> = function.params.iter().collect();
    let mut pending = live_on_entry(function)?;
    pending.retain(|var| !params.contains(var));
    pending.extend(insts(function).filter(|it| results.may_lack(it)).filter_map(|it| it.dest));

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

    fn check(&self, writer: &mut Writer, inst: Inst, results: &Results) {
        writer.span = inst.span;
        self.check_reads(writer, &inst);
        if makes_character(&inst) {
            check_character(writer, inst.args[0]);
        }
        let (no_result, may_lack) = (writer.runtime("no_result"), results.may_lack(&inst));
        let note = match inst.op {
            Op::Return(result) if results.are_noted => {
                Some(if result.is_some() { NO } else { YES })
            }
            // A function of C's gives its result without a note.
            _ => may_lack.then_some(NO),
        };
        if let Some(note) = note {
            writer.emit(None, Op::Store(FLAG, Address::default()), vec![note, no_result]);
        }
        let assigned = if let Op::Copy(_) = inst.op { self.is_assigned(inst.args[0]) } else { YES };
        let flag = self.of(inst.dest);
        writer.push(inst);
        match flag {
            Some(flag) if may_lack => {
                let lacks = writer.load(no_result, 0);
                writer.emit(Some(flag.is_assigned), Op::Compare(Cond::Eq, FLAG), vec![lacks, NO]);
            }
            Some(flag) => flag.set(writer, assigned),
            None => {}
        }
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
