//! The readers, tested through what their programs print and how they are listed. The interpreter
//! and SSA construction are tested here too, because their programs are best written as text.

mod bril;
mod iloc;
mod interpreter;
mod llvm;
mod manual;
mod meaning;
mod notation;
mod random;
mod ssa;
mod tac;

use regscope_formats::{Language, read};
use regscope_ir::interp::{Interpreter, Limits};
use regscope_ir::{Diagnostic, Module};

/// As "line: message".
fn located(text: &str, error: &Diagnostic) -> String {
    format!("{}: {error}", text[..error.span.range().start].matches('\n').count() + 1)
}

#[track_caller]
fn module(text: &str) -> Module {
    match read(text, Language::recognise(text)) {
        Ok(module) => module,
        Err(error) => panic!("{}\nin:\n{text}", located(text, &error)),
    }
}

fn in_ssa(mut module: Module) -> Module {
    module.functions.iter_mut().try_for_each(regscope_ir::ssa::convert).unwrap();
    module
}

/// What `main` prints, then its result if it has one.
fn execute(module: &Module, args: &[&str]) -> Result<String, Diagnostic> {
    let main = module.find_function("main").unwrap_or(0);
    let limits = Limits { steps: 5_000_000, call_depth: 50_000, memory: 16 << 20 };
    let mut printed = Vec::new();
    let result = Interpreter::from_words(module, main, args, limits)?.run(&mut printed)?;
    let typed = result.zip(module.functions[main].result);
    let result =
        typed.map(|(bits, ty)| format!("=> {}", regscope_ir::interp::value_text(bits, ty)));
    Ok(format!("{}{}", String::from_utf8_lossy(&printed), result.unwrap_or_default())
        .trim_end()
        .into())
}

/// The output, which must be the same after conversion to SSA.
#[track_caller]
fn run(text: &str, args: &[&str]) -> String {
    let module = module(text);
    let outcome =
        |module: &Module| execute(module, args).unwrap_or_else(|error| located(text, &error));
    let output = outcome(&module);
    assert_eq!(outcome(&in_ssa(module)), output, "in SSA form:\n{text}");
    output
}

/// Each text must be refused with a message that contains the given one.
#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let message = read(text, Language::recognise(text))
            .map_or_else(|error| located(text, &error), |module| format!("accepted as\n{module}"));
        assert!(message.contains(expected), "{text}\nexpected: {expected}\nbut got: {message}");
    }
}

/// Each text must print exactly the given output, or fail with exactly that message.
#[track_caller]
fn assert_prints(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(run(text, &[]), *expected, "{text}");
    }
}

/// Each spelling must give the very program that `clean` gives.
#[track_caller]
fn assert_same(clean: &str, spellings: &[&str]) {
    for spelling in spellings {
        assert_eq!(module(spelling).to_string(), module(clean).to_string(), "{spelling}");
    }
}
