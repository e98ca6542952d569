//! Flat memory, where every 32-bit address is valid: the runtime maps them all, and each load and
//! store takes the low half of its address as an index into that mapping.

use regscope_ir::{Address, Conversion, Function, Inst, Op, Operand, SymbolId, Type};

/// `start` is the data that holds the mapping's address.
pub fn rebase(function: &mut Function, start: SymbolId, bytes_per_address: u8) {
    for block in 0..function.blocks.len() {
        let mut rebased = Vec::new();
        for mut inst in std::mem::take(&mut function.blocks[block].insts) {
            let first = usize::from(matches!(inst.op, Op::Store(..)));
            if let Op::Load(_, address) | Op::Store(_, address) = &mut inst.op {
                let mut compute = |op, args| {
                    let name = format!("flat.{}", function.variables.len());
                    let dest = function.add_variable(name, Type::Ptr);
                    rebased.push(Inst { dest: Some(dest), op, args, span: inst.span });
                    Operand::Var(dest)
                };
                let written =
                    std::mem::replace(address, Address { scale: bytes_per_address, offset: 0 });
                let whole = compute(Op::Address(written), inst.args.split_off(first));
                let (kind, from, to) = (Conversion::ZeroExtend, Type::I32, Type::I64);
                let low = compute(Op::Convert { kind, from, to }, vec![whole]);
                let load = Op::Load(Type::Ptr, Address::default());
                inst.args.extend([compute(load, vec![Operand::Symbol(start, 0)]), low]);
            }
            rebased.push(inst);
        }
        function.blocks[block].insts = rebased;
    }
}
