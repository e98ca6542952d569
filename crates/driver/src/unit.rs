//! A program that has been read.

use regscope_formats::Language;
use regscope_ir::{Diagnostic, Module, Span};
use regscope_trace::{Source, Text};

#[derive(Clone, Debug)]
pub struct Unit {
    pub text: String,
    pub language: Language,
    pub module: Module,
}

impl Unit {
    pub fn read(text: &str, language: Language) -> Result<Self, Diagnostic> {
        let module = regscope_formats::read(text, language)?;
        Ok(Self { text: text.into(), language, module })
    }

    /// The index of the named function. With no name, that of `main`, or else of the first.
    pub fn function(&self, name: Option<&str>) -> Result<usize, Diagnostic> {
        let wanted = name.unwrap_or("main");
        if let Some(index) = self.module.find_function(wanted) {
            return Ok(index);
        }
        if let Some((_, why)) = self.module.unsupported().find(|&(other, _)| other == wanted) {
            return Err(Diagnostic::new(why.span, format!("`{wanted}` is not supported: {why}")));
        }
        let names =
            self.module.functions.iter().map(|function| format!("`{}`", function.name).into());
        let message = match name {
            _ if self.module.functions.is_empty() => "there is no function to allocate".into(),
            None => return Ok(0),
            Some(name) => format!("there is no function `{name}`, only {}", Text::list(names)),
        };
        Err(Diagnostic::new(Span::default(), message))
    }

    pub(crate) fn source(&self) -> Source {
        Source { language: self.language.name().into(), text: self.text.clone(), first_line: None }
    }
}
