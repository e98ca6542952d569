//! What runs before and after the program: its constructors, and then, when it returns or calls
//! `exit`, the functions given to `atexit` and its destructors.

use super::{Ending, Fault, Interpreter, Status};
use crate::{Hook, Module};

/// C++'s streams have nothing to set up or to flush here, though `<iostream>` asks for both.
pub(super) const STREAM_SET_UP: [&str; 2] = ["_ZNSt8ios_base4InitC1Ev", "_ZNSt8ios_base4InitD1Ev"];

/// Each list holds a function's address and its argument, and has the next to run last.
#[derive(Clone, Debug)]
pub(super) struct Hooks {
    at_start: Vec<(u64, u64)>,
    pub at_exit: Vec<(u64, u64)>,
    /// Known from when the program returns or exits.
    pub ending: Option<Ending>,
}

impl Hooks {
    pub fn of(module: &Module, addresses: &[u64]) -> Hooks {
        let call = |hook: &Hook| (addresses[hook.function.index()], 0);
        Hooks {
            at_start: module.constructors.iter().rev().map(call).collect(),
            at_exit: module.destructors.iter().map(call).collect(),
            ending: None,
        }
    }
}

impl Interpreter<'_> {
    pub(super) fn end(&mut self, ending: Ending) -> Result<(), Fault> {
        self.hooks.ending = Some(ending);
        self.enter_next_hook()
    }

    /// With none left, the program either goes on from its first instruction, or is finished.
    pub(super) fn enter_next_hook(&mut self) -> Result<(), Fault> {
        let ending = self.hooks.ending;
        while let Some((address, argument)) =
            if ending.is_some() { self.hooks.at_exit.pop() } else { self.hooks.at_start.pop() }
        {
            let symbol = self.module.symbol(self.memory.callee(address)?);
            if let Some(function) = self.body_of(symbol)? {
                self.enter(function, &[argument])?;
                self.frame.is_hook = true;
                return Ok(());
            }
            if !STREAM_SET_UP.contains(&symbol.name.as_str()) {
                return Err(super::libc::undefined(&symbol.name));
            }
        }
        self.status = ending.map_or(Status::Running, |ending| Status::Finished(ending.bits()));
        Ok(())
    }
}
