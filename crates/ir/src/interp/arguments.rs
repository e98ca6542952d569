//! Turns the words of a command line into a function's arguments.

use super::memory::Region;
use super::{Fault, Interpreter, Limits};
use crate::{Diagnostic, Function, Module, Type};

/// One word for each parameter, read by its type.
pub fn parse_args(function: &Function, words: &[impl AsRef<str>]) -> Result<Vec<u64>, Diagnostic> {
    check_count(function, words.len())?;
    let parse = |(param, word): (_, &str)| {
        let param = function.variable(param);
        parse_value(word, param.ty).ok_or_else(|| {
            let message =
                format!("`{}` has type {}, which cannot hold `{word}`", param.name, param.ty);
            Diagnostic::new(function.span, message)
        })
    };
    function.params.iter().copied().zip(words.iter().map(AsRef::as_ref)).map(parse).collect()
}

fn parse_value(word: &str, ty: Type) -> Option<u64> {
    match ty {
        Type::Bool => word.parse::<bool>().ok().map(u64::from),
        Type::Char => word.parse::<char>().ok().map(u64::from),
        Type::F32 | Type::F64 => word.parse().ok().map(|number| ty.float_bits(number)),
        _ => ty.integer_bits(word.parse().ok()?),
    }
}

pub(super) fn check_count(function: &Function, given: usize) -> Result<(), Diagnostic> {
    if given == function.params.len() {
        return Ok(());
    }
    let names: Vec<_> =
        function.params.iter().map(|p| function.variable(*p).name.as_str()).collect();
    let wanted = match names.len() {
        0 => "no arguments".into(),
        1 => format!("1 argument ({})", names[0]),
        count => format!("{count} arguments ({})", names.join(", ")),
    };
    let message = format!("`{}` takes {wanted}, but was given {given}", function.name);
    Err(Diagnostic::new(function.span, message))
}

impl<'m> Interpreter<'m> {
    /// Like [`Interpreter::new`] after [`parse_args`], except that C's `main(int, char **)` gets
    /// the words themselves.
    pub fn from_words(
        module: &'m Module,
        function: usize,
        words: &[impl AsRef<str>],
        limits: Limits,
    ) -> Result<Self, Diagnostic> {
        let main = &module.functions[function];
        if !main.takes_argc_and_argv() {
            return Interpreter::new(module, function, &parse_args(main, words)?, limits);
        }
        let mut interpreter =
            Interpreter::new(module, function, &[words.len() as u64 + 1, 0], limits)?;
        let argv =
            interpreter.store_argv(words).map_err(|fault| Diagnostic::new(main.span, fault))?;
        interpreter.values[main.params[1].index()] = Some(argv);
        Ok(interpreter)
    }

    fn store_argv(&mut self, words: &[impl AsRef<str>]) -> Result<u64, Fault> {
        let mut pointers = Vec::new();
        for word in ["main"].into_iter().chain(words.iter().map(AsRef::as_ref)) {
            pointers
                .push(self.memory.allocate_bytes(format!("{word}\0").as_bytes(), Region::Data)?);
        }
        pointers.push(0);
        self.memory.allocate_words(&pointers, Region::Data)
    }
}
