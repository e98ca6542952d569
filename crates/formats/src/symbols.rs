//! A module under construction, with its symbols by name. A name is external until it is defined.

use regscope_ir::{
    Definition, Function, Linkage, Module, Span, Symbol, SymbolId, check_instruction_count,
};
use rustc_hash::FxHashMap;

use crate::{Result, fail};

const MOST_FUNCTIONS: usize = 100_000;

#[derive(Default)]
pub struct Symbols<'s> {
    pub module: Module,
    ids: FxHashMap<&'s str, SymbolId>,
    instructions: usize,
}

impl<'s> Symbols<'s> {
    pub fn id(&mut self, name: &'s str) -> SymbolId {
        let symbols = &mut self.module.symbols;
        *self.ids.entry(name).or_insert_with(|| {
            symbols.push(Symbol::new(name, Linkage::Public, Definition::External));
            SymbolId(symbols.len() as u32 - 1)
        })
    }

    pub fn get_mut(&mut self, name: &'s str) -> &mut Symbol {
        let id = self.id(name);
        &mut self.module.symbols[id.index()]
    }

    pub fn define(&mut self, name: &'s str, span: Span, definition: Definition) -> Result<()> {
        let symbol = self.get_mut(name);
        if symbol.definition != Definition::External {
            return fail(span, format!("`{name}` is defined twice"));
        }
        symbol.definition = definition;
        Ok(())
    }

    pub fn add_function(&mut self, name: &'s str, span: Span, function: Function) -> Result<()> {
        self.instructions += function.weight();
        check_instruction_count(self.instructions, span)?;
        if self.module.functions.len() == MOST_FUNCTIONS {
            return fail(span, format!("a program may have at most {MOST_FUNCTIONS} functions"));
        }
        self.define(name, span, Definition::Function(self.module.functions.len()))?;
        self.module.functions.push(function);
        Ok(())
    }
}
