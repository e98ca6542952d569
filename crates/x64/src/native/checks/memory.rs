//! Stops a program that loads or stores out of bounds, or after `free`.
//!
//! As in the interpreter, a pointer names an allocation and an offset in it, so no overrun reaches
//! a neighbour. Each access looks its pointer up in the table that `memory.tac` keeps. C could not
//! follow such a pointer, so this is only for a whole program that shares none with C.

use super::Routines;
use super::writer::{Writer, rewrite};
use regscope_ir::BinaryOp::{Add, And, Sub, UShr};
use regscope_ir::Operand::Const;
use regscope_ir::{Address, BlockId, Cond, Definition, Function, Inst, Module, Op, Operand};
use regscope_ir::{Signature, SymbolId, Type};
use std::collections::HashMap;

/// `memory.tac` describes a pointer's bits and an entry's words.
const OFFSET_BITS: u64 = 33;
const SLOT_BITS: u64 = 24;
const ENTRY_BYTES_LOG: u64 = 5;
const INDEXED: Address = Address { scale: 1, offset: 0 };

/// Functions of C's whose integers are never addresses, however wide the caller makes them.
const POINTERLESS: [&str; 7] = ["abort", "abs", "exit", "labs", "putchar", "rand", "srand"];

/// Functions of C's that the runtime replaces, each with how many arguments it takes.
const REPLACED: [(&str, usize, &str); 3] =
    [("malloc", 1, "tracked_malloc"), ("calloc", 2, "tracked_calloc"), ("free", 1, "tracked_free")];

/// The name and the signature, if this calls one of C's functions.
fn call_of_c<'a>(module: &'a Module, inst: &'a Inst) -> Option<(&'a str, &'a Signature)> {
    let (Op::Call(signature), &[Operand::Symbol(id, _), ..]) = (&inst.op, &inst.args[..]) else {
        return None;
    };
    module.symbol(id).is_imported().then(|| (&*module.symbol(id).name, &**signature))
}

fn is_wide(ty: &Type) -> bool {
    matches!(ty, Type::I64 | Type::Ptr)
}

fn replacement(module: &Module, inst: &Inst) -> Option<&'static str> {
    let (name, Signature { params, .. }) = call_of_c(module, inst)?;
    let found = REPLACED.iter().find(|entry| (entry.0, entry.1) == (name, params.len()));
    found.filter(|_| params.iter().all(is_wide)).map(|entry| entry.2)
}

/// Whether the program uses memory, and makes and follows all of its pointers by itself.
pub fn owns_its_memory(module: &Module, entry: usize) -> bool {
    let insts = || module.functions.iter().flat_map(super::insts);
    let shares = |inst: &Inst| match call_of_c(module, inst) {
        Some((name, _)) if POINTERLESS.contains(&name) || replacement(module, inst).is_some() => {
            false
        }
        Some((_, Signature { params, result, .. })) => params.iter().chain(result).any(is_wide),
        None => inst.op == Op::VaStart,
    };
    // The calls that an area needs would overwrite a register that the program names.
    let has_areas = insts().any(|inst| matches!(inst.op, Op::Alloca { .. }));
    let would_clobber = has_areas && module.functions.iter().any(super::names_registers);
    let meets_c = module.functions[entry].takes_argc_and_argv()
        || insts().any(shares)
        || super::addresses_taken(module).any(|id| module.symbol(id).is_imported());
    let has_accesses =
        insts().any(|inst| matches!(inst.op, Op::Load(..) | Op::Store(..) | Op::Free));
    has_accesses && module.flat_memory.is_none() && !meets_c && !would_clobber
}

/// The program's data and their sizes. They are tracked first, in this order, from slot 1.
pub fn tracked_data(module: &Module) -> impl Iterator<Item = (SymbolId, u64)> {
    (0..).map(SymbolId).zip(&module.symbols).filter_map(|(id, symbol)| match &symbol.definition {
        Definition::Data(data) => Some((id, data.size)),
        _ => None,
    })
}

/// `joined` is `source` with the runtime's symbols.
pub fn check_memory(joined: &mut Module, source: &Module, routines: &Routines) {
    let slots: HashMap<_, _> = tracked_data(source).map(|(id, _)| id).zip(1_u64..).collect();
    let pointer =
        |id, offset: i64| Some((slots.get(&id)? << OFFSET_BITS).wrapping_add_signed(offset));
    for symbol in &mut joined.symbols {
        let Definition::Data(data) = &mut symbol.definition else { continue };
        data.relocations.retain(|it| {
            let Some(pointer) = pointer(it.target, it.addend) else { return true };
            data.bytes[it.offset as usize..][..8].copy_from_slice(&pointer.to_le_bytes());
            false
        });
    }
    for function in &mut joined.functions {
        for operand in function.operands_mut() {
            if let Operand::Symbol(id, offset) = *operand {
                *operand = pointer(id, offset.into()).map_or(*operand, Const);
            }
        }
        check_function(function, routines, source);
    }
}

fn check_function(function: &mut Function, routines: &Routines, source: &Module) {
    // An allocation is then followed by as many bytes that say where it was written.
    let marks_writes = source.heap_starts_unwritten;
    let allocas = super::insts(function).filter(|inst| matches!(inst.op, Op::Alloca { .. }));
    let allocas: Vec<_> = allocas.cloned().collect();
    let (mut areas, mut next_area) = (Vec::new(), 0);
    rewrite(function, routines, |writer, block, insts| {
        if block == BlockId::ENTRY {
            areas.extend(allocas.iter().filter_map(|alloca| track_area(writer, &alloca.op)));
        }
        for inst in insts {
            writer.span = inst.span;
            match inst.op {
                Op::Load(..) | Op::Store(..) => check_access(writer, inst, marks_writes),
                Op::Alloca { .. } => {
                    writer.emit(inst.dest, Op::Copy(Type::Ptr), vec![areas[next_area]]);
                    next_area += 1;
                }
                Op::Alloc { item_size } => {
                    let (size, copies) =
                        (Const(item_size.into()), Const(1 + u64::from(marks_writes)));
                    writer.call(
                        inst.dest,
                        "allocate_tracked",
                        &[writer.place(), inst.args[0], size, copies],
                    );
                }
                Op::Free => writer.call(None, "release_tracked", &[writer.place(), inst.args[0]]),
                Op::Call(_) if let Some(routine) = replacement(source, &inst) => {
                    writer.call(inst.dest, routine, &[&[writer.place()], &inst.args[1..]].concat())
                }
                Op::Return(_) => {
                    areas.iter().for_each(|&area| writer.call(None, "untrack", &[area]));
                    writer.push(inst);
                }
                _ => writer.push(inst),
            }
        }
    });
}

fn track_area(writer: &mut Writer, alloca: &Op) -> Option<Operand> {
    let Op::Alloca { size, .. } = *alloca else { return None };
    let (start, pointer) =
        (writer.compute(alloca.clone(), Vec::new()), writer.temporary(Type::Ptr));
    writer.call(Some(pointer), "track_area", &[start, Const(size.into())]);
    Some(pointer.into())
}

fn check_access(writer: &mut Writer, mut inst: Inst, marks_writes: bool) {
    let is_store = matches!(inst.op, Op::Store(..));
    let (Op::Load(ty, address) | Op::Store(ty, address)) = &mut inst.op else { return };
    let (bytes, written) = (u64::from(ty.bytes()), std::mem::replace(address, INDEXED));
    let pointer = writer.compute(Op::Address(written), inst.args.split_off(is_store.into()));

    let shifted = writer.binary(UShr, pointer, Const(OFFSET_BITS - ENTRY_BYTES_LOG));
    let in_table = writer.binary(And, shifted, Const(((1 << SLOT_BITS) - 1) << ENTRY_BYTES_LOG));
    let table = writer.load(writer.runtime("table"), 0);
    let entry = writer.binary(Add, table, in_table);
    let [base, size] = [0, 8].map(|word| writer.load(entry, word));
    let offset = writer.binary(Sub, pointer, base);
    let last = writer.binary(Add, offset, Const(bytes - 1));
    writer.require((last, Cond::ULt, Type::I64, size), "bad_access", &[pointer, Const(bytes)]);

    let start = writer.load(entry, 16);
    if marks_writes {
        let marks = writer.binary(Add, start, size);
        if is_store {
            writer.emit(None, Op::Store(Type::I8, INDEXED), vec![Const(1), marks, offset]);
        } else {
            let mark = writer.compute(Op::Load(Type::I8, INDEXED), vec![marks, offset]);
            writer.require((mark, Cond::Ne, Type::I8, Const(0)), "unwritten", &[]);
        }
    }
    inst.args.extend([start, offset]);
    writer.push(inst);
}
