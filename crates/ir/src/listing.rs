//! Writes a whole module as `.tac` that reads back to a program with the same behaviour.

use std::fmt::{self, Display, Formatter};

use crate::text::{Line, Part, RESERVED_WORDS, constant_text, operand_text, symbol_text};
use crate::{Block, Data, Definition, Function, Inst, Module, Op, Operand, Type, Var};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for symbol in &self.symbols {
            if let Definition::Data(data) = &symbol.definition {
                write!(f, "data {}({})", quoted(&symbol.name), data.size)?;
                match self.data_items(data).join(", ").as_str() {
                    "" => writeln!(f)?,
                    items => writeln!(f, " = {items}")?,
                }
            }
        }
        for (index, function) in self.functions.iter().enumerate() {
            write!(
                f,
                "{}{}",
                if index == 0 { "" } else { "\n" },
                Listing { module: self, function }
            )?;
        }
        Ok(())
    }
}

impl Module {
    fn data_items(&self, data: &Data) -> Vec<String> {
        let mut relocations = data.relocations.clone();
        relocations.sort_by_key(|relocation| std::cmp::Reverse(relocation.offset));
        let (mut items, mut at) = (Vec::new(), 0);
        while at < data.bytes.len() {
            let plain_end =
                relocations.last().map_or(data.bytes.len(), |next| next.offset as usize);
            let (item, size) = if let Some(next) = relocations.pop_if(|_| plain_end == at) {
                (symbol_text(&quoted(&self.symbol(next.target).name), next.addend as i32), 8)
            } else if let Some(word) = data.bytes[at..plain_end].first_chunk() {
                (i64::from_le_bytes(*word).to_string(), 8)
            } else {
                (format!("i8({})", data.bytes[at]), 1)
            };
            items.push(item);
            at += size;
        }
        items
    }
}

/// In backticks, if the reader would otherwise take it for something else.
fn quoted(name: &str) -> String {
    let plain = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name
            .split('.')
            .all(|part| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_'))
        && !RESERVED_WORDS.iter().chain(&["read"]).any(|word| word.eq_ignore_ascii_case(name));
    if plain { name.into() } else { format!("`{name}`") }
}

struct Listing<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function;
        let variables =
            function.params.iter().filter(|p| function.variable(**p).constant.is_none());
        let mut params: Vec<_> = variables.map(|param| self.typed(*param)).collect();
        params.extend(function.variadic.then(|| "...".into()));
        if !function.fragment {
            let result = function.result.map_or(String::new(), |ty| format!(": {ty}"));
            writeln!(f, "fn {}({}){result} {{", quoted(&function.name), params.join(", "))?;
        } else if !params.is_empty() {
            writeln!(f, "live-in: {}", params.join(", "))?;
        }
        function.blocks.iter().try_for_each(|block| self.write_block(f, block))?;
        if function.fragment { Ok(()) } else { writeln!(f, "}}") }
    }
}

impl Listing<'_> {
    fn write_block(&self, f: &mut Formatter<'_>, block: &Block) -> fmt::Result {
        let label = |block| quoted(&self.function.block(block).name);
        writeln!(f, "{}:", quoted(&block.name))?;
        for phi in &block.phis {
            let ty = self.function.variable(phi.dest).ty;
            let input =
                |&(from, input)| format!("{}: {}", label(from), self.operand(input, ty, true));
            let inputs: Vec<_> = phi.inputs.iter().map(input).collect();
            writeln!(f, "  {} = phi({})", self.declaration(phi.dest), inputs.join(", "))?;
        }
        for inst in &block.insts {
            // A load with no type written would take that of what was stored.
            let declared =
                if matches!(inst.op, Op::Load(..)) { Self::typed } else { Self::declaration };
            let spell = &|part| match part {
                Part::Dest => inst.dest.map(|dest| declared(self, dest)).unwrap_or_default(),
                Part::Arg(index) => self.argument(inst, index),
                Part::Successor(index) => label(block.successors[index]),
            };
            let line = Line { inst, spell, may_index: false };
            writeln!(f, "  {}", line.text(block.successors.len()))?;
        }
        Ok(())
    }

    fn name(&self, var: Var) -> String {
        let variable = self.function.variable(var);
        match &variable.register {
            Some(register) => format!("%{register}"),
            None if self.function.fragment && variable.name.starts_with(['r', 'R']) => {
                format!("`{}`", variable.name)
            }
            None => quoted(&variable.name),
        }
    }

    fn declaration(&self, var: Var) -> String {
        match self.function.variable(var).ty {
            Type::I64 if !self.function.params.contains(&var) => self.name(var),
            _ => self.typed(var),
        }
    }

    fn typed(&self, var: Var) -> String {
        format!("{}: {}", self.name(var), self.function.variable(var).ty)
    }

    fn argument(&self, inst: &Inst, index: usize) -> String {
        if let (Op::Store(ty @ (Type::I64 | Type::F64), _), 0, Operand::Const(_)) =
            (&inst.op, index, inst.args[0])
        {
            return format!("{ty}({})", self.operand(inst.args[0], *ty, true));
        }
        let type_is_known = matches!(inst.op, Op::Copy(_) | Op::Binary(..) | Op::Return(_));
        self.operand(inst.args[index], inst.op.arg_type(index), type_is_known)
    }

    fn operand(&self, operand: Operand, ty: Type, type_is_known: bool) -> String {
        match operand {
            Operand::Var(var) => self.name(var),
            Operand::Const(bits) if ty.is_float() && !ty.float(bits).is_finite() => {
                format!("bits.{ty}(i{}({bits}))", ty.bits())
            }
            Operand::Const(bits)
                if type_is_known || matches!(ty, Type::Bool | Type::I64 | Type::F64) =>
            {
                constant_text(bits, ty)
            }
            Operand::Const(bits) => format!("{ty}({})", constant_text(bits, ty)),
            Operand::Symbol(symbol, _)
                if self.module.symbol(symbol).definition == Definition::Constant =>
            {
                operand_text(self.module, self.function, operand, ty)
            }
            Operand::Symbol(symbol, offset) => {
                symbol_text(&quoted(&self.module.symbol(symbol).name), offset)
            }
            Operand::Undef => "undef".into(),
        }
    }
}
