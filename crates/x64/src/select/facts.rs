//! What selection must know before one instruction may absorb another.
//!
//! Instructions are numbered through the function, and selected from the last to the first. So by
//! the time an instruction's turn comes, it is known whether any reader of its result is left.

use regscope_ir::{Function, Inst, Op, Operand, Var};

const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Variable {
    /// Saturates. Being a physical register, or readable while unassigned, counts as many.
    definitions: u8,
    defined_at: u32,
    readers: u32,
    /// Whether it is read as anything but the base of an address.
    escapes: bool,
    /// Whether its readers have all taken over its instruction's work.
    is_absorbed: bool,
}

pub struct Facts<'a> {
    insts: Vec<&'a Inst>,
    variables: Vec<Variable>,
    /// For each instruction, the last one at which its arguments are sure to be unchanged.
    valid_until: Vec<u32>,
    /// For each instruction, how many before it must keep their order with a load.
    barriers: Vec<u32>,
    /// The instruction being selected, and the first of its block.
    pub at: u32,
    pub block_start: u32,
}

impl<'a> Facts<'a> {
    pub fn new(function: &'a Function, undefined: &[Var]) -> Self {
        let blank = |variable: &regscope_ir::Variable| Variable {
            definitions: if variable.register.is_some() { 2 } else { 0 },
            defined_at: NOWHERE,
            readers: 0,
            escapes: false,
            is_absorbed: false,
        };
        let mut facts = Self {
            insts: function.blocks.iter().flat_map(|block| &block.insts).collect(),
            variables: function.variables.iter().map(blank).collect(),
            valid_until: Vec::new(),
            barriers: Vec::new(),
            at: 0,
            block_start: 0,
        };
        function.params.iter().chain(undefined).for_each(|&var| facts.define(var, NOWHERE));
        for phi in function.blocks.iter().flat_map(|block| &block.phis) {
            facts.define(phi.dest, NOWHERE);
            phi.uses().for_each(|var| facts.read(var, true));
        }
        facts.count_mentions();
        facts.find_overwrites();
        facts.at = facts.insts.len() as u32;
        facts
    }

    fn define(&mut self, var: Var, at: u32) {
        let variable = &mut self.variables[var.index()];
        variable.definitions = variable.definitions.saturating_add(1);
        variable.defined_at = at;
    }

    fn read(&mut self, var: Var, escapes: bool) {
        self.variables[var.index()].readers += 1;
        self.variables[var.index()].escapes |= escapes;
    }

    fn count_mentions(&mut self) {
        let mut barriers = 0;
        self.barriers.reserve(self.insts.len());
        for at in 0..self.insts.len() {
            let inst = self.insts[at];
            inst.dest.into_iter().for_each(|var| self.define(var, at as u32));
            let base = match inst.op {
                Op::Load(..) | Op::Address(_) => Some(0),
                Op::Store(..) => Some(1),
                _ => None,
            };
            for (index, arg) in inst.args.iter().enumerate() {
                arg.var().into_iter().for_each(|var| self.read(var, Some(index) != base));
            }
            self.barriers.push(barriers);
            barriers += u32::from(!is_pure(&inst.op));
        }
    }

    fn find_overwrites(&mut self) {
        let mut next_definition = vec![NOWHERE; self.variables.len()];
        let mut block_end = NOWHERE;
        self.valid_until = vec![NOWHERE; self.insts.len()];
        for (at, inst) in self.insts.iter().enumerate().rev() {
            if inst.op.is_terminator() {
                block_end = at as u32;
            }
            inst.dest.into_iter().for_each(|var| next_definition[var.index()] = at as u32);
            let changing = inst.uses().filter(|&var| !self.is_assigned_once(var));
            let until = changing.map(|var| next_definition[var.index()].min(block_end)).min();
            self.valid_until[at] = until.unwrap_or(NOWHERE);
        }
    }

    /// Nothing is known of selection's own temporaries.
    fn variable(&self, operand: Operand) -> Option<Variable> {
        self.variables.get(operand.var()?.index()).copied()
    }

    /// Then its definition dominates every reader, as in SSA form.
    pub fn is_assigned_once(&self, var: Var) -> bool {
        self.variables[var.index()].definitions == 1
    }

    pub fn is_absorbed(&self, inst: &Inst) -> bool {
        inst.dest.is_some_and(|var| self.variables[var.index()].is_absorbed)
    }

    /// The instruction that made `operand`, if repeating it here would read the same arguments.
    pub fn producer(&self, operand: Operand) -> Option<&'a Inst> {
        let Variable { definitions, defined_at, .. } = self.variable(operand)?;
        let at = defined_at as usize;
        (definitions == 1 && defined_at < self.at && self.at <= self.valid_until[at])
            .then(|| self.insts[at])
    }

    /// The producer, if it is in this block.
    pub fn local_producer(&self, operand: Operand) -> Option<&'a Inst> {
        let is_local = self.variable(operand)?.defined_at >= self.block_start;
        self.producer(operand).filter(|_| is_local)
    }

    /// The producer, if it is in this block and has no other reader.
    pub fn private_producer(&self, operand: Operand) -> Option<&'a Inst> {
        let is_private = self.variable(operand)?.readers == 1;
        self.local_producer(operand).filter(|_| is_private)
    }

    /// The load that made `operand`, if it can happen here instead. Any load may be volatile or
    /// atomic, so it passes no other access to memory.
    pub fn movable_load(&self, operand: Operand) -> Option<&'a Inst> {
        let load = self.private_producer(operand).filter(|inst| matches!(inst.op, Op::Load(..)))?;
        let after = self.variables[load.dest?.index()].defined_at + 1;
        (self.barriers[after as usize] == self.barriers[self.at as usize]).then_some(load)
    }

    /// Whether the variable will need no register once every address has absorbed it.
    pub fn is_only_an_address(&self, var: Var) -> bool {
        self.variables[var.index()].readers == 1 || !self.variables[var.index()].escapes
    }

    /// The current instruction reads the arguments of `producer` in place of its result.
    pub fn absorb(&mut self, producer: &Inst) {
        let Some(result) = producer.dest else { return };
        let result = &mut self.variables[result.index()];
        result.readers -= 1;
        result.is_absorbed = result.readers == 0;
        if !result.is_absorbed {
            producer.uses().for_each(|var| self.read(var, false));
        }
    }

    /// The current instruction has the arguments of the absorbed `load` twice, and reads them once.
    pub fn share_address(&mut self, load: &Inst) {
        load.uses().for_each(|var| self.variables[var.index()].readers -= 1);
    }
}

fn is_pure(op: &Op) -> bool {
    match op {
        Op::Binary(..) | Op::Convert { .. } => !op.can_fail(),
        Op::Copy(_) | Op::Unary(..) | Op::Compare(..) => true,
        Op::Select { .. } | Op::Address(_) | Op::Alloca { .. } => true,
        _ => false,
    }
}
