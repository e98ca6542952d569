//! The teaching machine: `r0`… and `f0`…, with one three-address instruction for each of the IR's.
//!
//! Inputs and results are in registers, and constants are immediates. Arguments go in the
//! registers in order and then on the stack; a result comes back in the first register. A call
//! clobbers the first half of each class, rounded up, unless an option says how many. `print`
//! reads from anywhere, and clobbers nothing. As a two-address machine, its arithmetic overwrites
//! the left input.

use crate::register_names::RegisterNames;
use regscope_core::{
    Access, Class, Constraint, Form, Machine, Operand, Properties, Reg, RegSet, Value,
};
use regscope_ir::lower::{Arguments, Lowered, Lowering, MachineOp, class_of, constant_template};
use regscope_ir::text::{self, Part};
use regscope_ir::{self as ir, Diagnostic, Function, Inst, Module, Op, Type, Var};

/// An IR instruction in which `Var(k)` is operand `k`.
#[derive(Clone)]
pub struct TeachingOp(Inst);

pub fn machine(regs: u8, caller_saved: u8) -> Machine {
    let first = |count| RegSet::first_n(Class::Int, count) | RegSet::first_n(Class::Float, count);
    Machine {
        allocatable: first(regs),
        caller_saved: first(caller_saved),
        exchangeable: first(regs),
        ..Machine::default()
    }
}

fn arguments(machine: Machine) -> Arguments<impl Iterator<Item = Reg>> {
    let regs = |class| machine.allocatable.of_class(class).iter();
    Arguments { int: regs(Class::Int), float: regs(Class::Float) }
}

fn result_register(ty: Type) -> Constraint {
    Constraint::Fixed(Reg::new(class_of(ty), 0))
}

pub fn lower(
    function: &Function,
    machine: Machine,
    names: &RegisterNames,
    two_address: bool,
) -> Result<Lowered<TeachingOp>, Diagnostic> {
    let mut lowering = Lowering::new(function, |_, _| true, |name| names.find(name))?;
    let mut parameters = arguments(machine);
    lowering
        .begin_entry(|ty| if function.fragment { Constraint::Any } else { parameters.next(ty) });
    for block in function.block_ids() {
        if block != ir::BlockId::ENTRY {
            lowering.begin_block(block);
        }
        for inst in &function.block(block).insts {
            if !lowering.try_copy(inst) {
                lower_inst(&mut lowering, function, machine, two_address, inst);
            }
        }
        lowering.end_block(block);
    }
    lowering.finish()
}

fn lower_inst(
    lowering: &mut Lowering<TeachingOp>,
    function: &Function,
    machine: Machine,
    two_address: bool,
    inst: &Inst,
) {
    let is_call = matches!(inst.op, Op::Call(_));
    let is_tied =
        two_address && inst.dest.is_some() && matches!(inst.op, Op::Binary(..) | Op::Unary(..));
    let mut operands = Vec::with_capacity(inst.args.len() + 1);
    if let Some(dest) = inst.dest {
        let place =
            if is_call { result_register(function.variable(dest).ty) } else { Constraint::Reg };
        let access = if is_tied { Access::EarlyDef } else { Access::Def };
        operands.push(Operand { access, ..Operand::write(Value(dest.0), place) });
    }
    let mut passed = arguments(machine);
    let mut args = inst.args.clone();
    for (index, arg) in args.iter_mut().enumerate() {
        let ty = inst.op.arg_type(index);
        let place = match (&inst.op, index) {
            (_, 0) if is_tied => Constraint::Tied,
            (Op::Call(_), 1..) => passed.next(ty),
            // A fragment has no caller, so its result is simply live at the end.
            (Op::Return(Some(_)), 0) if !function.fragment => result_register(ty),
            _ if arg.var().is_none() => continue,
            (Op::Call(_) | Op::Print(_), _) => Constraint::Any,
            (Op::Return(result), _) if index >= result.iter().len() => Constraint::Any,
            _ => Constraint::Reg,
        };
        operands.push(Operand::read(lowering.value(*arg, ty), place));
        *arg = Var(operands.len() as u32 - 1).into();
    }
    let op = Inst { dest: inst.dest.map(|_| Var(0)), op: inst.op.clone(), args, span: inst.span };
    let clobbers = if is_call { machine.caller_saved } else { RegSet::EMPTY };
    lowering.push(TeachingOp(op), &operands, clobbers, inst.span);
}

impl MachineOp for TeachingOp {
    fn meaning(&self) -> Vec<Inst> {
        vec![self.0.clone()]
    }

    fn properties(&self) -> Properties {
        let Inst { op, args, .. } = &self.0;
        let (commutable, movable, latency) = match *op {
            Op::Binary(op, ty) => {
                (op.is_commutative() && args[1].var().is_some(), !op.can_fail(ty), op.latency(ty))
            }
            Op::Unary(..) | Op::Compare(..) | Op::Convert { .. } | Op::Select { .. } => {
                (false, !op.can_fail(), 1)
            }
            _ => (false, matches!(op, Op::Address(_)), 1),
        };
        Properties { commutable, movable, latency, ..Properties::default() }
    }

    /// Commuting is all that can happen to it, and that changes only its operands.
    fn in_form(&self, _: Form) -> Self {
        self.clone()
    }

    fn template(&self, module: &Module, edges: usize, last_edge_falls_through: bool) -> String {
        let inst = &self.0;
        text::inst_text(inst, edges, |part| match part {
            Part::Dest => "{0}".into(),
            Part::Arg(index) => match inst.args[index] {
                ir::Operand::Var(Var(operand)) => format!("{{{operand}}}"),
                constant => constant_template(module, constant, inst.op.arg_type(index)),
            },
            Part::Successor(1) if last_edge_falls_through && matches!(inst.op, Op::Branch(..)) => {
                String::new()
            }
            Part::Successor(edge) => format!("{{e{edge}}}"),
        })
    }
}
