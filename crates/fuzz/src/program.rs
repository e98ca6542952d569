//! Reads a text and, if it is a program, does with it all that a user can but run it natively.

use crate::allocators::{any_options, with_choices};
use crate::viewing;
use fastrand::Rng;
use regscope_driver::{Artefact, Engine, Unit};
use regscope_formats::{Language, highlight};
use regscope_ir::interp::{Interpreter, Limits};
use regscope_ir::{Definition, Diagnostic, Linkage, Module, Symbol, Type};
use regscope_trace::Options;

const SOURCE: Limits = Limits { steps: 1000, call_depth: 40, memory: 1 << 20 };
/// Allocated code takes more steps, and larger frames, to do the same.
const ALLOCATED: Limits = Limits { steps: 1_000_000, call_depth: 40, memory: 16 << 20 };
/// Compiling writes out every byte of data.
const MOST_DATA: u64 = 1 << 20;

pub fn try_text(text: &str, language: Language, random: &mut Rng) -> bool {
    Language::recognise(text);
    for (span, _) in highlight(text, language) {
        assert!(text.get(span.range()).is_some(), "a highlight at {span:?}");
    }
    let unit = match Unit::read(text, language) {
        Ok(unit) => unit,
        Err(why) => {
            assert!(text.get(why.span.range()).is_some(), "{why:?}");
            return false;
        }
    };
    let Ok(function) = unit.function(None) else { return false };
    let options = any_options(random);
    compare_engines(&unit, function, &options);
    match random.u8(..24) {
        0 => compile(&unit, &options, Artefact::Object),
        1 => compile(&unit, &options, Artefact::Assembly),
        2 | 3 => {
            let replay = with_choices(&unit, function, &options, random);
            replay.into_iter().for_each(|replay| viewing::look_at(replay, random));
        }
        4..8 if language == Language::Iloc => rewrite_iloc(&unit, &options),
        _ => {}
    }
    true
}

/// A program may be refused, but at a place in its text, and not for a fault of ours.
pub fn expect_refusal(unit: &Unit, why: &Diagnostic) {
    let is_ours = ["is a bug", "has a bug"].iter().any(|words| why.message.contains(words));
    let is_ours = is_ours && !unit.text.contains("bug");
    assert!(!is_ours && unit.text.get(why.span.range()).is_some(), "{why:?}\n{}", unit.text);
}

fn run(module: &Module, function: usize, limits: Limits) -> Result<String, Diagnostic> {
    let entry = &module.functions[function];
    let word = |&param| match entry.variable(param).ty {
        Type::Bool => "true",
        _ => "5",
    };
    let (words, mut output) = (Vec::from_iter(entry.params.iter().map(word)), Vec::new());
    let result = Interpreter::from_words(module, function, &words, limits)?.run(&mut output)?;
    Ok(format!("{}=> {result:?}", String::from_utf8_lossy(&output)))
}

fn compare_engines(unit: &Unit, function: usize, options: &Options) {
    let executable = |engine| unit.executable(function, options, engine);
    let allocated = executable(Engine::Allocated).inspect_err(|why| expect_refusal(unit, why));
    let expected = run(&unit.module, function, SOURCE);
    let (Ok(_), Ok(allocated)) = (&expected, allocated) else { return };
    for module in [executable(Engine::Source).expect("it needs no allocator"), allocated] {
        let outcome = run(&module, function, ALLOCATED);
        let agrees = outcome == expected || run(&moved(unit), function, SOURCE) != expected;
        assert!(agrees, "{expected:?} became {outcome:?} under {options:?}\n{}", unit.text);
    }
}

/// The program with its memory at other addresses. If that shows, engines may differ too.
fn moved(unit: &Unit) -> Module {
    let (mut module, definition) = (unit.module.clone(), Definition::External);
    module.symbols.push(Symbol::new("padding", Linkage::Public, definition));
    module
}

fn compile(unit: &Unit, options: &Options, artefact: Artefact) {
    let is_large =
        |it: &Symbol| matches!(&it.definition, Definition::Data(data) if data.size > MOST_DATA);
    let options = Options { regs: options.regs.clamp(4, 14), ..options.clone() };
    if !unit.module.symbols.iter().any(is_large)
        && let Err(why) = unit.compile(None, &options, artefact)
    {
        expect_refusal(unit, &why);
    }
}

fn rewrite_iloc(unit: &Unit, options: &Options) {
    if let Ok(text) = unit.allocated_iloc(options) {
        Unit::read(&text, Language::Iloc).expect("the ILOC that we write can be read");
    }
}
