//! The rules that every [`Function`] keeps, so that the allocators need not test them.

use crate::error::{Rule, require};
use crate::{
    Access, Block, Constraint, Function, Id, IndexVec, Inst, Operand, Reg, RegSet, Value, ValueKind,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FunctionError {
    #[error("the function has no blocks")]
    Empty,
    #[error("value {}: {}", .0.0, .1)]
    Value(Value, &'static str),
    #[error("block {}: {}", .0.0, .1)]
    Block(Block, &'static str),
    #[error("instruction {}: {}", .0.0, .1)]
    Inst(Inst, &'static str),
}

pub(super) fn validate(function: &Function) -> Result<(), FunctionError> {
    if function.blocks.is_empty() {
        return Err(FunctionError::Empty);
    }
    let mentioned = function.operands.iter().map(|operand| &operand.value);
    let mut mentioned = mentioned.chain(&function.phis).chain(&function.phi_inputs);
    if let Some(&value) = mentioned.find(|value| value.index() >= function.values.len()) {
        return Err(FunctionError::Value(value, "there is no such value"));
    }
    for block in function.blocks() {
        validate_block(function, block).map_err(|why| FunctionError::Block(block, why))?;
    }
    for inst in function.insts() {
        validate_inst(function, inst).map_err(|why| FunctionError::Inst(inst, why))?;
    }
    validate_values(function)
}

fn validate_values(function: &Function) -> Result<(), FunctionError> {
    let mut defined_at = IndexVec::<Value, Option<Inst>>::filled(function.values.len(), None);
    for inst in function.insts() {
        let block = function.block_of(inst);
        let phis = if inst == function.label(block) { function.phis(block) } else { &[] };
        let results = function.operands(inst).iter().filter(|op| op.is_def()).map(|op| op.value);
        for value in results.chain(phis.iter().copied()) {
            let earlier = defined_at[value].replace(inst);
            match function.values[value].kind {
                ValueKind::Variable | ValueKind::Pinned(_) => {
                    require(earlier != Some(inst), "defined twice at once")
                }
                ValueKind::Constant { .. } => require(
                    earlier.is_none() && function.operands(inst).len() == 1 && phis.is_empty(),
                    "a constant has one definition, with no other operand",
                ),
                ValueKind::Literal { .. } => Err("a literal has no definition"),
            }
            .map_err(|why| FunctionError::Value(value, why))?;
        }
    }
    let misfit = |&&(value, reg): &&(Value, Reg)| function.values[value].class != reg.class();
    if let Some(&(value, _)) = function.pinned.iter().find(misfit) {
        return Err(FunctionError::Value(value, "it is a register of another class"));
    }
    match function.values.entries().find(|(_, info)| ![1, 2, 4, 8].contains(&info.size)) {
        Some((value, _)) => Err(FunctionError::Value(value, "its size is not 1, 2, 4 or 8")),
        None => Ok(()),
    }
}

fn same_type(function: &Function, left: Value, right: Value) -> bool {
    let (left, right) = (function.values[left], function.values[right]);
    left.class == right.class && left.size == right.size
}

fn validate_block(function: &Function, block: Block) -> Rule {
    let (label, last) = (function.label(block), function.terminator(block));
    require(label != last, "it has no jump or return")?;
    require(function.operands(last).iter().all(|op| !op.is_def()), "its jump defines a value")?;
    if block == Function::ENTRY {
        require(function.phis(block).is_empty(), "the entry block has a phi")?;
        let parameters = function.operands(label);
        require(parameters.iter().all(|op| op.access == Access::Def), "a parameter is not a def")?;
    } else {
        require(function.operands(label).is_empty(), "only the entry block has parameters")?;
    }
    for edge in function.outgoing(block) {
        let target = function.target(edge);
        require(target.index() < function.blocks.len(), "it jumps to no block")?;
        require(target != Function::ENTRY, "it jumps to the entry block")?;
        let complete = function.phi_inputs(edge).len() == function.phis(target).len();
        require(complete, "an edge needs one input for each phi")?;
        let typed = function.phi_pairs(edge).all(|(phi, input)| same_type(function, phi, input));
        require(typed, "a phi's input has another class or size")?;
    }
    Ok(())
}

fn validate_inst(function: &Function, inst: Inst) -> Rule {
    let operands = function.operands(inst);
    require(operands.is_sorted_by_key(|op| !op.is_def()), "its results must be listed first")?;
    let (mut fixed_inputs, mut fixed_results) = (RegSet::EMPTY, RegSet::EMPTY);
    for &operand in operands {
        let info = function.values[operand.value];
        let plain = matches!(operand.access, Access::Use | Access::Def);
        require(plain || !operand.is_moved(), "an early or late operand is fixed or tied")?;
        match operand.constraint {
            Constraint::Any => {}
            Constraint::Reg => require(!info.is_literal(), "a literal needs a register")?,
            Constraint::Fixed(reg) => {
                let taken = if operand.is_def() { &mut fixed_results } else { &mut fixed_inputs };
                require(reg.class() == info.class, "a fixed register has the wrong class")?;
                require(!taken.contains(reg), "two operands are fixed to one register")?;
                taken.insert(reg);
            }
            Constraint::Stack => {
                require(!operand.is_def() || inst == Inst(0), "a result arrives on the stack")?;
            }
            Constraint::Tied => validate_tie(function, operands, operand)?,
        }
        if operand.access == Access::EarlyDef {
            let reads_it = |op: &Operand| op.value == operand.value && !op.is_def();
            let read_in_place = operands.iter().any(|op| reads_it(op) && !op.is_moved());
            require(!read_in_place, "an early result overwrites its own input")?;
        }
    }
    let mixed = operands.iter().any(|op| op.is_def() && !op.is_moved());
    require(fixed_results.is_empty() || !mixed, "some results are fixed and others are not")?;
    let typed = || same_type(function, operands[0].value, operands[1].value);
    require(!function.is_copy(inst) || typed(), "a copy changes class or size")
}

fn validate_tie(function: &Function, operands: &[Operand], input: Operand) -> Rule {
    let result = operands[0];
    require(!input.is_def() && result.access == Access::EarlyDef, "a tie needs an early result")?;
    let alone = operands.iter().all(|op| op.constraint != Constraint::Tied || *op == input);
    require(alone, "two values are tied to one result")?;
    let (from, to) = (function.values[input.value], function.values[result.value]);
    let fits = result.constraint == Constraint::Reg || from.size <= to.size;
    require(from.class == to.class && fits, "a tied input does not fit its result")
}
