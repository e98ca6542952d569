//! Readers that turn program text into the IR. `docs/languages.md` describes each language.
//!
//! ```
//! use regscope_formats::{Language, read};
//!
//! let text = "c := a + b\nreturn c";
//! let module = read(text, Language::recognise(text)).unwrap();
//! assert_eq!(module.functions[0].params.len(), 2);
//! ```

mod bril;
mod builder;
mod cursor;
mod highlight;
mod iloc;
mod language;
mod lexer;
mod llvm;
pub mod suggest;
mod symbols;
mod tac;
mod text;

pub use highlight::{Style, highlight};
pub use iloc::iloc_opcode;
pub use language::Language;
pub use llvm::LlvmReader;
use regscope_ir::{Diagnostic, Module, Span};
pub use tac::x86_register;
pub use text::{decode, json_fault, unfenced, unify_line_ends};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The largest file of any kind that is opened. Traces are far larger than their programs.
pub const MOST_FILE_BYTES: usize = 256 << 20;
/// How deep an expression, a type or a constant may nest.
const MAX_NESTING: usize = 200;

/// Spans in the module, and in the error, are byte ranges of `text`.
pub fn read(text: &str, language: Language) -> Result<Module> {
    check_size(text, language)?;
    match language {
        Language::Tac => tac::read(text),
        Language::Bril => bril::read_text(text),
        Language::BrilJson => bril::read_json(text),
        Language::Iloc => iloc::read(text),
        Language::Llvm => LlvmReader::new(text)?.finish(),
    }
}

/// As [`read`], for a caller that is not to be linked with the other readers.
pub fn read_tac(text: &str) -> Result<Module> {
    check_size(text, Language::Tac)?;
    tac::read(text)
}

fn check_size(text: &str, language: Language) -> Result<()> {
    if text.len() > language.max_bytes() {
        let (title, most) = (language.title(), language.max_bytes() >> 20);
        return fail(Span::default(), format!("a program in {title} may be at most {most} MiB"));
    }
    Ok(())
}

fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(span, message))
}

fn too_deep<T>(span: Span) -> Result<T> {
    fail(span, format!("this is nested more than {MAX_NESTING} deep"))
}

/// "1 argument", "2 arguments".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
