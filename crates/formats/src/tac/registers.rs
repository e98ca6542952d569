//! Which variables are physical registers.
//!
//! `%r1`, `%f0` and `%rax` always are. A bare `r1` is one only when it is used as Appel uses it: in a
//! fragment that also has ordinary variables, where the numbered names are only copied to and from,
//! and one of them is live on entry or named as live out.

use regscope_ir::{Function, Op, Var};

use super::ast::Routine;

#[rustfmt::skip]
const X86: [[&str; 3]; 16] = [
    ["%rax", "eax", "al"], ["%rbx", "ebx", "bl"], ["%rcx", "ecx", "cl"], ["%rdx", "edx", "dl"],
    ["%rsi", "esi", "sil"], ["%rdi", "edi", "dil"], ["%rbp", "ebp", "bpl"], ["%rsp", "esp", "spl"],
    ["%r8", "r8d", "r8b"], ["%r9", "r9d", "r9b"], ["%r10", "r10d", "r10b"], ["%r11", "r11d", "r11b"],
    ["%r12", "r12d", "r12b"], ["%r13", "r13d", "r13b"], ["%r14", "r14d", "r14b"], ["%r15", "r15d", "r15b"],
];

/// The whole register, with its `%`, of which `name` is all or part.
pub fn x86_register(name: &str) -> Option<&'static str> {
    let is_named = |names: &&[&str; 3]| {
        names.iter().any(|known| known.trim_start_matches('%').eq_ignore_ascii_case(name))
    };
    X86.iter().find(is_named).map(|names| names[0])
}

fn is_numbered(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|digits| digits.parse::<u8>().is_ok())
}

pub(super) fn is_float_register(name: &str) -> bool {
    is_numbered(name, "%f") || is_numbered(name, "%xmm")
}

pub(super) fn mark(function: &mut Function, routine: &Routine) {
    let named = |var: Var| routine.variables.get(var.index()).filter(|variable| !variable.quoted);
    let is_bare = |var: Var| named(var).is_some_and(|variable| is_numbered(variable.name, "r"));
    let bare_are_physical = function.fragment && follows_appel(function, is_bare);
    for (var, variable) in (0..).map(Var).zip(&mut function.variables) {
        let Some(name) = named(var).map(|variable| variable.name) else { continue };
        let is_explicit = name
            .strip_prefix('%')
            .is_some_and(|name| x86_register(name).is_some() || is_numbered(name, "r"))
            || is_float_register(name);
        let is_implied = bare_are_physical
            && is_bare(var)
            && !routine.variable_ids.contains_key(format!("%{name}").as_str());
        if is_explicit || is_implied {
            variable.register = Some(name.trim_start_matches('%').into());
        }
    }
}

fn follows_appel(function: &Function, is_bare: impl Fn(Var) -> bool) -> bool {
    let mut at_boundary = function.params.iter().any(|param| is_bare(*param));
    for inst in function.blocks.iter().flat_map(|block| &block.insts) {
        match inst.op {
            Op::Copy(_) | Op::Call(_) => {}
            Op::Return(result) => {
                at_boundary |= inst.args[result.iter().len()..]
                    .iter()
                    .any(|arg| arg.var().is_some_and(&is_bare))
            }
            _ if inst.uses().chain(inst.dest).any(&is_bare) => return false,
            _ => {}
        }
    }
    let has_phi = function.blocks.iter().flat_map(|block| &block.phis).any(|phi| is_bare(phi.dest));
    at_boundary && !has_phi && !(0..function.variables.len() as u32).map(Var).all(is_bare)
}
