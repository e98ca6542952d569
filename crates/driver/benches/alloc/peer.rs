//! A normalised function as regalloc2 sees it, operand for operand.

use regalloc2::{
    self as peer, OperandConstraint, OperandKind, OperandPos, PReg, PRegSet, RegClass, VReg,
};
use regscope_core::{
    Access, Class, Constraint, Function, Id, Inst, Machine, Operand, Reg, RegSet, Value,
    reservations,
};

pub struct PeerFunction {
    values: usize,
    blocks: Vec<PeerBlock>,
    insts: Vec<PeerInst>,
    operands: Vec<peer::Operand>,
}

struct PeerBlock {
    insts: peer::InstRange,
    successors: Vec<peer::Block>,
    predecessors: Vec<peer::Block>,
    phis: Vec<VReg>,
    phi_inputs: Vec<VReg>,
}

struct PeerInst {
    ours: Inst,
    operands: std::ops::Range<usize>,
    clobbers: PRegSet,
    is_branch: bool,
    is_return: bool,
}

fn class(class: Class) -> RegClass {
    if class == Class::Int { RegClass::Int } else { RegClass::Float }
}

fn reg(reg: Reg) -> PReg {
    PReg::new(reg.number().into(), class(reg.class()))
}

fn regs(regs: RegSet) -> PRegSet {
    regs.iter().map(reg).fold(PRegSet::empty(), PRegSet::with)
}

pub fn environment(machine: Machine) -> peer::MachineEnv {
    let by_class = |set: RegSet| {
        [regs(set.of_class(Class::Int)), regs(set.of_class(Class::Float)), PRegSet::empty()]
    };
    peer::MachineEnv {
        preferred_regs_by_class: by_class(machine.allocatable & machine.caller_saved),
        non_preferred_regs_by_class: by_class(machine.allocatable - machine.caller_saved),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

fn vreg(function: &Function, value: Value) -> VReg {
    VReg::new(value.index(), class(function.values()[value].class))
}

fn operand(function: &Function, operand: Operand, tied: Option<usize>) -> peer::Operand {
    let value = vreg(function, operand.value);
    let constraint = match operand.constraint {
        Constraint::Any => OperandConstraint::Any,
        Constraint::Fixed(fixed) => OperandConstraint::FixedReg(reg(fixed)),
        Constraint::Reg | Constraint::Tied | Constraint::Stack => OperandConstraint::Reg,
    };
    let (kind, position) = match (operand.access, tied) {
        (Access::EarlyDef, Some(input)) => return peer::Operand::reg_reuse_def(value, input),
        (Access::Use, _) => (OperandKind::Use, OperandPos::Early),
        (Access::LateUse, _) => (OperandKind::Use, OperandPos::Late),
        (Access::EarlyDef, None) => (OperandKind::Def, OperandPos::Early),
        (Access::Def, _) => (OperandKind::Def, OperandPos::Late),
    };
    peer::Operand::new(value, constraint, kind, position)
}

impl PeerFunction {
    pub fn new(function: &Function) -> Self {
        let mut peer = Self {
            values: function.values().len(),
            blocks: Vec::new(),
            insts: Vec::new(),
            operands: Vec::new(),
        };
        let number = |block: regscope_core::Block| peer::Block::new(block.index());
        let vregs = |values: &[Value]| values.iter().map(|&value| vreg(function, value)).collect();
        for block in function.blocks() {
            let first = peer::Inst::new(peer.insts.len());
            // Only the entry's label does anything, so regalloc2 is spared the others.
            for inst in function.insts_of(block).skip(usize::from(block != Function::ENTRY)) {
                peer.add_inst(function, inst);
            }
            peer.blocks.push(PeerBlock {
                insts: peer::InstRange::new(first, peer::Inst::new(peer.insts.len())),
                successors: function
                    .outgoing(block)
                    .map(|edge| number(function.target(edge)))
                    .collect(),
                predecessors: function
                    .incoming(block)
                    .iter()
                    .map(|&edge| number(function.source(edge)))
                    .collect(),
                phis: vregs(function.phis(block)),
                phi_inputs: vregs(
                    function.outgoing(block).next().map_or(&[], |edge| function.phi_inputs(edge)),
                ),
            });
        }
        peer
    }

    fn add_inst(&mut self, function: &Function, inst: Inst) {
        let (operands, block) = (function.operands(inst), function.block_of(inst));
        let tied = operands.iter().position(|op| op.constraint == Constraint::Tied);
        let first = self.operands.len();
        self.operands.extend(operands.iter().map(|&op| operand(function, op, tied)));
        // regalloc2 forbids a clobber of a fixed result's register.
        let fixed_results =
            operands.iter().filter(|op| op.is_def()).filter_map(|op| op.constraint.fixed());
        let (is_last, leaves) =
            (inst == function.terminator(block), function.outgoing(block).len() == 0);
        self.insts.push(PeerInst {
            ours: inst,
            operands: first..self.operands.len(),
            clobbers: regs(reservations(function, inst)[1].regs - fixed_results.collect()),
            is_branch: is_last && !leaves,
            is_return: is_last && leaves,
        });
    }

    /// Where regalloc2 added a move, a store or a reload, or used a slot as an operand.
    pub fn costs(&self, output: &peer::Output) -> Vec<Inst> {
        let inserted = output.edits.iter().map(|(point, _)| self.insts[point.inst().index()].ours);
        let folded = self.insts.iter().enumerate().flat_map(|(index, inst)| {
            output
                .inst_allocs(peer::Inst::new(index))
                .iter()
                .filter(|place| place.is_stack())
                .map(|_| inst.ours)
        });
        inserted.chain(folded).collect()
    }
}

impl peer::Function for PeerFunction {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> peer::Block {
        peer::Block::new(0)
    }

    fn block_insns(&self, block: peer::Block) -> peer::InstRange {
        self.blocks[block.index()].insts
    }

    fn block_succs(&self, block: peer::Block) -> &[peer::Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: peer::Block) -> &[peer::Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: peer::Block) -> &[VReg] {
        &self.blocks[block.index()].phis
    }

    fn is_ret(&self, inst: peer::Inst) -> bool {
        self.insts[inst.index()].is_return
    }

    fn is_branch(&self, inst: peer::Inst) -> bool {
        self.insts[inst.index()].is_branch
    }

    fn branch_blockparams(&self, block: peer::Block, _: peer::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].phi_inputs
    }

    fn inst_operands(&self, inst: peer::Inst) -> &[peer::Operand] {
        &self.operands[self.insts[inst.index()].operands.clone()]
    }

    fn inst_clobbers(&self, inst: peer::Inst) -> PRegSet {
        self.insts[inst.index()].clobbers
    }

    fn num_vregs(&self) -> usize {
        self.values
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
