//! Calls, returns and the memory that a frame owns.

use std::io::Write;

use super::memory::Region;
use super::{Ending, Fault, Frame, Interpreter};
use crate::{BlockId, Definition, Function, Inst, Signature, Symbol};

/// Marks a frame's variadic arguments among its areas. Instructions count from one.
const VARIADIC_AREA: (BlockId, usize) = (BlockId::ENTRY, 0);

impl<'m> Frame<'m> {
    pub(super) fn entering(function: &'m Function, first_value: usize, first_area: usize) -> Self {
        let rest = &function.block(BlockId::ENTRY).insts;
        Frame {
            function,
            block: BlockId::ENTRY,
            rest,
            first_value,
            first_area,
            variadic_args: 0,
            is_hook: false,
        }
    }

    fn bytes(&self) -> u64 {
        64 + 16 * self.function.variables.len() as u64
    }
}

impl<'m> Interpreter<'m> {
    pub(super) fn call(
        &mut self,
        inst: &Inst,
        signature: &Signature,
        out: &mut dyn Write,
    ) -> Result<(), Fault> {
        let callee = self.module.symbol(self.memory.callee(self.read(inst.args[0])?)?);
        let mut args = std::mem::take(&mut self.argument_buffer);
        args.clear();
        for (arg, ty) in inst.args[1..].iter().zip(&signature.params) {
            args.push(ty.unsigned(self.read(*arg)?));
        }
        match (self.body_of(callee)?, callee.name.as_str(), &args[..]) {
            (Some(function), ..) => self.enter(function, &args)?,
            (None, "exit", &[status]) => self.end(Ending::Exited(status as i32))?,
            _ => {
                let result = self.call_library(&callee.name, &args, out)?;
                self.complete(inst, Some(result));
            }
        }
        self.argument_buffer = args;
        Ok(())
    }

    /// `None` if the module does not define it as a function.
    pub(super) fn body_of(&self, callee: &Symbol) -> Result<Option<&'m Function>, Fault> {
        match &callee.definition {
            Definition::Function(index) => Ok(Some(&self.module.functions[*index])),
            Definition::Unsupported(reason) => {
                Err(format!("cannot run `{}`: {reason}", callee.name))
            }
            Definition::Data(_) | Definition::External | Definition::Constant => Ok(None),
        }
    }

    pub(super) fn enter(&mut self, function: &'m Function, args: &[u64]) -> Result<(), Fault> {
        if self.callers.len() >= self.limits.call_depth {
            return Err(format!("calls are nested more than {} deep", self.limits.call_depth));
        }
        let frame = Frame::entering(function, self.values.len(), self.areas.len());
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        self.receive(args)
    }

    /// Gives the current frame its variables, with the parameters set.
    pub(super) fn receive(&mut self, args: &[u64]) -> Result<(), Fault> {
        let Frame { function, first_value, .. } = self.frame;
        self.values.resize(first_value + function.variables.len(), None);
        self.memory.charge(self.frame.bytes())?;
        for (param, arg) in function.params.iter().zip(args) {
            self.values[first_value + param.index()] = Some(*arg);
        }
        if function.variadic {
            let extra = args.get(function.params.len()..).unwrap_or_default();
            self.frame.variadic_args = self.memory.allocate_words(extra, Region::Stack)?;
            self.areas.push((VARIADIC_AREA, self.frame.variadic_args));
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, result: Option<u64>) -> Result<(), Fault> {
        let Some(caller) = self.callers.pop() else { return self.end(Ending::Returned(result)) };
        for (_, address) in self.areas.drain(self.frame.first_area..) {
            self.memory.free(address, Region::Stack)?;
        }
        self.memory.refund(self.frame.bytes());
        self.values.truncate(self.frame.first_value);
        if std::mem::replace(&mut self.frame, caller).is_hook {
            return self.enter_next_hook();
        }
        self.complete(&self.frame.rest[0], result);
        Ok(())
    }

    pub(super) fn stack_area(&mut self, size: u32) -> Result<u64, Fault> {
        let place = (self.frame.block, self.frame.position() + 1);
        let own = &self.areas[self.frame.first_area..];
        match own.binary_search_by_key(&place, |area| area.0) {
            Ok(index) => Ok(own[index].1),
            Err(index) => {
                let address = self.memory.allocate(size.into(), Region::Stack)?;
                self.areas.insert(self.frame.first_area + index, (place, address));
                Ok(address)
            }
        }
    }

    /// Says that the argument registers are used up, so `va_arg` takes everything from memory.
    pub(super) fn start_variadic_list(&mut self, list: u64) -> Result<(), Fault> {
        let (integer_offset, float_offset) = (48, 176);
        self.memory.store(list, 8, integer_offset | float_offset << 32)?;
        self.memory.store(list.wrapping_add(8), 8, self.frame.variadic_args)?;
        self.memory.store(list.wrapping_add(16), 8, 0)
    }
}
