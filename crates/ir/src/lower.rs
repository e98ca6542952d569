//! The part of lowering that is the same for every machine.
//!
//! [`Lowering`] turns variables into the allocator's values, constants into literals and phis
//! into edge inputs. The machine supplies the instructions. Variable `n` is value `n`, and block
//! `n` is block `n`.

use std::collections::HashMap;

use regscope_core as core;
use regscope_core::{
    Arrange, Class, Constraint, IndexVec, Reg, RegSet, Value, ValueInfo, ValueKind,
};

use crate::{BlockId, Diagnostic, Function, Inst, Module, Op, Operand, Span, Type, Var};

/// An instruction of some machine.
pub trait MachineOp {
    /// What it does, as IR in which `Var(k)` is its operand `k`, and higher variables are scratch.
    fn meaning(&self) -> Vec<Inst>;

    /// Its text, with `{k}` for operand `k` and `{en}` for the target of its n-th edge. An edge
    /// that is not mentioned falls through. Braces that are meant as such are doubled.
    fn template(&self, module: &Module, edges: usize, last_edge_falls_through: bool) -> String;

    /// What the two-address pass may do with it.
    fn properties(&self) -> core::Properties;

    /// What it is once the pass has done one of those things to its operands.
    fn in_form(&self, form: core::Form) -> Self;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind<K> {
    Label,
    Copy,
    /// Stands in for the definition of a variable that can be read before any real one.
    Undefined,
    Op(K),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoweredValue {
    pub ty: Type,
    /// The variable that it is, or that it helps to compute.
    pub variable: Option<Var>,
    /// What it always holds, if it is a constant or a literal.
    pub constant: Option<Operand>,
}

/// A machine function, with what the allocator does not need to know about it.
#[derive(Clone, Debug)]
pub struct Lowered<K> {
    pub function: core::Function,
    pub values: IndexVec<Value, LoweredValue>,
    pub insts: IndexVec<core::Inst, (Kind<K>, Span)>,
}

impl<K> Lowered<K> {
    /// The same function, with its instructions in another type.
    pub fn map<L>(mut self, mut change: impl FnMut(K) -> Kind<L>) -> Lowered<L> {
        let changed = |(kind, span)| match kind {
            Kind::Label => (Kind::Label, span),
            Kind::Copy => (Kind::Copy, span),
            Kind::Undefined => (Kind::Undefined, span),
            Kind::Op(op) => (change(op), span),
        };
        let insts = std::mem::take(&mut *self.insts).into_iter().map(changed).collect();
        Lowered { function: self.function, values: self.values, insts }
    }
}

/// Text that stands for itself in a template.
pub fn escape_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

pub fn constant_template(module: &Module, constant: Operand, ty: Type) -> String {
    escape_braces(&crate::text::operand_text(module, &Function::default(), constant, ty))
}

pub fn class_of(ty: Type) -> Class {
    if ty.is_float() { Class::Float } else { Class::Int }
}

/// Hands out a calling convention's argument registers, and then the stack.
pub struct Arguments<I> {
    pub int: I,
    pub float: I,
}

impl<I: Iterator<Item = Reg>> Arguments<I> {
    pub fn next(&mut self, ty: Type) -> Constraint {
        let regs = if ty.is_float() { &mut self.float } else { &mut self.int };
        regs.next().map_or(Constraint::Stack, Constraint::Fixed)
    }
}

pub struct Lowering<'a, K> {
    source: &'a Function,
    builder: core::FunctionBuilder,
    values: IndexVec<Value, LoweredValue>,
    insts: IndexVec<core::Inst, (Kind<K>, Span)>,
    undefined: Vec<Var>,
    literals: HashMap<(Operand, Type), Value>,
    /// Whether the machine can write this constant straight to memory.
    is_storable: fn(Operand, Type) -> bool,
    phi_inputs: HashMap<(BlockId, BlockId), Vec<Value>>,
}

impl<'a, K> Lowering<'a, K> {
    /// `register` gives the machine's register for a name that the program uses, or says why
    /// there is none.
    pub fn new(
        source: &'a Function,
        is_storable: fn(Operand, Type) -> bool,
        register: impl Fn(&str) -> Result<Reg, String>,
    ) -> Result<Self, Diagnostic> {
        let mut lowering = Self {
            source,
            builder: core::FunctionBuilder::default(),
            values: IndexVec::default(),
            insts: IndexVec::default(),
            undefined: crate::live_on_entry(source)?,
            literals: HashMap::new(),
            is_storable,
            phi_inputs: HashMap::new(),
        };
        let mut params = source.params.clone();
        params.arrange();
        lowering.undefined.retain(|var| params.binary_search(var).is_err());
        for (var, constant) in (0..).map(Var).zip(constants(source, &lowering.undefined)) {
            let ty = source.variable(var).ty;
            let pinned = pinned(source, var, &register)?;
            let constant = constant.filter(|_| pinned.is_none());
            let kind = match (pinned, constant) {
                (Some(reg), _) => ValueKind::Pinned(reg),
                (_, Some(constant)) => ValueKind::Constant { storable: is_storable(constant, ty) },
                _ => ValueKind::Variable,
            };
            lowering.add_value(LoweredValue { ty, variable: Some(var), constant }, kind);
        }
        for block in source.block_ids() {
            for phi in &source.block(block).phis {
                for &(from, input) in &phi.inputs {
                    let input = lowering.value(input, source.variable(phi.dest).ty);
                    lowering.phi_inputs.entry((from, block)).or_default().push(input);
                }
            }
        }
        Ok(lowering)
    }

    /// A variable's value, or a literal for any other operand.
    pub fn value(&mut self, operand: Operand, ty: Type) -> Value {
        if let Some(known) = operand.var().map(|var| Value(var.0)) {
            return known;
        }
        self.literals.get(&(operand, ty)).copied().unwrap_or_else(|| {
            let kind = ValueKind::Literal { storable: (self.is_storable)(operand, ty) };
            let value = LoweredValue { ty, variable: None, constant: Some(operand) };
            let value = self.add_value(value, kind);
            self.literals.insert((operand, ty), value);
            value
        })
    }

    pub fn add_value(&mut self, value: LoweredValue, kind: ValueKind) -> Value {
        let info = ValueInfo { class: class_of(value.ty), size: value.ty.bytes() as u8, kind };
        self.values.push(value);
        self.builder.value(info)
    }

    #[inline]
    pub fn info(&self, value: Value) -> ValueInfo {
        self.builder.info(value)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The variables that can be read before anything assigns them.
    pub fn undefined(&self) -> &[Var] {
        &self.undefined
    }

    /// Says that the machine can make a variable's value from nothing, as it can a frame address.
    pub fn make_literal(&mut self, value: Value) {
        self.builder.make_literal(value, false);
    }

    /// Begins the entry block. `place` says where a parameter of each type arrives.
    pub fn begin_entry(&mut self, mut place: impl FnMut(Type) -> Constraint) {
        let source = self.source;
        let arrive =
            |&var: &Var| core::Operand::write(Value(var.0), place(source.variable(var).ty));
        let arriving = source.params.iter().filter(|&&var| source.variable(var).constant.is_none());
        self.builder.parameters(&arriving.map(arrive).collect::<Vec<_>>());
        self.insts.push((Kind::Label, source.span));
        for var in std::mem::take(&mut self.undefined) {
            self.builder
                .inst(&[core::Operand::write(Value(var.0), Constraint::Any)], RegSet::EMPTY);
            self.insts.push((Kind::Undefined, source.span));
        }
    }

    /// Begins any later block.
    pub fn begin_block(&mut self, block: BlockId) {
        let block = self.source.block(block);
        self.builder.block(&block.phis.iter().map(|phi| Value(phi.dest.0)).collect::<Vec<_>>());
        self.insts.push((Kind::Label, block.span));
    }

    /// A two-address `x = a - x` would overwrite `x` before reading it, so it gets a temporary.
    pub fn push(&mut self, op: K, operands: &[core::Operand], clobbers: RegSet, span: Span) {
        if let [result, tied, others @ ..] = operands
            && tied.constraint == Constraint::Tied
            && tied.value != result.value
            && others.iter().any(|other| other.value == result.value)
        {
            let ty = self.type_of(result.value);
            let temporary = LoweredValue { ty, variable: None, constant: None };
            let temporary = self.add_value(temporary, ValueKind::Variable);
            let operands = [&core::Operand::tied(temporary, tied.value), others].concat();
            self.push(op, &operands, clobbers, span);
            return self.copy(result.value, temporary, span);
        }
        self.builder.inst(operands, clobbers);
        self.insts.push((Kind::Op(op), span));
    }

    pub fn copy(&mut self, to: Value, from: Value, span: Span) {
        self.builder.copy(to, from);
        self.insts.push((Kind::Copy, span));
    }

    /// Lowers `inst` if it only gives one variable's value another name.
    pub fn try_copy(&mut self, inst: &Inst) -> bool {
        let (Some(to), Op::Copy(_), &[Operand::Var(from)]) = (inst.dest, &inst.op, &inst.args[..])
        else {
            return false;
        };
        let shape =
            |var| (self.source.variable(var).ty.bytes(), class_of(self.source.variable(var).ty));
        let is_plain = shape(to) == shape(from);
        if is_plain {
            self.copy(Value(to.0), Value(from.0), inst.span);
        }
        is_plain
    }

    /// Gives the current block its edges, once its terminator has been pushed.
    pub fn end_block(&mut self, block: BlockId) {
        for &to in &self.source.block(block).successors {
            let inputs = self.phi_inputs.get(&(block, to)).map_or(&[][..], Vec::as_slice);
            self.builder.edge(core::Block(to.0), inputs);
        }
    }

    pub fn finish(self) -> Result<Lowered<K>, Diagnostic> {
        let function = self.builder.finish().map_err(|error| {
            let span = match error {
                core::FunctionError::Inst(inst, _) => self.insts[inst].1,
                _ => self.source.span,
            };
            Diagnostic::new(span, format!("this cannot be given to the allocator: {error}"))
        })?;
        Ok(Lowered { function, values: self.values, insts: self.insts })
    }
}

/// The physical register that `var` is, if it is one.
fn pinned(
    function: &Function,
    var: Var,
    register: impl Fn(&str) -> Result<Reg, String>,
) -> Result<Option<Reg>, Diagnostic> {
    let variable = function.variable(var);
    let Some(name) = &variable.register else { return Ok(None) };
    let why = match register(name) {
        Ok(reg) if reg.class() == class_of(variable.ty) => return Ok(Some(reg)),
        Ok(_) => format!("the register `{name}` cannot hold an `{}`", variable.ty),
        Err(why) => why,
    };
    let mut insts = function.blocks.iter().flat_map(|block| &block.insts);
    let first = insts.find(|inst| inst.uses().chain(inst.dest).any(|other| other == var));
    Err(Diagnostic::new(first.map_or(function.span, |inst| inst.span), why))
}

/// For each variable, the constant that its only definition gives it.
fn constants(function: &Function, undefined: &[Var]) -> Vec<Option<Operand>> {
    let mut constants = vec![None; function.variables.len()];
    let mut is_defined = vec![false; function.variables.len()];
    let mut define = |var: Var, constant: Option<Operand>| {
        let again = std::mem::replace(&mut is_defined[var.index()], true);
        constants[var.index()] = constant.filter(|_| !again);
    };
    function.params.iter().chain(undefined).for_each(|&var| define(var, None));
    for block in &function.blocks {
        block.phis.iter().for_each(|phi| define(phi.dest, None));
        for inst in &block.insts {
            let constant = matches!(inst.op, Op::Copy(_)).then(|| inst.args[0]);
            let constant = constant.filter(|operand| operand.var().is_none());
            inst.dest.into_iter().for_each(|dest| define(dest, constant));
        }
    }
    constants
}
