//! Joins a program to the runtime, which is three-address code that this same back end compiles.

use super::entry::{self, EXIT_HANDLE, OWN_SYMBOL};
use super::{checks, flat_memory};
use crate::Failures;
use crate::text::RUNTIME_PREFIX;
use regscope_formats::Language;
use regscope_ir::{Data, Definition, Diagnostic, Function, Linkage, Module, Op, Operand, Span};
use regscope_ir::{Symbol, SymbolId, Visibility};
use std::collections::HashSet;
use std::fmt::Write;

const ROUTINES: &str = include_str!("routines.tac");
const MEMORY: &str = include_str!("checks/memory.tac");
const START: &str = include_str!("start.tac");
/// The runtime's data that points to where the outcome goes, when the JIT wants it.
pub const OUTCOME: &str = "outcome";

/// What the runtime leaves: a word for the kind, one for the result or the span, and a message.
pub enum Outcome {
    Unknown,
    Returned(Option<u64>),
    Failed(Diagnostic),
}

impl Outcome {
    pub fn read(bytes: &[u8]) -> Self {
        let word = |n: usize| u64::from_le_bytes(bytes.as_chunks().0[n]);
        let message = bytes[16..].split(|&byte| byte == 0).next().unwrap_or_default();
        let span = Span { start: word(1) as u32, end: (word(1) >> 32) as u32 };
        match word(0) {
            1 => Self::Returned(Some(word(1))),
            2 => Self::Failed(Diagnostic::new(span, String::from_utf8_lossy(message))),
            3 => Self::Returned(None),
            _ => Self::Unknown,
        }
    }
}

/// The module with the runtime's functions after its own. Given an `entry`, it becomes a whole
/// program: only a new `main` is public, which reads the entry's arguments and calls it.
/// Unless `failures` are ignored, the program's functions also get their [`checks`].
pub fn with_runtime(
    module: &Module,
    entry: Option<usize>,
    failures: Failures,
) -> Result<Module, Diagnostic> {
    let (mut joined, mut text) = (module.clone(), ROUTINES.to_string());
    constants_to_parameters(&mut joined);
    let is_checked = failures == Failures::Reported;
    if is_checked {
        refuse_pseudo_calls(module)?;
    }
    let checks_memory = is_checked && entry.is_some_and(|it| checks::owns_its_memory(module, it));
    if let Some(entry) = entry {
        define_exit_handle(&mut joined);
        text += &[START, &entry::text(&joined, entry, checks_memory)].concat();
        (joined.constructors, joined.destructors) = Default::default();
    }
    text.extend(checks_memory.then_some(MEMORY));
    let runtime = regscope_formats::read(&with_strings_as_data(&text), Language::Tac);
    let runtime = runtime.expect("the runtime is valid");
    let ids = add_symbols(&mut joined, &runtime, entry.is_some());
    let names = runtime.symbols.iter().map(|symbol| symbol.name.as_str());
    let routines: checks::Routines = names.zip(ids.iter().copied()).collect();

    joined.functions.iter_mut().for_each(give_caller);
    if let Some(memory) = &module.flat_memory {
        let (start, scale) = (routines["flat_start"], memory.bytes_per_address());
        joined.functions.iter_mut().for_each(|it| flat_memory::rebase(it, start, scale));
    }
    if checks_memory {
        checks::check_memory(&mut joined, module, &routines);
    }
    if is_checked {
        checks::check_values(&mut joined, &routines)?;
    }
    for mut function in runtime.functions {
        function.span = Span::default();
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            inst.span = Span::default();
            for arg in &mut inst.args {
                if let Operand::Symbol(symbol, _) = arg {
                    *symbol = ids[symbol.index()];
                }
            }
        }
        joined.functions.push(function);
    }
    Ok(joined)
}

/// A slide's `x = read()` or `call write(x)` is not C's function of that name, which would take
/// whatever is left in the other argument registers.
fn refuse_pseudo_calls(module: &Module) -> Result<(), Diagnostic> {
    let blocks = module.functions.iter().flat_map(|function| &function.blocks);
    for inst in blocks.flat_map(|block| &block.insts) {
        if let (Op::Call(_), [Operand::Symbol(callee, _), args @ ..]) = (&inst.op, &inst.args[..])
            && let Symbol { name, definition: Definition::External, .. } =
                &module.symbols[callee.index()]
            && matches!(name.as_str(), "read" | "write")
            && args.len() != 3
        {
            let why =
                format!("the program does not define `{name}`, and C's takes three arguments");
            return Err(Diagnostic::new(inst.span, why));
        }
    }
    Ok(())
}

/// A whole program is not linked with the start files that would define it.
fn define_exit_handle(module: &mut Module) {
    let word = Definition::Data(Data { size: 8, align: 8, ..Data::default() });
    let handle = Symbol::new(EXIT_HANDLE, Linkage::Internal, word);
    match module.symbols.iter_mut().find(|symbol| symbol.name == EXIT_HANDLE) {
        Some(declared) if declared.is_imported() => *declared = handle,
        None if !module.destructors.is_empty() => module.symbols.push(handle),
        _ => {}
    }
}

/// Gives the new id of each of the runtime's symbols.
fn add_symbols(joined: &mut Module, runtime: &Module, is_whole: bool) -> Vec<SymbolId> {
    let is_public =
        |it: &&Symbol| it.name == "main" || it.is_imported() && own_symbol(it).is_none();
    let taken: HashSet<_> = runtime.symbols.iter().filter(is_public).map(|it| &*it.name).collect();
    let is_taken = |name: &str| taken.contains(name) || name.starts_with(RUNTIME_PREFIX);
    for symbol in joined.symbols.iter_mut().filter(|s| s.definition != Definition::External) {
        if is_taken(&symbol.name) {
            symbol.name.insert_str(0, "own$");
        }
        if is_whole {
            (symbol.linkage, symbol.visibility) = (Linkage::Internal, Visibility::Default);
        }
    }
    let own_functions = joined.functions.len();
    let mut add = |symbol: &Symbol| {
        let mut symbol = symbol.clone();
        let known = own_symbol(&symbol).or_else(|| {
            let name = symbol.is_imported().then_some(&symbol.name)?;
            joined.symbols.iter().position(|other| other.name == *name)
        });
        if let Definition::Function(index) = &mut symbol.definition {
            *index += own_functions;
        }
        if symbol.definition != Definition::External && symbol.name != "main" {
            symbol.name.insert_str(0, RUNTIME_PREFIX);
            symbol.linkage = Linkage::Internal;
        }
        SymbolId(known.unwrap_or_else(|| {
            joined.symbols.push(symbol);
            joined.symbols.len() - 1
        }) as u32)
    };
    runtime.symbols.iter().map(&mut add).collect()
}

/// Machine code is given the named constants only when it is run, so they become parameters.
fn constants_to_parameters(module: &mut Module) {
    let Some(fragment) = module.functions.iter_mut().find(|it| it.fragment) else { return };
    let mut parameters = vec![None; module.symbols.len()];
    for &param in &fragment.params {
        if let Some(symbol) = fragment.variables[param.index()].constant.take() {
            parameters[symbol.index()] = Some(Operand::Var(param));
            module.symbols[symbol.index()].definition = Definition::External;
        }
    }
    for operand in fragment.operands_mut() {
        if let Operand::Symbol(symbol, _) = *operand {
            *operand = parameters[symbol.index()].unwrap_or(*operand);
        }
    }
}

/// Which of the program's symbols this one of the runtime's stands for, if any.
fn own_symbol(symbol: &Symbol) -> Option<usize> {
    symbol.name.strip_prefix(OWN_SYMBOL)?.parse().ok()
}

/// Makes a fragment an ordinary function, whose inputs are its parameters.
fn give_caller(function: &mut Function) {
    if std::mem::take(&mut function.fragment) {
        for inst in function.blocks.iter_mut().filter_map(|block| block.insts.last_mut()) {
            if let Op::Return(result) = inst.op {
                inst.args.truncate(result.iter().len());
            }
        }
    }
}

/// Three-address code has no strings, so each becomes data. `\n` is a line end.
fn with_strings_as_data(text: &str) -> String {
    let (mut code, mut data) = (String::new(), String::new());
    for (index, part) in text.split('"').enumerate() {
        if index % 2 == 0 {
            code += part;
            continue;
        }
        let bytes = part.replace("\\n", "\n") + "\0";
        let items = Vec::from_iter(bytes.bytes().map(|byte| format!("i8({byte})"))).join(", ");
        let written = writeln!(data, "data text{index}({}) = {items}", bytes.len());
        written.and(write!(code, "@text{index}")).expect("a string takes any text");
    }
    data + &code
}
