//! The program as an answer's author may have read it, on a two-address machine.
//!
//! The two-address pass moves and commutes instructions to suit an allocator. Someone who works
//! from the text is not bound by that: `c = a + b` may overwrite either input.

use crate::Unit;
use regscope_core::Transformation;
use regscope_ir::{Op, Operand, Var};
use regscope_trace::{Locations, Options};

impl Unit {
    /// With every instruction where the text has it, and commuted wherever `locations` put its
    /// result in the place of its right input.
    pub(super) fn as_written(
        &self,
        function: usize,
        options: &Options,
        locations: &Locations,
    ) -> (Self, Options) {
        let (mut unit, lines) = (self.clone(), self.source().lines());
        let variables = &self.module.functions[function].variables;
        let blocks = unit.module.functions[function].blocks.iter_mut();
        for inst in blocks.flat_map(|block| &mut block.insts) {
            let line = lines.of(inst.span.start);
            let place = |var: Var| {
                let variable = &variables[var.index()];
                let stated = locations.get(&variable.name).and_then(|it| it.on_line(line));
                stated
                    .or(variable.register.as_deref())
                    .map(|it| it.trim_start_matches('%').to_lowercase())
            };
            if let (Op::Binary(op, _), Some(result), &[left, Operand::Var(right)]) =
                (&inst.op, inst.dest.and_then(place), &inst.args[..])
                && op.is_commutative()
                && place(right).as_ref() == Some(&result)
                && left.var().and_then(place) != Some(result)
            {
                inst.args.swap(0, 1);
            }
        }
        (unit, Options { switched_off: Transformation::ALL.into(), ..options.clone() })
    }
}
