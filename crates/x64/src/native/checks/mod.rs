//! Makes machine code fail where the interpreter does, instead of going on with garbage.
//!
//! The checks are ordinary IR, added before a function is compiled. C gets none, and neither does
//! a function that cannot fail in these ways.

mod calls;
mod memory;
mod values;
mod writer;

pub use memory::{check_memory, owns_its_memory, tracked_data};
pub use values::check_values;

use regscope_ir::{Definition, Function, Inst, Module, Op, Operand, SymbolId};

/// The runtime's functions and data, by name.
pub type Routines<'a> = std::collections::HashMap<&'a str, SymbolId>;

fn insts(function: &Function) -> impl Iterator<Item = &Inst> {
    function.blocks.iter().flat_map(|block| &block.insts)
}

fn names_registers(function: &Function) -> bool {
    function.variables.iter().any(|variable| variable.register.is_some())
}

/// The symbols that the program mentions other than to call them, with repeats.
fn addresses_taken(module: &Module) -> impl Iterator<Item = SymbolId> {
    let blocks = module.functions.iter().flat_map(|function| &function.blocks);
    let in_phis = blocks.flat_map(|block| &block.phis).flat_map(|phi| &phi.inputs).map(|it| &it.1);
    let in_insts = module.functions.iter().flat_map(insts);
    let in_insts = in_insts.flat_map(|inst| &inst.args[matches!(inst.op, Op::Call(_)).into()..]);
    let in_code = in_phis.chain(in_insts).filter_map(|operand| match *operand {
        Operand::Symbol(symbol, _) => Some(symbol),
        _ => None,
    });
    let in_data = module.symbols.iter().flat_map(|symbol| match &symbol.definition {
        Definition::Data(data) => &data.relocations[..],
        _ => &[],
    });
    in_code.chain(in_data.map(|relocation| relocation.target))
}
