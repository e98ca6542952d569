//! Turns the syntax tree into the IR. A statement that is already three-address code becomes
//! exactly one instruction.

mod calls;
mod control;
mod data;
mod inputs;
mod memory;
mod reuse;
mod value;

use regscope_ir::{Definition, FlatMemory, Function, Inst, Module, Op, Operand, Type, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Expr, Program, Routine, Statement};
use super::registers;
use super::types::Types;
use crate::builder::{Builder, PendingPhi, PhiRule};
use crate::symbols::Symbols;
use crate::{Result, fail};

pub fn module(program: &Program) -> Result<Module> {
    let types = Types::infer(program)?;
    let results: Vec<Option<Type>> =
        (0..program.routines.len()).map(|index| result_type(program, &types, index)).collect();
    let data_names = program.data.iter().map(|item| item.name.text).collect();
    let mut symbols = Symbols::default();
    for item in &program.data {
        let data = data::initialised(item, &mut symbols)?;
        symbols.define(item.name.text, item.name.span, Definition::Data(data))?;
    }
    for (index, routine) in program.routines.iter().enumerate() {
        let builder = Builder::new(routine.name.text, routine.span);
        let context =
            Context { program, types: &types, results: &results, data_names: &data_names };
        let lowering = Lowering {
            context,
            routine,
            index,
            symbols: &mut symbols,
            builder,
            bodies: Vec::new(),
            kept: FxHashMap::default(),
        };
        let function = lowering.function()?;
        symbols.add_function(routine.name.text, routine.name.span, function)?;
    }
    for (index, routine) in program.routines.iter().enumerate().filter(|it| it.1.fragment) {
        inputs::name_constants(index, routine, &mut symbols);
        let module = &mut symbols.module;
        module.notes.extend(inputs::note_on_unlisted(&module.functions[index], routine));
    }
    provide_print_int(&mut symbols)?;
    let mut module = symbols.module;
    module.flat_memory = flat_memory(&module);
    match (types.overlap(), &module.flat_memory) {
        (None, _) | (_, Some(FlatMemory { has_words: true, .. })) => Ok(module),
        (Some(overlap), _) => Err(overlap.clone()),
    }
}

fn result_type(program: &Program, types: &Types, index: usize) -> Option<Type> {
    let routine = &program.routines[index];
    let gives_value = routine
        .body
        .iter()
        .any(|statement| matches!(statement.0, Statement::Return { value: Some(_), .. }));
    (gives_value || routine.result.is_some()).then(|| types.result(index))
}

/// The runtime of Essentials of Compilation has this function, so its examples call it.
fn provide_print_int(symbols: &mut Symbols) -> Result<()> {
    const NAME: &str = "print_int";
    if !symbols
        .module
        .symbols
        .iter()
        .any(|symbol| symbol.name == NAME && symbol.definition == Definition::External)
    {
        return Ok(());
    }
    let mut builder = Builder::new(NAME, Default::default());
    let value = builder.variable("value", Type::I64);
    builder.function.params.push(value);
    builder.emit(None, Op::Print([Type::I64].into()), vec![value.into()]);
    symbols.add_function(NAME, Default::default(), builder.finish(PhiRule::Exact)?)
}

/// For a whole program that uses memory but has no way to obtain any.
fn flat_memory(module: &Module) -> Option<FlatMemory> {
    let insts = || {
        module.functions.iter().flat_map(|function| &function.blocks).flat_map(|block| &block.insts)
    };
    let obtains = |inst: &Inst| match (&inst.op, inst.args.first()) {
        (Op::Call(_), Some(Operand::Symbol(callee, _))) => {
            module.symbol(*callee).name.ends_with("alloc")
                && module.symbol(*callee).definition == Definition::External
        }
        (op, _) => matches!(op, Op::Alloc { .. } | Op::Alloca { .. } | Op::VaStart),
    };
    let is_narrow = |inst: &Inst| match inst.op {
        Op::Load(ty, _) | Op::Store(ty, _) => ty.bytes() < Type::I64.bytes(),
        _ => matches!(inst.op, Op::Output(_)),
    };
    let is_flat = module
        .find_function("main")
        .is_some_and(|main| !module.functions[main].takes_argc_and_argv())
        && insts().any(|inst| matches!(inst.op, Op::Load(..) | Op::Store(..) | Op::Output(_)))
        && !insts().any(obtains)
        && !module.symbols.iter().any(|symbol| matches!(symbol.definition, Definition::Data(_)));
    is_flat.then(|| FlatMemory { has_words: !insts().any(is_narrow), ..FlatMemory::default() })
}

#[derive(Clone, Copy)]
struct Context<'a, 's> {
    program: &'a Program<'s>,
    types: &'a Types<'s>,
    results: &'a [Option<Type>],
    data_names: &'a FxHashSet<&'s str>,
}

struct Lowering<'a, 's> {
    context: Context<'a, 's>,
    routine: &'a Routine<'s>,
    index: usize,
    symbols: &'a mut Symbols<'s>,
    builder: Builder<'s>,
    bodies: Vec<control::Body>,
    /// The temporary in which a `param` keeps its value, by its index in the body.
    kept: FxHashMap<usize, Var>,
}

impl<'s> Lowering<'_, 's> {
    fn function(mut self) -> Result<Function> {
        let routine = self.routine;
        for (var, variable) in (0..).map(Var).zip(&routine.variables) {
            self.builder.variable(variable.name, self.context.types.variable(self.index, var));
        }
        let targets: FxHashSet<&str> = routine
            .body
            .iter()
            .flat_map(|statement| statement.0.targets())
            .map(|name| name.text)
            .collect();
        self.builder.function.result = self.context.results[self.index];
        for (index, (statement, span)) in routine.body.iter().enumerate() {
            self.builder.span = *span;
            match statement {
                Statement::LineNumber(number) if !targets.contains(number) => {}
                Statement::Label(name) | Statement::LineNumber(name) => {
                    self.builder.place(name, *span)?
                }
                Statement::Param(None) => {}
                Statement::Param(Some(value)) => {
                    let kept = self.keep(value)?;
                    self.kept.insert(index, kept);
                }
                _ => self.statement(statement)?,
            }
        }
        self.add_exits(&targets)?;
        let mut function = self.builder.finish(PhiRule::Exact)?;
        (function.fragment, function.variadic) = (routine.fragment, routine.variadic);
        let (module, types) = (&self.symbols.module, self.context.types);
        let is_open_call = |inst: &Inst| match (&inst.op, &inst.args[..]) {
            (Op::Call(_), &[Operand::Symbol(callee, _)]) => {
                !types.defines(&module.symbol(callee).name)
            }
            _ => false,
        };
        inputs::find(&mut function, routine)?;
        registers::mark(&mut function, routine, is_open_call)?;
        if registers::pass_in_registers(&mut function, is_open_call) {
            inputs::find(&mut function, routine)?;
        }
        inputs::check(&function, routine)?;
        reuse::check(&function, routine, self.index, types)?;
        Ok(function)
    }

    fn statement(&mut self, statement: &Statement<'s>) -> Result<()> {
        match statement {
            Statement::Assign(var, value) => self.assign(*var, value)?,
            Statement::Store(place, value) => {
                let (types, rank) = (self.context.types, self.rank(value));
                let is_typed = types.stored(self.index, value).is_some();
                let ty = types.accessed(place, rank.or(Type::I64), is_typed);
                let value = self.value_as(value, ty)?;
                let (address, args) = self.address(place, ty)?;
                self.builder.emit(None, Op::Store(ty, address), [vec![value], args].concat());
            }
            Statement::Phi(dest, inputs) => {
                let mut phi =
                    PendingPhi { dest: *dest, inputs: Vec::new(), span: self.builder.span };
                for (label, value) in inputs {
                    let label = label.map(|name| self.builder.label(name.text, name.span));
                    phi.inputs.push((label, self.phi_input(*dest, value)?));
                }
                self.builder.phi(phi)?;
            }
            Statement::Call(call) => {
                let (op, args, _) = self.call(call, None)?;
                self.builder.emit(None, op, args);
            }
            Statement::Print(values) => {
                let values = values.iter().map(|value| self.value(value, Type::I64));
                let (args, types): (_, Vec<Type>) = values.collect::<Result<_>>()?;
                self.builder.emit(None, Op::Print(types.into()), args);
            }
            Statement::Effect(Op::Unreachable, _) => {
                self.builder.terminate(Op::Unreachable, Vec::new(), &[])
            }
            Statement::Effect(Op::VaStart, _) if !self.routine.variadic => {
                return fail(
                    self.builder.span,
                    "`va_start` needs a function whose parameters end in `...`",
                );
            }
            Statement::Effect(op, pointer) => {
                let args = pointer
                    .iter()
                    .map(|pointer| self.integer_as(pointer, Type::Ptr))
                    .collect::<Result<_>>()?;
                self.builder.emit(None, op.clone(), args);
            }
            _ => self.control(statement)?,
        }
        Ok(())
    }

    fn phi_input(&mut self, dest: Var, value: &Expr<'s>) -> Result<Operand> {
        let (ty, known) = (self.type_of(dest), self.builder.function.variables.len());
        let input = if matches!(*value.kind, super::ast::ExprKind::Undef) {
            Operand::Undef
        } else {
            self.value_as(value, ty)?
        };
        if self.builder.function.variables.len() > known {
            return fail(
                value.span,
                format!("an input of this phi must be a constant, or a variable of type {ty}"),
            );
        }
        Ok(input)
    }

    fn type_of(&self, var: Var) -> Type {
        self.builder.function.variable(var).ty
    }
}

/// Each variable once, where it first comes.
fn distinct(variables: impl Iterator<Item = Var>) -> Vec<Var> {
    let mut seen = FxHashSet::default();
    variables.filter(|var| seen.insert(*var)).collect()
}
