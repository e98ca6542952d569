//! Joins a program to the runtime, which is three-address code that this same back end compiles.

use super::flat_memory;
use crate::text::RUNTIME_PREFIX;
use regscope_formats::Language;
use regscope_ir::{Definition, Diagnostic, Function, Linkage, Module, Op, Operand, Span};
use regscope_ir::{SymbolId, Type};
use std::fmt::Write;

const ROUTINES: &str = include_str!("routines.tac");
const START: &str = include_str!("start.tac");
/// The runtime's data that points to where the outcome goes, when the JIT wants it.
pub const OUTCOME: &str = "outcome";
/// What the runtime calls the function that it starts.
const ENTRY: &str = "program_entry";

/// What the runtime leaves: a word for the kind, one for the result or the span, and a message.
pub enum Outcome {
    Unknown,
    Returned(u64),
    Failed(Diagnostic),
}

impl Outcome {
    pub fn read(bytes: &[u8]) -> Self {
        let word = |n: usize| u64::from_le_bytes(bytes.as_chunks().0[n]);
        let message = bytes[16..].split(|&byte| byte == 0).next().unwrap_or_default();
        let span = Span { start: word(1) as u32, end: (word(1) >> 32) as u32 };
        match word(0) {
            1 => Self::Returned(word(1)),
            2 => Self::Failed(Diagnostic::new(span, String::from_utf8_lossy(message))),
            _ => Self::Unknown,
        }
    }
}

/// The module with the runtime's functions after its own. Given an `entry`, it becomes a whole
/// program: only a new `main` is public, which reads the entry's arguments and calls it.
pub fn with_runtime(module: &Module, entry: Option<usize>) -> Module {
    let start = entry.map(|entry| START.to_string() + &call_of(module, &module.functions[entry]));
    let text = with_strings_as_data(&(ROUTINES.to_string() + &start.unwrap_or_default()));
    let runtime = regscope_formats::read(&text, Language::Tac).expect("the runtime is valid");
    let mut joined = module.clone();
    constants_to_parameters(&mut joined);
    let ids = add_symbols(&mut joined, &runtime, entry);
    let flat = runtime.symbols.iter().position(|symbol| symbol.name == "flat_start");
    for function in &mut joined.functions {
        give_caller(function);
        if let (Some(memory), Some(flat)) = (&module.flat_memory, flat) {
            flat_memory::rebase(function, ids[flat], memory.bytes_per_address());
        }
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
    joined
}

/// Gives the new id of each of the runtime's symbols.
fn add_symbols(joined: &mut Module, runtime: &Module, entry: Option<usize>) -> Vec<SymbolId> {
    let is_taken = |name: &str| {
        let is_external = |id: usize| runtime.symbols[id].definition == Definition::External;
        let found = runtime.symbols.iter().position(|symbol| symbol.name == name);
        found.is_some_and(|id| name == "main" || is_external(id))
            || name.starts_with(RUNTIME_PREFIX)
    };
    for symbol in joined.symbols.iter_mut().filter(|s| s.definition != Definition::External) {
        if is_taken(&symbol.name) {
            symbol.name.insert_str(0, "own$");
        }
        if entry.is_some() {
            symbol.linkage = Linkage::Internal;
        }
    }
    let own_functions = joined.functions.len();
    let mut add = |symbol: &regscope_ir::Symbol| {
        let mut symbol = symbol.clone();
        let known = joined.symbols.iter().position(|other| match symbol.name.as_str() {
            ENTRY => Some(&other.definition) == entry.map(Definition::Function).as_ref(),
            name => symbol.definition == Definition::External && other.name == name,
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

/// The text of `call_entry`, which differs with the entry's signature.
fn call_of(module: &Module, entry: &Function) -> String {
    let mut lines = vec!["fn call_entry(count: i32, words: ptr): i64 {".to_string()];
    if let Some(memory) = &module.flat_memory {
        lines.push(format!("start: ptr = call map_flat_memory({})", memory.bytes_per_address()));
        for (address, bytes) in &memory.initial {
            let store = |(at, byte)| format!("mem[start + {}] = i8({byte})", at as u32);
            lines.extend((*address..).zip(bytes).map(store));
        }
    }
    let mut args = vec!["count".to_string(), "words".to_string()];
    if !entry.takes_argc_and_argv() {
        let params = entry.params.iter().map(|&param| entry.variable(param));
        let usage = params.clone().map(|param| format!(" <{}: {}>", param.name, param.ty));
        let usage: String = usage.collect::<String>().replace(['"', '\\'], "'");
        lines.push(format!("call check_count(count, words, {}, \"{usage}\")", entry.params.len()));
        args = (1..).zip(params).map(|(n, param)| argument(n, param.ty)).collect();
    }
    let call = format!("call {ENTRY}({})", args.join(", "));
    lines.push(match entry.result {
        None => format!("{call}\nreturn 0"),
        Some(Type::F32) => format!("x: f32 = {call}\nreturn zext.i64(bits.i32(x))"),
        Some(Type::F64) => format!("x: f64 = {call}\nreturn bits.i64(x)"),
        Some(ty) => format!("x: i64 = {call}\nreturn x & {}", ty.unsigned(u64::MAX) as i64),
    });
    lines.join("\n") + "\n}\n"
}

fn argument(n: usize, ty: Type) -> String {
    match ty {
        Type::Bool => format!("read_bool(words, {n})"),
        Type::Char => format!("read_char(words, {n})"),
        Type::F32 | Type::F64 => format!("{ty}(read_float(words, {n}))"),
        _ => format!("read_int(words, {n}, {})", ty.bits()),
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
