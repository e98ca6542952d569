//! An instruction of either machine.

use crate::teaching::TeachingOp;
use regscope_core::{Form, Properties};
use regscope_ir::lower::{Kind, Lowered, MachineOp};
use regscope_ir::{Inst, Module};
use regscope_x64 as x64;

#[derive(Clone)]
pub enum AnyOp {
    Teaching(TeachingOp),
    X64(x64::Op),
}

/// A function that was lowered for x86-64, in that machine's own terms again.
pub fn for_x64(lowered: Lowered<AnyOp>) -> Lowered<x64::Op> {
    lowered.map(|op| match op {
        AnyOp::X64(op) => Kind::Op(op),
        AnyOp::Teaching(_) => unreachable!("a function is lowered for one machine"),
    })
}

impl MachineOp for AnyOp {
    fn meaning(&self) -> Vec<Inst> {
        match self {
            Self::Teaching(op) => op.meaning(),
            Self::X64(op) => op.meaning(),
        }
    }

    fn properties(&self) -> Properties {
        match self {
            Self::Teaching(op) => op.properties(),
            Self::X64(op) => op.properties(),
        }
    }

    fn in_form(&self, form: Form) -> Self {
        match self {
            Self::Teaching(op) => Self::Teaching(op.in_form(form)),
            Self::X64(op) => Self::X64(op.in_form(form)),
        }
    }

    fn template(&self, module: &Module, edges: usize, last_edge_falls_through: bool) -> String {
        match self {
            Self::Teaching(op) => op.template(module, edges, last_edge_falls_through),
            Self::X64(op) => op.template(module, edges, last_edge_falls_through),
        }
    }
}
