//! Writes `call_entry`, the part of the runtime that differs from program to program. It prepares
//! memory, runs the constructors, reads the arguments, calls the entry, and runs the destructors.

use super::checks;
use regscope_ir::{Definition, Function, Module, SymbolId, Type};

/// With a number after it, this stands for that symbol of the program's.
pub const OWN_SYMBOL: &str = "program_";
/// C++ registers a static object's destructor under this symbol's address.
pub const EXIT_HANDLE: &str = "__dso_handle";

fn own(symbol: SymbolId) -> String {
    format!("{OWN_SYMBOL}{}", symbol.0)
}

pub fn text(module: &Module, entry: usize, checks_memory: bool) -> String {
    let find = |wanted: &dyn Fn(&regscope_ir::Symbol) -> bool| {
        module.symbols.iter().position(wanted).map(|id| own(SymbolId(id as u32)))
    };
    let name = find(&|symbol| symbol.definition == Definition::Function(entry));
    let (name, entry) = (name.expect("a function has a symbol"), &module.functions[entry]);

    let mut lines = vec!["fn call_entry(count: i32, words: ptr): i64 {".to_string()];
    lines.extend(flat_memory(module));
    if checks_memory {
        lines.push("call make_table()".into());
        let track = |(id, size)| format!("call track(@{}, {size}, 0)", own(id));
        lines.extend(checks::tracked_data(module).map(track));
    }
    let args = arguments(entry, &mut lines);
    let handle = find(&|symbol| symbol.name == EXIT_HANDLE);
    if let Some(handle) = &handle {
        let register = |function| format!("call __cxa_atexit(@{}, 0, @{handle})", own(function));
        lines.extend(module.destructors.iter().map(|hook| register(hook.function)));
    }
    lines.extend(module.constructors.iter().map(|hook| format!("call {}()", own(hook.function))));
    let (destination, bits) = match entry.result {
        None => ("", "0".into()),
        Some(Type::F32) => ("x: f32 = ", "zext.i64(bits.i32(x))".into()),
        Some(Type::F64) => ("x: f64 = ", "bits.i64(x)".into()),
        Some(ty) => ("x: i64 = ", format!("x & {}", ty.unsigned(u64::MAX) as i64)),
    };
    lines.push(format!("{destination}call {name}({args})"));
    lines.extend(handle.map(|handle| format!("call __cxa_finalize(@{handle})")));
    format!("{}\nreturn {bits}\n}}\n", lines.join("\n"))
}

fn flat_memory(module: &Module) -> Vec<String> {
    let Some(memory) = &module.flat_memory else { return Vec::new() };
    let bytes = memory.initial.iter().flat_map(|(address, bytes)| (*address..).zip(bytes));
    let stores = bytes.map(|(at, byte)| format!("mem[start + {}] = i8({byte})", at as u32));
    let map = format!("start: ptr = call map_flat_memory({})", memory.bytes_per_address());
    [map].into_iter().chain(stores).collect()
}

/// Adds a line that counts the words, and gives the expressions that read them.
fn arguments(entry: &Function, lines: &mut Vec<String>) -> String {
    if entry.takes_argc_and_argv() {
        return "count, words".into();
    }
    let params = entry.params.iter().map(|&param| entry.variable(param));
    let usage = params.clone().map(|param| format!(" <{}: {}>", param.name, param.ty));
    let usage: String = usage.collect::<String>().replace(['"', '\\'], "'");
    lines.push(format!("call check_count(count, words, {}, \"{usage}\")", entry.params.len()));
    Vec::from_iter((1..).zip(params).map(|(n, param)| argument(n, param.ty))).join(", ")
}

fn argument(n: usize, ty: Type) -> String {
    match ty {
        Type::Bool => format!("read_bool(words, {n})"),
        Type::Char => format!("read_char(words, {n})"),
        Type::F32 | Type::F64 => format!("{ty}(read_float(words, {n}))"),
        _ => format!("read_int(words, {n}, {})", ty.bits()),
    }
}
