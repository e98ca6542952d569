//! Turns allocated code back into IR whose variables are the registers and the stack.
//!
//! So the one interpreter runs it, and no phi or value name is left to help it: a wrong move
//! gives a wrong result. A clobbered register is poisoned, and reading it is an error.

use crate::Allocated;
use regscope_core::{self as core, Edit, Id, Loc, Point, Reg, RegSet, Value};
use regscope_ir::lower::{Kind, MachineOp};
use regscope_ir::{BlockId, Function, Inst, Op, Operand, Span, Type, Var};
use regscope_trace::{Listing, Origin, Program};
use std::collections::HashMap;

/// What a variable of the simulation stands for, besides a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Place(Loc),
    /// Holds a constant that is not known until its definition runs, such as a frame address.
    Constant(Value),
    Scratch(usize),
}

/// Where the simulation of a line of the allocated program begins: its block, and how far in.
pub(crate) type Start = (BlockId, usize, Origin);

struct Simulation<'a> {
    allocated: &'a Allocated<'a>,
    names: Listing,
    function: Function,
    cells: HashMap<Cell, Var>,
    starts: Vec<Start>,
}

impl Allocated<'_> {
    /// Variable `n` is register `n`, and block `n` is block `n`; the edges' blocks come last.
    pub fn simulation(&self) -> Function {
        self.mapped_simulation().0
    }

    /// With the lines' starts, which are in order within a block, and each place's variable.
    pub(crate) fn mapped_simulation(&self) -> (Function, Vec<Start>, Vec<(Loc, Var)>) {
        let source = &self.code.source;
        let function = Function {
            name: source.name.clone(),
            result: source.result,
            variadic: source.variadic,
            fragment: source.fragment,
            span: source.span,
            ..Function::default()
        };
        let names = Listing { registers: self.code.register_names(), ..Listing::default() };
        let (cells, starts) = (HashMap::new(), Vec::new());
        let mut simulation = Simulation { allocated: self, names, function, cells, starts };
        for reg in RegSet(u64::MAX).iter() {
            simulation.variable(Cell::Place(Loc::Reg(reg)));
        }
        for block in &source.blocks {
            simulation.function.add_block(&block.name, block.span);
        }
        self.code.lowered.function.blocks().for_each(|block| simulation.block(block));
        simulation.add_named_constants();
        let places = simulation.cells.into_iter().filter_map(|(cell, var)| match cell {
            Cell::Place(place) if place != Loc::Constant => Some((place, var)),
            _ => None,
        });
        (simulation.function, simulation.starts, places.collect())
    }
}

impl Simulation<'_> {
    /// They arrive in no place, but keep their turn among the arguments.
    fn add_named_constants(&mut self) {
        let source = &self.allocated.code.source;
        let mut arriving = std::mem::take(&mut self.function.params).into_iter();
        for variable in source.params.iter().map(|&param| source.variable(param)) {
            if variable.constant.is_some() {
                self.function.params.push(Var(self.function.variables.len() as u32));
                self.function.variables.push(variable.clone());
            } else {
                self.function.params.extend(arriving.next());
            }
        }
    }

    fn block(&mut self, block: core::Block) {
        let (lowered, here) = (&self.allocated.code.lowered, BlockId(block.0));
        let function = &lowered.function;
        for inst in function.insts_of(block) {
            self.edits(here, Point::Before(inst), lowered.insts[inst].1);
            self.begin(here, Origin::Inst(inst));
            self.inst(here, inst);
        }
        let span = lowered.insts[function.terminator(block)].1;
        for edge in function.outgoing(block) {
            let mut target = BlockId(function.target(edge).0);
            if !self.allocated.allocation.edits_at(function, Point::Edge(edge)).is_empty() {
                let moves = self.function.add_block(format!("edge{}", edge.0), span);
                self.edits(moves, Point::Edge(edge), span);
                self.begin(moves, Origin::EdgeJump(edge));
                self.push(moves, None, Op::Jump, Vec::new(), span);
                self.function.blocks[moves.index()].successors.push(target);
                target = moves;
            }
            self.function.blocks[here.index()].successors.push(target);
        }
    }

    fn inst(&mut self, here: BlockId, inst: core::Inst) {
        let Allocated { code, allocation } = self.allocated;
        let (function, (kind, span)) = (&code.lowered.function, &code.lowered.insts[inst]);
        let (operands, places) = (function.operands(inst), allocation.places(function, inst));
        match kind {
            Kind::Label => {
                for (operand, &place) in operands.iter().zip(places) {
                    let variable = code.source.variable(Var(operand.value.0));
                    let argument = self.function.add_variable(&variable.name, variable.ty);
                    self.function.params.push(argument);
                    self.copy(here, Cell::Place(place), argument.into(), variable.ty, *span);
                }
            }
            Kind::Copy => {}
            Kind::Undefined => {
                self.copy(here, Cell::Place(places[0]), Operand::Undef, Type::I64, *span)
            }
            Kind::Op(op) => {
                op.meaning().into_iter().for_each(|step| self.meaning(here, inst, step));
                let results = operands.iter().zip(places).filter(|(operand, _)| operand.is_def());
                let results: RegSet = results.filter_map(|(_, place)| place.reg()).collect();
                let lost = function.clobbers(inst) - results;
                if !lost.is_empty() {
                    self.push(here, None, Op::Clobber(lost.0), Vec::new(), *span);
                }
                if let ([result], &[place]) = (operands, places)
                    && result.is_def()
                    && self.is_found_at_run_time(result.value)
                {
                    let made = self.read(result.value, place);
                    self.copy(here, Cell::Constant(result.value), made, Type::I64, *span);
                }
            }
        }
    }

    /// Adds one instruction of what `inst` means, with places for its operands.
    fn meaning(&mut self, here: BlockId, inst: core::Inst, mut step: Inst) {
        let Allocated { code, allocation } = self.allocated;
        let function = &code.lowered.function;
        let (operands, places) = (function.operands(inst), allocation.places(function, inst));
        let operand =
            |var: Var| operands.get(var.index()).map(|op| (op.value, places[var.index()]));
        for arg in &mut step.args {
            let Some(var) = arg.var() else { continue };
            *arg = match operand(var) {
                Some((value, place)) => self.read(value, place),
                None => self.variable(Cell::Scratch(var.index())).into(),
            };
        }
        let dest = step.dest.map(|var| match operand(var) {
            Some((value, Loc::Constant)) => Cell::Constant(value),
            Some((_, place)) => Cell::Place(place),
            None => Cell::Scratch(var.index()),
        });
        self.push(here, dest, step.op, step.args, code.lowered.insts[inst].1);
    }

    fn edits(&mut self, here: BlockId, point: Point, span: Span) {
        let Allocated { code, allocation } = self.allocated;
        for index in allocation.edit_range(&code.lowered.function, point) {
            let edit @ Edit { from, to, size, value, swap, .. } = allocation.edits[index];
            self.begin(here, Origin::Inserted(index, edit.kind()));
            let ty = [Type::I8, Type::I16, Type::I32, Type::I64][size.ilog2() as usize];
            let moved = self.read(value.unwrap_or_default(), from);
            if swap {
                let replaced = self.variable(Cell::Place(to));
                self.copy(here, Cell::Scratch(0), replaced.into(), ty, span);
            }
            self.copy(here, Cell::Place(to), moved, ty, span);
            if swap {
                let replaced = self.variable(Cell::Scratch(0));
                self.copy(here, Cell::Place(from), replaced.into(), ty, span);
            }
        }
    }

    fn begin(&mut self, here: BlockId, origin: Origin) {
        self.starts.push((here, self.function.block(here).insts.len(), origin));
    }

    fn is_found_at_run_time(&self, value: Value) -> bool {
        let lowered = &self.allocated.code.lowered;
        lowered.function.values()[value].is_constant() && lowered.values[value].constant.is_none()
    }

    fn read(&mut self, value: Value, place: Loc) -> Operand {
        if place != Loc::Constant {
            return self.variable(Cell::Place(place)).into();
        }
        let known = self.allocated.code.lowered.values[value].constant;
        known.unwrap_or_else(|| self.variable(Cell::Constant(value)).into())
    }

    fn variable(&mut self, cell: Cell) -> Var {
        let program =
            Program { function: &self.allocated.code.lowered.function, listing: &self.names };
        *self.cells.entry(cell).or_insert_with(|| {
            let name = match cell {
                Cell::Place(place) => program.loc_name(place),
                Cell::Constant(value) => format!("constant{}", value.index()),
                Cell::Scratch(index) => format!("scratch{index}"),
            };
            self.function.add_variable(name, Type::I64)
        })
    }

    fn copy(&mut self, here: BlockId, to: Cell, from: Operand, ty: Type, span: Span) {
        self.push(here, Some(to), Op::Copy(ty), vec![from], span);
    }

    fn push(&mut self, here: BlockId, dest: Option<Cell>, op: Op, args: Vec<Operand>, span: Span) {
        let dest = dest.map(|cell| self.variable(cell));
        self.function.blocks[here.index()].insts.push(Inst { dest, op, args, span });
    }
}

// `Op::Clobber` names variables by the bits of a register set.
const _: () = assert!(Reg::COUNT == u64::BITS as usize);
